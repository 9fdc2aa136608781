"""A tiny data set and a few training steps, end to end."""

import os
import shutil
from contextlib import chdir
from copy import deepcopy
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from kinesic.cli import main
from kinesic.motion import KinesicError
from kinesic.skinning.dataset.creatures import creature
from kinesic.skinning.dataset.layout import PATHS, SPLITS, read_body, read_split, rignet_bones
from kinesic.skinning.dataset.specimens import read_specimens, specimens_file
from kinesic.skinning.deform import linear
from support.docs import commands
from support.meshes import obj_text

pytestmark = pytest.mark.skipif(
    not all(map(find_spec, ("torch", "anny", "fast_simplification")))
    and not os.environ.get("KINESIC_REQUIRE_CHECKERS"),
    reason="the train extra is not installed",
)
TINY = ["--bodies", "3", "--animations", "5"]
MAKING, *TRAINING = (words[1:] for words in commands("skinning") if "bodies" in words)


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("dataset")):
        assert main([*MAKING, *TINY, "--workers", "0"]) == 0
    return folder / "bodies"


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_the_files_follow_rignets_layout(dataset):
    assert sorted(n for split in SPLITS for n in read_split(dataset, split)) == [0, 1, 2]
    obj, rig, _, _, vox, distances, attention, animations = (dataset / p.format(1) for p in PATHS)
    vertices = np.loadtxt([line[2:] for line in obj.read_text().splitlines() if line[0] == "v"])
    assert np.ptp(vertices, axis=0).max() == pytest.approx(1, abs=1e-5)
    assert vertices[:, 1].min() == 0
    kinds = [line.split()[0] for line in rig.read_text().splitlines()]
    assert kinds == ["joints"] * 52 + ["root"] + ["skin"] * len(vertices) + ["hier"] * 51

    figure, matrices = read_body(dataset, 1)
    count = len(figure.surface)
    assert 1000 <= count <= 5000
    assert np.load(distances).shape == (count, len(rignet_bones(figure.skeleton)[0])) == (count, 64)
    marks = np.loadtxt(attention)
    assert marks.shape == (count,) and 0 < marks.mean() < 1
    with np.load(animations) as stored:
        assert len(set(stored["names"])) == 5
        posed = linear(figure.surface.vertices, figure.weights, matrices[6])
        assert np.allclose(stored["deformed"][0], posed, atol=1e-3)

    header, _, data = vox.read_bytes().partition(b"data\n")
    values, runs = np.frombuffer(data, np.uint8).reshape(-1, 2).T
    filled = values.repeat(runs).reshape(88, 88, 88).transpose(0, 2, 1)
    *corner, side = (float(word) for word in header.split()[7:] if word != b"scale")
    assert filled[*((figure.skeleton.joints[:3] - corner) / side * 88).astype(int).T].all()


def test_a_cluster_resumes_and_mends_a_data_set_to_the_same_bytes(kinesic, dataset):
    distributed = pytest.importorskip("distributed")
    shutil.copytree(dataset, "copy")
    Path("copy/obj_remesh/2.obj").write_text("v 0 0")
    assert "damaged" in kinesic("skin-train", "copy", "-o", "networks")[2]
    local = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, processes=False, **local) as cluster:
        address = cluster.scheduler_address
        status, _, progress = kinesic("skin-dataset", "copy", *TINY, "--scheduler", address)
        assert cluster.scheduler.n_tasks == 1
    assert status == 0 and "2/3 bodies\n3/3 bodies" in progress
    assert contents("copy") == contents(dataset)
    assert "made with" in kinesic("skin-dataset", "copy", *TINY, "--seed", "1")[2]


@pytest.mark.parametrize(("text", "said"), [('{"version": 2}', "Upgrade"), ("[1", "damaged")])
def test_a_newer_or_damaged_data_set_is_not_trained_on(kinesic, text, said):
    for split in SPLITS:
        Path(f"{split}_final.txt").write_text("0")
    Path("dataset.json").write_text(text)
    status, _, message = kinesic("skin-train", ".", "-o", "networks")
    assert status == 1 and said in message


