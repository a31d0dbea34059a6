"""Gives values the roles of the cues near them. The nearest pairs are matched first."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from radiomaster.reader.conversion import convert
from radiomaster.reader.items import Item
from radiomaster.reader.lists import extend_list, next_in_list
from radiomaster.reader.passage import Passage
from radiomaster.reader.vocabulary import Role

HINGES = (
    "filler",
    "assign",
    "ceiling",
    "floor",
    "under",
    "over",
    "between",
    "open",
    "close",
    "negation",
    "separator",
)
"""Words that may stand between a cue and its value at no cost."""
_REACH = {-1: 6, 1: 3}
_NUMBER_REACH = 3
_AHEAD_COST, _WEAK_COST, _TOPIC_COST = 0.5, 1.2, 7


class _Offer(NamedTuple):
    cost: float
    value: Item
    cue: Item
    role: Role


def _follows_a_key(passage: Passage, dash: Item) -> bool:
    """As in "gain - 40", and not "20 dB pad -> 2 dB"."""
    return not any(item.dimension for item in passage.near(dash, -1, 2))


def _end_of_bytes(passage: Passage, value: Item) -> Item:
    while value.dimension == "hex" and (other := next_in_list(passage, value)).dimension == "hex":
        value = other
    return value


def _is_a_wall(passage: Passage, item: Item, value: Item, is_next: bool) -> bool:
    """No cue reaches a value across this. A bracket's own commas do not count."""
    if item.is_a("separator"):
        return not (is_next and item.start < value.start and _follows_a_key(passage, item))
    is_outside = item.start < value.start and item.clause < value.clause and not is_next
    is_a_break = item.is_a("comma", "turn") and item.clause >= value.clause
    return item.is_a("stop") or is_outside or is_a_break


def _candidates(passage: Passage, value: Item, step: int) -> Iterator[tuple[Item, int]]:
    """The items on one side that could be its cue, with the number of words between."""
    distance = 0
    for item in passage.near(_end_of_bytes(passage, value) if step > 0 else value, step):
        if _is_a_wall(passage, item, value, not distance):
            return
        yield item, distance
        if item.dimension == value.dimension:
            return
        distance += not item.is_a(*HINGES)


def _reach(passage: Passage, value: Item, role: Role, step: int) -> int:
    """How many words may stand between; -1 if the cue cannot be on this side."""
    is_weak = role.options.get("weak")
    reach: int = role.options.get("reach", 0 if is_weak else _REACH[step])
    if role.options.get("side", step) != step or (is_weak and step > 0):
        return -1
    if value.dimension != "number":
        return reach
    if step < 0:
        is_stated = passage.is_beside(value, -1, "assign", "copula", "wish") and not value.spelled
        is_stated |= role.slot == "gain_db" and passage.before(value).text in ("in", "on")
        return min(reach, _NUMBER_REACH) if is_stated else 0
    if role.slot == "gain_db" and passage.before(value).text in ("at", "with", ","):
        return 0  # "At zero gain."
    if role.takes == "channels" and value.value > 3 and not value.spelled:
        return 0  # "On 37 channel."
    return 1 if passage.after(value).text in ("for", "as") else -1  # "Use 6 for the channel."


def _topic(passage: Passage, value: Item) -> Iterator[Item]:
    """The cue that a pronoun stands for: "As for the channel, make it 6"."""
    before = [item for item in passage.clause_of(value) if item.start < value.start][1:]
    if before and all(
        item.is_a("filler", "request", "wish", "correction", "pointer", "pronoun")
        for item in before
    ):
        earlier = [
            item
            for item in passage.near(value, -1)
            if item.clause == value.clause - 1 and item.sentence == value.sentence
        ]
        if not any(item.dimension for item in earlier):
            yield from (item for item in earlier if item.sense.roles)


def _has_its_own_unit(value: Item) -> bool:
    """It then needs no cue, and another protocol's that happens to follow is not its own."""
    return value.dimension in ("samples", "bits", "dbm")


def _offers(passage: Passage, value: Item) -> Iterator[_Offer]:
    def fitting(cue: Item, step: int = -1, distance: int = -1) -> Iterator[Role]:
        return (
            role
            for role in cue.sense.roles_in(passage.protocol)
            if distance <= _reach(passage, value, role, step)
            and convert(replace(value, cue=cue), role) is not None
            and (
                role.protocol in (None, passage.protocol)
                or cue.start < value.start
                or not _has_its_own_unit(value)
            )
        )

    for step in (-1, 1):
        for cue, distance in _candidates(passage, value, step):
            if role := next(fitting(cue, step, distance), None):
                cost = (
                    distance
                    + _AHEAD_COST * (step > 0)
                    + _WEAK_COST * role.options.get("weak", False)
                )
                yield _Offer(cost + role.options.get("cost", 0), value, cue, role)
    for cue in _topic(passage, value):
        if role := next((role for role in fitting(cue) if not role.options.get("weak")), None):
            yield _Offer(_TOPIC_COST, value, cue, role)


def bind_to_cues(passage: Passage) -> None:
    for item in passage.items:
        extend_list(passage, item)
    values = [
        item
        for item in passage.items
        if item.dimension not in (None, "background") and not item.role
    ]
    offers = [offer for value in values for offer in _offers(passage, value)]
    taken = {item.cue for item in passage.items}
    for _, value, cue, role in sorted(
        offers,
        key=lambda offer: (offer.cost, offer.value.start, abs(offer.cue.start - offer.value.start)),
    ):
        if not value.role and cue not in taken:
            value.cue, value.role, cue.used = cue, role, True
            taken.add(cue)
            extend_list(passage, value)
