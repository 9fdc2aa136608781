"""The `kinesic` command: parsing and printing only."""

import gc
import os

# NumPy would else start a thread for every core, which takes longer than a clip's small sums.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# What the imports make lasts as long as the process. To search it for garbage, then and again at
# exit, would be a tenth of a short command's time.
gc.disable()
try:
    from .app import main
finally:
    gc.freeze()
    gc.enable()
# Nor need a clip be looked through: it is thousands of lists, which are freed with no help.
gc.set_threshold(10_000)

__all__ = ["main"]
