"""Numbers as spreadsheets and people write them."""

import re
import unicodedata
from collections.abc import Iterable

_ABSENT = {"", "-", "--", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
_DASHES = str.maketrans("\u2212\u2013\u2014", "---")
_ORNAMENT = re.compile(r"[\s'\u2019$€£¥°%]")
_NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,]*(e[+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_YES_OR_NO = {"true": "1", "yes": "1", "pass": "1", "false": "0", "no": "0", "fail": "0"}
_LARGEST = 1e100


def is_absent(cell: str) -> bool:
    return cell.translate(_DASHES).lower() in _ABSENT


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_bare(cell)))


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """Return the marks that numbers show to be decimal. One such as 1,234 shows nothing."""
    found = set()
    for text in map(_bare, filter(is_number, cells)):
        marks = re.findall("[.,]", text)
        if marks and not _GROUPED.fullmatch(text):
            found.add(_other(marks[-1]) if marks.count(marks[-1]) > 1 else marks[-1])
    return found


def to_number(cell: str, mark: str) -> float | None:
    """Return a cell's value, or None if it is no number with that decimal mark. 5% is 0.05."""
    text, grouping = _bare(cell), _other(mark)
    if grouping in text:
        grouped = rf"[+-]?[1-9]\d{{0,2}}([{grouping}]\d{{2,3}})*[{grouping}]\d{{3}}([{mark}]\d*)?"
        if not re.fullmatch(grouped, text):
            return None
    try:
        value = float(text.replace(grouping, "").replace(mark, "."))
    except ValueError:
        return None
    return value / (100 if "%" in cell else 1) if abs(value) < _LARGEST else None


def _bare(cell: str) -> str:
    text = _ORNAMENT.sub("", unicodedata.normalize("NFKC", cell).translate(_DASHES)).lower()
    if text.startswith("(") and text.endswith(")"):
        return f"-{text[1:-1]}"
    return _YES_OR_NO.get(text, text)


def _other(mark: str) -> str:
    return "," if mark == "." else "."
