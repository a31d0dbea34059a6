"""What the reader of each format finds in a file, and the types that samples come in."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radiophy.errors import InputError
from radiophy.model import brief
from radiophy.types import Samples

PartType = np.dtype[Any]
"""The type of I, and of Q."""
Source = Callable[[int, int], Samples]
"""Gives `count` samples from `start`, in memory of their own."""

TYPE_NAMES = {
    **dict.fromkeys(("cf32", "fc32", "cfile", "complex", "complex64", "c64"), "cf32"),
    **dict.fromkeys(("cf64", "fc64", "complex128"), "cf64"),
    **dict.fromkeys(("sc32", "cs32", "ci32"), "ci32"),
    **dict.fromkeys(("sc16", "cs16", "ci16", "complex32s"), "ci16"),
    **dict.fromkeys(("cu16", "complex32u"), "cu16"),
    **dict.fromkeys(("sc8", "cs8", "ci8", "complex16s"), "ci8"),
    **dict.fromkeys(("cu8", "uc8", "complex16u"), "cu8"),
}
"""File endings and values of --format, each with its SigMF name."""
USUAL_TYPES = "cf32, cf64, sc16, sc8 or cu8"


@dataclass(frozen=True)
class Stretch:
    """Samples taken at one tuning."""

    start: int
    count: int
    center_hz: float | None
    source: Source


@dataclass(frozen=True)
class Recording:
    stretches: tuple[Stretch, ...]
    sample_rate_hz: float | None = None
    part_type: PartType | None = None
    notes: tuple[str, ...] = ()


def part_type_of(datatype: str) -> PartType:
    name = datatype.strip().lower()
    match = re.fullmatch(r"c(f32|f64|[iu](?:8|16|32))(_le|_be)?", TYPE_NAMES.get(name, name))
    if not match:
        raise InputError(
            f"The sample type {brief(datatype)} is not complex I/Q; use {USUAL_TYPES}."
        )
    return np.dtype(f"{'>' if match[2] == '_be' else '<'}{match[1][0]}{int(match[1][1:]) // 8}")


def require_same_type(path: Path, recorded: PartType, stated: PartType | None) -> None:
    if stated is not None and (stated.kind, stated.itemsize) != (recorded.kind, recorded.itemsize):
        raise InputError(
            f"{path} says that it holds {recorded.name}, not {stated.name}; leave --format out."
        )


def to_samples(parts: NDArray[Any]) -> Samples:
    """I and Q in turn, to a full scale of 1. An int64 is no converter's, and stays as it is."""
    if parts.dtype.kind == "f" or parts.itemsize == 8:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.ascontiguousarray(parts, np.float32).reshape(-1).view(np.complex64)
    scale = 2.0 ** (1 - 8 * parts.itemsize)
    floats = np.multiply(parts, scale, dtype=np.float32, order="C").reshape(-1)
    if parts.dtype.kind == "u":
        floats -= 1
    return floats.view(np.complex64)


@dataclass(frozen=True)
class Interleaved:
    """A `Source` of I and Q in turn, in a file."""

    path: Path
    part_type: PartType
    first_byte: int = 0

    def parts(self, start: int, count: int) -> NDArray[Any]:
        offset = self.first_byte + 2 * self.part_type.itemsize * start
        parts = np.fromfile(self.path, self.part_type, 2 * count, offset=offset)
        if parts.size < 2 * count:
            raise InputError(f"{self.path} became shorter while it was being read.")
        return parts

    def __call__(self, start: int, count: int) -> Samples:
        return to_samples(self.parts(start, count))


def spare_note(spare_bytes: int) -> tuple[str, ...]:
    note = (
        f"The last {spare_bytes} bytes are not a whole sample: "
        "the file was cut, or is of another type."
    )
    return (note,) if spare_bytes else ()
