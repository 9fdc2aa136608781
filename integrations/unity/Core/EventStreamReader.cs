using System.Collections.Generic;
using System.Text;

namespace Kinesic
{
    /// <summary>Reads server-sent events from bytes that may be split anywhere, even inside a letter.</summary>
    public sealed class EventStreamReader
    {
        readonly List<byte> line = new List<byte>();
        readonly List<string> data = new List<string>();
        bool afterReturn;

        /// <summary>Takes the first `count` bytes, and returns the events that they complete.</summary>
        public List<NpcEvent> Feed(byte[] bytes, int count)
        {
            var events = new List<NpcEvent>();
            for (var i = 0; i < count; i++)
            {
                var next = bytes[i];
                if (next != '\r' && next != '\n') line.Add(next);
                else if (next == '\r' || !afterReturn) EndLine(events);
                afterReturn = next == '\r';
            }
            return events;
        }

        void EndLine(List<NpcEvent> events)
        {
            var text = Encoding.UTF8.GetString(line.ToArray()).TrimStart('\uFEFF');
            line.Clear();
            if (string.CompareOrdinal(text, 0, "data:", 0, 5) == 0) data.Add(text.Substring(5));
            if (text.Length > 0 || data.Count == 0) return;
            var read = NpcEvent.From(Json.Parse(string.Join("\n", data)));
            data.Clear();
            if (read != null) events.Add(read);
        }
    }
}
