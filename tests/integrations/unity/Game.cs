// A game with no engine, for test_unity_scene.py. Each line in is a call, and each line out what came of it.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Kinesic;
using Record = System.Collections.Generic.Dictionary<string, object>;

static class Game
{
    static readonly List<Record> log = new List<Record>();
    static readonly Stopwatch frame = Stopwatch.StartNew();
    static RemoteScene scene;
    static ToolCall called;
    static Task asked;

    static void Main()
    {
        CultureInfo.DefaultThreadCurrentCulture = Thread.CurrentThread.CurrentCulture = new CultureInfo("de-DE");
        var input = new StreamReader(Console.OpenStandardInput(), Encoding.UTF8);
        for (var line = input.ReadLine(); line != null; line = input.ReadLine())
        {
            var result = Run(Json.Parse(line));
            if (result is Task task) asked = task;
            Console.WriteLine(Json.Write(new Record { ["result"] = result is Task ? null : result, ["log"] = log }));
            log.Clear();
        }
    }

    static object Run(Json call)
    {
        var name = Text(call["name"]);
        var actor = scene?.Actors.FirstOrDefault(each => each.Name == name);
        switch (call["call"].Text)
        {
            case "connect": Connect(call); break;
            case "add": Add(name, call); break;
            case "remove": scene.Remove(name); break;
            case "close": scene.Close(); break;
            case "speed": scene.Speed = call["speed"].Number; break;
            case "place":
                var use = (ThingUse)Enum.Parse(typeof(ThingUse), Text(call["use"]) ?? "None");
                var facing = call["turn"].IsNull ? 0 : UnitySpace.FacingOf(call["turn"].Turn);
                scene.Place(name, call["place"].Point, facing, call["size"].IsNull ? (Vector3?)null : call["size"].Point, use);
                break;
            case "tell": return actor.Tell(call["text"].Text);
            case "perform": return actor.Perform(call["text"].Text);
            case "do": return actor.Do(call["text"].Text, call["route"].IsNull ? null : call["route"].Items.Select(each => each.Point));
            case "interrupt": return actor.Interrupt();
            case "look": return call["place"].IsNull ? actor.Look(Text(call["text"])) : actor.Look(call["place"].Point);
            case "relax": return actor.Relax();
            case "set": return actor.Set(mood: call["text"].Text);
            case "detail": actor.Detail = (Detail)Enum.Parse(typeof(Detail), call["text"].Text); break;
            case "answer": return called.Answer(call["text"].Text);
            case "save": return actor == null ? scene.Save() : actor.Save();
            case "load": return scene.Load(call["text"].Text);
            case "solve": return Solve(actor, call);
            case "face":
                var meshes = call["meshes"].Items.ToList();
                var shapes = meshes.Select(mesh => mesh["shapes"].Items.Select(shape => shape.Text).ToArray()).ToList();
                return new FaceMap(actor, meshes.Select(mesh => mesh["name"].Text).ToList(), shapes).Targets
                    .ToDictionary(each => $"{meshes[each.Mesh]["name"].Text}/{shapes[each.Mesh][each.Shape]}", each => each.WeightIn(actor.Pose));
            case "frame": return Frame(call["seconds"].IsNull ? frame.Elapsed.TotalSeconds : call["seconds"].Number);
        }
        return null;
    }

    static void Connect(Json call)
    {
        scene?.Close();
        scene = new RemoteScene(new Server(call["url"].Text, call["token"].Text));
        scene.Opened += () => Log("opened", null);
        scene.Loaded += () => Log("loaded", null);
        scene.Failed += why => Log("failed", null, why);
    }

