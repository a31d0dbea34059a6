"""Gives a value the role of an earlier one that it corrects, denies or stands in for."""

from itertools import takewhile

from radiomaster.reader.conversion import convert
from radiomaster.reader.items import NOTHING, Item, Weight
from radiomaster.reader.lists import give_unit, unit_of
from radiomaster.reader.passage import Passage
from radiomaster.reader.scope import is_correction
from radiomaster.reader.vocabulary import Role

LOOK_BACK = 60


def _earlier_value(passage: Passage, item: Item) -> Item:
    """The nearest value before it that it could stand for."""
    for other in passage.near(item, -1, LOOK_BACK):
        is_alike = item.dimension in ("number", other.dimension) or (
            item.dimension == "scaled" and other.dimension in ("samples", "bits", "hertz")
        )
        if other.role and is_alike and other.dimension != "text":
            return other if item.sentence - other.sentence <= 2 else NOTHING
    return NOTHING


def _stands_alone(passage: Passage, number: Item) -> bool:
    marks = ("comma", "stop", "article", "copula", "assign", "separator", "pointer")
    if passage.before(number, "preposition").is_a("moved"):
        return True
    is_its_clause = not (passage.before(number).is_word or passage.after(number).is_word)
    return is_its_clause or passage.neighbour(number, -1, *marks).is_a(
        "correction", "ruled out", "turn"
    )


def inherited_role(passage: Passage, item: Item) -> Role | None:
    """ "Gain 65 dB, sorry, 48", "22, not 21" and "channel 6 is busy, so use 9"."""
    earlier = _earlier_value(passage, item)
    if not earlier.role:
        return None
    between = takewhile(lambda other: other is not earlier, passage.near(item, -1))
    is_corrected = any(is_correction(passage, other) for other in between)
    is_corrected &= item.dimension != "number" or _stands_alone(passage, item)
    is_set_aside = earlier.negated or earlier.weight < min(item.weight, Weight.IMPLIED)
    is_told_to = (
        earlier.weight < item.weight or passage.before(item).text == "say"
    ) and earlier.sentence == item.sentence
    is_stand_in = item.dimension == "number" and (is_set_aside or is_told_to)
    before = passage.before(item)
    is_stand_in &= earlier.slot == "channels" or not (before.sense.terms or before.text == "on")
    is_range = (earlier.bound, item.bound) == ("floor", "ceiling")
    closes_a_range = is_range and earlier in passage.near(item, -1, 2)
    if not (item.negated or closes_a_range or is_stand_in or is_corrected):
        return None
    if item.dimension == "number" and (unit := unit_of(earlier)):
        if passage.before(item).text == "on":
            return None
        give_unit(item, unit)
    return earlier.role if convert(item, earlier.role) is not None else None
