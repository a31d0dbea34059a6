"""Values named by their place: "the highest advertising channel", "the slowest rate"."""

from collections.abc import Iterator
from typing import Any

from radiomaster.reader.items import Item, Mention, Weight
from radiomaster.reader.passage import Passage
from radiomaster.reader.vocabulary import Role, load_vocabulary
from radiophy.errors import Question
from radiophy.model import brief
from radiophy.registry import find_protocol

_PLACES = {"first": 0, "second": 1, "third": 2, "last": -1}
_RANKS = (*_PLACES, "middle", "outer", "all")
_BY_AIRTIME = {"shortest": "fastest", "longest": "slowest"}
"""These rank a rate by the packet that it makes."""
_REACH = 8
_OPEN_END = 0
"""In a list of channels, this says that its end depends on the region."""


def _open_cues(passage: Passage, item: Item, step: int) -> Iterator[Item]:
    valued = {other.cue for other in passage.clause_of(item) if not other.negated}
    for other in passage.near(item, step, _REACH):
        is_another_value = other.role and not other.spelled
        if other.clause != item.clause or other in valued or is_another_value:
            return
        if other.sense.roles:
            yield other


def _option(roles: list[Role], name: str) -> Any:
    return next((role.options[name] for role in roles if name in role.options), None)


def _is_denied(passage: Passage, item: Item) -> bool:
    before = (other for other in passage.near(item, -1, 3) if other.clause == item.clause)
    return item.negated or any(other.is_a("negation") and not other.used for other in before)


def _remaining(passage: Passage, rank: Item, among: list[int]) -> tuple[int, ...]:
    """ "The other two" are those that the request has not spoken of."""
    named = [item for item in passage.items if item.dimension == "number" and item.value in among]
    left = tuple(each for each in among if all(item.value != each for item in named))
    is_wanted = any(
        item.role and item.weight == Weight.STATED and not item.negated for item in named
    )
    if is_wanted or not 0 < len(left) < len(among):
        raise Question(f"Which channels are {brief(passage.words(rank))}? Give their numbers.")
    for item in named:
        item.used = True
    return left


