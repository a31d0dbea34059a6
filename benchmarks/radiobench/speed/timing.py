"""How everything is timed and shown."""

import os
import statistics
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
import scipy.fft

from radiophy.errors import RadioError

Row = dict[str, Any]
Work = Callable[[], object]
Clock = Callable[[], float]
RADIOMASTER = (sys.executable, "-m", "radiomaster")
_LEAST_SPAN_S = 0.2


class Bench:
    """A scratch folder, and the size and seed of the inputs."""

    def __init__(self, folder: Path, scale: float, seed: int) -> None:
        self.folder, self.scale, self.rng = folder, scale, np.random.default_rng(seed)

    def scaled(self, size: int) -> int:
        return max(round(size * self.scale), 1)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))


def seconds(work: Work, clock: Clock = time.process_time) -> float:
    start = clock()
    work()
    return clock() - start


def best_seconds(work: Work) -> float:
    """The better of two medians of three runs, after one to warm up."""
    work()
    return min(statistics.median(seconds(work) for _ in range(3)) for _ in range(2))


def _mean_seconds(work: Work, clock: Clock) -> float:
    """Over enough runs for a coarse clock to see."""
    times_s: list[float] = []
    until = time.perf_counter() + _LEAST_SPAN_S
    while not times_s or time.perf_counter() < until:
        times_s.append(seconds(work, clock))
    return statistics.mean(times_s)


def paired_seconds(
    small: Work, large: Work, factor: int, clock: Clock = time.process_time
) -> tuple[float, float]:
    """One call of each: the least of four turns, taken in the order ABBAABBA.

    A turn of `small` is as many calls as last as long as `large`, up to `factor`, and keeps their
    results. So both meet the same noise, and both need new memory, whose cost is the system's.
    """
    large_s = [_mean_seconds(large, clock)]
    calls = min(max(round(large_s[0] / (seconds(small, clock) + 1e-9)), 1), factor)

    def small_turn_s() -> float:
        return _mean_seconds(lambda: [small() for _ in range(calls)], clock) / calls

    small_s = [small_turn_s(), small_turn_s()]
    large_s += [_mean_seconds(large, clock), _mean_seconds(large, clock)]
    small_s += [small_turn_s(), small_turn_s()]
    return min(small_s), min(*large_s, _mean_seconds(large, clock))


def yardstick_msps() -> float:
    """A fixed transform, which carries figures from one machine to another."""
    block = np.ones((4096, 64), np.complex64)
    transform = partial(scipy.fft.fft, block)
    return 10 * block.size / best_seconds(lambda: [transform().size for _ in range(10)]) / 1e6


def allocated_mb(work: Work) -> float:
    """The most that the call held at once."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float
    """Resident memory, sampled."""


def run_command(command: Sequence[str | Path], settings: Mapping[str, str] = {}) -> Cost:
    # An install has bytecode, so this must be free to write it.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **settings}
    start, before, peak = time.perf_counter(), os.times(), 0
    with (
        tempfile.TemporaryFile("w+") as output,
        psutil.Popen(command, env=environment, stdout=output, stderr=output) as process,
    ):
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        if process.returncode:
            output.seek(0)
            raise RadioError(f"{' '.join(map(str, command))[:200]} failed: {output.read(500)}")
    wall_s, after = time.perf_counter() - start, os.times()
    return Cost(wall_s, sum(after[2:4]) - sum(before[2:4]), peak / 1e6)


def figure(value: float | None) -> str:
    """Two digits, or a whole number."""
    return "" if value is None else f"{value:.0f}" if value >= 9.95 else f"{value:.2g}"


def judged(text: str, is_met: bool) -> str:
    return text if is_met else f"**{text}, missed**"


def markdown(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (head, *rows)]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]])
