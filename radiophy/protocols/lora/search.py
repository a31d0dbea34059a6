"""Finds LoRa packets anywhere in a capture. They last up to 14 s, so each channel is streamed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy
import soxr
from numpy.typing import NDArray

from radiophy.dsp.level import remove_dc
from radiophy.dsp.periodogram import write_slice_powers
from radiophy.dsp.resample import shift
from radiophy.dsp.scratch import Scratch
from radiophy.files.capture import Capture, Stretch
from radiophy.protocols.lora.plans import FIRST_WIDE_CHANNEL, PLANS
from radiophy.protocols.lora.receiver import receive
from radiophy.protocols.lora.settings import BANDWIDTHS_HZ, Link, LoraSettings
from radiophy.protocols.lora.tracker import SPS
from radiophy.threads import map_ahead
from radiophy.types import Floats, Frame, Samples

_READ, _GLANCE = 1 << 20, 1 << 17
_CHUNK, _OVERLAP = 1 << 21, 1 << 19
"""Samples of one channel. The overlap is 64 of the longest symbols."""
_STEADY_ROWS = 32
"""4 ms, which the shortest packet fills."""
_LOOK_S, _BIN_HZ = 0.07, 8e3
"""A look at the spectrum spans two of the slowest sweeps."""
_MARGIN_LOOKS, _MOST_AT_ONCE = 4, 16
_SIDELOBE_DB = 10
_HIGHEST_BAND_HZ, _NARROW_CAPTURE_HZ = 1.1e9, 3.2e6
_CHANNELS_HZ = sorted(
    {hz for plan in PLANS.values() for hz in plan.channels_hz[:FIRST_WIDE_CHANNEL]}
)


@dataclass
class _Place:
    offset_hz: float
    bandwidth_hz: float
    start: int
    end: int

    def hears(self, other: "_Place") -> bool:
        return (
            self.bandwidth_hz == other.bandwidth_hz
            and abs(self.offset_hz - other.offset_hz) < self.bandwidth_hz / 6
            and other.start <= self.end
        )


def _quantile(values: NDArray[np.floating], share: float) -> float:
    """numpy's own takes ten times as long over so few values."""
    return float(np.interp(share * (values.size - 1), np.arange(values.size), np.sort(values)))


def _plateaus(powers: Floats) -> Iterator[tuple[float, int]]:
    """The middle and the width, in bins, of each hump."""
    smooth, floor = np.convolve(powers, np.ones(3) / 3, "same"), _quantile(powers, 0.2)
    left = smooth.copy()
    for _ in range(_MOST_AT_ONCE):
        top = int(left.argmax())
        if not left[top] > 2 * floor:
            return
        quiet = np.flatnonzero(left < floor + (left[top] - floor) / 4)
        low, high = (
            quiet[quiet < top].max(initial=-1) + 1,
            quiet[quiet > top].min(initial=left.size),
        )
        # A ripple on a wide signal has no quiet side.
        around = smooth[max(2 * low - high, 0) : 2 * high - low]
        if _quantile(smooth[low:high], 0.5) - floor > 8 * (_quantile(around, 0.15) - floor):
            yield (low + high - 1) / 2, high - low
        left[low:high] = 0


def _is_steady(course: Floats) -> bool:
    """Wi-Fi's preambles make humps as wide as LoRa's, but only for microseconds."""
    start = int(np.convolve(course, np.ones(min(_STEADY_ROWS, course.size)), "valid").argmax())
    loudest = course[start : start + _STEADY_ROWS]
    return bool(np.median(loudest) > loudest.mean() / 2)


