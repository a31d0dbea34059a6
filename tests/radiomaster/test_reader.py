"""The reader's grammar, one rule at a time."""

import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from radiobench.judging import decode_bundle, mismatches

import radiomaster
from radiomaster.reader import read_request
from radiomaster.reader.jobs import read_job
from radiomaster.reader.vocabulary import load_vocabulary
from radiophy.errors import Question, Refusal

READINGS = {
    "units": [
        ("wifi at 2,437 GHz, 20000 kS/s", {"frequencies_hz": (2437e6,), "sample_rate_hz": 20e6}),
        ("wifi on 2 412 MHz, gain −12,5 dB", {"frequencies_hz": (2412e6,), "gain_db": -12.5}),
        ("BLE twice a second at 0.1 mW", {"period_s": 0.5, "power_dbm": -10}),
        (
            "wifi on channel one forty-nine, gain minus twenty-five dB",
            {"channels": (149,), "gain_db": -25},
        ),
        ("PROTO=BLE INTERVAL_MS=250 CHANNELS=37,39", {"period_s": 0.25, "channels": (37, 39)}),
    ],
    "scope": [
        ("zigbee on 22, not 21", {"channels": (22,)}),
        ("BLE, gain 60 dB... sorry, 45", {"gain_db": 45}),
        ("Wi-Fi channel 6 is crowded, so use 11", {"channels": (11,)}),
        ("Yesterday we used channel 1. Today send Wi-Fi on channel 4", {"channels": (4,)}),
        ("BLE beacon. Our scope samples at 2 GS/s.", {"sample_rate_hz": None}),
        (
            "BLE, never more than -20 dBm, and at most -25 dBm",
            {"max_power_dbm": -25, "power_dbm": None},
        ),
        ("BLE. More than 0,01 mW is forbidden here", {"max_power_dbm": -20, "min_power_dbm": None}),
        ("BLE. Our chip is rated for -15 dBm absolute maximum", {"max_power_dbm": -15}),
        ("BLE. The output must not pass -5 dBm", {"max_power_dbm": -5}),
        ("BLE: the DUT is damaged above -15 dBm", {"max_power_dbm": -15}),
        ("BLE, scannable but not connectable", {"scannable": True, "connectable": False}),
        ("802.11b, the preamble must not be long", {"preamble": "short"}),
    ],
    "implied values": [
        ("BLE on every advertising channel except 38", {"channels": (37, 39)}),
        ("802.11g at the top rate", {"rate_choice": "fastest"}),
        ("BLE, -60 dBm at 3 m", {"received_dbm": -60, "distance_m": 3, "power_dbm": None}),
        ("BLE through two 20 dB attenuators and 3 dB of cable", {"loss_db": 43}),
    ],
    "names": [
        ('wifi, SSID "channel 11", channel 3', {"ssid": "channel 11", "channels": (3,)}),
        ("BLE named Door Sensor 3 on channel 38", {"name": "Door Sensor 3", "channels": (38,)}),
        ("wifi beacon, ssid 'Bob's $(AP)'", {"ssid": "Bob's $(AP)"}),
        (
            '{"protocol": "ble", "name": "a\\"b\\n", "channels": [37, 38]}',
            {"name": 'a"b\n', "channels": (37, 38)},
        ),
    ],
    "statements": [
        ("Boot takes 2 seconds. BLE on 37", {"period_s": None}),
        ("Emulate a tag at 8 MS/s, BLE", {"sample_rate_hz": 8e6}),
        ("Gain 60 was too much. BLE on 37.", {"gain_db": None, "channels": (37,)}),
        ("zigbee 15, payload hi", {"payload": "6869"}),
        ("The B210 will record while the Pluto transmits BLE", {"device": "pluto"}),
        ("BLE. Don't run the B210 at more than -5 dBm", {"device": "b210", "max_power_dbm": -5}),
        ("BLE. No more than a microwatt.", {"max_power_dbm": -30, "power_dbm": None}),
        ("Could somebody whip up an innocuous BLE advert for my thesis?", {"name": None}),
    ],
    "layout and spelling": [
        ("protocol,channel,ssid\nwifi,9,csv-net", {"channels": (9,), "ssid": "csv-net"}),
        ("| Protocol | BLE |\n| Channel | 39 |", {"channels": (39,)}),
        (
            "bluetoth advertisment, chanel 39, intervall 120ms",
            {"channels": (39,), "period_s": 0.12},
        ),
        (
            "Ticket WLAN-5745, room 114, at 10:30: wifi beacon, ch. 7",
            {"channels": (7,), "frequencies_hz": None},
        ),
    ],
}


