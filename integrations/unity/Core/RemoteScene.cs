using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Threading.Tasks;

namespace Kinesic
{
    /// <summary>
    /// A scene on a server, in the server's space. Use it from one thread, and call `Advance` every
    /// frame: it connects and reconnects there, and only there do events come and tasks end.
    /// </summary>
    public sealed class RemoteScene
    {
        public const string Player = "player";
        const byte FramesKind = 1, SoundKind = 2;
        const double TellingSeconds = 0.1;

        /// <summary>It has connected, or reconnected.</summary>
        public event Action Opened;
        /// <summary>A save has been loaded, and `Placed` has where its things were.</summary>
        public event Action Loaded;
        /// <summary>What went wrong with the connection, or with a call that is no actor's.</summary>
        public event Action<string> Failed;

        /// <summary>With this, another client can join the scene.</summary>
        public string Id => link.Id;
        public bool IsOpen => link.IsOpen;
        /// <summary>Whether its lines are the fixed ones of "offline", and no model's.</summary>
        public bool Scripted { get; private set; }
        /// <summary>The scene's clock, in seconds.</summary>
        public double Time => clock.Time;
        /// <summary>How fast the clock runs, from 0, a pause, to 8.</summary>
        public double Speed { get { return clock.Speed; } set { clock.Run(value); } }
        public IReadOnlyList<RemoteActor> Actors => actors;
        public IReadOnlyDictionary<string, Placement> Placed => placements.ByName;

        internal readonly Agenda Agenda = new Agenda();

        readonly SceneLink link;
        readonly SceneClock clock = new SceneClock();
        readonly Placements placements = new Placements();
        readonly List<RemoteActor> actors = new List<RemoteActor>();
        readonly HashSet<string> removed = new HashSet<string>();
        int[] bones;
        double untilTelling;
        bool isLoaded;

        /// <summary>Makes a new scene, or joins the one that has an `id`.</summary>
        public RemoteScene(Server server, string id = null)
        {
            link = new SceneLink(server, id) { Arrived = Take, Opened = Open, Failed = Fail };
        }

        /// <summary>Adds an actor. If the scene has one of that name, as after a load, it goes on as it is.</summary>
        public RemoteActor Add(string name, ActorSettings settings)
        {
            removed.Remove(name);
            var actor = ActorNamed(name);
            var isAsked = actor.Settings != null;
            actor.Settings = settings;
            if (IsOpen && actor.Number == null && !isAsked) Bring(actor);
            return actor;
        }

        /// <summary>
        /// Puts or moves a thing's middle, the `Player`'s eyes, or an actor whose legs are the game's. It may
        /// be called every frame: only changes are sent, ten times a second. A thing that is held stays held.
        /// </summary>
        public void Place(string name, Vector3 place, float facing = 0, Vector3? size = null, ThingUse use = ThingUse.None)
        {
            removed.Remove(name);
            if (HolderOf(name) == null) placements.Put(name, place, facing, size, use);
        }

        /// <summary>Takes out an actor or a thing.</summary>
        public void Remove(string name)
        {
            var actor = actors.Find(each => each.Name == name);
            if (actor == null && !Placed.ContainsKey(name)) return;
            if (actor != null) actor.Settings = null;
            removed.Add(name);
            Drop(name);
            if (IsOpen) link.Send(new Message("remove") { ["name"] = name });
        }

        /// <summary>Returns the actor who has a thing in its hand now, if any does.</summary>
        public RemoteActor HolderOf(string thing)
        {
            foreach (var actor in actors)
                for (var i = 0; i < actor.Holding.Count; i++)
                    if (actor.Holding[i].Thing == thing) return actor;
            return null;
        }

        /// <summary>Gives the whole scene as JSON, or null if that failed.</summary>
        public Task<string> Save()
        {
            var answer = Promise<string>();
            Tell();
            link.Save(answer.SetResult, why => { answer.SetResult(null); Fail(why); });
            return answer.Task;
        }

        /// <summary>Goes on from a save. If the server refuses it, the task is false, and the scene goes on as it was.</summary>
        public Task<bool> Load(string save)
        {
            var answer = Promise<bool>();
            var open = new Message("open") { Taken = _ => answer.SetResult(true), Refused = why => { answer.SetResult(false); Fail(why); } };
            try { open["save"] = new Json.Verbatim(save, "The save"); }
            catch (KinesicException error) { open.Refused(error.Message); }
            if (!answer.Task.IsCompleted) link.Load(open);
            return answer.Task;
        }

        /// <summary>Ends the scene, for every client.</summary>
        public void Close() => link.Close();

        /// <summary>Goes on by some real seconds, and raises the events that have arrived or fallen due.</summary>
        public void Advance(double seconds)
        {
            clock.Advance(seconds);
            foreach (var actor in actors) actor.Motion.Show(Time, seconds);
            link.Advance(seconds);
            foreach (var actor in actors)
            {
                actor.Motion.Settle(Time);
                actor.Listen(Time);
            }
            for (var due = Agenda.Next(Time); due != null; due = Agenda.Next(Time))
            {
                if (due.Event is Release release) placements.Move(release.Thing, release.Place, release.Facing).IsUntold = false;
                if (!(due.Event is Gesture)) link.SaveSoon();
                due.Actor.Act(due.Event);
            }
            if ((untilTelling -= seconds) <= 0) Tell();
        }

