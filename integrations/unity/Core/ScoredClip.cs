using System.Linq;

namespace Kinesic
{
    /// <summary>An animation that the server made, with its verdict on it.</summary>
    public sealed class ScoredClip
    {
        public readonly Frames Frames;
        public readonly bool Plausible;
        public readonly Finding[] Findings;
        /// <summary>What wrote it. "offline" is the gesture library.</summary>
        public readonly string Model;
        /// <summary>The verdict in words, and what the body does.</summary>
        public readonly string Report;

        internal ScoredClip(Json score, Frames frames)
        {
            Frames = frames;
            Plausible = score["plausible"].Truth;
            Findings = score["findings"].Items.Select(finding => new Finding(finding)).ToArray();
            Model = score["model"].Text;
            Report = score["text"].Text;
        }
    }

    /// <summary>A fault in a clip: an error, or else a warning.</summary>
    public sealed class Finding
    {
        public readonly bool IsError;
        public readonly string Message;

        internal Finding(Json json)
        {
            IsError = json["severity"].Text == "error";
            Message = json["message"].Text;
        }
    }
}
