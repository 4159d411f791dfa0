"""Waits for the cache, which the client may still be fetching when the program starts.

The client locks the run's file `fetching` meanwhile, and deletes it if all has gone well.
"""

import fcntl
import functools
import os

from . import editions
from .report import Report


def is_pending(run_folder: str) -> bool:
    return bool(run_folder) and os.path.exists(os.path.join(run_folder, "fetching"))


@functools.lru_cache(maxsize=None)  # noqa: UP033
def await_edition(cache: str, run_folder: str) -> str:
    """Returns the edition of the cache to use, and points the compilers' variables at it. Empty if there is none."""
    report = Report(run_folder)
    if is_pending(run_folder):
        _await_the_lock(os.path.join(run_folder, "fetching"))
    if is_pending(run_folder):
        report.say("unfetched", "the fetch did not finish, so the program compiles for itself.")
        editions.redirect_variables(cache, "")
        return ""
    return editions.enter(cache, report)


def _await_the_lock(path: str) -> None:
    try:
        file = os.open(path, os.O_WRONLY)
    except OSError:
        return
    try:
        # Unlike os.lockf, it goes on after a signal that the program has handled.
        fcntl.lockf(file, fcntl.LOCK_EX)
    finally:
        os.close(file)