def _sightings(capture: Capture, stretch: Stretch) -> Iterator[_Place]:
    """Where and when the spectrum shows something as wide as a LoRa signal."""
    rate_hz = capture.sample_rate_hz
    bins, look = scipy.fft.next_fast_len(round(rate_hz / _BIN_HZ)), round(_LOOK_S * rate_hz)
    scratch = Scratch()

    def look_from(start: int) -> list[_Place]:
        end = start + min(look, stretch.count - start) // bins * bins
        powers, places = scratch.array("look", ((end - start) // bins, bins), np.float32), []
        for first, piece in capture.pieces(stretch, start, end, max(_GLANCE // bins, 1) * bins):
            write_slice_powers(piece, powers[(first - start) // bins :][: piece.size // bins])
        span = max(start - _MARGIN_LOOKS * look, 0), start + (1 + _MARGIN_LOOKS) * look
        for middle, width in _plateaus(powers.sum(axis=0)):
            low = round(middle - (width - 1) / 2)
            if not _is_steady(powers[:, low : low + width].sum(axis=1)):
                continue
            for bandwidth_hz in BANDWIDTHS_HZ:
                if 0.75 <= width * rate_hz / bins / bandwidth_hz <= 1.4:
                    offset_hz = round((middle - bins // 2) * rate_hz / bins, -3)
                    places.append(_Place(offset_hz, bandwidth_hz, *span))
        return places

    for places in map_ahead(look_from, range(0, stretch.count, look), look):
        yield from places


def _usual_places(rate_hz: float, stretch: Stretch) -> list[_Place]:
    """These are listened to throughout, since LoRa decodes far under the noise."""
    center_hz, is_narrow = stretch.center_hz, rate_hz <= _NARROW_CAPTURE_HZ
    if not is_narrow and not (center_hz and center_hz < _HIGHEST_BAND_HZ):
        return []
    offsets_hz = [hertz - center_hz for hertz in _CHANNELS_HZ] if center_hz and is_narrow else []
    return [
        *(
            _Place(offset_hz, BANDWIDTHS_HZ[0], 0, stretch.count)
            for offset_hz in offsets_hz
            if abs(offset_hz) <= (rate_hz - BANDWIDTHS_HZ[0]) / 2
        ),
        *(_Place(0, bandwidth_hz, 0, stretch.count) for bandwidth_hz in BANDWIDTHS_HZ),
    ]


def _places(capture: Capture, stretch: Stretch, told: LoraSettings) -> list[_Place]:
    rate_hz, places = capture.sample_rate_hz, list[_Place]()
    is_told = "bandwidth_hz" in told.model_fields_set
    for new in (*_usual_places(rate_hz, stretch), *_sightings(capture, stretch)):
        if new.bandwidth_hz > rate_hz or (is_told and new.bandwidth_hz != told.bandwidth_hz):
            continue
        if known := next((place for place in reversed(places) if place.hears(new)), None):
            known.end = max(known.end, new.end)
        else:
            places.append(new)
    return places


def _channel(capture: Capture, stretch: Stretch, place: _Place) -> Iterator[tuple[Samples, bool]]:
    """Pieces of the channel at two samples a chip, and whether each is the last."""
    rate_hz, end = capture.sample_rate_hz, min(place.end, stretch.count)
    stream = soxr.ResampleStream(rate_hz, SPS * place.bandwidth_hz, 2)
    for first, piece in capture.pieces(stretch, place.start, end, _READ):
        parts = np.ascontiguousarray(shift(piece, -place.offset_hz, rate_hz, first)).view(
            np.float32
        )
        is_last = first + piece.size >= end
        narrow = stream.resample_chunk(parts.reshape(-1, 2), is_last)
        yield np.ascontiguousarray(narrow).view(np.complex64).ravel(), is_last


def _listen(
    capture: Capture, stretch: Stretch, place: _Place, told: LoraSettings
) -> Iterator[Frame]:
    rate_hz, told = (
        SPS * place.bandwidth_hz,
        told.model_copy(update={"bandwidth_hz": place.bandwidth_hz}),
    )
    start_s, held, fresh = (stretch.start + place.start) / capture.sample_rate_hz, [], 0
    for piece, is_last in _channel(capture, stretch, place):
        held.append(piece)
        fresh += piece.size
        if fresh < _CHUNK and not is_last:
            continue
        samples = np.concatenate(held)
        done = samples.size - _OVERLAP
        for frame in receive(remove_dc(samples), rate_hz, told):
            if not is_last and (frame.time_s + frame.duration_s) * rate_hz > samples.size:
                done = min(done, max(int(frame.time_s * rate_hz) - _OVERLAP // 8, 0))
                continue
            frame.time_s += start_s
            frame.symbols = None
            if stretch.center_hz:
                frame.center_hz = stretch.center_hz + place.offset_hz
            else:
                frame.frequency_offset_hz += place.offset_hz
            yield frame
        held, fresh, start_s = [samples[done:]], 0, start_s + done / rate_hz


def _is_same(first: Frame, second: Frame) -> bool:
    """One packet, heard in two chunks, on two channels, or in the receiver's mirror image."""
    near_hz = abs(_carrier_hz(first) - _carrier_hz(second)) < first.settings["bandwidth_hz"]
    return first.octets == second.octets or (
        near_hz and not (first.checksum_ok and second.checksum_ok)
    )


def _carrier_hz(frame: Frame) -> float:
    return (frame.center_hz or 0) + frame.frequency_offset_hz


def _end_s(frame: Frame) -> float:
    return frame.time_s + frame.duration_s


def _is_better(frame: Frame, other: Frame) -> bool:
    if frame.checksum_ok != other.checksum_ok:
        return frame.checksum_ok
    if abs(frame.snr_db - other.snr_db) > _SIDELOBE_DB:
        return frame.snr_db > other.snr_db
    if frame.center_hz != other.center_hz:
        return abs(frame.frequency_offset_hz) < abs(other.frequency_offset_hz)
    return frame.duration_s > other.duration_s


def _is_proven(frame: Frame) -> bool:
    return frame.checksum_ok and frame.settings["crc"]


def _is_ghost(frame: Frame, of: Frame) -> bool:
    """Part of a strong packet can pass for a weak one, nearby or at another bandwidth."""
    links = [Link(**each.settings) for each in (frame, of)]
    return (
        frame.snr_db < of.snr_db - _SIDELOBE_DB
        and abs(_carrier_hz(frame) - _carrier_hz(of)) < sum(link.bandwidth_hz for link in links)
        and of.time_s - links[0].symbol_s < frame.time_s < _end_s(of)
    )


def search(capture: Capture, stretch: Stretch, told: LoraSettings) -> list[Frame]:
    heard = [
        frame
        for place in _places(capture, stretch, told)
        for frame in _listen(capture, stretch, place, told)
    ]
    kept: list[Frame] = []
    for frame in sorted(heard, key=_end_s):
        within_s = (1 << frame.settings["spreading_factor"]) / frame.settings["bandwidth_hz"]
        recent = range(max(len(kept) - _MOST_AT_ONCE, 0), len(kept))
        twins = (
            n
            for n in recent
            if _end_s(frame) - _end_s(kept[n]) < within_s and _is_same(frame, kept[n])
        )
        if (twin := next(twins, None)) is None:
            kept.append(frame)
        elif _is_better(frame, kept[twin]):
            kept[twin] = frame
    kept.sort(key=lambda frame: frame.time_s)
    return [
        frame
        for n, frame in enumerate(kept)
        if _is_proven(frame)
        or not any(
            _is_ghost(frame, other) for other in kept[max(n - _MOST_AT_ONCE, 0) : n + _MOST_AT_ONCE]
        )
    ]
