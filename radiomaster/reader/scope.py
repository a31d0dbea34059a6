"""Works out what each aside, limit and negation applies to."""

from itertools import takewhile

from radiomaster.reader.asides import weigh_asides
from radiomaster.reader.items import NOTHING, Item, Weight
from radiomaster.reader.passage import Passage
from radiomaster.reader.placing import parse
from radiomaster.reader.spelling import is_everyday
from radiomaster.reader.vocabulary import Sense
from radiophy.model import brief

_NEGATION_REACH = 5
_LIMIT_REACH = 7
_OPPOSITE = {"ceiling": "floor", "floor": "ceiling"}
_BREAKS = ("comma", "stop", "separator", "open", "assign", "interjection", "turn", "or")
_PLAIN_CORRECTIONS = ("sorry", "oops", "actually", "except", "so", "to")
_POWERS = ("dbm", "watts")


def _is_quantity(item: Item) -> bool:
    return item.is_value and isinstance(item.value, float)


def _apply_range(clause: list[Item], index: int) -> None:
    ends = [item for item in clause[index + 1 : index + 4] if _is_quantity(item)]
    if len(ends) != 2 or ends[0] is not clause[index + 1]:
        return
    low, high = ends
    is_alike = low.dimension in ("number", high.dimension)
    if is_alike and high.dimension in ("dbm", "db") and low.value > high.value:
        low, high = high, low
    if is_alike or ends[0].dimension in _POWERS:
        low.bound, high.bound = "floor", "ceiling"


def _opens_a_span(clause: list[Item], index: int) -> bool:
    """Before "-18 dBm to -12 dBm"."""
    ahead = clause[index + 1 : index + 4]
    is_a_span = len(ahead) == 3 and ahead[1].text == "to" and not clause[index].is_a("moves")
    return is_a_span and ahead[0].dimension == ahead[2].dimension == "dbm"


def _reaches(marker: Item, between: list[Item], value: Item) -> bool:
    """Many words for a limit have another sense, and limit only a value that is close."""
    if value.dimension == "streams":
        return False
    if marker.is_a("adjacent"):  # "Over the air at 5 dBm."
        return all(item.is_a("article", "filler") for item in between)
    if marker.is_a("most", "least") and value.dimension not in (
        *_POWERS,
        "db",
        "seconds",
        "metres",
    ):
        cues = [item for item in between if item.sense.roles]  # "Top rate on channel 6."
        rest = [item for item in between if not (item.sense.roles or item.is_unknown)]
        points_away = any(item.is_a("pointer") and not item.is_a("copula") for item in between)
        return len(cues) <= 1 and all(i.is_a("assign", "filler") for i in rest) and not points_away
    return True


def _limited_value(clause: list[Item], index: int) -> Item:
    marker, before = clause[index], clause[index - 1] if index else NOTHING
    is_a_key = any(item.text == "=" for item in clause[index + 1 : index + 3])  # "max_power=".
    if (
        marker.is_a("trailing")
        and _is_quantity(before)
        and before.dimension != "number"
        and not is_a_key
    ):
        return before
    is_a_verb = marker.is_a("caps")  # Its object may be long.
    ahead = clause[index + 1 : index + 1 + _LIMIT_REACH * (1 + is_a_verb)]
    value = next(filter(_is_quantity, ahead), NOTHING)
    if value and _reaches(marker, ahead[: ahead.index(value)], value):
        return value
    behind = [item for item in clause[:index] if item.dimension in _POWERS]
    return behind[-1] if behind and marker.is_a("trailing") else NOTHING


def _apply_limit(clause: list[Item], index: int) -> None:
    marker, value = clause[index], _limited_value(clause, index)
    is_turned_up = marker.text == "up to" and any(item.is_a("raises") for item in clause[:index])
    if not value or value.bound or is_turned_up:
        return
    bound = "ceiling" if marker.is_a("ceiling", "under") else "floor"
    is_comparison = marker.is_a("under", "over")
    denials = ("negation", "harmful", "nothing")
    denial = next((item for item in clause[:index][::-1] if item.is_a(*denials)), None)
    denial = denial or next((item for item in clause[index:] if item.is_a("harmful")), None)
    marker.used = True
    if denial and is_comparison:
        value.bound, denial.used = _OPPOSITE[bound], True
    else:
        value.bound, value.strict = bound, is_comparison


