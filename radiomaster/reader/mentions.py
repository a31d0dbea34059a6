"""Lists what a request says of each setting."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, takewhile
from typing import Any

from radiomaster.reader.conversion import LIST_KINDS, convert
from radiomaster.reader.items import Item, Mention, Place, Weight
from radiomaster.reader.levels import distance_of
from radiomaster.reader.passage import Passage
from radiomaster.reader.ranks import all_but, between_landmarks, chosen, ranked, the_others
from radiomaster.reader.vocabulary import Role
from radiophy.errors import Question
from radiophy.model import brief
from radiophy.registry import find_protocol

_PAST_A_DISTANCE = ("beyond", "past", "further than", "farther than")


def _refuse_foreign(passage: Passage, item: Item, words: str) -> None:
    is_aside = (
        item.is_a("most", "least")
        or item.told
        or item.place is Place.REMARK
        or passage.qualifies_a_thing(item)
    )
    if item.weight == Weight.STATED and not (is_aside or item.negated):
        title = find_protocol(passage.protocol).title
        raise Question(
            f"{brief(words)} is not a {title} setting. Is it part of the signal? If not, "
            "leave it out."
        )


def _from_term(passage: Passage, item: Item) -> Iterator[Mention]:
    terms, words = item.sense.terms, passage.words(item)
    values = terms.get(passage.protocol, terms.get(None))
    if values is None:
        is_setting = any(
            found.keys() - {"protocol", "zigbee"} and not found.get("implied")
            for found in terms.values()
        )
        if is_setting and not (item.sense.roles or item.is_a("ordinary", "modifier")):
            _refuse_foreign(passage, item, words)
        return
    clause = passage.clause_of(item)
    is_in_passing = item.of_others or (clause[0].is_a("open") and len(clause) > 3)
    if "unsupported" in values and is_in_passing:
        return
    weight = min(item.weight, Weight.IMPLIED) if values.get("implied") else item.weight
    settings = [pair for pair in values.items() if pair[0] not in ("implied", "protocol")]
    # Of a phrase that sets several things, a negation denies the first.
    for slot, value in settings[:1] if item.negated else settings:
        value = tuple(value) if isinstance(value, list) else value
        yield Mention(slot, value, words, item, weight, item.negated)


def _listed(passage: Passage, members: list[Item], role: Role) -> tuple[Any, ...]:
    values = [convert(member, role) for member in members]
    is_range = (
        role.takes == "channels"
        and None not in values
        and len(values) == 2
        and passage.is_beside(members[0], 1, "range")
    )
    if is_range and 0 < values[1] - values[0] < 200:
        return tuple(range(int(values[0]), int(values[1]) + 1))
    return tuple(dict.fromkeys(values))


def _multiplied(passage: Passage, item: Item, value: float) -> float:
    """ "Two 20 dB attenuators"."""
    count = passage.before(item)
    count = passage.before(count) if count.text == "x" else count
    if count.dimension == "number" and not count.role and count.value in range(2, 7):
        count.dimension = "background"
        return value * count.value
    return value


def _is_denied(passage: Passage, item: Item) -> bool:
    """A distance at which nothing is heard, or at which a level is a ceiling."""
    conjunct = [
        other
        for step in (-1, 1)
        for other in takewhile(lambda each: not each.is_a("and"), passage.near(item, step))
        if other.clause == item.clause
    ]
    if item.bound == "ceiling" and passage.before(item).text in _PAST_A_DISTANCE:
        return True  # "Not heard beyond 20 m."
    is_nearer = any(
        other.dimension == "metres" and other.sentence == item.sentence and other.value < item.value
        for other in passage.near(item, -1, 30)
    )
    if is_nearer and any(
        other.text in ("but", "yet", "whereas")
        for other in takewhile(lambda each: each.dimension != "metres", passage.near(item, -1))
    ):
        return True  # "Heard at 3 m, but at 60 m it must be below that."
    return any(
        (other.is_a("negation", "nothing") and not other.used)
        or (other.role and other.bound == "ceiling" and distance_of(passage, other) is item)
        for other in conjunct
    )


def _in_scope(passage: Passage, item: Item, role: Role, said: Mention) -> Mention | None:
    """A negation or a limit may move a value to another slot, as a power to the most power."""
    options, is_wish = role.options, item.wished
    if said.negated and "ceiling" in options and is_wish and not item.bound:
        return replace(said, slot=options["ceiling"], negated=False)  # "It must not pass -5 dBm."
    if "negated" in options and (said.negated or _is_denied(passage, item)):
        return replace(said, slot=options["negated"], negated=False)
    is_a_statement = item.place is Place.REMARK or passage.clause_has(item, "whatever is")
    has_a_consequence = passage.after(item).is_a("determiner", "pronoun")  # "Under X, the chip".
    is_doubtful = (
        item.bound == "floor" or has_a_consequence or (is_a_statement and not item.of_others)
    )
    is_a_window = any(
        o.bound
        and o.ordered
        and o.sentence == item.sentence
        and o.slot == item.slot
        and o.bound != item.bound
        for o in passage.near(item, -1)
    )
    if item.strict and is_doubtful and not is_a_window and "floor" in options and not is_wish:
        raise Question(
            f"Is {brief(passage.context(item))} the least power, "
            "or the most? Write 'at least' or 'at most'."
        )
    if item.bound in options:
        return replace(said, slot=options[item.bound], weight=max(said.weight, Weight.IMPLIED))
    if item.strict and passage.clause_has(item, "harmful"):
        return None
    if not item.bound or options.get("any bound") or said.weight < Weight.IMPLIED:
        return said
    if item.strict and item.told:
        return None
    if item.strict:
        raise Question(
            f"The request gives only a limit for {role.slot} ({passage.context(item)}). "
            "Which value should it have?"
        )
    return replace(said, weight=Weight.IMPLIED)  # A limit serves only if there is no other value.


def _from_values(passage: Passage, members: list[Item]) -> Iterator[Mention]:
    item, role = members[0], members[0].role
    assert role
    words = passage.words(item.cue, item, members[-1])
    if role.protocol not in (None, passage.protocol):
        _refuse_foreign(passage, item, words)
        return
    is_list = role.takes in LIST_KINDS
    value: Any = _listed(passage, members, role) if is_list else convert(item, role)
    if value in (None, math.inf) or (is_list and None in value):
        raise Question(f"{brief(words)} cannot be read as {role.slot}; how is it meant?")
    if role.options.get("adds up"):
        value = _multiplied(passage, item, abs(value))
    is_bare_text = not item.cue and item.dimension in ("text", "url")
    weight = min(item.weight, Weight.IMPLIED) if is_bare_text else item.weight
    negated = item.negated and item.bound != "ceiling"  # A ceiling stands.
    if said := _in_scope(
        passage, item, role, Mention(role.slot, value, words, item, weight, negated)
    ):
        yield from (replace(said, slot=slot) for slot in (said.slot, *role.options.get("and", ())))


def _list_of(item: Item) -> object:
    return (item.cue or item, item.negated) if item.role and item.role.takes in LIST_KINDS else item


def collect(passage: Passage) -> list[Mention]:
    mentions = [*between_landmarks(passage)]
    mentions += [mention for item in passage.items for mention in _from_term(passage, item)]
    for _, members in groupby((item for item in passage.items if item.role), key=_list_of):
        mentions += _from_values(passage, list(members))
    return sorted(
        [*mentions, *ranked(passage), *chosen(passage), *all_but(passage), *the_others(passage)],
        key=lambda mention: mention.item.start,
    )
