"""The fast loops, each held to a plain formula or to another library."""

import itertools
import os
import subprocess
import sys

import numpy as np
import pytest

import radiophy
from radiophy.dsp.channeliser import Channeliser
from radiophy.dsp.channels import gaussian
from radiophy.dsp.convolutional import ConvolutionalCode
from radiophy.dsp.resample import convolve, interpolate, pulse_reach, shift
from radiophy.dsp.scratch import Scratch
from radiophy.modem import PEAK
from radiophy.protocols.ble import link
from radiophy.protocols.wifi.ofdm import rates
from radiophy.registry import find_phy


@pytest.mark.parametrize("code,memory", [(rates.CODE, 6), (link.CODE, 3)])
@pytest.mark.parametrize("count", [1, 6, 9, 10])
def test_the_viterbi_decoder_agrees_with_trying_every_input(code, memory, count):
    rng = np.random.default_rng(count)
    inputs = np.pad(np.uint8(list(itertools.product((0, 1), repeat=count))), ((0, 0), (0, memory)))
    words = 2.0 * np.array([code.encode(bits) for bits in inputs]) - 1
    for _ in range(50):
        soft = words[rng.integers(len(words))] + rng.normal(size=words.shape[1])
        found = code.decode(np.float32(soft * 10 ** rng.uniform(-9, 9)))
        assert (2.0 * code.encode(found) - 1) @ soft > (words @ soft).max() - 0.02


def test_the_viterbi_decoder_does_not_overflow_on_a_few_huge_values():
    bits = np.pad(np.random.default_rng(1).integers(0, 2, 5000, np.uint8), (0, 6))
    sizes = np.where(np.arange(2 * bits.size) % 2000 < 100, 30, 1)
    soft = np.float32((2.0 * rates.CODE.encode(bits) - 1) * sizes)
    assert (rates.CODE.decode(soft) == bits).all()


def test_the_encoder_is_a_convolution():
    bits = np.random.default_rng(2).integers(0, 2, 300, np.uint8)
    coded = ConvolutionalCode((0b1011, 0b1111)).encode(bits)
    assert (coded[0::2] == np.convolve(bits, [1, 1, 0, 1])[:300] % 2).all()
    assert (coded[1::2] == np.convolve(bits, [1, 1, 1, 1])[:300] % 2).all()


def test_a_shift_keeps_its_phase_far_into_a_capture():
    first = 3_000_000_000
    exact = np.exp(2j * np.pi * 1.2345e6 / 20e6 * (first + np.arange(1000)))
    assert np.abs(shift(np.ones(1000, np.complex64), 1.2345e6, 20e6, first) - exact).max() < 1e-5


@pytest.mark.parametrize("factor", [2, 3, 8])
def test_whole_and_fractional_interpolation_agree(factor):
    symbols = gaussian(1500, np.random.default_rng(3))
    whole = interpolate(symbols, factor, 0.3)
    assert np.abs(whole[pulse_reach(0.3) * factor :: factor][:1500] - symbols).max() < 1e-5
    assert np.abs(whole - interpolate(symbols, factor + 1e-9, 0.3)).max() < 1e-2


@pytest.mark.parametrize("rate_hz", [20e6, 30.72e6, 12.5e6, 20_000_123.0])
@pytest.mark.parametrize("offset_hz,to_hz", [(-3.137e6, 4e6), (0, 22e6), (1e6, 4e6)])
def test_a_channel_holds_its_own_tone_and_not_its_neighbours(rate_hz, offset_hz, to_hz):
    time_s = np.arange(60_000) / rate_hz
    wanted, neighbour = (np.exp(2j * np.pi * (offset_hz + hz) * time_s) for hz in (1.7e6, 2.3e6))
    samples = np.complex64(wanted + neighbour * (to_hz == 4e6))

    channel = Channeliser(samples, rate_hz, Scratch()).channel(offset_hz, to_hz, samples.size)

    assert channel.sample_rate_hz == to_hz or rate_hz % 1000
    assert channel.offset_hz == pytest.approx(offset_hz, abs=2e3)
    time_s = np.arange(channel.samples.size) / channel.sample_rate_hz
    assert time_s[-1] == pytest.approx(samples.size / rate_hz, abs=1e-6)
    exact = np.exp(2j * np.pi * (offset_hz + 1.7e6 - channel.offset_hz) * time_s)
    assert np.abs(channel.samples - exact)[400:-400].max() < 2e-3


@pytest.mark.parametrize("gap", [0, 37])
@pytest.mark.parametrize(
    "name,settings,rate_hz",
    [
        ("ble", {}, 4e6),
        ("ble", {"mode": "S8"}, 3.3e6),
        ("ieee802154", {}, 5e6),
        ("wifi-dsss", {"rate_mbps": 5.5}, 20e6),
        ("wifi-ofdm", {"format": "vht", "mcs": 3}, 25e6),
    ],
)
def test_a_train_is_its_packets_end_to_end(name, settings, rate_hz, gap):
    rng, phy = np.random.default_rng(4), find_phy(name)
    packets = [rng.bytes(size) for size in rng.integers(5, 120, 12)]
    bursts = [phy.modulate(each, phy.settings_type(**settings), rate_hz) for each in packets]
    joined = np.concatenate([np.pad(burst, (0, gap)) for burst in bursts])

    train = radiophy.modulate(
        name, packets, sample_rate_hz=rate_hz, gap_s=gap / rate_hz, **settings
    )

    assert np.abs(train - joined * PEAK / np.abs(joined).max()).max() < 1e-4


def test_ble_packets_from_many_channels_are_each_given_their_own():
    rng, channels, pieces = np.random.default_rng(5), [12, 12, 39, 0, 37], []
    for channel in channels:
        pdu = b"\x02\x14" + rng.bytes(20)
        packets = [pdu + link.crc(pdu)]
        pieces.append(
            radiophy.modulate("ble", packets, sample_rate_hz=4e6, gap_s=1e-4, channel=channel)
        )
    frames = radiophy.demodulate("ble", np.concatenate(pieces), sample_rate_hz=4e6)
    assert [(f.settings["channel"], f.checksum_ok) for f in frames] == [(c, True) for c in channels]


def test_compiling_is_announced_only_when_it_happens(tmp_path):
    code = "import numpy; from radiophy.dsp.fir import *; add_filtered(*numpy.ones((3, 0), 'f'))"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True).stderr
        for _ in range(2)
    )
    assert first.startswith(b"Compiling") and second == b""


def test_an_802154_frame_of_zeros_is_told_from_one_lost_to_silence():
    samples = radiophy.modulate("ieee802154", [bytes(20)], sample_rate_hz=4e6, gap_s=1e-4)
    lost = samples * (np.arange(samples.size) < 6 * 128 + 8)
    heard = [radiophy.demodulate("ieee802154", x, sample_rate_hz=4e6) for x in (samples, lost)]
    assert [[frame.checksum_ok for frame in frames] for frames in heard] == [[True], [False]]


@pytest.mark.parametrize(("count", "tap_count"), [(1, 9), (300, 1), (20_000, 9), (20_000, 14)])
def test_convolution_agrees_with_numpys(count, tap_count):
    rng = np.random.default_rng(0)
    samples, taps = gaussian(count, rng), gaussian(tap_count, rng)

    assert np.allclose(convolve(samples, taps), np.convolve(samples, taps), atol=1e-5)
