"""Cuts many channels out of one wide capture, which is transformed only once."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np
import scipy

from radiophy.dsp.jit import kernel
from radiophy.dsp.phasor import phasor
from radiophy.dsp.resample import shift, window
from radiophy.dsp.scratch import Scratch
from radiophy.types import Floats, Samples

_GRID_HZ = 2e6
"""Rates that are multiples of this come out exactly, from any usual sample rate."""
_LONGEST_UNIT = 2048
_BLOCK_S, _MARGIN_S = 384e-6, 16e-6
_FLAT = 0.91
_BATCH = 1 << 16
"""Samples transformed at once, which then stay in the cache."""


@dataclass(frozen=True)
class Channel:
    samples: Samples
    sample_rate_hz: float
    offset_hz: float
    """Where its zero frequency was in the capture: within 2 kHz of where it was asked."""


@lru_cache(maxsize=16)
def _taper(width: int, gain: float) -> Floats:
    """From the lowest frequency to the highest."""
    edge = (1 - np.abs(np.arange(width) - width // 2) / (width / 2)) / (1 - _FLAT)
    return (gain * np.sin(np.pi / 2 * np.clip(edge, 0, 1)) ** 2).astype(np.float32)


@kernel
def _pick(
    spectra: Samples, lowest: int, taper: Floats, phase: float, turn: float, out: Samples
) -> None:
    """Move the bins from `lowest` on to around zero. Both spectra wrap."""
    for row in range(len(out)):
        unturn, done = phasor(phase + turn * row), 0
        while done < taper.size:
            source = spectra[row, (lowest + done) % spectra.shape[1] :]
            target = out[row, (done - taper.size // 2) % out.shape[1] :]
            weights = taper[done:]
            count = min(source.size, target.size, weights.size)
            for n in range(count):
                value = source[n] * unturn
                target[n] = complex(value.real * weights[n], value.imag * weights[n])
            done += count


class Channeliser:
    """Filters by overlapping transforms: no delay, and flat over 91% of the narrower band.

    Lengths are in units that hold a whole number of samples, both before and after.
    """

    def __init__(self, samples: Samples, sample_rate_hz: float, scratch: Scratch) -> None:
        self._samples, self._rate_hz, self._scratch = samples, sample_rate_hz, scratch
        unit = (Fraction(_GRID_HZ) / Fraction(sample_rate_hz)).denominator
        self._unit = unit if unit <= _LONGEST_UNIT else 64
        unit_s = self._unit / sample_rate_hz
        self._margin = math.ceil(_MARGIN_S / unit_s)
        self._block = 1 << max(math.ceil(math.log2(_BLOCK_S / unit_s)), 4)
        self._hop = self._block - 2 * self._margin

    @cached_property
    def _spectra(self) -> Samples:
        size, hop = self._block * self._unit, self._hop * self._unit
        blocks = self._scratch.array("spectra", (-(-self._samples.size // hop), size), np.complex64)
        for row, block in enumerate(blocks):
            block[:] = window(self._samples, row * hop - self._margin * self._unit, size)
        return scipy.fft.fft(blocks, overwrite_x=True)

    def channel(self, offset_hz: float, sample_rate_hz: float, count: int) -> Channel:
        """The first `count` samples of the capture, at this rate or else a little over it.

        They last until the next call.
        """
        count = min(count, self._samples.size)
        if sample_rate_hz == self._rate_hz:
            moved = shift(self._samples[:count], -offset_hz, sample_rate_hz)
            return Channel(moved, sample_rate_hz, offset_hz)
        unit = math.ceil(Fraction(sample_rate_hz) * self._unit / Fraction(self._rate_hz))
        size, narrow = self._block * self._unit, self._block * unit
        middle = round(offset_hz / self._rate_hz * size)
        taper = _taper(min(size, narrow), narrow / size)
        spectra = self._spectra[: -(-count // (self._hop * self._unit))]
        out = self._scratch.array("channel", (len(spectra), self._hop * unit), np.complex64)
        turn, rows = -math.tau * middle / self._block, max(_BATCH // narrow, 4)
        for first in range(0, len(out), rows):
            part = out[first : first + rows]
            bins = np.zeros((len(part), narrow), np.complex64)
            phase = turn * (first * self._hop - self._margin)
            _pick(spectra[first:], middle - taper.size // 2, taper, phase, turn * self._hop, bins)
            blocks = scipy.fft.ifft(bins, overwrite_x=True)
            part[:] = blocks[:, self._margin * unit : -self._margin * unit]
        return Channel(
            out.ravel()[: count * unit // self._unit],
            self._rate_hz * unit / self._unit,
            middle * self._rate_hz / size,
        )
