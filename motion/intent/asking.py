"""Does a motion do what was asked? The grammar loads only when there is a sentence to read."""

from collections.abc import Iterable

from ..clip import Clip
from ..errors import KinesicError
from .verdict import Expectation, Verdict

_MOST = 100


def parse_expectations(source: str | Iterable[str | Expectation]) -> tuple[Expectation, ...]:
    """Read sentences, or one text with a sentence on each line. Every bad one is reported."""
    items = [source] if isinstance(source, str) else list(source)
    parsed, errors = [], []
    for item in items:
        if isinstance(item, Expectation):
            parsed.append(item)
            continue
        from .grammar import read

        lines = [line.strip() for line in item.replace(";", "\n").splitlines()]
        for line in (line for line in lines if line and not line.startswith("#")):
            if len(parsed) + len(errors) >= _MOST:
                raise KinesicError(f"There are over {_MOST} expectations. Keep those that matter.")
            try:
                parsed.append(Expectation(line, read(line)))
            except KinesicError as error:
                errors.append(str(error))
    if errors:
        raise KinesicError("\n".join(errors))
    return tuple(parsed)


def check_expectations(clip: Clip, expect: str | Iterable[str | Expectation]) -> list[Verdict]:
    if not (expectations := parse_expectations(expect)):
        return []
    from .expectations import verdict_on
    from .measures import Measures

    body = Measures(clip)
    return [verdict_on(body, expectation) for expectation in expectations]
