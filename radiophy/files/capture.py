"""Opens a capture in any format, to be read piece by piece."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from radiophy.errors import InputError, UnknownSampleRate
from radiophy.files import arrays, sigmf
from radiophy.files.columns import read_columns
from radiophy.files.names import named_center_hz, named_rate_hz
from radiophy.files.raw import read_raw
from radiophy.files.recording import PartType, Recording, Stretch, part_type_of
from radiophy.types import Samples
from radiophy.units import si

__all__ = ["Capture", "Stretch", "open_capture"]

_FASTEST_HZ, _LOWEST_CENTER_HZ = 250e6, 9e3
_SIGNATURES = {
    b"\x93NUMPY": "npy",
    b"PK\x03\x04": "npz",
    b"MATLAB ": "mat",
    b"\x89HDF\r\n": "mat",
    b"RIFF": "wav",
    b"RF64": "wav",
}
_PACKED = ("gz", "xz", "bz2", "zst", "zip", "7z", "tar", "tgz")
_PROBES, _PROBE_SAMPLES = 8, 1 << 14


@dataclass(frozen=True)
class Capture:
    path: Path
    sample_rate_hz: float
    stretches: tuple[Stretch, ...]
    notes: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        return sum(stretch.count for stretch in self.stretches)

    def read(self, stretch: Stretch, start: int, count: int) -> Samples:
        """Up to `count` samples from `start` within the stretch, scaled to a full scale of 1."""
        count = min(count, stretch.count - start)
        if count <= 0:
            return np.empty(0, np.complex64)
        with _damage_reported(self.path):
            return stretch.source(start, count)

    def pieces(
        self, stretch: Stretch, start: int, end: int, step: int
    ) -> Iterator[tuple[int, Samples]]:
        """Up to `step` samples at a time, each after the place of its first."""
        for first in range(start, end, step):
            yield first, self.read(stretch, first, min(step, end - first))


@contextmanager
def _damage_reported(path: Path) -> Iterator[None]:
    """The formats' libraries raise errors of every kind at a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        cause = getattr(error, "error_string", None) or str(error) or type(error).__name__
        raise InputError(
            f"{path} is damaged, or is not what its name says ({cause[:120].rstrip('.')})."
        ) from None


def _kind(path: Path) -> str:
    """By its first bytes, so that a header is never taken for samples; or else by its ending."""
    with path.open("rb") as file:
        head = file.read(8)
    kinds = (kind for signature, kind in _SIGNATURES.items() if head.startswith(signature))
    ending = path.suffix[1:].lower()
    return ending if ending in _PACKED else next(kinds, ending)


def _recording(path: Path, stated: PartType | None) -> Recording:
    if recording := sigmf.read_pair(path, stated):
        return recording
    match kind := _kind(path):
        case "sigmf":
            return sigmf.read_archive(path, stated)
        case "npy":
            return arrays.read_npy(path, stated)
        case "npz":
            return arrays.read_npz(path, stated)
        case "csv" | "tsv" | "txt":
            return read_columns(path, stated)
        case "mat":
            from radiophy.files.matlab import read_mat  # These two are slow to import.

            return read_mat(path, stated)
        case "wav":
            from radiophy.files.wav import read_wav

            return read_wav(path, stated)
    if kind in _PACKED:
        raise InputError(f"{path} is packed; unpack it first.")
    if kind in ("pcap", "pcapng"):
        raise InputError(f"{path} holds packets, and not samples; open it in Wireshark.")
    return read_raw(path, stated)


def _agreed(what: str, unit: str, recorded: float | None, stated: float | None) -> float | None:
    if recorded is not None and stated is not None and abs(recorded - stated) > 1e-9 * recorded:
        raise InputError(
            f"The metadata gives a {what} of {si(recorded, unit)}, and the option "
            f"{si(stated, unit)}; leave the option out, or mend the metadata."
        )
    return stated if recorded is None else recorded


def _name_note(what: str, unit: str, named: float | None, known: float | None) -> list[str]:
    if named is None or named == known:
        return []
    if known is None:
        return [f"The {what}, {si(named, unit)}, is from the file's name."]
    return [f"The {what} is {si(known, unit)}, though the file's name says {si(named, unit)}."]


def _clipping_note(capture: Capture, part_type: PartType | None) -> list[str]:
    """Only integers have rails that are known."""
    if part_type is None or part_type.kind == "f" or part_type.itemsize > 2:
        return []
    stretch = max(capture.stretches, key=lambda stretch: stretch.count)
    starts = range(0, stretch.count, max(stretch.count // _PROBES, _PROBE_SAMPLES))
    parts = np.concatenate([capture.read(stretch, n, _PROBE_SAMPLES) for n in starts]).view("f4")
    share = np.mean(np.abs(parts) >= 1 - 2.0 ** (1 - 8 * part_type.itemsize))
    note = f"{share:.0%} of the values are at full scale: it clipped, or is of another type."
    return [note] if share >= 0.02 else []


def open_capture(
    path: Path,
    sample_rate_hz: float | None = None,
    center_hz: float | None = None,
    datatype: str | None = None,
) -> Capture:
    """A stated value must agree with the file's metadata, and overrules the file's name.

    A centre of 0 stands for baseband, where frequencies are offsets.
    """
    path = path / "waveform.bin" if path.is_dir() else path
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a pipe or a device; record it to a file first.")
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if center_hz and not center_hz >= _LOWEST_CENTER_HZ:
        raise InputError(
            f"A centre of {center_hz:g} Hz is no radio frequency; give its unit, as in 2402MHz."
        )
    with _damage_reported(path):
        stated = part_type_of(datatype) if datatype else None
        recording = _recording(path, stated) if path.stat().st_size else Recording(())
    if not any(stretch.count for stretch in recording.stretches):
        raise InputError(f"{path} is empty: it holds no samples.")

    rate_hz = _agreed("sample rate", "S/s", recording.sample_rate_hz, sample_rate_hz)
    notes = [*recording.notes, *_name_note("sample rate", "S/s", named_rate_hz(path.name), rate_hz)]
    rate_hz = named_rate_hz(path.name) if rate_hz is None else rate_hz
    if rate_hz is None:
        other_way = ", or put its .sigmf-meta beside it" * (path.suffix.lower() == ".sigmf-data")
        raise UnknownSampleRate(
            f"{path} does not give its sample rate; state it with --rate{other_way}."
        )
    if not 1 <= rate_hz <= _FASTEST_HZ:
        raise InputError(
            f"{si(rate_hz, 'S/s')} is outside the limits of 1 S/s to {si(_FASTEST_HZ, 'S/s')}."
        )
    if not any(stretch.center_hz for stretch in recording.stretches):
        named_hz = named_center_hz(path.name, rate_hz)
        notes += _name_note("centre", "Hz", named_hz, center_hz)
        center_hz = named_hz if center_hz is None else center_hz
    stretches = tuple(
        replace(
            each, center_hz=_agreed("centre frequency", "Hz", each.center_hz, center_hz) or None
        )
        for each in recording.stretches
    )
    capture = Capture(path, rate_hz, stretches)
    return replace(capture, notes=(*notes, *_clipping_note(capture, recording.part_type)))
