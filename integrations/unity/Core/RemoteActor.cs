using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Threading.Tasks;

namespace Kinesic
{
    /// <summary>How much of an actor this client is sent: all, frames with no face, or no frames.</summary>
    public enum Detail { Full, Far, Hidden }

    /// <summary>
    /// One character in a `RemoteScene`. A call's task is true once the server has taken it. If it is
    /// false, `Received` has had a `Failure`.
    /// </summary>
    public sealed class RemoteActor
    {
        /// <summary>Every event, as soon as it has arrived.</summary>
        public event Action<NpcEvent> Received;
        /// <summary>These are raised at their time. What was interrupted or called off before then never is.</summary>
        public event Action<Gesture> GestureStarted;
        public event Action<Grab> Grabbed;
        public event Action<Release> Released;
        public event Action<Done> Finished;
        /// <summary>The server has it, for the first time or again. Its face may be another: make a new `FaceMap`.</summary>
        public event Action Entered;

        public readonly string Name;
        /// <summary>Whether the server has it, so that what follows is known.</summary>
        public bool IsThere => Number != null;
        public string Character { get; private set; }
        /// <summary>False if the game moves it with `RemoteScene.Place`, and plays its legs.</summary>
        public bool OwnLegs { get; private set; }
        /// <summary>What to show now, in the scene's space. Null until there are frames.</summary>
        public BodyPose Pose => Motion.Pose;
        /// <summary>The floor under its hips, once it has a `Pose`.</summary>
        public Vector3 Place => new Vector3(Pose.Root.X, 0, Pose.Root.Z);
        public float Facing => UnitySpace.FacingOf(UnitySpace.Mirror(Pose.Rotations[0]));
        /// <summary>What should be heard now, if anything.</summary>
        public Sound Sounding { get; private set; }
        /// <summary>What is in its hands now.</summary>
        public IReadOnlyList<Grab> Holding => holding;
        /// <summary>It may be set every frame. Words, sound, errands and events are the same in any. While it is hidden, `Pose` stands still.</summary>
        public Detail Detail { get; set; }

        internal readonly ActorMotion Motion = new ActorMotion();
        /// <summary>Null unless the game added it, and so wants it there.</summary>
        internal ActorSettings Settings;
        /// <summary>Null while the server does not have it.</summary>
        internal int? Number;
        internal Json Face { get; private set; }
        internal Vector3 HipsToPelvis { get; private set; }
        internal float PelvisHeight { get; private set; }

        readonly RemoteScene scene;
        readonly List<Grab> holding = new List<Grab>();
        readonly List<Sound> sounds = new List<Sound>();
        Detail told;

        internal RemoteActor(RemoteScene scene, string name)
        {
            this.scene = scene;
            Name = name;
        }

        /// <summary>The player, or the actor `from`, says something, and it answers.</summary>
        public Task<bool> Tell(string text, string from = null) => Ask(new Message("tell") { ["text"] = text, ["from"] = from });

        /// <summary>Performs a line of your own, to the player or the actor `to`. `wordTimes` are seconds from its start.</summary>
        public Task<bool> Perform(string line, string to = null, IEnumerable<double> wordTimes = null) =>
            Ask(new Message("say") { ["line"] = line, ["to"] = to, ["word_times"] = wordTimes?.ToArray() });

        /// <summary>Acts a cue, such as "pick up mug", and talks on. `route` has places to go by.</summary>
        public Task<bool> Do(string direction, IEnumerable<Vector3> route = null) =>
            Ask(new Message("do") { ["direction"] = direction, ["route"] = route?.ToArray() });

        /// <summary>Stops it talking, if it was, and has it listen.</summary>
        public Task<bool> Interrupt() => Ask(new Message("interrupt"));

        /// <summary>Keeps its gaze on a thing or an actor, or with null on the player again.</summary>
        public Task<bool> Look(string target) => Ask(new Message("look") { ["target"] = target });

        public Task<bool> Look(Vector3 place) => Ask(new Message("look") { ["target"] = place });

        /// <summary>Lets go of held poses and gaze.</summary>
        public Task<bool> Relax() => Ask(new Message("release"));

        /// <summary>Changes how it acts from now on.</summary>
        public Task<bool> Set(string mood = null, string style = null, string persona = null) =>
            Ask(new Message("set") { ["mood"] = mood, ["style"] = style, ["persona"] = persona });

