"""Splits a scene into its signals, and reads each with its own protocol's words."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from radiomaster.reader.excerpts import NUMBER, SECONDS, Excerpts, quantity_in
from radiomaster.reader.places import Place, Placed, find_centre, is_tuned, share_power, take_places
from radiomaster.reader.resolution import Reading
from radiomaster.reader.routing import Anchor, anchors, read_signal
from radiomaster.reader.topic import SIGNAL
from radiophy.draft import Draft
from radiophy.errors import Question
from radiophy.impairments import Impairments
from radiophy.model import brief

INTERFERER = (
    r"\b(?:as (?:an|a|the) )?(?:interferer|blocker|interfering signal"
    r"|(?<=cw )interference|(?<=tone )interference)\b"
)
_SCENE = (
    r"\b(?:(?:an?|the|one) )?(?:(?:coexistence|coex|interference|test|rf) )?scene\b"
    r"(?: (?:with|of|containing)\b)?|\b(?:all )?in (?:one|a single|the same) (?:file|waveform)\b"
    r"|(?<![\w-] )\b(?:mix|combine|superimpose|overlay)\b"
    r"|\b(?:mixed|combined)(?= with)|\ba mix of\b"
    r"|\bat (?:the )?same time\b(?! as)|\bsimultaneously\b(?! with)|\btogether(?= with)"
)
_ADDS_A_SIGNAL = rf"{INTERFERER}|\b(?:with|plus|and) an? (?:cw|tone|chirp|unmodulated)\b"
_JOINS_SIGNALS = r"\b(?:plus|together)\b"
_SIGNAL_TO_INTERFERER = rf"\b(?:at (?:an? )?)?(?:c/i|sir)(?: of| ?[=:])? ?({NUMBER}) ?db\b"
_LENGTH = (
    rf"({SECONDS})(?: long)?(?= (?:\w+ )?scene)"
    rf"|({SECONDS}) (?:in )?total\b|\b(?:length|lasting|scene of)(?: of| ?[=:])? ?({SECONDS})"
    rf"|({SECONDS}) long\b(?! (?:burst|pulse|chirp))"
)
_MOVE_EVERY_SIGNAL = {*Impairments.model_fields, "fades", "back_off_db", "frequency_offset_ppm"} - {
    "snr_db"
}
_JOINT_WORD = r"\b(?:plus|and|with|alongside)\b|\s\+\s"
_JOINT = rf"{_JOINT_WORD}|[;\n]|\. "
_LAST_JOINTS = re.compile(rf"(?i)(?:[,;:]? {{0,80}}(?:{_JOINT_WORD})|[,;:]) *$")


@dataclass
class _Part:
    protocol: str
    start: int
    text: str = ""
    place: Draft = field(default_factory=Draft)


def _split(text: str, found: list[Anchor]) -> list[_Part]:
    """A signal's words begin at the last joint before its name."""
    parts: list[_Part] = []
    after = 0
    for anchor in found:
        # In "Wi-Fi, 16-QAM" and "FM with a 1 kHz tone", the second name describes the first.
        may_describe = bool(parts) and anchor.is_shared
        if parts and text[anchor.start : anchor.end].lower() == "tone":
            may_describe = (
                parts[-1].protocol == SIGNAL and "tone" not in text[parts[-1].start : after]
            )
        joint = _JOINT.replace("with|", "") if may_describe else f"{_JOINT}|[,:]"
        joints = [
            each.end() for each in re.compile(joint, re.I).finditer(text, after, anchor.start)
        ]
        if joints or not parts:
            parts.append(_Part(anchor.protocol, max(joints, default=anchor.start)))
        after = anchor.end
    for part, following in pairwise([*parts, _Part("", len(text))]):
        part.text = _LAST_JOINTS.sub("", text[part.start : following.start].rstrip())
    return parts


def _give_places(parts: list[_Part], places: list[Place]) -> None:
    for slot, value, phrase, other in places:
        part = next((part for part in reversed(parts) if part.start <= phrase.start()), parts[0])
        bases = [p for p in parts if other and p.protocol == other.protocol and p is not part]
        is_unclear = other and (not bases or (slot == "offset_hz" and bases[0] is not parts[0]))
        if slot in part.place or is_unclear:
            raise Question(
                f"To which signal does {brief(phrase[0])} belong, and from what is it measured?"
            )
        part.place.ask(slot, value + (bases[0].place.get(slot, 0) if bases else 0), phrase[0])


