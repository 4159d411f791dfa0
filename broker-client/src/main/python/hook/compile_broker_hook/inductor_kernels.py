"""Makes an entry of each C++ library that Inductor builds, and spares a hit the work of a miss.

Inductor builds in a pool of threads. All that a miss needs is done in the one that builds, since it holds the lease.
Ranks never build together, so even those of a distributed program may wait for each other.
"""

from __future__ import annotations

import contextvars
import os
import re
import struct
import sys
import sysconfig
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Optional

from . import inductor_graphs
from .builds import build_of, digest_of, shortened, unstaged
from .entries import Scope
from .node import Node, remove
from .patching import wrap

_ELF_HEADER = struct.Struct("<40xQ10xHH2x")
_INCLUDE = re.compile(r"(?m)^\s*#\s*include\s*(\S*)")
_KNOWN_HEADER = re.compile(r"<((torch|ATen|c10)/[\w/]+\.h|Python\.h|\w+)>")
# Conda keeps these headers of torch's in packages of their own.
_HEADERS = "sleef|pybind11"
_SEARCH_PATHS = ("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_RUN_PATH")


@dataclass
class _Library:
    label: str
    scope: Scope
    facts: dict[str, object]


# Each library under its path, and None once it has been provided.
_Awaited = dict[str, Optional[_Library]]

_current: contextvars.ContextVar[_Library | None] = contextvars.ContextVar("library", default=None)
_is_in_an_entry = contextvars.ContextVar("is in an entry", default=False)


def share(codecache: Any, node: Node) -> None:
    for name in ("get_compiler_version_info", "get_cpp_compiler"):  # Another version must fail now, and not later.
        getattr(sys.modules["torch._inductor.cpp_builder"], name)
    awaited: _Awaited = {}
    _describe_libraries(codecache, awaited)
    _build_each_once(codecache, awaited, node)
    _link_atomically(codecache.CppBuilder, node)
    if hasattr(codecache, "_precompile_header"):
        _precompile_only_for_a_miss(codecache, node)


def tools() -> dict[str, object]:
    """Torch's key has only the compiler's name, and a job may load another after its node has fetched."""
    builder = sys.modules["torch._inductor.cpp_builder"]
    version = builder.get_compiler_version_info(builder.get_cpp_compiler())
    return {
        "the C++ compiler": (version, [os.environ.get(name) for name in _SEARCH_PATHS]),
        "the version of torch": build_of("torch", _HEADERS),
        "the version of Python": (sys.version, sysconfig.get_config_var("SOABI")),
    }


def _describe_libraries(codecache: Any, awaited: _Awaited) -> None:
    """Completes each library's key, and puts the library into `awaited`."""

    def load(
        original: Callable[..., Any],
        cache: Any,
        main_code: str,
        device_type: str = "cpu",
        submit_fn: Any = None,
        extra_flags: Sequence[str] = (),
        *rest: Any,
        **named: Any,
    ) -> Any:
        code = "\n".join(each for each in (main_code, *rest, *named.values()) if isinstance(each, str))
        # Flags and other headers lead to files that no key covers. So does a GPU's toolkit.
        is_covered = (
            device_type == "cpu" and not extra_flags and all(map(_KNOWN_HEADER.fullmatch, _INCLUDE.findall(code)))
        )
        label = f"a C++ kernel of {inductor_graphs.name_of_function()}"
        token = _current.set(_Library(label, scope_if(is_covered), {"the generated code": code, **tools()}))
        try:
            return original(cache, main_code, device_type, submit_fn, extra_flags, *rest, **named)
        finally:
            _current.reset(token)

    def write(original: Callable[..., Any], content: Any, extension: str, *arguments: Any, **options: Any) -> Any:
        library = _current.get()
        if extension not in ("main.cpp", "optimized.cpp") or "extra" not in options:
            return original(content, extension, *arguments, **options)
        command = unstaged(options.pop("extra"))
        key, path = original(content, extension, *arguments, extra=command + digest_of(tools()), **options)
        if library is not None and extension == "main.cpp":
            library.facts["the compiler's command"] = command.rpartition("\n")[2]
            awaited.setdefault(path.removesuffix(".cpp") + ".so", library)
        return key, path

    wrap(codecache.CppCodeCache, "load_async", load)
    wrap(codecache, "write", write)


