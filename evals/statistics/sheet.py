"""Reading a table with a label column and a column a group, however it was saved."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...motion.errors import KinesicError, quote, unknown
from ...motion.files.disk import read_text
from ..tables import within
from .cells import decimal_marks, is_absent, is_number, to_number
from .table import Table
from .wording import counted

MOST_BYTES = 4 * 2**20
MOST_GROUPS = 50

_SHAPE = "Save it as CSV with a header row, a label column, and a column of numbers for each group."
_LABEL_HEADER = re.compile(r"|(task|label|id|name|repeat|item|row|case|sample|subject)s?", re.I)
_SUMMARY = re.compile(
    r"((grand|overall|column) )?(averages?|avg|means?|medians?|(sub)?totals?|sums?|overall|count"
    r"|min(imum)?|max(imum)?|sd|std?\.? ?(dev)?|standard deviation|variance"
    r"|promedios?|m[eé]dia|moyenne|mittelwert|durchschnitt|summe|gesamt)"
    r"( \(.*\)| (score|error|value)s?)?[.:]?",
    re.I,
)


class _Row(NamedTuple):
    line: int
    label: str
    cells: list[str]

    @property
    def is_data(self) -> bool:
        present = [cell for cell in self.cells if not is_absent(cell)]
        return 2 * sum(map(is_number, present)) >= len(present) > 0


def read_sheet(
    path: str | os.PathLike[str], *, exclude: Collection[str] = (), decimal: str | None = None
) -> tuple[Table, list[str]]:
    """Return a file's table without the columns to `exclude`, and notes on what was left out."""
    text = read_text(path, MOST_BYTES)
    with within(str(path)):
        if text.startswith("PK\x03\x04") or "\0" in text.rstrip("\0"):
            raise KinesicError(f"this is not text. {_SHAPE}")
        delimiter, rows = _split(text.rstrip("\0\x1a"))
        header, body = _find_header(rows)
        notes: list[str] = []
        groups = _groups(header, body, exclude, notes)
        body = _without_summaries(header, body, notes)
        mark = decimal or _decimal_mark(body, groups.values(), delimiter)
        values = np.array([[_value(row, n, mark) for n in groups.values()] for row in body])
        if _closes_with_summary(body, values):
            notes.append(f"Line {body[-1].line} sums up the others, and is left out.")
            body, values = body[:-1], values[:-1]
        if np.isnan(values).all():
            raise KinesicError(f"there are no numbers. {_SHAPE}")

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
    return Table.of(tasks, list(groups), observations, rates=rates), notes


def _split(text: str) -> tuple[str, list[_Row]]:
    """Return the delimiter that gives the most rows of numbers, and the rows that hold anything."""

    def rows_with(delimiter: str) -> list[_Row]:
        lines = io.StringIO(text, newline=None)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            found = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error:
            return []
        found = [(line, cells) for line, cells in found if any(cells)]
        # Empty columns to the left of the table are no part of it.
        margin = min((next(n for n, c in enumerate(cells) if c) for _, cells in found), default=0)
        return [_Row(line, cells[margin], cells[margin + 1 :]) for line, cells in found]

    # The comma comes last and loses ties, as decimal commas split into numbers too.
    options = [(delimiter, rows_with(delimiter)) for delimiter in "\t;|,"]
    return max(options, key=lambda o: sum(bool(r.cells) + r.is_data for r in o[1][:200]))


def _find_header(rows: list[_Row]) -> tuple[_Row, list[_Row]]:
    """Return the row of names and the rows below it, passing over any title."""
    data = [row.is_data for row in rows] + [True]
    start = next((n for n in range(len(rows)) if data[n] and data[n + 1]), None)
    if start is None:
        raise KinesicError(f"there are no rows of numbers. {_SHAPE}")

    def width(row: _Row) -> int:
        return sum(map(bool, row.cells))

    first = rows[start]
    above = [n for n in range(start) if width(rows[n]) >= width(first) and not data[n]]
    if above:
        return rows[above[-1]], rows[above[-1] + 1 :]
    # Groups may be named by numbers, such as temperatures.
    if _LABEL_HEADER.fullmatch(first.label):
        return first, rows[start + 1 :]
    raise KinesicError(
        f"line {first.line} has {counted(width(first), 'value')}, and no row above it names them "
        f"all. {_SHAPE}"
    )


def _groups(
    header: _Row, body: list[_Row], exclude: Collection[str], notes: list[str]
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


def _without_summaries(header: _Row, body: list[_Row], notes: list[str]) -> list[_Row]:
    """Drop remarks, repeats of the header, and closing rows that are named as summaries."""
    rows = [row for row in body if any(row.cells) and row[1:] != header[1:]]
    while rows and (_SUMMARY.fullmatch(rows[-1].label) or not any(map(is_number, rows[-1].cells))):
        row = rows.pop()
        notes.append(f"Line {row.line}, {quote(row.label)}, is not a task, and is left out.")
    return rows


def _closes_with_summary(body: list[_Row], values: np.ndarray) -> bool:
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


def _decimal_mark(body: list[_Row], columns: Collection[int], delimiter: str) -> str:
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


def _value(row: _Row, column: int, mark: str) -> float:
    cell = row.cells[column] if column < len(row.cells) else ""
    value = np.nan if is_absent(cell) else to_number(cell, mark)
    if value is None:
        raise KinesicError(
            f"on line {row.line}, {quote(cell)} is not a number such as 1{mark}5. Correct it, or "
            "leave the cell empty."
        )
    return value
