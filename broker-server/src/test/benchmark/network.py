"""A network filesystem between the test cluster's hosts."""

from __future__ import annotations

import contextlib
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cluster import Cluster
from servers import program
from testbed import CHECKOUT

SCRIPT = CHECKOUT / "broker-server/src/test/cluster/moosefs"


@dataclass(frozen=True)
class Network:
    cluster: Cluster

    def folder(self, name: str) -> Path:
        """Only the cluster's hosts see it."""
        folder = self.cluster.root / "network" / name
        self.cluster.run(self.cluster.root, "login", "mkdir", folder)
        return folder

    def forget(self) -> None:
        self.ask("forget")

    def calls(self) -> list[int]:
        return [int(count) for count in self.ask("calls").split()]

    def ask(self, command: str) -> str:
        return subprocess.run(
            [SCRIPT, command, self.cluster.root], stdout=subprocess.PIPE, text=True, check=True
        ).stdout


@contextlib.contextmanager
def running_network(cluster: Cluster) -> Iterator[Network | None]:
    if not (all(map(program, ("mfsmaster", "mfschunkserver", "mfsmount"))) and Path("/dev/fuse").exists()):
        print("\nSkipped the network filesystem: it needs moosefs-master, moosefs-chunkserver and moosefs-client.")
        yield None
        return
    network = Network(cluster)
    try:
        network.ask("up")
        yield network
    finally:
        network.ask("down")
