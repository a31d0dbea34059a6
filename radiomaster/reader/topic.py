"""Which protocol a request is about, and what it asks for that is never made."""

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


def _common_terms(passage: Passage, slot: str) -> list[Item]:
    return [
        item
        for item in passage.items
        if slot in item.sense.terms.get(None, {}) and not item.negated
    ]


def _named_by(item: Item) -> Iterator[str]:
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


def _has_a_target(passage: Passage, verb: Item) -> bool:
    """As in "block channel 6", but not "a block of channels"."""
    target = passage.neighbour(verb, 1, "article", "all", "determiner")
    is_radio = any(_named_by(target)) or target.dimension in ("number", "hertz")
    is_verb = verb.is_a("attack") and not passage.is_beside(verb, -1, "determiner")
    return is_verb and (is_radio or target.is_a("target"))


def _is_an_aim(passage: Passage, item: Item) -> bool:
    """ "So their robots lose the link" is an aim, and "the oven ruins 37" a complaint."""
    has_a_subject = passage.before(item, "lead in", "turn", "and", "wish").is_word
    is_a_purpose = passage.clause_of(item)[0].text.startswith(("so", "until"))
    return item.wished or is_a_purpose or not has_a_subject or passage.before(item).text == "to"


def refuse_harm(passage: Passage) -> None:
    hindrances = [
        item
        for item in _common_terms(passage, "hindrance")
        if not item.told or _is_an_aim(passage, item)
    ]
    has_target = any(_has_a_target(passage, item) for item in hindrances)
    has_victim = hindrances and _common_terms(passage, "victim")
    if _common_terms(passage, "harm") or has_target or has_victim:
        raise Refusal(
            "Jamming, deauthentication and other ways to disrupt someone's network are not made "
            "here. To test a receiver of your own, ask for valid packets."
        )


def _supported() -> str:
    return ", ".join(each.title for each in all_protocols().values() if each.can_be_a_part)


def _refuse_other_signals(passage: Passage, is_alone: bool) -> None:
    in_context = any(item.is_a("context") for item in passage.items)
    for item in _common_terms(passage, "other_signal"):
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


def _votes(items: list[Item]) -> Counter[str]:
    votes: Counter[str] = Counter()
    for item in items:
        is_stated = item.weight == Weight.STATED
        is_a_mere_word = item.place is Place.REMARK and not (
            item.sense.terms or item.used or item.dimension or " " in item.text
        )
        if (
            not is_a_mere_word
            and (owner := _owner(item))
            and not (item.negated and any(_named_by(item)))
        ):
            is_vague = item.is_a("ordinary") or item.sense.terms.get(owner, {}).get("implied")
            votes[owner] += 1 + is_stated + 2 * (not is_vague)
        if len(having := _having(item)) == 1:
            votes[having[0]] += 4 if item.dimension == "hertz" else 4 * is_stated
    return +votes


def _named(passage: Passage) -> dict[str, Weight]:
    """Each protocol that is named, with the weight of its heaviest mention."""
    named: dict[str, Weight] = {}
    for item in passage.items:
        is_a_modifier = passage.after(item).is_a("label", "equipment", "foreign")
        is_a_modifier &= not passage.after(item, "modifier").names_packets
        is_aside = is_a_modifier or passage.clause_of(item)[0].is_a("open")
        weight = min(item.weight, Weight.IMPLIED) if is_aside else item.weight
        for name in () if item.negated else _named_by(item):
            named[name] = max(weight, named.get(name, weight))
    return named


def _asks_for_a_pair(passage: Passage) -> bool:
    """As in "a Wi-Fi beacon and a BLE advert"."""
    return any(
        all(any(_named_by(passage.neighbour(item, step, "article", "packet"))) for step in (-1, 1))
        for item in passage.items
        if item.is_a("and")
    )


def _is_about_signals(item: Item) -> bool:
    return item.is_a("packet") or item.takes("channels", "carrier") or item.sets("device")


def choose_protocol(passage: Passage) -> str:
    named, votes = _named(passage), _votes(passage.items)
    _refuse_other_signals(passage, is_alone=not named)
    heaviest = max(named.values(), default=Weight.HISTORY)
    candidates = [name for name, weight in named.items() if weight == heaviest]
    if heaviest < Weight.STATED:  # Named only in passing, if at all.
        candidates = sorted({*candidates, *votes})
    else:  # "The Wi-Fi is on 6, so send Zigbee on 26."
        asked = {n for i in passage.items if not (i.told or i.negated) for n in _named_by(i)}
        candidates = [name for name in candidates if name in asked] or candidates
    concluded = {
        n
        for i in passage.items
        if passage.clause_of(i)[0].is_a("therefore") and not i.negated
        for n in _named_by(i)
    }
    if len(concluded) == 1 and (heaviest < Weight.STATED or concluded <= {*candidates}):
        candidates = [*concluded]
    if len(candidates) > 1 and not _asks_for_a_pair(passage):
        best, second, *_ = sorted(candidates, key=lambda name: -votes[name])
        candidates = [best] if votes[best] >= max(2 * votes[second], 1) else candidates
    is_only_a_word = not named and not any(
        item.sense.terms
        or (item.is_value and (item.dimension != "number" or passage.before(item).is_cue))
        for item in passage.items
    )
    if (not candidates or is_only_a_word) and not any(map(_is_about_signals, passage.items)):
        raise Refusal(
            f"This does not ask for a radio signal. Name a protocol ({_supported()}), as in: "
            "send a BLE beacon on channel 37."
        )
    wanted = [item for item in passage.items if item.weight > Weight.ASIDE]
    tuned = _by_channel(wanted) or _by_channel(passage.items)
    if not named:
        candidates = [name for name in candidates if name in tuned] or candidates
    candidates = candidates or tuned
    if len(candidates) != 1:
        protocols = all_protocols()
        offered = candidates or [name for name, each in protocols.items() if each.channels_hz]
        titles = " or ".join(protocols[name].title for name in offered)
        carriers = [i for i in passage.items if i.dimension == "hertz" and i.weight > Weight.ASIDE]
        where = f" at {passage.words(carriers[0])}" if carriers and not candidates else ""
        raise Question(
            f"Which protocol should the signal{where} use: {titles}? For several, ask for a scene."
        )
    return candidates[0]