        /// <summary>Sends a message, after all that has moved. If it is refused, the task gives nothing.</summary>
        internal Task<T> Ask<T>(Message message, Func<Arrival, T> read, Action<string> fail)
        {
            var answer = Promise<T>();
            message.Taken = ok => answer.SetResult(read(ok));
            message.Refused = why => { answer.SetResult(default(T)); fail(why); };
            Tell();
            link.Send(message);
            return answer.Task;
        }

        // Whoever awaits a task must not run in the middle of `Advance`.
        static TaskCompletionSource<T> Promise<T>() => new TaskCompletionSource<T>(TaskCreationOptions.RunContinuationsAsynchronously);

        void Fail(string why) => Failed?.Invoke(why);

        void Tell()
        {
            if (!IsOpen) return;
            untilTelling = TellingSeconds;
            if (clock.IsUntold) link.Send(new Message("clock") { ["speed"] = Speed });
            clock.IsUntold = false;
            foreach (var actor in actors)
                if (actor.NewDetail() is Message detail) link.Send(detail);
            // For an actor that is not there yet, the server would make a thing of that name.
            placements.Tell(name => HolderOf(name) == null && !actors.Exists(each => each.Name == name && each.Number == null), message =>
            {
                message.Refused = why => { if (IsOpen) Fail(why); };
                link.Send(message);
            });
        }

        void Open()
        {
            // The server's save may be older than the game's last comings and goings.
            if (isLoaded) removed.Clear();
            foreach (var name in removed.ToList()) Remove(name);
            foreach (var actor in actors.Where(each => each.Number == null).ToList())
            {
                actor.Begin(new List<Grab>());
                if (actor.Settings == null) Drop(actor.Name);
                else Bring(actor);
            }
            if (!clock.IsUntold) link.Send(new Message("clock"));
            Tell();
            if (isLoaded) Loaded?.Invoke();
            isLoaded = false;
            Opened?.Invoke();
        }

        void Bring(RemoteActor actor)
        {
            try
            {
                var message = actor.Settings.ToMessage();
                if (message.ContainsKey("place") && actor.Pose != null)
                {
                    message["place"] = actor.Place;
                    message["facing"] = actor.Facing;
                }
                message["actor"] = actor.Name;
                message.Taken = _ => link.SaveSoon();
                message.Refused = why =>
                {
                    if (IsOpen) actor.Settings = null;
                    actor.Fail(why);
                };
                link.Send(message);
            }
            catch (KinesicException error)
            {
                actor.Settings = null;
                actor.Fail(error.Message);
            }
        }

        void Drop(string name)
        {
            var actor = actors.Find(each => each.Name == name);
            actors.Remove(actor);
            actor?.Begin(new List<Grab>());
            actor?.Listen(Time);
            if (Placed.TryGetValue(name, out var known)) HolderOf(name)?.Act(new Release(name, Time, known.Place, known.Facing));
            placements.ByName.Remove(name);
        }

        RemoteActor ActorNamed(string name)
        {
            var actor = actors.Find(each => each.Name == name);
            if (actor == null) actors.Add(actor = new RemoteActor(this, name));
            return actor;
        }

        void Take(Arrival arrival)
        {
            if (arrival.Bytes != null)
            {
                Take(arrival.Bytes);
                return;
            }
            var json = arrival.Json;
            switch (json["type"].Text)
            {
                case "scene": Start(json, arrival.Age.Elapsed.TotalSeconds); break;
                case "clock": clock.Hear(json["time"].Number, json["speed"].Number, arrival.Age.Elapsed.TotalSeconds); break;
                case "actor": ActorNamed(json["actor"].Text).Enter(json, bones, !isLoaded); break;
                case "thing": placements.Hear(json, false); break;
                case "removed": Leave(json["name"].Text); break;
                default:
                    if (!json["actor"].IsNull) actors.Find(each => each.Name == json["actor"].Text)?.Take(arrival);
                    else if (json["type"].Text == "error") Fail(json["message"].Text);
                    break;
            }
        }

        void Start(Json scene, double age)
        {
            isLoaded = link.IsLoading;
            Scripted = scene["scripted"].Truth;
            bones = scene["bones"].Items.Select(bone => Skeleton.IndexOf(bone.Items.First().Text)).ToArray();
            clock.Start(scene["time"].Number + age * Speed);
            placements.Start(scene["things"].Items, isLoaded);
            foreach (var actor in actors) actor.Number = null;
        }

        // This may be the echo of our own `Remove`, since when the game has put the name back.
        void Leave(string name)
        {
            var actor = actors.Find(each => each.Name == name);
            if (actor?.Settings != null)
            {
                actor.Number = null;
                actor.Begin(new List<Grab>());
            }
            else if (actor != null || (Placed.TryGetValue(name, out var known) && !known.IsTheGames)) Drop(name);
        }

        void Take(byte[] bytes)
        {
            if (bytes.Length == 0 || (bytes[0] != FramesKind && bytes[0] != SoundKind)) return;
            try
            {
                var message = new BinaryReader(new MemoryStream(bytes, 1, bytes.Length - 1));
                int number = message.ReadUInt16();
                var actor = actors.Find(each => each.Number == number);
                if (bytes[0] == SoundKind) actor?.Take(new Sound(message));
                else actor?.Motion.Add(new FrameBatch(message, bones, actor.Face.Items.Count()), Time);
            }
            catch (Exception error) when (error is IOException || error is InvalidDataException)
            {
                Fail("The server sent frames or sound that cannot be read. Use the same version of kinesic and of this package.");
            }
        }
    }
}
