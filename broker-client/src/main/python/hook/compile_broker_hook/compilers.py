"""Patches each compiler as the program imports it."""

import os
import sys
from contextlib import suppress

from . import adapt, arrival, collector, editions, expect_to_compile, precompiled, start
from .report import Report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

# For each runtime, the modules that are patched as soon as they are imported, and the hook's function that does it.
_PATCHES = {
    "numba": {"numba": "start"},
    "jax": {"jax._src.compiler": "jax_cache.patch", "jax._src.xla_transform": "jax_cache.notice_passes"},
    "torch": {
        "torch._dynamo.package": "inductor_cache.keep_packages",
        "torch._functorch._aot_autograd.autograd_cache": "inductor_cache.keep_autograd_entries",
        "torch._inductor.codecache": "inductor_cache.patch",
        "torch._inductor.compile_fx": "inductor_cache.follow_compilations",
        "torch.utils.cpp_extension": "torch_extensions.patch",
    },
    "triton": {
        "triton.compiler.compiler": "triton_cache.patch",
        "triton.runtime.build": "triton_cache.patch_launchers",
    },
    "cython": {"Cython.Build.Inline": "cython_inline.patch", "pyximport.pyximport": "cython_imports.patch"},
    "pytensor": {
        "pytensor.configparser": "pytensor_modules.keep_folder",
        "pytensor.link.c.cmodule": "pytensor_modules.patch",
        "pytensor.link.numba.cache": "pytensor_graphs.patch",
    },
    "brian2": {"brian2.codegen.runtime.cython_rt.extension_manager": "brian2_cache.patch"},
    "fenicsx": {"dolfinx.jit": "fenicsx_cache.patch"},
    "pyopencl": {"pyopencl.cache": "pyopencl_cache.patch"},
}
# The variable that leads a compiler to the cache, for each file of patches that it must not be there without.
_VARIABLES = {
    "jax_cache": "JAX_COMPILATION_CACHE_DIR",
    "inductor_cache": "TORCHINDUCTOR_CACHE_DIR",
    "torch_extensions": "TORCH_EXTENSIONS_DIR",
    "triton_cache": "TRITON_CACHE_DIR",
}
# Torch and Triton are not among them: an optimiser imports both their compilers, and compiles nothing.
_IMPORTED_TO_COMPILE = ("numba", "jax._src.compiler")
# The others may read their variables, or their folders, as they are imported.
_IMPORTED_DURING_THE_FETCH = ("numba", "torch")


class Compilers:
    """Raises only what an import does. `variables` and `folder` are the process's as it started, or as it attached."""

    def __init__(self, variables: "dict[str, str]", folder: str) -> None:
        def path_in(variable: str) -> str:
            value = variables.get("COMPILE_BROKER_" + variable)
            return os.path.normpath(os.path.join(folder, value)) if value else ""

        self._cache = path_in("CACHE")
        self._project = path_in("HOOK_PROJECT")
        self._run_folder = path_in("HOOK_RUN")
        self._generation = path_in("HOOK_GENERATION")
        self._cache_all = {"1": True, "0": False}.get(variables.get("COMPILE_BROKER_HOOK_CACHE_ALL", ""))
        runtimes = variables.get("COMPILE_BROKER_HOOK_RUNTIMES", "numba").split("+")
        self._patches = {module: patch for name in runtimes for module, patch in _PATCHES.get(name, {}).items()}
        self._some_have_only_a_folder = bool(set(runtimes) - set(_PATCHES))
        self._has_the_cache = False
        precompiled.load_from(self._cache)
        if not arrival.is_pending(self._run_folder) or os.path.exists(os.path.join(self._cache, "crashed")):
            self._await_the_cache()

    def modules(self) -> "list[str]":
        return list(self._patches)

    def execute(self, module: "ModuleType", run_its_code: "Callable[[ModuleType], None]") -> None:
        self.importing(module.__name__)
        with collector.paused():
            run_its_code(module)
            self.imported(module)

    def importing(self, name: str) -> None:
        """An earlier release's sitecustomize calls this and `imported`, in a job that has outlived an upgrade."""
        if name not in _IMPORTED_DURING_THE_FETCH:
            self._await_the_cache()
        self._expect_to_compile(name)

    def imported(self, module: "ModuleType") -> None:
        if module.__name__ != "numba":  # Its patches wait when they first need an entry.
            self._await_the_cache()
        self._expect_to_compile(module.__name__)
        patch = self._patches.pop(module.__name__, None)
        if patch is None:
            return
        try:
            if module.__name__ == "numba":
                start(self._cache, self._project, self._run_folder, self._generation, self._cache_all)
            elif not adapt(module, patch, self._cache, self._project, self._run_folder, self._generation):
                self._stand_down(patch)
        except Exception as error:
            self._stand_down(patch)
            Report(self._run_folder).say(
                "damaged",
                f"the hook in {os.path.dirname(os.path.dirname(__file__))} cannot load ({error!r}), so nothing is "
                "shared. Run `broker-client clean` on this node.",
            )

    def _await_the_cache(self) -> None:
        if self._has_the_cache:
            return
        edition = arrival.await_edition(self._cache, self._run_folder)
        self._has_the_cache = True
        if not edition:
            self._patches = {}
        elif self._some_have_only_a_folder:
            editions.note_use_of_folders(edition, Report(self._run_folder))

    def _expect_to_compile(self, name: str) -> None:
        if name in _IMPORTED_TO_COMPILE and name in self._patches and not arrival.is_pending(self._run_folder):
            with suppress(Exception):  # Installing the patches says what is wrong.
                expect_to_compile(self._cache, self._project, self._run_folder, self._generation)

    def _stand_down(self, patch: str) -> None:
        """Sends a compiler back to its default folder."""
        file = patch.partition(".")[0]
        self._patches = {name: other for name, other in self._patches.items() if other.partition(".")[0] != file}
        variable = _VARIABLES.get(file, "")
        if os.path.abspath(os.environ.get(variable) or "/").startswith(self._cache + os.sep):
            folder = os.environ.pop(variable)
            jax = getattr(sys.modules.get("jax._src.config"), "config", None)  # It has read the variable already.
            if jax is not None and getattr(jax, variable.lower(), None) == folder:
                jax.update(variable.lower(), None)
