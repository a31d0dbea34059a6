"""Lightens what is said of the past or of other equipment, so that a wish outweighs it."""

from itertools import dropwhile, pairwise, takewhile

from radiomaster.reader.items import Item, Place, Weight
from radiomaster.reader.passage import Passage
from radiomaster.reader.syntax import Statement, Subject
from radiomaster.reader.vocabulary import is_in_class

_SUBJECT_REACH = 3


def _is_someones_network(passage: Passage, item: Item) -> bool:
    """ "Our Wi-Fi", but not "our Wi-Fi beacon"."""
    after = passage.after(item)
    is_a_modifier = after.is_a("packet") or after.is_setting or after.is_cue
    is_owned = passage.before(item).is_a("possessive")
    return item.is_a("modifier") and is_owned and not (is_a_modifier and after.text != "to")


def _starts_with_equipment(passage: Passage, items: list[Item]) -> bool:
    """As in "our sniffer on channel 6", with or without a verb."""
    owner = next((n for n, item in enumerate(items[:4]) if item.is_a("determiner")), None)
    if owner is None:
        return False
    lead = items[:owner]
    if any(item.is_a("request", "preposition") or item.is_setting or item.is_cue for item in lead):
        return False
    if any(item.is_unknown and not is_in_class(item.text, "other") for item in lead):
        return False  # It may be an order's verb.
    for item in items[owner + 1 : owner + 1 + _SUBJECT_REACH]:
        is_placed = passage.after(item).text in ("in", "on", "next to")
        is_brand = item.is_unknown and item is items[owner + 1] and is_placed
        is_equipment = item.is_a("equipment") or _is_someones_network(passage, item) or is_brand
        if is_equipment and not item.used:
            return True
        is_ours = item.sense.roles or (item.sense.terms and not item.is_a("modifier"))
        if is_ours or item.is_a("packet", "preposition", "copula"):
            break
    return False


def _follows_a_sum(passage: Passage, items: list[Item]) -> bool:
    earlier = (item for item in passage.near(items[0], -1, 8) if item.sentence == items[0].sentence)
    return _is_a_result(items) and any(item.is_a("difference", "scales") for item in earlier)


def _is_about_others(passage: Passage, statement: Statement) -> bool:
    items = statement.items
    is_gloss = any(item.is_a("gloss") for item in items[:2]) and not _follows_a_sum(passage, items)
    is_gloss &= not any(item.is_a("most", "least") for item in items[:4])
    return (
        statement.subject is Subject.EQUIPMENT
        or (is_gloss and not any(item.dimension == "hertz" for item in items))
        or any(item.is_a("listening") for item in items)
        or (_starts_with_equipment(passage, items) and not statement.is_order)
    )


def _is_in_passing(passage: Passage, statement: Statement) -> bool:
    """ "The lab opens at 9" and "we measured 16 µs", but not "the next job is a BLE beacon"."""
    items = statement.items
    if statement.subject is Subject.SPEAKER:
        return any(item.is_a("found") for item in items[:5])
    names_the_signal = any(
        item.text in ("is", "are") and passage.after(item, "article").sense.terms for item in items
    )
    return statement.subject is Subject.THING and not names_the_signal


def _only_describes(statement: Statement) -> bool:
    """ "My HackRF tops out at 20 MS/s" holds, unless a wish says otherwise."""
    is_ours = statement.subject is Subject.SIGNAL
    is_unknown = statement.subject is Subject.UNKNOWN
    return (is_ours and statement.is_past) or ((is_ours or is_unknown) and statement.describes)


def _lighten(items: list[Item], weight: Weight) -> None:
    for item in items:
        item.weight = min(item.weight, weight)


def _weigh_tenses(items: list[Item], weight: Weight) -> Weight:
    """From left to right: a date or a past tense lightens, and a request restores."""
    has_past_verb = any(item.is_a("past") or item.text.endswith("ed") for item in items)
    is_past = has_request = has_denial = False
    for place, item in enumerate(items):
        is_dated = item.is_a("history") or (item.text == "before" and item is items[-1])
        if item.is_a("moves") or (item.text == "moved" and any(i.text == "to" for i in items)):
            return weight  # "We moved from A to B last month" says what holds now.
        if item.is_a("request") and not is_past:
            weight, has_request = Weight.STATED, True
        elif is_dated and has_past_verb:
            weight = Weight.HISTORY
            _lighten([] if has_request or has_denial else items[:place], weight)
        elif is_dated or item.is_a("past"):
            weight = min(weight, Weight.ASIDE)
            reaches_back = is_dated or item.is_a("filler")  # "Channel 6 was".
            _lighten(items[max(place - _SUBJECT_REACH, 0) : place] * reaches_back, weight)
        item.weight = weight
        is_past |= item.is_a("past", "history")
        has_denial |= item.is_a("negation")
    return weight


