"""Spares the garbage collector its passes over a compiler's modules, which are many objects that all stay."""

import _thread
import gc
from contextlib import contextmanager

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Python 3.12 freezes a few hundred objects by itself. A program that calls gc.freeze() has thousands.
_FROZEN_BY_PYTHON = 1000


@contextmanager
def paused() -> "Iterator[None]":
    """Afterwards all objects count as old. None stays frozen, so each is still collected, and finalised at the exit."""
    # Another thread could take the pause for the program's own choice.
    if not gc.isenabled() or _thread._count() or not hasattr(gc, "freeze"):
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        if gc.get_freeze_count() < _FROZEN_BY_PYTHON:
            gc.freeze()
            gc.unfreeze()
        gc.enable()
