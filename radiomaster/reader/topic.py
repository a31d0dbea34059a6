"""Which protocol a request is about, and whether it is one that is made here."""

from collections import Counter
from collections.abc import Iterator

from radiomaster.reader.items import Item, Place, Weight
from radiomaster.reader.passage import Passage
from radiomaster.reader.vocabulary import load_vocabulary
from radiophy.errors import Question, Refusal
from radiophy.registry import all_protocols

_MEGABITS = (5.5e6, 6e6, 9e6, 11e6, 12e6, 18e6, 24e6, 54e6)
"""With no unit, these are bit rates before they are sample rates."""
SIGNAL = "modulation"
"""Test signals share their words with every protocol, so `routing` tells them apart, not a vote."""


def common_terms(passage: Passage, slot: str) -> list[Item]:
    return [
        item
        for item in passage.items
        if slot in item.sense.terms.get(None, {}) and not item.negated
    ]


def named_by(item: Item) -> Iterator[str]:
    """The protocols that an item names, itself or by a word within it, as in "Wi-Fi network"."""
    words, senses = tuple(item.text.split()), load_vocabulary().senses
    parts = (
        [words[start : start + size] for size in (1, 2) for start in range(len(words))]
        if item.sense.protocols
        else []
    )
    for sense in (item.sense, *(senses[part] for part in parts if part in senses)):
        yield from (
            owner for owner, values in sense.terms.items() if owner and "protocol" in values
        )


def _supported() -> str:
    return ", ".join(each.title for each in all_protocols().values() if each.can_be_a_part)


def _refuse_other_signals(passage: Passage, is_alone: bool) -> None:
    in_context = any(item.is_a("context") for item in passage.items)
    for item in common_terms(passage, "other_signal"):
        values = item.sense.terms[None]
        is_wanted = item.weight == Weight.STATED and not values.get("implied") and not in_context
        is_wanted &= not (item.told or passage.qualifies_a_thing(item)) and item.place is Place.WISH
        if is_alone or (is_wanted and not passage.is_beside(item, 1, "equipment", "foreign")):
            raise Refusal(
                f"{values['other_signal']} is not a signal made here; ask for one of: "
                f"{_supported()}."
            )


def _by_channel(items: list[Item]) -> list[str]:
    """A bare "beacon on 37" is told by which protocol usually has that channel."""
    hertz = {item.value for item in items if item.dimension == "hertz"}
    numbers = {
        item.value
        for item in items
        if item.dimension == "number" and not (item.spelled and item.value < 2)
    }
    found = []
    for protocol in all_protocols().values():
        carriers_hz = {protocol.channels_hz[channel] for channel in protocol.usual_channels}
        if (
            numbers & {*protocol.usual_channels, *(each / 1e6 for each in carriers_hz)}
            or hertz & carriers_hz
        ):
            found.append(protocol.name)
    return found


def _owner(item: Item) -> str | None:
    """The protocol that alone has this word, or this unit."""
    terms = {owner for owner, values in item.sense.terms.items() if values} - {SIGNAL}
    owners = (terms | {role.protocol for role in item.sense.roles}) - {SIGNAL}
    if item.dimension not in ("text", "volts", "celsius") and not owners:
        defaults = load_vocabulary().defaults
        owners = {name for name, roles in defaults.items() if item.dimension in roles} - {SIGNAL}
    is_shared = len(item.sense.terms.keys() - {SIGNAL}) > 1
    is_shared_noun = is_shared and item.is_a("packet", "ordinary")
    is_telling = terms or not item.is_a("ordinary")
    return owners.pop() if len(owners) == 1 and is_telling and not is_shared_noun else None


def _having(item: Item) -> list[str]:
    """The protocols that have this rate or carrier, where few do."""
    if item.dimension == "hertz" and item.value > 3e9:
        return _by_channel([item])
    is_a_rate = item.dimension == "bits" or (item.dimension == "scaled" and item.value in _MEGABITS)
    if not is_a_rate or item.value <= 2e6:
        return []
    defaults = load_vocabulary().defaults
    return [name for name, roles in defaults.items() if name and "number of megabits" in roles]


def _has_a_vote(item: Item) -> bool:
    """In a remark, a cue such as "aid" is mostly an everyday word."""
    is_telling = item.sense.terms or item.used or item.dimension or " " in item.text
    is_denied = item.negated and any(named_by(item))
    return not is_denied and bool(is_telling or item.place is not Place.REMARK)


