"""The speed benchmark runs and judges rightly. No test holds the product to a time."""

import json
import sys

import pytest
from radiobench.cli import app
from radiobench.sensitivity import WORKS
from radiobench.speed import features, phys, realtime, timing
from radiobench.speed.tasks import FEATURES, Feature, Task
from radiobench.speed.timing import Bench, run_command
from typer.testing import CliRunner

from radiophy.errors import RadioError


def test_every_phy_is_timed_on_frames_that_decode():
    arguments = ["speed", "--only", "phys", "--scale", "0.01", "--json"]
    rows = json.loads(CliRunner().invoke(app, arguments).stdout)["phys"]
    assert [(row["work"], row["decoded"]) for row in rows] == [(work.title, 1) for work in WORKS]
    (ble,) = (row for row in rows if row["work"] == "BLE 1M")
    assert ble["receive"]["target_msps"] == pytest.approx(45 * ble["yardstick_msps"] / 650)
    assert len(phys.table(rows).splitlines()) == 2 + len(WORKS)


def test_real_time_is_judged_on_captures_that_decode_whole(tmp_path):
    rows = realtime.measure(Bench(tmp_path, 0.01, 0))
    assert all(row["met"] == (row["times_real_time"] >= 1) for row in rows)
    assert len(realtime.table(rows).splitlines()) == 2 + 6


@pytest.mark.parametrize("feature", FEATURES, ids=lambda feature: feature.title)
def test_each_feature_does_its_work(feature, tmp_path):
    """Each checks its own result, and raises if that is wrong."""
    feature.prepare(Bench(tmp_path, 1, 0), max(feature.size // 4, 1)).python()


@pytest.mark.parametrize("power,misses", [(1, 0), (2, 2)])
def test_faster_growth_than_the_input_is_marked(power, misses, tmp_path):
    feature = Feature("Sort", 10, "items", lambda bench, size: Task(lambda: size), streams=True)

    def costs(*tasks):
        sizes = [task.python() for task in tasks]
        return {"Python": [[size**each for size in sizes] for each in (power, power - 1)]}

    rows = list(features._rows(feature, Bench(tmp_path, 1, 0), costs))
    assert features.table(rows).count("missed") == misses


@pytest.mark.parametrize("large_cost", [2, 10, 30])
def test_a_pair_is_charged_by_the_call_and_not_for_one_stall(large_cost, monkeypatch):
    monkeypatch.setattr(timing, "_LEAST_SPAN_S", 0)
    spent, stalls = [0], [500]
    found = timing.paired_seconds(
        lambda: spent.append(1),
        lambda: spent.append(large_cost + (stalls.pop() if stalls else 0)),
        10,
        lambda: sum(spent),
    )
    assert found == (1, large_cost)


def test_a_command_is_charged_its_own_memory_and_its_failure_is_told():
    holder = "import time; held = b'x' * 200_000_000; time.sleep(0.3)"
    assert 200 < run_command([sys.executable, "-c", holder]).peak_mb < 260
    with pytest.raises(RadioError, match="out of luck"):
        run_command([sys.executable, "-c", "raise SystemExit('out of' + ' luck')"])