def test_both_networks_learn_resume_and_skin_a_mesh(kinesic, dataset):
    shutil.copytree(dataset, "bodies")
    joints, weights = ([*w, "--epochs", "3", "--steps", "12", "--batch", "8"] for w in TRAINING)
    assert kinesic(*joints, "--until", "1")[0] == 0
    log = (kinesic(*joints)[2] + kinesic(*weights)[2]).splitlines()
    assert [line.split(":")[0] for line in log[:3]] == ["joints 2/3", "joints 3/3", "weights 1/3"]
    errors = [float(line.split("error ")[1].split()[0]) for line in log]
    assert errors[1] < errors[0] and errors[4] < errors[2]
    assert "other settings" in kinesic(*weights, "--seed", "1")[2]
    assert sum(path.stat().st_size for path in Path("networks").glob("*.npz")) < 2e6

    Path("bare.obj").write_text(obj_text())
    flags = ["--networks", "networks", "--force", "--up=y", "--forward=z", "--no-fingers"]
    assert kinesic("skin", "bare.obj", *flags)[0] == 0


@pytest.fixture(scope="module")
def learners(dataset):
    import torch

    from kinesic.skinning.training.joints import JointLearner
    from kinesic.skinning.training.weights import WeightLearner

    torch.manual_seed(0)
    figure, frames = read_body(dataset, 0)
    return {
        "joints": JointLearner({split: [figure.standing()] for split in SPLITS}),
        "weights": WeightLearner({split: [(figure, frames)] for split in ("train", "val")}, 0),
    }


@pytest.mark.parametrize("network", ["joints", "weights"])
def test_steps_in_mixed_precision_have_the_loss_of_full_ones(
    learners, tmp_path, monkeypatch, network
):
    import torch

    from kinesic.skinning.training import loop

    losses, schedule = [], loop.Schedule(epochs=1, steps=2, batch=2)
    for half in (None, torch.bfloat16):
        monkeypatch.setattr(loop, "_half_precision", lambda device, half=half: half)
        learner, checkpoint = deepcopy(learners[network]), tmp_path / str(half)
        loop.fit(learner, schedule, checkpoint, "", lambda epoch, loss, error: losses.append(loss))
    assert losses[0] != losses[1] == pytest.approx(losses[0], rel=0.05)


def test_numpy_runs_the_joints_network_as_pytorch_does(learners):
    import torch

    from kinesic.skinning.joints.network import forward, predict

    learner = deepcopy(learners["joints"])
    learner.batch_loss(4, np.random.default_rng(0))
    pictures = np.random.default_rng(0).normal(size=(2, 7, 64, 64)).astype(np.float32)
    expected = forward(torch.from_numpy(pictures), learner.eval()._layer)[2].detach()
    assert np.allclose(predict(pictures, learner.export())[1], expected.numpy(), atol=1e-4)


def test_the_skeleton_modules_learn_resume_and_are_reinforced(kinesic, dataset, monkeypatch):
    from kinesic.skinning.training import run

    monkeypatch.setattr(run, "skeleton_examples", cache(run.skeleton_examples))
    shutil.copytree(dataset, "bodies")
    (words,) = (words[1:] for words in commands("appendages") if "skin-train" in words)
    words += ["--epochs", "4", "--steps", "10", "--batch", "4"]
    first = kinesic(*words, "--until", "3")[2].splitlines()
    supervised = Path("networks/skeleton.npz").read_bytes()
    errors = [float(line.split("error ")[1].split()[0]) for line in first]
    assert errors[2] < errors[0]
    assert kinesic(*words)[2].startswith("skeleton 4/4")
    assert Path("networks/skeleton.npz").read_bytes() != supervised


def test_a_data_set_from_before_specimens_gets_them_and_a_damaged_one_is_refused(dataset, tmp_path):
    figure = read_body(dataset, 0)[0]
    stored, made = (read_specimens(folder, 0, figure) for folder in (dataset, tmp_path))
    assert np.allclose(stored[-1].joints, made[-1].joints, atol=1e-5)
    (tmp_path / "specimens").mkdir()
    looped = [each._replace(parents=each.parents[::-1]) for each in stored]
    (tmp_path / "specimens/0.npz").write_bytes(specimens_file(looped))
    with pytest.raises(KinesicError, match="damaged"):
        read_specimens(tmp_path, 0, figure)


def test_reinforcement_alone_raises_the_reward():
    import torch

    from kinesic.skinning.training.skeleton import SkeletonLearner, example, rewards

    random = np.random.default_rng(0)
    one = example(creature(random))
    assert rewards(one, one.parents[None], one.lineage[None]) == pytest.approx(1)
    torch.manual_seed(0)
    learner, shortfalls = SkeletonLearner({"train": [one]}, supervised=0), []
    optimiser = torch.optim.Adam(learner.parameters(), 0.01)
    for _ in range(40):
        optimiser.zero_grad()
        (loss := learner.batch_loss(4, random)).backward()
        optimiser.step()
        shortfalls.append(loss.item())
    assert np.mean(shortfalls[-5:]) < np.mean(shortfalls[:5]) - 0.1
