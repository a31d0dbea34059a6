"""Tells a test signal from a protocol's packets, and settles the words that it shares with them."""

import re
from itertools import pairwise
from typing import NamedTuple

from radiomaster.reader import passage_of, read_request
from radiomaster.reader.excerpts import HERTZ, NUMBER, SECONDS, Excerpts, quantity_in, value_of
from radiomaster.reader.harm import refuse_harm
from radiomaster.reader.items import Doubt, Item, Weight
from radiomaster.reader.layout import rewrite, straighten
from radiomaster.reader.qualifiers import unread_words
from radiomaster.reader.resolution import Reading
from radiomaster.reader.topic import SIGNAL
from radiomaster.reader.vocabulary import load_vocabulary
from radiophy.draft import Draft
from radiophy.errors import Question
from radiophy.registry import find_protocol
from radiophy.units import decibels


def _as_burst_and_period(times: re.Match[str]) -> str:
    return f"burst length {times[1]}, every {value_of(times[1]) + value_of(times[2]):.9f} s"


_KINDS = {"modulation", "ofdm", "tone", "tones"}
_BARE_AM = re.compile(r"(?<!\d )(?<!\bI )\bAM\b(?! (?:signal|modul))|^am\b(?! i\b)")
_BARE_NOISE = (
    r"\b(?:(?:band[ -]?limited|white|gaussian|wideband|flat) )*(?<!phase )(?<!to )(?<!add )"
    r"(?:noise|awgn)\b(?! (?:floor|figure|at [-\d.]+ ?db snr))"
)
_SPAN = (
    rf"(?:\b(?:from|between) )?(?P<first>{NUMBER}(?: ?[kmg]?hz)?)"
    rf" (?:(?:down |up )?to|and) (?P<last>{HERTZ})"
)
_PREFIX = r"\b(?:cyclic prefix|cp)(?: of| ?[=:])? ?1/(\d\d?)\b|\b1/(\d\d?) (?:cyclic prefix|cp)\b"
_TONES = (
    rf"\b(?:(?:two|2) )?tones at (?:{NUMBER}(?: ?[kmg]?hz)?(?:, and |, | and )){{1,64}}{HERTZ}"
    r"(?! (?:spac|apart|sep|wide))"
)
_CUE = r"(?:tone|audio|deviation|dev|spacing|bandwidth|offset)\b"
_PAIR = re.compile(rf"(?i)\b{_CUE} {HERTZ}(?! {_CUE}(?! {NUMBER}))|{HERTZ} {_CUE}(?= {NUMBER})")
_ON_A_CHANNEL = re.compile(r"(?i)\b(?:on|at) ([\w.-]+) (?:channel|ch) ?(\d{1,3})\b")
_PER_TONE = r"(?<=dbm) (?:per tone|each|for each tone)\b"
_GIVEN_BITS = r"\b(?:bits|code)[ :=]+(?:0[xb]|[01]{4})|\d ?(?:repeats|repetitions)\b|\{\d+\}"
_REWRITES = (
    (rf"(?i)({HERTZ}) above (?:the )?({HERTZ})(?: carrier)?", r"offset \1, at \2"),
    (rf"(?i)(?=\d)({HERTZ}) below (?:the )?({HERTZ})(?: carrier)?", r"offset -\1, at \2"),
    (rf"(?i)\b(?:samples[ _]per[ _]symbol|sps) ?[=:] ?({NUMBER})", r"\1 samples per symbol"),
    (r"(?i)\bh ?= ?(?=[\d.])", "modulation index "),
    (rf"(?i)({SECONDS}) on,? (?:and )?({SECONDS}) off\b", _as_burst_and_period),
    (r"\bMSK\b", "2FSK, modulation index 0.5,"),
    (r"\bGMSK\b", "GFSK, modulation index 0.5,"),
    (r"±(?=[\d.]+ ?[kM]?Hz dev)", ""),
)
_LOWEST_CARRIER_HZ = 7e7
_NOT_ONLY_PACKETS = ("burst", "time", "repeat", "transmission")


class Anchor(NamedTuple):
    """Words that name a signal."""

    protocol: str
    start: int
    end: int
    is_shared: bool = False
    """They may also describe a protocol's packets, as "QPSK" does."""


def _items(text: str) -> list[Item]:
    """What the request says of the signal that it wants."""
    return [
        item
        for item in passage_of(text).items
        if not (item.negated or item.of_others) and item.weight > Weight.HISTORY
    ]


def _names_a_kind(item: Item) -> bool:
    return bool(_KINDS & item.sense.terms.get(SIGNAL, {}).keys()) or item.dimension == "tones"


def _anchor(item: Item) -> Anchor | None:
    terms = item.sense.terms
    if _names_a_kind(item):
        is_shared = len(terms.keys() - {None}) > 1 or item.text == "tone"
        return Anchor(SIGNAL, item.start, item.end, is_shared)
    named = [owner for owner, values in terms.items() if owner and "protocol" in values]
    return Anchor(named[0], item.start, item.end) if named else None


def anchors(text: str) -> list[Anchor]:
    bare = [*_BARE_AM.finditer(text), *Excerpts(text).take_all(_BARE_NOISE)]
    items = _items(text)
    # "A BLE sniffer" is no signal.
    named = [
        a
        for a, b in pairwise([*items, None])
        if a and not (b and b.is_a("equipment") and b.clause == a.clause)
    ]
    found = [*filter(None, map(_anchor, named)), *(Anchor(SIGNAL, *m.span()) for m in bare)]
    return sorted(found, key=lambda anchor: anchor.start)


