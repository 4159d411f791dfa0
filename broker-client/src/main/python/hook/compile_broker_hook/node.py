"""What the patches for each compiler know of this node."""

from __future__ import annotations

import functools
import os
from contextlib import suppress

from . import arrival
from .entries import Entries
from .report import Report


class Node:
    """The first use of `cache` or `entries` waits for the fetch."""

    def __init__(self, root: str, project: str, run_folder: str, generation: str) -> None:
        self.root = root  # The cache's own folder, which holds its editions.
        self.project = project
        self.report = Report(run_folder)
        self._run_folder = run_folder
        self._generation = generation
        self._admitted: set[str] = set()

    @functools.cached_property
    def cache(self) -> str:
        """The edition that is in use. Empty if none may be."""
        return arrival.await_edition(self.root, self._run_folder)

    @functools.cached_property
    def entries(self) -> Entries:
        return Entries(self.cache or self.root, self._run_folder, self.report)

    def holds(self, path: object) -> bool:
        """False where the program has pointed its compiler at a folder of its own."""
        return os.path.abspath(str(path)).startswith(self.cache + os.sep)

    def admits(self, path: str) -> bool:
        """Whether a file is in the generation that all ranks of the step see, or they have compiled it together."""
        name = os.path.relpath(path, self.root)
        if self._generation and name not in self._admitted:
            with suppress(OSError), open(self._generation, encoding="utf-8") as names:
                self._admitted = set(names.read().splitlines())
        return not self._generation or name in self._admitted

    def admit(self, path: str) -> None:
        """For a file that all ranks have just compiled together. What a rank made alone, other nodes may lack."""
        if not self.admits(path):
            with suppress(OSError), open(self._generation, "a", encoding="utf-8") as names:
                names.write(os.path.relpath(path, self.root) + "\n")

    def add(self, path: str, content: bytes) -> bool:
        """Adds a whole file, or returns False. It never replaces one, which may be on its way to the broker."""
        temporary = os.path.join(os.path.dirname(path), f".{os.urandom(8).hex()}.tmp")
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(temporary, "xb") as file:
                file.write(content)
            if not os.path.exists(path):
                os.replace(temporary, path)
            return True
        except OSError as error:
            self.report.say("unsaved", f"compiled code cannot be saved ({error}), so it is compiled again next time.")
            return False
        finally:
            remove(temporary)


@functools.cache
def node_of(root: str, project: str, run_folder: str, generation: str) -> Node:
    return Node(root, project, run_folder, generation)


def remove(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)
