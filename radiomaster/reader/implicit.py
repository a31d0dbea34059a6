"""Gives a role to a value with no cue: from the rest of the request, or from its unit."""

import re

from radiomaster.reader.conversion import convert
from radiomaster.reader.cues import HINGES
from radiomaster.reader.inheritance import LOOK_BACK, inherited_role
from radiomaster.reader.items import NOTHING, Item, Weight
from radiomaster.reader.labels import is_background
from radiomaster.reader.levels import distance_of, kind_of_level, kind_of_ratio
from radiomaster.reader.lists import extend_list, next_in_list
from radiomaster.reader.numerals import role_of_number
from radiomaster.reader.passage import Passage
from radiomaster.reader.scope import is_correction
from radiomaster.reader.vocabulary import Role

_NEEDS_A_CLEAR_SENSE = {
    "mac", "db", "dbm", "watts", "seconds", "octets", "wide hertz", "slow hertz",
}  # fmt: skip
_LONGEST_AIRTIME_S = 0.02


def _kind(item: Item) -> str:
    if item.dimension == "scaled" and item.value > 2e8:
        return "hertz"
    if item.dimension == "hex" and re.fullmatch("0x18..", item.text):
        return "assigned number"
    if item.dimension != "hertz":
        return item.dimension or ""
    is_width = item.value < 7e7 or item.value in (8e7, 16e7)
    return "slow hertz" if item.value <= 1e4 else "wide hertz" if is_width else "hertz"


def _far_cue(passage: Passage, item: Item) -> Role | None:
    """Bytes, or a field's value, may come long after the words that announce them."""
    ahead = passage.near(item, 1, LOOK_BACK // 3) if item.dimension == "hex" else ()
    for cue in (*passage.near(item, -1, LOOK_BACK), *ahead):
        for role in cue.sense.roles_in(passage.protocol):
            if not role.options.get("far") or (cue.used and role.slot != "service_data"):
                continue
            if not passage.has_slot(role.slot) and convert(item, role) is not None:
                item.cue, cue.used = cue, True
                item.weight = max(item.weight, min(cue.weight, Weight.IMPLIED))
                return role
    return None


def _qualifies(word: Item) -> bool:
    """Whether a word beside a value may give it a sense of its own, as in "5 dB noise figure"."""
    is_a_label = word.is_a("label") and not word.is_a(
        "ordinary", "modifier", "equipment", "request"
    )
    return word.is_unknown or word.sets("hindrance") or is_a_label


def _is_a_time_slot(passage: Passage, time: Item) -> bool:
    """ "The sensor is awake for 2 ms, so use the slowest rate that finishes in that time."""
    if time.dimension != "seconds" or time.value >= _LONGEST_AIRTIME_S or time.negated:
        return False
    chooses_a_rate = any(
        "rate_choice" in item.sense.terms.get(passage.protocol, ())
        or (item.is_a("least", "most") and passage.clause_has(item, "relative"))
        for item in passage.items
    )
    is_open = not passage.has_slot("max_airtime_s")
    is_named = bool(time.cue) and time.slot != "duration_s"
    return chooses_a_rate and is_open and not is_named


def _is_a_charge(passage: Passage) -> bool:
    """The Battery Service's data is one byte, the charge in percent."""
    is_battery = any(
        "180f" in item.text or "battery service" in item.text for item in passage.items
    )
    is_open = not any(item.dimension == "hex" and len(item.value) == 2 for item in passage.items)
    return is_battery and is_open and any("service data" in item.text for item in passage.items)


def _is_the_one_answered(passage: Passage) -> bool:
    """A probe response has two addresses, so the one beside the access point's is the client's."""
    frames = {item.sense.terms.get(passage.protocol, {}).get("frame") for item in passage.items}
    is_open = passage.has_slot("bssid") and not passage.has_slot("destination")
    return is_open and "probe-response" in frames


def _kind_in_context(passage: Passage, item: Item) -> str | None:
    """A kind of value that only the rest of the request can tell."""
    match item.dimension:
        case "dbm":
            return kind_of_level(passage, item)
        case "db":
            return kind_of_ratio(passage, item)
        case "percent" if not item.bound and _is_a_charge(passage):
            return "percent of charge"
        case "mac" if _is_the_one_answered(passage):
            return "mac beside the access point's"
        case "hex" if len(item.value) == 32 and any("ibeacon" in i.text for i in passage.items):
            return "uuid"
        case "uuid" if next_in_list(passage, item).dimension == "uuid":
            return "assigned number"
    return None


def _is_qualified(passage: Passage, item: Item, before: Item) -> bool:
    if item.dimension == "octets" and any(i.text == "payload" for i in passage.clause_of(item)):
        return False
    is_a_change = item.dimension == "db" and passage.before(item).text == "by"
    return is_a_change or _qualifies(before) or _qualifies(passage.after(item, "of"))


def _role_by_unit(passage: Passage, item: Item) -> Role | None:
    is_wanted = any(i.text.endswith(("want", "need", "like")) for i in passage.near(item, -1, 2))
    before = NOTHING if is_wanted or item.bound else passage.before(item, *HINGES)
    if _kind(item) in _NEEDS_A_CLEAR_SENSE and _is_qualified(passage, item, before):
        return None
    role = passage.default_role(_kind(item)) or passage.default_role(item.dimension or "")
    if role and role.slot == "period_s" and before.text == "in":
        return None  # "Ten frames in 2 s."
    return role if role and convert(item, role) is not None else None


def _role_without_cue(passage: Passage, item: Item) -> Role | None:
    is_corrected = any(is_correction(passage, other) for other in passage.near(item, -1, 8))
    if is_corrected and item.dimension != "number" and (role := inherited_role(passage, item)):
        return role
    if is_background(passage, item):
        item.dimension = "background"
        return None
    if item.dimension == "number":
        return role_of_number(passage, item)
    if role := inherited_role(passage, item):
        return role
    if item.dimension in ("hex", "dbm") and not item.bound and (role := _far_cue(passage, item)):
        return role
    kind = _kind_in_context(passage, item)
    return passage.default_role(kind) if kind else _role_by_unit(passage, item)


def bind_the_rest(passage: Passage) -> None:
    for item in passage.items:
        has_a_vague_cue = item.cue and item.cue.text in ("level", "power")
        if has_a_vague_cue and item.dimension == "dbm" and distance_of(passage, item):
            item.role = passage.default_role("dbm at a distance")
        if _is_a_time_slot(passage, item) and (role := passage.default_role("time slot")):
            item.role, item.weight, item.of_others = role, Weight.STATED, False
        if item.slot == "bytes":  # "Service data, UUID FCD2, bytes 40 02."
            item.role = _far_cue(passage, item) or item.role
        if item.is_value and not item.role:
            item.role = _role_without_cue(passage, item)
            extend_list(passage, item)
