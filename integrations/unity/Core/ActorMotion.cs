using System;
using System.Collections.Generic;
using System.Numerics;

namespace Kinesic
{
    /// <summary>An actor's frames, and the pose to show. What would be a jump is eased. Playing allocates nothing.</summary>
    internal sealed class ActorMotion
    {
        const double HalfLife = 0.06, MemorySeconds = 3;

        /// <summary>Null until there are frames.</summary>
        public BodyPose Pose { get; private set; }

        readonly List<FrameBatch> batches = new List<FrameBatch>();
        // What is shown differs from the frames by `lag`, of which `share` is left.
        BodyPose exact, next, lag;
        float share;
        double shownAt;
        bool hasChanged;

        /// <summary>Drops the frames. With `eased`, those that come next set off from what is shown.</summary>
        public void Reset(int curves, bool eased)
        {
            batches.Clear();
            if (eased && exact?.Curves.Length == curves) return;
            exact = Blank(curves);
            next = Blank(curves);
            lag = Blank(curves);
            Pose = null;
        }

        public void Add(FrameBatch batch, double now)
        {
            batches.RemoveAll(each => each.First >= batch.First);
            batches.Add(batch);
            while (batches.Count > 1 && batches[1].First < (now - MemorySeconds) * Frames.PerSecond) batches.RemoveAt(0);
            hasChanged = true;
        }

        /// <summary>Goes on to a time, some real `seconds` after the last.</summary>
        public void Show(double time, double seconds)
        {
            if (Pose == null || batches.Count == 0) return;
            Sample(shownAt = time);
            share *= (float)Math.Pow(0.5, seconds / HalfLife);
            Pose.Root = exact.Root + share * lag.Root;
            for (var bone = 0; bone < Pose.Rotations.Length; bone++)
                Pose.Rotations[bone] = Quaternion.Slerp(Quaternion.Identity, lag.Rotations[bone], share) * exact.Rotations[bone];
            for (var curve = 0; curve < Pose.Curves.Length; curve++)
                Pose.Curves[curve] = exact.Curves[curve] + share * lag.Curves[curve];
        }

        /// <summary>Sets off from what is shown, if the frames or the time have changed since.</summary>
        public void Settle(double time)
        {
            if (batches.Count == 0 || (!hasChanged && time == shownAt)) return;
            hasChanged = false;
            if (Pose == null)
            {
                Pose = Blank(exact.Curves.Length);
                share = 0;
                Show(time, 0);
                return;
            }
            Sample(shownAt = time);
            share = 1;
            lag.Root = Pose.Root - exact.Root;
            for (var bone = 0; bone < Pose.Rotations.Length; bone++)
                lag.Rotations[bone] = Quaternion.Normalize(Pose.Rotations[bone] * Quaternion.Inverse(exact.Rotations[bone]));
            for (var curve = 0; curve < Pose.Curves.Length; curve++) lag.Curves[curve] = Pose.Curves[curve] - exact.Curves[curve];
        }

        void Sample(double time)
        {
            var position = time * Frames.PerSecond;
            var frame = (long)Math.Floor(position);
            BatchAt(frame).Read(frame, exact);
            BatchAt(frame + 1).Read(frame + 1, next);
            exact.Mix(exact, next, (float)(position - frame));
        }

        /// <summary>In a gap, as after an actor was hidden, it is the later batch: the earlier is out of date.</summary>
        FrameBatch BatchAt(long frame)
        {
            var index = batches.Count - 1;
            while (index > 0 && batches[index].First > frame && batches[index - 1].Last >= frame) index--;
            return batches[index];
        }

        static BodyPose Blank(int curves)
        {
            var pose = new BodyPose { Curves = new float[curves] };
            for (var bone = 0; bone < pose.Rotations.Length; bone++) pose.Rotations[bone] = Quaternion.Identity;
            return pose;
        }
    }
}
