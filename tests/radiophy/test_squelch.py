"""A scan skips the lulls of a capture, and loses no packet by it."""

import dataclasses

import numpy as np
import pytest
from radiobench.sensitivity import random_packet, work_named

import radiophy
from radiophy.dsp import squelch
from radiophy.dsp.channels import gaussian
from radiophy.dsp.resample import shift
from radiophy.dsp.scratch import Scratch
from radiophy.protocols.ble import link
from radiophy.registry import find_phy
from radiophy.tuning import Chunk, frames_in

RATE_HZ = 20e6


def chunk_of(samples, rate_hz=RATE_HZ):
    return Chunk(samples, rate_hz, samples.size, Scratch())


def heard(samples, phy="ble", center_hz=2402e6):
    frames = frames_in(chunk_of(samples), center_hz, [find_phy(phy)], {})
    return [frame for frame in frames if frame.checksum_ok]


def sent(title, octet_count, snr_db, rng, rate_hz=RATE_HZ):
    """Over noise of unit power."""
    work = dataclasses.replace(work_named(title), octet_count=octet_count)
    phy = find_phy(work.phy)
    samples = phy.modulate(random_packet(work, rng), phy.settings_type(**work.settings), rate_hz)
    return samples * np.float32((10 ** (snr_db / 10) * work.noise_bandwidth_hz / rate_hz) ** 0.5)


def in_noise(packets, gap, rng):
    """The samples, and where each packet starts."""
    samples = np.concatenate([np.pad(packet, (gap, 0)) for packet in [*packets, packets[0][:0]]])
    starts = np.cumsum([gap + packet.size for packet in packets]) - packets[0].size
    return samples + gaussian(samples.size, rng), starts


@pytest.mark.parametrize(
    ("title", "octet_count", "snr_db", "rate_hz"),
    [
        ("802.11a/g 6 Mb/s", 14, -3, 40e6),
        ("802.11b 1 Mb/s", 14, -4, 20e6),
        ("BLE 1M", 5, 5, 20e6),
        ("BLE 2M", 5, 5, 4e6),
        ("BLE Coded S=8", 5, 8, 20e6),
        ("802.15.4", 5, 6, 20e6),
    ],
)
def test_the_shortest_packets_are_kept_where_half_decode(title, octet_count, snr_db, rate_hz):
    rng = np.random.default_rng(0)
    packets = [sent(title, octet_count, snr_db, rng, rate_hz) for _ in range(30)]
    samples, starts = in_noise(packets, round(2.03e-3 * rate_hz), rng)

    kept, _ = chunk_of(samples, rate_hz).busy

    assert kept.samples.size < samples.size / 2
    bodies = (samples[start : start + packets[0].size].tobytes() for start in starts)
    assert all(map(kept.samples.tobytes().__contains__, bodies))


@pytest.mark.parametrize("noise", [1, 0])
def test_packets_keep_their_times_in_the_capture(noise):
    rng = np.random.default_rng(1)
    samples, starts = noise * gaussian(600_000, rng), [0, 41_234, 333_333, 595_000]
    for start in starts:
        packet = sent("BLE 1M", 12, 25, rng)
        samples[start : start + packet.size] += packet

    assert chunk_of(samples).busy
    times_s = [frame.time_s for frame in heard(samples)]
    assert times_s == pytest.approx(np.array(starts) / RATE_HZ + 2e-6, abs=1e-6)


def test_noise_and_a_spur_are_a_lull():
    samples = gaussian(1_000_000, np.random.default_rng(2))
    samples += shift(np.full(samples.size, 0.3, np.complex64), 3.1e6, RATE_HZ)

    assert chunk_of(samples).busy[0].samples.size < samples.size / 5


@pytest.mark.parametrize(
    ("title", "snr_db", "center_hz"), [("BLE 1M", 11, 2402e6), ("802.11b 1 Mb/s", 1, 2437e6)]
)
def test_weak_packets_with_no_gaps_are_not_taken_for_the_floor(title, snr_db, center_hz):
    rng = np.random.default_rng(3)
    samples, _ = in_noise([sent(title, 30, snr_db, rng) for _ in range(60)], 0, rng)

    assert len(heard(samples, work_named(title).phy, center_hz)) >= 57


def test_a_payload_that_looks_like_a_spur_is_heard_to_its_end():
    rng = np.random.default_rng(4)
    pdu = b"\x04\xff" + b"\xff" * 255
    settings = {"access_address": link.TEST_ADDRESS}
    tones = radiophy.modulate("ble", [pdu + link.crc(pdu)] * 10, sample_rate_hz=RATE_HZ, **settings)
    chunk = chunk_of(1.5 * tones + gaussian(tones.size, rng))

    frames = frames_in(chunk, 2402e6, [find_phy("ble")], settings)

    assert [frame.checksum_ok for frame in frames] == [True] * 10


def test_a_packet_is_heard_while_the_radios_gain_is_down():
    rng = np.random.default_rng(5)
    samples, packet = gaussian(1_000_000, rng), sent("BLE 1M", 20, 13, rng)
    samples[500_000 : 500_000 + packet.size] += packet
    samples[495_000:510_000] *= 0.1

    assert len(heard(samples)) == 1


def test_a_packet_that_was_cut_in_two_is_heard_again_whole(monkeypatch):
    rng = np.random.default_rng(6)
    samples, (start,) = in_noise([sent("BLE 1M", 100, 20, rng)], 300_000, rng)
    is_busy = squelch._is_busy

    def with_a_hole(cells, rate_hz):
        return is_busy(cells, rate_hz) & (np.arange(len(cells)) != start // 1024 + 8)

    monkeypatch.setattr(squelch, "_is_busy", with_a_hole)

    assert len(heard(samples)) == 1
