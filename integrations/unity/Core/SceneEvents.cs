using System.Numerics;
using System.Threading.Tasks;

namespace Kinesic
{
    /// <summary>From `Time`, a thing is in a hand.</summary>
    public sealed class Grab : NpcEvent
    {
        public readonly string Thing;
        /// <summary>The hand, as an index into `Skeleton.Bones`.</summary>
        public readonly int Bone;
        public readonly double Time;
        /// <summary>The thing's middle and rotation, in the hand bone's normalised axes. See `Retargeter.Hold`.</summary>
        public readonly Vector3 Offset;
        public readonly Quaternion Rotation;

        internal Grab(Json json)
        {
            Thing = json["thing"].Text;
            Bone = Skeleton.IndexOf(json["hand"].Text + "Hand");
            Time = json["time"].Number;
            Offset = json["offset"].Point;
            Rotation = json["rotation"].Turn;
        }
    }

    /// <summary>At `Time`, a thing is let go, with its middle at `Place`.</summary>
    public sealed class Release : NpcEvent
    {
        public readonly string Thing;
        /// <summary>The actor who takes it, or "player". Null if it is put down.</summary>
        public readonly string To;
        public readonly double Time;
        public readonly Vector3 Place;
        public readonly float Facing;

        internal Release(Json json)
        {
            Thing = json["thing"].Text;
            To = json["to"].IsNull ? null : json["to"].Text;
            Time = json["time"].Number;
            Place = json["place"].Point;
            Facing = (float)json["facing"].Number;
        }

        internal Release(string thing, double time, Vector3 place, float facing)
        {
            Thing = thing;
            Time = time;
            Place = place;
            Facing = facing;
        }
    }

    /// <summary>An actor's model calls one of the game's tools, and waits up to 10 s for the answer.</summary>
    public sealed class ToolCall : NpcEvent
    {
        public readonly string Name;
        /// <summary>A JSON object, which fits the tool's parameters.</summary>
        public readonly string Arguments;
        /// <summary>When the words before the call end.</summary>
        public readonly double Time;

        readonly string id;
        readonly RemoteActor actor;

        internal ToolCall(Arrival arrival, RemoteActor actor)
        {
            this.actor = actor;
            id = arrival.Json["id"].Text;
            Name = arrival.Json["name"].Text;
            Arguments = JsonParser.Member(arrival.Text, "arguments");
            Time = arrival.Json["time"].Number;
        }

        /// <summary>Tells the model what came of it.</summary>
        public Task<bool> Answer(string result) => actor.Ask(new Message("result") { ["call"] = id, ["result"] = result });
    }
}
