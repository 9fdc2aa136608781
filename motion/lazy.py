"""What is worked out, or imported, only when it is first used."""

import functools
import sys
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property(functools.cached_property):
        """Python 3.11's locks the whole class, so a server would solve one clip at a time."""

        def __get__(self, instance: Any, owner: Any = None) -> Any:
            if instance is None:
                return self
            return instance.__dict__.setdefault(self.attrname, self.func(instance))


def on_first_use(package: str, **modules: str) -> Callable[[str], Any]:
    """Return a `__getattr__` for a package, which imports each name from its module when asked."""

    def find(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(modules[name], package), name)

    return find


__all__ = ["cached_property", "on_first_use"]
