"""Values that share a role or a unit with their neighbours."""

import re

from radiomaster.reader.conversion import LIST_KINDS, convert
from radiomaster.reader.items import NOTHING, Item
from radiomaster.reader.passage import Passage
from radiomaster.reader.vocabulary import Role, Sense, load_vocabulary

_UUID16 = re.compile(r"(?=.*\d)[0-9a-f]{4}")
_SLOT_S = 625e-6
_BASES = {"decimal": 10, "dec": 10, "hex": 16}


def next_in_list(passage: Passage, item: Item) -> Item:
    joined = False
    for other in passage.near(item, 1, 4):
        if item.slot == "service_uuids" and not other.dimension and _UUID16.fullmatch(other.text):
            other.dimension, other.value = "hex", other.text
        if other.dimension:
            return other
        is_its_cue = any(role.slot == item.slot for role in other.sense.roles)
        repeats_cue = joined and item.role and (is_its_cue or other.text == "on")
        if not (other.is_a("comma", "and", "range") or repeats_cue):
            break
        joined = True
    return NOTHING


def unit_of(item: Item) -> tuple[str, float] | None:
    words, units = tuple(item.text.split()), load_vocabulary().units
    return next(
        (units[words[start:]] for start in range(1, len(words)) if words[start:] in units), None
    )


def give_unit(item: Item, unit: tuple[str, float]) -> None:
    item.dimension, item.value = unit[0], float(f"{item.value * unit[1]:.15g}")


def _unit_in_key(passage: Passage, item: Item) -> bool:
    """As in `INTERVAL_MS=500` and `gain (dB): 40`."""
    marks = ("assign", "open", "close")
    word = passage.neighbour(item, -1, *marks)
    unit = load_vocabulary().units.get(tuple(word.text.split()))
    key = passage.neighbour(word, -1, *marks, "preposition")
    is_in_a_key = passage.is_beside(item, -1, "assign") or key.sense.roles
    if unit is None or word.dimension or word.sense.roles or not is_in_a_key:
        return False
    while item.dimension == "number":
        give_unit(item, unit)
        item = next_in_list(passage, item) if unit[0] == "hertz" else NOTHING
    word.sense = Sense(markers={"filler"})
    return True


def _stated_base(passage: Passage, item: Item) -> int | None:
    beside = passage.neighbour(item, -1, "assign", "close"), passage.neighbour(item, 1, "open")
    words = (other.text.strip("() ").removeprefix("in ") for other in beside)
    return next((_BASES[word] for word in words if word in _BASES), None)


def _unit_at_end(passage: Passage, item: Item) -> None:
    """As in "2402, 2426 and 2480 MHz" and "between -30 and -20 dBm"."""
    last = next_in_list(passage, item)
    if last.dimension == "text" or not (unit := unit_of(last)):
        return
    cue = passage.before(item)
    is_carrier = unit[0] == "hertz" and last.value > 2e8 and not cue.takes("integer", "db")
    is_a_range = item.bound and not passage.is_beside(item, 1, "comma")
    if is_a_range or (is_carrier and 0.3 < item.value * unit[1] / last.value < 3):
        item.text += f" {last.text.partition(' ')[2]}"
        give_unit(item, unit)


def share_units(passage: Passage) -> None:
    """A unit may stand in the key, or once at the end of a list or a range."""
    for item in reversed(passage.items):
        counted = passage.neighbour(item, -1, "of", "each", "comma", "open")
        if item.dimension == "seconds" and counted.dimension == "slots":
            item.dimension = "background" if item.value == _SLOT_S else item.dimension
        if item.dimension not in ("number", "hex"):
            continue
        item.base = _stated_base(passage, item)
        cue = passage.neighbour(item, -1, "filler", "assign")
        has_slots = passage.has("in slots") or any(
            i.dimension == "slots" for i in passage.near(item, 1, 4)
        )
        if has_slots and cue.takes("period"):
            item.value = int(item.value, 16) if item.dimension == "hex" else item.value
            item.dimension = "slots"
        is_bare = item.dimension == "number" and (item.bound or not item.spelled)
        if is_bare and not _unit_in_key(passage, item):
            _unit_at_end(passage, item)


def _belongs(passage: Passage, other: Item, item: Item, role: Role) -> bool:
    is_alike = item.spelled or (other.dimension == item.dimension and not other.spelled)
    if not (is_alike or role.takes == "uuids") or other.slot not in ("", role.slot):
        return False
    follows_a_comma = passage.is_beside(other, -1, "comma")
    counts_things = follows_a_comma and passage.after(other).is_a("packet", "each")
    is_a_width = role.takes == "carrier" and (convert(other, role) or 0) < 7e7
    return not (counts_things or is_a_width) and convert(other, role) is not None


def extend_list(passage: Passage, item: Item) -> None:
    """Give a value's role to the rest of its list."""
    while item.role and item.role.takes in LIST_KINDS:
        other = next_in_list(passage, item)
        if not (other and _belongs(passage, other, item, item.role)):
            return
        if other.cue:
            other.cue.used = True
        other.role, other.cue = item.role, item.cue or item
        other.negated |= item.negated
        item = other
