"""Files that are sent again, and not read as words: pcap files and captures."""

import re
from collections.abc import Sequence
from pathlib import Path

from radiomaster.agents.requirements import Requirements, from_request
from radiomaster.bundle import CAPTURE
from radiomaster.reader.excerpts import Excerpts
from radiomaster.reader.routing import with_channels_as_carriers
from radiophy.draft import Draft, Value
from radiophy.errors import InputError, Question, Refusal, UnknownSampleRate, UnknownSampleType
from radiophy.files.capture import open_capture
from radiophy.files.pcap_reading import read_pcap
from radiophy.model import brief
from radiophy.protocols.sequence.spec import MOST_PACKETS
from radiophy.registry import all_protocols
from radiophy.units import si
from radiophy.waveform import LONGEST_WAVEFORM

_PCAP = r"pcap|pcapng|cap"
_RAW = r"(?:c[fisu]|[fs]c)(?:8|16|32|64)|cfile|iq|raw|bin|dat"
_CAPTURE = rf"sigmf(?:-meta|-data)?|{_RAW}|np[yz]|mat|wav|csv"
_FILE_NAME = re.compile(
    rf"""(?i)(["'])(?P<quoted>[^"'\n]{{1,255}}\.(?:{_PCAP}|{_CAPTURE}))\1"""
    rf"""|(?<!\S)(?P<bare>[^\s"']{{1,255}}\.(?:{_PCAP}|{_CAPTURE}))(?![\w-]|\.\w)"""
)
_SENDS_AGAIN = re.compile(r"(?i)\b(?:re-?(?:play|transmit|send)\w*|play(?:ing)? ?back)\b")
_ABOUT_THE_FILE = re.compile(
    r"(?i)\b(?:(?:keep(?:ing)?|preserv\w+|with|at) (?:the |its |their )?(?:original |same )?timing"
    r"|(?:(?:from|in|of) )?(?:this|the|my|attached)(?: attached)? "
    r"(?:pcap(?:ng)?|capture|recording|file)(?: file)?|pcap|(?:and )?(?:resampled and )?level+ed)\b"
)
_NOT_A_SOURCE = re.compile(r"(?i)\b(?:ssid|named?|called|payload|text|to|into|as)[ =:]*$")
_LOOPS = re.compile(r"(?i)\b(?:in a loop|on repeat|looped|looping|loop|repeatedly|forever)\b")
_SAMPLE_TYPES = {
    "cu8": r"cu8|uint8|rtl[_-]sdr",
    "cs8": r"(?:cs|sc|int)8|hackrf_transfer",
    "sc16": r"(?:cs|sc|int)16",
    "cf32": r"(?:cf|fc|float)32|complex64|gnu ?radio(?: file sink)?",
}
_CHUNK = 1 << 20


def _ends_in(path: Path, endings: str) -> bool:
    return bool(re.fullmatch(rf"(?i)\.(?:{endings})", path.suffix))


def is_material(path: Path) -> bool:
    return _ends_in(path, f"{_PCAP}|{_CAPTURE}")


def files_named_in(request: str) -> list[Path]:
    """Only for callers on this machine. Samples are sent again only if the request says so."""
    paths = []
    for name in _FILE_NAME.finditer(request):
        path, before = Path(name["quoted"] or name["bare"]).expanduser(), request[: name.start()]
        is_to_be_sent = not before.strip() or re.search(r"(?i)send|transmit|play|inject", before)
        if (
            is_to_be_sent
            and not _NOT_A_SOURCE.search(before[-20:])
            and (_ends_in(path, _PCAP) or _SENDS_AGAIN.search(request))
        ):
            paths.append(path)
    return paths


def _only(files: Sequence[Path]) -> Path:
    """A SigMF pair counts as one."""
    distinct = {re.sub(r"(?i)\.sigmf-(?:meta|data)$", "", path.name): path for path in files}
    if len(distinct) > 1:
        raise Question(f"Which file is to be sent: {' or '.join(map(brief, distinct))}? Give one.")
    return files[0]


