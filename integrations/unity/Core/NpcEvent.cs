using System.Linq;

namespace Kinesic
{
    /// <summary>What a character emits. Every time is in seconds on that character's own clock.</summary>
    public abstract class NpcEvent
    {
        /// <summary>Returns null for a kind of event that is newer than this package.</summary>
        internal static NpcEvent From(Json json)
        {
            switch (json["type"].Text)
            {
                case "speech": return new Speech(json);
                case "gesture": return new Gesture(json);
                case "motion": return new MotionEvent(json);
                case "interrupted": return new Interrupted(json);
                case "done": return new Done(json);
                case "note": return new Note(json["message"].Text);
                case "error": return new Failure(json["message"].Text);
                default: return null;
            }
        }
    }

    /// <summary>Text to say, without its cues, as soon as it is known.</summary>
    public sealed class Speech : NpcEvent
    {
        public readonly string Text;
        public readonly double Time;

        internal Speech(Json json)
        {
            Text = json["text"].Text;
            Time = json["time"].Number;
        }
    }

    /// <summary>A gesture, and the word that it belongs to, counting the turn's words from 0.</summary>
    public sealed class Gesture : NpcEvent
    {
        public readonly string Name, Source;
        public readonly int Word;
        public readonly double Start, End;

        internal Gesture(Json json)
        {
            Name = json["name"].Text;
            Source = json["source"].Text;
            Word = (int)json["word"].Number;
            Start = json["start"].Number;
            End = json["end"].Number;
        }
    }

    /// <summary>Frames that replace all motion from `Start` on. When they run out, `Rest` loops.</summary>
    public sealed class MotionEvent : NpcEvent
    {
        public readonly double Start;
        public readonly Frames Frames;
        /// <summary>Null if it is that of the motion that plays just before `Start`.</summary>
        public readonly Frames Rest;

        internal MotionEvent(Json json)
        {
            Start = json["start"].Number;
            Frames = new Frames(json["frames"]);
            Rest = json["rest"].IsNull ? null : new Frames(json["rest"]);
        }
    }

    /// <summary>Speech stops at `Time`, having got as far as `Spoken`.</summary>
    public sealed class Interrupted : NpcEvent
    {
        public readonly double Time;
        public readonly string Spoken;

        internal Interrupted(Json json)
        {
            Time = json["time"].Number;
            Spoken = json["spoken"].Text;
        }
    }

    /// <summary>A turn's last event. Its words and gestures play from `Start` to `End`.</summary>
    public sealed class Done : NpcEvent
    {
        public readonly string Text;
        public readonly double Start, End;
        public readonly double[] WordTimes;

        internal Done(Json json)
        {
            Text = json["text"].Text;
            Start = json["start"].Number;
            End = json["end"].Number;
            WordTimes = json["word_times"].Items.Select(time => time.Number).ToArray();
        }
    }

    /// <summary>Something went wrong, and the turn went on without it.</summary>
    public sealed class Note : NpcEvent
    {
        public readonly string Message;

        internal Note(string message) { Message = message; }
    }

    /// <summary>A call failed, or its turn did.</summary>
    public sealed class Failure : NpcEvent
    {
        public readonly string Message;

        internal Failure(string message) { Message = message; }
    }
}
