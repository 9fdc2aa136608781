"""A run's two SQLite files: as they are on disk, or as rows, so that damage gets past SQLite."""

import sqlite3
import tempfile
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from kinesic.evals.rating.choices import Choice, store_choice
from kinesic.evals.rating.pairing import matchups
from kinesic.evals.records import Condition
from kinesic.evals.report import summary, write_report
from kinesic.evals.results import Results
from support.runs import store_run

EXAMPLES = 30
FILES = dict.fromkeys(("run", "texts", "answers", "conditions", "samples"), "run.sqlite")
FILES["choices"] = "ratings.sqlite"


@cache
def sound_files():
    with tempfile.TemporaryDirectory() as name:
        folder = store_run(Path(name), {Condition("a"): "+x", Condition("b", rounds=1): "-?"})
        store_choice(folder, Choice("", *matchups(Results.read([folder]), "")[0].keys, "left"))
        return {file: (folder / file).read_bytes() for file in set(FILES.values())}


def _tables(folder):
    for file, content in sound_files().items():
        (folder / file).write_bytes(content)
    for table, file in FILES.items():
        with closing(sqlite3.connect(folder / file)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            yield table, db


def seeds():
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            "\t".join([table, *("" if cell is None else str(cell) for cell in row)])
            for table, db in _tables(Path(folder))
            for row in db.execute(f"SELECT * FROM {table}")
        ]
    return ["\n".join(rows).encode(), sound_files()["run.sqlite"]]


def read(data, folder):
    if data.startswith(b"SQLite"):
        (folder / "run.sqlite").write_bytes(data)
    else:
        rows = [line.split("\t") for line in data.decode(errors="replace").split("\n")]
        for table, db in _tables(folder):
            db.execute(f"DELETE FROM {table}")
            for cells in (row[1:] for row in rows if row[0] == table):
                with suppress(sqlite3.Error):
                    marks = ", ".join("?" * len(cells))
                    db.execute(f"INSERT INTO {table} VALUES ({marks})", [c or None for c in cells])
    results = Results.read([folder], outline=True)
    summary(results)
    write_report(results, folder)  # Its JSON refuses NaN.
