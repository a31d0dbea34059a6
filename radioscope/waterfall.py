"""One pass over a capture of any size, in bounded memory: power by time and frequency."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import ndimage, special

from radiophy.errors import InputError
from radiophy.files.capture import Capture, Stretch
from radioscope.emitter import Span
from radioscope.numerics import Array, power, runs
from radioscope.patches import patch_boxes
from radioscope.reconnaissance import short_time_powers
from radioscope.table import Table

_MOST_ROWS = 1 << 15
_CHUNK = 1 << 17
_MOST_EVENTS = 4000


@dataclass(frozen=True)
class Event:
    """Something that comes and goes."""

    start: int
    stop: int
    band_hz: Span


@dataclass(frozen=True)
class Waterfall:
    powers: Table
    row_samples: int
    rate_hz: float
    mean_power: float

    @property
    def bin_hz(self) -> float:
        return self.rate_hz / self.powers.columns

    @property
    def offsets_hz(self) -> Array:
        return (np.arange(self.powers.columns) - self.powers.columns // 2) * self.bin_hz

    def _totals(self, bins: Array | slice) -> Array:
        """Of each row."""
        return np.concatenate([block[:, bins].sum(axis=1) for _, block in self.powers.blocks()])

    def _spectra(self, boxes: Array) -> list[Array]:
        """The sum over its rows of each [row or bin, start or stop]."""
        sums = [np.zeros(high - low) for low, high in boxes[:, 1]]
        for first, block in self.powers.blocks():
            rows = np.clip(boxes[:, 0] - first, 0, len(block))
            for index in np.flatnonzero(rows[:, 0] < rows[:, 1]):
                sums[index] += block[slice(*rows[index]), slice(*boxes[index, 1])].sum(axis=0)
        return sums

    def mean_spectrum(self) -> Array:
        everything = np.array([[(0, self.powers.rows), (0, self.powers.columns)]])
        return self._spectra(everything)[0] / self.powers.rows

    def peaks(self, most_rows: int) -> Array:
        """The strongest of each group of rows, so that short bursts stay in sight."""
        group = self.powers.rows // most_rows + 1
        return np.concatenate(
            [
                np.maximum.reduceat(block, np.arange(0, len(block), group))
                for _, block in self.powers.blocks(group)
            ]
        )

    def events(self) -> list[Event]:
        """The largest, in order of energy. What is always on is not among them."""
        averaged, step = self.row_samples / self.powers.columns, self.powers.rows // 2048 + 1
        some = np.concatenate([block[::step].copy() for _, block in self.powers.blocks(step)])
        usual = np.quantile(some, 0.1, axis=0)
        # Noise in a bin follows a gamma law, and three tapered bins count as two.
        usual *= averaged / special.gammaincinv(averaged, 0.1)
        usual = np.maximum(usual, 1e-7 * max(block.max() for _, block in self.powers.blocks()))
        cells = self.powers.rows * self.powers.columns
        rare = special.gammainccinv(2 * averaged, 0.01 / cells) / (2 * averaged)
        limits = (ndimage.maximum_filter1d(usual, 3) * 1.15 * rare).astype(np.float32)
        boxes = patch_boxes(
            ndimage.uniform_filter1d(block, 3) > limits for _, block in self.powers.blocks()
        )
        boxes = boxes[np.argsort(np.ptp(boxes, axis=2).prod(axis=1))[-_MOST_EVENTS:]]
        events = []
        for box, sums in zip(boxes.tolist(), self._spectra(boxes), strict=True):
            rows, bins = slice(*box[0]), slice(*box[1])
            excess = sums / (rows.stop - rows.start) - usual[bins]
            strong_hz = self.offsets_hz[bins][excess >= min(excess.max() / 20, excess.max())]
            band_hz = strong_hz[0] - self.bin_hz / 2, strong_hz[-1] + self.bin_hz / 2
            event = Event(rows.start * self.row_samples, rows.stop * self.row_samples, band_hz)
            events.append((float(excess.sum()) * (rows.stop - rows.start), event))
        return [event for _, event in sorted(events, key=lambda entry: -entry[0])]

    def busiest(self, count: int) -> int:
        """The first sample of the `count` that hold the most energy."""
        totals = np.r_[0, np.cumsum(self._totals(slice(None)), dtype=float)]
        rows = int(np.clip(count // self.row_samples, 1, self.powers.rows))
        return int(np.argmax(totals[rows:] - totals[:-rows])) * self.row_samples

    def spans_s(self, band_hz: Span, level: float, noise_density: float) -> list[Span]:
        """When a band holds a signal of about this power, to within a row."""
        middle_hz, reach_hz = sum(band_hz) / 2, (band_hz[1] - band_hz[0]) / 2 + self.bin_hz
        inside = np.abs(self.offsets_hz - middle_hz) <= reach_hz
        noise = noise_density * self.bin_hz * inside.sum()
        scatter = noise / np.sqrt(inside.sum() * self.row_samples / self.powers.columns / 2)
        on = self._totals(inside) > noise + max(level / 8, 6 * scatter)
        edges = runs(on) * self.row_samples / self.rate_hz
        return [(start, stop) for start, stop in edges.tolist()]


def _checked(samples: Array, first: int) -> Array:
    sizes = np.abs(samples.view(np.float32))
    if not sizes.max() < 1e12:
        where = first + int(np.argmin(sizes < 1e12)) // 2
        raise InputError(
            f"Sample {where} is NaN, infinite or huge: the capture is damaged, "
            "or its sample type is not the one given."
        )
    return samples


def survey(capture: Capture, stretch: Stretch, advance: Callable[[int], None]) -> Waterfall:
    bins = 256 if stretch.count >= 1 << 15 else 64
    averaged = max(int(np.clip(stretch.count >> 17, 1, 8)), -(-stretch.count // bins // _MOST_ROWS))
    row = bins * averaged
    powers = Table(bins)
    step, energy = max(_CHUNK // row, 1) * row, 0.0
    for start in range(0, stretch.count, step):
        samples = _checked(capture.read(stretch, start, step), stretch.start + start)
        advance(samples.size)
        energy += float(power(samples).sum())
        if samples.size % row:
            samples = np.pad(samples, (0, -samples.size % row))
        powers.add(short_time_powers(samples, bins, bins).reshape(-1, averaged, bins).mean(axis=1))
    return Waterfall(powers, row, capture.sample_rate_hz, energy / stretch.count)
