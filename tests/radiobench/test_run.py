import csv
import json
from types import SimpleNamespace

import pytest
from radiobench import results
from radiobench.cases.case import LEVELS, Case
from radiobench.files import load_items
from radiobench.judging import period_mismatches
from radiobench.processes import Exit
from radiobench.questions.question import Question
from radiobench.runner import run_items
from radiobench.scoring import score_case
from radiobench.stations import Emulated, failure
from radiobench.systems import RadioMaster

from radiophy.errors import InputError

SETUP = {
    "mode": "emulated",
    "testbed": None,
    "system": "test",
    "model": None,
    "without": [],
    "seed": 0,
}
QUESTIONS = [
    Question(id=f"q{n}", question=f"Question {n}", choices=("x", "y"), answer="AAAB"[n])
    for n in range(4)
]


REQUESTS = [f"--group={group}" for group in (*LEVELS, "W-I", "B-I", "NO")]


class AlwaysA:
    def __init__(self, breaks_at=None):
        self.asked, self.breaks_at = [], breaks_at

    def choose(self, question):
        if question.id == self.breaks_at:
            raise KeyboardInterrupt
        self.asked.append(question.id)
        return "A"


def test_a_slice_of_every_group_passes(radiobench, drivers, tmp_path):
    done = radiobench("run", *REQUESTS, "--limit", 22, "--out", "slice", "--json")

    summary = json.loads(done.stdout)
    misses = [
        row
        for row in json.loads((tmp_path / "slice/results.json").read_text())["cases"]
        if row["cause"]
    ]
    assert not misses
    wanted = {
        "mode": "emulated",
        "count": 22,
        "cpr": 1,
        "hdr": 1,
        "sir": 1,
        "wrong_yet_verified": 0,
    }
    assert {key: summary[key] for key in wanted} == wanted
    assert [part["count"] for part in summary["groups"].values()] == [2] * 11
    assert summary["groups"]["NO"]["refused_rightly"] == 1


def test_outside_questions_go_to_the_wiki(radiobench, jsonl):
    question = {
        "id": "q",
        "question": "On which frequency is BLE advertising channel 38?",
        "choices": ["2404 MHz", "2426 MHz", "2440 MHz"],
        "answer": "B",
        "licence": "none",
    }

    summary = json.loads(radiobench("run", "--questions", jsonl(question), "--json").stdout)

    assert (summary["qaa"], summary["sir"], list(summary["kinds"])) == (1, None, ["outside"])


def test_a_stopped_run_resumes_where_it_was(tmp_path):
    out = tmp_path / "run"
    run_items(QUESTIONS[:2], AlwaysA(), Emulated(), out, SETUP, jobs=1)
    with pytest.raises(KeyboardInterrupt):
        run_items(QUESTIONS, AlwaysA(breaks_at="q2"), Emulated(), out, SETUP, jobs=1)
    with (out / "journal.jsonl").open("a") as journal:
        journal.write('["half a li')

    outcomes = run_items(QUESTIONS, system := AlwaysA(), Emulated(), out, SETUP, jobs=2)

    assert "q2" in system.asked
    assert not {"q0", "q1"} & set(system.asked)
    assert results.summarise(outcomes, SETUP)["qaa"] == 0.75
    assert run_items(QUESTIONS, None, Emulated(), out, SETUP, jobs=2) == outcomes


def test_a_run_mixes_with_no_other_run_and_no_other_files(tmp_path):
    run_items(QUESTIONS, AlwaysA(), Emulated(), tmp_path / "run", SETUP, jobs=1)

    with pytest.raises(InputError, match="mode is emulated, not hardware"):
        run_items(
            QUESTIONS, AlwaysA(), Emulated(), tmp_path / "run", SETUP | {"mode": "hardware"}, 1
        )
    with pytest.raises(InputError, match="not empty"):
        run_items(QUESTIONS, AlwaysA(), Emulated(), tmp_path, SETUP, jobs=1)


