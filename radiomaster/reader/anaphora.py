"""Joins a cue and a value that stand apart, where a pronoun points from one to the other.

"It reads the TX Power Level, so put -30 dBm in that field."
"""

from dataclasses import replace

from radiomaster.reader.conversion import convert
from radiomaster.reader.items import Item, Weight
from radiomaster.reader.lists import extend_list
from radiomaster.reader.passage import Passage
from radiomaster.reader.vocabulary import Role

_REACH = 30


def _open_roles(passage: Passage, cue: Item) -> list[Role]:
    roles = [role for role in cue.sense.roles_in(passage.protocol) if not role.options.get("weak")]
    is_vague = cue.is_a("ordinary") and not cue.is_a("points back")
    has_value = any(item.slot == role.slot for role in roles for item in passage.items)
    return [] if cue.used or cue.negated or is_vague or has_value or cue.sense.terms else roles


def _are_linked(passage: Passage, cue: Item, value: Item) -> bool:
    """The later of the two stands beside a pronoun, which can only mean the earlier."""
    later = max(cue, value, key=lambda item: item.start)
    passed = ("copula", "preposition", "wish", "under")
    beside = [passage.before(later, *passed), passage.after(later, *passed)]
    if beside[0].text == "the":  # "Those are the AdvData octets."
        beside[0] = passage.before(beside[0], *passed)
    if value.dimension == "number":  # "Any channel, as long as it is 8."
        return later is value and cue.sentence == value.sentence and beside[0].text == "it"
    is_pointed_at = cue.is_a("points back") or any(word.is_a("anaphor") for word in beside)
    return abs(cue.sentence - value.sentence) <= 1 and is_pointed_at


def bind_by_pronouns(passage: Passage) -> None:
    for cue in passage.items:
        if not cue.is_cue or not (roles := _open_roles(passage, cue)):
            continue
        pairs = [
            (value, role)
            for step in (-1, 1)
            for value in passage.near(cue, step, _REACH)
            if value.is_value
            and not (value.cue and value.cue.is_cue)
            and not (passage.after(value).is_a("of") and passage.after(value, "of").is_unknown)
            and value.weight > Weight.HISTORY
            if _are_linked(passage, cue, value)
            for role in roles
            if convert(replace(value, cue=cue), role) is not None
        ]
        if len({value for value, _ in pairs}) == 1:
            value, role = pairs[0]
            value.cue, value.role, cue.used = cue, role, True
            value.weight, value.of_others = Weight.STATED, False
            extend_list(passage, value)
