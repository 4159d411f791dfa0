"""What all the caches of one process share."""

from __future__ import annotations

import functools
import os
from typing import Any
from weakref import WeakSet

from numba.core import config

from . import callables, origins
from .addresses import Addresses
from .calls import Calls
from .compile_warnings import CompileWarnings
from .entries import Entries
from .graph import UncacheableError
from .keys import Keys
from .ledger import Ledger
from .node import Node
from .store import Store


class Context:
    def __init__(self, node: Node, cache_all: bool | None) -> None:
        self.report = node.report
        self.cache_all = cache_all  # For functions that lack cache=True. None is wherever the program cannot tell.
        self.addresses = Addresses()
        self.calls = Calls()
        self.warnings = CompileWarnings()
        self.keys = Keys(node.project, node.root, Ledger())
        self.stored_libraries: WeakSet[Any] = WeakSet()
        self.is_ledger_whole = True  # Until it is found not to match the code that the process holds.
        self._node = node

    @functools.cached_property
    def store(self) -> Store:
        # No file is under the null device, and none can be made there.
        return Store(self._node.cache or os.devnull, self.report)

    @property
    def entries(self) -> Entries:
        return self._node.entries

    @property
    def may_save(self) -> bool:
        return self.is_ledger_whole and bool(self._node.cache)

    def log(self, message: str) -> None:
        """NUMBA_DEBUG_CACHE asks for these lines on stdout, as Numba's own cache prints them."""
        if config.DEBUG_CACHE:
            print("[cache]", message)

    def report_uncached(self, function: Any, error: Exception, was_requested: bool) -> None:
        name = callables.name_of(function)
        reason = str(error) if isinstance(error, UncacheableError) else f"the hook met {error!r}"
        self.log(f"{name} is not cached, because {reason}")
        # The user can do nothing about a library's functions.
        if was_requested and not origins.is_installed(function.__code__.co_filename):
            self.report.say(
                f"uncached {name}",
                f"{name} is compiled in every job, because {reason}. Change that, or drop its cache=True.",
            )
