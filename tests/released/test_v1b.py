"""What came with acting, voices and scenes still opens, whole. The samples are never rewritten."""

import asyncio
import json
import shutil
import zipfile
from contextlib import aclosing
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from kinesic.acting.styles import as_style
from kinesic.agents.npc import Actor, Npc
from kinesic.agents.scene import Scene
from kinesic.agents.store import ClipStore
from kinesic.agents.voices.times_file import read_times
from kinesic.cli.ledger import Ledger
from kinesic.cli.lines import Line, read_lines
from kinesic.evals.batching import open_batches
from kinesic.evals.store import Store, read_run
from kinesic.motion import KinesicError, load
from kinesic.motion.retarget import load_character
from kinesic.motion.rigs.overrides import read_overrides
from kinesic.skinning.dataset.specimens import read_specimens
from kinesic.skinning.joints.corrections import read_joints
from kinesic.skinning.parameters import load_parameters
from released.surface import LATER_SAMPLES, SAMPLES
from support.faces import head


@pytest.fixture(autouse=True)
def in_a_copy(monkeypatch, tmp_path):
    shutil.copytree(LATER_SAMPLES, tmp_path, dirs_exist_ok=True)
    for name in ("tasks.toml", "actor.bvh", "actor.rig.json"):
        shutil.copy(SAMPLES / name, tmp_path)
    monkeypatch.chdir(tmp_path)


def stored(name):
    return json.loads(Path(name).read_bytes())


