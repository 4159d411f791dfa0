"""Makes each compiler's cache relocatable, race-free and never wrong.

This file, `compilers` and what those two import keep to the syntax of Python 3.6, so that an old Python can stand down.
"""

import sys
from importlib import import_module

from . import editions
from .report import Report
from .support import OLDEST_PYTHON, why_unsupported


def expect_to_compile(cache: str, project: str, run_folder: str, generation: str) -> None:
    if sys.version_info >= OLDEST_PYTHON:
        from .node import node_of

        node_of(cache, project, run_folder, generation).entries.expect_to_compile()


def start(cache: str, project: str, run_folder: str, generation: str, cache_all: "bool | None") -> None:
    """Takes charge of the Numba that was just imported, or leaves it wholly alone and says why."""
    report = Report(run_folder)
    reason = why_unsupported(cache)
    if reason is None:
        try:
            from .node import node_of
            from .patches import install
            from .patching import whole

            with whole("numba"):
                install(node_of(cache, project, run_folder, generation), cache_all)
            return
        except Exception as error:
            reason = f"this Numba differs from the ones that the hook knows ({error!r})"
    report.say(
        "unsupported",
        f"{reason}, so compiled code is not shared. The program runs as usual; "
        "to share, use a supported Numba and Python or a newer broker-client.",
    )


def adapt(module: object, patch: str, cache: str, project: str, run_folder: str, generation: str) -> bool:
    """Applies `patch`, a function of this package, to a module of a compiler that keeps its own cache.

    If it cannot, it undoes all the patches of that function's file, says why, and returns False.
    """
    if sys.version_info < OLDEST_PYTHON:
        report = Report(run_folder)
        report.say(
            "unsupported",
            f"{why_unsupported(cache)}, so compiled code is not shared. The program runs as usual; use a newer Python.",
        )
        return False
    from .node import node_of
    from .patching import whole

    node = node_of(cache, project, run_folder, generation)
    editions.note_use_of_folders(node.cache, node.report)
    file_name, function_name = patch.split(".")
    patches = import_module("." + file_name, __name__)
    try:
        with whole(file_name):
            getattr(patches, function_name)(module, node)
    except Exception as error:
        node.report.say(
            patches.COMPILER,
            f"this {patches.COMPILER} differs from the ones that the hook knows ({error!r}), so its code is not "
            "shared. The program runs as usual; to share, use a supported version or a newer broker-client.",
        )
        return False
    return True
