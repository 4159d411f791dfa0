"""Completes the key of torch.compile's graphs, makes its writes atomic, and spares a hit the work of a miss."""

from __future__ import annotations

import os
import pickle
import re
import struct
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

from .node import Node, remove, wrap

COMPILER = "torch"
VARIABLES = ("TORCHINDUCTOR_CACHE_DIR",)

_GRAPH = re.compile(r".*/(fxgraph/\w\w|aotautograd)/\w+/\w+")
_ELF_HEADER = struct.Struct("<40xQ10xHH2x")


def report_tracing(convert_frame: Any, node: Node) -> None:
    node.report_calls_of(convert_frame, "_compile")


def report_lowering(compile_fx: Any, node: Node) -> None:
    """A backward graph is compiled at its first use, outside any tracing."""
    node.report_calls_of(compile_fx, "_compile_fx_inner")


def patch(codecache: Any, node: Node) -> None:
    _complete_the_key(codecache)
    _key_kernels_on_the_compiler(codecache, sys.modules["torch._inductor.cpp_builder"])
    _keep_one_file_for_each_graph(codecache, node)
    _link_atomically(codecache.CppBuilder, node)
    if hasattr(codecache, "_precompile_header"):
        _precompile_only_for_a_miss(codecache, node)
    _remember_working_instruction_sets(codecache, sys.modules["torch._inductor.cpu_vec_isa"], node)


def _complete_the_key(codecache: Any) -> None:
    """A CPU kernel's text holds its number of threads and its vector width, and torch's key has neither."""
    torch = codecache.torch

    def initialise(original: Callable[..., None], details: Any, *arguments: Any, **options: Any) -> None:
        original(details, *arguments, **options)
        tensors = [value for value in details.example_inputs if isinstance(value, torch.Tensor)]
        is_threaded = not tensors or any(tensor.device.type == "cpu" for tensor in tensors)
        details.compile_broker_cpu = (
            (torch.get_num_threads(), torch.get_num_threads() == os.cpu_count()) if is_threaded else None,
            torch.backends.cpu.get_cpu_capability(),
            os.environ.get("ATEN_CPU_CAPABILITY"),
        )

    wrap(codecache.FxGraphHashDetails, "__init__", initialise)


def _key_kernels_on_the_compiler(codecache: Any, builder: Any) -> None:
    """A kernel's key has only the compiler's name, and a job may load another after its node has fetched."""
    version_of, compiler = builder.get_compiler_version_info, builder.get_cpp_compiler

    def write(original: Callable[..., Any], content: Any, extension: str, *arguments: Any, **options: Any) -> Any:
        if extension in ("main.cpp", "optimized.cpp") and "extra" in options:
            options["extra"] += version_of(compiler())
        return original(content, extension, *arguments, **options)

    wrap(codecache, "write", write)


def _keep_one_file_for_each_graph(codecache: Any, node: Node) -> None:
    """Torch names a graph's file by its bytes, which hold a time, so every rank would add one. Its guards name it."""

    def path_of(graph: Any, folder: str) -> str:
        return os.path.join(folder, codecache.sha256_hash(repr(graph.guards_expr).encode()))

    def write(original: Callable[..., None], path: str, content: Any, *arguments: Any, **options: Any) -> None:
        if node.holds(path) and _GRAPH.fullmatch(str(path)):
            path = path_of(pickle.loads(content), os.path.dirname(path))
            if not _is_a_pickle(path):
                remove(path)
            node.add(path, content)
        else:
            original(path, content, *arguments, **options)

    wrap(codecache, "write_atomic", write)
    all_candidates = codecache.GuardedCache.iterate_over_candidates.__func__

    def candidates(cache: Any, local: bool, remote_cache: Any, key: str) -> Iterator[Any]:
        folder = cache._get_tmp_dir_for_key(key)
        for candidate in all_candidates(cache, local, None, key):
            if not node.holds(folder) or node.admits(path_of(candidate[0], folder)):
                yield candidate
        yield from all_candidates(cache, False, remote_cache, key)

    codecache.GuardedCache.iterate_over_candidates = classmethod(candidates)


def _is_a_pickle(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            pickle.load(file)
    except Exception:
        return False
    return True


def _link_atomically(builder_type: Any, node: Node) -> None:
    """Torch loads whatever is at a library's path, so a linker that was killed would fail every later job."""

    def build(original: Callable[..., None], builder: Any) -> None:
        target, command = builder.get_target_file_path(), builder.get_command_line()
        if not node.holds(target) or f"-o {target}" not in command:
            original(builder)
            return
        partial = f"{target}.{os.urandom(8).hex()}.tmp"
        builder.get_command_line = lambda: command.replace(f"-o {target}", f"-o {partial}")
        try:
            with node.activity.compiling():
                original(builder)
                os.replace(partial, target)
                node.activity.touch("saved")
        finally:
            del builder.get_command_line
            remove(partial)

    wrap(builder_type, "build", build)


def _precompile_only_for_a_miss(codecache: Any, node: Node) -> None:
    """Torch precompiles 100 MB of headers on each node, before it looks whether the kernel's library is there."""
    kernel = threading.local()

    def write(original: Callable[..., Any], content: Any, extension: str, *arguments: Any, **options: Any) -> Any:
        key, path = original(content, extension, *arguments, **options)
        if extension == "main.cpp":
            library = path.removesuffix(".cpp") + ".so"
            kernel.is_built = node.holds(library) and _keep_if_whole(library)
        return key, path

    def precompile(original: Callable[..., Any], header: str, *arguments: Any, **options: Any) -> Any:
        # The headers of an ahead-of-time build come with no kernel.
        if getattr(kernel, "is_built", False) and "aoti_include" not in header:
            return None
        return original(header, *arguments, **options)

    wrap(codecache, "write", write)
    wrap(codecache, "_precompile_header", precompile)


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


def _remember_working_instruction_sets(codecache: Any, vector_sets: Any, node: Node) -> None:
    """Torch tries each in a Python of its own, at every start. All that the answer depends on is in the cache's key."""
    fingerprint_of = vector_sets._get_isa_dry_compile_fingerprint

    def check(original: Callable[..., bool], instructions: Any, code: str) -> bool:
        trial = f"{instructions} {instructions.build_macro()} {fingerprint_of(instructions.build_arch_flags())}"
        path = codecache.get_path(codecache.code_hash(code, trial), "works")[2]
        if not node.holds(path):
            return original(instructions, code)
        if not os.path.exists(path):
            if not original(instructions, code):
                return False
            node.add(path, f"{instructions}\n".encode())
        return True

    wrap(vector_sets.VecISA, "check_build", check)
