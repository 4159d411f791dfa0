"""Entries: the things that compilers store, each of which is compiled once for all nodes.

An entry is some files in the cache, and a record in the cache's folder `entries` that lists them. The record is named
by the entry's key and is written last. A process asks the node's agent only for an entry that has no record.

    with entries.open("jax", name, label, Scope.RUNTIME) as entry:
        if entry.find() and (code := load()):
            entry.loaded()
        else:
            entry.save([compile_into_a_file()])
"""

from __future__ import annotations

import enum
import hashlib
import json
import os
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress

from . import editions, precompiled
from .agent import COMPILE, HERE, Agent
from .report import Report

_RECORDS = "entries"
_MAX_LABEL_CHARS = 200
# A shorter wait is only an entry that downloads.
_NOTABLE_WAIT_SECONDS = 1.0


class Scope(enum.Enum):
    """What stands behind an entry's name."""

    RUNTIME = "runtime"  # The architecture and the compiler's settings. The name must cover all else.
    PROJECT = "project"  # The project's key, and so its sources and packages too.


class Entries:
    """Never raises. `folder` is the edition of the cache that is in use."""

    def __init__(self, folder: str, run_folder: str, report: Report) -> None:
        self.folder = folder
        self.cache = editions.cache_of(folder)
        self.report = report
        self.agent = Agent(run_folder)
        self.stopwatch = _Stopwatch()
        self._scopes: dict[str, str] = {}
        self._hook = ""  # Its digest, since one hook cannot read another's entries.
        with suppress(OSError), open(os.path.join(os.path.dirname(os.path.dirname(__file__)), "digest")) as text:
            self._hook = text.read()
        with suppress(OSError, ValueError), open(os.path.join(os.path.dirname(self.cache), "scopes"), "rb") as file:
            self._scopes = json.load(file)

    def expect_to_compile(self) -> None:
        """For a compiler that is imported only to be used."""
        if self.report.is_of_a_miss():
            self.agent.start_early()

    def open(self, runtime: str, name: str, label: str, scope: Scope) -> Entry:
        """`name` is the entry's fingerprint, and `label` is what people call it, the same after an edit."""
        # What replaces code that has crashed must not be the same code again.
        is_portable = scope is Scope.RUNTIME and self.folder == self.cache and runtime in self._scopes
        scope = Scope.RUNTIME if is_portable else Scope.PROJECT
        project = self._scopes.get("project", "")
        words = [self._scopes[runtime] if is_portable else project, self._hook, self.folder[len(self.cache) :]]
        key = hashlib.sha256(json.dumps([*words, runtime, name]).encode()).hexdigest()
        label = label.encode(errors="replace").decode()[:_MAX_LABEL_CHARS]
        return Entry(self, key, {"runtime": runtime, "label": label, "scope": scope.value, "compiledFor": project})

    def note_uncached(self, label: str) -> None:
        """Counts a compilation that can never be an entry."""
        self.report.add("uncached", hashlib.sha256(ascii(label).encode()).hexdigest())


class _Stopwatch(threading.local):
    """Adds up the time that a thread has given to entries, so that a caller's time can leave out its callees'."""

    seconds = 0.0


class Entry:
    """Must be closed, by the thread that looked for it. Until then, other processes may be waiting for it."""

    def __init__(self, entries: Entries, key: str, description: dict[str, str]) -> None:
        self._entries = entries
        self._key = key
        self._description = description
        self._record = os.path.join(entries.cache, _RECORDS, key)
        self._holder: int | None = None
        self._restart_the_clock()

    def __enter__(self) -> Entry:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def find(self) -> bool:
        """Whether its files are in the cache, where a cleaner may still have cut them. If not, the caller compiles.

        It waits while another process compiles it. So a compilation that ranks do together must not call it.
        """
        if os.path.exists(self._record):
            return True
        self._entries.agent.connect()
        self._take_time()
        answer = self._entries.agent.want(self._key, self._description["label"])
        self._holder = os.getpid() if answer == COMPILE else None
        waited = self._take_time()
        if waited > _NOTABLE_WAIT_SECONDS:
            self._entries.report.add("waited", os.getpid(), round(waited * 1000))
        if answer == HERE:
            precompiled.share(self._entries.cache)
        return answer == HERE

    def loaded(self) -> None:
        millis = 0
        with suppress(OSError, ValueError, KeyError), open(self._record, "rb") as file:
            millis = json.load(file)["compileMillis"]
        self._take_time()
        self._entries.report.add("loaded", self._key, millis)

    def save(self, paths: Iterable[str], facts: Mapping[str, str] | None = None) -> None:
        """Shares files of the cache that are finished.

        `facts` tell a user why it compiled. Each maps a phrase such as "the global DT" to a short digest of that.
        """
        millis = round(self._take_time() * 1000)
        files = sorted(os.path.relpath(path, self._entries.cache) for path in paths)
        times = {"createdMillis": time.time_ns() // 1_000_000, "compileMillis": millis}
        record = {**self._description, **times, "files": files, "facts": facts or {}}
        temporary = f"{self._record}.{os.urandom(8).hex()}.tmp"
        try:
            with suppress(FileExistsError):
                os.mkdir(os.path.dirname(self._record))
            # One that is there may be on its way to the broker.
            if not os.path.exists(self._record):
                with open(temporary, "x", encoding="ascii") as file:
                    json.dump(record, file)
                os.replace(temporary, self._record)
        except OSError:
            with suppress(OSError):
                os.unlink(temporary)
            return
        precompiled.share(self._entries.cache)
        self._entries.report.add("compiled", self._key, millis)
        self._holder = None
        self._entries.agent.done(self._key)

    def close(self) -> None:
        """Unless it was saved, tells those who wait to compile for themselves."""
        if self._holder == os.getpid():
            self._holder = None
            self._entries.agent.failed(self._key)

    def _take_time(self) -> float:
        stopwatch = self._entries.stopwatch
        seconds = max(0.0, time.monotonic() - self._started - (stopwatch.seconds - self._others))
        stopwatch.seconds += seconds
        self._restart_the_clock()
        return seconds

    def _restart_the_clock(self) -> None:
        self._started, self._others = time.monotonic(), self._entries.stopwatch.seconds
