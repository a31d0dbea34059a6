"""Tells where a level in dB or dBm holds, when no cue says so."""

from radiomaster.reader.items import NOTHING, Item
from radiomaster.reader.passage import Passage

_WANTS = ("needs", "requires", "wants", "expects", "likes")
_STRONGEST_RECEIVED_DBM = -45


def distance_of(passage: Passage, level: Item) -> Item:
    """The "3 m" of "-75 dBm at 3 m", or of "at 3 m the level must be -75 dBm"."""
    for step in (1, -1):
        beside = (item for item in passage.near(level, step, 8) if item.clause == level.clause)
        value = next((item for item in beside if item.dimension), NOTHING)
        link = passage.neighbour(level if step > 0 else value, step)
        if value.dimension == "metres" and link.text in ("at", "@", "from"):
            return value
    return NOTHING


def _is_a_receivers(passage: Passage, level: Item) -> bool:
    """As in "the access point there needs -78 dBm"."""
    verb = passage.before(level, "floor", "article")
    subject = (item for item in passage.near(level, -1, 5) if item.clause == level.clause)
    is_theirs = any(item.is_a("equipment") for item in subject)
    return is_theirs and passage.words(verb or level).lower() in _WANTS


def kind_of_level(passage: Passage, level: Item) -> str | None:
    """Where a figure in dBm is the level at a receiver, and not at the radio's port."""
    if distance_of(passage, level):
        return "dbm at a distance"
    if _is_a_receivers(passage, level):
        is_needed = passage.before(level, "floor", "article").text in ("need", "require")
        return "dbm that is needed" if is_needed else "dbm at a distance"
    link = passage.after(level, "trailing")
    place = passage.after(link, "determiner")
    is_received = link.text in ("at", "into") and (place.is_unknown or place.is_a("equipment"))
    is_received |= any(
        item.is_a("takes in") and (level.told or item.text in ("see", "get", "receive"))
        for item in passage.near(level, -1, 3)
    )
    has_equipment = any(item.is_a("equipment") for item in passage.sentence_around(level))
    is_a_rating = level.told and level.bound and has_equipment
    if passage.has_slot("loss_db") and (is_received or is_a_rating):
        return "dbm received"
    if not _has_a_distance(passage):
        return None
    is_ours = any(item.sets("device") for item in passage.clause_of(level))
    if is_ours or level.value > _STRONGEST_RECEIVED_DBM:
        return "dbm received" if is_received else None
    return "dbm at a distance" if level.bound or passage.has("tolerance") else "dbm that is needed"


def _has_a_distance(passage: Passage) -> bool:
    return any(item.dimension == "metres" for item in passage.items)


def kind_of_ratio(passage: Passage, ratio: Item) -> str | None:
    """ "Add 10 dB for the racking" is a loss on the way, and no gain."""
    verb = passage.before(ratio, "filler")
    if verb.text not in ("add", "allow", "plus", "extra") or not _has_a_distance(passage):
        return None
    verb.used = True
    return "db on the way"
