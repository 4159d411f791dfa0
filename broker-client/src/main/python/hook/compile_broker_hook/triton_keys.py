"""Completes Triton's keys, and chooses a kernel's scope.

Triton's key holds its own code, the back end's tools, the options and the kernel's source. But its tracing runs Python
that may read anything: a table, or the environment. All later stages read only the trace, so that replaces the source.
"""

from __future__ import annotations

import copy
import functools
import hashlib
import inspect
import io
import mmap
import os
import re
import struct
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from .builds import build_of, digest_of, shortened
from .entries import Scope
from .origins import is_standard_module
from .patching import wrap

# The group leaves out the file's folder.
_PLACE_IN_A_FILE = re.compile(r'(?:(?<=\()|(?<= at ))"(?:[^"\n]*/)?([^"\n]*":\d+:\d+)')
# It prints its file and line when it fails.
_ASSERTION = "tt.assert"
# Its key holds the version of ptxas and the text of each library. Others' hold at most their paths.
_KEYED_BACK_END = "triton.backends.nvidia.compiler"
# Conda keeps cuda.h in a package of its own.
_CUDA_HEADERS = r"cuda_cudart\w*"
_PLUGIN_VARIABLE = re.compile(r"(TRITON|LLVM)_\w*PLUGIN\w*")
# Where the table of segments is and how many it has; each one's offset and size.
_ELF_HEADER = struct.Struct("<32xQ16xH6x")
_SEGMENT = struct.Struct("<8xQ16xQ16x")


def hash_only_what_is_loaded(module: ModuleType) -> None:
    """Triton's key reads all of its library, most of which is debugging information that a staged copy lacks."""

    def open_or_abridge(path: Any, *arguments: Any, **options: Any) -> Any:
        if not str(path).endswith("/libtriton.so"):
            return open(path, *arguments, **options)
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
            start, count = _ELF_HEADER.unpack_from(content)
            segments = _SEGMENT.iter_unpack(content[start : start + count * _SEGMENT.size])
            with memoryview(content)[_ELF_HEADER.size : max(map(sum, segments))] as loaded:
                return io.BytesIO(hashlib.sha256(loaded).digest())

    vars(module)["open"] = open_or_abridge


class _Traced(Exception):
    """Ends a compilation after its first stage, and holds what that made and what it was given."""


class Trace:
    """The first stage of a compilation. `source` is a copy that has the complete key, and is not traced again."""

    def __init__(self, compile_source: Callable[[Any], Any], source: Any, back_end: Callable[[], Any]) -> None:
        module, given = _first_stage(compile_source, source)
        options = next(each for each in given if hasattr(each, "num_warps"))
        text = str(module)
        override = getattr(options, "ir_override", None)
        self._back_end, self._options = back_end(), options
        self._text = digest_of(
            _PLACE_IN_A_FILE.sub(r"\1" if _ASSERTION in text else "", text),
            Path(override).read_bytes() if override and os.path.isfile(override) else None,
        )
        self._switches = _switches()
        self.scope = Scope.RUNTIME if _has_only_keyed_tools(self._back_end, options) else Scope.PROJECT
        self.is_patched = _is_patched(self._back_end)
        self.source = copy.copy(source)
        self.source.make_ir = lambda *given, **named: module
        kind = (type(source).__name__, source.name, source.ext)
        self.source.compile_broker_key = digest_of(kind, self._text, self._switches, self.scope.value)

    def facts(self) -> dict[str, str]:
        return shortened(
            {
                "the traced kernel": self._text,
                "the type of an argument": self.source.signature,
                "an option of the compiler": (self._options.hash(), self._switches),
                "the target or its assembler": self._back_end.hash(),
                "the version of Triton": sys.modules["triton"].__version__,
            }
        )


def _first_stage(compile_source: Callable[[Any], Any], source: Any) -> tuple[Any, list[Any]]:
    def stop(*given: Any, **named: Any) -> None:
        raise _Traced(source.make_ir(*given, **named), [*given, *named.values()])

    probe = copy.copy(source)
    probe.hash, probe.make_ir = lambda: "never stored", stop
    try:
        compile_source(probe)
    except _Traced as traced:
        return traced.args[0], traced.args[1]
    raise RuntimeError("Triton has compiled a kernel without tracing it")


