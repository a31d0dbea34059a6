"""What a signal's power over time tells: its bursts, and whether its envelope is constant."""

import numpy as np

from radioscope.baseband import Baseband
from radioscope.numerics import Array, power, runs, smooth

_MOST_BURSTS, _MOST_GROUPS = 200, 6
_LONGEST = 1 << 14
"""Samples that the estimators look at: some 4,000 symbols."""


def find_bursts(band: Baseband) -> Array:
    """The first and last sample of each time that the band is in use, at half amplitude."""
    powers, whole = power(band.samples), np.array([[0, band.samples.size]])
    length = min(16 * band.rate_hz / band.width_hz, powers.size / 8)
    levels = smooth(powers, length)
    high = float(levels.max())
    off = max(2.2 * band.noise_power, high / 100)
    if high < 2 * off or np.mean(levels < off) * powers.size < length:
        return whole
    if np.median(levels[levels < off]) > 0.7 * off:
        return whole  # It is weak, and never absent.
    spans: list[list[int]] = []
    quick = smooth(powers, length / 4)
    for start, stop in runs(levels > off):
        if levels[start:stop].max() < 2 * off:
            continue
        level = np.median(levels[start:stop])
        on = start + np.flatnonzero(quick[start:stop] > (level + 3 * band.noise_power) / 4)
        if on.size < 4:
            continue
        if spans and on[0] - spans[-1][1] < length:
            spans[-1][1] = on[-1] + 1
        else:
            spans.append([on[0], on[-1] + 1])
    if spans and spans[0][0] < length / 2:
        spans[0][0] = 0
    if spans and spans[-1][1] > powers.size - length / 2:
        spans[-1][1] = powers.size
    return np.array(spans) if spans else whole


def steady_part(band: Baseband, bursts: Array, longest: int = _LONGEST) -> Baseband:
    """The burst with the most energy, without its ramps."""
    start, stop = max(bursts.tolist(), key=lambda span: power(band.samples[slice(*span)]).sum())
    ramp = (stop - start) // 25 if stop - start < band.samples.size else 0
    return band.during(start + ramp, min(stop - ramp, start + ramp + longest))


def group_bursts(band: Baseband, bursts: Array) -> list[Array]:
    """Bursts that differ in centre, width or envelope are from different emitters."""
    if not 1 < len(bursts) <= _MOST_BURSTS:
        return [bursts]
    groups: list[tuple[Array, list[int]]] = []
    for index in np.argsort(-np.diff(bursts).ravel()).tolist():
        part = steady_part(band, bursts[index : index + 1])
        offsets_hz, densities = part.periodogram
        weights = np.maximum(
            smooth(densities, densities.size / 16) - 2 * band.noise_density, 1e-300
        )
        center_hz = np.average(offsets_hz, weights=weights)
        spread_hz = np.average((offsets_hz - center_hz) ** 2, weights=weights) ** 0.5 + 1e-9
        traits = np.array([center_hz, spread_hz, min(ripple(part), 0.25)])
        # A short burst says little about itself.
        slack = 0.25 + 6 / part.samples.size**0.5
        for known, members in groups:
            if np.all(np.abs(traits - known) < slack * np.array([2 * known[1], known[1], 0.4])):
                members.append(index)
                break
        else:
            if groups and (len(groups) == _MOST_GROUPS or part.samples.size < 200):
                groups[0][1].append(index)
            else:
                groups.append((traits, [index]))
    return [bursts[sorted(members)] for _, members in groups]


def ripple(band: Baseband) -> float:
    """The variance of the power over its mean squared, less the noise's part and slow fading.

    It is 0 for FM and FSK, about 0.2 for shaped PSK, and 1 for noise or OFDM.
    """
    powers = power(band.samples)
    slow = smooth(powers, max(powers.size / 12, 200)) + 1e-300
    noise = np.minimum(band.noise_power / slow, 0.9)
    excess = (powers / slow - 1) ** 2 - noise * (2 - noise)
    edge = min(8, powers.size // 4)
    return float(excess[edge : powers.size - edge].mean() / np.mean((1 - noise) ** 2))
