"""What large artifacts, and those of many files, cost a client."""

from __future__ import annotations

import json
import random
import shutil
import subprocess
from functools import partial
from pathlib import Path

from cost import Cost, medians
from relay import counting_relay
from report import Report
from testbed import CHECKOUT, Broker, Testbed, require

MB = 1_000_000
MACHINE_CODE = CHECKOUT / "broker-server/target/compile-broker/lib/native"


def restore(bed: Testbed, report: Report) -> None:
    for title, tree in (("libraries", _libraries(bed, 300 * MB)), ("random bytes", _noise(bed, 30, 10 * MB))):
        archive = bed.folder() / "tree.tar.zst"
        subprocess.run(["tar", "--zstd", "-C", tree, "-cf", archive, "."], check=True)
        trials = [
            partial(_hit, bed, broker, _published(bed, broker, files))
            for broker in (bed.plain_broker, bed.broker)
            for files in (tree, _noise(bed, 1, 1))
        ]
        tar, plain, plain_start, tls, tls_start = medians(5, partial(_untar, bed, archive), *trials)

        report.table(f"Restoring 300 MB of {title} ({archive.stat().st_size / MB:.0f} MB compressed)")
        report.baseline("`tar --zstd -x`", tar)
        report.cpu_ratio("`fetch` with plain chunks, beyond start-up", plain.beyond(plain_start), tar, at_most=1.3)
        report.cpu_ratio("`fetch` over TLS, beyond start-up", tls.beyond(tls_start), tar)
        shutil.rmtree(tree)


def files(bed: Testbed, report: Report) -> None:
    with counting_relay(bed.broker) as relay:
        through = Broker(bed.broker.data, relay.connection)
        for size in (200, 4000):
            tree = _noise(bed, 20_000, size)
            project = _published(bed, through, tree)
            publishing = relay.take_traffic()
            _hit(bed, through, project)
            fetching = relay.take_traffic()
            (tree / "100/7").write_bytes(random.randbytes(size + 50))
            _published(bed, through, tree)
            changed = relay.take_traffic()

            report.table(f"20,000 files of {size:,} bytes")
            report.count("Requests to publish", publishing.requests, at_most=199)
            report.count("Requests to fetch", fetching.requests, at_most=199)
            percent = 100 * changed.uploaded_bytes / publishing.uploaded_bytes
            report.figure("Uploaded after one file has changed", percent, "%", at_most=5)
            shutil.rmtree(tree)


def tenfold(bed: Testbed, report: Report) -> None:
    for noun, smaller, larger in (
        ("files", (5_000, 1000), (50_000, 1000)),
        ("bytes", (10, 10 * MB), (10, 100 * MB)),
    ):
        report.table(f"Ten times the {noun}")
        costs = []
        for count, size in (smaller, larger):
            tree = _noise(bed, count, size)
            project = _project(bed)
            publish = _client(bed, bed.plain_broker, project, "publish", str(tree))
            shutil.rmtree(tree)
            (hit,) = medians(3, partial(_hit, bed, bed.plain_broker, project))
            costs.append((f"{count:,} files, {count * size // MB:,} MB", publish, hit))
        (few, publish_few, hit_few), (many, publish_many, hit_many) = costs
        for verb, baseline, cost in (("publish", publish_few, publish_many), ("fetch", hit_few, hit_many)):
            report.baseline(f"`{verb}` of {few}", baseline)
            report.wall_ratio(f"`{verb}` of {many}", cost, baseline, at_most=12)
            if noun == "bytes":
                report.figure("Its peak memory", cost.peak_bytes / baseline.peak_bytes, "x", at_most=1.3)


def _noise(bed: Testbed, count: int, size: int) -> Path:
    tree = bed.folder()
    for i in range(count):
        file = tree / str(i // 100) / str(i % 100)
        file.parent.mkdir(exist_ok=True)
        with file.open("wb") as out:
            # In pieces, since a process's peak memory starts as its parent's.
            for start in range(0, size, MB):
                out.write(random.randbytes(min(MB, size - start)))
    return tree


def _libraries(bed: Testbed, total_bytes: int) -> Path:
    """The install's own, as often as needed. Each copy has its byte values swapped anew, so that no chunk repeats."""
    tree = bed.folder()
    while total_bytes > 0:
        for library in sorted(MACHINE_CODE.glob("*/*.so")):
            swap = bytes(random.sample(range(256), 256))
            with library.open("rb") as source, (tree / f"{total_bytes}.so").open("wb") as out:
                while piece := source.read(min(MB, total_bytes)):
                    total_bytes -= out.write(piece.translate(swap))
    return tree


def _project(bed: Testbed) -> Path:
    return bed.project({"broker.toml": 'runtime = "custom"\n', "source": random.randbytes(8).hex()})


def _published(bed: Testbed, broker: Broker, tree: Path) -> Path:
    project = _project(bed)
    _client(bed, broker, project, "publish", str(tree))
    return project


def _hit(bed: Testbed, broker: Broker, project: Path) -> Cost:
    cost = _client(bed, broker, project, "fetch")
    require(json.loads(cost.out)["outcome"] == "hit", "a fresh node should hit", cost)
    return cost


def _client(bed: Testbed, broker: Broker, project: Path, *arguments: str) -> Cost:
    node = bed.fresh_node()
    command = ["broker-client", *arguments, "--strict", "--json"]
    cost = node.run(project, *command, COMPILE_BROKER_CONNECTION=str(broker.connection))
    node.wipe()
    return cost


def _untar(bed: Testbed, archive: Path) -> Cost:
    node = bed.fresh_node()
    cost = node.run(node.local, "tar", "--zstd", "-xf", str(archive))
    node.wipe()
    return cost
