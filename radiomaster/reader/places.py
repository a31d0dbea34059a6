"""Reads where a scene's signals lie: in frequency, in level and in time."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from radiomaster.reader.excerpts import HERTZ, NUMBER, SECONDS, Excerpts, quantity_in
from radiomaster.reader.resolution import Reading
from radiomaster.reader.routing import Anchor
from radiomaster.reader.topic import SIGNAL
from radiophy.draft import Draft
from radiophy.errors import Question
from radiophy.model import brief
from radiophy.units import decibels

Placed = list[tuple[Reading, Draft]]
"""Each signal of a scene, with its place."""

_DOWN = "below|down|weaker|lower|under"
_WAY = rf"(?P<way>{_DOWN}|above|up|stronger|higher|louder|away|offset|relative to)\b"
_PHRASES = {
    "offset_hz": (
        rf"(?:\bat )?(?:an? )?(?:(?<!lo )(?<!frequency )(?<!carrier )"
        rf"offset(?: of| by| ?[=:])? ?({HERTZ})"
        rf"|({HERTZ}) {_WAY}|(?<=at )(?=[-+]|0 )({HERTZ}))"
    ),
    "level_db": (
        rf"(?:\bat )?(?:({NUMBER}) ?db {_WAY}|({NUMBER}) ?dbc\b"
        rf"|(?:(?:relative )?level ?[=:]? ?|(?<=at )|(?<=, )|(?<=\())({NUMBER}) ?db\b"
        r"(?! (?:of|gain|snr|e[bs]|att|pad|loss|cab|comp|amp|i/?q|back|sig|step|marg|ext)))"
    ),
    "start_s": (
        rf"\b(?:start(?:ing|s)?(?: at| after| from)?|from|"
        rf"delayed(?: by)?) ({SECONDS})(?! after)"
    ),
    "stop_s": rf"\b(?:until|to|(?:stop(?:ping|s)?|ending|ends) at) ({SECONDS})",
}
_FROM_WHAT = re.compile(r"(?i) (?:than |from )?(?:the )?(it\b|cent(?:re|er)\b|carrier\b)?")


class Place(NamedTuple):
    slot: str
    value: float
    phrase: re.Match[str]
    other: Anchor | None
    """The signal that it is measured from."""


def take_places(words: Excerpts, found: list[Anchor]) -> Iterator[Place]:
    by_start = {anchor.start: anchor for anchor in found}
    for slot, pattern in _PHRASES.items():
        for phrase in words.take_all(pattern):
            way, value, other = phrase.groupdict().get("way"), quantity_in(phrase), None
            if way and (link := _FROM_WHAT.match(words.rest, phrase.end())):
                other = by_start.get(link.end())
                if other or link[1]:
                    words.blank(phrase.end(), other.end if other else link.end())
            is_down = way and way.lower() in _DOWN.split("|")
            yield Place(slot, -abs(value) if is_down else value, phrase, other)


def is_tuned(reading: Reading) -> bool:
    return bool({"channels", "frequencies_hz"} & reading.draft.values.keys())


def find_centre(whole: Reading, placed: Placed) -> None:
    """In "FM at +1 MHz around 915 MHz", the centre stands among a signal's words."""
    for reading, place in placed:
        if "offset_hz" not in place or not is_tuned(reading):
            continue
        held = reading.draft.values.pop("frequencies_hz", None)
        if not held or whole.draft.values.setdefault("frequencies_hz", held).value != held.value:
            raise Question(
                f"A signal has both its own channel or frequency and "
                f"{brief(place.values['offset_hz'].reason)}. Which is meant?"
            )
    for reading, place in placed:
        follows = reading.protocol == SIGNAL and reading is not placed[0][0]
        if not is_tuned(reading) and (is_tuned(whole) or follows):
            place.default("offset_hz", 0.0, "no other place was given")


def share_power(whole: Reading, placed: Placed) -> None:
    """Powers in dBm become levels beside the first, and their sum is the scene's."""
    for reading, _ in placed:
        gain = reading.draft.values.get("gain_db")
        if gain and "gain" not in gain.reason.lower():
            raise Question(f"Is {brief(gain.reason)} the radio's gain, or that signal's level?")
    powers = [reading.draft.values.pop("power_dbm", None) for reading, _ in placed]
    if not any(powers):
        return
    for (_, place), power in zip(placed, powers, strict=True):
        if not powers[0] or (power and "level_db" in place):
            raise Question(
                "Is that power the whole scene's, or one signal's? Put the scene's before the "
                "first signal; or give the first signal's, and each other's in dBm or in dB."
            )
        if power:
            place.ask("level_db", round(power.value - powers[0].value, 6), power.reason)
    assert powers[0]
    total = sum(10 ** (place.get("level_db", 0) / 10) for _, place in placed)
    whole.draft.derive("power_dbm", round(powers[0].value + decibels(total), 2), "the signals' sum")
