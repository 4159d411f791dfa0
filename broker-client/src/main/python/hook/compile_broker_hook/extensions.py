"""Finds what the program has added to Numba: overloads, lowerings, models, boxing and rewrites.

No global leads to these. One that is registered for the program's own function or type counts where that is reached.
One that extends what Numba already knows, such as an operator or an array's methods, counts for every function.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from types import FunctionType
from typing import Any

import numpy as np
from numba.core import pythonapi, types
from numba.core.datamodel import default_manager
from numba.core.extending import _Intrinsic
from numba.core.rewrites import rewrite_registry
from numba.core.typing.typeof import typeof_impl

from . import origins

_MAX_WRAPPERS = 3
Registration = tuple[tuple[Any, ...], Any, object]  # (targets, implementation, details)
_Registrations = Iterator[Registration]  # Those that are new since the last refresh.


class Extensions:
    def __init__(self) -> None:
        self.ambient: list[Registration] = []
        self._by_target: dict[int, list[tuple[Any, object]]] = defaultdict(list)
        self._read: dict[int, int] = defaultdict(int)
        # Holding a target keeps its id from being used again.
        self._seen: dict[tuple[int, int], object] = {}

    def of(self, target: object) -> list[tuple[Any, object]]:
        return self._by_target.get(id(target), [])

    def refresh(self, context: Any) -> None:
        for targets, implementation, details in chain(
            *map(self._typings, list(context.typing_context._registries)),
            *map(self._lowerings, list(context._registries)),
            self._others(),
        ):
            own = [target for target in map(_owner, targets) if not _is_numbas(target)]
            for target in own:
                self._seen[id(target), 0] = target
                self._by_target[id(target)].append((implementation, details))
            if not own and _holds_foreign_code(implementation, _MAX_WRAPPERS):
                self.ambient.append((targets, implementation, details))

    def _typings(self, typing: Any) -> _Registrations:
        for template in self._new(typing.functions) + self._new(typing.attributes):
            yield (getattr(template, "key", None),), template, None
        for value, numba_type in self._new(typing.globals):
            for template in getattr(numba_type, "templates", [numba_type]):
                yield (value,), template, None

    def _lowerings(self, lowering: Any) -> _Registrations:
        for implementation, function, arguments in self._new(lowering.functions):
            if function is not implementation:  # As an intrinsic registers itself, while it is being compiled.
                yield (function, *arguments), implementation, arguments
        for implementation, attribute, arguments in self._new(lowering.getattrs) + self._new(lowering.setattrs):
            yield arguments, implementation, (attribute, arguments)
        for implementation, arguments in self._new(lowering.casts) + self._new(lowering.constants):
            yield arguments, implementation, arguments

    def _others(self) -> _Registrations:
        for rewrites in rewrite_registry.rewrites.values():
            for rewrite in self._new(rewrites):
                yield (), rewrite, None
        tables = {
            "model": default_manager._handlers,
            "box": pythonapi._boxers.functions,
            "unbox": pythonapi._unboxers.functions,
            "reflect": pythonapi._reflectors.functions,
            "typeof": typeof_impl.registry,
        }
        for role, table in tables.items():
            for target, implementation in list(table.items()):
                if (id(target), id(implementation)) not in self._seen:
                    self._seen[id(target), id(implementation)] = target, implementation
                    yield (target,), implementation, role

    def _new(self, registry: list[Any]) -> list[Any]:
        new = registry[self._read[id(registry)] :]
        self._read[id(registry)] += len(new)
        return new


def _owner(target: Any) -> Any:
    if isinstance(target, types.TypeRef):
        target = target.instance_type
    return type(target) if isinstance(target, types.Type) else target


def _is_numbas(target: Any) -> bool:
    """Whether Numba's own code might use `target`, with no reference from the program."""
    if isinstance(target, _Intrinsic):
        return origins.is_known(target._defn)
    if isinstance(target, np.ufunc):
        return vars(np).get(target.__name__) is target
    return not callable(target) or origins.is_known(target)


def _holds_foreign_code(subject: Any, depth: int) -> bool:
    """Looks through the templates and closures that Numba's decorators put around the program's functions."""
    if isinstance(subject, staticmethod):
        subject = subject.__func__
    if isinstance(subject, FunctionType):
        if not origins.is_known(subject):
            return not origins.is_standard_module(origins.home_of(subject))
        inner = []
        for cell in subject.__closure__ or ():
            with suppress(ValueError):  # Not assigned yet.
                inner.append(cell.cell_contents)
        inner = [item for item in inner if isinstance(item, FunctionType)]
    elif isinstance(subject, type):
        if not origins.is_known_module(subject.__module__):
            return True
        inner = [item for item in vars(subject).values() if isinstance(item, (FunctionType, staticmethod))]
        inner += [base for base in subject.__bases__ if not origins.is_known_module(base.__module__)]
    else:
        return callable(subject) and not origins.is_known(subject)
    return depth > 0 and any(_holds_foreign_code(item, depth - 1) for item in inner)
