"""Tables with named columns, as spreadsheets save them."""

import csv
import io
from collections.abc import Collection

from .errors import KinesicError


def records(
    text: str, columns: Collection[str], *, strict: bool = False
) -> list[tuple[int, dict[str, str]]] | None:
    """Return each row's line and its cells by column, or None if no row names all the `columns`.

    Any usual delimiter will do, as will a title above the header, and a header in any letter case.
    With `strict`, a quote or a delimiter that would lose part of a cell is refused.
    """
    failure = None
    for delimiter in ",;\t|":
        lines = io.StringIO(text.rstrip("\0\x1a"), newline=None)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
        try:
            rows = [(reader.line_num, [" ".join(cell.split()) for cell in row]) for row in reader]
        except csv.Error as error:
            failure = failure or f"line {reader.line_num}: {error}"
            continue
        for index, (_, row) in enumerate(rows):
            if set(columns) <= set(header := [cell.lower() for cell in row]):
                body = rows[index + 1 :]
                long = [n for n, row in body if strict and any(row[len(header) :])]
                if not long:
                    return [(n, dict(zip(header, row, strict=False))) for n, row in body]
                failure = failure or f'line {long[0]} has a "{delimiter}" outside quotes'
                break
    if failure:
        raise KinesicError(f"this is not a table ({failure}). Save it again as CSV.")
    return None
