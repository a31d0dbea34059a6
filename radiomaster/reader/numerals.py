"""Gives a role to a number with no unit and no cue: a count, a rate, a carrier or a channel."""

from radiomaster.reader.inheritance import inherited_role
from radiomaster.reader.items import NOTHING, Item, Place, Weight
from radiomaster.reader.passage import Passage
from radiomaster.reader.vocabulary import Role, is_in_class
from radiophy.registry import find_protocol

_CARRIERS = (
    (2.4, 2.5),
    (5.15, 5.9),
    (433, 435),
    (863, 870),
    (902, 928),
    (2400, 2500),
    (5150, 5900),
    (7e7, 7e9),
)
_ONLY_RATES = (5.5, 18, 24, 54)
"""Megabits that are no Wi-Fi channel's number."""


def _counted_noun(passage: Passage, number: Item) -> Item:
    """The "packets" of "20 BLE packets"."""
    for other in passage.near(number, 1, 5):
        if other.names_packets:
            return other
        if other.dimension or not (other.sense.terms or other.is_a("modifier", "negation")):
            break
    return NOTHING


def _counts_packets(passage: Passage, number: Item) -> bool:
    """As in "20 BLE packets", but not "one packet every second" or "on 6 beacons"."""
    noun = _counted_noun(passage, number)
    after = passage.neighbour(noun, 1, "packet", "modifier")
    is_a_rate = after.text == "per" or (after.is_a("each") and number.value == 1)
    before = passage.neighbour(number, -1, "article")
    is_terse = (
        before.is_setting and number.value > 1 and not passage.words(noun or number).endswith("s")
    )
    is_a_place = before.text in ("on", "at") or is_terse
    return bool(noun) and number.value == int(number.value) and not (is_a_rate or is_a_place)


def _is_a_determiner(passage: Passage, number: Item) -> bool:
    """ "Two 20 dB pads", "3 gateways" and "the one that" use a number as grammar."""
    before, after = passage.neighbour(number, -1, "article"), passage.after(number)
    is_small_word = number.spelled and number.value <= 10
    if is_small_word and passage.is_beside(number, -1, "article") and after.is_word:
        return True
    is_pointed_at = number.value >= 2 and before.is_a("pointer", "correction")
    return (
        (after.dimension == "db" and number.value < 7)
        or (is_small_word and not is_pointed_at)
        or after.is_unknown
        or (
            after.is_a("of")
            and (passage.after(after).is_a("article") or passage.after(after).dimension == "number")
        )
        or after.is_a("equipment", "label", "foreign", "outer", "first", "last")
    )


def _channel_in_apposition(passage: Passage, number: Item) -> Role | None:
    """ "The last channel, 39"."""
    cue = passage.neighbour(number, -1, "comma", "open")
    for role in () if cue.used else cue.sense.roles_in(passage.protocol):
        if role.takes == "channels" and number.value < 200:
            number.cue, cue.used = cue, True
            return role
    return None


def _guess_by_size(passage: Passage, number: Item) -> Role | None:
    """A bare number is a rate, a carrier or a channel, where its size and place allow."""
    before = passage.neighbour(number, -1, "article", "all")
    if before.is_word and before.is_unknown and is_in_class(before.text, "noun"):
        return None  # "Month 18."
    is_tuned = any(
        other.cue and other.slot in ("channels", "frequencies_hz") and not other.negated
        for other in passage.items
    )
    rate = passage.default_role("number of megabits")
    fits_a_rate = before.text == "at" or (is_tuned and bool(before.sense.terms))
    fits_a_rate |= bool(before) and before.text != "number" and number.value in _ONLY_RATES
    is_in_passing = number.told and not passage.clause_has(number, "packet", "modifier")
    if rate and fits_a_rate and not is_in_passing and number.value in rate.options["one of"]:
        return rate
    is_pointed_at = before.is_a("pointer") and before.text not in ("to", "at")
    is_pointed_at &= number.place is Place.WISH and not number.told
    if is_tuned and not (number.negated or is_pointed_at):
        return None
    has_channels = bool(find_protocol(passage.protocol).channels_hz)
    is_too_low = has_channels and 10 < number.value < 1000
    if any(low <= number.value <= high for low, high in _CARRIERS) and not is_too_low:
        return passage.default_role("hertz")
    is_placed = before.is_a("pointer", "negation", "modifier") or bool(before.sense.terms)
    # "153, not 157", and "39 alone".
    is_placed |= passage.neighbour(number, 1, "comma").text in ("not", "alone", "only")
    usual = find_protocol(passage.protocol).usual_channels
    is_channel = number.value in (usual if before.text in ("at", "to") else range(200))
    is_channel &= not number.bound
    is_alone = not (passage.before(number).is_word or passage.after(number).is_word)
    is_plain = is_alone and number.value in usual and number.place is Place.WISH
    is_plain &= not (rate and number.value in rate.options["one of"])
    return passage.default_role("number") if (is_placed or is_plain) and is_channel else None


def role_of_number(passage: Passage, number: Item) -> Role | None:
    if _counts_packets(passage, number):
        return passage.default_role("events") if number.weight == Weight.STATED else None
    is_named = passage.before(number).is_a("article") and number.place is Place.REMARK
    if is_named or _is_a_determiner(passage, number):  # "Which of the 15."
        return None
    return (
        _channel_in_apposition(passage, number)
        or inherited_role(passage, number)
        or _guess_by_size(passage, number)
    )
