"""Finds and decodes OFDM packets of every format."""

import math
import threading
from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy

from radiophy.dsp.bits import to_octets
from radiophy.dsp.jit import kernel
from radiophy.dsp.phasor import phasor
from radiophy.dsp.resample import resample, window
from radiophy.protocols.wifi import mac
from radiophy.protocols.wifi.ofdm import equaliser, headers, rates, synchroniser
from radiophy.protocols.wifi.ofdm.equaliser import BACKOFF
from radiophy.protocols.wifi.ofdm.headers import SERVICE_BITS, TAIL_BITS, OfdmSettings
from radiophy.protocols.wifi.ofdm.rates import BASIC, Rate
from radiophy.protocols.wifi.ofdm.tones import LEGACY, SAMPLE_RATE_HZ, WIDE, Layout
from radiophy.types import Bits, Fields, Floats, Frame, Samples
from radiophy.units import decibels

_CHUNK = 128
"""Symbols between moves of the FFT window, which follows the transmitter's clock."""
_TO_LONG_TRAINING = 192
_READING = threading.Lock()
"""Frames take many short calls. Two threads at them lose more in passing the GIL than they gain."""


@kernel
def _periods(samples: Samples, spacing: int, turn: float, elapsed: int, rows: Samples) -> None:
    """Fill rows of 64 samples, without a frequency offset that has run for `elapsed` samples."""
    within = np.empty(64, np.complex64)
    for n in range(64):
        within[n] = phasor(-turn * n)
    for row in range(len(rows)):
        base, period = phasor(-turn * (elapsed + row * spacing)), samples[row * spacing :]
        for n in range(64):
            rows[row, n] = period[n] * (within[n] * base)


@cache
def _legacy_settings(rate_mbps: float) -> OfdmSettings:
    return OfdmSettings(rate_mbps=rate_mbps)


@cache
def _described(settings: OfdmSettings) -> Fields:
    return settings.model_dump(exclude_none=True, exclude={"group_id"})


@cache
def _seeds() -> dict[bytes, int]:
    return {rates.scrambling(seed)[:7].tobytes(): seed for seed in range(1, 128)}


@dataclass
class _Header:
    settings: OfdmSettings
    symbols: int
    psdu_octets: int
    aggregated: bool = False


