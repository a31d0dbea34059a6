"""Whether `decode` keeps up with 20 MS/s, from a quiet channel to one with no lulls."""

import shutil
import statistics
import time
from functools import partial

from radiobench.speed.tasks import RATE_HZ, busy_channel, decode_all
from radiobench.speed.timing import Bench, Row, Work, judged, markdown, seconds

_MILLIONS, _RUNS = 40, 3
_FRAMES_A_SECOND = (100, 1000, 4000)


def _median_seconds(work: Work) -> tuple[float, float]:
    """Wall time and CPU time."""
    runs = []
    for _ in range(_RUNS):
        start_s, cpu_s = time.perf_counter(), seconds(work)
        runs.append((time.perf_counter() - start_s, cpu_s))
    wall_s, cpu_s = map(statistics.median, zip(*runs, strict=True))
    return wall_s, cpu_s


def measure(bench: Bench) -> list[Row]:
    millions, rows = bench.scaled(_MILLIONS), []
    duration_s = millions * 1e6 / RATE_HZ
    for frames_a_second in _FRAMES_A_SECOND:
        path = busy_channel(bench, millions, frames_a_second)
        for phy in ("wifi-ofdm", None):
            count = round(frames_a_second * duration_s)
            wall_s, cpu_s = _median_seconds(partial(decode_all, path, phy, count))
            rows.append(
                {
                    "frames_a_second": frames_a_second,
                    "phy": phy,
                    "times_real_time": duration_s / wall_s,
                    "cores_needed": cpu_s / duration_s,
                    "met": wall_s <= duration_s,
                }
            )
        shutil.rmtree(path.parent)
    return rows


def table(rows: list[Row]) -> str:
    return markdown(
        ["Frames a second", "Listening for", "× real time", "CPU seconds for each second"],
        (
            [
                f"{row['frames_a_second']:,}",
                f"`{row['phy']}`" if row["phy"] else "Every PHY",
                judged(f"{row['times_real_time']:.2f}", row["met"]),
                f"{row['cores_needed']:.2f}",
            ]
            for row in rows
        ),
    )