def test_outside_text_stays_text_in_the_page_and_the_csv(tmp_path):
    text = "=1+1 <script>alert(1)</script>"
    question = Question(id="q", question=text, choices=("x", "y"), answer="B", category="<b>")
    outcomes = run_items([question], AlwaysA(), Emulated(), out := tmp_path / "run", SETUP, jobs=1)

    results.write_results(out, results.summarise(outcomes, SETUP), outcomes)

    page = (out / "report.html").read_text()
    assert "&lt;script&gt;" in page and "<svg" in page
    assert "<script" not in page and "<b>" not in page
    (row,) = csv.DictReader((out / "results.csv").read_text().splitlines())
    assert (row["text"], row["qaa"], row["mode"]) == (f"'{text}", "0", "emulated")


@pytest.mark.parametrize(
    ("part", "status"), [("wiki", "verified"), ("agent", "verified"), ("emulator", "unchecked")]
)
def test_each_ablation_still_sends_a_plain_request(drivers, part, status):
    expect = {"status": "verified", "centers_hz": [2426e6]}
    case = Case(id="c", request="BLE beacon on channel 38, B210", expect=expect)

    outcome = score_case(case, RadioMaster(without=frozenset({part})), Emulated())

    assert (outcome.status, outcome.sir) == (status, True)


@pytest.mark.parametrize(
    ("unlimited", "ran"),
    [("Sent 4 packets; 0 underruns, 1 late bursts.", True), ("NameError: gain", False)],
)
def test_a_late_host_does_not_make_a_refused_setting_a_bug(tmp_path, unlimited, ran):
    script = SimpleNamespace(rehearse=lambda *_: Exit(1, unlimited))

    seen = failure(script, Exit(1, "error: The radio changed the gain."), tmp_path)

    assert (seen.ran, seen.accepted) == (ran, False)


def test_a_crash_fails_its_case_and_not_the_run():
    system = RadioMaster(execute=lambda *_, **__: 1 / 0)

    outcome = score_case(
        Case(id="c", request="x", expect={"status": "verified"}), system, Emulated()
    )

    assert (outcome.status, outcome.cpr, outcome.wrong_yet_verified) == ("crashed", False, False)


@pytest.mark.parametrize(
    ("phy", "times_ms", "passes"),
    [
        ("ofdm", (0, 102.4, 307.2), True),
        ("ofdm", (0, 100, 200), False),
        ("ofdm", (0, 204.8, 409.6), False),
        ("ofdm", (0, 51.2, 102.4, 204.8), False),
        ("ofdm", (0, 110, 220), False),
        ("ble-1m", (0, 110, 220), True),
        ("ofdm", (0,), False),
    ],
)
def test_a_period_allows_a_lost_packet_and_bles_delay_only(phy, times_ms, passes):
    frames = [{"phy": phy, "center_hz": 1, "time_s": ms / 1000} for ms in times_ms]

    assert (not period_mismatches(0.1024, frames)) == passes


@pytest.mark.parametrize(
    ("kind", "rows", "cause"),
    [
        (Case, [], "empty"),
        (Case, [[1]], "line 1: it is not a JSON object"),
        (
            Case,
            [{"id": "a", "request": "x", "expect": {"status": "verified", "sid": "x"}}],
            "'sid'",
        ),
        (
            Case,
            [{"id": "a", "request": "x", "expect": {"status": "verified", "contains_hex": ["z"]}}],
            "contains_hex",
        ),
        (Case, [{"id": "a", "request": "x", "expect": {"status": "refused"}}] * 2, "2 times"),
        (Question, [{"id": "a", "question": "x", "choices": ["y", "z"], "answer": "C"}], "A, B"),
    ],
)
def test_a_bad_file_names_its_fault(jsonl, kind, rows, cause):
    with pytest.raises(InputError, match=cause):
        load_items(jsonl(*rows), kind)


@pytest.mark.parametrize("arguments", [["--group", "W"], ["--without", "gate"], ["--baseline"]])
def test_wrong_usage_gets_one_line_and_writes_nothing(radiobench, tmp_path, arguments):
    done = radiobench("run", *arguments)

    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert not (tmp_path / "radiobench-runs").exists()
