"""JAX writes its entries in place, from process 0 alone, and never replaces one that is damaged."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from typing import Any

from .node import Node, remove, wrap

COMPILER = "JAX"
# JAX has read its variables already, and the client checks each file that it publishes.
VARIABLES = ()


def patch(compiler: Any, node: Node) -> None:
    entries = compiler.compilation_cache
    folder_type = sys.modules["jax._src.lru_cache"].LRUCache

    def get(original: Callable[..., Any], folder: Any, key: str) -> Any:
        if not node.holds(folder.path):
            return original(folder, key)
        path = f"{folder.path}/{key}-cache"
        content = original(folder, key) if node.admits(path) else None
        try:
            if content is not None:
                entries.decompress_executable(content)
        except Exception:  # Each library of compression has its own.
            remove(path)
            return None
        return content

    def put(original: Callable[..., Any], folder: Any, key: str, content: bytes) -> None:
        if node.holds(folder.path):
            node.add(f"{folder.path}/{key}-cache", content)
            return
        node.activity.say(
            "own JAX cache",
            f"the program keeps JAX's cache in {folder.path}, so that is not shared. "
            "To share it, do not set jax_compilation_cache_dir.",
        )
        original(folder, key, content)

    wrap(folder_type, "get", get)
    wrap(folder_type, "put", put)
    loads_too = hasattr(compiler, "backend_compile_and_load")
    node.report_calls_of(compiler, "backend_compile_and_load" if loads_too else "backend_compile")
    _write_from_every_process(compiler, node)


def _write_from_every_process(compiler: Any, node: Node) -> None:
    """Process 0 may be on another node, and never compiles what runs only on another process's devices."""
    signature = inspect.signature(compiler._cache_write)
    for name in ("cache_key", "module_name", "executable", "backend", "compile_time_secs", "host_callbacks"):
        if name not in signature.parameters:
            raise TypeError(f"_cache_write has no {name}")

    def write(original: Callable[..., Any], *arguments: Any, **options: Any) -> None:
        original(*arguments, **options)
        given = signature.bind(*arguments, **options).arguments
        was_skipped = compiler.distributed.global_state.process_id != 0 and not given["host_callbacks"]
        if was_skipped and node.holds(compiler.config.compilation_cache_dir.value):
            entry = [given[name] for name in ("cache_key", "module_name", "executable", "backend")]
            try:
                compiler.compilation_cache.put_executable_and_time(*entry, int(given["compile_time_secs"]))
            except Exception as error:
                node.activity.say("unsaved", f"JAX cannot save {given['module_name']} ({error!r}).")

    wrap(compiler, "_cache_write", write)
