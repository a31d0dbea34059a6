"""Chooses among several values for one setting: by weight, by correction, or by asking."""

from dataclasses import replace
from itertools import pairwise, takewhile
from typing import Any

from radiomaster.reader.items import Item, Mention, Weight
from radiomaster.reader.passage import Passage
from radiomaster.reader.scope import is_correction
from radiophy.errors import Question
from radiophy.model import brief

COMBINED = {
    "max_power_dbm": min,
    "max_eirp_dbm": min,
    "max_gain_db": min,
    "min_power_dbm": max,
    "loss_db": sum,
    "path_loss_db": sum,
    "service_uuids": lambda lists: tuple(dict.fromkeys(uuid for uuids in lists for uuid in uuids)),
}
_OF_THE_LINK = (*COMBINED, "distance_m", "unheard_distance_m", "sensitivity_dbm", "received_dbm")
"""These are always said of something else, and hold no less for that."""


def _concludes(so: Item, earlier: Mention, later: Mention) -> bool:
    """ "Theirs is on channel 6, so ours goes on channel 10."""
    is_between = earlier.item.end <= so.start < later.item.start and so.clause == later.item.clause
    return is_between and earlier.item.sentence == so.sentence and earlier.slot not in _OF_THE_LINK


def _is_apart(earlier: Mention, later: Mention) -> bool:
    return earlier.item.sentence < later.item.sentence and earlier.slot not in _OF_THE_LINK


def _corrects(items: list[Item], earlier: Mention, later: Mention) -> bool:
    return any(
        (item.is_a("correction") and earlier.item.end <= item.start < later.item.start)
        or (item.is_a("therefore") and _concludes(item, earlier, later))
        or (item.is_a("instead") and item.clause == later.item.clause)
        or (
            item.is_a("afterthought")
            and item.start == later.item.end + 1
            and _is_apart(earlier, later)
        )
        for item in items
    )


def follows_correction(passage: Passage, item: Item) -> bool:
    earlier = passage.near(item, -1, 8)
    since_a_value = takewhile(lambda other: not other.is_value, earlier)
    return any(
        is_correction(passage, each) and each.sentence == item.sentence for each in since_a_value
    )


def _is_suggested(mention: Mention, passage: Passage) -> bool:
    return bool(mention.item.sense.terms.get(passage.protocol, {}).get("implied"))


def _last_word(slot: str, mentions: list[Mention], passage: Passage) -> Mention:
    items = passage.items
    if slot in ("device", "driver") and len({mention.value for mention in mentions}) > 1:
        # Of two radios, the one that is told to send.
        sending = {
            item.clause for item in items if item.is_a("sends") and passage.words(item) != "used"
        }
        mentions = [mention for mention in mentions if mention.item.clause in sending] or mentions
    marks = [
        item
        for item in items
        if item.is_a("instead", "therefore", "afterthought") or is_correction(passage, item)
    ]
    corrected = [
        place + 1 for place, pair in enumerate(pairwise(mentions)) if _corrects(marks, *pair)
    ]
    mentions = mentions[max(corrected, default=0) :]
    if slot not in _OF_THE_LINK:  # "The X310 is booked, so use the B210."
        mentions = [mention for mention in mentions if not mention.item.told] or mentions
        now = [mention for mention in mentions if not passage.clause_has(mention.item, "bygone")]
        mentions = now or mentions
    if slot == "frame":
        mentions = [
            mention for mention in mentions if not _is_suggested(mention, passage)
        ] or mentions
    if slot == "service_uuids":  # The order of the numbers, and then of what is only named.
        mentions = sorted(mentions, key=lambda mention: not mention.item.dimension)
    chosen, *rest = mentions
    for later in rest:
        if slot in COMBINED and later.item is not chosen.item:
            combine: Any = COMBINED[slot]
            chosen = replace(
                later,
                value=combine([chosen.value, later.value]),
                words=f"{chosen.words}; {later.words}",
            )
        elif later.value != chosen.value:
            raise Question(
                f"The request contradicts itself about {slot}: {brief(chosen.words)} and "
                f"{brief(later.words)}. Which is meant?"
            )
    return chosen