def _channels(passage: Passage, rank: Item, cue: Item, among: list[int]) -> tuple[int, ...]:
    phrase = [item for item in passage.clause_of(rank) if rank.start <= item.start < cue.start]
    phrase = phrase or [rank]
    ranks = [item for item in phrase if item.is_a(*_RANKS)]
    names = [name for item in ranks for name in _RANKS if item.is_a(name) and name != "all"]
    counts = [item for item in (passage.before(rank), *phrase) if item.dimension == "number"]
    is_a_list = len(names) < 2 or any(item.is_a("and", "comma") for item in phrase)
    is_vague = not is_a_list or (rank.text in ("lower", "upper") and not counts)
    is_from_the_start = names and {*names} <= {"first", "second", "third"}
    if is_vague or (_OPEN_END in among and not is_from_the_start):
        raise Question(
            f"Which channel is meant by {brief(passage.words(rank, cue))}? Give its number."
        )
    for item in (*ranks, *counts):
        item.used = True
    if not names:
        return _remaining(passage, rank, among) if rank.is_a("remaining") else tuple(among)
    if counts and counts[0].value in (2, 3) and names[0] in ("first", "last"):
        size = int(counts[0].value)
        return tuple(among[:size] if names[0] == "first" else among[-size:])
    places = {**_PLACES, "middle": len(among) // 2}
    chosen = [n for name in names for n in ((0, -1) if name == "outer" else (places[name],))]
    return tuple(dict.fromkeys(among[place] for place in chosen))


def all_but(passage: Passage) -> Iterator[Mention]:
    """ "The primary channels other than 37" are all of them, less what is denied."""
    for item in passage.items:
        among = item.role.options.get("among") if item.role and item.negated else None
        if not (item.cue and among) or _OPEN_END in among or item.cue.negated:
            continue
        if passage.words(item.cue).lower().endswith("s"):
            words = passage.words(item.cue, item)
            yield Mention("channels", tuple(among), words, item.cue, Weight.IMPLIED)


def the_others(passage: Passage) -> Iterator[Mention]:
    """ "Skip 37, and use the other two" and "on all three", with no word for channels."""
    for item in passage.items:
        after = passage.after(item)
        is_all = item.text in ("all three", "all 3") and passage.before(item).is_a("preposition")
        has_a_noun = after.is_word and not after.is_a("preposition", "plain")
        if (is_all or item.is_a("remaining")) and not (item.used or has_a_noun):
            roles = load_vocabulary().senses["channel",].roles_in(passage.protocol)
            among, item.used = _option(roles, "among") or [], True
            left = tuple(among) if is_all and len(among) == 3 else _remaining(passage, item, among)
            yield Mention("channels", left, passage.words(item), item, item.weight)


def between_landmarks(passage: Passage) -> Iterator[Mention]:
    """ "The channel between Wi-Fi 1 and 6" is the usual one nearest to their middle."""
    ours = find_protocol(passage.protocol) if passage.protocol else None
    for item in passage.items:
        name = passage.after(item, "article")
        owners = [each for each in name.sense.terms if each not in (None, passage.protocol)]
        if not (ours and item.text == "between" and name.is_a("modifier") and owners):
            continue
        theirs = find_protocol(owners[0]).channels_hz
        ends = [each for each in passage.near(name, 1, 6) if each.dimension == "number"]
        if len(ends) != 2 or not all(end.value in theirs for end in ends):
            continue
        low, high = sorted(theirs[end.value] for end in ends)
        inside = [each for each in ours.usual_channels if low < ours.channels_hz[each] < high]
        for end in ends:
            end.role, end.dimension = None, "background"
        if inside:
            best = min(inside, key=lambda each: abs(2 * ours.channels_hz[each] - low - high))
            item.used = True
            yield Mention("channels", (best,), passage.words(item, *ends), item, Weight.IMPLIED)


def _words_about(passage: Passage, cue: Item) -> list[Item]:
    """Its clause, and the next if that speaks of it: "as for the preamble, make it short"."""
    ahead = [item for item in passage.near(cue, 1, 5) if item.sentence == cue.sentence]
    goes_on = ahead[1:] and ahead[0].is_a("comma") and ahead[1].is_a("pronoun", "correction")
    goes_on = goes_on or any(item.is_a("open") for item in ahead[:2])
    return [*passage.clause_of(cue), *(ahead if goes_on else ())]


def chosen(passage: Passage) -> Iterator[Mention]:
    """A cue that takes one of a few words, as in "the preamble must be short"."""
    for cue in passage.items:
        for role in cue.sense.roles_in(passage.protocol):
            if not (choices := role.options.get("choices")):
                continue
            said = [i for i in _words_about(passage, cue) if i.text in choices and not i.used]
            if item := min(said, key=lambda item: abs(item.start - cue.start), default=None):
                item.used = cue.used = True
                negated = cue.negated or _is_denied(passage, item)
                words = passage.words(cue, item)
                yield Mention(role.slot, choices[item.text], words, item, item.weight, negated)


def _extreme(passage: Passage, item: Item) -> str:
    """ "The faster" picks one of two, so it is the fastest; "faster" alone is not."""
    is_definite = passage.before(item).text == "the"
    for extreme, comparative in (("most", "more of"), ("least", "less of")):
        if item.is_a(extreme) or (item.is_a(comparative) and is_definite):
            return extreme
    return ""


def _channel_list(passage: Passage, roles: list[Role]) -> list[int] | None:
    is_high_band = any(
        other.sense.terms.get(None, {}).get("band") == "5" or other.text.endswith("11a")
        for other in passage.items
    )
    if any(role.takes == "channels" and not (role.options or role.protocol) for role in roles):
        roles = [*roles, *load_vocabulary().senses["channel",].roles_in(passage.protocol)]
    regions = (other.sense.terms.get(None, {}).get("region") for other in passage.items)
    last = (_option(roles, "last in") or {}).get(next(filter(None, regions), None))
    if last and not is_high_band:
        return list(range(1, last + 1))
    return (is_high_band and _option(roles, "among band 5")) or _option(roles, "among")


def _ranked_by(passage: Passage, item: Item, cue: Item) -> list[Mention]:
    roles, words = cue.sense.roles_in(passage.protocol), passage.words(item, cue)
    weight = min(item.weight, Weight.IMPLIED)
    describes_cue = (
        item.text.startswith("between")
        or cue.start > item.start
        or passage.is_beside(item, -1, "assign", "copula")
    )
    describes_cue |= passage.before(item, "article", "intensifier").text in (
        "in",
        "at",
        "has",
        "with",
    ) and not item.is_a("all")
    if item.is_a(*_RANKS) and describes_cue and (among := _channel_list(passage, roles)):
        channels = _channels(passage, item, cue, among)
        return [Mention("channels", channels, words, item, weight, _is_denied(passage, item))]
    has_a_value = cue.used and not any(each.cue is cue and each.bound for each in passage.items)
    values = {} if has_a_value else _option(roles, _extreme(passage, item)) or {}
    if "rate_choice" in values and item.text in _BY_AIRTIME:
        values = {"rate_choice": _BY_AIRTIME[item.text]}
    return [Mention(slot, each, words, item, weight, cue.negated) for slot, each in values.items()]


def ranked(passage: Passage) -> Iterator[Mention]:
    for item in passage.items:
        is_theirs = item.is_a("all") and item.weight <= Weight.ASIDE
        is_theirs |= item.is_a("outer") and passage.qualifies_a_thing(item)  # "The edge test."
        if item.used or is_theirs or not (item.is_a(*_RANKS) or _extreme(passage, item)):
            continue
        noun = passage.after(item)  # "The rate for the shortest frame" is not the least rate.
        has_a_noun = noun.names_packets or (noun.is_cue and noun.takes("metres", "seconds"))
        behind = () if has_a_noun else tuple(_open_cues(passage, item, -1))
        if not noun and passage.before(item).text == "the":  # "Of the rates, take the lowest."
            earlier = (i for i in passage.near(item, -1) if i.sentence == item.sentence)
            behind = (*behind, *(i for i in earlier if i.is_cue and not i.used))
        for cue in (*_open_cues(passage, item, 1), *behind):
            if mentions := _ranked_by(passage, item, cue):
                item.used = cue.used = True
                yield from mentions
                break
