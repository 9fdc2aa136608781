using System;
using System.Collections.Generic;

namespace Kinesic
{
    /// <summary>One continuous motion, put together from motion events. Sampling allocates nothing.</summary>
    public sealed class Playback
    {
        const double CatchUpSeconds = 0.2, MemorySeconds = 10;

        struct Segment
        {
            public long First;
            public Frames Frames, Rest;
        }

        readonly List<Segment> segments = new List<Segment>();
        readonly BodyPose next = new BodyPose();
        BodyPose shown;
        double shownAt;

        /// <summary>
        /// Takes each motion, in order. `now` is the time being shown: motion that should have begun
        /// already is eased into, and what is long past is freed.
        /// </summary>
        public void Add(MotionEvent motion, double now = 0)
        {
            if (segments.Count == 0 && motion.Rest == null)
                throw new KinesicException("The first motion has no rest. Start with the events that came with the character.");
            if (motion.Start < now)
            {
                var pose = new BodyPose();
                shown = Sample(now, pose) ? pose : null;
                shownAt = now;
            }
            var first = (long)Math.Round(motion.Start * Frames.PerSecond);
            var rest = motion.Rest ?? SegmentAt(first - 1).Rest;
            segments.RemoveAll(segment => segment.First >= first);
            segments.Add(new Segment { First = first, Frames = motion.Frames, Rest = rest });
            while (segments.Count > 1 && segments[1].First < (now - MemorySeconds) * Frames.PerSecond) segments.RemoveAt(0);
        }

        /// <summary>Writes the pose at a time. Returns false if there has been no motion yet.</summary>
        public bool Sample(double time, BodyPose into)
        {
            if (segments.Count == 0) return false;
            var position = time * Frames.PerSecond;
            var frame = (long)Math.Floor(position);
            Read(frame, into);
            Read(frame + 1, next);
            into.Mix(into, next, (float)(position - frame));
            var caughtUp = (float)((time - shownAt) / CatchUpSeconds);
            if (shown != null && caughtUp >= 0 && caughtUp < 1) into.Mix(shown, into, caughtUp);
            return true;
        }

        void Read(long frame, BodyPose into)
        {
            var segment = SegmentAt(frame);
            var index = Math.Max(frame - segment.First, 0);
            if (index < segment.Frames.Count) segment.Frames.Read((int)index, into);
            else segment.Rest.Read((int)((index - segment.Frames.Count) % segment.Rest.Count), into);
        }

        Segment SegmentAt(long frame)
        {
            var index = segments.Count - 1;
            while (index > 0 && segments[index].First > frame) index--;
            return segments[index];
        }
    }
}
