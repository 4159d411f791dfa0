"""Describes a value that Numba may freeze into machine code. What it does not know is never cached."""

from __future__ import annotations

import enum
import functools
import hashlib
import struct
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from llvmlite import ir
from numba import objmode, parallel_chunksize
from numba.core import config, types
from numba.core.cpu_options import FastMathOptions, InlineOptions, ParallelOptions
from numba.core.typing.templates import Signature

from . import bytecode, callables, classes, origins
from .extensions import Extensions
from .graph import Graph, UncacheableError

# Numba compiles in the address of a larger array, and such code cannot be cached anyway.
_MAX_ARRAY_BYTES = 10**6
_SCALARS = (type(None), type(...), type(NotImplemented), bool, str, bytes, range)
_METHOD_HOLDERS = (staticmethod, classmethod)


class Describer:
    """Fills one graph."""

    def __init__(self, project: str, extensions: Extensions) -> None:
        self.graph = Graph()
        self.project = project
        self.extensions = extensions

    def __call__(self, value: Any) -> object:
        kind = type(value)
        if kind in _SCALARS:
            return repr(value)
        if kind is int:
            return hex(value)
        if kind in (float, complex):
            return kind.__name__, struct.pack("dd", value.real, value.imag)
        if kind in (tuple, list):
            return kind.__name__, [self(item) for item in value]
        if kind in (set, frozenset):
            return kind.__name__, sorted(ascii(self(item)) for item in value)
        if isinstance(value, (dict, MappingProxyType)):
            return self(kind), [(self(key), self(item)) for key, item in value.items()]
        if isinstance(value, enum.Enum):
            return self(kind), value.name, self(value.value)
        if isinstance(value, tuple):
            return self(kind), self(tuple(value))
        if isinstance(value, (np.ndarray, np.generic)):
            return self(kind), self._array(value)
        if isinstance(value, np.dtype):
            return _dtype(value)
        return self._definition(value)

    def _definition(self, value: Any) -> object:
        if value is objmode:
            raise UncacheableError("it uses objmode with a closure, whose objects a cache would copy")
        if value is parallel_chunksize:
            return "parallel_chunksize"
        if isinstance(value, CodeType):
            return self(bytecode.behaviour(value))
        if isinstance(value, ModuleType):
            return self.module(value, is_jitted=False)
        if isinstance(value, types.Type):
            return classes.describe_numba_type(self, value)
        if isinstance(value, type):
            return classes.describe_class(self, value)
        if isinstance(value, FunctionType):
            return callables.describe_function(self, value)
        if isinstance(value, callables.COMPILED):
            return callables.describe_compiled(self, value)
        builtin = callables.describe_builtin(value)
        if builtin is not None:
            return builtin
        parts = _parts(value)
        return classes.describe_instance(self, value) if parts is None else (type(value).__name__, self(parts))

    def _array(self, array: Any) -> object:
        if array.dtype.hasobject or array.nbytes > _MAX_ARRAY_BYTES:
            raise UncacheableError("it uses a global array that is larger than 1 MB or holds Python objects")
        layout = array.shape, array.strides, array.flags.aligned, array.flags.writeable
        return _dtype(array.dtype), layout, hashlib.sha256(array.tobytes()).hexdigest()

    def module(self, module: ModuleType, is_jitted: bool) -> object:
        """For a module that is used as a whole, so that any of its attributes may be read."""
        name = module.__name__
        if origins.is_known_module(name) and module is not config:
            return "module", name, self(_constants(module))
        if origins.is_standard_module(name):
            raise UncacheableError(f"it uses the module {name}")
        attributes = {key: item for key, item in sorted(vars(module).items()) if not key.startswith("__")}
        if is_jitted:  # Jitted code cannot reach the environment or a file through the module's own `import os`.
            attributes = {key: item for key, item in attributes.items() if not _is_standard_module(item)}
        return self.graph.refer("jitted module" if is_jitted else "module", module, name, lambda: self(attributes))


def _constants(module: ModuleType) -> dict[str, Any]:
    """No version vouches for these, because a program may assign them."""
    public = sorted((name, item) for name, item in vars(module).items() if not name.startswith("_"))
    return {name: item for name, item in public if isinstance(item, (int, float, complex, np.number, np.ndarray))}


def _is_standard_module(value: Any) -> bool:
    return isinstance(value, ModuleType) and origins.is_standard_module(value.__name__)


def _dtype(dtype: Any) -> object:
    return repr(dtype), dtype.str, dtype.isalignedstruct


def _parts(value: Any) -> object:
    """What a simple holder is made of, or None for anything else."""
    if isinstance(value, slice):
        return value.start, value.stop, value.step
    if isinstance(value, Signature):
        return value.return_type, value.args, value.recvr
    if isinstance(value, _METHOD_HOLDERS):
        return value.__func__
    if isinstance(value, property):
        return value.fget, value.fset
    if isinstance(value, functools.cached_property):
        return value.func
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, functools.partial):
        return value.func, value.args, value.keywords
    if isinstance(value, (SimpleNamespace, FastMathOptions, InlineOptions)):
        return vars(value)
    if isinstance(value, ParallelOptions):
        return value.encode()
    if isinstance(value, (ir.Type, ir.Constant)):
        return str(value)
    return None