def _switches() -> list[object]:
    """Triton's key has some of their variables, but a program can set a knob and no variable."""
    switches: list[object] = []
    for name in ("compilation", "nvidia", "amd"):
        knobs: Any = getattr(sys.modules.get("triton.knobs"), name, None)
        kinds = {knob: type(kind).__name__ for knob, kind in getattr(knobs, "knob_descriptors", {}).items()}
        switches += [(knob, getattr(knobs, knob)) for knob, kind in kinds.items() if kind in ("env_bool", "env_int")]
        switches.append(getattr(knobs, "instrumentation_mode", None))
    return switches


def _has_only_keyed_tools(back_end: Any, options: Any) -> bool:
    if type(back_end).__module__ != _KEYED_BACK_END or getattr(back_end, "instrumentation", None):
        return False
    # These may name files.
    return not getattr(options, "ptx_options", None) and not any(map(_PLUGIN_VARIABLE.fullmatch, list(os.environ)))


def _is_patched(back_end: Any) -> bool:
    """Triton's key holds its files as they are on disk, and not what a program has put in their place."""
    kind = type(back_end)
    module = sys.modules[kind.__module__]
    is_tritons = kind.__module__.startswith(("triton.backends.nvidia.", "triton.backends.amd."))
    return is_tritons and any(map(_is_foreign, [*vars(kind).values(), *vars(module).values()]))


def _is_foreign(value: Any) -> bool:
    value = value.__func__ if isinstance(value, (staticmethod, classmethod)) else value
    if isinstance(value, (functools.partial, functools.partialmethod)):
        return True
    if not inspect.isroutine(value):
        return False
    home = str(value.__globals__.get("__name__") if isinstance(value, FunctionType) else value.__module__)
    return not home.startswith("triton.") and not is_standard_module(home)


def of_launcher(given: dict[str, Any], knobs: Any) -> tuple[dict[str, object], Scope]:
    """All that shapes a launcher, and its scope. It is plain C, so any compiler's build of it will do."""
    home = os.path.dirname(sys.modules["triton"].__file__ or "") + os.sep
    build = build_of("triton", _CUDA_HEADERS)
    has_own_headers = any(not str(folder).startswith(home) for folder in given.get("include_dirs") or ())
    is_covered = build and not (has_own_headers or given.get("ccflags") or knobs.impl or knobs.backend_dirs)
    facts = {
        "the generated code": (given["src"], given["name"], given.get("libraries"), given.get("ccflags")),
        "the version of Triton": build,
        "the version of Python": sysconfig.get_config_var("SOABI"),
    }
    return facts, Scope.RUNTIME if is_covered else Scope.PROJECT


def key_kernels_on_their_trace(compiler: Any) -> None:
    def key_of(original: Callable[..., str], source: Any) -> str:
        return getattr(source, "compile_broker_key", None) or original(source)

    wrap(compiler.ASTSource, "hash", key_of)


def complete_the_key_of_timings(jit: Any) -> None:
    """An autotuning is looked up before any tracing, by a key that lacks `parameters.SCALE` and a name for a type."""

    def visit(original: Callable[..., Any], finder: Any, syntax: Any) -> Any:
        value = original(finder, syntax)
        if isinstance(value, (bool, int, float, str, tuple)) or _is_a(value, ("constexpr", "dtype")):
            finder.hasher.update(f"={value!r};".encode())
        elif isinstance(value, (FunctionType, ModuleType)):
            finder.hasher.update(f"={getattr(value, '__module__', '')}.{value.__name__};".encode())
        return value

    wrap(jit.DependenciesFinder, "visit_Attribute", visit)
    wrap(jit.DependenciesFinder, "visit_Name", visit)


def _is_a(value: object, names: tuple[str, ...]) -> bool:
    return any(kind.__name__ in names for kind in type(value).__mro__)
