"""How labs word test signals, custom frames, impairments, sweeps and link budgets."""

import pytest

import radiomaster
from radiomaster.reader.jobs import read_job

WORDINGS = {
    "Manchester OOK, 868.35 MHz, 500 us half bit, IEEE convention, bits 0xC3A5": {
        "line_code": "manchester-ieee"
    },
    "FSK frame, 868.3 MHz, 9600 bps, ±25 kHz, synchronisation word 7696, CRC-8/NRSC-5": {
        "deviation_hz": 25e3,
        "sync_word": "7696",
        "crc": "CRC-8/NRSC-5",
    },
    "FSK sensor, 868.3 MHz, 58 us per bit, payload 24 5C, two repeats": {"repeats": 2},
    "lora, 868.1, the widest bandwidth, CR 4:7, preamble=12 sync=0x34": {
        "frequencies_hz": (868.1e6,),
        "bandwidth_hz": 500e3,
        "coding_rate": "4/7",
        "sync_word": 0x34,
    },
    "Five LoRaWAN uplinks, EU868, counter starting at 200": {"count": 5, "frame_counter": 200},
    "BLE on 37, and the carrier is 75 kHz too low": {"frequency_offset_hz": -75e3},
    "Pulsed CW on 2460 MHz, 1 ms on, 9 ms off": {"burst_s": 1e-3, "period_s": 0.01},
    "sweep BLE start=-70dBm stop=-80dBm step=5dB packets=10 attenuator=40dB pause=2s": {
        "levels_dbm": (-70, -75, -80),
        "count": 10,
        "pause_s": 2,
        "period_s": None,
    },
    "BLE level sweep from -50 dBm until -70 dBm, step is 10 dB, attenuator 30 dB": {
        "levels_dbm": (-50, -60, -70)
    },
    "The datasheet claims -97 dBm. BLE adverts on channel 37.": {"tx_power_level_dbm": None},
    "Our rice cooker needs a Wi-Fi 5 GHz beacon": {"fading": None, "standard": None, "band": "5"},
}


@pytest.mark.parametrize("request_", WORDINGS)
def test_a_wording_gives_its_values(request_):
    reading, _ = read_job(request_)
    assert not reading.doubts
    assert {slot: reading.draft.get(slot) for slot in WORDINGS[request_]} == WORDINGS[request_]


def test_a_loss_with_no_distance_still_sets_the_least_power():
    report = radiomaster.generate("BLE, path loss 78 dB, receiver sensitivity -80 dBm").report
    assert report["radio"]["estimated_power_dbm"] >= -2


def test_a_shortened_name_has_its_own_type():
    (frame, *_) = radiomaster.generate("BLE, shortened local name Exo").report["frames"]
    assert b"\x04\x08Exo".hex() in frame["hex"]
