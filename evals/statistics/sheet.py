"""Reading a table with a label column and a column a group, however it was saved."""

import os
import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from ...motion.arrays import Floats
from ...motion.disk import read_text
from ...motion.errors import KinesicError, quote, unknown
from ..config_files import within
from .cells import decimal_marks, is_absent, is_number, to_number
from .layout import SHAPE, Row, find_table
from .measurements import Measurements
from .wording import counted

MOST_BYTES = 4 * 2**20
MOST_GROUPS = 50

_SUMMARY = re.compile(
    r"((grand|overall|column) )?(averages?|avg|means?|medians?|(sub)?totals?|sums?|overall|count"
    r"|min(imum)?|max(imum)?|sd|std?\.? ?(dev)?|standard deviation|variance"
    r"|promedios?|m[eé]dia|moyenne|mittelwert|durchschnitt|summe|gesamt)"
    r"( \(.*\)| (score|error|value)s?)?[.:]?",
    re.I,
)


def read_sheet(
    path: str | os.PathLike[str], *, exclude: Collection[str] = (), decimal: str | None = None
) -> tuple[Measurements, list[str]]:
    """Return a file's table without the columns to `exclude`, and notes on what was left out."""
    text = read_text(path, MOST_BYTES)
    with within(str(path)):
        delimiter, header, body = find_table(text)
        notes: list[str] = []
        groups = _groups(header, body, exclude, notes)
        body = _without_summaries(header, body, notes)
        mark = decimal or _decimal_mark(body, groups.values(), delimiter)
        values = np.array([[_value(row, n, mark) for n in groups.values()] for row in body])
        if _closes_with_summary(body, values):
            notes.append(f"Line {body[-1].line} sums up the others, and is left out.")
            body, values = body[:-1], values[:-1]
        if np.isnan(values).all():
            raise KinesicError(f"there are no numbers. {SHAPE}")
        if len(body) > 1 and body[0].label and len({row.label for row in body}) == 1:
            raise KinesicError(
                f"every row has the label {quote(body[0].label)}, which makes them one task. Put "
                "the tasks' names in the first column. To compare runs, use `evals report`."
            )

    labels = [row.label or f"line {row.line}" for row in body]
    tasks = list(dict.fromkeys(labels))
    if len(tasks) < len(labels):
        notes.append(f"Rows that share a label are averaged: {counted(len(tasks), 'task')} in all.")
    observations = (
        (label, group, None if np.isnan(value) else value)
        for label, row in zip(labels, values.tolist(), strict=True)
        for group, value in zip(groups, row, strict=True)
    )
    rates = bool(np.isin(values[~np.isnan(values)], (0, 1)).all())
    return Measurements.of(tasks, list(groups), observations, rates=rates), notes


def _groups(
    header: Row, body: list[Row], exclude: Collection[str], notes: list[str]
) -> dict[str, int]:
    """Return the columns of numbers by name."""
    for row in body:
        if any(map(is_number, row.cells[len(header.cells) :])):
            raise KinesicError(
                f"line {row.line} has more values than the header has names. If its numbers have "
                "decimal commas, save the table with semicolons."
            )
    if sum(map(bool, header.cells)) > MOST_GROUPS:
        raise KinesicError(f"there are over {MOST_GROUPS} columns. Put tasks in rows, or split it.")
    names = {n: " ".join(name.split()) for n, name in enumerate(header.cells) if name}
    for name in exclude:
        if name.lower() not in map(str.lower, names.values()):
            raise KinesicError(f"there is {unknown('column', name, names.values())}")
    numeric = {n for row in body for n, cell in enumerate(row.cells) if is_number(cell)}
    if unnamed := numeric - set(names):
        raise KinesicError(f"column {min(unnamed) + 2} has no name. Give it one in the header.")
    notes += [f"Column {quote(names[n])} has no numbers." for n in names if n not in numeric]
    left_out = {name.lower() for name in exclude}
    kept = [(name, n) for n, name in names.items() if n in numeric and name.lower() not in left_out]
    for name, times in Counter(name for name, _ in kept).items():
        if times > 1:
            raise KinesicError(f"{times} columns are named {quote(name)}. Give each its own name.")
    return dict(kept)


def _without_summaries(header: Row, body: list[Row], notes: list[str]) -> list[Row]:
    """Drop remarks, repeats of the header, and closing rows that are named as summaries."""
    rows = [row for row in body if any(row.cells) and row[1:] != header[1:]]
    while rows and (_SUMMARY.fullmatch(rows[-1].label) or not any(map(is_number, rows[-1].cells))):
        row = rows.pop()
        notes.append(f"Line {row.line}, {quote(row.label)}, is not a task, and is left out.")
    return rows


def _closes_with_summary(body: list[Row], values: Floats) -> bool:
    """Say whether the last row, whatever it is called, is the others' means or sums."""
    if len(body) < 4 or np.isnan(values[:-1]).all(axis=0).any():
        return False
    *others, last = body
    odd_label = not is_number(last.label) and all(is_number(row.label) for row in others)
    # A task can equal the means by chance, but hardly with a value that no other task has.
    novel = len(others) >= 8 and values.shape[1] > 1 and (values[:-1] != values[-1]).all()
    return bool(odd_label or novel or not last.label) and any(
        np.allclose(values[-1], total(values[:-1], axis=0), rtol=0.005, atol=0)
        for total in (np.nanmean, np.nansum)
    )


def _decimal_mark(body: list[Row], columns: Collection[int], delimiter: str) -> str:
    cells = [(row, row.cells[n]) for row in body for n in columns if n < len(row.cells)]
    if marks := decimal_marks(cell for _, cell in cells):
        # With both, the cells of the other kind are refused one by one.
        return max(marks)
    usual, unusual = (",", ".") if delimiter == ";" else (".", ",")
    for row, cell in cells:
        if unusual in cell and is_number(cell):
            raise KinesicError(
                f"on line {row.line}, {quote(cell)} could have a decimal mark or a thousands "
                "separator. Say which mark is the decimal one: --decimal . or --decimal ,"
            )
    return usual


def _value(row: Row, column: int, mark: str) -> float:
    cell = row.cells[column] if column < len(row.cells) else ""
    value = np.nan if is_absent(cell) else to_number(cell, mark)
    if value is None:
        raise KinesicError(
            f"on line {row.line}, {quote(cell)} is not a number such as 1{mark}5. Correct it, or "
            "leave the cell empty."
        )
    return value
