"""Cuts clauses into statements, and finds each one's subject and whether it asks for something."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from radiomaster.reader.items import NOTHING, Item, Place
from radiomaster.reader.layout import QUOTED_LINE
from radiomaster.reader.passage import Passage
from radiomaster.reader.vocabulary import is_in_class, load_vocabulary

_SPEAKERS = {"i", "we", "im", "ive", "id", "ill", "weve", "wed"}
_PRONOUNS = {*_SPEAKERS, "you", "they", "he", "she", "it"}
_COMPLEMENTS = ("determiner", "preposition", "each", "pronoun", "particle")
_LONGEST_SUBJECT = 9
_LEADING_MARKS = ("stop", "comma", "open", "assign", "separator")
_MARKS = (*_LEADING_MARKS, "close")


class Subject(Enum):
    NONE = auto()
    """An order, or a fragment with no verb."""
    SIGNAL = auto()
    """The signal, one of its settings, or the radio that sends it."""
    SPEAKER = auto()
    EQUIPMENT = auto()
    """Other equipment, or other people."""
    THING = auto()
    UNKNOWN = auto()


@dataclass
class Statement:
    items: list[Item]
    subject: Subject
    is_order: bool = False
    is_wish: bool = False
    is_past: bool = False
    describes: bool = False
    """Its verb says what something does, and not what it is or should be."""
    defines: bool = False
    """Its subject is the signal or a setting's name, and not a radio or a value."""

    @property
    def tells(self) -> bool:
        is_ours = self.subject in (Subject.SIGNAL, Subject.SPEAKER)
        return self.subject is not Subject.NONE and not (self.defines or (is_ours and self.is_wish))

    @property
    def is_fragment(self) -> bool:
        return self.subject is Subject.NONE and not self.is_order

    @property
    def has_setting(self) -> bool:
        return any(item.is_setting or item.is_cue for item in self.items)


def written(passage: Passage, item: Item) -> list[str]:
    """A phrase's words with their endings, which its `text` may have lost."""
    text = re.sub("['’]", "", passage.words(item).lower()) if item and not item.dimension else ""
    return re.findall(r"[^\W_]+", text) or [""]


def _is_auxiliary(word: str) -> bool:
    return is_in_class(word, "auxiliary")


def _is_finite_verb(passage: Passage, item: Item, before: Item) -> bool:
    """Whether it can be the verb of a subject that ends in `before`."""
    words, last = written(passage, item), written(passage, before)[-1]
    if any(map(_is_auxiliary, words)) or (words[0] in _PRONOUNS and len(words) > 1):
        return True
    if not before or before.is_a("determiner", "preposition", "and", "or", "turn", *_LEADING_MARKS):
        return False
    word = words[0]
    if last in _PRONOUNS:
        return is_in_class(word, "verb", "irregular")
    is_labelled = passage.before(before).is_a("label")
    is_ours = before.sets("device") or before.sets("driver")
    is_a_place = before.dimension == "number" and word.endswith("s") and item.is_unknown
    ends_a_subject = (
        not (before.is_setting and _is_ours(before)) or is_ours or is_labelled or is_a_place
    )
    if item.is_setting or item.is_a("packet") or not ends_a_subject:
        return False
    after = passage.after(item)
    is_unlisted = item.is_unknown and not is_in_class(word, "noun", "verb", "other")
    if is_unlisted and word.endswith(("s", "ed")):
        return before.is_a("equipment") or after.is_a("determiner")
    has_complement = after.is_setting or after.is_cue or after.is_a(*_COMPLEMENTS)
    agrees = word.endswith("s") != last.endswith("s") and not word.endswith("ing")
    if word.endswith("ed") or is_in_class(word, "irregular"):
        return bool(after) and not item.sense.roles and not after.is_a("preposition", "and")
    return (
        agrees and is_in_class(word, "verb") and (has_complement or not is_in_class(word, "noun"))
    )


def _opening(items: list[Item]) -> list[Item]:
    """A statement less the marks and conjunctions that lead into it."""
    leads = (*_MARKS, "turn", "and", "or", "lead in", "correction")
    start = next((place for place, item in enumerate(items) if not item.is_a(*leads)), len(items))
    return items[start:]


