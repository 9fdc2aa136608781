using System;
using System.IO;
using System.IO.Compression;
using System.Numerics;

namespace Kinesic
{
    /// <summary>The frames of one binary message.</summary>
    internal sealed class FrameBatch
    {
        const float InAMetre = 1000, InARadian = 400, InACurve = 100;

        public readonly long First;
        public long Last => First + count - 1;
        readonly int count;
        readonly int[] bones, values;

        /// <summary>Reads what follows the actor's number. `bones` has each wire bone's index in `Skeleton.Bones`, or -1.</summary>
        public FrameBatch(BinaryReader message, int[] bones, int curves)
        {
            this.bones = bones;
            First = message.ReadUInt32();
            count = message.ReadUInt16();
            if (count == 0) throw new InvalidDataException();
            values = new int[(3 + 3 * bones.Length + curves) * count];
            using (var numbers = new BufferedStream(new DeflateStream(message.BaseStream, CompressionMode.Decompress)))
                for (var start = 0; start < values.Length; start += count)
                {
                    var head = Next(numbers);
                    int value = values[start] = Signed(head >> 1), step = 0;
                    for (var frame = 1; frame < count; frame++)
                    {
                        if ((head & 1) == 1) step += Signed(Next(numbers));
                        values[start + frame] = value += step;
                    }
                }
        }

        /// <summary>Writes a frame, or the nearest that it has.</summary>
        public void Read(long frame, BodyPose into)
        {
            var at = (int)Math.Max(0, Math.Min(frame - First, count - 1));
            into.Root = Triple(0, at) / InAMetre;
            for (var bone = 0; bone < bones.Length; bone++)
            {
                if (bones[bone] < 0) continue;
                var turn = Triple(3 + 3 * bone, at) / InARadian;
                var angle = turn.Length();
                into.Rotations[bones[bone]] = angle > 0 ? Quaternion.CreateFromAxisAngle(turn / angle, angle) : Quaternion.Identity;
            }
            for (var curve = 0; curve < into.Curves.Length; curve++)
                into.Curves[curve] = values[(3 + 3 * bones.Length + curve) * count + at] / InACurve;
        }

        Vector3 Triple(int channel, int at) =>
            new Vector3(values[channel * count + at], values[(channel + 1) * count + at], values[(channel + 2) * count + at]);

        static long Next(Stream numbers)
        {
            long number = 0;
            for (var shift = 0; ; shift += 7)
            {
                var group = numbers.ReadByte();
                if (group < 0) throw new EndOfStreamException();
                number |= (long)(group & 127) << shift;
                if (group < 128) return number;
            }
        }

        static int Signed(long zigzag) => (int)((zigzag >> 1) ^ -(zigzag & 1));
    }
}