def scope_if(is_covered: bool) -> Scope:
    return Scope.RUNTIME if is_covered and build_of("torch", _HEADERS) else Scope.PROJECT


def _build_each_once(codecache: Any, awaited: _Awaited, node: Node) -> None:
    def build(original: Callable[..., None], lock_path: str, cpp_builders: Sequence[Any]) -> None:
        path = cpp_builders[-1].get_target_file_path()
        # Torch calls this in its pool, and once more before it loads the library.
        library, awaited[path] = awaited.get(path), None
        if library is None or not node.holds(path):
            original(lock_path, cpp_builders)
            return
        with node.entries.open("torch", os.path.basename(path), library.label, library.scope) as entry:
            is_recorded = entry.find()
            if _keep_if_whole(path) and is_recorded:
                entry.loaded()
                return
            within_an_entry(original, lock_path, cpp_builders)
            entry.save([path], shortened(library.facts))

    wrap(codecache, "_worker_compile_cpp", build)


def within_an_entry(function: Callable[..., Any], *arguments: Any) -> Any:
    token = _is_in_an_entry.set(True)
    try:
        return function(*arguments)
    finally:
        _is_in_an_entry.reset(token)


def _keep_if_whole(library: str) -> bool:
    """Removes a library that ends before its section table does."""
    try:
        with open(library, "rb") as file:
            table_at, section_bytes, sections = _ELF_HEADER.unpack(file.read(_ELF_HEADER.size))
            if 0 < table_at + section_bytes * sections <= os.fstat(file.fileno()).st_size:
                return True
    except OSError:
        return False
    except struct.error:
        pass
    remove(library)
    return False


def _link_atomically(builder_type: Any, node: Node) -> None:
    """Torch loads whatever is at a library's path, so a linker that was killed would fail every later job."""

    def build(original: Callable[..., None], builder: Any) -> None:
        target, command = builder.get_target_file_path(), builder.get_command_line()
        if not node.holds(target) or f"-o {target}" not in command:
            original(builder)
            return
        header = getattr(getattr(builder, "_build_option", None), "precompiled_header", None)
        if isinstance(header, _Header):
            command = command.replace(f"-include {header} ", f"-include {header.precompile()} ")
        partial = f"{target}.{os.urandom(8).hex()}.tmp"
        builder.get_command_line = lambda: command.replace(f"-o {target}", f"-o {partial}")
        try:
            original(builder)
            os.replace(partial, target)
            if not _is_in_an_entry.get():
                node.report.add("added")
        finally:
            del builder.get_command_line
            remove(partial)

    wrap(builder_type, "build", build)


class _Header(str):
    """The name of a header that is not precompiled yet. A compiler that is given it as it is only takes longer."""

    precompile: Callable[[], str]

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return str, (str(self),)


def _precompile_only_for_a_miss(codecache: Any, node: Node) -> None:
    """Torch precompiles 100 MB of headers on each node, before it looks whether the kernel's library is there."""
    one_at_a_time = threading.Lock()

    def postpone(original: Callable[..., str], header: str, *arguments: Any, **options: Any) -> str:
        if _current.get() is None or not node.holds(codecache.cache_dir()):
            return original(header, *arguments, **options)
        context = contextvars.copy_context()  # Some versions keep their configuration there.

        def precompile() -> str:
            with one_at_a_time:
                return context.run(original, header, *arguments, **options)

        postponed = _Header(header)
        postponed.precompile = precompile
        return postponed

    wrap(codecache, "_precompile_header", postpone)