def _is_order(passage: Passage, items: list[Item]) -> bool:
    if not items:
        return False
    first, after = items[0], passage.after(items[0])
    word = written(passage, first)[0]
    if (
        first.is_a("attack")
        or first.text.endswith(" it")
        or word in ("please", "kindly", "dont", "never", "lets")
    ):
        return True
    is_bare_verb = is_in_class(word, "verb") and not re.search(r"(?:[^s]s|[^e]ed|...ing)$", word)
    has_object = after.is_a("determiner", "pronoun", "packet") or after.is_setting
    can_be_noun = is_in_class(word, "noun") or first.is_cue
    return is_bare_verb and not _is_auxiliary(word) and (has_object or not can_be_noun)


def _verb_place(passage: Passage, items: list[Item]) -> int | None:
    for place, item in enumerate(items[: _LONGEST_SUBJECT + 1]):
        if place and item.is_a("relative", "assign"):
            return None
        if _is_finite_verb(passage, item, items[place - 1] if place else passage.before(item)):
            is_a_label = _is_ours(items[0]) and any(
                i.is_a("preposition", "names") for i in items[:place]
            )
            has_auxiliary = any(map(_is_auxiliary, written(passage, item)))
            return None if is_a_label and not has_auxiliary else place  # "BLE on the numbered".
    return None


def _is_ours(item: Item) -> bool:
    is_a_place = any(map(item.sets, ("setup", "region", "licensed", "hindrance", "victim")))
    is_a_noun = not item.is_a("preposition", "each")
    is_a_setting = item.is_setting and not is_a_place
    return is_a_setting or item.is_a("packet", "ours") or (item.is_cue and is_a_noun)


def _is_someones(passage: Passage, head: list[Item], describes: bool) -> bool:
    """ "My router's SSID is", "our MAC retries" and "a Zigbee network shares"."""
    if any(item.is_a("equipment") and "'" in passage.words(item) for item in head):
        return True
    is_a_network = any(item.is_a("modifier") and item.sense.terms for item in head[-2:])
    is_a_network &= not (_is_ours(head[-1]) and not head[-1].is_a("modifier"))
    if head[0].is_a("determiner") and is_a_network:
        return True  # "The Wi-Fi in this building."
    is_introduced = head[0].is_a("possessive") or head[0].text in ("a", "an")
    return describes and is_introduced and not head[-1].is_a("packet", "ours")


def _head(subject: list[Item]) -> list[Item]:
    """The words before the verb, up to the first preposition."""
    end = next((n for n, item in enumerate(subject) if n and item.is_a("preposition")), None)
    return subject[:end]


def _ends_in_a_thing(passage: Passage, head: list[Item]) -> bool:
    """ "The Zigbee motes" are not Zigbee, but "the gain setting" is the gain."""
    last = head[-1]
    is_a_noun = last.is_unknown and not is_in_class(written(passage, last)[0], "other")
    return head[0].is_a("determiner") and is_a_noun and len(head) > 2


def _kind_of(passage: Passage, subject: list[Item], verb: Item, describes: bool) -> Subject:
    head = _head(subject) or [verb]
    if _SPEAKERS & {written(passage, item)[0] for item in (*head, *subject[-1:])}:
        return Subject.SPEAKER
    if not subject or any(item.sets("device") or item.sets("driver") for item in head):
        return Subject.SIGNAL
    if head[-1].is_a("foreign") or _is_someones(passage, head, describes):
        return Subject.EQUIPMENT
    if _ends_in_a_thing(passage, head):
        return Subject.THING
    nouns = [i for i in head if not (i.is_a("determiner") or i.dimension == "number")] or head
    if any(map(_is_ours, nouns)) and not (head[-1].is_a("equipment") and nouns[1:] and describes):
        return Subject.SIGNAL
    if any(item.is_a("someone", "foreign") for item in head):
        return Subject.EQUIPMENT
    is_known = any(is_in_class(written(passage, item)[-1], "noun") for item in head)
    is_known |= any(item.is_a("equipment", "label") or item.is_setting for item in head)
    is_known |= head[0].is_a("possessive") and head[-1].is_unknown  # "Our FieldFox."
    return Subject.THING if is_known else Subject.UNKNOWN


