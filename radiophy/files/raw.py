"""Bare samples, whose type only the file's name or the user can give."""

from pathlib import Path

import numpy as np

from radiophy.errors import UnknownSampleType
from radiophy.files.names import gqrx_tuning
from radiophy.files.recording import (
    TYPE_NAMES,
    USUAL_TYPES,
    Interleaved,
    PartType,
    Recording,
    Stretch,
    part_type_of,
    spare_note,
)

_FLOAT32 = np.dtype("<f4")
_PROBES, _PROBE_SAMPLES = 16, 4096


def _reads_as_float32(path: Path) -> bool | None:
    """None for silence. Other types, read as float32, give NaN and absurd magnitudes."""
    total, source = path.stat().st_size // 8, Interleaved(path, _FLOAT32)
    count = min(total, _PROBE_SAMPLES)
    starts = np.linspace(0, total - count, _PROBES).astype(int)
    sizes = np.abs(np.concatenate([source.parts(int(start), count) for start in starts]))
    if not (sizes := sizes[sizes != 0]).size:
        return None
    return bool((sizes < 1e10).all() and np.median(sizes) > 1e-20)


def _named_type(path: Path) -> tuple[PartType, tuple[str, ...]]:
    ending = "cf32" if gqrx_tuning(path.name) else path.suffix[1:].lower()
    if ending in TYPE_NAMES:
        part_type = part_type_of(ending)
        if part_type.kind != "f" and _reads_as_float32(path):
            raise UnknownSampleType(
                f"{path} is named {ending}, but reads as float32; say which with --format "
                f"cf32 or --format {ending}."
            )
        return part_type, ()
    if _reads_as_float32(path) is False:
        raise UnknownSampleType(
            f"The name of {path} gives no sample type, and as float32 it holds NaN or absurd "
            f"values; state the type with --format: {USUAL_TYPES}."
        )
    return _FLOAT32, ("The name gives no sample type; it reads as cf32 (--format sets another).",)


def read_raw(path: Path, stated: PartType | None) -> Recording:
    part_type, notes = _named_type(path) if stated is None else (stated, ())
    if stated is not None and stated.kind != "f" and _reads_as_float32(path):
        notes = ("It also reads as float32; if nothing is found, try --format cf32.",)
    count, spare = divmod(path.stat().st_size, 2 * part_type.itemsize)
    stretch = Stretch(0, count, None, Interleaved(path, part_type))
    return Recording((stretch,), None, part_type, notes + spare_note(spare))
