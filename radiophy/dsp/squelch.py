"""Cuts the lulls out of a capture, so that receivers spend no time on plain noise.

Whatever is in doubt stays: a false alarm costs only time.
"""

from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import scipy
from numpy.typing import NDArray

from radiophy.dsp.jit import kernel
from radiophy.dsp.periodogram import pooled
from radiophy.dsp.scratch import Scratch
from radiophy.types import Floats, Samples

WIDEST_SHARE = 0.6
"""Of the sampled band. A steady signal any wider looks like noise in a radio's passband."""
_CELL_SLICES, _LONG_CELLS = 4, 6
"""A cell is as short as the shortest packet. Weak, long ones show in several together."""
_WIDTHS_HZ = (1e6, 3e6, 9e6)
_FALSE_ALARMS = 1e-4
_STRONG = 4
_SPUR_BINS = 4
_TAPER_LOSS = 1.94
"""This many of a Hann window's bins are worth one that is independent."""
_FEWEST_CELLS = 200
"""Fewer give no sure floor, and little to save."""
_MOST_KEPT = 0.75
"""Beyond this share, the floor may hold signal."""


def _floor(cells: Floats) -> Floats:
    """The noise and the spurs in each bin. A signal that never pauses is a hump, and no part."""
    totals = cells.sum(axis=1)
    steady = cells[totals <= 1.2 * np.percentile(totals, 5)].mean(axis=0) + np.float32(1e-25)
    smooth = scipy.ndimage.median_filter(steady, 2 * _SPUR_BINS + 1, mode="wrap")
    base = scipy.ndimage.grey_opening(smooth, round(WIDEST_SHARE * steady.size), mode="wrap")
    return steady * (base / smooth)


@lru_cache(maxsize=8)
def _bands(bins: int, sample_rate_hz: float) -> NDArray[np.intp]:
    """The first bins, and the widths, of bands that overlap by half or more."""
    widths = {min(round(width_hz / sample_rate_hz * bins), bins) for width_hz in _WIDTHS_HZ}
    return np.array(
        [
            (round(first), width)
            for width in sorted(widths)
            for first in np.linspace(0, bins - width, -(-2 * bins // width) - 1)
        ]
    ).T.copy()


def _limits(bins: NDArray[np.intp], cells: int) -> Floats:
    """The least and the most that noise of unit power is likely to average."""
    shape = bins * cells * _CELL_SLICES / _TAPER_LOSS
    odds = np.array([[_FALSE_ALARMS], [1 - _FALSE_ALARMS]])
    return (scipy.special.gammaincinv(shape, odds) / shape).astype(np.float32)


@kernel
def _band_levels(
    cells: Floats,
    weights: Floats,
    firsts: NDArray[np.intp],
    widths: NDArray[np.intp],
    sums: NDArray[np.float64],
    levels: Floats,
) -> None:
    for cell in range(len(cells)):
        total = 0.0
        for n in range(weights.size):
            total += np.float64(cells[cell, n]) * weights[n]
            sums[n + 1] = total
        for n in range(firsts.size):
            levels[cell, n] = (sums[firsts[n] + widths[n]] - sums[firsts[n]]) / widths[n]


def _is_busy(cells: Floats, sample_rate_hz: float) -> NDArray[np.bool_]:
    """Whether each cell, or one beside it, holds anything but the floor."""
    firsts, widths = _bands(cells.shape[1], sample_rate_hz)
    levels = np.empty((len(cells), firsts.size), np.float32)
    _band_levels(
        cells, np.reciprocal(_floor(cells)), firsts, widths, np.zeros(cells.shape[1] + 1), levels
    )
    least, most = _limits(widths, 1)
    # Under the floor, the radio's gain has dropped, and a packet could hide there.
    is_under = (levels < least) & cells.any(axis=1, keepdims=True)
    is_busy = (is_under | ~(levels <= most)).any(axis=1)
    # A strong burst has sharp ends, and would only be smeared by a longer look.
    faint = np.where(levels < _STRONG, np.minimum(levels, most), np.float32(1))
    lasting = sum(faint[n : len(faint) + n + 1 - _LONG_CELLS] for n in range(_LONG_CELLS))
    starts = (lasting > _LONG_CELLS * _limits(widths, _LONG_CELLS)[1]).any(axis=1)
    is_busy |= np.convolve(starts, np.ones(_LONG_CELLS, bool))
    return np.convolve(is_busy, np.ones(3, bool), "same")


@dataclass(frozen=True)
class Squelched:
    """The busy spans of a capture, end to end."""

    samples: Samples
    edges_s: list[float]
    """Where each span starts in `samples`, and where the last one ends."""
    skipped_s: list[float]
    """All that was cut before each span."""

    @classmethod
    def of(
        cls, samples: Samples, surveyed: Floats, rate_hz: float, until: int, scratch: Scratch
    ) -> Self | None:
        """The spans that start before sample `until`; None if little could be cut."""
        cells, cell = pooled(surveyed, _CELL_SLICES), _CELL_SLICES * surveyed.shape[1]
        if len(cells) < _FEWEST_CELLS:
            return None
        is_busy = _is_busy(cells, rate_hz)
        if is_busy.mean() > _MOST_KEPT:
            return None
        spans = cell * np.flatnonzero(np.diff(is_busy, prepend=False, append=False)).reshape(-1, 2)
        spans = np.minimum(spans[spans[:, 0] < until], samples.size)
        edges = np.cumsum([0, *(spans[:, 1] - spans[:, 0])])
        kept = scratch.array("busy", (edges[-1],), np.complex64)
        return cls(
            np.concatenate([kept[:0], *(samples[first:last] for first, last in spans)], out=kept),
            (edges / rate_hz).tolist(),
            ((spans[:, 0] - edges[:-1]) / rate_hz).tolist(),
        )

    def capture_time_s(self, time_s: float, duration_s: float) -> float | None:
        """When a stretch of `samples` starts in the capture; None if it crosses a cut."""
        span = min(max(bisect_right(self.edges_s, time_s), 1), len(self.skipped_s)) - 1
        is_whole = time_s + duration_s <= self.edges_s[span + 1]
        return time_s + self.skipped_s[span] if is_whole else None
