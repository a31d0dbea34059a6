"""Finds the samples, rate and centre among a NumPy or MATLAB file's arrays."""

import math
import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from radiophy.errors import InputError, UnknownSampleType
from radiophy.files.recording import (
    PartType,
    Recording,
    Source,
    Stretch,
    require_same_type,
    to_samples,
)
from radiophy.model import brief
from radiophy.types import Samples

Array = Any
"""Has a shape and a dtype, and slices as NumPy's do. It may be on disk."""
LARGEST_LOADED = 512 << 20
"""In bytes, for the formats that cannot be read piece by piece."""
I_NAMES = ("i", "re", "real", "inphase", "idata")
Q_NAMES = ("q", "im", "imag", "imaginary", "quadrature", "qdata")
_RATE_NAMES = ("fs", "samplerate", "samprate", "samplingrate", "samplingfrequency")
_CENTER_NAMES = ("fc", "centerfrequency", "centrefrequency", "centerfreq", "center", "inputcenter")


def bare_name(name: str) -> str:
    """`rx/Sample_Rate_Hz` as `samplerate`, and `I (V)` as `i`."""
    words = re.sub(r"[(\[].*", "", name.lower()).rpartition("/")[2]
    return re.sub(r"[\W_]", "", words).removesuffix("hz")


def _is_complex(array: Array) -> bool:
    return bool(array.dtype.kind == "c" or array.dtype.names == ("real", "imag"))


def _is_real(array: Array) -> bool:
    return array.dtype.kind in "fiu"


def _sides(array: Array) -> list[int]:
    return sorted(side for side in array.shape if side != 1)


def _along(array: Array, start: int, count: int) -> NDArray[Any]:
    """A piece along the longest side, with that side first."""
    axis = int(np.argmax(array.shape))
    return np.moveaxis(array[(slice(None),) * axis + (slice(start, start + count),)], axis, 0)


def _from_columns(columns: tuple[Array, ...], start: int, count: int) -> Samples:
    pieces = [_along(column, start, count).reshape(count, -1) for column in columns]
    if _is_complex(piece := pieces[0]):
        pieces = [piece["real"], piece["imag"]] if piece.dtype.names else [piece.real, piece.imag]
    return to_samples(np.hstack(pieces))


def _from_interleaved(array: Array, start: int, count: int) -> Samples:
    return to_samples(_along(array, 2 * start, 2 * count).flatten())


def _columns(path: Path, arrays: Mapping[str, Array]) -> tuple[Array, ...]:
    """One complex vector; or I and Q, as two vectors or side by side; or one real vector."""
    vectors = {name: array for name, array in arrays.items() if len(_sides(array)) == 1}
    real = {name: array for name, array in vectors.items() if _is_real(array)}
    layouts: list[dict[str, tuple[Array, ...]]] = [
        {name: (array,) for name, array in vectors.items() if _is_complex(array)},
        {
            f"{i} with {q}": (real[i], real[q])
            for i in real
            if bare_name(i) in I_NAMES
            for q in real
            if bare_name(q) in Q_NAMES
            and (real[i].dtype, _sides(real[i])) == (real[q].dtype, _sides(real[q]))
        },
        {
            name: (array,)
            for name, array in arrays.items()
            if _is_real(array) and _sides(array)[:-1] == [2]
        },
        {name: (array,) for name, array in real.items()},
    ]
    found = next(filter(None, layouts), {})
    if len(found) > 1:
        raise InputError(f"{path} holds several signals, {brief(list(found))}; save one alone.")
    if not found:
        shapes = {name: array.shape for name, array in arrays.items()}
        raise InputError(
            f"{path} holds no I/Q samples, only {brief(shapes)}; save one complex vector."
        )
    return found.popitem()[1]


def _scalar(path: Path, arrays: Mapping[str, Array], names: tuple[str, ...]) -> float | None:
    found = {
        name: float(array[...].item())
        for name, array in arrays.items()
        if bare_name(name) in names and _is_real(array) and not _sides(array)
    }
    if len(set(found.values())) > 1 or not all(0 <= value < 1e12 for value in found.values()):
        raise InputError(f"{path} gives {brief(found)}; keep one such value, in hertz.")
    return next(iter(found.values()), None) or None


def _exported_tunings(arrays: Mapping[str, Array], count: int) -> dict[int, float | None]:
    """Each tuning by its start, as `export` writes them: samples are numbered from 1."""
    pair = [arrays.get(name) for name in ("first_sample", "center_hz")]
    if not all(each is not None and _is_real(each) and len(_sides(each)) == 1 for each in pair):
        return {}
    firsts, centers_hz = (np.ravel(np.asarray(each)).tolist() for each in pair)
    starts = [int(first) - 1 for first in firsts]
    if starts[0] or any(start >= end for start, end in pairwise([*starts, count])):
        raise ValueError("first_sample does not rise from 1")
    return dict(zip(starts, map(float, centers_hz), strict=True))


def _later(source: Source, skipped: int, start: int, count: int) -> Samples:
    return source(skipped + start, count)


def recording_in(path: Path, arrays: Mapping[str, Array], stated: PartType | None) -> Recording:
    first, *_ = columns = _columns(path, arrays)
    dtype, count = first.dtype, max(first.shape)
    part_type = dtype["real"] if dtype.names else np.empty(0, dtype).real.dtype
    source = partial(_from_columns, columns)
    if len(columns) == 1 and _is_real(first) and math.prod(first.shape) == count:
        if stated is None or count % 2:
            raise UnknownSampleType(
                f"{path} holds {count:,} real numbers. If they are I and Q in turn, say so with "
                f"--format c{part_type.kind}{8 * part_type.itemsize}."
            )
        source, count = partial(_from_interleaved, first), count // 2
    require_same_type(path, part_type, stated)
    tunings = _exported_tunings(arrays, count) or {0: _scalar(path, arrays, _CENTER_NAMES)}
    stretches = tuple(
        Stretch(start, end - start, tunings[start], partial(_later, source, start))
        for start, end in pairwise([*tunings, count])
    )
    return Recording(stretches, _scalar(path, arrays, _RATE_NAMES), part_type)


@dataclass(frozen=True)
class _Mapped:
    """Maps the file anew for each piece, so that pages once read do not pile up."""

    path: Path
    shape: tuple[int, ...]
    dtype: PartType
    first_byte: int
    order: Literal["C", "F"]

    def __getitem__(self, index: Any) -> NDArray[Any]:
        return np.memmap(self.path, self.dtype, "r", self.first_byte, self.shape, self.order)[index]


def read_npy(path: Path, stated: PartType | None) -> Recording:
    array = np.lib.format.open_memmap(path, mode="r")  # This never unpickles.
    mapped = _Mapped(
        path, array.shape, array.dtype, array.offset, "F" if np.isfortran(array) else "C"
    )
    return recording_in(path, {"array": mapped}, stated)


def read_npz(path: Path, stated: PartType | None) -> Recording:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > LARGEST_LOADED:
            raise InputError(
                f"{path} holds over {LARGEST_LOADED >> 20} MB; save the samples with numpy.save."
            )
        arrays = {
            name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
            for name in archive.namelist()
        }
    return recording_in(path, arrays, stated)
