"""Prints figures as Markdown tables, and remembers whether a target was missed."""

from __future__ import annotations

import resource

from cost import Cost

WIDTHS = (50, 8, 8, 8, 15, 22)
NO_COST = Cost.of_wall(0)


class Report:
    def __init__(self) -> None:
        self.missed = False

    def table(self, title: str) -> None:
        print()
        _print_row(title, "wall ms", "CPU ms", "peak MiB", "to the baseline", "target")
        print("|" + "|".join("-" * (width + 2) for width in WIDTHS) + "|")

    def baseline(self, label: str, cost: Cost) -> None:
        self._row(label, cost, "baseline", "")

    def added_time(self, label: str, cost: Cost, baseline: Cost, at_most_ms: float | None = None) -> None:
        added_ms = (cost.wall_seconds - baseline.wall_seconds) * 1000
        self._row(label, cost, f"{added_ms:+.1f} ms wall", self._verdict(added_ms, at_most_ms))

    def cpu_ratio(self, label: str, cost: Cost, baseline: Cost, at_most: float | None = None) -> None:
        ratio = cost.cpu_seconds / baseline.cpu_seconds
        self._row(label, cost, f"{ratio:.2f} x CPU", self._verdict(ratio, at_most))

    def wall_ratio(self, label: str, cost: Cost, baseline: Cost, at_most: float | None = None) -> None:
        ratio = cost.wall_seconds / baseline.wall_seconds
        self._row(label, cost, f"{ratio:.2f} x wall", self._verdict(ratio, at_most))

    def speed_up(self, label: str, cost: Cost, baseline: Cost, at_least: float | None = None) -> None:
        times = baseline.wall_seconds / cost.wall_seconds
        self._row(label, cost, f"{times:.1f} x faster", self._verdict(times, at_least=at_least))

    def figure(
        self,
        label: str,
        value: float,
        unit: str,
        at_most: float | None = None,
        at_least: float | None = None,
        cost: Cost = NO_COST,
    ) -> None:
        self._row(label, cost, f"{value:.2f} {unit}", self._verdict(value, at_most, at_least))

    def count(self, label: str, count: int, at_most: int) -> None:
        _print_row(label, "", "", "", str(count), self._verdict(count, at_most))

    def _verdict(self, figure: float, at_most: float | None = None, at_least: float | None = None) -> str:
        if at_most is not None:
            target, met = f"at most {at_most}", figure <= at_most
        elif at_least is not None:
            target, met = f"at least {at_least}", figure >= at_least
        else:
            return ""
        self.missed |= not met
        return f"{target}: {'met' if met else 'MISSED'}"

    def _row(self, label: str, cost: Cost, comparison: str, verdict: str) -> None:
        # A process starts as a copy of this one, which is therefore the least that Linux reports.
        peak = f"{cost.peak_bytes / 2**20:.0f}" if cost.peak_bytes > _own_peak_bytes() else ""
        _print_row(label, _millis(cost.wall_seconds), _millis(cost.cpu_seconds), peak, comparison, verdict)


def _own_peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def _millis(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f}" if seconds else ""


def _print_row(*cells: str) -> None:
    padded = (f"{cell:{align}{width}}" for cell, align, width in zip(cells, "<>>>><", WIDTHS))
    print("| " + " | ".join(padded) + " |", flush=True)
