"""What the broker carries: chunks and claims beside nginx, crowds of clients, and how its time grows with them."""

from __future__ import annotations

import json
import time
from functools import partial
from pathlib import Path

from cost import Cost, medians
from report import Report
from servers import Broker, drive, program, running_broker, running_nginx, running_unencrypted_broker
from testbed import Testbed

ROUNDS = 3
ROUND_SECONDS = 2
IDLE_SECONDS = 20
HOT_CHUNKS = 64
# Several times what the broker keeps in memory or in this spool. Taken in turn, none is there when it is asked for.
COLD_CHUNKS = 512
SPOOL = "--spool-size=128M"

IN_TURN = """
local paths, count = {{ {paths} }}, 0
request = function() count = count + 1; return wrk.format("GET", paths[count % #paths + 1], {headers}) end
"""
# Each claim is another node's, so each is counted as a hit.
CLAIMS = """
local count = 0
request = function()
    count = count + 1
    return wrk.format("POST", "/v1/keys/{key}/claim", {{ Authorization = "Bearer {token}" }},
        '{{"claimant":{{"id":"' .. os.time() .. count .. '","host":"node","job":"7","step":""}},"offer":"build",' ..
        '"patienceMillis":0,"purpose":{{"recipe":"nbody","runtime":"numba","architecture":"haswell-0"}}}}')
end
"""


def serve(bed: Testbed, report: Report) -> None:
    if _lacks_programs("serve"):
        return
    files = bed.folder()
    with running_broker(bed, SPOOL) as broker, running_nginx(bed, files) as nginx:
        published = broker.load("publish", COLD_CHUNKS, files)
        plain, cold = published["hit"]["plainChunks"], published["chunks"]
        plain_url, tls_url = f"http://127.0.0.1:{plain['port']}", f"https://{broker.connection()['address']}"
        token = broker.connection()["token"]
        report.table("Serving 1,000 chunks of 1 MiB")
        for label, chunks, own_url, prefix, its_url, at_least in [
            ("from its spool", cold[:HOT_CHUNKS], plain_url, plain["prefix"], nginx.plain_url, 0.85),
            ("from RocksDB", cold, plain_url, plain["prefix"], nginx.plain_url, 0.5),
            ("from memory, TLS", cold[:HOT_CHUNKS], tls_url, "/v1/chunks/", nginx.tls_url, None),
        ]:
            own = partial(drive, broker, own_url, _in_turn(bed, prefix, chunks, token), per_requests=1000)
            its = partial(drive, nginx, its_url, _in_turn(bed, "/", chunks, token), per_requests=1000)
            own(10)
            baseline, cost = medians(ROUNDS, partial(its, ROUND_SECONDS), partial(own, ROUND_SECONDS))
            report.baseline(f"nginx, {len(chunks)} files, {its_url.partition(':')[0]}", baseline)
            _compare_rates(report, f"The broker, {label}", cost, baseline, at_least)


def claims(bed: Testbed, report: Report) -> None:
    if _lacks_programs("claims"):
        return
    files = bed.folder()
    with running_broker(bed) as broker, running_nginx(bed, files) as nginx:
        published, connection = broker.load("publish", 1, files), broker.connection()
        (files / "hit").write_text(json.dumps(published["hit"]))
        script = _script(bed, CLAIMS.format(key=published["key"], token=connection["token"]))
        own = partial(drive, broker, f"https://{connection['address']}", script, per_requests=100_000)
        its = partial(
            drive, nginx, nginx.tls_url, _in_turn(bed, "/", ["hit"], connection["token"]), per_requests=100_000
        )
        own(15)
        baseline, cost = medians(ROUNDS, partial(its, ROUND_SECONDS), partial(own, ROUND_SECONDS))
    report.table("100,000 claims that hit, over TLS")
    report.baseline("nginx, a file that holds the same reply", baseline)
    _compare_rates(report, "The broker", cost, baseline, at_least=0.6)


def waiters(bed: Testbed, report: Report) -> None:
    report.table("10,000 waiters on one key")
    for transport, start, heap_limit in [("plain", running_unencrypted_broker, 4000), ("tls", running_broker, None)]:
        with start(bed) as broker:
            figures = broker.load("waiters", transport, 10_000, broker.pid)
        name = "TLS" if transport == "tls" else "Plain HTTP"
        report.count(f"{name}: builds", figures["builds"], at_most=1)
        report.count(f"{name}: errors and lost leases", figures["errors"] + figures["lostLeases"], at_most=0)
        report.count(f"{name}: bytes of heap for each", figures["heapBytesEach"], at_most=heap_limit)
        report.count(f"{name}: ms from the commit until all have woken", _ms(figures["wakeSeconds"]), at_most=1000)