class PacketReader:
    """Reads one packet, field by field, from the start of its first long training period."""

    def __init__(self, samples: Samples, start: int, turn: float) -> None:
        self.samples, self.start, self.turn = samples, start, turn
        self.state = np.zeros(6)
        first, second = self._spectra(start, 64, 2)
        difference = (first - second) * LEGACY.long_training
        self.noise = float(np.vdot(difference, difference).real) / (2 * LEGACY.used.size) + 1e-30
        self.training = (first + second) / 2
        self.channel = equaliser.estimate_channel(self.training, LEGACY, self.noise / 2)
        self.at = start + 128

    def _spectra(self, first: int, spacing: int, count: int) -> Samples:
        periods, first = np.empty((count, 64), np.complex64), first - BACKOFF
        heard = window(self.samples, first, count * spacing)
        _periods(heard, spacing, self.turn, first - self.start, periods)
        return scipy.fft.fft(periods, overwrite_x=True)

    def _read(
        self, count: int, layout: Layout, polarity: int, rate: Rate | None, spacing: int = 80
    ) -> tuple[Samples, Floats]:
        """Points as [symbol, tone], and soft bits for the decoder."""
        places = equaliser.soft_places(rate or BASIC, layout)
        points = np.empty((count, layout.data.size), np.complex64)
        soft = np.empty((count, places.size), np.float32)
        for first in range(0, count, _CHUNK):
            if early := round(self.state.item(equaliser.SLOPE) * 64 / math.tau):
                self.state[equaliser.SLOPE] -= early * math.tau / 64
                self.at -= early
            spectra = self._spectra(self.at + spacing - 64, spacing, min(count - first, _CHUNK))
            equaliser.equalise(
                spectra,
                self.channel,
                layout.data_bins,
                layout.pilots(polarity),
                first,
                rate.bits_per_tone if rate else 0,
                rates.level_step((rate or BASIC).bits_per_tone),
                places,
                self.noise,
                self.state,
                points[first:],
                soft[first:],
            )
            self.at += spacing * len(spectra)
        return points, soft.ravel()

    def read_header(self) -> _Header | None:
        _, soft = self._read(1, LEGACY, 0, BASIC)
        if (legacy := headers.read_legacy_signal(rates.CODE.decode(soft))) is None:
            return None
        rate_mbps, length = legacy
        if rate_mbps == 6:
            at, state = self.at, self.state.copy()
            points, _ = self._read(2, LEGACY, 1, None)
            points *= np.abs(self.channel.take(LEGACY.data_bins)) ** 2
            turned = [np.dot(row, row).real < 0 for row in points]
            if turned[1]:
                soft = np.empty(points.shape, np.float32)
                soft[:, rates.bit_sources(BASIC, 48)] = (
                    points[0].imag if turned[0] else points[0].real,
                    points[1].imag,
                )
                if headers.has_good_crc(bits := rates.CODE.decode(soft.ravel())):
                    return self._read_ht(bits) if turned[0] else self._read_vht(bits, length)
            self.at, self.state = at, state
        settings = _legacy_settings(rate_mbps)
        return _Header(settings, settings.symbol_count(length), length)

    def _retrain(self) -> None:
        """Skip the second short training field, and estimate the channel from the long one."""
        self.training = self._spectra(self.at + 96, 80, 1)[0]
        self.channel = equaliser.estimate_channel(self.training, WIDE, self.noise)
        self.state[equaliser.PHASE] = self.state[equaliser.SLOPE] = 0
        self.at += 160

    def _read_ht(self, bits: Bits) -> _Header | None:
        if (found := headers.read_ht_signal(bits)) is None:
            return None
        settings, length, aggregated = found
        self._retrain()
        return _Header(settings, settings.symbol_count(length), length, aggregated)

    def _read_vht(self, bits: Bits, legacy_length: int) -> _Header | None:
        if (found := headers.read_vht_signal_a(bits, legacy_length)) is None:
            return None
        settings, symbols = found
        self._retrain()
        self._read(1, WIDE, 3, BASIC)  # VHT-SIG-B adds nothing for a single user.
        return _Header(settings, symbols, settings.psdu_room(symbols), aggregated=True)

    def read_frames(self, header: _Header) -> list[Frame]:
        settings, layout = header.settings, header.settings.layout
        self.state[equaliser.ERROR] = 0
        polarity = headers.FIRST_DATA_POLARITY[settings.format]
        points, soft = self._read(
            header.symbols, layout, polarity, settings.rate, settings.symbol_samples
        )
        end = SERVICE_BITS + 8 * header.psdu_octets
        count = header.symbols * settings.data_bits if settings.format == "vht" else end + TAIL_BITS
        bits = rates.CODE.decode(soft[: 2 * count])
        seed = _seeds().get(bits[:7].tobytes(), 1)
        rates.scramble(bits, rates.scrambling(seed))
        psdu = to_octets(bits[SERVICE_BITS:end])
        found = _described(settings) | {"scrambler_seed": seed}
        signal = float(np.vdot(self.channel, self.channel).real) / 64
        drift = self.turn + self.state[equaliser.DRIFT] / settings.symbol_samples
        return [
            Frame(
                phy="wifi-ofdm",
                octets=octets,
                checksum_ok=mac.fcs_ok(octets),
                time_s=(self.start - _TO_LONG_TRAINING) / SAMPLE_RATE_HZ,
                duration_s=settings.airtime_s(header.symbols),
                settings=found,
                snr_db=min(decibels(signal / self.noise), 99.0),
                frequency_offset_hz=float(drift) * SAMPLE_RATE_HZ / math.tau,
                evm_db=decibels(self.state[equaliser.ERROR] / points.size),
                symbols=points,
            )
            for octets in (header.aggregated and headers.split_aggregate(psdu)) or [psdu]
        ]


def reader_for(samples: Samples, sample_rate_hz: float, frame: Frame) -> PacketReader:
    """A reader that has gone through the preamble of a frame heard before."""
    start = round(frame.time_s * SAMPLE_RATE_HZ) + _TO_LONG_TRAINING
    head = samples[: int((frame.time_s + 100e-6) * sample_rate_hz)]
    turn = frame.frequency_offset_hz * math.tau / SAMPLE_RATE_HZ
    reader = PacketReader(resample(head, sample_rate_hz, SAMPLE_RATE_HZ), start, turn)
    reader.read_header()
    return reader


def _read_all(samples: Samples, detections: list[list[float]]) -> list[Frame]:
    frames, resume = [], 0
    for near, coarse in detections:
        first = int(near)
        if first + 96 < resume:
            continue
        start, turn = synchroniser.find_long_training(
            window(samples, first, synchroniser.SEARCH + 128), coarse
        )
        if start < 0 or first + start < resume:
            continue
        reader = PacketReader(samples, first + start, turn)
        if (header := reader.read_header()) is None:
            continue
        payload_start = reader.at
        found = reader.read_frames(header)
        any_good = any(frame.checksum_ok for frame in found)
        # The SIGNAL field has only a parity bit, so a bad frame also needs a real preamble.
        if any_good or found[0].snr_db > 0:
            frames += found
            resume = reader.at if any_good else payload_start
    return frames


def receive(samples: Samples, sample_rate_hz: float) -> list[Frame]:
    samples = resample(samples, sample_rate_hz, SAMPLE_RATE_HZ)
    detections = synchroniser.find_short_training(samples.view(np.float32)).tolist()
    with _READING:
        return _read_all(samples, detections)
