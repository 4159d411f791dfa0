"""Notes what the program tells Numba and LLVM where the registries do not show it, or do not show who did."""

from __future__ import annotations

import functools
import sys
from types import FrameType
from typing import Any

import llvmlite.binding
from numba.core import base, imputils
from numba.core.typeconv.typeconv import TypeManager
from numba.core.typing import context, templates

from . import origins
from .patching import assign

# These register for whoever calls them.
_GO_BETWEENS = frozenset(
    {"numba.core.extending", "numba.core.imputils", "numba.core.typeconv.typeconv", "numba.core.typeconv.castgraph"}
    | {"numba.core.typing.templates", __name__}
)
# They call themselves 11,000 times as they read the registries.
_CONTEXTS = (base.__name__, context.__name__)
_LISTS = {
    imputils.builtin_registry: ("functions", "getattrs", "setattrs", "casts", "constants"),
    templates.builtin_registry: ("functions", "attributes", "globals"),
}
_DIRECT_CALLS = {
    base.BaseContext: ("insert_func_defn", "_insert_getattr_defn", "_insert_setattr_defn", "_insert_cast_defn"),
    context.BaseContext: ("insert_global", "insert_attributes", "insert_function"),
    TypeManager: ("set_compatible",),
}


class Registrars:
    def __init__(self) -> None:
        self.calls: list[tuple[str, tuple[Any, ...]]] = []  # Those that go past the registries.
        self.came_late = not _is_being_imported()  # A .pth file has imported Numba, and may have done anything to it.
        # By the ids of the registries' items. The program's may hold only Numba's own code, put to another use.
        self.by_the_program: set[int] = set()
        self.by_numbas_modules: set[int] = set()
        for owner, names in _DIRECT_CALLS.items():
            for name in names:
                self._note_calls(owner, name, skipped=1)
        for module in (llvmlite.binding, llvmlite.binding.options):
            self._note_calls(module, "set_option", skipped=0)
        if not self.came_late:  # Or a context is reading the old lists.
            self._note_registrations()

    def _note_calls(self, owner: Any, name: str, skipped: int) -> None:
        original = getattr(owner, name)

        @functools.wraps(original)
        def noting(*arguments: Any, **options: Any) -> Any:
            if sys._getframe(1).f_globals.get("__name__") not in _CONTEXTS and not _is_numbas(_caller()):
                self.calls.append((name, (*arguments[skipped:], *options.values())))
            return original(*arguments, **options)

        assign(owner, name, noting)

    def _note_registrations(self) -> None:
        note = self._note

        class Noting(list[object]):
            def append(self, item: object) -> None:
                note(item, _caller())
                super().append(item)

        for registry, names in _LISTS.items():
            for name in names:
                items = getattr(registry, name)
                self.by_numbas_modules.update(map(id, items))
                assign(registry, name, Noting(items))

    def _note(self, item: object, frame: FrameType) -> None:
        if not _is_numbas(frame):
            self.by_the_program.add(id(item))
            self.by_numbas_modules.discard(id(item))
            return
        while frame.f_back is not None and _is_numbas(frame):
            if frame.f_code.co_name == "<module>":
                self.by_numbas_modules.add(id(item))
                return
            frame = frame.f_back


def _is_being_imported() -> bool:
    return bool(getattr(sys.modules["numba"].__spec__, "_initializing", False))


def _caller() -> FrameType:
    frame = sys._getframe(2)
    while frame.f_back is not None and frame.f_globals.get("__name__") in _GO_BETWEENS:
        frame = frame.f_back
    return frame


def _is_numbas(frame: FrameType) -> bool:
    return origins.is_known_module(frame.f_globals.get("__name__"))
