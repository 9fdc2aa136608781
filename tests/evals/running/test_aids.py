"""`--repair`, `--polish` and `--character`: the same answers, scored otherwise."""

import json
from pathlib import Path

import pytest

from kinesic.evals import store
from kinesic.evals.labels import labels
from kinesic.evals.playback import packed, playable
from kinesic.evals.rating.pairing import matchups
from kinesic.evals.results import Results
from kinesic.evals.store import read_run
from kinesic.motion import parse, score
from support.clips import NOD, anatomical, goal
from support.harness import GOOD, IMPLAUSIBLE, is_correction
from support.skeletons import bvh_text, dressed

pytestmark = pytest.mark.usefixtures("no_table")
OVERDONE = NOD | {"tracks": NOD["tracks"] + anatomical(right_elbow__flexion=-30)["tracks"]}
HIGH_SHELF = anatomical(goals=[goal("right_hand", point=[-0.2, 1.9, 0.25])])


def save_character(size):
    Path("hero.bvh").write_text(bvh_text(*dressed(size=size, unit=1.0)))


def test_they_share_every_answer_and_correction(run, serve):
    server = serve(lambda request: GOOD if is_correction(request) else IMPLAUSIBLE)
    save_character(1.0)
    flags = "--model gpt-4 --rounds 1 --limit 1 --repair --repair off --polish --polish off"
    flags += " --character hero.bvh --character default"
    rows = [json.loads(line) for line in run(f"{flags} --dry-run --json")[1].splitlines()]
    assert sum(row["questions"] + row["corrections"] for row in rows) == 2
    assert run(flags)[0] == 0
    stored = read_run("out")
    assert len(server.requests) == 2 and len(set(labels(stored.conditions).values())) == 8
    assert [sample.clean for sample in stored.samples] == [True] * 8


def test_the_repaired_clip_is_scored_and_the_raw_answer_kept(run, serve):
    serve([json.dumps(OVERDONE)])
    run("--model gpt-4 --limit 1 --repair off --repair")
    plain, repaired = read_run("out").samples
    assert (plain.plausible, repaired.plausible) == (False, True)
    assert score(parse(repaired.clip)).plausible
    assert repaired.rounds[0].answer == plain.rounds[0].answer


def test_a_report_plays_the_polished_clip(run, serve):
    serve([GOOD])
    run("--model gpt-4 --limit 1 --polish off --polish")
    plain, polished = packed(read_run("out").samples)
    assert plain != polished == playable(parse(NOD).clip(polish=True))


def test_a_large_runs_report_plays_the_clip_as_the_character_did(run, serve, monkeypatch):
    serve([json.dumps(HIGH_SHELF)])
    save_character(0.7)
    run("--model gpt-4 --limit 1 --character hero.bvh")
    monkeypatch.setattr(store, "MOST_WHOLE", 0)
    [(_, sample)] = Results.read(["out"], outline=True).in_full()
    assert packed([sample]) == packed(read_run("out").samples)


@pytest.mark.parametrize(
    ("flags", "pairs"),
    [
        ("--polish off --polish", 1),
        ("--character default --character hero.bvh", 1),
        ("--repair off --repair", 0),
    ],
)
def test_one_answer_is_rated_against_itself_only_if_it_is_played_otherwise(
    run, serve, flags, pairs
):
    serve([GOOD])
    save_character(0.7)
    run(f"--model gpt-4 --limit 1 {flags}")
    assert len(matchups(Results.read(["out"]), "")) == pairs


def test_a_character_is_known_by_its_content_and_outlasts_its_file(run, evals, serve):
    serve([json.dumps(HIGH_SHELF)])
    for size in (1.0, 0.7):
        save_character(size)
        assert run("--model gpt-4 --limit 1 --character hero.bvh")[0] == 0
    before = read_run("out")
    tall, short = before.samples
    assert len(set(labels(before.conditions).values())) == 2
    for sample, size in ((tall, 1.0), (short, 0.7)):
        save_character(size)
        expected = score(parse(HIGH_SHELF), character="hero.bvh").findings
        assert [f.kind for f in sample.findings] == [f.kind for f in expected]
    assert tall.findings != short.findings

    Path("hero.bvh").unlink()
    assert evals("rescore", "out", "--no-report")[0] == 0
    assert read_run("out") == before
    first, second = packed(before.samples)
    assert first != second


def test_a_file_of_options_takes_them_and_a_bad_character_costs_nothing(evals):
    Path("grids").mkdir()
    options = 'model = "gpt-4"\ntools = [false, true]\nrepair = true\ncharacter = "hero.bvh"'
    Path("grids/grid.toml").write_text(options + '\nsuite = "../tiny.toml"')
    status, _, err = evals("run", "grids/grid.toml")
    assert status == 1 and "Cannot use the character" in err and not Path("eval-runs").exists()
    save_character(1.0)
    Path("hero.bvh").rename("grids/hero.bvh")
    assert "tools=20 repaired character=" in evals("run", "grids/grid.toml", "--dry-run")[1]
