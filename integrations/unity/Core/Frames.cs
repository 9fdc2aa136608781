using System.Linq;
using System.Numerics;

namespace Kinesic
{
    /// <summary>Poses at 30 a second.</summary>
    public sealed class Frames
    {
        public const int PerSecond = 30;

        public readonly int Count;
        readonly float[] root;
        readonly float[][] rotations;

        internal Frames(Json json)
        {
            Count = (int)json["count"].Number;
            root = Track(json["root"], 3);
            rotations = Skeleton.Bones.Select(bone => Track(json["rotations"][bone.Name], 4)).ToArray();
        }

        public void Read(int frame, BodyPose into)
        {
            // A track that holds a single value holds it for every frame.
            var at = frame * 3 % root.Length;
            into.Root = new Vector3(root[at], root[at + 1], root[at + 2]);
            for (var bone = 0; bone < rotations.Length; bone++)
            {
                var track = rotations[bone];
                at = frame * 4 % track.Length;
                into.Rotations[bone] =
                    Quaternion.Normalize(new Quaternion(track[at], track[at + 1], track[at + 2], track[at + 3]));
            }
        }

        float[] Track(Json json, int width)
        {
            var values = json.Items.Select(item => (float)item.Number).ToArray();
            if (Count > 0 && (values.Length == width || values.Length == (long)width * Count)) return values;
            throw new KinesicException(
                $"The server sent {values.Length} numbers for {Count} frames. Use the same version of kinesic and of this package.");
        }
    }
}