@pytest.mark.parametrize(
    "request_,expected",
    [case for cases in READINGS.values() for case in cases],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_a_reading(request_, expected):
    reading = read_request(request_)
    assert not reading.doubts
    assert {slot: reading.draft.get(slot) for slot in expected} == expected
    assert all(held.reason for held in reading.draft.values.values())


@pytest.mark.parametrize(
    "request_,about",
    [
        ("wifi on channel 1 and also channel 6, no wait", "no wait"),
        ("BLE beacon with 5 dB noise figure", "5 dB"),
        ("BLE beacon at -20", "-20"),
        ("BLE beacon. The DUT tolerates -20 dBm.", "-20 dBm"),
        ("wifi beacon, foo=3", "foo=3"),
        ("wifi beacon at twice the usual 100 TU", "twice"),
        ("wifi beacon, SSID my lab", "SSID"),
        ("BLE advert for Looper_2 on 38", "Looper"),
        ("iBeacon, tx power -12 dBm", "figure in the beacon"),
        ("802.15.4 frame, PAN 4660", "hex or decimal"),
        ("a Wi-Fi beacon and a BLE advert", "Which protocol"),
        ("send a beacon", "Which protocol"),
        ("BLE on 37, gain 60, sorry, the small box takes 35", "35"),
        ("BLE on 37, gain not to stray from 30 dB", "30 dB"),
        ("BLE on 37. The logger runs at 500 kbit/s.", "500 kbit/s"),
        ("Send a BLE beacon with my RTL-SDR", "only receives"),
    ],
)
def test_what_is_open_to_doubt_is_not_verified(request_, about):
    report = radiomaster.generate(request_).report
    assert report["status"] == "refused" and about in report["message"]


UNACCOUNTED = {
    "BLE at half power": "half",
    "BLE, make it quiet": "quiet",
    "BLE advertising hourly": "hourly",
    "BLE advert advertising the glucose service": "service",
    "BLE advert with a wonky CRC": "wonky",
    "802.11b beacon at the second slowest rate": "second",
    "wifi beacon 20 dB under 0 dBm": "under",
    "wifi channel 6, gain 40. Halve that gain.": "Halve",
    "wifi 802.11g, sorry, b": "sorry",
    "wifi beacon ch6 homelab": "homelab",
    "wifi beacon SSID Free WiFi on channel 6": "name end",
    "Wi-Fi beacons for SSIDs Otter and Beaver": "Beaver",
    'wifi, SSID "otter" in capitals': "capitals",
    "Our AP is on channel 6. Send a Wi-Fi beacon somewhere else.": "keep away",
    "BLE. The real one is connectable but this one mustn't be.": "rule out",
    "BLE, Pluto, gain - 20 dB": "negative",
    "BLE gain -30 dB, no -36 dB": "-36",
}


@pytest.mark.parametrize("request_", UNACCOUNTED)
def test_a_word_of_a_wish_is_never_passed_over(request_):
    with pytest.raises(Question, match=UNACCOUNTED[request_]):
        for doubt in read_request(request_).doubts:
            raise Question(doubt.question)


def test_a_real_refusal_comes_before_a_question_about_a_word():
    report = radiomaster.generate("wifi beacon with a wonky CRC on channel 15").report
    assert "no channel 15" in report["message"] and not report["question"]


VARIED = (Path(__file__).parents[1] / "fixtures/varied_requests.jsonl").read_text("utf-8")
"""Model-labelled requests, written without sight of the reader, which it once got wrong."""


@pytest.mark.parametrize("line", VARIED.splitlines(), ids=range(VARIED.count("\n")))
def test_a_request_in_another_voice(line):
    case = json.loads(line)
    run = radiomaster.generate(case["request"])
    frames = decode_bundle(run.bundle) if run.bundle else []
    assert not mismatches(case["expect"], run.report, frames), case["request"]


@pytest.mark.parametrize(
    "request_,answer,name,value",
    [
        ("send a beacon", "BLE", "pdu", "ADV_NONCONN_IND"),
        ("BLE beacon with 5 dB zorp", "ignore it", "device", "b210"),
        ("BLE beacon, Pluto, wzmocnienie -17 dB", "gain", "gain_db", -17),
        ("BLE advert for Looper_2 on 38", "yes", "name", "Looper_2"),
        ("wifi beacon on the quiet channel", "11", "channel", 11),
        ("wifi beacon, gain 40 dB, gain 50 dB", "gain 45 dB", "gain_db", 45),
    ],
)
def test_an_answer_settles_a_question(request_, answer, name, value):
    assert radiomaster.generate(request_).report["question"]
    report = radiomaster.generate(request_, answers=[answer]).report
    assert {held["name"]: held["value"] for held in report["values"]}.get(name) == value, report[
        "message"
    ]


def test_at_a_terminal_the_question_is_asked():
    ours, theirs = pty.openpty()
    os.write(ours, b"BLE\n")
    command = [sys.executable, "-m", "radiomaster", "send a beacon", "--out", "answered"]
    assert subprocess.run(command, stdin=theirs, stdout=theirs, timeout=120).returncode == 0
    assert b"Which protocol" in os.read(ours, 4096)
    assert radiomaster.verify("answered")["frames"][0]["phy"] == "ble"


PIECES = [
    *sorted(load_vocabulary().words),
    *[
        "37",
        "6",
        "-20",
        "2.4",
        "1e99",
        "0",
        "0x1f",
        "99999999999999999999",
        ",",
        ".",
        ":",
        "=",
        "(",
        ")",
        '"',
        "'",
        "\n",
        "-",
        "--",
    ],
]


@settings(max_examples=400)
@example("", ["advertise", "0x1802", "plus", "a", "name"])
@given(
    st.sampled_from(["BLE", "wifi", "zigbee", "OOK", ""]),
    st.lists(
        st.sampled_from(PIECES) | st.sampled_from(PIECES[-20:]) | st.text(max_size=4), max_size=14
    ),
)
def test_any_text_is_read_or_refused(protocol, pieces):
    try:
        reading, _ = read_job(" ".join([protocol, *pieces]))
    except Refusal as refusal:
        assert str(refusal)
    else:
        assert reading.protocol
