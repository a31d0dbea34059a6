"""Listens to one chunk of a capture, on every channel of every PHY."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import filterfalse
from typing import Any

import numpy as np

from radiophy.dsp.channeliser import Channeliser
from radiophy.dsp.scratch import Scratch
from radiophy.dsp.squelch import WIDEST_SHARE, Squelched
from radiophy.dsp.survey import burst_bands_hz, survey
from radiophy.model import validate
from radiophy.phy import Limits, Phy
from radiophy.types import Fields, Frame, Samples

_MOST_BLIND = 8
_SIDELOBE_DB = 10
_RAMP_S = 5e-6
SAME_START_S = 10e-6
Band = tuple[float, float]
"""Its middle and its width."""


def told(phy: Phy[Any], stated: Fields) -> Fields:
    return {name: value for name, value in stated.items() if name in phy.told}


@cache
def plain_limits(phy: Phy[Any]) -> Limits:
    return phy.limits(phy.settings_type())


class Chunk:
    """What all tuners share. Only the packets that start before sample `until` are wanted."""

    def __init__(self, samples: Samples, rate_hz: float, until: int, scratch: Scratch) -> None:
        self.samples, self.rate_hz, self.until, self._scratch = samples, rate_hz, until, scratch
        self.surveyed = survey(samples, rate_hz, scratch)
        self.whole = Channeliser(samples, rate_hz, scratch.part("whole"))

    @cached_property
    def busy(self) -> tuple[Squelched, Channeliser] | None:
        kept = Squelched.of(self.samples, self.surveyed, self.rate_hz, self.until, self._scratch)
        return (kept, Channeliser(kept.samples, self.rate_hz, self._scratch)) if kept else None


@dataclass(frozen=True)
class _Tuner:
    phy: Phy[Any]
    offset_hz: float
    center_hz: float | None
    """The carrier that it listens on, if the capture's own is known."""

    def listen(self, chunk: Chunk, stated: Fields) -> list[Frame]:
        """The chunk's packets, and perhaps some later ones."""
        frames = self._between_lulls(chunk, stated)
        if frames is None:
            return self._hear(chunk.whole, chunk.rate_hz, chunk.until, stated)
        return frames

    def _between_lulls(self, chunk: Chunk, stated: Fields) -> list[Frame] | None:
        """None if it must listen to the lulls too."""
        is_narrow = plain_limits(self.phy).bandwidth_hz <= WIDEST_SHARE * chunk.rate_hz
        if not (self.phy.stands_out and is_narrow and chunk.busy):
            return None
        kept, wide = chunk.busy
        if not kept.samples.size:
            return []
        frames = self._hear(wide, chunk.rate_hz, kept.samples.size, stated)
        for frame in frames:
            if (time_s := kept.capture_time_s(frame.time_s, frame.duration_s)) is None:
                return None  # Part of a packet passed for a lull.
            frame.time_s = time_s
        return frames

    def _hear(
        self, wide: Channeliser, sample_rate_hz: float, until: int, stated: Fields
    ) -> list[Frame]:
        limits = plain_limits(self.phy)
        # At its least rate a signal fills the band, and no filter may touch it.
        is_full = sample_rate_hz <= limits.min_sample_rate_hz
        channel = wide.channel(
            self.offset_hz,
            sample_rate_hz if is_full else limits.good_sample_rate_hz,
            until + round(self.phy.longest_packet_s * sample_rate_hz),
        )
        frames = []
        for settings in self.phy.listeners(self.center_hz, told(self.phy, stated)):
            frames += self.phy.demodulate(
                channel.samples, channel.sample_rate_hz, validate(self.phy.settings_type, settings)
            )
        for frame in frames:
            frame.center_hz, frame.symbols = self.center_hz, None
            frame.frequency_offset_hz += channel.offset_hz - self.offset_hz
        return frames


Heard = list[tuple[_Tuner, Frame]]


def _channel_offsets_hz(phy: Phy[Any], rate_hz: float, center_hz: float | None) -> list[float]:
    """The channels within the capture, or else its middle."""
    limits = plain_limits(phy)
    reach_hz = max(rate_hz - limits.bandwidth_hz, 0) / 2 + limits.carrier_tolerance_hz
    offsets_hz = [hertz - center_hz for hertz in phy.channels_hz] if center_hz else []
    return [offset_hz for offset_hz in offsets_hz if abs(offset_hz) <= reach_hz] or [0.0]


