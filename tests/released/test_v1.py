"""What the first release stored still opens, whole. The samples are never rewritten."""

import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from kinesic.agents.store import ClipStore
from kinesic.evals.rating.choices import read_choices, sample_key
from kinesic.evals.store import read_run
from kinesic.motion import load, score
from kinesic.motion.files.rigged import read_rigged
from kinesic.motion.library import Library, compose
from kinesic.skinning.dataset.layout import read_body, read_split
from kinesic.skinning.joints.corrections import read_joints
from kinesic.skinning.parameters import load_parameters
from released.surface import SAMPLES

GLANCE = ["head.turn above 29", "never head.turn above 31", "head.turn returns within 1"]
FORMATS = [f"{a}{b}" for a in ("full", "compressed", "tokens") for b in ("", "-deg")]


@pytest.fixture(autouse=True)
def in_a_copy(monkeypatch, tmp_path):
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("format", ["anatomical", *FORMATS])
def test_a_clip(format):
    document = load(f"clips/{format}.json")
    assert (document.format, document.problems) == (format, ())
    assert document.clip().duration == pytest.approx(0.8)
    assert score(document, GLANCE).intent_met


def test_a_gesture():
    glance = compose("steal a glance 3 times", Library(["gestures"]))
    assert glance.clip().duration == pytest.approx(2.4)
    assert score(glance, GLANCE).intent_met


def test_the_tools_clips_keep_their_ids():
    store, ids = ClipStore(Path(".clips")), ["clip_06e6a30ce14b6ebd", "clip_9795e8acf7b93109"]
    written, imported = map(store.get, ids)
    assert score(written, GLANCE).intent_met
    assert store.put(written) == ids[0]
    np.testing.assert_allclose(
        imported.clip().world.positions, load("actor.bvh").clip().world.positions, atol=0.01
    )


def test_a_run_and_its_ratings():
    samples = read_run("run").samples
    assert {(s.condition.format, s.task): s.success for s in samples} == {
        (format, task): task == "nod"
        for format in ("anatomical", "tokens-deg")
        for task in ("nod", "left")
    }
    assert all(s.clip and s.rounds[0].sent and s.rounds[0].answer.text for s in samples)
    (choice,) = read_choices(Path("run"))
    assert (choice.rater, choice.better) == ("a model", "left")
    assert {choice.left, choice.right} <= set(map(sample_key, samples))


def test_a_runs_answers_are_scored_and_reported_again(evals):
    assert evals("rescore", "run", "--suite", "tasks.toml")[0] == 0
    assert sum(sample.success for sample in read_run("run").samples) == 2
    assert Path("run/report.html").is_file()


def test_a_grid_and_its_suite(evals):
    status, output, _ = evals("run", "grid.toml", "--out", "new", "--dry-run")
    assert (status, "2 conditions x 2 tasks" in output) == (0, True)


def test_a_characters_mapping():
    overrides = read_rigged("actor.bvh").overrides
    assert (overrides.bones, overrides.unit) == ({"neck": None}, 0.01)


def test_a_meshs_joints():
    assert read_joints("joints.json")["leftLowerArm"].tolist() == [0.45, 1.4, 0]


@pytest.mark.parametrize("name", ["joints", "weights"])
def test_a_network(name):
    with np.load(f"networks/{name}.npz") as stored:
        loaded = load_parameters(name, Path("networks"))
        assert all(np.array_equal(loaded[key], stored[key]) for key in stored if key != "version")


def test_the_part_of_a_skinning_data_set_that_training_reads():
    with zipfile.ZipFile("bodies.zip") as archive:
        archive.extractall("bodies")
    (number,) = read_split(Path("bodies"), "train")
    figure, frames = read_body(Path("bodies"), number)
    assert (len(figure.surface), len(frames)) == (2298, 2)
    np.testing.assert_allclose(figure.weights.sum(axis=1), 1, atol=1e-3)
