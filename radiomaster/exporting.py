"""Exports a verified bundle's samples in other tools' formats."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from radiohardware.flowgraph import flowgraph

from radiomaster import bundle
from radiomaster.reader.exports import exports_asked
from radiomaster.report.wording import export_lines
from radiomaster.spec import Spec, load_spec, read_json
from radiomaster.storage import whole_file
from radiophy.errors import InputError, Refusal
from radiophy.files.export import formats
from radiophy.files.export.track import Span, Track
from radiophy.model import brief
from radiophy.units import si
from radiophy.waveform import LONGEST_WAVEFORM, Segment, render

ENDINGS = {
    **{name: f".{name}" for name in ("cf32", "sc16", "sc8", "npy", "mat", "wv", "grc")},
    "sigmf": ".sigmf-meta",
}
_ALIASES = {
    **dict.fromkeys(("fc32", "cfile"), "cf32"),
    **dict.fromkeys(("cs16", "ci16"), "sc16"),
    **dict.fromkeys(("cs8", "ci8"), "sc8"),
    **dict.fromkeys(("gnuradio", "flowgraph"), "grc"),
    **dict.fromkeys(("sigmf-meta", "sigmf-data"), "sigmf"),
    "numpy": "npy",
    "matlab": "mat",
}
_WRITERS: dict[str, Callable[[Track], formats.Pieces]] = {
    name: getattr(formats, name) for name in ("cf32", "sc16", "sc8", "npy", "mat", "wv")
}
_HOLD_TUNINGS = ("sigmf", "mat")
_SAMPLE_BYTES = {"sc8": 2, "sc16": 4, "wv": 4}


@dataclass(frozen=True)
class Export:
    """What to write: each file's bytes are made as they are read."""

    format: str
    files: dict[Path, Iterable[bytes]]
    tracks: list[Track]
    has_silence: bool
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        return {
            "format": self.format,
            "files": [str(path) for path in self.files],
            "sample_rate_hz": self.tracks[0].sample_rate_hz,
            "centers_hz": _centers_hz(span for track in self.tracks for span in track.spans),
            "period_s": self.tracks[0].period_s,
            "silence": self.has_silence,
            "notes": self.notes,
        }


def _centers_hz(parts: Iterable[Span | Segment]) -> list[float]:
    return list(dict.fromkeys(part.tuning_hz for part in parts))


def _known(name: str) -> str | None:
    name = name.lower().lstrip(".")
    return name if name in ENDINGS else _ALIASES.get(name)


def _format(name: str | None, out: Path | None) -> str:
    implied = _known(out.suffix) if out else None
    if (chosen := _known(name) if name else implied) is None:
        cause = f"There is no format {brief(name)}" if name else "Name a format"
        raise InputError(f"{cause}; use {', '.join(ENDINGS)}.")
    if out and implied not in (None, chosen):
        raise InputError(f"{out} would pass for {implied}; end its name with {ENDINGS[chosen]}.")
    return chosen


def _require_verified(folder: Path) -> None:
    if not (folder / bundle.REPORT).is_file():
        raise InputError(f"{folder} is not a whole bundle: it has no {bundle.REPORT}.")
    report = read_json(folder / bundle.REPORT)
    if (status := report.get("status")) != "verified":
        raise Refusal(f"{folder} is {brief(status)}, and only a verified bundle is exported.")
    recorded = report.get("files")
    check = bundle.hash_check(folder, recorded if isinstance(recorded, dict) else {})
    if check.result != "pass":
        raise Refusal(f"{folder} is not as it was verified ({check.measured}). {check.hint}")


def _events(
    spec: Spec, segments: Iterable[Segment], wanted_hz: list[float], is_timed: bool
) -> list[list[Span]]:
    """Each event's bursts on these tunings, placed from the start of that event."""
    times_s, events = (spec.signal.burst_times_s() if is_timed else None), []
    for _, bursts in groupby(segments, key=lambda segment: segment.event):
        spans, at = [], 0
        for index, burst in enumerate(bursts):
            if burst.tuning_hz in wanted_hz:
                at = max(at, round(times_s[index] * spec.waveform.sample_rate_hz) if times_s else 0)
                spans.append(Span(burst.start, at, burst.count, burst.tuning_hz))
                at += burst.count
        events += [spans] * bool(spans)
    return events