def _keep_to_the_part(said: Draft, part: _Part, is_last: bool) -> None:
    """What is said of one signal must not become the whole scene's."""
    if "count" in said and not (is_last and re.search(r"(?i)\b(?:times|once|twice)\b", part.text)):
        part.place.values["count"] = said.values.pop("count")
    if "duration_s" in said and ("start_s" in part.place or not is_last):
        held = said.values.pop("duration_s")
        part.place.state("stop_s", round(part.place.get("start_s", 0) + held.value, 9), held.reason)
    for name in sorted(_MOVE_EVERY_SIGNAL & said.values.keys()):
        reason = said.values[name].reason
        if not (is_last and re.search("[,;.\n]", part.text.partition(reason)[0])):
            raise Question(
                f"Is {brief(reason)} for every signal? An impairment is; put it before the first."
            )


def _read_parts(parts: list[_Part]) -> Placed:
    """In "..., the Zigbee 10 dB weaker", the words are about a signal that was named before."""
    placed: Placed = []
    for part in parts:
        reading = read_signal(part.text, None)
        _keep_to_the_part(reading.draft, part, is_last=part is parts[-1])
        kind = reading.draft.get("modulation") if reading.protocol == SIGNAL else None
        alike = [
            (earlier, place)
            for earlier, place in placed
            if earlier.protocol == reading.protocol
            and (reading.protocol != SIGNAL or earlier.draft.get("modulation") == kind)
        ]
        if not alike or is_tuned(reading) or "offset_hz" in part.place:
            placed.append((reading, part.place))
            continue
        (earlier, place), said = alike[0], reading.draft.values
        differs = any(earlier.draft.get(n, held.value) != held.value for n, held in said.items())
        if len(alike) > 1 or differs or place.values.keys() & part.place.values.keys():
            raise Question(
                f"Is {brief(part.text.strip())} one more signal? If so, give its channel or offset."
            )
        earlier.draft.values |= said
        earlier.doubts += reading.doubts
        place.values |= part.place.values
    return placed


def read_scene(text: str) -> tuple[Reading, Placed] | None:
    """The whole, and each signal with its place. None if the request is for one signal."""
    words = Excerpts(text)
    if not (is_named := words.find(_SCENE)) and not words.find(
        f"{_ADDS_A_SIGNAL}|{_JOINS_SIGNALS}"
    ):
        return None
    adds_a_signal, ratio = words.find(_ADDS_A_SIGNAL), words.take(_SIGNAL_TO_INTERFERER)
    found, length = anchors(text), words.take(_LENGTH)
    places = list(take_places(words, found))
    words.drop(
        rf"{_SCENE}|{INTERFERER}|\b(?:co-?|adjacent[- ])channel\b(?! \d)|\bsame file\b|\btogether\b"
    )
    parts = _split(words.rest, [a for a in found if all(a != place.other for place in places)])
    is_added = adds_a_signal and any(part.protocol == SIGNAL for part in parts[1:])
    are_tuned = all(re.search(r"(?i)\bch(?:annel)? ?\d|[mg]hz", part.text) for part in parts[:2])
    if len(parts) < 2 or not (is_named or is_added or (are_tuned and not adds_a_signal)):
        return None
    _give_places(parts, places)
    if ratio:
        parts[-1].place.state("level_db", -quantity_in(ratio), ratio[0])
    head = Excerpts(_LAST_JOINTS.sub("", words.rest[: parts[0].start].rstrip()))
    length = length or head.take(rf"(?<!for )(?<!every )({SECONDS})")
    whole, placed = read_signal(head.rest, "scene"), _read_parts(parts)
    if length:
        whole.draft.state("period_s", quantity_in(length), length[0])
    is_from_the_first = any(place.slot == "offset_hz" and place.other for place in places)
    if is_from_the_first and is_tuned(whole) and is_tuned(placed[0][0]):
        raise Question("Is the offset from the centre, or from the first signal? Give the former.")
    find_centre(whole, placed)
    share_power(whole, placed)
    return whole, placed