def _heaviest(passage: Passage, slot: str, live: list[Mention]) -> Weight:
    """A frame that an aside names beats one that is only suggested."""
    named = [mention for mention in live if not _is_suggested(mention, passage)]
    weight = max(mention.weight for mention in live)
    if slot == "frame" and weight == Weight.IMPLIED and named:
        return max(Weight.ASIDE, *(mention.weight for mention in named))
    return weight


def _rises(passage: Passage, mention: Mention, first: Mention) -> bool:
    """A light value that follows a wish cannot be taken for the background to it."""
    item = mention.item
    so = passage.clause_of(item)[0]
    if so.is_a("therefore") and _concludes(so, first, mention) and first.item.told:
        return not item.of_others
    if item.start < first.item.start or item.bound or not item.is_value:
        return False
    is_of_the_packets = not item.told and passage.clause_has(item, "packet")
    is_described = item.weight == Weight.IMPLIED and bool(item.cue or is_of_the_packets)
    is_past = passage.clause_has(item, "past", "history")  # "Sorry, I wrote 6."
    return is_described or (
        not is_past and item.weight > Weight.HISTORY and follows_correction(passage, item)
    )


def _doubt_denials(passage: Passage, chosen: Mention, denials: list[Mention]) -> None:
    """ "Gain 30, no 36" may be a denial or a correction."""
    for denial in denials:
        is_later = denial.item.is_value and denial.item.start > chosen.item.start
        is_a_list = isinstance(chosen.value, tuple) and len(chosen.value) > 1
        is_a_list |= passage.clause_has(denial.item, "same", "history")
        if is_later and not is_a_list and passage.before(denial.item).text == "no":
            raise Question(f"Is it {brief(chosen.words)}, or {brief(denial.words)}?")


def _doubt_a_later_radio(chosen: Mention, live: list[Mention]) -> None:
    """A radio that is only told of may be the one that is not to be had."""
    last = live[-1]
    is_another = chosen.slot == "device" and last.value != chosen.value
    is_vague = last.item.sense.terms.get(None, {}).get("implied") or last.item.of_others
    if is_another and chosen.item.told and not is_vague and last.weight > Weight.HISTORY:
        raise Question(f"Which radio is to send: the {chosen.words}, or the {last.words}?")


def _doubt_idle_correction(passage: Passage, chosen: Mention, live: list[Mention]) -> None:
    """In "60, sorry, the small box takes 35", what takes its place was not read as that."""
    item = chosen.item
    is_repeated = any(each.value == chosen.value and each is not chosen for each in live)
    is_taken_back = is_correction(passage, passage.neighbour(item, 1, "comma", "stop", "separator"))
    if not (is_taken_back or (is_repeated and follows_correction(passage, item))):
        return
    for other in passage.near(item, 1):
        is_alike = item.dimension and other.dimension in (item.dimension, "number")
        is_placed = other.spelled or other.negated or (other.cue and other.cue.is_cue)
        is_apart = other.sentence > item.sentence + 1 or passage.clause_has(
            other, "past", "history"
        )
        if is_alike and other.value != item.value and not (is_placed or is_apart):
            raise Question(
                f"Does {brief(passage.words(other))} take the place of {brief(chosen.words)}? "
                "Give the setting once."
            )


def choose(passage: Passage, live: list[Mention], denials: list[Mention]) -> Mention:
    slot = live[0].slot
    if slot not in _OF_THE_LINK:  # "The old Pluto script."
        live = [each for each in live if not passage.before(each.item).is_a("bygone")] or live
    weight = _heaviest(passage, slot, live)
    first = next((each for each in live if each.weight == weight), live[0])
    heaviest = [each for each in live if each.weight == weight or _rises(passage, each, first)]
    chosen = _last_word(slot, heaviest or live, passage)
    _doubt_denials(passage, chosen, denials)
    _doubt_a_later_radio(chosen, live)
    _doubt_idle_correction(passage, chosen, live)
    if chosen.item.question and not chosen.item.negated:
        raise Question(chosen.item.question)
    return chosen
