"""Gives each word its place: in a wish, in the name of a thing, or in a remark."""

import re
from collections.abc import Iterator
from itertools import pairwise

from radiomaster.reader.items import NOTHING, Item, Place
from radiomaster.reader.layout import QUOTED_LINE
from radiomaster.reader.passage import Passage
from radiomaster.reader.syntax import (
    MARKS,
    Statement,
    Subject,
    is_auxiliary,
    is_ours,
    opening_of,
    statements_of,
    written,
)
from radiomaster.reader.vocabulary import is_in_class


def _is_heading(passage: Passage, statement: Statement) -> bool:
    """A greeting, a title, or a line such as "Subject: ..."."""
    opening, last = opening_of(statement.items), statement.items[-1]
    if opening[1:] and opening[0].is_a("remark") and opening[1].is_a("assign"):
        return True
    is_title = passage.neighbour(last, 1).text == ":" or last.text == ":"
    is_personal = any(item.is_a("personal", "label") for item in opening)
    return not statement.has_setting and (is_title or is_personal)


def _asks(passage: Passage, statement: Statement, previous: Statement | None) -> bool:
    opening = opening_of(statement.items)
    lead = statement.items[: len(statement.items) - len(opening)]
    if any(item.is_a("reason") for item in lead) or _is_heading(passage, statement):
        return False
    if statement.items[0].is_a("open") and not statement.is_wish:
        outer = passage.neighbour(statement.items[0], -1)
        if outer.place is Place.REMARK and not outer.is_setting:
            return False
    if statement.is_fragment:
        if statement.has_setting or not (previous and opening):
            return True
        continues = previous.items[-1].sentence == opening[0].sentence
        is_signature = previous.is_fragment and not previous.has_setting
        return previous.items[-1].place is not Place.REMARK or not (continues or is_signature)
    is_of_packets = any(item.is_a("packet") for item in opening[:4])
    has_ours = statement.subject is Subject.SIGNAL and (is_of_packets or not statement.is_past)
    return statement.is_order or statement.is_wish or has_ours


def _opens_a_reason(passage: Passage, item: Item) -> bool:
    verb = passage.after(item)
    is_an_aim = is_in_class(written(passage, verb)[0], "aim")
    is_an_aim |= (
        verb.is_unknown
        and passage.after(verb).is_a("determiner")
        and not is_in_class(verb.text, "verb")
    )
    if item.text == "so that" and passage.after(item, "article").sets("device"):
        return False  # "A script so that the Pluto sends".
    return item.is_a("reason") or (item.text == "to" and is_an_aim)


def _phrases(passage: Passage, items: list[Item]) -> Iterator[list[Item]]:
    """Each is at most one preposition, one determiner and what these lead up to."""
    phrase: list[Item] = []
    for item in items:
        is_break = item.is_a("preposition", "and", "or", "relative", "wish", *MARKS)
        is_break |= is_auxiliary(written(passage, item)[0])
        is_break |= item.is_a("determiner") and not (phrase and phrase[-1].is_a("preposition"))
        if is_break and phrase:
            yield phrase
            phrase = []
        phrase.append(item)
    if phrase:
        yield phrase


def _names_a_thing(phrase: list[Item]) -> bool:
    """As "on the lab's old laptop" does, and "in the upper band" does not."""
    if phrase[-1].is_a("most", "least", "relation"):
        return False
    has_determiner = any(item.is_a("determiner") for item in phrase[:2])
    ends_in_a_thing = phrase[-1].is_a("equipment", "label", "foreign")
    is_circumstance = phrase[0].is_a("preposition") and phrase[0].text not in ("with", "using")
    if ends_in_a_thing and len(phrase) > 1 and not (is_ours(phrase[-1]) or phrase[-1].is_a("part")):
        return True
    has_ours = any(is_ours(item) or item.is_a("part") for item in phrase[1:])
    return has_determiner and is_circumstance and not has_ours


def _place_words(passage: Passage, statement: Statement, asks: bool) -> None:
    items = statement.items
    end = next((n for n, item in enumerate(items) if _opens_a_reason(passage, item)), len(items))
    end = end if asks else 0
    for item in items:
        item.wished, item.told = statement.is_wish, statement.tells
        item.ordered = not statement.tells and (statement.is_order or statement.is_wish)
    for item in items[end:]:
        item.place = Place.REMARK
    for phrase in _phrases(passage, items[:end]):
        for item in phrase if _names_a_thing(phrase) else ():
            item.place = Place.THING


def _has_a_number(statement: Statement) -> bool:
    """One that a cue stands before."""
    return any(cue.is_cue and item.is_value for cue, item in pairwise(statement.items))


def _title(statements: list[Statement]) -> list[Statement]:
    """The opening words that only name the occasion: "Receiver input level, step 3 of 8:"."""
    end = 0
    for place, (statement, following) in enumerate(pairwise(statements), 1):
        has_content = any(
            (item.is_setting and item.dimension != "number") or item.is_a("packet")
            for item in statement.items
        )
        if has_content or statement.is_wish or _has_a_number(statement):
            break
        words = [item for each in statements[end:place] for item in each.items if item.is_word]
        if following.items[0].text in (":", ".", "\n", "?"):
            if words and words[-1].is_cue:
                break
            end = place
            if len(words) > 3:
                break
    return statements[:end]


def _is_a_premise(statements: list[Statement], place: int) -> bool:
    """Whatever its verb, what stands before ", so put it on 25" only tells."""
    statement = statements[place]
    following = (item for each in statements[place + 1 : place + 3] for item in each.items)
    turn = next((item for item in following if not item.is_a("comma")), NOTHING)
    is_a_list = len(statement.items) < 5 or not statement.is_fragment
    return turn.is_a("therefore") and not is_a_list


def _is_a_question(passage: Passage, statement: Statement) -> bool:
    return passage.neighbour(statement.items[-1], 1).text == "?"


def _is_tentative(passage: Passage, statements: list[Statement], place: int) -> bool:
    """A question that asks for nothing, a remark in brackets, or a premise."""
    statement = statements[place]
    if statement.is_wish or statement.is_order:
        return False
    is_answered = _is_a_question(passage, statement) and any(
        each.has_setting for each in statements[place + 1 : place + 5]
    )
    is_in_brackets = statement.items[0].is_a("open") and not statement.is_fragment
    return is_answered or is_in_brackets or _is_a_premise(statements, place)


def parse(passage: Passage) -> list[Statement]:
    """The statements, in order. Each item learns its place."""
    statements = [each for clause in passage.clauses() for each in statements_of(passage, clause)]
    previous, title = None, _title(statements)
    has_a_reply = bool(
        re.search(rf"(?m)^{QUOTED_LINE}.*\n+[^{QUOTED_LINE}\n]|\w\W*\n{QUOTED_LINE}", passage.text)
    )
    for place, statement in enumerate(statements):
        is_a_title = place < len(title) and not statement.is_order
        _place_words(passage, statement, not is_a_title and _asks(passage, statement, previous))
        previous = statement if opening_of(statement.items) and not is_a_title else previous
        line_start = passage.text.rfind("\n", 0, statement.items[-1].start) + 1
        is_quoted = has_a_reply and passage.text.startswith(QUOTED_LINE, line_start)
        if is_a_title or is_quoted or _is_tentative(passage, statements, place):
            for item in statement.items:
                item.told |= is_a_title or item.is_setting or not _is_a_question(passage, statement)
    return statements
