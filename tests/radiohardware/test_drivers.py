"""What reaches each virtual radio through its real driver."""

import numpy as np
import pytest
from benches import RADIOS, bench
from needs import shared

every_radio = pytest.mark.parametrize("radio", RADIOS)
GAINS_DB = {"uhd": 40, "iio": -20, "matlab-pluto": -20, "matlab-usrp": 40, "soapy": 20}
SIGNALS = {
    "ble": ("BLE advert named Kiwi on channel 38 every 120 ms", "name", [2426e6], 0.12),
    "ble-3": (
        "BLE advert named Kiwi on 37, 38 and 39 every 400 ms",
        "name",
        [2402e6, 2426e6, 2480e6],
        0.4,
    ),
    "11b": (
        "802.11b beacon, SSID Kiwi, 11 Mb/s, channel 1, every 40 TU",
        "ssid",
        [2412e6],
        0.04096,
    ),
    "11g": (
        "802.11g beacon, SSID Kiwi, 24 Mb/s, channel 11, every 40 TU",
        "ssid",
        [2462e6],
        0.04096,
    ),
}
HOST_JITTER_S = 0.08


def ran(on, *arguments):
    """A busy test machine may make a burst late; the script then says so and exits with 1."""
    status, output = on.run(*arguments)
    assert "error" not in output.lower(), output
    assert (status == 0) == ("; 0 underruns, 0 late bursts" in output), output
    return status == 0


@every_radio
@pytest.mark.parametrize("signal", SIGNALS)
def test_the_asked_packets_arrive_at_the_asked_frequency_gain_and_time(radio, signal):
    request, field, centers_hz, period_s = SIGNALS[signal]
    with bench(f"{request}, {RADIOS[radio]}, gain {GAINS_DB[radio]} dB") as on:
        # Late bursts are the machine's doing, so the schedule is judged on a run without any.
        for _ in range(5):
            for file in on.folder.iterdir():
                file.unlink()
            if ran(on, "--duration", str(2.9 * period_s)):
                break
        heard, emissions = on.heard, on.recording.emissions
        assert on.is_silent
    assert {
        (frame["fields"][field], frame["checksum_ok"], frame["gain_db"]) for frame in heard
    } == {("Kiwi", True, GAINS_DB[radio])}
    events = len(heard) // len(centers_hz)
    assert events >= 3
    assert [frame["center_hz"] for frame in heard] == centers_hz * events
    assert {emission.frequency_hz for emission in emissions} == set(centers_hz)

    starts_s = [frame["time_s"] for frame in heard[:: len(centers_hz)]]
    if emissions[0].repeats:  # The period must hold across the buffer's seam too.
        starts_s.append(emissions[0].samples.size / emissions[0].sample_rate_hz)
    delays_s = np.diff(starts_s) - period_s
    slack_s = HOST_JITTER_S if len(centers_hz) > 1 and radio != "uhd" else 2e-6
    if field == "name":
        assert -slack_s <= delays_s.min() and delays_s.max() <= 0.01 + slack_s
        assert np.ptp(delays_s) > 0
    else:
        assert np.abs(delays_s).max() <= slack_s
        assert [frame["fields"]["sequence_number"] for frame in heard[:3]] == [0, 1, 2]
        assert [frame["fields"]["timestamp_us"] for frame in heard[:3]] == [0, 40960, 81920]


@every_radio
def test_a_count_of_test_packets_is_exact_and_keeps_the_standard_spacing(radio):
    with bench(f"BLE Direct Test Mode packets on channel 17, {RADIOS[radio]}") as on:
        on_time = ran(on, "--count", "50")
        times_s = [frame["time_s"] for frame in on.heard]
    assert len(times_s) == 50
    assert np.median(np.diff(times_s)) == pytest.approx(625e-6, abs=1e-6)
    assert not on_time or np.diff(times_s) == pytest.approx(625e-6, abs=1e-6)


@pytest.mark.parametrize("radio", ["iio", "matlab-pluto"])
def test_a_period_too_long_for_the_plutos_buffer_is_timed_by_the_host(radio):
    with bench(f"802.11g beacon every 300 TU, {RADIOS[radio]}") as on:
        ran(on, "--count", "3")
        assert np.diff([frame["time_s"] for frame in on.heard]) == pytest.approx(
            [0.3072] * 2, abs=HOST_JITTER_S
        )


@pytest.mark.parametrize(
    "request_",
    [
        "802.11b beacon, N210",
        "802.11n data frames on an X310 with MATLAB",
        "Zigbee frame on the LimeSDR",
        "802.11a beacon, Pluto as AD9364",
        "BLE coded PHY advert, Pluto",
    ],
)
def test_the_other_radios_run_too(request_):
    with bench(request_) as on:
        ran(on, "--count", "2")
        assert {frame["hex"] for frame in on.heard} >= {
            packet.octets.hex() for packet in on.spec.signal.event(0)[0]
        }


def test_the_virtual_pluto_also_serves_a_real_ones_description():
    with bench(
        "BLE beacon at 2 MS/s, Pluto, gain -7 dB", pluto_xml=shared("hardware/pluto.xml")
    ) as on:
        assert ran(on, "--duration", "0.1")
        assert {(frame["center_hz"], frame["gain_db"]) for frame in on.heard} == {(2402e6, -7)}
        assert on.is_silent


def test_a_crystal_correction_moves_the_tuning():
    with bench("BLE beacon on channel 37, Pluto, ppm correction 20") as on:
        assert ran(on, "--duration", "0.1")
        assert on.recording.state["frequency_hz"] == pytest.approx(2402e6 - 48040, abs=2)


@pytest.mark.parametrize("radio", ["uhd", "soapy"])
def test_underruns_are_reported(radio):
    with bench(f"BLE Direct Test Mode packets, {RADIOS[radio]}", fault="underrun") as on:
        status, output = on.run("--count", "5")
    assert status == 1
    assert "Sent 5 packets" in output and " 0 underruns" not in output
