"""The spectrum of every slice of a capture, fast enough to run over all of it."""

from functools import lru_cache

import numpy as np
import scipy
from numpy.typing import NDArray

from radiophy.dsp.jit import kernel
from radiophy.dsp.resample import window
from radiophy.types import Floats, Samples

_BATCH = 1 << 16
"""Samples transformed at once, which then stay in the cache."""


@lru_cache(maxsize=8)
def _taper(bins: int) -> Floats:
    """For I and Q in turn."""
    return np.repeat(np.hanning(bins), 2).astype(np.float32)


@kernel
def _centred_powers(parts: Floats, out: Floats) -> None:
    below = out.shape[1] // 2
    above = out.shape[1] - below
    for row in range(len(parts)):
        for first, place, count in ((0, below, above), (above, 0, below)):
            source, target = parts[row, 2 * first :], out[row, place:]
            for n in range(count):
                target[n] = source[2 * n] ** 2 + source[2 * n + 1] ** 2


def write_slice_powers(samples: Samples, powers: Floats) -> None:
    """Fill [slice, bin], lowest frequency first. A slice has as many samples as there are bins."""
    bins = powers.shape[1]
    step = max(_BATCH // bins // 4, 1) * 4  # scipy transforms four rows at a time.
    for first in range(0, len(powers), step):
        out = powers[first : first + step]
        parts = window(samples, first * bins, out.size).view(np.float32).reshape(len(out), -1)
        spectra = scipy.fft.fft((parts * _taper(bins)).view(np.complex64), overwrite_x=True)
        _centred_powers(spectra.view(np.float32), out)


@kernel
def _add_rows(powers: Floats, rows: NDArray[np.intp], count: int, out: Floats) -> None:
    for index in range(rows.size):
        source, target = powers[rows[index]], out[index // count]
        for n in range(target.size):
            target[n] += source[n]


def pooled(powers: Floats, count: int, rows: NDArray[np.intp] | None = None) -> Floats:
    """The sums of every `count` rows in turn: of those listed, or else of all."""
    rows = np.arange(len(powers)) if rows is None else rows
    out = np.zeros((-(-rows.size // count), powers.shape[1]), np.float32)
    _add_rows(powers, rows, count, out)
    return out