def _votes(items: list[Item]) -> Counter[str]:
    votes: Counter[str] = Counter()
    for item in items:
        is_stated = item.weight == Weight.STATED
        if (owner := _owner(item)) and _has_a_vote(item):
            is_vague = item.is_a("ordinary") or item.sense.terms.get(owner, {}).get("implied")
            votes[owner] += 1 + is_stated + 2 * (not is_vague)
        if len(having := _having(item)) == 1:
            votes[having[0]] += 4 * (is_stated or item.dimension == "hertz")
    return +votes


def _named(passage: Passage) -> dict[str, Weight]:
    """Each protocol that is named, with the weight of its heaviest mention."""
    named: dict[str, Weight] = {}
    for item in passage.items:
        is_a_modifier = passage.after(item).is_a("label", "equipment", "foreign")
        is_a_modifier &= not passage.after(item, "modifier").names_packets
        is_aside = is_a_modifier or passage.clause_of(item)[0].is_a("open")
        weight = min(item.weight, Weight.IMPLIED) if is_aside else item.weight
        for name in () if item.negated else named_by(item):
            named[name] = max(weight, named.get(name, weight))
    return named


def _asks_for_a_pair(passage: Passage) -> bool:
    """As in "a Wi-Fi beacon and a BLE advert"."""
    return any(
        all(any(named_by(passage.neighbour(item, step, "article", "packet"))) for step in (-1, 1))
        for item in passage.items
        if item.is_a("and")
    )


def _is_about_signals(item: Item) -> bool:
    return item.is_a("packet") or item.takes("channels", "carrier") or item.sets("device")


def _has_no_setting(passage: Passage) -> bool:
    """ "Reset my password" has one of Wi-Fi's words, and nothing that it could set."""
    return not any(
        item.sense.terms
        or (item.is_value and (item.dimension != "number" or passage.before(item).is_cue))
        for item in passage.items
    )


def _candidates(passage: Passage, named: dict[str, Weight]) -> list[str]:
    votes, heaviest = _votes(passage.items), max(named.values(), default=Weight.HISTORY)
    candidates = [name for name, weight in named.items() if weight == heaviest]
    namings = [
        (name, item) for item in passage.items if not item.negated for name in named_by(item)
    ]
    if heaviest < Weight.STATED:  # Named only in passing, if at all.
        candidates = sorted({*candidates, *votes})
    else:
        asked = {name for name, item in namings if not item.told}
        candidates = [name for name in candidates if name in asked] or candidates
        if not _asks_for_a_pair(passage):
            ordered = {name for name, item in namings if item.ordered}
            candidates = [name for name in candidates if name in ordered] or candidates
    # "The Wi-Fi is on 6, so send Zigbee on 26."
    concluded = {name for name, item in namings if passage.clause_of(item)[0].is_a("therefore")}
    if len(concluded) == 1 and (heaviest < Weight.STATED or concluded <= {*candidates}):
        return [*concluded]
    if len(candidates) > 1 and not _asks_for_a_pair(passage):
        best, second, *_ = sorted(candidates, key=lambda name: -votes[name])
        return [best] if votes[best] >= max(2 * votes[second], 1) else candidates
    return candidates


def choose_protocol(passage: Passage) -> str:
    named = _named(passage)
    _refuse_other_signals(passage, is_alone=not named)
    candidates = _candidates(passage, named)
    is_idle = not candidates or _has_no_setting(passage)
    if is_idle and not any(map(_is_about_signals, passage.items)):
        raise Refusal(
            f"This does not ask for a radio signal. Name a protocol ({_supported()}), as in: "
            "send a BLE beacon on channel 37."
        )
    wanted = [item for item in passage.items if item.weight > Weight.ASIDE]
    tuned = _by_channel(wanted) or _by_channel(passage.items)
    if not named:
        candidates = [name for name in candidates if name in tuned] or candidates or tuned
    if len(candidates) != 1:
        protocols = all_protocols()
        offered = candidates or [name for name, each in protocols.items() if each.channels_hz]
        titles = " or ".join(protocols[name].title for name in offered)
        carriers = [item for item in wanted if item.dimension == "hertz"]
        where = f" at {passage.words(carriers[0])}" if carriers and not candidates else ""
        raise Question(
            f"Which protocol should the signal{where} use: {titles}? For several, ask for a scene."
        )
    return candidates[0]
