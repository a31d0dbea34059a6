"""What lies between two antennas: noise, fading and echoes."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from radiophy.dsp.resample import convolve
from radiophy.types import Samples
from radiophy.units import amplitude

Channel = Callable[[Samples, float, np.random.Generator], Samples]
_RICIAN_K = 4.0
_INDOOR_SPREAD_S = 50e-9
_PATHS = _STEPS_PER_CYCLE = 64


def gaussian(count: int, rng: np.random.Generator) -> Samples:
    """Circular complex noise of unit power."""
    parts = rng.standard_normal(2 * count, np.float32)
    parts *= np.float32(0.5**0.5)
    return parts.view(np.complex64)


def add_noise(samples: Samples, level_db: float, rng: np.random.Generator) -> Samples:
    """`level_db` is the noise power over the whole sampled band."""
    noisy = gaussian(samples.size, rng)
    noisy *= np.float32(amplitude(level_db))
    noisy += samples
    return noisy


def direct(samples: Samples, sample_rate_hz: float, rng: np.random.Generator) -> Samples:
    """One path, of unknown phase."""
    return samples * np.complex64(np.exp(2j * np.pi * rng.random()))


def rayleigh(samples: Samples, sample_rate_hz: float, rng: np.random.Generator) -> Samples:
    """Flat fading with no line of sight, constant for one packet."""
    return samples * gaussian(1, rng)


def rician(samples: Samples, sample_rate_hz: float, rng: np.random.Generator) -> Samples:
    """Flat fading under a direct path with four times the scattered power."""
    return samples * ((_RICIAN_K**0.5 + gaussian(1, rng)) / np.float32(_RICIAN_K + 1) ** 0.5)


def indoor(samples: Samples, sample_rate_hz: float, rng: np.random.Generator) -> Samples:
    """Rayleigh taps whose power falls exponentially, with a time constant of 50 ns."""
    spread = _INDOOR_SPREAD_S * sample_rate_hz
    powers = np.exp(-np.arange(int(8 * spread) + 1) / spread)
    taps = gaussian(powers.size, rng) * np.sqrt(powers / powers.sum())
    return convolve(samples, taps)


CHANNELS: dict[str, Channel] = {
    "noise": direct,
    "Rayleigh": rayleigh,
    "Rician": rician,
    "indoor multipath": indoor,
}


class Doppler:
    """Flat fading seen on the move: equal paths from all round (Clarke's model)."""

    def __init__(
        self, doppler_hz: float, has_direct_path: bool, loop_s: float, rng: np.random.Generator
    ) -> None:
        angles = np.pi * (np.arange(_PATHS) + rng.random()) / _PATHS
        # Whole cycles in each loop, so that the end joins the start. Equal shifts are one path.
        cycles, counts = np.unique(
            np.round(doppler_hz * np.cos(angles) * loop_s), return_counts=True
        )
        powers = counts / _PATHS / (1 + _RICIAN_K * has_direct_path)
        self._gains = np.sqrt(powers) * np.exp(2j * np.pi * rng.random(powers.size))
        if has_direct_path:
            self._gains, cycles = self._gains[cycles != 0], cycles[cycles != 0]
            direct_gain = np.sqrt(1 - np.sum(np.abs(self._gains) ** 2))
            self._gains, cycles = np.append(self._gains, direct_gain), np.append(cycles, 0)
        self._shifts_hz, self._step_s = cycles / loop_s, 1 / (_STEPS_PER_CYCLE * doppler_hz)

    def at(self, times_s: NDArray[np.float64]) -> Samples:
        """The gain at each of some rising times."""
        first, last = times_s[[0, -1]] // self._step_s
        grid_s = np.arange(first, last + 2) * self._step_s
        gains = np.exp(2j * np.pi * np.outer(grid_s, self._shifts_hz)) @ self._gains
        return np.interp(times_s, grid_s, gains).astype(np.complex64)
