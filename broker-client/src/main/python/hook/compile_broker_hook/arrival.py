"""Waits for the cache, which the client may still be fetching when the program starts.

The client locks the run's file `fetching` meanwhile, and deletes it if all has gone well.
"""

import functools
import os
from contextlib import suppress

from . import editions
from .report import Report


def is_pending(run_folder: str) -> bool:
    return bool(run_folder) and os.path.exists(os.path.join(run_folder, "fetching"))


@functools.lru_cache(maxsize=None)  # noqa: UP033
def await_edition(cache: str, run_folder: str) -> str:
    """Returns the edition of the cache to use, and points the compilers' variables at it. Empty if there is none."""
    if is_pending(run_folder):
        with suppress(OSError):
            file = os.open(os.path.join(run_folder, "fetching"), os.O_WRONLY)
            try:
                os.lockf(file, os.F_LOCK, 0)
            finally:
                os.close(file)
    if is_pending(run_folder):
        editions.redirect_variables(cache, "")
        return ""
    return editions.enter(cache, Report(run_folder))