def _is_for_packets(item: Item) -> bool:
    sense = item.sense
    if item.sets("other_signal") and item.ordered:
        return True  # So that it is refused by its name.
    if SIGNAL in sense.protocols or None in sense.terms:
        return False
    is_a_cue_of_theirs = None not in sense.protocols and sense.roles and not item.is_a("ordinary")
    return bool(
        any(sense.terms.values())
        or is_a_cue_of_theirs
        or any(role.takes == "channels" for role in sense.roles)
        or (item.is_a("packet") and not item.text.endswith(_NOT_ONLY_PACKETS))
    )


def _take_span(words: Excerpts, found: Draft) -> None:
    """As in "a chirp from 914 to 916 MHz"."""
    if not (span := words.take(_SPAN)):
        return
    unit = "" if span["first"].lower().endswith("hz") else span["last"].lstrip("-+0123456789. ")
    first_hz, last_hz = value_of(span["first"] + unit), value_of(span["last"])
    found.ask("bandwidth_hz", abs(last_hz - first_hz), span[0])
    if min(first_hz, last_hz) >= _LOWEST_CARRIER_HZ:
        found.ask("frequencies_hz", ((first_hz + last_hz) / 2,), span[0])
    else:
        found.ask("offset_hz", (first_hz + last_hz) / 2, span[0])
    if "modulation" not in found:
        found.ask("direction", "up" if last_hz > first_hz else "down", span[0])


def _take_tones(words: Excerpts, found: Draft) -> None:
    if not (listed := words.take(_TONES)):
        return
    *earlier, last = re.findall(rf"(?i)({NUMBER})( ?[kmg]?hz)?", listed[0].partition(" at ")[2])
    tones_hz = [value_of(number + (unit or last[1])) for number, unit in (*earlier, last)]
    center_hz = (min(tones_hz) + max(tones_hz)) / 2 if min(tones_hz) >= _LOWEST_CARRIER_HZ else 0
    found.ask("tones_hz", tuple(hertz - center_hz for hertz in tones_hz), listed[0])
    if center_hz:
        found.ask("frequencies_hz", (center_hz,), listed[0])


def with_channels_as_carriers(text: str) -> str:
    """For what is not itself that protocol's packet, as in "CW on Zigbee channel 15"."""

    def carrier(phrase: re.Match[str]) -> str:
        owners = {anchor.protocol for anchor in anchors(phrase[1])} - {SIGNAL}
        if len(owners) != 1:
            return phrase[0]
        return f"at {find_protocol(owners.pop()).frequency_hz(int(phrase[2])) / 1e6:g} MHz"

    return _ON_A_CHANNEL.sub(carrier, text)


def read_strictly(text: str, protocol: str, slots: frozenset[str] | None = None) -> list[Doubt]:
    text = rewrite(straighten(text), load_vocabulary().rewrites[protocol].items())
    return list(unread_words(passage_of(text, protocol), protocol, slots))


def _read_test_signal(text: str, is_noise: bool) -> Reading:
    words, found = Excerpts(text), Draft()
    if is_noise:
        found.ask("modulation", "noise", "noise")
        words.drop(_BARE_NOISE)
    if is_noise or words.find("chirp|lfm"):
        _take_span(words, found)
    _take_tones(words, found)
    words.drop(rf"\b(?:sweeping )?(?:over|across)(?= {HERTZ}| {SECONDS})")
    if share := words.take(_PREFIX):
        found.ask("prefix_share", 1 / max(quantity_in(share), 1), share[0])
    per_tone = words.take(_PER_TONE)
    # In "1 kHz tone 75 kHz deviation", a comma keeps each value with its own word.
    text = _PAIR.sub(r"\g<0>,", rewrite(words.rest, _REWRITES))
    reading = read_request(text, SIGNAL)
    reading.doubts += read_strictly(text, SIGNAL)
    draft = reading.draft
    for name, held in found.values.items():
        draft.state(name, held.value, held.reason)
    if per_tone:
        if (
            not (count := draft.get("tones") or len(draft.get("tones_hz", ())))
            or "power_dbm" not in draft
        ):
            raise Question("How many tones are there, and what is each one's power in dBm?")
        draft.refine("power_dbm", round(draft["power_dbm"] + decibels(count), 2))
    if "bit_rate_bps" in draft and re.search(
        r"(?i)baud|bd\b|sym", draft.values["bit_rate_bps"].reason
    ):
        draft.rename("bit_rate_bps", "symbol_rate_hz")
    is_timed = {"period_s", "duty_cycle", "pulsed", "duration_s"} & draft.values.keys()
    if "length_s" in draft and not is_timed and draft.get("modulation") != "chirp":
        draft.rename("length_s", "duration_s")  # "A 5 second tone."
    return reading


def read_signal(text: str, protocol: str | None) -> Reading:
    """It is a test signal if it names one, and nothing that only a protocol's packets have."""
    if protocol is None:
        spelled_out = _BARE_AM.sub(
            "AM signal", re.sub(r"\bBT ?(?:= ?)?(?=0?\.\d)", "BT product ", text)
        )
        if re.search(r"(?i)\b(?:cw|tone|unmodulated|noise|chirp)\b[^,;.]*\b(?:on|at) ", text):
            spelled_out = with_channels_as_carriers(spelled_out)
        items = _items(spelled_out)
        is_named = any(map(_names_a_kind, items))
        words = Excerpts(text)
        is_framed = any(map(_is_for_packets, items)) or (
            words.find("fsk") and words.find(_GIVEN_BITS)
        )
        if (is_named or words.find(_BARE_NOISE)) and not is_framed:
            refuse_harm(passage_of(text))
            return _read_test_signal(spelled_out, is_noise=not is_named)
    return read_request(text, protocol)
