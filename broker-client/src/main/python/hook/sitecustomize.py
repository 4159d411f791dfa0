"""Installs the hook when the program imports a compiler, and runs the user's own sitecustomize.

Every Python of a job or a shell runs this file, often with no byte code for it. So it is short, and keeps to the syntax
of 3.6 and to modules that are already loaded.
"""

import _thread
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

_HERE = os.path.dirname(os.path.abspath(__file__))
_ATTACH = "compile_broker_attach"
_SITE = "lib/python/site"
# A compiler's variables have to be set before any of these is imported.
_COMPILERS = (
    "numba,jax,jaxlib,torch,triton,cupy,pycuda,cuda.bindings,Cython.Build.Inline,pyximport,pytensor,brian2,dolfinx,"
    "pyopencl,warp,deep_gemm,flashinfer,occa"
)


class _Watcher:
    """An import finder that finds nothing itself, and calls the hook before and after a compiler is imported."""

    def __init__(self) -> None:
        # Read now: the program may change all of them before it imports a compiler.
        self._start = dict(os.environ), os.getcwd(), getattr(sys, "argv", [""])[0]
        self._names = {*_COMPILERS.split(","), *os.environ.get("COMPILE_BROKER_HOOK_MODULES", "").split(",")}
        self._searching: set[str] = set()
        self._lock = _thread.RLock()
        self._compilers: Any = None

    def start(self) -> None:
        sys.meta_path.insert(0, self)
        # A .pth file may have imported one. After a crash, any program that this one starts needs other variables.
        cache = os.environ.get("COMPILE_BROKER_CACHE")
        if (self._names & set(sys.modules) or (cache and os.path.exists(cache + "/crashed"))) and self._hook():
            for name in self._names & set(sys.modules):
                self._compilers.imported(sys.modules[name])

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        # A namespace package runs no code, so the first of its modules stands for it.
        is_wanted = name in self._names or (self._compilers is None and name.partition(".")[0] in self._names)
        if not is_wanted or name in self._searching:
            return None
        from importlib.util import find_spec

        self._searching.add(name)
        try:
            spec = find_spec(name)
        finally:
            self._searching.discard(name)
        if spec is not None and spec.origin and hasattr(spec.loader, "exec_module"):
            self._watch(name, spec.loader)
        return spec

    def _watch(self, name: str, loader: "Any") -> None:
        """Many programs only ask whether a compiler is installed, so nothing happens until it runs."""
        execute = loader.exec_module

        def exec_module(module: "ModuleType") -> None:
            hook = module.__name__ == name and self._hook()
            if hook:
                hook.execute(module, execute)
            else:
                execute(module)

        loader.exec_module = exec_module

    def _hook(self) -> "Any":
        with self._lock:
            if self._compilers is None:
                self._compilers = False
                # A run's copy goes with the run, which this process may outlive.
                install = self._start[0].get("COMPILE_BROKER_HOOK_CLIENT", "").replace("bin/broker-client", _SITE)
                try:
                    self._compilers = _load(_find(_ATTACH, [_HERE, install or _HERE])).start(*self._start) or False
                except Exception as error:
                    if sys.stderr is not None:
                        sys.stderr.write(
                            f"broker-client: the hook in {_HERE} cannot load ({error!r}), so nothing is shared. "
                            "Run `broker-client clean` on this node.\n"
                        )
                self._names = {*self._names, *self._compilers.modules()} if self._compilers else set()
            return self._compilers


def _report_the_start() -> None:
    """Shows the launcher that the hook was loaded. A longer report shows that already."""
    file = os.open(os.environ["COMPILE_BROKER_HOOK_RUN"] + "/report", os.O_WRONLY | os.O_APPEND)
    try:
        if os.fstat(file).st_size < 512:
            os.write(file, b"hook\n")
    finally:
        os.close(file)


def _note_what_is_opened() -> None:
    """For a staged Python."""
    copy = os.environ["COMPILE_BROKER_HOOK_COPY"]
    spec = _find("compile_broker_opened", [_HERE])
    if spec:
        _load(spec).start(copy, os.environ["COMPILE_BROKER_HOOK_RUN"])


def _find(name: str, folders: "list[str]") -> "Any":
    return sys.modules["_frozen_importlib_external"].PathFinder.find_spec(name, folders)


def _load(spec: "Any") -> "Any":
    """importlib.util has the same function, but takes longer to import than this whole file."""
    module = sys.modules[spec.name] = sys.modules["_frozen_importlib"].module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _run_next_sitecustomize() -> None:
    """Runs the module that this one hides. Python reports its errors, as it would without the hook."""
    # The install's folder is there for other nodes, and each import would look into it.
    for folder in [folder for folder in sys.path if folder != _HERE and folder.endswith(_SITE)]:
        if os.path.exists(f"{folder}/{_ATTACH}.py"):
            sys.path.remove(folder)
    spec = _HERE in sys.path and _find("sitecustomize", sys.path[sys.path.index(_HERE) + 1 :])
    if spec and spec.origin not in (None, "namespace"):
        _load(spec)


# Another copy of this file may be next on the path, and the user's sitecustomize may chain back to this one.
_loaded = vars(sys).setdefault("_compile_broker_loaded", [])
_loaded.append((__name__, _HERE))
if len(_loaded) == 1:
    try:
        _Watcher().start()
        _report_the_start()
        _note_what_is_opened()
    except (OSError, KeyError):  # The working directory is gone, no launcher listens, or nothing is staged.
        pass
# The .pth file loads it under another name.
if __name__ == "sitecustomize" and _loaded.count((__name__, _HERE)) == 1:
    _run_next_sitecustomize()