def _only_qualifies(passage: Passage, item: Item) -> bool:
    """ "Not Wi-Fi channel 6" rules out the channel, and not Wi-Fi."""
    after = passage.after(item)
    if item.sets("device") or item.sets("driver"):  # Nor does "do not let the Pluto".
        return passage.before(item, "article").is_a("causative")
    is_number = after.dimension == "number" and not after.spelled
    is_cue = bool(after.sense.roles) and not after.is_a("preposition")
    return item.is_a("modifier") and (is_cue or is_number)


def _is_a_pronoun(passage: Passage, item: Item) -> bool:
    """The "one" of "except the one at 2426 MHz"."""
    return item.text == "one" and passage.before(item).is_a("article", "first", "last", "middle")


def _continues_list(passage: Passage, item: Item) -> bool:
    joint = passage.before(item)
    joins_numbers = item.dimension == passage.before(joint).dimension == "number"
    return joint.is_a("or", "comma") or (joint.is_a("and") and joins_numbers)


def _apply_negation(passage: Passage, negation: Item, rest: list[Item]) -> None:
    words = 0
    passed: list[str] = []
    for item in rest:
        if item.text == "non" and item is rest[0]:  # "Not non-connectable."
            item.used = negation.used = True
            return
        if _only_qualifies(passage, item) or _is_a_pronoun(passage, item):
            continue
        if item.is_setting and (not negation.used or _continues_list(passage, item)):
            item.negated = negation.used = True
            is_odd = any(not is_everyday(word) or item.dimension == "db" for word in passed)
            if is_odd and item.is_value:
                said = brief(passage.words(negation, item))
                item.question = f"Does {said} rule the value out, or ask for it? Say it plainly."
        elif negation.used and not (item.is_a("or", "comma", "and", "filler") or item.sense.roles):
            return
        elif item.sense.roles and not item.is_a("preposition"):
            item.negated = True
        words += not item.is_a("filler")
        passed += [item.text] * item.is_unknown
        starts_anew = item.is_a("negation", "assign", "request") and item is not rest[0]
        starts_anew |= item.text == ":" and negation.text.endswith("nt")  # "Speed doesn't: use".
        leaves_the_noun = item.is_a("preposition") and words > 1 and negation.is_a("noun negation")
        if words > _NEGATION_REACH or (not negation.used and (starts_anew or leaves_the_noun)):
            return


def _rule_out(passage: Passage, clause: list[Item], index: int) -> None:
    """ "Channels 1 and 6 are busy", and "qos = false"."""
    subject = takewhile(
        lambda item: not item.is_a("reason", "assign", "ours", "equipment"),
        clause[:index][::-1][:_NEGATION_REACH],
    )
    said = [item for item in subject if item.is_setting][::-1]
    if clause[index].is_a("off"):
        said = said or [i for i in clause[max(index - 2, 0) : index] if i.is_setting]
    if passage.after(clause[index]).text == "on":  # "Wi-Fi is busy on channel 1."
        said += [item for item in clause[index + 1 : index + 4] if item.dimension]
        for item in clause:
            item.weight = min(item.weight, Weight.ASIDE)
    item = said[-1] if said else NOTHING
    if item.sets("device") and passage.before(item, "article").is_a("preposition"):
        return  # In "streaming to the Pluto is too slow", the radio is not the subject.
    while item:
        item.negated = clause[index].used = True
        joint = passage.before(item)
        earlier = passage.before(joint)
        is_listed = joint.is_a("and", "comma") and earlier.dimension == item.dimension == "number"
        if item.sets("device") and (joint := passage.before(item, "article")).is_a("and"):
            earlier = passage.before(joint)
            is_listed = earlier.sets("device")
        item = earlier if is_listed else NOTHING


def _rule_out_by_pronoun(passage: Passage, negation: Item) -> None:
    """ "Channel 37 has a spur, so skip it."""
    pronoun = passage.after(negation)
    if (
        not (negation.is_a("shuns") and pronoun.is_a("anaphor"))
        or passage.after(pronoun).is_setting
    ):
        return
    earlier = (item for item in passage.near(negation, -1, 20) if item.dimension == "number")
    number = next(earlier, NOTHING)
    if not number.ordered and number.sentence == negation.sentence:
        number.negated = negation.used = True
        number.weight = Weight.STATED


