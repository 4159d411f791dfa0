"""Makes Triton read a kernel's files from beside its group file, and completes its key."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from .node import Node, remove, wrap

COMPILER = "Triton"
VARIABLES = ("TRITON_CACHE_DIR",)

_GROUP = "__grp__"


def patch(compiler: Any, node: Node) -> None:
    folder_type = sys.modules["triton.runtime.cache"].FileCacheManager

    def initialise(original: Callable[..., None], folder: Any, key: str, *arguments: Any, **options: Any) -> None:
        original(folder, key, *arguments, **options)
        if node.holds(folder.cache_dir) and _is_experimenting():
            # The client publishes no folder with such a name.
            original(folder, f"{key}.{os.getpid()}", *arguments, **options)

    def get_group(original: Callable[..., Any], folder: Any, name: str) -> Any:
        if not node.holds(folder.cache_dir):
            return original(folder, name)
        group = os.path.join(folder.cache_dir, _GROUP + name)
        try:
            with open(group, "rb") as file:
                # The paths are those of the node that compiled it, and may lead to another job's files.
                members = {member: os.path.join(folder.cache_dir, member) for member in json.load(file)["child_paths"]}
            return members if all(map(os.path.getsize, members.values())) else None
        except OSError:
            return None
        except (ValueError, KeyError):
            remove(group)
            return None

    def put(
        original: Callable[..., Any], folder: Any, data: Any, filename: str, *arguments: Any, **options: Any
    ) -> Any:
        if not node.holds(folder.cache_dir) or _is_experimenting():
            return original(folder, data, filename, *arguments, **options)
        path = os.path.join(folder.cache_dir, filename)
        content = data if isinstance(data, bytes) else str(data).encode()
        # A file that is whole stays, as it may be on its way to the broker.
        is_whole = os.path.exists(path) and os.path.getsize(path) >= len(content)
        # Triton builds a launcher's library again when the one that is there does not load on this node.
        if not is_whole or (filename.endswith(".so") and Path(path).read_bytes() != content):
            original(folder, data, filename, *arguments, **options)
            node.activity.touch("saved")
        return path

    wrap(folder_type, "__init__", initialise)
    wrap(folder_type, "get_group", get_group)
    wrap(folder_type, "put", put)
    node.report_calls_of(compiler, "compile")


def _is_experimenting() -> bool:
    """Triton saves a kernel that was overridden by hand under the key of its source."""
    knobs = getattr(sys.modules.get("triton.knobs"), "compilation", None)
    if knobs is not None:
        return bool(knobs.override or knobs.always_compile)
    return "1" in (os.environ.get("TRITON_KERNEL_OVERRIDE"), os.environ.get("TRITON_ALWAYS_COMPILE"))


def complete_the_key(jit: Any, node: Node) -> None:
    """Triton's key has constexpr globals. It lacks `parameters.SCALE`, and a name for a type or a builtin."""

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
