using System.Collections.Generic;
using System.Linq;
using System.Numerics;

namespace Kinesic
{
    /// <summary>
    /// Puts the server's poses on a character of any size, whatever its bones' own axes.
    /// The character's space is Unity's: left-handed, Y up, facing +Z, with the floor at its origin.
    /// </summary>
    public sealed class Retargeter
    {
        // Rigs put the hips bone anywhere from the floor to the waist, so bodies are matched at the
        // point between the hip joints. These are that point's figures on the server's body.
        const float PelvisHeight = 0.899f, PelvisBelowHips = 0.055f;

        /// <summary>After `Solve`, each of `Skeleton.Bones` in the character's space.</summary>
        public readonly Quaternion[] Rotations = new Quaternion[Skeleton.Bones.Count];
        /// <summary>After `Solve`, the hips bone in the character's space.</summary>
        public Vector3 Hips { get; private set; }

        readonly Quaternion[] tPose, turns = new Quaternion[Skeleton.Bones.Count];
        readonly Vector3 floor, pelvisToHips;
        readonly float scale;

        /// <summary>
        /// Takes the T-pose in the character's space: the rotation of each of `Skeleton.Bones` (any,
        /// for one that it lacks), and the places of three.
        /// </summary>
        public Retargeter(IEnumerable<Quaternion> rotations, Vector3 hips, Vector3 leftUpperLeg, Vector3 rightUpperLeg)
        {
            var pelvis = (leftUpperLeg + rightUpperLeg) / 2;
            if (!(pelvis.Y > 0) || leftUpperLeg.X >= rightUpperLeg.X)
                throw new KinesicException(
                    "The character must stand on its Animator's origin and face its +Z. Correct the pose in Rig > Configure.");
            tPose = rotations.ToArray();
            floor = new Vector3(pelvis.X, 0, pelvis.Z);
            pelvisToHips = hips - pelvis;
            scale = pelvis.Y / PelvisHeight;
        }

        public void Solve(BodyPose pose)
        {
            // A bone that the character lacks still passes its turn on to those below it.
            for (var bone = 0; bone < turns.Length; bone++)
            {
                var parent = Skeleton.Bones[bone].Parent;
                turns[bone] = (parent < 0 ? Quaternion.Identity : turns[parent]) * Mirror(pose.Rotations[bone]);
                Rotations[bone] = turns[bone] * tPose[bone];
            }
            var pelvis = Mirror(pose.Root) + Vector3.Transform(-PelvisBelowHips * Vector3.UnitY, turns[0]);
            Hips = floor + scale * pelvis + Vector3.Transform(pelvisToHips, turns[0]);
        }

        /// <summary>Returns a place in the character's space as the server takes a thing's.</summary>
        public Vector3 ToServer(Vector3 place) => Mirror(place - floor) / scale;

        static Vector3 Mirror(Vector3 v) => new Vector3(-v.X, v.Y, v.Z);

        static Quaternion Mirror(Quaternion q) => new Quaternion(q.X, -q.Y, -q.Z, q.W);
    }
}
