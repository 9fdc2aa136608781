"""One module for each reader of users' files, with two functions.

`seeds()` returns small sound files, as bytes. `read(data, folder)` reads `data` as the product
would, with an empty folder to work in, and asserts that what comes out is finite. It may raise
`KinesicError`, and nothing else. A slow reader sets `EXAMPLES`: how many damaged files it gets in a
thorough run of the tests.
"""

import pkgutil
from importlib import import_module

NAMES = [module.name for module in pkgutil.iter_modules(__path__)]


def target(name):
    return import_module(f"{__name__}.{name}")