def storm(bed: Testbed, report: Report) -> None:
    with running_broker(bed) as broker:
        before = broker.cpu_seconds()
        figures = broker.load("storm", 2000, 2)
        cost = Cost(figures["seconds"], broker.cpu_seconds() - before, broker.peak_bytes(), "")
    report.table("2,000 new TLS clients at once, then 2 MiB for each")
    report.baseline("A broker that has just started, in 512 MB of heap", cost)
    report.count("Errors", figures["errors"], at_most=0)
    report.count("Lost leases", figures["lostLeases"], at_most=0)
    report.count("Requests that were told to retry", figures["busyReplies"], at_most=None)
    report.count("ms that the slowest heartbeat took", _ms(figures["slowestHeartbeatSeconds"]), at_most=None)


def quiet(bed: Testbed, report: Report) -> None:
    report.table("A broker with nothing to do")
    with running_broker(bed) as broker:
        _report_idle(report, "New", broker)
        broker.load("storm", 200, 2)
        _report_idle(report, "After 200 clients", broker)
        broker.load("publish", COLD_CHUNKS, bed.folder())
        _report_idle(report, f"After {COLD_CHUNKS} MiB of uploads", broker)


def _report_idle(report: Report, label: str, broker: Broker) -> None:
    time.sleep(IDLE_SECONDS)
    before = broker.cpu_seconds()
    time.sleep(IDLE_SECONDS)
    report.count(f"{label}: ms of CPU a second", _ms((broker.cpu_seconds() - before) / IDLE_SECONDS), at_most=10)
    report.count(f"{label}: resident MB", broker.status("VmRSS") * 1024 // 10**6, at_most=150)
    report.count(f"{label}: threads", broker.status("Threads"), at_most=40)


def growth(bed: Testbed, report: Report) -> None:
    """Each size has a new broker."""

    def artifacts(count: int) -> Cost:
        with running_broker(bed) as broker:
            before = _settled_cpu_seconds(broker)
            seconds = broker.load("artifacts", count)["seconds"]
            return Cost(seconds, _settled_cpu_seconds(broker) - before, broker.peak_bytes(), "")

    def parked(count: int) -> Cost:
        with running_unencrypted_broker(bed) as broker:
            before = _settled_cpu_seconds(broker)
            figures = broker.load("waiters", "plain", count, broker.pid)
            seconds = figures["parkSeconds"] + figures["wakeSeconds"]
            return Cost(seconds, _settled_cpu_seconds(broker) - before, broker.peak_bytes(), "")

    report.table("Ten times as many, on the broker")
    for what, trial in [("artifacts published, hit and listed", artifacts), ("waiters parked and woken", parked)]:
        few, many = trial(1000), trial(10_000)
        report.baseline(f"1,000 {what}", few)
        report.wall_ratio(f"10,000 {what}", many, few, at_most=12)


def _compare_rates(report: Report, label: str, cost: Cost, baseline: Cost, at_least: float | None) -> None:
    report.figure(label, baseline.cpu_seconds / cost.cpu_seconds, "x per CPU", at_least=at_least, cost=cost)


def _settled_cpu_seconds(broker: Broker) -> float:
    """Once it has done what it put off, or after a minute."""
    last = broker.cpu_seconds()
    for _ in range(120):
        time.sleep(0.5)
        last, earlier = broker.cpu_seconds(), last
        if last - earlier < 0.03:
            break
    return last


def _in_turn(bed: Testbed, prefix: str, names: list[str], token: str) -> Path:
    paths = ", ".join(f'"{prefix}{name}"' for name in names)
    return _script(bed, IN_TURN.format(paths=paths, headers=f'{{ Authorization = "Bearer {token}" }}'))


def _script(bed: Testbed, text: str) -> Path:
    return bed.project({"wrk.lua": text}) / "wrk.lua"


def _ms(seconds: float) -> int:
    return round(seconds * 1000)


def _lacks_programs(section: str) -> bool:
    missing = [name for name in ("nginx", "wrk", "openssl") if program(name) is None]
    if missing:
        print(f"\nSkipped {section}: install {' and '.join(missing)}.")
    return bool(missing)
