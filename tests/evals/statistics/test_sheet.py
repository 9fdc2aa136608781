import json
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinesic.evals.statistics import analyse, verdict
from kinesic.evals.statistics.sheet import read_sheet
from kinesic.motion import KinesicError
from support.data import DATA, needs_data

CLEAN = "task,año,b\n1,1.5,-2.25\n2,1200.5,4\n3,7,0.5\n4,3,1.75\n"
VALUES = [[1.5, -2.25], [1200.5, 4], [7, 0.5], [3, 1.75]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
ROWS = [line.split(",") for line in CLEAN.splitlines()]


def rewritten(change):
    return "\n".join(",".join(change(row)) for row in ROWS)


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "mi tabla.CSV"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def stats(evals):
    def run(*arguments):
        status, out, err = evals("stats", *arguments, "--json")
        assert status == 0, err
        return json.loads(out)

    return run


SAVED = {
    "clean": CLEAN,
    "mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252 with CR": CLEAN.replace("\n", "\r").encode("cp1252"),
    "decimal commas": GERMAN,
    "thousands": "sep=;\n" + GERMAN.replace("1200", "1.200"),
    "quoted": rewritten(lambda row: [f'"{cell.replace(".", ",")}"' for cell in row]),
    "titles": "Errors, by format, 2026\nExported,2026\n,,\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "margins": rewritten(lambda row: ["", *row, "", ""]),
    "averages": CLEAN + "Average,303,1\nSD,598,2.6\nSource: our run\n",
    "unnamed averages": CLEAN + ",303,1\n",
    "averages in any language": CLEAN + "Keskiarvo,303,1\n",
    "all at once": f"Fehler;;\n\n{GERMAN};;\nMittelwert;303,00;1,00\n".encode("utf-16"),
    "units": CLEAN.replace("\n", "\n,(deg),(deg)\n", 1),
    "one unit": CLEAN.replace("\n", "\n,[cm],\n", 1),
    "labels last": rewritten(lambda row: [*row[1:], row[0]]),
    "an index column": rewritten(lambda row: ["" if row[0] == "task" else "9", *row]),
    "remarks": rewritten(lambda row: [*row, "fine"]),
    "a typographic minus": CLEAN.replace("-", "\u2212"),
}


@pytest.mark.parametrize("name", SAVED)
def test_tables_read_alike_however_they_were_saved(saved, name):
    table, _ = read_sheet(saved(SAVED[name]))
    assert (table.tasks, table.groups) == (("1", "2", "3", "4"), ("año", "b"))
    assert table.values.tolist() == VALUES


def test_a_last_task_that_happens_to_equal_the_means_is_kept(saved):
    table, notes = read_sheet(saved("task,a,b\nnod,1,4\nbow,3,6\nrun,2,5\nsit,2,5\n"))
    assert (len(table.tasks), notes) == (4, [])


def test_groups_may_be_numbers_cells_may_be_empty_and_repeats_are_averaged(saved):
    table, notes = read_sheet(saved("task,0.2,0.7\nnod,10%,n/a\nnod,30%,\nbow,50%,1\n"))
    assert table.groups == ("0.2", "0.7")
    np.testing.assert_allclose(table.values, [[0.2, np.nan], [0.5, 1]])
    assert notes == ["Rows that share a label are averaged: 2 tasks in all."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows of numbers"),
        (b"PK\x03\x04", "Save it as CSV"),
        ("1,2,3\n2,3,4\n", "no row above it names them"),
        ("run,task,a\nx,nod,1\nx,bow,2\n", 'every row has the label "x"'),
        ("a,b\n1.5,2\n2.5,3\n", "looks like a group"),
        (CLEAN.replace("0.5\n", "about 3\n"), 'line 4, "about 3" is not a number'),
        (CLEAN.replace("0.5\n", "1e999\n"), 'line 4, "1e999" is not a number'),
        (CLEAN.replace("0.5\n", '"0,5"\n'), 'line 4, "0,5" is not a number'),
        (CLEAN.replace("0.5\n", "0,5\n"), "line 4 has more values"),
        (CLEAN.replace("año", "b"), '2 columns are named "b"'),
        ('task,a\n1,"1,234"\n2,5\n', "--decimal"),
        pytest.param(
            "task,a" + ",b" * 1000 + "\n1,1" * 1000, "1,000,000 cells", id="wide and long"
        ),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused_with_its_cause(saved, content, message):
    with pytest.raises(KinesicError, match=message):
        read_sheet(saved(content))


def test_the_decimal_mark_can_be_stated(saved, stats):
    path = saved('task,a\n1,"1,234"\n')
    means = [stats(path, "--decimal", mark)["groups"][0]["mean"] for mark in ".,"]
    assert means == [1234, 1.234]


CELLS = ["", "1", "0", "2.5", "1,5", "-", "1e99", "1e-320", "x", "task", "Mean", '"', "5%", "1.000"]


@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=6), st.sampled_from(",;"))
def test_any_table_gets_an_answer_or_a_message(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("\n".join(map(delimiter.join, [["task", "a", "b", "c"], *rows])))
    try:
        analysis = analyse(read_sheet(path)[0])
    except KinesicError:
        return
    assert json.dumps(analysis.to_json(), allow_nan=False)
    assert verdict(analysis).endswith(".")


def test_qq_plots_are_a_file_of_their_own_with_names_as_text(saved, stats, tmp_path):
    stats(saved(CLEAN.replace("año", "<a&>")), "--qq", tmp_path / "qq.svg")
    root = ElementTree.parse(tmp_path / "qq.svg").getroot()
    assert len(root.findall(".//{*}circle")) == 8
    assert "<a&>" in root.itertext()


@needs_data
@pytest.mark.parametrize(
    ("name", "flags", "w", "p"),
    [
        ("formats", "", [0.77173, 0.69439, 0.82762, 0.61601, 0.78669, 0.75696], 2.08e-05),
        ("repeats", "", [0.48679, 0.78071, 0.65224, 0.7478, 0.76528], 3.357e-10),
        ("repeats", "--exclude kneel --exclude sit", [0.48679, 0.7478, 0.76528], 0.001627),
    ],
)
def test_the_studys_published_figures(stats, name, flags, w, p):
    found = stats(DATA / "study" / f"published_{name}.csv", *flags.split())
    assert [round(test["statistic"], 5) for test in found["shapiro_wilk"].values()] == w
    assert float(f"{found['kruskal_wallis']['p']:.4g}") == p
