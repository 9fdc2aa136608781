"""The `kinesic` command: parsing and printing only."""

import gc

# What the imports make lasts as long as the process. To search it for garbage, then and again at
# exit, would be a tenth of a short command's time.
gc.disable()
try:
    from .app import main
finally:
    gc.freeze()
    gc.enable()

__all__ = ["main"]