    static void Add(string name, Json call)
    {
        var settings = new ActorSettings
        {
            Character = Text(call["character"]), Voice = Text(call["voice"]), Mood = Text(call["mood"]), Save = Text(call["save"]), Seed = 1,
            OwnLegs = call["game_legs"].IsNull, Place = call["place"].IsNull ? Vector3.Zero : call["place"].Point,
            Facing = call["turn"].IsNull ? 0 : UnitySpace.FacingOf(call["turn"].Turn),
        };
        if (!call["tool"].IsNull) settings.Tools.Add(new Tool { name = "sell", description = "Sells.", parameters = call["tool"].Text });
        var actor = scene.Add(name, settings);
        actor.GestureStarted += gesture => Log("started", name, gesture.Name);
        actor.Grabbed += grab => Log("grabbed", name, grab.Thing);
        actor.Released += release => Log("released", name, release.Thing, release.To, release.Place);
        actor.Finished += done => Log("finished", name, done.Text);
        actor.Received += each =>
        {
            if (each is Failure failure) Log("failed", name, failure.Message);
            if (each is Gesture gesture) Log("gesture", name, gesture.Name, gesture.Start, gesture.End);
            if (each is Grab grab) Log("grab", name, grab.Thing, grab.Time);
            if (each is Release release) Log("release", name, release.Thing, release.Time);
            if (each is Done done) Log("done", name, done.Text, done.End);
            if (each is Interrupted) Log("interrupted", name);
            if (each is Sound sound) Log("sound", name, sound.Start, sound.End, sound.Rate, sound.Samples.Max());
            if (each is ToolCall tool) Log("call", name, (called = tool).Name, tool.Arguments);
        };
    }

    static object Frame(double seconds)
    {
        frame.Restart();
        scene.Advance(seconds);
        var state = new Record
        {
            ["id"] = scene.Id, ["time"] = scene.Time, ["open"] = scene.IsOpen,
            ["placed"] = scene.Placed.ToDictionary(each => each.Key, each => each.Value.Place),
            ["actors"] = scene.Actors.Where(actor => actor.Pose != null).ToDictionary(actor => actor.Name, actor => new Record
            {
                ["root"] = actor.Pose.Root, ["rotations"] = Named(actor.Pose.Rotations), ["curves"] = actor.Pose.Curves,
                ["facing"] = actor.Facing, ["sample"] = actor.Sounding?.SampleAt(scene.Time),
                ["holding"] = actor.Holding.Select(grab => grab.Thing),
            }),
        };
        if (asked != null && asked.IsCompleted) state["answer"] = asked.GetType().GetProperty("Result").GetValue(asked);
        return state;
    }

    static object Solve(RemoteActor actor, Json rig)
    {
        var retargeter = new Retargeter(
            Skeleton.Bones.Select(bone => rig["rotations"][bone.Name].Turn), rig["hips"].Point, rig["leftUpperLeg"].Point, rig["rightUpperLeg"].Point);
        if (actor.OwnLegs) retargeter.SolveInScene(actor, (float)rig["size"].Number);
        else retargeter.SolveOver(actor.Pose, rig["animated"].Turn);
        var solved = new Record
        {
            ["hips"] = retargeter.Hips, ["rotations"] = Named(retargeter.Rotations),
            ["upper"] = Skeleton.Bones.Where(bone => bone.IsUpper).Select(bone => bone.Name),
        };
        foreach (var grab in actor.Holding)
        {
            retargeter.Hold(grab, out var offset, out var rotation);
            solved[grab.Thing] = new Record { ["bone"] = Skeleton.Bones[grab.Bone].Name, ["offset"] = offset, ["rotation"] = Numbers(rotation) };
        }
        return solved;
    }

    static void Log(string kind, string actor, params object[] fields) =>
        log.Add(new Record { ["kind"] = kind, ["actor"] = actor, ["fields"] = fields });

    static object Named(Quaternion[] rotations) =>
        Skeleton.Bones.Zip(rotations, Tuple.Create).ToDictionary(pair => pair.Item1.Name, pair => Numbers(pair.Item2));

    static float[] Numbers(Quaternion q) => new[] { q.X, q.Y, q.Z, q.W };

    static string Text(Json json) => json.IsNull ? null : json.Text;
}
