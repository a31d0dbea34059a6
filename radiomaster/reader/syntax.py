"""Cuts clauses into statements, and finds each one's subject and whether it asks for something."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from radiomaster.reader.items import Item
from radiomaster.reader.passage import Passage
from radiomaster.reader.vocabulary import is_in_class, load_vocabulary

_SPEAKERS = {"i", "we", "im", "ive", "id", "ill", "weve", "wed"}
_PRONOUNS = {*_SPEAKERS, "you", "they", "he", "she", "it"}
_COMPLEMENTS = ("determiner", "preposition", "each", "pronoun", "particle")
_LONGEST_SUBJECT = 9
_LEADING_MARKS = ("stop", "comma", "open", "assign", "separator")
MARKS = (*_LEADING_MARKS, "close")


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
        has_ours = self.subject in (Subject.SIGNAL, Subject.SPEAKER)
        return self.subject is not Subject.NONE and not (
            self.defines or (has_ours and self.is_wish)
        )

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


def is_auxiliary(word: str) -> bool:
    return is_in_class(word, "auxiliary")


def _is_finite_verb(passage: Passage, item: Item, before: Item) -> bool:
    """Whether it can be the verb of a subject that ends in `before`."""
    words, last = written(passage, item), written(passage, before)[-1]
    if any(map(is_auxiliary, words)) or (words[0] in _PRONOUNS and len(words) > 1):
        return True
    if not before or before.is_a("determiner", "preposition", "and", "or", "turn", *_LEADING_MARKS):
        return False
    word = words[0]
    if last in _PRONOUNS:
        return is_in_class(word, "verb", "irregular")
    is_labelled = passage.before(before).is_a("label")
    has_ours = before.sets("device") or before.sets("driver")
    is_a_place = before.dimension == "number" and word.endswith("s") and item.is_unknown
    ends_a_subject = (
        not (before.is_setting and is_ours(before)) or has_ours or is_labelled or is_a_place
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


def opening_of(items: list[Item]) -> list[Item]:
    """A statement less the marks and conjunctions that lead into it."""
    leads = (*MARKS, "turn", "and", "or", "lead in", "correction")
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
    return is_bare_verb and not is_auxiliary(word) and (has_object or not can_be_noun)


def _verb_place(passage: Passage, items: list[Item]) -> int | None:
    for place, item in enumerate(items[: _LONGEST_SUBJECT + 1]):
        if place and item.is_a("relative", "assign"):
            return None
        if _is_finite_verb(passage, item, items[place - 1] if place else passage.before(item)):
            is_a_label = is_ours(items[0]) and any(
                i.is_a("preposition", "names") for i in items[:place]
            )
            has_auxiliary = any(map(is_auxiliary, written(passage, item)))
            return None if is_a_label and not has_auxiliary else place  # "BLE on the numbered".
    return None


def is_ours(item: Item) -> bool:
    is_a_place = any(map(item.sets, ("setup", "region", "licensed", "hindrance", "victim")))
    is_a_noun = not item.is_a("preposition", "each")
    is_a_setting = item.is_setting and not is_a_place
    return is_a_setting or item.is_a("packet", "ours") or (item.is_cue and is_a_noun)


def _is_someones(passage: Passage, head: list[Item], describes: bool) -> bool:
    """ "My router's SSID is", "our MAC retries" and "a Zigbee network shares"."""
    if any(item.is_a("equipment") and "'" in passage.words(item) for item in head):
        return True
    is_a_network = any(item.is_a("modifier") and item.sense.terms for item in head[-2:])
    is_a_network &= not (is_ours(head[-1]) and not head[-1].is_a("modifier"))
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
    if any(map(is_ours, nouns)) and not (head[-1].is_a("equipment") and nouns[1:] and describes):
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
    has_ours = any(is_ours(item) and item.dimension != "number" for item in head)
    is_foreign = _ends_in_a_thing(passage, _head(items)[:4]) or _is_someones(
        passage, _head(items)[:4], False
    )
    return ((is_noun or items[0].text != "the") and not has_ours) or (is_foreign and len(items) > 7)


def _statement(passage: Passage, items: list[Item]) -> Statement:
    opening = opening_of(items)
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
    describes = not any(map(is_auxiliary, verb))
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
    rest = opening_of(rest)
    if not rest or rest[0].is_setting:
        return False
    has_subject = rest[0].is_a("determiner") or written(passage, rest[0])[0] in _PRONOUNS
    return _is_order(passage, rest) or (has_subject and _verb_place(passage, rest) is not None)


def _turns_to_a_wish(passage: Passage, lead: list[Item], item: Item) -> bool:
    """As at the "I" of "to test the app I need", where no comma says so."""
    words = [*written(passage, item), *written(passage, passage.after(item))][:3]
    has_marker = load_vocabulary().has_marker
    is_a_wish = words[0] in _SPEAKERS and any(has_marker(word, "wish") for word in words[1:])
    opening = opening_of(lead)
    is_a_lead_in = bool(opening[1:]) and opening[0].is_a("preposition", "landmark", "ceiling")
    is_an_order = opening[2:] and opening[0].text == "to" and item.is_a("request")
    is_a_wish |= (
        bool(is_an_order)
        and passage.after(item).is_a("article")
        and not lead[-1].is_a("and", "preposition", "pronoun")
    )
    return is_a_lead_in and (is_a_wish or item.text in ("please", "could you", "can you"))


def _opens_a_statement(passage: Passage, lead: list[Item], rest: list[Item]) -> bool:
    item = rest[0]
    if item.text == ":":
        key = passage.before(item)
        has_a_subject = passage.after(item).text in ("the", "our", "my")
        return len(lead) > 2 or (has_a_subject and not (key.is_cue or key.is_a("key")))
    if item.is_a("and"):
        subject = opening_of(lead)  # "The N210 and the HackRF are."
        is_half_a_subject = len(subject) == 2 and subject[0].is_a("determiner")
        return not is_half_a_subject and _starts_anew(passage, rest)
    return _turns_to_a_wish(passage, lead, item)


def statements_of(passage: Passage, clause: list[Item]) -> Iterator[Statement]:
    start = 0
    for place in range(1, len(clause)):
        if _opens_a_statement(passage, clause[start:place], clause[place : place + 12]):
            yield _statement(passage, clause[start:place])
            start = place
    yield _statement(passage, clause[start:])
