"""Power, DC offset and SNR."""

import numpy as np

from radiophy.dsp.jit import kernel
from radiophy.errors import InputError
from radiophy.types import Floats, Samples

_BLOCK = 128


def mean_power(samples: Samples) -> float:
    return (
        float(np.mean(samples.real**2 + samples.imag**2, dtype=np.float64)) if samples.size else 0.0
    )


@kernel
def _largest_power(parts: Floats) -> float:
    # Floats above zero sort as their bits do, and only a maximum of integers is vectorised.
    largest = np.int32(0)
    for n in range(parts.size // 2):
        power = np.float32(parts[2 * n] ** 2 + parts[2 * n + 1] ** 2)
        largest = max(largest, power.view(np.int32))
    return float(np.int32(largest).view(np.float32))


def peak_amplitude(samples: Samples) -> float:
    return _largest_power(np.ascontiguousarray(samples, np.complex64).view(np.float32)) ** 0.5


@kernel
def _block_moments(parts: Floats) -> tuple[Samples, Floats]:
    count = parts.size // (2 * _BLOCK)
    means, powers = np.empty(count, np.complex64), np.empty(count, np.float32)
    for block in range(count):
        row = parts[2 * _BLOCK * block : 2 * _BLOCK * (block + 1)]
        real = imag = power = np.float32(0)
        for n in range(_BLOCK):
            real += row[2 * n]
            imag += row[2 * n + 1]
            power += row[2 * n] ** 2 + row[2 * n + 1] ** 2
        means[block], powers[block] = complex(real, imag) / _BLOCK, power / _BLOCK
    return means, powers


def remove_dc(samples: Samples, overwrite: bool = False) -> Samples:
    """Subtract the offset seen between packets, and bring the level near 1.

    The plain mean will not do: FSK that alternates ones and zeros has a carrier of its own.
    """
    means, powers = _block_moments(samples.view(np.float32))
    if not (np.isfinite(powers).all() and np.isfinite(samples[powers.size * _BLOCK :]).all()):
        raise InputError("The samples hold NaN, infinite or huge values; check the sample type.")
    if powers.size < 2 or not powers.any():
        return samples
    variances = np.maximum(powers - np.abs(means) ** 2, 0)
    loudest = float(variances.max())
    quiet = variances <= 2 * variances.min() + 1e-6 * powers.max()
    has_silence = variances[quiet].mean() < 0.03 * loudest
    # Weak packets stand little above the noise, and then several blocks must agree.
    # A short OOK burst has few such blocks too, but their means scatter.
    agree = quiet.sum() >= (8 if means[quiet].var() < 8 * variances[quiet].mean() / _BLOCK else 32)
    has_silence |= agree and powers[quiet].mean() < 0.8 * powers.max()
    offset = means[quiet].mean() if has_silence else 0
    out = samples if overwrite else None
    if abs(offset) ** 2 > 0.01 * variances.min() + 1e-7 * loudest:
        samples = np.subtract(samples, offset, out=out)
    # Receivers square their correlations, which must stay within float32.
    if loudest and not 1e-6 < loudest < 1e4:
        samples = np.multiply(samples, np.float32(loudest**-0.5), out=out)
    return samples


@kernel
def constant_envelope_snr(samples: Samples) -> float:
    """Signal over noise in the whole sampled band, from the second and fourth moments."""
    second = fourth = 0.0
    for n in range(samples.size):
        power = np.float64(samples[n].real ** 2 + samples[n].imag ** 2)
        second += power
        fourth += power * power
    second, fourth = second / samples.size, fourth / samples.size
    signal = np.sqrt(max(2 * second * second - fourth, 1e-6 * second * second))
    return float(signal / max(second - signal, 1e-7 * second))
