// Runs the package's engine-free code for test_unity.py: a JSON request in, a JSON answer out.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Kinesic;
using Record = System.Collections.Generic.Dictionary<string, object>;

static class Probe
{
    static int Main(string[] arguments)
    {
        var german = new CultureInfo("de-DE");
        CultureInfo.DefaultThreadCurrentCulture = Thread.CurrentThread.CurrentCulture = german;
        if (1.5.ToString() != "1,5") return 3;
        var request = Json.Parse(new StreamReader(Console.OpenStandardInput(), Encoding.UTF8).ReadToEnd());
        var commands = new Dictionary<string, Func<Json, object>>
        {
            ["json"] = Echo, ["names"] = Names, ["read"] = Read, ["play"] = Play, ["talk"] = Talk, ["clip"] = Clip,
            ["findings"] = Findings,
        };
        Console.Write(Json.Write(Refusing(() => commands[arguments[0]](request))));
        return 0;
    }

    static object Refusing(Func<object> work)
    {
        try { return work(); }
        catch (KinesicException error) { return new Record { ["refused"] = error.Message }; }
    }

    static object Echo(Json texts) => texts.Items.Select(text => Refusing(() => JsonParser.Parse(text.Text))).ToList();

    static object Names(Json muscles) => new Record
    {
        ["parents"] = Skeleton.Bones.ToDictionary(b => b.Name, b => b.Parent < 0 ? null : Skeleton.Bones[b.Parent].Name),
        ["unity"] = Skeleton.Bones.ToDictionary(b => b.Name, b => b.UnityName),
        ["muscles"] = muscles.Items.Select(muscle => MuscleCurves.PropertyOf(muscle.Text)).ToList(),
    };

    static object Read(Json request) =>
        request["sizes"].Items.Select(size => Events(request, (int)size.Number).Select(Describe).ToList()).ToList();

    static IEnumerable<NpcEvent> Events(Json request, int size)
    {
        var bytes = Encoding.UTF8.GetBytes(request["stream"].Text);
        var reader = new EventStreamReader();
        var piece = new byte[size];
        for (var at = 0; at < bytes.Length; at += size)
        {
            var count = Math.Min(size, bytes.Length - at);
            Array.Copy(bytes, at, piece, 0, count);
            foreach (var each in reader.Feed(piece, count)) yield return each;
        }
    }

    // With "now", the last motion arrives at that time. With "rig", the poses go on that character.
    static object Play(Json request)
    {
        var playback = new Playback();
        var motions = Events(request, 4096).OfType<MotionEvent>().ToList();
        foreach (var motion in motions)
            playback.Add(motion, motion == motions.Last() && !request["now"].IsNull ? request["now"].Number : 0);
        var rig = request["rig"];
        var retargeter = rig.IsNull ? null : new Retargeter(
            Skeleton.Bones.Select(bone => Turn(rig["rotations"][bone.Name])),
            Place(rig["hips"]), Place(rig["leftUpperLeg"]), Place(rig["rightUpperLeg"]));
        var pose = new BodyPose();
        return request["times"].Items.Select(time =>
        {
            playback.Sample(time.Number, pose);
            if (retargeter == null) return Describe(pose.Rotations, pose.Root);
            retargeter.Solve(pose);
            var solved = Describe(retargeter.Rotations, retargeter.Hips);
            solved["thing"] = Numbers(retargeter.ToServer(Place(request["thing"])));
            return solved;
        }).ToList();
    }

    static object Talk(Json request)
    {
        var server = Connect(request);
        var npc = RemoteNpc.Create(server, "A guard.").GetAwaiter().GetResult();
        var log = new List<object>();
        npc.Received += each => log.Add(Describe(each));
        npc.GestureStarted += gesture => log.Add(new[] { "started", gesture.Name });
        npc.Finished += done => log.Add(new[] { "finished", done.Text });
        Action<Task, double> play = (call, seconds) =>
        {
            call.Wait();
            npc.Advance(0);
            npc.Advance(seconds);
        };
        npc.Things["Tür"] = new Vector3(1.5f, 1.25f, 2.5f);
        npc.Advance(100.5);
        play(npc.Perform("[gesture: wave] Grüß dich, \"Fremder\"! Bye [gesture: bow] now.", new[] { 0, 0.5, 1.5, 500, 500.5 }), 60);
        var interrupting = npc.Interrupt();
        play(Task.WhenAll(interrupting, npc.Tell("where is the Tür?")), 600);
        play(npc.Tell(" "), 0);
        play(npc.Delete(), 0);
        log.Add(Refusing(() => server.RequestClip("qwzx").GetAwaiter().GetResult()));
        return log;
    }

    static object Clip(Json request)
    {
        var clip = Connect(request).RequestClip(request["text"].Text).GetAwaiter().GetResult();
        var pose = new BodyPose();
        clip.Frames.Read(clip.Frames.Count / 2, pose);
        var middle = Describe(pose.Rotations, pose.Root);
        return new Record
        {
            ["plausible"] = clip.Plausible ? 1 : 0, ["report"] = clip.Report, ["count"] = clip.Frames.Count, ["middle"] = middle,
        };
    }

    static object Findings(Json score) =>
        new ScoredClip(score, null).Findings.Select(f => new[] { f.IsError ? "error" : "warning", f.Message }).ToList();

    static Server Connect(Json request) => new Server(request["url"].Text, request["token"].Text);

    static object[] Describe(NpcEvent each)
    {
        if (each is Speech speech) return new object[] { "speech", speech.Text, speech.Time };
        if (each is Gesture gesture) return new object[] { "gesture", gesture.Name, gesture.Source, gesture.Word, gesture.Start, gesture.End };
        if (each is MotionEvent motion) return new object[] { "motion", motion.Start };
        if (each is Interrupted cut) return new object[] { "interrupted", cut.Time, cut.Spoken };
        if (each is Done done) return new object[] { "done", done.Text, done.Start, done.End, done.WordTimes };
        if (each is Note note) return new object[] { "note", note.Message };
        return new object[] { "error", ((Failure)each).Message };
    }

    static Record Describe(Quaternion[] rotations, Vector3 root) => new Record
    {
        ["rotations"] = Skeleton.Bones.Zip(rotations, Tuple.Create)
            .ToDictionary(pair => pair.Item1.Name, pair => new[] { pair.Item2.X, pair.Item2.Y, pair.Item2.Z, pair.Item2.W }),
        ["root"] = Numbers(root),
    };

    static float[] Numbers(Vector3 v) => new[] { v.X, v.Y, v.Z };

    static float At(Json list, int index) => (float)list.Items.ElementAt(index).Number;

    static Vector3 Place(Json v) => new Vector3(At(v, 0), At(v, 1), At(v, 2));

    static Quaternion Turn(Json q) => new Quaternion(Place(q), At(q, 3));
}
