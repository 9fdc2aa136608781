using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Events;

namespace Kinesic
{
    /// <summary>A character in a Kinesic Scene, which others know by this object's name. While enabled, it poses the bones and the face.</summary>
    [AddComponentMenu("Animation/Kinesic Actor")]
    [RequireComponent(typeof(Animator))]
    public sealed class KinesicActor : MonoBehaviour
    {
        [Tooltip("Only needed where there are several.")]
        public KinesicScene scene;
        [TextArea(3, 10)]
        public string persona = "A friendly villager.";
        [Tooltip("This model's file in the server's folder, so that hands, feet and face are solved on it.")]
        public string character;
        public string mood, style, voice;
        [Tooltip("The game moves this object, and its Animator plays the hips and legs.")]
        public bool gameOwnsLegs;
        [Tooltip("Far has no face, and Hidden no motion. Both spare the server. It may change at any time.")]
        public Detail detail;
        [Tooltip("Plays its voice.")]
        public AudioSource audioSource;
        [Tooltip("What its model can do in the game. Answer in On Call.")]
        public List<Tool> tools = new List<Tool>();

        [Tooltip("Each piece of text, as soon as it is known.")]
        public UnityEvent<string> onSpeech = new UnityEvent<string>();
        [Tooltip("A gesture's name, as it starts.")]
        public UnityEvent<string> onGesture = new UnityEvent<string>();
        [Tooltip("The whole line, when its words and gestures are over.")]
        public UnityEvent<string> onFinished = new UnityEvent<string>();
        [Tooltip("The part of the line that was spoken.")]
        public UnityEvent<string> onInterrupted = new UnityEvent<string>();
        [Tooltip("A thing, on the frame from which it follows the hand.")]
        public UnityEvent<KinesicThing> onGrab = new UnityEvent<KinesicThing>();
        [Tooltip("A thing that is let go, and who takes it: an actor's name, \"player\", or null.")]
        public UnityEvent<KinesicThing, string> onRelease = new UnityEvent<KinesicThing, string>();
        public UnityEvent<ToolCall> onCall = new UnityEvent<ToolCall>();
        public UnityEvent<string> onError = new UnityEvent<string>();

        /// <summary>What `Remote.Save()` gave, to go on from in another scene. Set it in an Awake.</summary>
        public string Save { get; set; }
        /// <summary>The engine-free actor, with every call and event.</summary>
        public RemoteActor Remote => remote ?? Join();

        RemoteActor remote;
        HumanoidBody body;
        BlendShapeFace face;
        AudioVoice speaker;

        /// <summary>The player says something. An answer that is still playing is interrupted.</summary>
        public void Tell(string text) => Remote.Tell(text);

        /// <summary>Performs a line of your own, with or without cues.</summary>
        public void Perform(string line) => Remote.Perform(line);

        /// <summary>Acts a cue, such as "pick up mug", and talks on.</summary>
        public void Do(string direction) => Remote.Do(direction);

        /// <summary>The same, by way of places in the world, such as a NavMeshPath's corners.</summary>
        public void Do(string direction, IEnumerable<Vector3> route) => Remote.Do(direction, route.Select(place => scene.ToServer(place)));

        /// <summary>Stops it talking, if it was, and has it listen.</summary>
        public void Interrupt() => Remote.Interrupt();

        void Start()
        {
            try { remote = Remote; }
            catch (KinesicException error)
            {
                enabled = false;
                Fail(error.Message);
            }
        }

        // The Animator has written its own pose by now, so this one is what is drawn.
        void LateUpdate()
        {
            if (scene == null || remote?.Pose == null) return;
            remote.Detail = detail;
            if (!remote.OwnLegs) scene.Remote.Place(remote.Name, scene.ToServer(transform.position), scene.ToServer(transform.rotation));
            body.Apply(remote, scene);
            face?.Apply(remote.Pose);
            speaker.Play(remote.Sounding, scene.Remote);
            for (var i = 0; i < remote.Holding.Count; i++)
                if (scene.Find(remote.Holding[i].Thing) is KinesicThing thing) body.Hold(remote.Holding[i], thing, scene.transform);
        }

        void OnDisable() => speaker?.Stop();

        void OnDestroy()
        {
            if (scene != null && remote != null) scene.Remote.Remove(remote.Name);
        }

        RemoteActor Join()
        {
            if (scene == null) scene = KinesicScene.Usual;
            if (scene == null) throw new KinesicException($"{name} has no scene to act in. Add Kinesic Scene to an object on the floor.");
            body = new HumanoidBody(GetComponent<Animator>());
            speaker = new AudioVoice(audioSource);
            remote = scene.Remote.Add(name, new ActorSettings
            {
                Persona = persona, Character = character, Mood = mood, Style = style, Voice = voice, Tools = tools, Save = Save,
                Place = scene.ToServer(transform.position), Facing = scene.ToServer(transform.rotation), OwnLegs = !gameOwnsLegs,
            });
            if (remote.IsThere) face = new BlendShapeFace(this, remote);
            remote.Entered += () => face = new BlendShapeFace(this, remote);
            remote.GestureStarted += gesture => onGesture.Invoke(gesture.Name);
            remote.Finished += done => onFinished.Invoke(done.Text);
            remote.Grabbed += grab =>
            {
                if (scene.Find(grab.Thing) is KinesicThing thing) onGrab.Invoke(thing);
            };
            remote.Released += release =>
            {
                if (!(scene.Find(release.Thing) is KinesicThing thing)) return;
                thing.Put(scene.ToWorld(release.Place), scene.ToWorld(release.Facing));
                onRelease.Invoke(thing, release.To);
            };
            remote.Received += arrived =>
            {
                if (arrived is Speech speech) onSpeech.Invoke(speech.Text);
                if (arrived is Interrupted cut) onInterrupted.Invoke(cut.Spoken);
                if (arrived is ToolCall call) onCall.Invoke(call);
                if (arrived is Note note) Debug.LogWarning(note.Message, this);
                if (arrived is Failure failure) Fail(failure.Message);
            };
            return remote;
        }

        void Fail(string message)
        {
            Debug.LogError(message, this);
            onError.Invoke(message);
        }
    }
}