def _size(event: list[Span]) -> int:
    return event[-1].start + event[-1].size


def _period_s(spec: Spec) -> float | None:
    """None where there are no silences between events to keep."""
    return None if spec.radio.count == 1 or spec.signal.is_continuous else spec.signal.period_s


def _track(folder: Path, spec: Spec, events: list[list[Span]], slot: float, text: str) -> Track:
    """Events start `slot` samples apart, or as soon after as they can."""
    spans: list[Span] = []
    at = 0
    for index, event in enumerate(events):
        spans += [span._replace(start=at + span.start) for span in event]
        at = max(at + _size(event), round((index + 1) * slot))
    rate_hz = spec.waveform.sample_rate_hz
    return Track(folder / bundle.WAVEFORM, rate_hz, tuple(spans), at, _period_s(spec), text)


def _timing_note(spec: Spec, kind: str, has_silence: bool) -> str:
    if spec.signal.burst_times_s() and not has_silence:
        return "The silences are left out, so the packets have lost their timing."
    if (period_s := _period_s(spec)) is None:
        return f"It is meant to be played {'once' if spec.radio.count == 1 else 'in a loop'}."
    period = si(period_s, "s")
    delay = ", without the standard's random delay" * bool(spec.signal.random_delay_s)
    if kind == "grc":
        return f"The flowgraph sends an event every {period}{delay}."
    if has_silence:
        return f"The silences are in it, so a loop sends an event every {period}{delay}."
    return (
        "The silences are left out, as in waveform.bin, so a loop would not keep the period of "
        f"{period}; --silence puts them in."
    )


def _path(out: Path | None, stem: Path, kind: str, track: Track, is_one_of_several: bool) -> Path:
    """A raw file has no header, so its usual name gives the tuning and the rate."""
    tuning = f"_{track.spans[0].tuning_hz / 1e6:.10g}MHz"
    if out:
        return out.with_stem(out.stem + tuning) if is_one_of_several else out
    rate = f"_{track.sample_rate_hz / 1e3:.10g}ksps"
    return stem.with_name(stem.name + (tuning + rate) * (kind not in _HOLD_TUNINGS) + ENDINGS[kind])


def _sigmf_files(path: Path, track: Track) -> Iterator[tuple[Path, Iterable[bytes]]]:
    metadata = json.loads(track.path.with_name(bundle.METADATA).read_bytes())
    if path.suffix.lower() == ".sigmf":
        yield path, formats.sigmf_archive(track, metadata, path.stem)
        return
    name = re.sub(r"(?i)\.sigmf-(?:meta|data)$", "", path.name)
    yield path.with_name(f"{name}.sigmf-meta"), formats.sigmf_meta(track, metadata)
    yield path.with_name(f"{name}.sigmf-data"), formats.cf32(track)


def _flowgraph_files(
    path: Path, track: Track, spec: Spec, slot: int
) -> Iterator[tuple[Path, Iterable[bytes]]]:
    samples, rate_hz = path.with_name(f"{path.name}.cf32"), track.sample_rate_hz
    period = max(round((track.period_s or 0) * rate_hz), slot)
    text = flowgraph(spec.radio, samples.name, rate_hz, track.spans[0].tuning_hz, slot, period)
    yield path, [text.encode(errors="surrogateescape")]
    yield samples, formats.cf32(track)