def _opens_with_a_thing(passage: Passage, items: list[Item]) -> bool:
    """A sentence such as "our kiosk reboots hourly", whose verb may not be known."""
    is_a_value = items and passage.neighbour(items[0], -1).is_a("assign", "open")
    if is_a_value or len(items) <= 4 or items[0].text not in ("the", "our", "my"):
        return False
    head = _head(items)[1:4]
    is_noun = any(
        item.is_a("equipment") or is_in_class(written(passage, item)[0], "noun") for item in head
    )
    is_ours = any(_is_ours(item) and item.dimension != "number" for item in head)
    is_foreign = _ends_in_a_thing(passage, _head(items)[:4]) or _is_someones(
        passage, _head(items)[:4], False
    )
    return ((is_noun or items[0].text != "the") and not is_ours) or (is_foreign and len(items) > 7)


def _statement(passage: Passage, items: list[Item]) -> Statement:
    opening = _opening(items)
    place = _verb_place(passage, opening)
    is_order = _is_order(passage, opening) and not (place == 1 and opening[0].is_cue)
    has_marker = load_vocabulary().has_marker
    is_wish = any(
        item.is_a("wish") or any(has_marker(word, "wish") for word in item.text.split()[:3])
        for item in items
        if item.is_word
    )
    if place is None and not is_order and _opens_with_a_thing(passage, opening):
        return Statement(items, Subject.THING, False, is_wish)
    if is_order or place is None:
        return Statement(items, Subject.NONE, is_order, is_wish)
    verb = written(passage, opening[place])
    describes = not any(map(_is_auxiliary, verb))
    is_past = verb[0] in ("was", "were", "did", "had") or verb[0].endswith("ed")
    is_past |= is_in_class(verb[0], "irregular")
    subject = _kind_of(passage, opening[:place], opening[place], describes)
    head = _head(opening[:place])
    is_a_value = any(item.is_setting and not item.names_packets for item in head[-1:])
    defines = subject is Subject.SIGNAL and not is_a_value
    defines &= not any(item.is_a("modifier") and item.is_setting for item in head[:1]) or (
        head[-1].is_cue or head[-1].is_a("packet")
    )
    return Statement(items, subject, False, is_wish, is_past, describes, defines)


def _starts_anew(passage: Passage, rest: list[Item]) -> bool:
    """After "and": an order, or a subject with its own verb."""
    rest = _opening(rest)
    if not rest or rest[0].is_setting:
        return False
    has_subject = rest[0].is_a("determiner") or written(passage, rest[0])[0] in _PRONOUNS
    return _is_order(passage, rest) or (has_subject and _verb_place(passage, rest) is not None)


def _turns_to_a_wish(passage: Passage, lead: list[Item], item: Item) -> bool:
    """As at the "I" of "to test the app I need", where no comma says so."""
    words = [*written(passage, item), *written(passage, passage.after(item))][:3]
    has_marker = load_vocabulary().has_marker
    is_a_wish = words[0] in _SPEAKERS and any(has_marker(word, "wish") for word in words[1:])
    opening = _opening(lead)
    is_a_lead_in = bool(opening[1:]) and opening[0].is_a("preposition", "landmark", "ceiling")
    is_an_order = opening[2:] and opening[0].text == "to" and item.is_a("request")
    is_a_wish |= (
        bool(is_an_order)
        and passage.after(item).is_a("article")
        and not lead[-1].is_a("and", "preposition", "pronoun")
    )
    return is_a_lead_in and (is_a_wish or item.text in ("please", "could you", "can you"))


