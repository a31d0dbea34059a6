"""Each feature through Python, the command and REST, on an input and on one ten times as large."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import httpx
import psutil

from radiobench.service import running_service
from radiobench.speed.tasks import FEATURES, Feature, Task
from radiobench.speed.timing import (
    RADIOMASTER,
    Bench,
    Row,
    Work,
    allocated_mb,
    figure,
    judged,
    markdown,
    paired_seconds,
    run_command,
)

_FACTOR, _MOST_GROWTH = 10, 12
_MEMORY_SLACK, _MEMORY_SLACK_MB = 1.1, 1
"""The allocator's placing of one large array moves a peak by this much."""
_Costs = dict[str, tuple[Sequence[float], Sequence[float | None]]]
"""CPU seconds and peak MB, for the small input and the large, by the way in."""


def _costs(small: Task, large: Task, client: httpx.Client, server: psutil.Process) -> _Costs:
    def post(rest: Callable[[httpx.Client], httpx.Response]) -> Work:
        return lambda: rest(client).raise_for_status()

    costs: _Costs = {}
    if small.python and large.python:
        calls = small.python, large.python
        held_mb = [None if small.command else allocated_mb(call) for call in calls]
        costs["Python"] = paired_seconds(*calls, _FACTOR), held_mb
    if small.command and large.command:
        runs = [run_command([*RADIOMASTER, *each()]) for each in (small.command, large.command)]
        costs["Command"] = [run.cpu_s for run in runs], [run.peak_mb for run in runs]
    if small.rest and large.rest:
        cpu_s = paired_seconds(
            post(small.rest), post(large.rest), _FACTOR, lambda: sum(server.cpu_times()[:2])
        )
        costs["REST"] = cpu_s, [None, None]
    return costs


def _rows(
    feature: Feature, bench: Bench, measure_: Callable[[Task, Task], _Costs]
) -> Iterator[Row]:
    size = bench.scaled(feature.size)
    costs = measure_(feature.prepare(bench, size), feature.prepare(bench, _FACTOR * size))
    for way, ((small_s, large_s), (small_mb, large_mb)) in costs.items():
        is_flat = (large_mb or 0) <= _MEMORY_SLACK * (small_mb or 0) + _MEMORY_SLACK_MB
        yield {
            "feature": feature.title,
            "input": f"{size:,} {feature.unit}",
            "way": way,
            "cpu_s": [small_s, large_s],
            "growth": large_s / small_s,
            "growth_met": large_s <= _MOST_GROWTH * small_s,
            "peak_mb": [small_mb, large_mb],
            "streams": feature.streams,
            "memory_met": is_flat or not feature.streams,
        }


def _warm_up(task: Task, client: httpx.Client) -> None:
    if task.python:
        task.python()
    if task.rest:
        task.rest(client)


def measure(bench: Bench) -> list[Row]:
    rows: list[Row] = []
    with (
        running_service(bench.new_folder()) as (address, process_id),
        httpx.Client(base_url=address, timeout=300, trust_env=False) as client,
    ):
        costs = partial(_costs, client=client, server=psutil.Process(process_id))
        for feature in FEATURES:
            own = Bench(bench.new_folder(), bench.scale, int(bench.rng.integers(1 << 32)))
            _warm_up(feature.prepare(own, max(own.scaled(feature.size) // 4, 1)), client)
            rows += _rows(feature, own, costs)
            shutil.rmtree(own.folder)
    return rows


def table(rows: list[Row]) -> str:
    def cells(row: Row, before: Row) -> list[str]:
        is_new = row["feature"] != before.get("feature")
        small_mb, large_mb = map(figure, row["peak_mb"])
        return [
            row["feature"] + " (streams)" * row["streams"] if is_new else "",
            row["input"] if is_new else "",
            row["way"],
            *map(figure, row["cpu_s"]),
            judged(f"{row['growth']:.1f}", row["growth_met"]),
            small_mb,
            judged(large_mb, row["memory_met"]),
        ]

    head = ["Feature", "Input", "Through", "CPU s", "At 10×", "Growth", "Peak MB", "At 10×"]
    return markdown(head, map(cells, rows, [{}, *rows]))
