"""Finds every packet in a capture of any size, in bounded memory."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from radiophy.dsp.level import remove_dc
from radiophy.dsp.scratch import Scratch
from radiophy.errors import InputError
from radiophy.files.capture import Capture, Stretch
from radiophy.phy import Phy
from radiophy.registry import all_phys, find_phy
from radiophy.threads import map_ahead
from radiophy.tuning import SAME_START_S, Chunk, frames_in, plain_limits, told
from radiophy.types import Fields, Frame
from radiophy.units import si

_CHUNK, _READ = 1 << 21, 1 << 17
_LEAD_S = 200e-6


@runtime_checkable
class Searcher(Protocol):
    """A PHY whose packets outlast a chunk, and which reads the capture by itself."""

    def search(self, capture: Capture, stretch: Stretch, stated: Fields) -> Iterator[Frame]:
        """Frames in time order, timed from the start of the capture."""


def fitting_phys(name: str | None, sample_rate_hz: float) -> list[Phy[Any]]:
    """The PHY named, or else every PHY that the sample rate can hold."""
    wanted = [find_phy(name)] if name else [phy for phy in all_phys().values() if phy.findable]
    if not wanted[0].findable:
        raise InputError(
            f"The {name} PHY needs a description of its frame; use `verify` on its bundle."
        )
    least_hz = {phy.name: plain_limits(phy).min_sample_rate_hz for phy in wanted}
    if sample_rate_hz < min(least_hz.values()):
        raise InputError(
            f"A sample rate of {si(sample_rate_hz, 'S/s')} cannot hold {name or 'any PHY'}, "
            f"which takes at least {si(min(least_hz.values()), 'S/s')}; check --rate."
        )
    return [phy for phy in wanted if least_hz[phy.name] <= sample_rate_hz]


def _scan_stretch(
    capture: Capture,
    stretch: Stretch,
    phys: Sequence[Phy[Any]],
    stated: Fields,
    advance: Callable[[int], None],
) -> Iterator[Frame]:
    if not phys:
        advance(stretch.count)
        return
    rate_hz = capture.sample_rate_hz
    lead = round(_LEAD_S * rate_hz)
    tail = round(max(phy.longest_packet_s for phy in phys) * rate_hz) + lead
    step, scratch = max(_CHUNK, tail), Scratch()

    def scan_chunk(start: int) -> tuple[int, list[Frame]]:
        first, end = max(start - lead, 0), min(start + step + tail, stretch.count)
        samples = scratch.array("chunk", (end - first,), np.complex64)
        for place, piece in capture.pieces(stretch, first, end, _READ):
            samples[place - first :][: piece.size] = piece
        remove_dc(samples, overwrite=True)
        chunk = Chunk(samples, rate_hz, start - first + step + lead, scratch)
        frames = frames_in(chunk, stretch.center_hz, phys, stated)
        for frame in frames:
            frame.time_s += (stretch.start + first) / rate_hz
        return start, frames

    last_s = dict.fromkeys((phy.name for phy in phys), -1.0)
    for start, frames in map_ahead(scan_chunk, range(0, stretch.count, step), step + tail):
        # Chunks overlap, and may time one packet a little differently.
        from_s, to_s = ((stretch.start + start + edge) / rate_hz for edge in (0, step))
        frames = [
            frame
            for frame in frames
            if max(from_s - _LEAD_S / 2, last_s[frame.phy] + SAME_START_S) < frame.time_s < to_s
        ]
        last_s.update((frame.phy, frame.time_s) for frame in frames)
        advance(min(step, stretch.count - start))
        yield from frames


def scan(
    capture: Capture,
    phys: Sequence[Phy[Any]],
    stated: Fields | None = None,
    advance: Callable[[int], None] = lambda count: None,
) -> Iterator[Frame]:
    """Frames in time order. `stated` holds receiver settings, such as a BLE access address."""
    stated = stated or {}
    if strays := stated.keys() - set().union(*(phy.told for phy in phys)):
        raise InputError(f"{phys[0].name} takes no {min(strays)}; leave that option out.")
    chunked = [phy for phy in phys if not isinstance(phy, Searcher)]
    for stretch in capture.stretches:
        searches = [
            phy.search(capture, stretch, told(phy, stated))
            for phy in phys
            if isinstance(phy, Searcher)
        ]
        yield from heapq.merge(
            _scan_stretch(capture, stretch, chunked, stated, advance),
            *searches,
            key=lambda frame: frame.time_s,
        )
