"""Training a network on a data set, from its files to the file that `kinesic skin` reads."""

from collections.abc import Callable
from pathlib import Path

import torch

from ...motion.errors import KinesicError
from ..dataset.build import read_settings
from ..dataset.layout import SPLITS, read_body, read_split
from ..dataset.specimens import read_specimens
from ..parameters import save_parameters
from .joints import JointLearner
from .loop import Schedule, fit
from .skeleton import Example, SkeletonLearner, example
from .weights import WeightLearner


def train(
    network: str,
    dataset: Path,
    folder: Path,
    schedule: Schedule,
    *,
    until: int | None = None,
    device: str | None = None,
    threads: int | None = None,
    report: Callable[[int, float, float], None] = lambda epoch, loss, error: None,
) -> float:
    """Train "joints", "weights" or "skeleton" into `folder`. Return its test error."""
    ids = {split: read_split(dataset, split) for split in SPLITS}
    data = f"{read_settings(dataset)} of {len(ids['train'])} bodies"
    if not all(ids.values()):
        raise KinesicError(f"A split of {dataset} is empty. Run skin-dataset again.")
    bodies = {split: [read_body(dataset, number) for number in ids[split]] for split in SPLITS}
    if threads:
        torch.set_num_threads(threads)
    torch.manual_seed(schedule.seed)
    if network == "joints":
        learner = JointLearner({s: [f.standing() for f, _ in bodies[s]] for s in SPLITS})
    elif network == "skeleton":
        learner = SkeletonLearner({s: skeleton_examples(dataset, s) for s in SPLITS})
    else:
        learner = WeightLearner(bodies, schedule.seed)
    try:
        learner.to(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    except (RuntimeError, AssertionError, ImportError):
        raise KinesicError(f"PyTorch has no device {device} here. Try --device cpu.") from None
    fit(learner, schedule, folder / f"{network}.checkpoint", data, report, until)
    save_parameters(folder / f"{network}.npz", learner.export())
    return learner.error("test")


def skeleton_examples(dataset: Path, split: str) -> list[Example]:
    return [
        example(specimen)
        for number in read_split(dataset, split)
        for specimen in read_specimens(dataset, number, read_body(dataset, number)[0])
    ]
