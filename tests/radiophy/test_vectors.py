"""Every PHY is held, both ways, to signals that this project did not make."""

import json

import numpy as np
import pytest
import scipy.signal
from needs import SHARED, shared

import radiophy
from radiophy.files.capture import open_capture
from radiophy.protocols.ble import link
from radiophy.protocols.ieee802154 import chips
from radiophy.scan import fitting_phys, scan

PHYS = {
    "802.11b": "wifi-dsss",
    **dict.fromkeys(("802.11a/g", "802.11n", "802.11ac"), "wifi-ofdm"),
    "ble": "ble",
    "ieee802154": "ieee802154",
}
BLE_MODES = {"LE 1M": "1M", "LE 2M": "2M", "LE Coded S=2": "S2", "LE Coded S=8": "S8"}


def vectors(keep=lambda vector: True):
    found = [
        pytest.param(entry | {"path": manifest.parent / entry["file"]}, id=entry["file"])
        for manifest in sorted(SHARED.glob("vectors/*/manifest.json"))
        for entry in json.loads(manifest.read_text())
        if entry["protocol"] in PHYS and entry["file"].endswith(".sigmf-data") and keep(entry)
    ]
    return pytest.mark.parametrize("vector", found or [None])


def load(vector):
    shared("vectors")
    capture = open_capture(vector["path"])
    return capture.read(capture.stretches[0], 0, capture.count), capture.sample_rate_hz


def link_settings(vector):
    if vector["protocol"] != "ble":
        return {}
    given = vector["parameters"].get("decode_as", vector["parameters"])
    return {
        "channel": given.get("channel", given.get("channel_for_whitening")),
        "access_address": int(given["access_address"], 16),
        "crc_init": int(given["crc_init"], 16),
    }


def expected(vector):
    good = vector["parameters"].get("fcs_valid", True)
    return [(octets, good) for octets in vector["frames_hex"]]


def summary(frames, vector):
    """A real capture may begin or end inside some other packet."""
    keep_bad = vector["kind"] != "capture"
    return [(f.octets.hex(), f.checksum_ok) for f in frames if f.checksum_ok or keep_bad]


@vectors()
def test_a_scan_with_every_phy_finds_the_expected_bytes(vector):
    _, rate_hz = load(vector)
    frames = scan(open_capture(vector["path"]), fitting_phys(None, rate_hz), link_settings(vector))
    assert summary(frames, vector) == expected(vector)


@vectors()
def test_decodes_after_resampling_an_offset_and_noise(vector):
    samples, rate_hz = load(vector)
    rng = np.random.default_rng(1)
    power = np.percentile(np.abs(samples) ** 2, 75)
    moved = scipy.signal.resample_poly(np.pad(samples, 300), 5, 4, window=("kaiser", 8))
    rate_hz *= 5 / 4
    moved = moved * np.exp(2j * np.pi * 40e3 / rate_hz * np.arange(moved.size))
    moved += np.sqrt(power / 2 * 10**-3.2) * (rng.normal(size=(moved.size, 2)) @ [1, 1j])
    frames = radiophy.demodulate(
        PHYS[vector["protocol"]], moved, sample_rate_hz=rate_hz, **link_settings(vector)
    )
    assert summary(frames, vector) == expected(vector)


def likeness(ours, theirs):
    """The normalised correlation at the best delay."""
    peak = np.abs(scipy.signal.correlate(theirs, ours)).max()
    return peak / np.linalg.norm(ours) / np.linalg.norm(theirs)


def transmit_settings(vector):
    given = vector["parameters"]
    if vector["protocol"] == "ble":
        return link_settings(vector) | {"mode": BLE_MODES[given["phy"]]}
    names = ("rate_mbps", "preamble", "mcs", "guard", "scrambler_seed", "group_id")
    settings = {name: given[name] for name in names if name in given}
    return settings | ({"format": "vht"} if vector["protocol"] == "802.11ac" else {})


def is_reproducible(vector):
    """Made by a peer, and for OFDM with a stated scrambler seed."""
    seeded = PHYS[vector["protocol"]] != "wifi-ofdm" or "scrambler_seed" in vector["parameters"]
    return vector["kind"] != "capture" and bool(vector["frames_hex"]) and seeded


@vectors(is_reproducible)
def test_the_transmitter_matches_the_peer(vector):
    theirs, rate_hz = load(vector)
    phy = PHYS[vector["protocol"]]
    packets = [bytes.fromhex(octets) for octets in vector["frames_hex"]]
    ours = radiophy.modulate(phy, packets, sample_rate_hz=rate_hz, **transmit_settings(vector))
    if phy == "wifi-ofdm":
        # Windows differ at the edges of symbols, so compare what lies between.
        size = min(ours.size, theirs.size)
        inside = ~np.isin(np.arange(size) % 80, (0, 79))
        assert abs(ours.size - theirs.size) <= 1
        assert likeness(ours[:size] * inside, theirs[:size] * inside) > 0.9999
    elif phy == "wifi-dsss":
        assert likeness(ours, theirs) > 0.9999
    else:
        # Ours has ramps, and the peer's filter may delay by part of a sample.
        assert likeness(*(scipy.signal.resample_poly(x, 4, 1) for x in (ours, theirs))) > 0.985


@vectors(lambda vector: "air_symbols_hex_lsb_first" in vector["parameters"])
def test_ble_symbols_match_one_for_one(vector):
    shared("vectors")
    settings = link.BleSettings(**transmit_settings(vector))
    symbols = link.joined_air_symbols([bytes.fromhex(vector["frames_hex"][0])], settings)
    packed = np.packbits(symbols, bitorder="little").tobytes()
    assert packed.hex() == vector["parameters"]["air_symbols_hex_lsb_first"]


def test_ble_whitening_matches_on_every_channel():
    table = json.loads(shared("vectors/iot/ble/whitening_all_channels.json").read_text())
    assert {str(channel): link.whiten(bytes(16), channel).hex() for channel in range(40)} == table


def test_the_802154_standards_fcs_example():
    example = json.loads(shared("vectors/iot/ieee802154/fcs_example_and_chips.json").read_text())
    frame = bytes.fromhex(example["frame_hex"])
    assert chips.fcs(frame[:-2]) == frame[-2:]
