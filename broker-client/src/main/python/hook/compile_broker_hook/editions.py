"""Keeps cached code that has crashed a job from crashing the next.

The broker only ever adds files, so such code is not deleted but left behind. The cache's own folder is edition 0, and
`edition-N` in it are the later ones. Jobs use the first that has no file `crashed`, and compile into it anew.

If edition 1 crashes a job too, compiling anew does not help, so each later edition opens only after a pause with no
cache. But the fault may be the program's own. A job that crashes with no cached code shows that, and leaves the file
`excused`: it ends the pause, and for as long again only a crash in loading is held against the edition.

Both files hold the time. The launcher writes them, where the hook names them in the report.
"""

import os
import re
import time
from contextlib import contextmanager, suppress

from . import precompiled
from .report import Report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_CRASHED = "crashed"
_EXCUSED = "excused"
_EDITION = r"/edition-\d+"
_NOT_OF_COMPILERS = ("entries", precompiled.FOLDER)
_FIRST_TO_PAUSE = 2
# It doubles with each edition, so that a program that keeps crashing makes few of them.
_FIRST_PAUSE_SECONDS = 24 * 3600


def enter(cache: str, report: Report) -> str:
    """Points the compilers' variables at the current edition and returns its folder, which is empty in a pause."""
    if not os.path.exists(os.path.join(cache, _CRASHED)):
        return cache
    number, folder, crash = 0, cache, 0
    while os.path.exists(os.path.join(folder, _CRASHED)):
        crash = _time_in(folder, _CRASHED)
        number += 1
        folder = os.path.join(cache, f"edition-{number}")
    with suppress(OSError):
        os.mkdir(folder)
    period = _FIRST_PAUSE_SECONDS * 2 ** (number - _FIRST_TO_PAUSE)
    excuse = _time_in(folder, _EXCUSED)
    report.add("unused", _name_of(folder, _EXCUSED))
    if time.time() < excuse + period:
        report.add("used", _name_of(folder, _EXCUSED))  # The first such line counts.
    if number >= _FIRST_TO_PAUSE and not excuse and time.time() < crash + period:
        folder = ""
        report.say(
            "paused",
            f"cached code has crashed {number} jobs of this program, so it compiles for itself until "
            f"{time.strftime('%Y-%m-%d %H:%M', time.localtime(crash + period))}. An edit to a source ends that.",
        )
    redirect_variables(cache, folder)
    return folder


def _time_in(folder: str, name: str) -> int:
    with suppress(OSError, ValueError), open(os.path.join(folder, name), "rb") as file:
        return int(file.read())
    return 0


def redirect_variables(cache: str, folder: str) -> None:
    for variable, value in list(os.environ.items()):
        # A parent process may have redirected it already.
        found = re.search(f"(?:^|(?<==)){re.escape(cache)}(?:{_EDITION})?(?=/.)", value)
        if found and folder:
            os.environ[variable] = value[: found.start()] + folder + value[found.end() :]
        elif found and found.start():  # It is one option in a list.
            os.environ[variable] = re.sub(f"[,;: ]?[\\w.-]+={re.escape(cache)}/[\\w./-]+", "", value)
        elif found:
            del os.environ[variable]


def cache_of(edition: str) -> str:
    return re.sub(_EDITION + "$", "", edition)


def _name_of(edition: str, mark: str) -> str:
    return os.path.relpath(os.path.join(edition, mark), cache_of(edition))


def note_use(edition: str, report: Report) -> None:
    report.add("used", _name_of(edition, _CRASHED))


def note_use_of_folders(edition: str, report: Report) -> None:
    """For the compilers that load from folders of their own, unseen: whatever is there counts as used."""
    with suppress(OSError):
        folders = [item.path for item in os.scandir(edition) if item.is_dir() and item.name not in _NOT_OF_COMPILERS]
        if any(os.listdir(folder) for folder in folders if cache_of(folder) == folder):
            note_use(edition, report)


@contextmanager
def loading(edition: str, report: Report) -> "Iterator[None]":
    """Shows the launcher a process that died in loading, even if it was not the command itself."""
    report.add("loading", os.getpid(), _name_of(edition, _CRASHED))
    try:
        yield
    finally:
        report.add("linked", os.getpid())