def _mark_others(passage: Passage, statement: Statement) -> None:
    """Up to any request in it, as in "my sniffer is waiting for you to send on 6"."""
    items = statement.items
    has_our_radio = any(item.sets("device") for item in items[_SUBJECT_REACH:])
    has_our_radio &= not any(item.is_a("listening") for item in items)
    for item in items:
        if item.is_a("request") and passage.before(item).text in ("to", "and"):
            return
        item.weight, item.of_others = min(item.weight, Weight.ASIDE), not has_our_radio


def _weigh(passage: Passage, statement: Statement, carried: Weight) -> Weight:
    """Returns the weight that a lead-in such as "Yesterday," hands to what follows."""
    items = statement.items
    if statement.is_wish:
        if items[0].is_a("possessive"):  # "Our Wi-Fi team needs a BLE beacon."
            _lighten([item for item in items[:3] if item.is_a("modifier")], Weight.IMPLIED)
        return Weight.STATED
    weight = _weigh_tenses(items, carried)
    is_in_an_aside = passage.before_brackets(items[0]).of_others
    if is_in_an_aside or _is_about_others(passage, statement):
        _mark_others(passage, statement)
    elif _is_in_passing(passage, statement):
        _lighten(items, Weight.ASIDE)
    elif _only_describes(statement):
        _lighten(items, Weight.IMPLIED)
    elif _is_someones_network(passage, items[-1]):  # "Next to our Wi-Fi."
        _lighten(items[-1:], Weight.ASIDE)
    is_lead_in = len(items) <= 2 and not any(item.is_setting for item in items)
    return weight if is_lead_in else Weight.STATED


def _lighten_landmarks(passage: Passage, items: list[Item]) -> None:
    """ "Between Wi-Fi channels 1 and 6" says where the signal is, and is no part of it."""
    for place, item in enumerate(items):
        name = passage.after(item, "article")
        is_another = name.is_a("modifier") and passage.protocol not in name.sense.terms
        if item.is_a("landmark") and is_another and name.sense.terms:
            phrase = takewhile(lambda other: not other.is_a("preposition"), items[place + 1 :])
            _lighten([other for other in phrase if other.is_setting], Weight.HISTORY)


def _lighten_foreign_channels(passage: Passage, items: list[Item]) -> None:
    """In a request for BLE, "Wi-Fi channel 1" is never the channel to send on."""
    for item in items if passage.protocol else ():
        is_another = item.is_a("modifier") and not {None, passage.protocol} & {*item.sense.terms}
        cue = passage.after(item)
        if is_another and item.sense.terms and cue.takes("channels"):
            numbers = takewhile(
                lambda other: other.dimension or other.is_a("and", "comma"), passage.near(cue, 1)
            )
            _lighten([cue, *numbers], Weight.HISTORY)


def _is_a_result(items: list[Item]) -> bool:
    """A value by itself, as in ", so 56" and ", i.e. 300 TU"."""
    leads = ("comma", "turn", "gloss", "pointer", "open", "close", "filler", "separator")
    rest = [item for item in items if not item.is_a(*leads)]
    is_one_value = rest and rest[-1].is_value and all(item.is_cue for item in rest[:-1])
    return bool(is_one_value) and not items[0].is_a("stop") and not rest[2:]


def _lighten_working(working: list[Item], result: list[Item]) -> None:
    """In "6 dB more, so 56" the sum only explains the value that follows it."""
    operators = [
        n for n, item in enumerate(working) if item.is_a("relation", "scales", "difference")
    ]
    if not (operators and _is_a_result(result)) or working[operators[0]].start > result[0].start:
        return
    is_announced = any(item.is_a("turn", "gloss") for item in result)
    if is_announced or (operators[-1] >= len(working) - 3 and not any(i.is_cue for i in result)):
        for item in working[max(operators[0] - 3, 0) :]:
            if not item.sense.terms:
                item.weight, item.place, item.of_others = Weight.HISTORY, Place.REMARK, True
                item.used = item.is_a("relation", "scales")


def _lift_the_only_request(statements: list[Statement]) -> None:
    """Where nothing else speaks of packets, what does so is no aside, however it is worded."""
    naming = [each for each in statements if any(item.names_packets for item in each.items)]
    has_a_wish = any(
        item.is_setting and item.weight > Weight.ASIDE for each in statements for item in each.items
    )
    if len(naming) == 1 and not has_a_wish:
        for item in naming[0].items:
            item.weight = Weight.IMPLIED if item.weight == Weight.ASIDE else item.weight
            item.of_others = False


def weigh_asides(passage: Passage, statements: list[Statement]) -> None:
    carried = Weight.STATED
    for statement in statements:
        starts_afresh = statement.items[0].is_a("stop", "turn", "assign")
        carried = _weigh(passage, statement, Weight.STATED if starts_afresh else carried)
        _lighten_landmarks(passage, statement.items)
        _lighten_foreign_channels(passage, statement.items)
        reason = dropwhile(lambda item: not item.is_a("reason"), statement.items)
        _lighten([item for item in reason if item.is_setting], Weight.IMPLIED)
    _lift_the_only_request(statements)
    worded = [each.items for each in statements if any(not i.is_a("comma") for i in each.items)]
    for working, result in pairwise(worded):
        _lighten_working(working, result)
