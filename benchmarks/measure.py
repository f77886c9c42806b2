"""Timing, and the rows of the tables."""

import gc
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

Work = Callable[[], Any]

_SECONDS_EACH, _MOST_SECONDS = 0.4, 3
_MOST_RUNS = 500


@dataclass(frozen=True)
class Ratio:
    work: str
    seconds: float
    peer: str
    peer_seconds: float
    target: float
    # The time of a peer that does only a part of the job.
    floor: float | None = None

    def cells(self) -> list[str]:
        ratio = self.peer_seconds / self.seconds
        return [
            self.work,
            duration(self.seconds),
            f"{self.peer}: {duration(self.peer_seconds)}",
            times(ratio),
            verdict(f"{self.target:g}×", ratio >= self.target),
            f"{duration(self.floor)}, {times(self.floor / self.seconds)}" if self.floor else "",
        ]

    def above(self, floor: Work) -> "Ratio":
        return replace(self, floor=best_time(floor))


@dataclass(frozen=True)
class Limit:
    """A figure that has a ceiling in place of a peer."""

    work: str
    value: float
    unit: str
    most: float | None = None

    def cells(self) -> list[str]:
        target = (
            ""
            if self.most is None
            else verdict(f"under {self.most:,g} {self.unit}", self.value < self.most)
        )
        return [
            self.work,
            f"{self.value:,.{int(self.value < 100) + (self.value < 3)}f} {self.unit}",
            "",
            "",
            target,
            "",
        ]


Row = Ratio | Limit


def verdict(target: str, is_met: bool) -> str:
    return target if is_met else f"**missed:** {target}"


def times(ratio: float) -> str:
    return f"{ratio:.2f}×" if ratio < 2 else f"{ratio:.1f}×" if ratio < 20 else f"{ratio:,.0f}×"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def best_time(work: Work) -> float:
    """The fastest of at least three runs, or of those that start within three seconds."""
    runs: list[float] = []
    gc.collect()
    while len(runs) < _MOST_RUNS and sum(runs) < (
        _MOST_SECONDS if len(runs) < 3 else _SECONDS_EACH
    ):
        start = time.perf_counter()
        work()
        runs.append(time.perf_counter() - start)
    return min(runs)


def against(work: str, ours: Work, peers: Mapping[str, Work], target: float = 2) -> Ratio:
    """Against whichever of the peers is fastest."""
    seconds, name = min((best_time(peer), name) for name, peer in peers.items())
    return Ratio(work, best_time(ours), name, seconds, target)


def read(model: Any) -> tuple[Any, ...]:
    return model.matrix, model.metrics, model.summary


def rows_text(count: int) -> str:
    return f"{count // 10**6}M" if count >= 10**6 else f"{count:,}"
