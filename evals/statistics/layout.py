"""Finding a table in a file: its delimiter, its header, and its column of labels."""

import csv
import io
import re
from itertools import dropwhile
from typing import NamedTuple

from ...motion.errors import KinesicError, quote
from .cells import is_absent, is_number
from .wording import counted

SHAPE = "Save it as CSV with a header row, a label column, and a column of numbers for each group."
MOST_CELLS = 10**6
_LABEL_HEADER = re.compile(r"(task|label|id|name|repeat|item|row|case|sample|subject)s?", re.I)
_LONGEST_TITLE = 10
_FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*")


class Row(NamedTuple):
    line: int
    label: str
    cells: list[str]

    @property
    def is_data(self) -> bool:
        present = [cell for cell in self.cells if not is_absent(cell)]
        return 2 * sum(map(is_number, present)) >= len(present) > 0


def find_table(text: str) -> tuple[str, Row, list[Row]]:
    """Return the delimiter, the header, and the rows below it that hold anything."""
    text = text.rstrip("\0\x1a")
    if text.startswith("PK\x03\x04") or "\0" in text:
        raise KinesicError(f"this is not text. {SHAPE}")
    delimiter, rows = _split(text)
    if len(rows) * max((len(row.cells) for row in rows), default=0) > MOST_CELLS:
        raise KinesicError(
            f"there are over {MOST_CELLS:,} cells. Save only the columns to compare."
        )
    return delimiter, *_labels_first(*_find_header(rows))


def _split(text: str) -> tuple[str, list[Row]]:
    """Return the delimiter that gives the most rows of numbers, and the rows that hold anything."""

    def rows_with(delimiter: str) -> list[Row]:
        lines = io.StringIO(text, newline=None)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            found = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error:
            return []
        found = [(line, cells) for line, cells in found if any(cells)]
        # Empty columns to the left of the table are no part of it.
        margin = min((next(n for n, c in enumerate(cells) if c) for _, cells in found), default=0)
        return [Row(line, cells[margin], cells[margin + 1 :]) for line, cells in found]

    # The comma comes last and loses ties, as decimal commas split into numbers too.
    options = [(delimiter, rows_with(delimiter)) for delimiter in "\t;|,"]
    return max(options, key=lambda o: sum(bool(r.cells) + r.is_data for r in o[1][:200]))


def _find_header(rows: list[Row]) -> tuple[Row, list[Row]]:
    """Return the row of names and the rows below it, passing over any title."""
    data = [row.is_data for row in rows] + [True]
    starts = [n for n in range(len(rows)) if data[n] and data[n + 1] and not (n and data[n - 1])]
    if not starts:
        raise KinesicError(f"there are no rows of numbers. {SHAPE}")

    def width(row: Row) -> int:
        return sum(map(bool, row.cells))

    # The first rows with numbers in them may be part of a title, such as a date.
    for start in starts[: 1 + (len(starts) > 1 and starts[1] <= _LONGEST_TITLE)]:
        above = [n for n in range(start) if width(rows[n]) >= width(rows[start]) and not data[n]]
        if above:
            header = max(reversed(above), key=lambda n: _likeness_to_header(rows[n]))
            return rows[header], list(dropwhile(_is_units, rows[above[-1] + 1 :]))
        # Groups may be named by numbers, such as temperatures.
        if _LABEL_HEADER.fullmatch(rows[start].label or "label") and start + 1 < len(rows):
            return rows[start], rows[start + 1 :]
    raise KinesicError(
        f"line {rows[starts[0]].line} has {counted(width(rows[starts[0]]), 'value')}, and no row "
        f"above it names them all. {SHAPE}"
    )


def _is_units(row: Row) -> bool:
    """Tell a row that gives the units of only some columns, in brackets."""
    cells = [cell for cell in row.cells if cell]
    return bool(cells) and all(cell[0] in "([" and not is_number(cell) for cell in cells)


def _likeness_to_header(row: Row) -> tuple[bool, bool]:
    """Tell a row of names from a row of units below it."""
    names = [cell for cell in row.cells if cell]
    units = any(is_absent(name) or name[0] in "([" for name in names)
    return not units and len(set(names)) == len(names), bool(row.label)


def _labels_first(header: Row, body: list[Row]) -> tuple[Row, list[Row]]:
    """Find the labels if the first column holds numbers, and is not named as labels are."""
    if _LABEL_HEADER.fullmatch(header.label) or not is_number(body[0].label):
        return header, body
    named = [n for n, name in enumerate(header.cells) if _LABEL_HEADER.fullmatch(name)]
    if not named and not any(_FRACTION.fullmatch(row.label) for row in body):
        return header, body
    worded = [n for n, cell in enumerate(body[0].cells) if not (is_number(cell) or is_absent(cell))]
    if not named + worded:
        raise KinesicError(
            f"the first column, {quote(header.label)}, looks like a group and not like labels. "
            'Put a column of labels before it, or name it "task".'
        )
    column = [*named, *worded][0]

    def moved(row: Row) -> Row:
        cells = row.cells + [""] * (column + 1 - len(row.cells))
        label = cells.pop(column)
        # A first column with no name only numbers the rows.
        return Row(row.line, label, [row.label] * bool(header.label) + cells)

    return moved(header), [moved(row) for row in body]
