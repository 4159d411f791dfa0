"""A throwaway broker on loopback, and simulated nodes."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cost import Cost, adopt_orphans, measure

CHECKOUT = Path(__file__).resolve().parents[4]
BIN = CHECKOUT / "broker-server/target/compile-broker/bin"
JAVA = (
    Path(os.environ["JAVA_HOME"], "bin/java") if os.environ.get("JAVA_HOME") else Path(shutil.which("java") or "java")
)


@dataclass(frozen=True)
class Node:
    variables: dict[str, str]

    def run(self, folder: Path, *command: str, **more_variables: str) -> Cost:
        return measure(list(command), folder, self.variables | more_variables)


@dataclass(frozen=True)
class Testbed:
    root: Path

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.root))

    def project(self, files: dict[str, str]) -> Path:
        folder = self.folder()
        for name, text in files.items():
            (folder / name).write_text(text)
        return folder

    def copy_of(self, source: Path) -> Path:
        return shutil.copytree(source, self.folder() / source.name, ignore=shutil.ignore_patterns("__pycache__"))

    def fresh_node(self) -> Node:
        return Node(
            {
                "PATH": f"{BIN}:{Path(sys.executable).parent}:{os.environ['PATH']}",
                "HOME": str(self.root),
                "COMPILE_BROKER_CONNECTION": str(self.root / "connection.json"),
                "COMPILE_BROKER_JAVA": str(JAVA),
                "COMPILE_BROKER_LOCAL": str(self.folder()),
            }
        )


@contextlib.contextmanager
def running_testbed() -> Iterator[Testbed]:
    with tempfile.TemporaryDirectory(prefix="compile-broker-benchmark.") as root:
        bed = Testbed(Path(root))
        login = bed.fresh_node()
        try:
            subprocess.run(
                ["broker-server", "start", "--listen", "127.0.0.1:0"],
                env=login.variables,
                stdout=subprocess.DEVNULL,
                check=True,
            )
            # Only now, or the broker would be adopted, and waited for.
            adopt_orphans()
            yield bed
        finally:
            subprocess.run(["broker-server", "stop"], env=login.variables, stdout=subprocess.DEVNULL, check=False)