def losses(old, new, path=""):
    """Return where some JSON has lost or changed anything. It may have gained fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        pairs = [(name, value, new.get(name, KeyError)) for name, value in old.items()]
    elif isinstance(old, list) and isinstance(new, list | tuple) and len(old) == len(new):
        pairs = zip(range(len(old)), old, new, strict=True)
    else:
        return [] if new == pytest.approx(old, abs=1e-3) else [path]
    return [lost for name, a, b in pairs for lost in losses(a, b, f"{path}/{name}")]


def test_a_style():
    lost = losses(stored("style.json"), asdict(as_style("style.json")))
    assert lost == ["/version", "/description", "/like"]


def test_a_speech_engines_times():
    assert losses(stored("times.json"), vars(read_times("times.json"))) == []


def test_a_sheet_of_lines_keeps_its_files_names():
    assert read_lines("lines.csv", None) == [
        Line(2, "hello", "[gesture: wave] Hello, there!", None, "happy", str(Path("vo/hello.wav"))),
        Line(3, "good-night-222a2c", "Good night.", None),
    ]


def test_a_folders_record_of_lines():
    before = stored("lines/lines.json")
    with Ledger(Path("lines")) as ledger:
        for name, entry in before["lines"].items():
            (path := Path("lines", name)).touch()
            assert losses(entry, ledger.current(path, entry["made_from"])) == ["/made_from"]
    assert stored("lines/lines.json") == before


def test_a_faces_mapping():
    Path("face.glb").write_bytes(head(["Key 1", "Key 4", "Lid.L", "Lid.R", "tongueOut"]).to_bytes())
    table = load_character("face.glb").face.table
    assert (table["jawOpen"], table["viseme_O"]) == ({"Key 1": 1}, {"Key 4": 0.7})
    assert table["eyeBlink"] == {"Lid.L": 1, "Lid.R": 1} and "tongueOut" not in table


def test_clips_with_props_supports_and_a_face():
    documents = [load(f"clips/{name}.json") for name in ("props", "supports", "curves")]
    assert [document.problems for document in documents] == [()] * 3
    stirring, sitting, speaking = (document.clip() for document in documents)
    assert [prop.name for prop in stirring.props] == ["spoon"] and stirring.goals
    assert stirring.poses.curves["mouthSmileLeft"].max() == pytest.approx(0.8)
    assert sitting.supports and sitting.root[-1, 1] < 0.7
    kept = ClipStore(Path(".clips")).get("clip_8cc2b1b27914ed7a").clip()
    for clip in (speaking, kept):
        assert clip.poses.curves["viseme_aa"] == pytest.approx([0, 0, 0, 0.5, 1, 0.5, 0], abs=0.01)


def without_poses(save):
    """Return a save without its packed frames, which need not come back to the last bit."""
    for npc in save.get("actors", {"": save}).values():
        del npc["body"]["rests_in"], npc["body"]["playing"]
    return save


def test_a_scenes_save():
    async def again():
        async with aclosing(Scene(clock=float)) as scene:
            await scene.load(stored("saves/scene.json"))
            hips = [npc.actor.clip(78, 78).root[0] for npc in scene.npcs.values()]
            return await scene.save(), hips

    save, (standing, seated) = asyncio.run(again())
    assert losses(without_poses(stored("saves/scene.json")), save) == []
    assert standing == pytest.approx([-1, 0.95, 0], abs=0.15)
    assert seated == pytest.approx([1, 0.55, -0.4], abs=0.15)


def test_an_npcs_save():
    async def again():
        npc = Npc(model="offline", actor=Actor(clock=float))
        await npc.load(stored("saves/npc.json"))
        return await npc.save()

    assert losses(without_poses(stored("saves/npc.json")), asyncio.run(again())) == []


def test_a_run_with_tools_repair_and_a_character(evals):
    (sample,) = read_run("runs/tools").samples
    condition = sample.condition
    assert (condition.tools, condition.repair, condition.polish) == (20, True, True)
    assert (condition.character, sample.success, sample.judge) == ("actor.bvh", True, 2)
    assert [bool(round.answer.calls) for round in sample.rounds] == [True, True, True, False]
    Path("actor.bvh").unlink()
    assert evals("rescore", "runs/tools", "--workers", 1)[0] == 0
    assert read_run("runs/tools").samples[0].success


def test_a_run_of_dialogue_and_its_suite(evals):
    (before,) = read_run("runs/dialogue").samples
    assert "point at stairs" in before.reply.script and before.rounds[0].arrivals
    assert evals("rescore", "runs/dialogue", "--suite", "inn.toml", "--workers", 1)[0] == 0
    (after,) = read_run("runs/dialogue").samples
    assert after.success and after.reply.points_right and after.reply.no_leak


def test_a_batch_that_is_still_with_its_provider():
    with Store("runs/batch") as store:
        (batch,) = open_batches(store)
        asked = [store.messages(sent)[-1].text for sent in batch.sent.values()]
    assert batch.id and sorted("Nod." in text for text in asked) == [False, True]


def test_a_grid_with_the_further_axes(evals):
    status, output, _ = evals("run", "grid.toml", "--out", "new", "--dry-run")
    assert (status, "4 conditions x 2 tasks" in output) == (0, True), output


def test_the_joints_of_fingers():
    assert read_joints("joints.json")["leftIndexProximal"].tolist() == [0.79, 1.4, 0.03]


def test_the_skeleton_network():
    with np.load("networks/skeleton.npz") as arrays:
        loaded = load_parameters("skeleton", Path("networks"))
        assert all(np.array_equal(loaded[key], arrays[key]) for key in arrays if key != "version")


def test_a_skinning_data_sets_specimens():
    with zipfile.ZipFile("specimens.zip") as archive:
        archive.extractall("bodies")
    specimens = read_specimens(Path("bodies"), 0, None)
    with np.load("bodies/specimens/0.npz") as arrays:
        assert len(specimens) == 8
        for number, specimen in enumerate(specimens):
            for name, values in specimen._asdict().items():
                np.testing.assert_array_equal(values, arrays[f"{number}.{name}"])


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("style.json", as_style),
        ("lines/lines.json", lambda path: Ledger(path.parent)),
        ("face.rig.json", read_overrides),
        ("joints.json", read_joints),
        ("saves/npc.json", lambda path: asyncio.run(Npc().load(stored(path)))),
        ("saves/scene.json", lambda path: asyncio.run(Scene().load(stored(path)))),
    ],
)
def test_a_newer_version_is_refused(name, read):
    Path(name).write_text(json.dumps(stored(name) | {"version": 2}))
    with pytest.raises(KinesicError, match="Upgrade"):
        read(Path(name))
