using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Events;

namespace Kinesic
{
    /// <summary>A character that talks and moves through `kinesic serve`. While enabled, it poses the bones.</summary>
    [AddComponentMenu("Animation/Kinesic NPC")]
    [RequireComponent(typeof(Animator))]
    public sealed class KinesicNpc : MonoBehaviour
    {
        public string address = Server.DefaultAddress;
        [TextArea(3, 10)]
        public string persona = "A friendly villager.";
        [Tooltip("What it can point and look at, by each object's name.")]
        public List<Transform> things = new List<Transform>();

        [Tooltip("Each piece of text, as soon as it is known.")]
        public UnityEvent<string> onSpeech = new UnityEvent<string>();
        [Tooltip("A gesture's name, as it starts.")]
        public UnityEvent<string> onGesture = new UnityEvent<string>();
        [Tooltip("The whole line, when its words and gestures are over.")]
        public UnityEvent<string> onFinished = new UnityEvent<string>();
        [Tooltip("The part of the line that was spoken.")]
        public UnityEvent<string> onInterrupted = new UnityEvent<string>();
        public UnityEvent<string> onError = new UnityEvent<string>();

        /// <summary>The server's token. It is never saved in a scene: set it in an Awake.</summary>
        public string Token { get; set; }
        /// <summary>The character itself, with every event in full. Null until the server has answered.</summary>
        public RemoteNpc Npc { get; private set; }

        readonly BodyPose pose = new BodyPose();
        readonly Queue<Action> waiting = new Queue<Action>();
        HumanoidBody body;
        bool connecting;

        /// <summary>The player says something. An answer that is still playing is interrupted.</summary>
        public void Tell(string text) => Call(() => Npc.Tell(text));

        /// <summary>Performs a line of your own, with or without cues.</summary>
        public void Perform(string line) => Perform(line, null);

        /// <summary>The same, with a speech engine's seconds from the line's start, one a word.</summary>
        public void Perform(string line, IEnumerable<double> wordTimes) => Call(() => Npc.Perform(line, wordTimes));

        /// <summary>Stops it talking, if it was, and has it listen.</summary>
        public void Interrupt() => Call(() => Npc.Interrupt());

        void Start() => Connect();

        // The Animator has written its own pose by now, so this one is what is drawn.
        void LateUpdate()
        {
            if (Npc == null)
            {
                if (waiting.Count > 0) Connect();
                return;
            }
            Npc.Advance(Time.deltaTime);
            if (waiting.Count > 0) LocateThings();
            while (waiting.Count > 0) waiting.Dequeue()();
            if (Npc.Playback.Sample(Npc.Time, pose)) body.Apply(pose);
        }

        void OnDestroy() => Npc?.Delete();

        void Call(Action call) => waiting.Enqueue(call);

        async void Connect()
        {
            if (connecting) return;
            connecting = true;
            try
            {
                body = body ?? new HumanoidBody(GetComponent<Animator>());
                Npc = await RemoteNpc.Create(new Server(address, Token), persona);
                // Unity's null: the object was destroyed while the server was answering.
                if (this == null) await Npc.Delete();
                else Listen();
            }
            catch (KinesicException error)
            {
                waiting.Clear();
                if (this != null) Fail(error.Message);
            }
            finally
            {
                connecting = false;
            }
        }

        void Listen()
        {
            if (Npc.Scripted) Debug.Log("This character's lines are scripted. Choose a language model with kinesic serve --model.", this);
            Npc.GestureStarted += gesture => onGesture.Invoke(gesture.Name);
            Npc.Finished += done => onFinished.Invoke(done.Text);
            Npc.Received += arrived =>
            {
                if (arrived is Speech speech) onSpeech.Invoke(speech.Text);
                if (arrived is Interrupted cut) onInterrupted.Invoke(cut.Spoken);
                if (arrived is Note note) Debug.LogWarning(note.Message, this);
                if (arrived is Failure failure) Fail(failure.Message);
            };
        }

        void LocateThings()
        {
            Npc.Things.Clear();
            foreach (var thing in things)
                if (thing != null) Npc.Things[thing.name] = body.ToServer(thing.position);
        }

        void Fail(string message)
        {
            Debug.LogError(message, this);
            onError.Invoke(message);
        }
    }
}
