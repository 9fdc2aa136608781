"""Names within a file, which the programs that read it need to be unique."""

from collections.abc import Container
from itertools import count


def unused(name: str, taken: Container[str | None], separator: str = " ") -> str:
    """Return a name that any encoding can hold, with a number after it if it is taken."""
    name = name.encode(errors="replace").decode()
    numbered = (f"{name}{separator}{number}" for number in count(2))
    return next(other for other in numbered if other not in taken) if name in taken else name
