"""Installs the hook when the program imports Numba, and runs the user's own sitecustomize.

Every Python of the job runs this file, so it keeps to the syntax of 3.6 and to modules that are already loaded.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

_PACKAGE = "compile_broker_hook"
_HERE = os.path.dirname(os.path.abspath(__file__))


def _folder(variable: str) -> str:
    value = os.environ.get(variable)
    return os.path.abspath(value) if value else ""


class _NumbaWatcher:
    """An import finder that finds nothing itself, and calls the hook once Numba is imported."""

    def __init__(self) -> None:
        # Read now: the program may change its folder or its environment before it imports Numba.
        self._cache = _folder("COMPILE_BROKER_CACHE")
        self._project = _folder("COMPILE_BROKER_HOOK_PROJECT")
        self._activity = _folder("COMPILE_BROKER_HOOK_ACTIVITY")
        self._cache_all = os.environ.get("COMPILE_BROKER_HOOK_CACHE_ALL") == "1"
        self._searching = False

    def start(self) -> None:
        if not self._cache:
            return
        sys.meta_path.insert(0, self)
        if self._activity:
            try:
                os.close(os.open(os.path.join(self._activity, "loaded"), os.O_CREAT | os.O_WRONLY, 0o600))
            except OSError:
                pass
        if "numba" in sys.modules:  # A .pth file imported it.
            self._install()

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name != "numba" or self._searching:
            return None
        from importlib.util import find_spec

        self._searching = True
        try:
            spec = find_spec(name)
        finally:
            self._searching = False
        if spec is not None and spec.origin and hasattr(spec.loader, "exec_module"):
            self._install_after(spec.loader)
        return spec

    def _install_after(self, loader: "Any") -> None:
        execute = loader.exec_module

        def exec_module(module: "ModuleType") -> None:
            execute(module)
            if module.__name__ == "numba":
                self._install()

        loader.exec_module = exec_module

    def _install(self) -> None:
        if _PACKAGE in sys.modules:
            return
        try:
            # Not through sys.path, which the program may have replaced by now.
            package = _load(_find(_PACKAGE, [_HERE]))
            package.start(self._cache, self._project, self._activity, self._cache_all)
        except Exception as error:
            if sys.stderr is not None:
                sys.stderr.write(
                    f"broker-client: the Numba hook in {_HERE} cannot load ({error!r}), so nothing is shared. "
                    "Run `broker-client clean` on this node.\n"
                )


def _find(name: str, folders: "list[str]") -> "ModuleSpec | None":
    from importlib.machinery import PathFinder

    return PathFinder.find_spec(name, folders)


def _load(spec: "Any") -> "Any":
    from importlib.util import module_from_spec

    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _run_next_sitecustomize() -> None:
    """Runs the module that this one hides. Python reports its errors, as it would without the hook."""
    others = [folder for folder in sys.path if not os.path.isdir(os.path.join(folder, _PACKAGE))]
    spec = _find("sitecustomize", others)
    if spec is not None and spec.origin not in (None, "namespace"):
        _load(spec)


# The user's sitecustomize may chain too, and so come back here.
if not getattr(sys, "_compile_broker_started", False):
    vars(sys)["_compile_broker_started"] = True
    try:
        _NumbaWatcher().start()
    except OSError:  # A relative folder, and the working directory is gone.
        pass
    _run_next_sitecustomize()