def _plan(folder: Path, kind: str, out: Path | None, stem: Path, silence: bool | None) -> Export:
    spec = load_spec(folder / bundle.SPEC)
    segments = render(spec.signal, spec.waveform).segments
    centers_hz = _centers_hz(segments)
    is_split = len(centers_hz) > 1 and kind not in _HOLD_TUNINGS
    # A signal generator can only loop its file, and packets from a pcap have times of their own.
    is_usual = kind == "wv" or bool(spec.signal.burst_times_s())
    has_silence = kind == "grc" or (is_usual if silence is None else silence)
    notes = [_timing_note(spec, kind, has_silence)]
    if len(centers_hz) > 1:
        told = "each has a file of its own" if is_split else "the file says where each begins"
        notes.append(f"The waveform has {len(centers_hz)} tunings, and {told}.")
    if kind == "wv":
        notes.append("The generator's level is then the power during a packet.")
    if kind == "grc":
        notes.append("Running it transmits; run it in the folder that holds its samples.")
    export = Export(kind, {}, [], has_silence, notes)
    for wanted_hz in [[hertz] for hertz in centers_hz] if is_split else [centers_hz]:
        events = _events(spec, segments, wanted_hz, has_silence)
        longest, period = (
            max(map(_size, events)),
            (_period_s(spec) or 0) * spec.waveform.sample_rate_hz,
        )
        slot = longest if kind == "grc" else period * has_silence
        track = _track(folder, spec, events, slot, f"{spec.signal.summary()}. {notes[0]}")
        if track.size > LONGEST_WAVEFORM:
            raise Refusal(
                f"With its silences the file takes {track.size:,} samples, over the limit of "
                f"{LONGEST_WAVEFORM:,}; use --no-silence, and trigger it every "
                f"{si(spec.signal.period_s, 's')}."
            )
        path = _path(out, stem, kind, track, is_split)
        export.tracks.append(track)
        if kind == "sigmf":
            export.files.update(_sigmf_files(path, track))
        elif kind == "grc":
            export.files.update(_flowgraph_files(path, track, spec, longest))
        else:
            export.files[path] = _WRITERS[kind](track)
    return export


def plan_export(
    folder: Path, name: str | None, out: Path | None, stem: Path, silence: bool | None
) -> Export:
    """`stem` begins each file's name where there is no `out`."""
    kind = _format(name, out)
    if kind == "grc" and silence is False:
        raise InputError("A flowgraph always keeps the period; leave --no-silence out.")
    _require_verified(folder)
    return _plan(folder, kind, out, stem, silence)


def _write(export: Export) -> None:
    """All of the files, or none. Each name is claimed first, so that none is overwritten."""
    folder = next(iter(export.files)).parent
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    size = sum(track.size for track in export.tracks) * _SAMPLE_BYTES.get(export.format, 8)
    if size > (free := shutil.disk_usage(folder).free):
        raise InputError(
            f"The export takes {size >> 20} MB, and {folder} has {free >> 20} MB free."
        )
    with ExitStack() as undo:
        for path in export.files:
            try:
                path.open("xb").close()
            except FileExistsError:
                raise InputError(
                    f"{path} exists; nothing is ever overwritten, so choose another name."
                ) from None
            undo.callback(path.unlink, missing_ok=True)
        for path, pieces in export.files.items():
            with whole_file(path) as file:
                file.writelines(pieces)
        undo.pop_all()


def export(
    folder: str | os.PathLike[str],
    format: str | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    silence: bool | None = None,
) -> dict[str, Any]:
    """Write a verified bundle's samples to new files, by default in the working folder.

    `silence` puts in the silences between events; by default only `wv` has them.
    """
    folder, path = Path(folder), None if out is None else Path(out)
    stem = Path(folder.resolve().name or "waveform")
    if path and path.is_dir():
        stem, path = path / stem, None
    _write(planned := plan_export(folder, format, path, stem, silence))
    return planned.as_json()


def add_exports(report: dict[str, Any], folder: Path, request: str) -> None:
    """Write what a request asked for into its new bundle, and tell of it in the report."""
    for name, silence in exports_asked(request).items() if report["status"] == "verified" else ():
        _write(planned := _plan(folder, name, None, folder / "export", silence))
        result = planned.as_json() | {
            "files": [str(path.relative_to(folder)) for path in planned.files]
        }
        report.setdefault("exports", []).append(result)
        report["advice"].append(" ".join(export_lines(result)))