def _blind_offsets_hz(phy: Phy[Any], tuned_hz: list[float], bands_hz: list[Band]) -> list[float]:
    """Other places with a signal of the right width."""
    limits, offsets_hz = plain_limits(phy), list[float]()
    pull_in_hz = max(limits.carrier_tolerance_hz, limits.bandwidth_hz / 60)
    for middle_hz, width_hz in bands_hz:
        is_new = all(abs(middle_hz - known) > pull_in_hz for known in tuned_hz + offsets_hz)
        if is_new and 0.6 <= width_hz / limits.bandwidth_hz <= 3.2:
            offsets_hz.append(round(middle_hz, -4))
    return offsets_hz[:_MOST_BLIND]


def _unexplained_bands_hz(chunk: Chunk, heard: Heard) -> list[Band]:
    """Where a channel has good frames, only what is on the air between them counts.

    Otherwise the pieces of one wide signal would each get a tuner, and crowd out the real ones.
    """
    good = [(tuner, frame) for tuner, frame in heard if frame.checksum_ok]
    busy = {(tuner.offset_hz, plain_limits(tuner.phy).bandwidth_hz / 2) for tuner, _ in good}

    def is_busy(band: Band) -> bool:
        return any(abs(band[0] - offset_hz) < half_hz for offset_hz, half_hz in busy)

    rate_hz, bins = chunk.rate_hz, chunk.surveyed.shape[1]
    surveyed, slice_s = chunk.surveyed[: -(-chunk.until // bins)], bins / rate_hz
    bands_hz = burst_bands_hz(surveyed, rate_hz)
    if not any(map(is_busy, bands_hz)):
        return bands_hz
    is_idle = np.ones(len(surveyed), bool)
    for _, frame in good:
        from_s, to_s = frame.time_s - _RAMP_S, frame.time_s + frame.duration_s + _RAMP_S
        is_idle[max(int(from_s / slice_s), 0) : int(to_s / slice_s) + 1] = False
    between = burst_bands_hz(surveyed, rate_hz, np.flatnonzero(is_idle)) if is_idle.any() else []
    return [*filterfalse(is_busy, bands_hz), *filter(is_busy, between)]


def _is_echo(tuner: _Tuner, frame: Frame, other_tuner: _Tuner, other: Frame) -> bool:
    """Whether two frames that start together are one packet, heard by two tuners."""
    is_near = (
        abs(tuner.offset_hz - other_tuner.offset_hz) <= 2 * plain_limits(tuner.phy).channel_width_hz
    )
    if frame.octets == other.octets:  # A strong packet decodes even in its far sidelobes.
        return is_near or abs(frame.snr_db - other.snr_db) > _SIDELOBE_DB
    return is_near and frame.phy == other.phy and not (frame.checksum_ok and other.checksum_ok)


def _is_better(rank: int, frame: Frame, other_rank: int, other: Frame) -> bool:
    if frame.checksum_ok != other.checksum_ok:
        return frame.checksum_ok
    lead_db = frame.snr_db - other.snr_db
    return lead_db > 0 if abs(lead_db) > _SIDELOBE_DB else rank < other_rank


def _distinct(heard: Heard) -> list[Frame]:
    """Drop a packet's echoes in other tuners. Among equals, the one listed first is kept."""
    kept: list[tuple[int, _Tuner, Frame]] = []
    recent = 0
    for rank, (tuner, frame) in sorted(enumerate(heard), key=lambda entry: entry[1][1].time_s):
        while recent < len(kept) and frame.time_s - kept[recent][2].time_s > SAME_START_S:
            recent += 1
        twin = next(
            (n for n in range(recent, len(kept)) if _is_echo(tuner, frame, *kept[n][1:])), None
        )
        if twin is None:
            kept.append((rank, tuner, frame))
        elif _is_better(rank, frame, kept[twin][0], kept[twin][2]):
            kept[twin] = rank, tuner, frame
    for _, tuner, frame in kept:
        if tuner.center_hz is None:  # With no centre, frequencies are offsets.
            frame.frequency_offset_hz += tuner.offset_hz
    return [frame for *_, frame in kept]


def frames_in(
    chunk: Chunk,
    center_hz: float | None,
    phys: Sequence[Phy[Any]],
    stated: Fields,
) -> list[Frame]:
    """On each channel, then wherever something is left."""

    def on(places: Iterable[tuple[Phy[Any], list[float]]]) -> Heard:
        tuners = (
            _Tuner(phy, hertz, center_hz and center_hz + hertz)
            for phy, offsets_hz in places
            for hertz in offsets_hz
        )
        return [(t, frame) for t in tuners for frame in t.listen(chunk, stated)]

    channels = [(phy, _channel_offsets_hz(phy, chunk.rate_hz, center_hz)) for phy in phys]
    heard = on(channels)
    bands_hz = _unexplained_bands_hz(chunk, heard)
    heard += on((phy, _blind_offsets_hz(phy, tuned, bands_hz)) for phy, tuned in channels)
    return _distinct(heard)
