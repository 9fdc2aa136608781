using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Kinesic.Editor
{
    /// <summary>Makes humanoid clips. An Animator with a humanoid Avatar ignores curves on its bones.</summary>
    internal static class ClipBaker
    {
        static readonly string[] RootProperties = { "RootT.x", "RootT.y", "RootT.z", "RootQ.x", "RootQ.y", "RootQ.z", "RootQ.w" };

        public static AnimationClip Bake(Frames frames, Animator character)
        {
            var values = Measure(frames, character);
            var properties = RootProperties.Concat(HumanTrait.MuscleName.Select(MuscleCurves.PropertyOf)).ToArray();
            var bindings = properties.Select(name => EditorCurveBinding.FloatCurve("", typeof(Animator), name));
            var curves = properties.Select((_, column) => Curve(values.Select(row => row[column]).ToArray()));
            var clip = new AnimationClip { frameRate = Frames.PerSecond };
            AnimationUtility.SetEditorCurves(clip, bindings.ToArray(), curves.ToArray());

            // The motion stays in the pose, so it plays the same with or without Apply Root Motion.
            var settings = AnimationUtility.GetAnimationClipSettings(clip);
            settings.loopBlendOrientation = settings.loopBlendPositionY = settings.loopBlendPositionXZ = true;
            settings.keepOriginalOrientation = settings.keepOriginalPositionY = settings.keepOriginalPositionXZ = true;
            AnimationUtility.SetAnimationClipSettings(clip, settings);
            return clip;
        }

        /// <summary>Poses a copy of the character, and returns each frame's root and muscles.</summary>
        static float[][] Measure(Frames frames, Animator character)
        {
            var copy = Object.Instantiate(character, Vector3.zero, Quaternion.identity);
            try
            {
                copy.gameObject.hideFlags = HideFlags.HideAndDontSave;
                copy.gameObject.SetActive(true);
                copy.transform.localScale = Vector3.one;
                var body = new HumanoidBody(copy);
                var pose = new BodyPose();
                var human = new HumanPose();
                var rows = new float[frames.Count][];
                var turn = Quaternion.identity;
                using (var handler = new HumanPoseHandler(copy.avatar, copy.transform))
                {
                    for (var frame = 0; frame < frames.Count; frame++)
                    {
                        frames.Read(frame, pose);
                        body.Apply(pose);
                        handler.GetHumanPose(ref human);
                        // q and -q are one rotation, but a curve from one to the other is not.
                        var q = human.bodyRotation;
                        turn = Quaternion.Dot(turn, q) < 0 ? new Quaternion(-q.x, -q.y, -q.z, -q.w) : q;
                        var place = human.bodyPosition;
                        rows[frame] = new[] { place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w }.Concat(human.muscles).ToArray();
                    }
                }
                return rows;
            }
            finally
            {
                Object.DestroyImmediate(copy.gameObject);
            }
        }

        static AnimationCurve Curve(float[] values) => new AnimationCurve(values.Select((value, frame) =>
        {
            int before = System.Math.Max(frame - 1, 0), after = System.Math.Min(frame + 1, values.Length - 1);
            var slope = (values[after] - values[before]) * Frames.PerSecond / System.Math.Max(after - before, 1);
            return new Keyframe((float)frame / Frames.PerSecond, value, slope, slope);
        }).ToArray());
    }
}
