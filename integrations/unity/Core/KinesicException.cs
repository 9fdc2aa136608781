using System;

namespace Kinesic
{
    /// <summary>A failure whose message names its cause and what to do about it.</summary>
    public sealed class KinesicException : Exception
    {
        public KinesicException(string message, Exception cause = null) : base(message, cause) { }
    }
}