def _from_pcap(text: str, path: Path) -> Requirements:
    readers = {
        kind: (p, read) for p in all_protocols().values() for kind, read in p.from_pcap.items()
    }
    records, parts = read_pcap(path, MOST_PACKETS), []
    for number, record in enumerate(records, 1):
        if record.link_type not in readers:
            raise Refusal(
                f"{path.name} has link type {record.link_type}, which is not a radio's packets; "
                f"use one of {', '.join(map(str, sorted(readers)))}."
            )
        protocol, read = readers[record.link_type]
        try:
            values = read(record.octets)
        except Refusal as refusal:
            raise Refusal(f"Packet {number} of {path.name}: {refusal}") from None
        signal = Draft({name: Value(value, "asked", "the pcap") for name, value in values.items()})
        start = Value(round(record.time_s - records[0].time_s, 9), "asked", "the pcap")
        parts.append(Requirements(protocol.name, signal, Draft({"start_s": start})))
    text, loops = _LOOPS.subn(" ", text)
    asked = from_request(text, parts[0].protocol)
    stated, asked.protocol, asked.signal = asked.signal, "sequence", Draft()
    spacing, tuning = (
        stated.values.pop("period_s", None),
        asked.setup.values.pop("frequencies_hz", None),
    )
    for number, part in enumerate(parts):
        if spacing:
            part.setup.ask("start_s", round(number * spacing.value, 9), spacing.reason)
        if tuning:
            part.setup.values["frequencies_hz"] = tuning
        # What the request states replaces the file's own, and so for each family of settings.
        replaced = {"channels"} if tuning else set()
        if stated.values.keys() & {
            "bit_rate_bps",
            "mcs",
            "standard",
            "family",
            "modulation",
            "mode",
        }:
            replaced |= {"bit_rate_bps", "format", "mcs", "guard", "preamble", "mode"}
        kept = {name: held for name, held in part.signal.values.items() if name not in replaced}
        part.signal.values = kept | stated.values
    if (count := asked.setup.values.get("count")) and not re.search(
        r"(?i)\b(?:times|once|twice|repeat)", text
    ):
        raise Question(
            f"Does {brief(count.reason)} pick some of the {len(parts)} packets? Save those as a "
            "file of their own; or, to repeat them all, write '3 times'."
        )
    if not loops and "duration_s" not in asked.setup:
        asked.setup.default("count", 1, "the packets are sent once")
    asked.parts = parts
    return asked


def bring_capture(asked: Requirements, path: Path, folder: Path) -> None:
    """Copies its samples into the bundle, which must be able to make its own waveform again."""
    signal = asked.signal
    capture = open_capture(
        path,
        signal.get("capture_rate_hz"),
        signal.get("capture_frequency_hz"),
        signal.take("sample_type"),
    )
    if len({stretch.center_hz for stretch in capture.stretches}) > 1:
        raise Refusal(f"{path.name} was taken on several frequencies; replay one part at a time.")
    if capture.count > LONGEST_WAVEFORM:
        most_s = LONGEST_WAVEFORM // capture.sample_rate_hz
        raise Refusal(f"{path.name} is over the limit of {si(most_s, 's')} at its rate; cut it.")
    with (folder / CAPTURE).open("wb") as file:
        for stretch in capture.stretches:
            for start in range(0, stretch.count, _CHUNK):
                file.write(capture.read(stretch, start, _CHUNK).astype("<c8", copy=False).data)
    signal.derive("capture_rate_hz", capture.sample_rate_hz, "the capture's own")
    if center_hz := capture.stretches[0].center_hz:
        signal.derive("capture_frequency_hz", center_hz, "the capture's own")
    signal.values["capture"] = Value(CAPTURE, "derived", f"a copy of {path.name}")
    signal.hidden["located"] = folder / CAPTURE
    asked.notes += capture.notes


def _from_capture(text: str, path: Path, folder: Path) -> Requirements:
    words, found = Excerpts(with_channels_as_carriers(_LOOPS.sub(" ", text))), Draft()
    for name, pattern in _SAMPLE_TYPES.items():
        if kind := words.take(
            rf"(?:(?:\bas|\bfrom|\bmade with|--format) )?\b(?:{pattern})\b(?: iq)?"
        ):
            found.state("sample_type", name, kind[0])
    asked = from_request(words.rest, "replay")
    asked.signal.values |= found.values
    try:
        bring_capture(asked, path, folder)
    except UnknownSampleType:
        types = ", ".join(_SAMPLE_TYPES)
        raise Question(f"Which type are the samples of {path.name}: {types}?") from None
    except UnknownSampleRate:
        if "sample_rate_hz" not in asked.setup:
            raise Question(
                f"At which rate was {path.name} taken? Write: captured at 2 MS/s."
            ) from None
        asked.signal.derive("capture_rate_hz", asked.setup["sample_rate_hz"], "the only rate given")
        bring_capture(asked, path, folder)
    return asked


def refuse_absent_file(text: str) -> None:
    if named := files_named_in(text):
        raise Question(f"Where is {brief(named[0].name)}? Attach it to the request.")


def from_material(text: str, files: Sequence[Path], folder: Path) -> Requirements:
    path = _only(files)
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    is_pcap = _ends_in(path, _PCAP)
    if not (
        is_pcap
        or _SENDS_AGAIN.search(text)
        or re.search(r"(?i)\b(?:send|transmit|play)\b.{0,20}\b(?:capture|recording|file)\b", text)
    ):
        raise Question(f"Is {brief(path.name)} to be replayed? If so, say 'replay'.")
    words = _ABOUT_THE_FILE.sub(" ", _SENDS_AGAIN.sub("send", _FILE_NAME.sub(" ", text)))
    return _from_pcap(words, path) if is_pcap else _from_capture(words, path, folder)


def find_capture(name: object, files: Sequence[Path], beside: Path | None) -> Path:
    """A spec's capture: attached to it, or beside it on this machine."""
    if not isinstance(name, str):
        raise InputError("capture is missing; name the file that is to be replayed.")
    if attached := [path for path in files if path.name == name]:
        return attached[0]
    if beside is None:
        raise InputError(f"The spec names the capture {brief(name)}; attach it under that name.")
    return beside / name
