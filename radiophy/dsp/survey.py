"""Finds where in a capture's band there is something to listen to."""

import numpy as np
from numpy.typing import NDArray

from radiophy.dsp.jit import kernel
from radiophy.dsp.periodogram import pooled, write_slice_powers
from radiophy.dsp.scratch import Scratch
from radiophy.types import Floats, Samples

_WIDEST_BIN_HZ = 100e3
_AVERAGED = 8
_MOST_BURSTS = 64
_MOST_AT_ONCE = 4


def survey(samples: Samples, sample_rate_hz: float, scratch: Scratch) -> Floats:
    """Power as [slice of 10 to 20 µs, bin]."""
    bins = 1 << int(np.ceil(np.log2(max(sample_rate_hz / _WIDEST_BIN_HZ, 16))))
    powers = scratch.array("survey", (-(-samples.size // bins), bins), np.float32)
    write_slice_powers(samples, powers)
    return powers


@kernel
def _find_humps(left: NDArray[np.float64], floor: float, found: NDArray[np.float64]) -> int:
    """Fill rows with the middle and the width of each, and count them. `left` is used up."""
    threshold = 3 * floor
    for count in range(len(found)):
        top = 0
        for n in range(left.size):
            if left[n] > left[top]:
                top = n
        peak = left[top]
        threshold = max(threshold, 1e-3 * peak)
        if not peak > threshold:
            return count
        low, high, quiet = top, top + 1, max(peak / 16, threshold / 2)
        while low > 0 and left[low - 1] >= quiet:
            low -= 1
        while high < left.size and left[high] >= quiet:
            high += 1
        weight = moment = 0.0
        for n in range(low, high):
            weight += min(left[n], peak / 4)
            moment += min(left[n], peak / 4) * n
        found[count, 0], found[count, 1] = moment / weight, high - low
        # What is left of its skirts must not pass for signals of their own.
        skirt = (high - low) // 2 + 2
        for n in range(max(low - skirt, 0), min(high + skirt, left.size)):
            if low <= n < high or left[n] <= peak / 16:
                left[n] = 0
    return len(found)


def _bands(powers: Floats, floor: float) -> list[list[float]]:
    """The middle and the width, in bins, of each hump in one spectrum."""
    found = np.empty((_MOST_AT_ONCE, 2))
    return found[: _find_humps(np.convolve(powers, [1 / 3] * 3, "same"), floor, found)].tolist()


def burst_bands_hz(
    surveyed: Floats, sample_rate_hz: float, slices: NDArray[np.intp] | None = None
) -> list[tuple[float, float]]:
    """The centre and width of the signals in each burst, then of any too weak to show as bursts.

    With `slices`, only those parts of the survey count.
    """
    powers, bins = pooled(surveyed, _AVERAGED, slices), surveyed.shape[1]
    totals = powers.mean(axis=1)
    quiet = float(np.percentile(totals, 10))
    edges = np.flatnonzero(np.diff(totals > 2 * quiet, prepend=False, append=False)).reshape(-1, 2)
    bands = [
        band
        for first, last in edges[:: len(edges) // _MOST_BURSTS + 1]
        for band in _bands(powers[first:last].mean(axis=0), quiet)
    ]
    held = powers.max(axis=0)
    bands += _bands(held, float(np.percentile(held, 10)))
    return [
        ((middle / bins - 0.5) * sample_rate_hz, width / bins * sample_rate_hz)
        for middle, width in bands
    ]