def _statements(passage: Passage, clause: list[Item]) -> Iterator[Statement]:
    start = 0
    for place, item in enumerate(clause):
        is_colon = item.text == ":" and (
            place - start > 2
            or (
                passage.after(item).text in ("the", "our", "my")
                and not passage.before(item).is_cue
                and not passage.before(item).is_a("key")
            )
        )
        is_join = item.is_a("and") and _starts_anew(passage, clause[place : place + 12])
        subject = _opening(clause[start:place])  # "The N210 and the HackRF are."
        is_join &= not (len(subject) == 2 and subject[0].is_a("determiner"))
        if place > start and (
            is_colon or is_join or _turns_to_a_wish(passage, clause[start:place], item)
        ):
            yield _statement(passage, clause[start:place])
            start = place
    yield _statement(passage, clause[start:])


def _is_heading(passage: Passage, statement: Statement) -> bool:
    """A greeting, a title, or a line such as "Subject: ..."."""
    opening, last = _opening(statement.items), statement.items[-1]
    if opening[1:] and opening[0].is_a("remark") and opening[1].is_a("assign"):
        return True
    is_title = passage.neighbour(last, 1).text == ":" or last.text == ":"
    is_personal = any(item.is_a("personal", "label") for item in opening)
    return not statement.has_setting and (is_title or is_personal)


def _asks(passage: Passage, statement: Statement, previous: Statement | None) -> bool:
    opening = _opening(statement.items)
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
    is_ours = statement.subject is Subject.SIGNAL and (is_of_packets or not statement.is_past)
    return statement.is_order or statement.is_wish or is_ours


def _opens_a_reason(passage: Passage, item: Item) -> bool:
    is_an_aim = is_in_class(written(passage, passage.after(item))[0], "aim")
    verb = passage.after(item)
    is_an_aim |= (
        verb.is_unknown
        and passage.after(verb).is_a("determiner")
        and not is_in_class(verb.text, "verb")
    )
    return item.is_a("reason") or (item.text == "to" and is_an_aim)


def _phrases(passage: Passage, items: list[Item]) -> Iterator[list[Item]]:
    """Each is at most one preposition, one determiner and what these lead up to."""
    phrase: list[Item] = []
    for item in items:
        is_break = item.is_a("preposition", "and", "or", "relative", "wish", *_MARKS)
        is_break |= _is_auxiliary(written(passage, item)[0])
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
    if (
        ends_in_a_thing
        and len(phrase) > 1
        and not (_is_ours(phrase[-1]) or phrase[-1].is_a("part"))
    ):
        return True
    is_ours = any(_is_ours(item) or item.is_a("part") for item in phrase[1:])
    return has_determiner and is_circumstance and not is_ours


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


def _has_a_number(statement: Statement) -> bool:
    """One that a cue stands before."""
    return any(cue.is_cue and item.is_value for cue, item in pairwise(statement.items))


def _is_a_premise(statements: list[Statement], place: int) -> bool:
    """Whatever its verb, what stands before ", so put it on 25" only tells."""
    statement = statements[place]
    following = (item for each in statements[place + 1 : place + 3] for item in each.items)
    turn = next((item for item in following if not item.is_a("comma")), NOTHING)
    is_a_list = statement.is_wish or len(statement.items) < 5 or not statement.is_fragment
    return turn.is_a("therefore") and not is_a_list


def parse(passage: Passage) -> list[Statement]:
    """The statements, in order. Each item learns its place."""
    statements = [each for clause in passage.clauses() for each in _statements(passage, clause)]
    previous, title = None, _title(statements)
    has_a_reply = bool(
        re.search(rf"(?m)^{QUOTED_LINE}.*\n+[^{QUOTED_LINE}\n]|\w\W*\n{QUOTED_LINE}", passage.text)
    )
    for place, statement in enumerate(statements):
        is_a_title = place < len(title) and not statement.is_order
        _place_words(passage, statement, not is_a_title and _asks(passage, statement, previous))
        previous = statement if _opening(statement.items) and not is_a_title else previous
        line_start = passage.text.rfind("\n", 0, statement.items[-1].start) + 1
        is_quoted = has_a_reply and passage.text.startswith(QUOTED_LINE, line_start)
        for item in (
            statement.items if is_a_title or is_quoted or _is_a_premise(statements, place) else ()
        ):
            item.told = True
    return statements
