"""Making the names within a file unique, as the programs that read it require."""

from collections.abc import Container
from itertools import count

from ..disk import to_utf8


def unused(name: str, taken: Container[str | None], separator: str = " ") -> str:
    """Return a name that UTF-8 can hold, with a number after it if it is taken."""
    name = to_utf8(name).decode()
    numbered = (f"{name}{separator}{number}" for number in count(2))
    return next(other for other in numbered if other not in taken) if name in taken else name
