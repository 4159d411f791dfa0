"""A throwaway broker on loopback, and simulated nodes."""

from __future__ import annotations

import contextlib
import importlib.util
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
JDK = Path(os.environ["JAVA_HOME"], "bin") if os.environ.get("JAVA_HOME") else Path(shutil.which("java") or "").parent
JAVA = next(java for java in (BIN.parent / "lib/java/bin/java", JDK / "java") if java.exists())
NBODY = CHECKOUT / "broker-server/src/test/workloads/numba-nbody"
HEAT = CHECKOUT / "broker-server/src/test/workloads/julia-heat"


@dataclass(frozen=True)
class Broker:
    data: Path
    connection: Path


@dataclass(frozen=True)
class Node:
    variables: dict[str, str]

    def run(self, folder: Path, *command: str, **more_variables: str) -> Cost:
        return measure(list(command), folder, self.variables | more_variables)

    @property
    def local(self) -> Path:
        return Path(self.variables["COMPILE_BROKER_LOCAL"])

    def wipe(self) -> None:
        shutil.rmtree(self.local)


@dataclass(frozen=True)
class Testbed:
    root: Path

    @property
    def broker(self) -> Broker:
        return Broker(self.root / "data", self.root / "connection.json")

    @property
    def plain_broker(self) -> Broker:
        """Another, with --plain-chunks."""
        return Broker(self.root / "plain-data", self.root / "plain.json")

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
                "COMPILE_BROKER_CONNECTION": str(self.broker.connection),
                "COMPILE_BROKER_LOCAL": str(self.folder()),
            }
        )


@contextlib.contextmanager
def running_testbed() -> Iterator[Testbed]:
    with tempfile.TemporaryDirectory(prefix="compile-broker-benchmark.") as root:
        bed = Testbed(Path(root))
        with _running(bed, bed.broker), _running(bed, bed.plain_broker, "--plain-chunks", "127.0.0.1:0"):
            # Only now, or the brokers would be adopted, and waited for.
            adopt_orphans()
            yield bed


@contextlib.contextmanager
def _running(bed: Testbed, broker: Broker, *options: str) -> Iterator[None]:
    variables = bed.fresh_node().variables | {"COMPILE_BROKER_CONNECTION": str(broker.connection)}

    def command(*arguments: str, check: bool) -> None:
        line = ["broker-server", *arguments, "--data", str(broker.data)]
        subprocess.run(line, env=variables, stdout=subprocess.DEVNULL, check=check)

    try:
        command("start", "--listen", "127.0.0.1:0", *options, check=True)
        yield
    finally:
        command("stop", check=False)


def is_installed(package: str) -> bool:
    return importlib.util.find_spec(package) is not None


def find_julia() -> Path | None:
    julia = shutil.which(os.environ.get("COMPILE_BROKER_TEST_JULIA", "julia"))
    if not julia:
        print("\nSkipped Julia: set COMPILE_BROKER_TEST_JULIA to a julia.")
    return Path(julia) if julia else None


def require(condition: bool, expectation: str, *runs: Cost) -> None:
    if not condition:
        raise SystemExit(f"benchmark: {expectation}, but the output was:\n{''.join(run.out for run in runs)}")