def _leave_out(passage: Passage, clause: list[Item], index: int) -> None:
    """ "Leave 38 out."""
    rest = clause[index + 1 : index + 6]
    end = next((n for n, item in enumerate(rest) if item.text.split()[:1] == ["out"]), 0)
    for item in rest[:end]:
        item.negated = item.is_setting and not _only_qualifies(passage, item)


def _deny_the_alternative(passage: Passage, term: Item) -> None:
    """ "Nobody can connect or scan" denies both."""
    other = passage.after(passage.after(term), "filler")
    denies = any(
        value is False for values in term.sense.terms.values() for value in values.values()
    )
    if denies and passage.after(term).is_a("or") and other.is_setting:
        other.negated = True


def is_correction(passage: Passage, word: Item) -> bool:
    """ "Better" and "update" take something back only where they break into the sentence."""
    breaks_in = passage.neighbour(word, -1).is_a(*_BREAKS) or not passage.after(word)
    is_a_verb = " " not in word.text and passage.is_third_person(word)  # "It updates its NAV."
    return (
        word.is_a("correction")
        and not is_a_verb
        and (breaks_in or " " in word.text or word.text in _PLAIN_CORRECTIONS)
    )


def _acts_as_correction(passage: Passage, word: Item) -> bool:
    """Words that mostly do other work: "6, no, 11", and "the same, except on channel 8"."""
    if word.text == "except":
        return any(other.is_a("same") for other in passage.near(word, -1, 6))
    if word.text == "to":  # "Move from 36 to 149."
        earlier = takewhile(lambda other: other.text != "to", passage.near(word, -1, 8))
        words = [other for other in earlier if other.clause == word.clause]
        is_from = any(other.text == "from" for other in words[:3])
        is_from |= any(other.sets("driver") for other in words[:2])  # "Port the MATLAB test to".
        has_moved = is_from and any(other.is_a("moved") for other in words)
        return has_moved or any(other.is_a("moves") for other in words[:5])
    if word.text == "so":  # "Twice 100 TU, so 200 TU."
        return passage.after(word).is_value and not passage.after(passage.after(word))
    opens_clause = passage.neighbour(word, -1).is_a("comma", "stop", "separator", "interjection")
    stands_alone = passage.neighbour(word, 1).is_a("comma", "stop", "assign", "separator")
    return word.text == "no" and opens_clause and stands_alone


def _follows_all(passage: Passage, word: Item) -> bool:
    """As in "every channel but 38"."""
    follows_a_cue = passage.neighbour(word, -1).is_cue
    return follows_a_cue and any(item.is_a("all", "any") for item in passage.near(word, -1, 3))


def mark_scopes(passage: Passage) -> None:
    weigh_asides(passage, parse(passage))
    for item in passage.items:
        if _acts_as_correction(passage, item):
            item.sense = Sense(markers={"correction"})
        elif item.text == "but" and _follows_all(passage, item):
            item.sense = Sense(markers={"negation", "turn"})
    for clause in passage.clauses():
        for index, item in enumerate(clause):
            if item.is_a("between") or _opens_a_span(clause, index):
                _apply_range(clause, index)
            elif item.is_a("ceiling", "floor", "under", "over"):
                _apply_limit(clause, index)
        for index, item in enumerate(clause):
            is_last_value = item is clause[-1] and passage.before(item).is_a("assign")
            if item.is_a("ruled out") or (item.is_a("off") and is_last_value):
                _rule_out(passage, clause, index)
            elif item.text in ("leave", "leaving"):
                _leave_out(passage, clause, index)
            elif item.sense.terms:
                _deny_the_alternative(passage, item)
            if item.is_a("negation") and not item.used:
                _rule_out_by_pronoun(passage, item)
            is_a_habit = item.told and passage.is_third_person(item)
            if item.is_a("negation") and not (item.used or is_a_habit):
                _apply_negation(passage, item, clause[index + 1 : index + 17])
