"""Repeats, after a hit, what compiling a caller does to a ufunc that has no fixed signatures.

Such a ufunc gains a loop for the caller's types, and later calls cast to that loop instead of compiling their own.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from numba.core.compiler import Flags
from numba.core.targetconfig import ConfigStack
from numba.np.ufunc.dufunc import DUFunc
from numba.np.ufunc.gufunc import GUFunc

from .graph import Graph, Node, UncacheableError
from .settings import Inherited

Added = list[tuple[str, tuple[Any, ...]]]  # (the ufunc's label, the loop's argument types)


def count(graph: Graph) -> dict[str, int]:
    return {node.label: len(node.subject._dispatcher.overloads) for node in _ufuncs(graph)}


def added_since(before: Mapping[str, int], graph: Graph) -> Added:
    added = []
    for node in _ufuncs(graph):
        for signature in list(node.subject._dispatcher.overloads)[before[node.label] :]:
            if isinstance(node.subject, GUFunc):
                raise UncacheableError("it calls a guvectorize function that has no fixed signatures")
            added.append((node.label, signature.args))
    return added


def replay(added: Added, subjects: Mapping[str, Any], inherited: Inherited) -> None:
    flags = Flags()
    flags.fastmath = set(inherited.fastmath)
    flags.error_model, flags.nrt, flags.forceinline = inherited.error_model, inherited.nrt, inherited.forceinline
    for label, argument_types in added:
        ufunc = subjects[label]
        if all(signature.args != argument_types for signature in ufunc._dispatcher.overloads):
            with ConfigStack().enter(flags):
                ufunc._compile_for_argtys(argument_types)


def _ufuncs(graph: Graph) -> list[Node]:
    return [node for node in graph.nodes if isinstance(node.subject, (DUFunc, GUFunc))]
