"""The packed package and the tavern, in Chromium. The tests step a real server's clock."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import kinesic
from support import checkers
from support.characters import as_vrm, character
from support.data import ROOT
from support.faces import avatar
from support.model_server import HttpError, ModelServer
from support.model_wire import ToolCall
from support.servers import running, started

HERE = Path(__file__).parent
LINE = "[gesture: turn left] Maybe, [gesture: wave] tomorrow."


def answer(request):
    last = request.messages[-1]
    if last.role == "tool":
        return f"It says {last.text}"
    return (
        HttpError(401, "No key.") if "fail" in last.text else ToolCall("price", {"of": last.text})
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("workspace")


@pytest.fixture(scope="module")
def url(chromium, origin, folder):
    flags = "--model", "openai:gpt-4o", "--folder", folder, "--allow-origin", origin
    with ModelServer(answer) as model, running("serve", *flags, **model.environment) as address:
        yield address


@pytest.fixture(scope="module")
def page(chromium, project, origin):
    shutil.copy(HERE / "game.html", project)
    with chromium.new_context() as context:
        opened = context.new_page()
        opened.goto(f"{origin}/game.html", timeout=60_000)
        opened.wait_for_function("() => window.begin", timeout=60_000)
        yield opened


@pytest.fixture
def run(page, url):
    """Run the body of an async function in the game, with `url` and any other names."""
    faults = []
    page.on("pageerror", note := lambda error: faults.append(error))

    def evaluate(code, **names):
        names = {"url": url} | names
        patience = "new Promise((_, fail) => setTimeout(fail, 90000, new Error('It hung.')))"
        work = f"(async () => {{ {code} }})()"
        return page.evaluate(
            f"({{ {', '.join(names)} }}) => Promise.race([{work}, {patience}])", names
        )

    yield evaluate
    page.remove_listener("pageerror", note)
    assert not faults


def test_its_types_pass_a_strict_consumer_and_its_versions_are_the_tested_ones(project):
    node = checkers.require("typescript")
    shutil.copy(HERE / "consumer.ts", project)
    flags = "--strict --noEmit --module preserve --target es2022 --types webxr consumer.ts"
    tsc = checkers.FOLDER / "node_modules" / "typescript" / "bin" / "tsc"
    done = subprocess.run([node, tsc, *flags.split()], cwd=project, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr

    ours, taverns, tested = (
        json.loads((place / "package.json").read_text())
        for place in (project / "node_modules/kinesic", ROOT / "examples/tavern", checkers.FOLDER)
    )
    assert ours["version"] == kinesic.__version__
    assert taverns["dependencies"].items() <= tested["dependencies"].items()


MODELS = {
    "axes of its own": lambda: character(legs=0.8, seed=3, without=["upperChest"]),
    "a clone in centimetres": lambda: character(size=100.0),
    "VRM 0.x": lambda: as_vrm(character(size=0.8), 0),
    "VRM 1.0": lambda: avatar({"aa": {}, "ou": {}, "blink": {}}),
}


@pytest.mark.parametrize("kind", MODELS)
def test_a_model_deep_in_a_scene_graph_plays_as_the_servers_own_file_does(run, project, kind):
    (project / "model.glb").write_bytes(MODELS[kind]().to_bytes())
    shown = run(
        """
        const { stage, space } = await begin(url), gltf = await load(fetch("model.glb"));
        const model = kind.includes("clone") ? clone(gltf.scene) : gltf;
        const root = model.scene ?? model;
        nest(nest(space, [1, 0, 0], 1, 4), [0, 0, 0.5], -0.4, 0.25).add(root);
        const hips = root.getObjectByName("hips"), stood = within(space, root);
        const upload = model === gltf || (await (await fetch("model.glb")).blob());
        const actor = await stage.add("Ada", { model, upload, seed: 1 });
        const first = actor.body.stance();
        actor.say(line);
        await arrived(actor);

        const file = await load(stage.fetch(`scenes/${stage.id}/Ada/motion.glb`));
        const mixer = new THREE.AnimationMixer(file.scene);
        mixer.clipAction(file.animations.at(-1)).play();
        const { turn, scale, shift } = actor.rig;
        const start = Math.round(actor.turn.start * 30) / 30;
        const stand = nest(new THREE.Scene(), shift, 0, scale).add(file.scene);
        stand.quaternion.fromArray(turn);
        const look = (top, place) => ({
          joints: ["hips", "head", "leftFoot", "rightHand", "rightIndexDistal"]
            .map((name) => place(top.getObjectByName(name))),
          morphs: [...(top.getObjectByName("mesh0")?.morphTargetInfluences ?? [0])],
        });
        const ours = [], theirs = [];
        for (let time = 0.5; time < 2.5; time += 0.2) {
          await stage.setClock({ time: start + time });
          // As many games do, and to no harm.
          gltf.userData.vrm?.update(0);
          mixer.setTime(time);
          ours.push(look(root, (node) => within(space, node)));
          theirs.push(look(file.scene, (node) => within(stand.parent, node)));
        }
        const under = [root, hips].map((node) => within(space, node));
        return { stood, first, ours, theirs, under };
        """,
        kind=kind,
        line=LINE,
    )
    ours, theirs = (
        {part: np.array([pose[part] for pose in shown[whose]]) for part in ("joints", "morphs")}
        for whose in ("ours", "theirs")
    )
    assert np.abs(ours["joints"] - theirs["joints"]).max() < 0.01
    assert np.ptp(ours["joints"][:, 3], axis=0).max() > 0.3
    assert np.abs(ours["morphs"] - theirs["morphs"]).max() < 0.06
    assert (ours["morphs"].max() > 0.2) == (kind == "VRM 1.0")
    assert shown["first"]["place"] == pytest.approx(shown["stood"], abs=0.08)
    faces = np.degrees(0.6) - 180 * (kind == "VRM 0.x")
    assert shown["first"]["facing"] == pytest.approx(faces, abs=12)
    assert shown["under"][0][::2] == pytest.approx(shown["under"][1][::2], abs=0.03)


def test_a_camera_chooses_the_detail_and_one_who_walked_unseen_is_not_eased_back(run, project):
    (project / "model.glb").write_bytes(character().to_bytes())
    seen = run(
        """
        const camera = new THREE.PerspectiveCamera();
        const { stage, space } = await begin(url, { camera });
        const model = await load(fetch("model.glb")), seen = {};
        space.add(camera, model.scene);
        const ada = await stage.add("Ada", { model, upload: true, seed: 1 });
        const comes = (test) => until(() => (stage.update(), test()));
        const steps = [[10, "full"], [20, "far"], [14, "far"], [12, "full"], [-5, "hidden"]];
        for (const [z, detail] of steps) {
          camera.position.set(0, 1.6, z);
          stage.update();
          await comes(() => ada.detail === detail);
        }
        ada.do("wave");
        await comes(() => ada.detail === "full");

        const bram = await stage.add("Bram", { detail: "hidden" });
        bram.do("walk 4 steps");
        await until(() => bram.busy);
        await stage.step(10);
        seen.hidden = bram.pose.root[2];
        await bram.setDetail("far");
        await stage.step(0);
        return { ...seen, shown: bram.pose.root[2] };
        """
    )
    assert seen["hidden"] < 0.3 < 1.5 < seen["shown"]


@pytest.mark.parametrize(
    "hidden", [0.2, 3.8, 5.02], ids=["frames are left", "frames just ran out", "short of a frame"]
)
def test_one_who_is_hidden_in_a_walk_is_shown_where_it_would_have_been(run, hidden):
    shown, watched = run(
        """
        const scene = await core.connect(url), shown = [], watched = [];
        await scene.setClock({ time: 4, speed: 0 });
        const ada = await scene.add("Ada", { seed: 1 });
        const watcher = await core.connect(url, { id: scene.id });
        ada.do("walk 16 steps");
        await until(() => ada.busy);
        await Promise.all([scene, watcher].map((each) => each.setClock({ time: 4 })));
        // In short steps, the watcher never runs out of frames, and so has nothing to ease.
        const go = async (seconds) => {
          await scene.step(seconds);
          await watcher.setClock({ time: scene.time });
        };
        await go(1);
        await ada.setDetail("hidden");
        for (let step = 0; step < 5; step++) await go(hidden / 5);
        await ada.setDetail("full");
        for (let step = 0; step < 12; step++) {
          await go(step && 0.25);
          shown.push(ada.pose.root[2]);
          watched.push(watcher.actors.get("Ada").pose.root[2]);
        }
        await watcher.close();
        await scene.close({ end: true });
        return [shown, watched];
        """,
        hidden=hidden,
    )
    assert np.ptp(watched) > 1
    assert shown == pytest.approx(watched, abs=0.03)


def test_a_vrm_plays_with_no_upload_and_any_other_model_is_told_to_upload(run, project):
    (project / "old.vrm").write_bytes(as_vrm(character(size=0.5, seed=1), 0).to_bytes())
    (project / "new.vrm").write_bytes(avatar({"aa": {}}).to_bytes())
    small, whole, mouth, refusal = run("""
        const { stage, space } = await begin(url), shown = [];
        let mouth = 0;
        for (const name of ["old", "new"]) {
          const { vrm } = (await load(fetch(`${name}.vrm`))).userData;
          space.add(vrm.scene);
          const actor = await stage.add(name, { model: vrm, seed: 1, facing: 0 });
          actor.say("[gesture: raise right hand] Aha, aha, aha!");
          await arrived(actor);
          for (const _ of "1234567890") {
            await stage.step(0.1);
            mouth = Math.max(mouth, vrm.expressionManager?.getValue("aa") ?? 0);
          }
          shown.push(["rightHand", "leftFoot"].map((bone) => within(space, actor.body.bone(bone))));
          await stage.remove(actor);
        }
        const refusal = await stage.add("box", { model: new THREE.Group() }).catch(String);
        return [...shown, mouth, [refusal, stage.actors.size]];
    """)
    assert np.array(small) * 2 == pytest.approx(np.array(whole), abs=0.1)
    assert whole[0][0] < 0 and whole[0][1] > 1.4 and whole[1][1] < 0.12 and mouth > 0.2
    assert "Give upload: true" in refusal[0] and refusal[1] == 0


def test_events_come_at_their_times_and_a_new_line_cuts_the_old(run):
    events, first, second = run("""
        const scene = await core.connect(url), events = [];
        await scene.step(4);
        const ada = await scene.add("Ada");
        for (const type of ["word", "gesture", "done"]) {
          ada.on(type, ({ time, start, text, name }) =>
            events.push([type, text ?? name, scene.time - (time ?? start ?? scene.time)]));
        }
        const first = ada.say("One two [gesture: nod] three four five six seven eight nine.");
        await arrived(ada, scene);
        while (ada.turn.text !== "One two three") await scene.step(0.1);
        const second = ada.say("Ten.");
        await first;
        await arrived(ada, scene);
        while (ada.busy) await scene.step(0.1);
        const turns = [await first, await second]
          .map(({ text, interrupted }) => [text, interrupted]);
        await scene.close({ end: true });
        return [events, ...turns];
    """)
    assert [first, second] == [["One two three", True], ["Ten.", False]]
    said = [text or "|" for kind, text, _ in events if kind != "gesture"]
    assert " ".join(said) == "One two three | Ten. |"
    assert ["gesture", "nod"] in [event[:2] for event in events]
    assert all(0 <= late <= 0.101 for *_, late in events)


def test_a_page_from_an_origin_that_was_not_allowed_is_told_which_flag_it_needs(page, origin, url):
    other = origin.replace("127.0.0.1", "localhost")
    with page.context.new_page() as stranger:
        stranger.goto(f"{other}/package.json")
        refusal = stranger.evaluate(
            """async (url) => {
              const { connect } = await import("/node_modules/kinesic/src/index.js");
              return connect(url).catch(String);
            }""",
            url,
        )
    assert f"--allow-origin {other}" in refusal


def test_tools_run_in_the_game_and_failures_say_what_they_are(run):
    texts, failures = run("""
        const { stage } = await begin(url), texts = [];
        const parameters = { type: "object", properties: { of: { type: "string" } } };
        const price = async ({ of }, { name }) => {
          if (of !== "ale") throw new Error(`${name} has no ${of}`);
          return "three coins";
        };
        const tools = { price: { description: "Look up a price.", parameters, run: price } };
        const ada = await stage.add("Ada", { tools });
        const play = async (promise) => {
          let outcome;
          promise.then(({ text }) => (outcome = text))
            .catch(({ code, message }) => (outcome = [code, message]));
          await until(async () => (await stage.step(0.5), outcome));
          return outcome;
        };
        for (const text of ["ale", "wine"]) texts.push(await play(ada.tell(text)));
        return [texts, [
          await play(ada.tell("fail")),
          await play(ada.say("Hello.", { mood: "plaid" })),
          await play(core.connect(url, { id: "scene_old" })),
        ]];
    """)
    assert "three coins" in texts[0] and "Ada has no wine" in texts[1]
    assert [code for code, _ in failures] == ["model", "refused", "gone"]
    assert "plaid" in failures[1][1]


def test_with_the_games_legs_its_mixer_keeps_them_and_the_actor_has_the_rest(run):
    walking, waving, faded, told = run("""
        const { stage, space } = await begin(url);
        const gltf = await load(stage.fetch("characters/mannequin.glb")), root = gltf.scene;
        space.add(root);
        const held = [Math.sin(0.3), 0, 0, Math.cos(0.3)];
        const names = ["leftUpperLeg", "rightUpperArm", "head"];
        const tracks = names.map((name) =>
          new THREE.QuaternionKeyframeTrack(`${name}.quaternion`, [0], held));
        const mixer = new THREE.AnimationMixer(root);
        mixer.clipAction(new THREE.AnimationClip("walk", 1, tracks)).play();
        const ada = await stage.add("Ada", { model: gltf, legs: "game", seed: 1 });
        const walk = async (frames) => {
          for (let frame = 0; frame < frames; frame++) {
            root.position.x += 0.1;
            mixer.update(0.1);
            await stage.step(0.1);
          }
          const game = new THREE.Quaternion(...held);
          const hand = within(space, ada.body.bone("rightHand"));
          return [...names.map((name) => ada.body.bone(name).quaternion.angleTo(game)), hand[1]];
        };
        const walking = await walk(6);
        ada.say("Hello [gesture: raise right hand] there, and how are you?");
        await arrived(ada);
        const waving = await walk(12);
        ada.body.weight = 0;
        const faded = await walk(1);
        await until(async () => (await stage.step(0.1), Math.abs(ada.pose.root[0] - 1.9) < 0.1));
        return [walking, waving, faded, root.position.toArray()];
    """)
    assert max(*walking[:2], waving[0], *faded[:3]) < 0.01
    assert min(walking[2], *waving[1:3]) > 0.2 and waving[3] > 1.5
    assert told == pytest.approx([1.9, 0, 0])


def test_a_thing_goes_into_a_hand_and_out_on_its_frames_with_no_jump(run):
    frames, events, moved = run("""
        const { stage, space } = await begin(url), frames = [], events = [];
        const gltf = await load(stage.fetch("characters/mannequin.glb"));
        const shelf = nest(space.add(gltf.scene), [0, 0.9, 0], 0, 0.5);
        // Its origin is at its foot.
        const mug = new THREE.Mesh(new THREE.BoxGeometry(0.16, 0.24, 0.16).translate(0, 0.12, 0));
        shelf.add(mug);
        await stage.follow("mug", mug, { use: "hold" });
        mug.position.set(-0.4, 0, 0.9);
        await until(async () => (await stage.step(0), stage.things.get("mug").place[2] > 0));
        const moved = { ...stage.things.get("mug") };
        const ada = await stage.add("Ada", { model: gltf, seed: 1 });
        for (const type of ["grab", "release"]) {
          stage.on(type, (event) =>
            events.push([type, mug.parent === shelf, stage.time - event.time, event.place]));
        }
        for (const cue of ["pick up mug", "put down mug"]) {
          let done = false;
          const doing = ada.do(cue).finally(() => (done = true));
          await renewed();
          while (!done) {
            await stage.step(1 / 20);
            const middle = space.worldToLocal(mug.localToWorld(new THREE.Vector3(0, 0.12, 0)));
            const hand = ada.holding.mug && ada.body.bone(`${ada.holding.mug.hand}Hand`);
            const reach = hand ? middle.distanceTo(new THREE.Vector3(...within(space, hand))) : 0;
            frames.push([...middle, reach, mug.getWorldScale(new THREE.Vector3()).y]);
          }
          await doing;
        }
        return [frames, events, moved];
    """)
    assert [*moved["place"], *moved["size"]] == pytest.approx([-0.2, 0.96, 0.45, 0.08, 0.12, 0.08])
    assert [event[:2] for event in events] == [["grab", False], ["release", True]]
    assert all(0 <= event[2] <= 0.051 for event in events)
    places, (reach, scale) = np.array(frames)[:, :3], np.array(frames)[:, 3:].T
    assert np.linalg.norm(np.diff(places, 2, axis=0), axis=1).max() < 0.04
    assert np.ptp(places, axis=0).max() > 0.05 and 0 < reach.max() < 0.2
    assert places[-1] == pytest.approx(events[1][3], abs=0.002)
    assert scale == pytest.approx(1)


def test_it_goes_on_from_its_last_save_when_its_server_is_killed_and_nothing_jumps(
    run, origin, folder
):
    with started(
        "serve", "--model", "offline", "--folder", folder, "--allow-origin", origin
    ) as old:
        before = run(
            """
            const { stage, space } = await begin(first, { saveEvery: 1e9 });
            const gltf = await load(stage.fetch("characters/mannequin.glb"));
            space.add(gltf.scene);
            const ada = await stage.add("Ada", { model: gltf, persona: "A smith.", seed: 1 });
            window.joints = () =>
              ["hips", "rightHand", "leftFoot"].map((name) => within(space, ada.body.bone(name)));
            window.states = [];
            stage.on("state", ({ state }) => states.push(state));
            await ada.set({ mood: "proud" });
            await stage.save();
            window.line = ada.say("[gesture: walk 4 steps] One two three four five six seven.");
            await arrived(ada);
            await stage.step(1.5);
            // The first tries find nothing. Then the address leads to another server.
            let tries = 0;
            window.WebSocket = class extends WebSocket {
              constructor(address, protocols) {
                const there = address.replace(new URL(first).host, new URL(url).host);
                super(++tries > 1 ? there : address, protocols);
              }
            };
            return joints();
            """,
            first=old.url,
        )
        old.process.kill()
    after, states, ada = run("""
        const { interrupted } = await line, ada = stage.actors.get("Ada"), after = [];
        await ada.look();
        await until(() => ada.buffered > stage.time);
        for (let frame = 0; frame < 45; frame++) after.push((await stage.step(1 / 20), joints()));
        return [after, states, [interrupted, ada.persona, ada.mood, stage.model, stage.speed]];
    """)
    assert states == ["reconnecting", "open"]
    assert ada == [True, "A smith.", "proud", "openai:gpt-4o", 0]
    path = np.array([before, *after])
    assert path[0, 0, 2] > 0.4 and abs(path[-1, 0, 2]) < 0.1
    assert np.linalg.norm(np.diff(path, axis=0), axis=-1).max() < 0.12


PLAY = """async () => {
  const { stage } = await import("./main.js");
  const { mug, renderer, scene, camera } = await import("./scenery.js");
  renderer.setAnimationLoop(null);
  await stage.step(0);
  const actors = [...stage.actors.values()], events = [];
  const holder = (node) =>
    node && (actors.find(({ body }) => body.root === node)?.name ?? holder(node.parent));
  for (const type of ["grab", "note", "error"]) {
    stage.on(type, ({ message }) => events.push(message ?? holder(mug)));
  }
  play.click();
  while (document.querySelector("#play") && stage.time < 600) {
    await stage.step(actors.some(({ turn }) => turn?.end === Infinity) ? 0 : 0.25);
  }
  renderer.render(scene, camera);
  return {
    events,
    characters: actors.map(({ character, rig }) => [character, rig.hips_height]),
    hips: actors[1].body.frame("hips").position.toArray(),
    stool: stage.things.get("stool").place,
    triangles: renderer.info.render.triangles,
  };
}"""


def test_the_taverns_glue_is_short():
    lines = (ROOT / "examples" / "tavern" / "main.js").read_text("utf-8").splitlines()
    assert len(lines) <= 25


def test_in_the_tavern_bram_sits_and_is_handed_the_mug(visit, origin, url):
    tavern = visit(f"{origin}/?server={url}", viewport={"width": 160, "height": 90})
    shown = tavern.evaluate(PLAY)
    assert tavern.inner_text("#subtitle").endswith("your health!")
    assert shown["events"] == ["Tomas", "Bram"]
    (his, tall), (brams, short) = shown["characters"]
    assert his != brams and short < tall - 0.1
    above = np.subtract(shown["hips"], shown["stool"])
    assert np.hypot(*above[::2]) < 0.12 and 0.03 < above[1] < 0.2
    assert shown["triangles"] > 10_000
