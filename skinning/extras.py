"""Saying which extra to install when a package is missing."""

from importlib.util import find_spec
from pathlib import Path

from ..motion.errors import KinesicError


def require(package: str, extra: str) -> Path:
    """Return the folder of an installed package, without importing it."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise KinesicError(
            f'This needs the package {package}. In kinesic\'s folder, run: pip install ".[{extra}]"'
        )
    return Path(spec.origin).parent