        /// <summary>Gives its memory and state as JSON, for `ActorSettings.Save`, or null if that failed.</summary>
        public Task<string> Save() => scene.Ask(new Message("save") { ["actor"] = Name }, ok => JsonParser.Member(ok.Text, "save"), Fail);

        internal Task<bool> Ask(Message message)
        {
            message["actor"] = Name;
            return scene.Ask(message, _ => true, Fail);
        }

        /// <summary>Returns the message for a detail that the server has yet to hear of, if there is one.</summary>
        internal Message NewDetail()
        {
            // Even one who is hidden needs a first pose.
            if (Detail == told || !IsThere || Pose == null) return null;
            told = Detail;
            return new Message("set") { ["actor"] = Name, ["detail"] = told.ToString().ToLowerInvariant() };
        }

        internal void Fail(string why) => Received?.Invoke(new Failure(why));

        /// <summary>Takes an `actor` message. `bones` are the scene's.</summary>
        internal void Enter(Json json, int[] bones, bool eased)
        {
            var rig = json["rig"];
            Number = (int)json["number"].Number;
            Character = json["character"].IsNull ? null : json["character"].Text;
            told = Detail.Full;
            OwnLegs = json["legs"].Text == "own";
            Face = rig["face"];
            Func<string, Vector3> offset = bone => rig["offsets"].Items.ElementAt(Array.IndexOf(bones, Skeleton.IndexOf(bone))).Point;
            HipsToPelvis = (offset("leftUpperLeg") + offset("rightUpperLeg")) / 2;
            PelvisHeight = (float)rig["hips_height"].Number + HipsToPelvis.Y;
            Motion.Reset(Face.Items.Count(), eased);
            Begin(json["holding"].Items.Select(grab => new Grab(grab)).ToList());
            Entered?.Invoke();
        }

        /// <summary>Drops all that was to come, and holds only these.</summary>
        internal void Begin(List<Grab> held)
        {
            scene.Agenda.Drop(this, _ => true);
            sounds.Clear();
            foreach (var grab in holding.Where(old => held.All(each => each.Thing != old.Thing)).ToList())
            {
                var known = scene.Placed.TryGetValue(grab.Thing, out var found) ? found : new Placement();
                Act(new Release(grab.Thing, scene.Time, known.Place, known.Facing));
            }
            held.ForEach(Act);
        }

        internal void Take(Arrival arrival)
        {
            var json = arrival.Json;
            switch (json["type"].Text)
            {
                case "grab": Take(new Grab(json)); break;
                case "release": Take(new Release(json)); break;
                case "call": Take(new ToolCall(arrival, this)); break;
                case "cancel":
                    scene.Agenda.Drop(this, due => (due.Event is Grab || due.Event is Release) && due.Time > json["time"].Number);
                    break;
                default: Take(NpcEvent.From(json)); break;
            }
        }

        internal void Take(NpcEvent arrived)
        {
            if (arrived is Gesture gesture) scene.Agenda.Add(gesture.Start, this, gesture);
            if (arrived is Grab grab) scene.Agenda.Add(grab.Time, this, grab);
            if (arrived is Release release) scene.Agenda.Add(release.Time, this, release);
            if (arrived is Done done) scene.Agenda.Add(done.End, this, done);
            if (arrived is Sound sound) sounds.Add(sound);
            if (arrived is Interrupted cut)
            {
                scene.Agenda.Drop(this, due => due.Event is Done || (due.Event is Gesture && due.Time > cut.Time));
                foreach (var each in sounds) each.End = Math.Min(each.End, cut.Time);
            }
            if (arrived != null) Received?.Invoke(arrived);
        }

        /// <summary>Raises an event whose time has come.</summary>
        internal void Act(NpcEvent due)
        {
            if (due is Gesture gesture) GestureStarted?.Invoke(gesture);
            if (due is Done done) Finished?.Invoke(done);
            if (due is Grab grab)
            {
                var wasHeld = holding.RemoveAll(each => each.Thing == grab.Thing) > 0;
                holding.Add(grab);
                if (!wasHeld) Grabbed?.Invoke(grab);
            }
            if (due is Release release)
            {
                holding.RemoveAll(each => each.Thing == release.Thing);
                Released?.Invoke(release);
            }
        }

        internal void Listen(double now)
        {
            while (sounds.Count > 0 && sounds[0].End <= now) sounds.RemoveAt(0);
            Sounding = sounds.Count > 0 && sounds[0].Start <= now ? sounds[0] : null;
        }
    }
}
