"""Makes each of Triton's kernels an entry, and has Triton read a kernel's files from beside its group file."""

from __future__ import annotations

import inspect
import json
import os
import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import triton_keys
from .builds import digest_of, shortened
from .entries import Entry, Scope
from .node import Node, remove
from .patching import wrap

COMPILER = "Triton"

_GROUP = "__grp__"
# The client publishes only the groups that have this field, which a process without the hook does not write.
_KEYED_ON_THE_TRACE = "traced"


@dataclass
class _Compilation:
    """One kernel, from its trace until it is loaded or compiled. Ranks never do this together."""

    label: str
    scope: Scope
    facts: Callable[[], dict[str, str]]
    is_patched: bool = False
    entry: Entry | None = None


_current: ContextVar[_Compilation | None] = ContextVar("compilation", default=None)


def patch(compiler: Any, node: Node) -> None:
    folder_type = sys.modules["triton.runtime.cache"].FileCacheManager
    _follow_compilations(compiler)
    _keep_experiments_apart(folder_type, node)
    _find_entries(folder_type, node)
    _save_entries(folder_type, node)
    triton_keys.key_kernels_on_their_trace(compiler)
    triton_keys.complete_the_key_of_timings(sys.modules["triton.runtime.jit"])
    triton_keys.hash_only_what_is_loaded(sys.modules["triton.runtime.cache"])


def patch_launchers(build: Any, node: Node) -> None:
    """A launcher, and the driver's helpers, are modules of Python's that Triton builds from C."""

    def provide(original: Callable[..., Any], src: str, name: str, *rest: Any, **named: Any) -> Any:
        settings = build.knobs.cache
        if settings.manager_class or not node.holds(settings.dir) or _is_experimenting():
            return original(src, name, *rest, **named)
        given = inspect.signature(original).bind(src, name, *rest, **named).arguments
        facts, scope = triton_keys.of_launcher(given, build.knobs.build)
        key = digest_of(facts, scope.value)
        with node.entries.open("triton", key, name, scope) as entry:
            is_recorded = entry.find()
            token = _current.set(_Compilation(name, scope, dict))
            try:
                # Triton names the library by its source alone.
                module = original(f"{src}\n/* {key} */\n", name, *rest, **named)
            finally:
                _current.reset(token)
            if is_recorded:
                entry.loaded()
            else:
                entry.save([module.__file__], shortened(facts))
            return module

    if hasattr(build, "compile_module_from_src"):  # In an older Triton, each back end has its own.
        wrap(build, "compile_module_from_src", provide)


def _follow_compilations(compiler: Any) -> None:
    back_end_for, driver = compiler.make_backend, compiler.driver

    def provide(
        original: Callable[..., Any], src: Any, target: Any = None, options: Any = None, *rest: Any, **named: Any
    ) -> Any:
        def compile_source(source: Any, compilation: _Compilation | None = None) -> Any:
            token = _current.set(compilation)
            try:
                return original(source, target, options, *rest, **named)
            finally:
                _current.reset(token)
                if compilation is not None and compilation.entry is not None:
                    compilation.entry.close()

        if not isinstance(src, compiler.ASTSource):  # It is a file that holds a later stage.
            return compile_source(src, _Compilation(os.path.basename(str(src)), Scope.PROJECT, dict))
        trace = triton_keys.Trace(
            compile_source, src, lambda: back_end_for(target or driver.active.get_current_target())
        )
        try:
            return compile_source(trace.source, _Compilation(src.name, trace.scope, trace.facts, trace.is_patched))
        finally:
            del trace.source.make_ir  # Inductor pickles a kernel with its source.

    wrap(compiler, "compile", provide)


def _keep_experiments_apart(folder_type: Any, node: Node) -> None:
    process = os.urandom(8).hex()

    def initialise(original: Callable[..., None], folder: Any, key: str, *arguments: Any, **options: Any) -> None:
        original(folder, key, *arguments, **options)
        if node.holds(folder.cache_dir) and _is_experimenting():
            # The client publishes no folder with such a name.
            original(folder, f"{key}.{os.getpid()}.{process}", *arguments, **options)

    wrap(folder_type, "__init__", initialise)


def _find_entries(folder_type: Any, node: Node) -> None:
    def get_group(original: Callable[..., Any], folder: Any, name: str) -> Any:
        if not node.holds(folder.cache_dir):
            return original(folder, name)
        compilation = _current.get()
        if compilation is None or compilation.entry is not None:
            return _members_of(folder.cache_dir, name)
        if _is_experimenting():
            node.entries.note_uncached(compilation.label)
            return _members_of(folder.cache_dir, name)
        entry = compilation.entry = node.entries.open("triton", folder.key, compilation.label, compilation.scope)
        is_recorded = entry.find()
        members = _members_of(folder.cache_dir, name)
        if members and is_recorded:
            entry.loaded()
        elif members:  # A graph of Inductor's has brought it along.
            entry.save(_files_of(folder.cache_dir, name, members), compilation.facts())
        return members

    wrap(folder_type, "get_group", get_group)


def _members_of(folder: str, name: str) -> dict[str, str] | None:
    group = os.path.join(folder, _GROUP + name)
    try:
        with open(group, "rb") as file:
            # The paths are those of the node that compiled it, and may lead to another job's files.
            members = {member: os.path.join(folder, member) for member in json.load(file)["child_paths"]}
        return members if all(map(os.path.getsize, members.values())) else None
    except OSError:
        return None
    except (ValueError, KeyError):
        remove(group)
        return None


def _files_of(folder: str, name: str, members: dict[str, str]) -> list[str]:
    return [os.path.join(folder, _GROUP + name), *members.values()]


def _save_entries(folder_type: Any, node: Node) -> None:
    def put(
        original: Callable[..., Any], folder: Any, data: Any, filename: str, *arguments: Any, **options: Any
    ) -> Any:
        if not node.holds(folder.cache_dir) or _is_experimenting():
            return original(folder, data, filename, *arguments, **options)
        path, compilation = os.path.join(folder.cache_dir, filename), _current.get()
        is_group, name = filename.startswith(_GROUP), filename.removeprefix(_GROUP)
        if is_group:
            data = json.dumps({**json.loads(data), _KEYED_ON_THE_TRACE: True})
        if not _is_there(path, data if isinstance(data, bytes) else str(data).encode()):
            original(folder, data, filename, *arguments, **options)
            if compilation is None:
                node.report.add("added")
        # Triton writes the group last.
        if is_group and compilation and compilation.entry and (members := _members_of(folder.cache_dir, name)):
            compilation.entry.save(_files_of(folder.cache_dir, name, members), compilation.facts())
        return path

    wrap(folder_type, "put", put)


def _is_there(path: str, content: bytes) -> bool:
    """A file that is whole stays, as it may be on its way to the broker."""
    is_whole = os.path.exists(path) and os.path.getsize(path) >= len(content)
    # Triton builds a launcher's library again when the one that is there does not load on this node.
    return is_whole and (not path.endswith(".so") or Path(path).read_bytes() == content)


def _is_experimenting() -> bool:
    """Triton saves a kernel that was overridden by hand, or by a change to its stages, under the key of its source."""
    compilation = _current.get()
    if compilation is not None and compilation.is_patched:
        return True
    knobs = sys.modules.get("triton.knobs")
    if knobs is not None:
        hook = getattr(knobs.runtime, "add_stages_inspection_hook", None)
        return bool(knobs.compilation.override or knobs.compilation.always_compile or hook)
    return "1" in (os.environ.get("TRITON_KERNEL_OVERRIDE"), os.environ.get("TRITON_ALWAYS_COMPILE"))
