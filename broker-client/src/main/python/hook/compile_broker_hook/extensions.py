"""Finds what the program has added to Numba: overloads, lowerings, models, boxing and rewrites.

No global leads to these. One that is registered for the program's own function or type counts where that is reached.
One that extends what Numba already knows, such as an operator or an array's methods, counts for every function.
"""

from __future__ import annotations

import abc
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from itertools import chain
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from numba.core import entrypoints, pythonapi, types
from numba.core.datamodel import default_manager
from numba.core.extending import _Intrinsic
from numba.core.rewrites import rewrite_registry
from numba.core.typing.asnumbatype import as_numba_type
from numba.core.typing.templates import AttributeTemplate, FunctionTemplate
from numba.core.typing.typeof import typeof_impl

from . import collector, origins
from .alterations import Alterations
from .registrars import Registrars

_MAX_WRAPPERS = 3
Registration = tuple[tuple[Any, ...], Any, object]  # (targets, implementation, details)
# Those that are new since the last refresh, each after its item in the registry.
_Registrations = Iterator[tuple[object, Registration]]


class Replaced(NamedTuple):
    """The details of what the program has put in the place of an attribute."""

    name: str


class Extensions:
    def __init__(self) -> None:
        self.ambient: list[Registration] = []
        self._registrars = Registrars()
        self.alterations = Alterations(is_untouched=not self._registrars.came_late)
        # Numba keeps the helpers that it has compiled, so after a late change the code depends on what ran before.
        self.has_changed_late = self._registrars.came_late
        self._is_first = True
        self._by_target: dict[int, list[tuple[Any, object]]] = defaultdict(list)
        self._targets: list[object] = []  # Holding a target keeps its id from being used again.
        self._read: dict[int, int] = defaultdict(int)
        self._tables: dict[str, dict[Any, Any]] = defaultdict(dict)

    def of(self, target: object) -> list[tuple[Any, object]]:
        return self._by_target.get(id(target), [])

    def refresh(self, context: Any) -> None:
        """Does what compiling starts with, since that may add extensions. At first, that imports much of Numba."""
        with collector.paused() if self._is_first else nullcontext():
            self._refresh(context)

    def _refresh(self, context: Any) -> None:
        entrypoints.init_all()
        self.alterations.watch_new_modules(are_untouched=False)
        context.refresh()
        self.alterations.watch_new_modules(are_untouched=True)

        count = len(self.ambient)
        for item, (targets, implementation, details) in chain(
            *map(self._typings, list(context.typing_context._registries)),
            *map(self._lowerings, list(context._registries)),
            self._others(),
        ):
            own = [target for target in map(_owner, targets) if not _is_numbas(target)]
            for target in own:
                self._targets.append(target)
                self._by_target[id(target)].append((implementation, details))
            # A class may be a virtual subclass of an abstract one, and then does not lead to it.
            is_reached = own and not (details == "typeof" and _is_abstract(own[0]))
            is_the_programs = id(item) in self._registrars.by_the_program
            if not is_reached and (is_the_programs or _holds_foreign_code(implementation, _MAX_WRAPPERS)):
                self.ambient.append((targets, implementation, details))
        self.ambient += [((), arguments, name) for name, arguments in self._new(self._registrars.calls)]
        self.ambient += [((), value, Replaced(name)) for name, value in self.alterations.new()]
        if not self._is_first and not all(_only_adds(implementation) for _, implementation, _ in self.ambient[count:]):
            self.has_changed_late = True
        self._is_first = False

    def _typings(self, typing: Any) -> _Registrations:
        for template in self._new(typing.functions) + self._new(typing.attributes):
            yield template, ((getattr(template, "key", None),), template, None)
        for item in self._new(typing.globals):
            value, numba_type = item
            for template in getattr(numba_type, "templates", [numba_type]):
                yield item, ((value,), template, None)

    def _lowerings(self, lowering: Any) -> _Registrations:
        for item in self._new(lowering.functions):
            implementation, function, arguments = item
            if function is not implementation:  # As an intrinsic registers itself, while it is being compiled.
                yield item, ((function, *arguments), implementation, arguments)
        for item in self._new(lowering.getattrs) + self._new(lowering.setattrs):
            implementation, attribute, arguments = item
            yield item, (arguments, implementation, (attribute, arguments))
        for item in self._new(lowering.casts) + self._new(lowering.constants):
            implementation, arguments = item
            yield item, (arguments, implementation, arguments)

    def _others(self) -> _Registrations:
        for kind, rewrites in rewrite_registry.rewrites.items():
            for rewrite in self._new(rewrites):
                yield None, ((), rewrite, kind)
        for function in self._new(as_numba_type.functions):
            yield None, ((), function, "annotation")
        tables = {
            "model": default_manager._handlers,
            "box": pythonapi._boxers.functions,
            "unbox": pythonapi._unboxers.functions,
            "reflect": pythonapi._reflectors.functions,
            "typeof": typeof_impl.registry,
            "annotation": as_numba_type.lookup,
        }
        for role, table in tables.items():
            earlier = self._tables[role]
            if earlier != table:
                self._tables[role] = dict(table)
                for target, implementation in self._tables[role].items():
                    if earlier.get(target) is not implementation:
                        yield None, ((target,), implementation, role)

    def _new(self, registry: list[Any]) -> list[Any]:
        new = registry[self._read[id(registry)] :]
        self._read[id(registry)] += len(new)
        return new and [item for item in new if id(item) not in self._registrars.by_numbas_modules]


def is_template(cls: object) -> bool:
    """For any other class, `issubclass` would ask each of Numba's 2,000 templates, which all keep the answer."""
    return isinstance(cls, type) and (FunctionTemplate in cls.__mro__ or AttributeTemplate in cls.__mro__)


def _only_adds(implementation: Any) -> bool:
    """Numba tries its own templates first, unless another is for a narrower target."""
    return is_template(implementation) and getattr(implementation, "metadata", {}).get("target", "generic") == "generic"


def _is_abstract(cls: Any) -> bool:
    return isinstance(cls, abc.ABCMeta) and (abc.ABC in cls.__bases__ or cls.__bases__ == (object,))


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
