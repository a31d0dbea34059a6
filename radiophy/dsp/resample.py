"""Changes of sample rate and of centre frequency."""

from functools import lru_cache

import numpy as np
import soxr

from radiophy.dsp.fir import add_filtered
from radiophy.dsp.jit import kernel
from radiophy.dsp.phasor import phasor
from radiophy.types import Floats, Samples

_PHASES = 1024
_ROTATED, _CONVOLVED = 256, 8192


def resample(samples: Samples, from_hz: float, to_hz: float) -> Samples:
    """No delay, and flat over 91% of the narrower band."""
    if from_hz == to_hz or not samples.size:
        return samples
    parts = np.ascontiguousarray(samples).view(np.float32).reshape(-1, 2)
    return np.ascontiguousarray(soxr.resample(parts, from_hz, to_hz)).view(np.complex64).ravel()


@kernel
def _rotate(
    samples: Samples, radians_per_sample: float, first_radians: float, out: Samples
) -> None:
    steps = np.empty(min(samples.size, _ROTATED), np.complex64)
    for n in range(steps.size):
        steps[n] = phasor(radians_per_sample * n)
    for start in range(0, samples.size, _ROTATED):
        turn = phasor(first_radians + radians_per_sample * start)
        source, target = samples[start : start + _ROTATED], out[start : start + _ROTATED]
        for n in range(source.size):
            target[n] = source[n] * (steps[n] * turn)


def shift(samples: Samples, by_hz: float, sample_rate_hz: float, first_sample: int = 0) -> Samples:
    """Move the spectrum up. `first_sample` keeps the phase continuous from piece to piece."""
    if not by_hz:
        return samples
    step = 2 * np.pi * float(by_hz) / sample_rate_hz
    out = np.empty(samples.size, np.complex64)
    _rotate(samples, step, step * first_sample, out)
    return out


def window(samples: Samples, start: int, count: int) -> Samples:
    """A slice that reads zeros past either end."""
    if start >= 0 and start + count <= samples.size:
        return samples[start : start + count]
    out = np.zeros(count, np.complex64)
    first, last = max(start, 0), min(start + count, samples.size)
    if first < last:
        out[first - start : last - start] = samples[first:last]
    return out


def convolve(samples: Samples, taps: Samples) -> Samples:
    """As `numpy.convolve`, which makes a call to BLAS for each complex sample."""
    out = np.zeros(samples.size + taps.size - 1, np.complex64)
    real, imag = (part[::-1].astype(np.float32) for part in (taps.real, taps.imag))
    for first in range(0, out.size, _CONVOLVED):
        tile = out[first : first + _CONVOLVED]
        near = window(samples, first + 1 - taps.size, tile.size + taps.size - 1)
        parts = np.ascontiguousarray(near, np.complex64).view(np.float32)
        add_filtered(tile.view(np.float32), parts, imag)
        tile *= 1j
        add_filtered(tile.view(np.float32), parts, real)
    return out


def pulse_reach(roll_off: float) -> int:
    """The symbols that `interpolate` adds before the first and after the last."""
    return min(24, int(np.ceil(2.4 / max(roll_off, 0.01))))


@lru_cache(maxsize=16)
def _raised_cosine(roll_off: float, phases: int) -> Floats:
    reach = pulse_reach(roll_off)
    time = np.arange(phases)[:, None] / phases + reach - 1 - np.arange(2 * reach)
    # This sum is cos(πβt) / (1 - (2βt)²), without its poles.
    taper = np.pi / 4 * (np.sinc(roll_off * time + 0.5) + np.sinc(roll_off * time - 0.5))
    ends = np.sin(np.pi / 2 * np.clip(3 * (1 - np.abs(time) / reach), 0, 1)) ** 2
    return (np.sinc(time) * taper * ends).astype(np.float32)


@kernel
def _apply_pulses(real: Floats, imag: Floats, bank: Floats, step: float, out: Samples) -> None:
    taps = bank.shape[1]
    for n in range(out.size):
        position = int(n * step * _PHASES + 0.5)
        first, phase = np.uint64(position // _PHASES), np.uint64(position % _PHASES)
        sum_real = sum_imag = np.float32(0)
        for tap in range(taps):
            sum_real += real[first + np.uint64(tap)] * bank[phase, tap]
            sum_imag += imag[first + np.uint64(tap)] * bank[phase, tap]
        out[n] = complex(sum_real, sum_imag)


@kernel
def _apply_whole_pulses(parts: Floats, bank: Floats, tile: Samples, out: Samples) -> None:
    """The same when each symbol has one sample for each row of `bank`."""
    factor = len(bank)
    for first in range(0, out.size // factor, tile.size):
        count = min(tile.size, out.size // factor - first)
        for phase in range(factor):
            tile[:] = 0
            add_filtered(tile.view(np.float32)[: 2 * count], parts[2 * first :], bank[phase])
            target = out[first * factor + phase :]
            for n in range(count):
                target[np.uint64(n * factor)] = tile[n]


def interpolate(symbols: Samples, samples_per_symbol: float, roll_off: float) -> Samples:
    """Raised-cosine pulses: the output passes through every symbol, `pulse_reach` symbols late."""
    reach = pulse_reach(roll_off)
    padded = window(symbols, 1 - 2 * reach, symbols.size + 4 * reach + 1)
    out = np.empty(int((symbols.size + 2 * reach) * samples_per_symbol), np.complex64)
    if samples_per_symbol % 1:
        bank = _raised_cosine(roll_off, _PHASES)
        _apply_pulses(padded.real.copy(), padded.imag.copy(), bank, 1 / samples_per_symbol, out)
    else:
        bank = _raised_cosine(roll_off, int(samples_per_symbol))
        _apply_whole_pulses(padded.view(np.float32), bank, np.empty(512, np.complex64), out)
    return out
