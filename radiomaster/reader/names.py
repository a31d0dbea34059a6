"""Reads a name that has no quotes, from the text as it was typed.

A name runs up to a clear boundary. Where the next word could belong to either side, it is asked.
"""

import re
from collections.abc import Sequence

from radiomaster.reader.items import Item
from radiomaster.reader.lexer import Token
from radiomaster.reader.quantities import longest, read_quantity
from radiomaster.reader.spelling import is_everyday
from radiomaster.reader.vocabulary import Sense, is_in_class, load_vocabulary

_CHUNK = re.compile(r"[^\s,;|]*[^\s,;|.:!?)]\)?")
_ADJECTIVE = re.compile(r"[a-z]{3,}(?:ed|ing|ble|ant|ent|ly|ic|que|ive|ous|ary)")
_COINED = re.compile(
    r"[^\W\d].*[\d_]|\d.*[^\W\d]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Z].*-[A-Z]|[^\x00-\u024f\W]"
)
_KEY = re.compile(r"\S{1,60}(?:\s*=|:)|--")
_STRUCTURE = {
    "filler", "negation", "any", "free", "wish", "request", "turn", "preposition", "past", "same",
    "packet", "generic",
}  # fmt: skip
_NOUNS = {
    "equipment", "label", "ordinary", "packet", "foreign", "victim", "ours", "part", "personal",
}  # fmt: skip
_JOINED = re.compile(r" (?:of|de|du|von|van)(?: the)? [A-Z][a-z]")
_TITLES = ("St", "Mr", "Mrs", "Dr", "Prof", "Mt", "No")
_NO_SETTINGS = ("background", "volts")
"""A name may end in one of these, as "Wallbox 22kW" does."""
_LINKS = ("of", "the", "a", "an")
"""After these, a plain word is more likely the sentence's than a name."""
_ANNOUNCING = ("prob", "req", "resp", "beacon", "look", "search", "ask")


def chunk_at(text: str, start: int) -> str:
    """The run of characters that starts here, less any punctuation of the sentence."""
    chunk = match[0] if (match := _CHUNK.match(text, start)) else ""
    chunk = chunk.partition("/")[0] if chunk.count("/") > 1 else chunk  # Slashes between settings.
    has_no_opener = not re.search(r"[(\"“]", chunk[:-1])
    return chunk[:-1] if has_no_opener and chunk.endswith((")", '"', "”")) else chunk


def looks_coined(word: str) -> bool:
    """Whether it is shaped as names are, and as English words are not."""
    return bool(_COINED.search(word[:100]))


class _Word:
    """A chunk of the text, and what the vocabulary makes of it."""

    def __init__(self, text: str, tokens: Sequence[Token], at: int) -> None:
        self.token, self.start = tokens[at], tokens[at].start
        self.text = chunk_at(text, self.start) if self.token.kind != "mark" else ""
        self.end = self.start + len(self.text)
        sense, length = longest(load_vocabulary().senses, tokens, at)
        is_whole = sense and tokens[at + length - 1].end >= self.end
        self.sense = sense if sense and is_whole else Sense()
        self.begins_with = sense or Sense()
        self.quantity = read_quantity(tokens, at)[0]
        self.following = tokens[at + max(length, 1) :][:1]
        self.closes_phrase = text[self.end : self.end + 1] in ("", ".", ",", ";", ")", "\n")
        self.is_key = bool(_KEY.match(text, self.start))

    def is_a(self, *markers: str) -> bool:
        return not self.sense.markers.isdisjoint(markers)

    @property
    def is_known(self) -> bool:
        return bool(self.sense.markers or self.sense.protocols)

    @property
    def starts_a_setting(self) -> bool:
        has_unit = self.quantity and self.quantity.dimension not in ("number", *_NO_SETTINGS)
        is_literal = self.token.kind not in ("word", "number")
        has_value = self.begins_with.roles and any(t.kind != "word" for t in self.following)
        return bool(self.is_key or has_unit or is_literal or (has_value and not self.closes_phrase))

    @property
    def slots(self) -> set[str]:
        return {slot for values in self.begins_with.terms.values() for slot in values}


def _is_grammar(word: _Word, assigned: bool) -> bool:
    """Whether these are the sentence's own words, as in "the name should be short"."""
    name = word.text
    if not word.is_known:
        return name.lower() in ("zero-length", "non-empty", "n/a")
    if word.is_a("plain"):
        stands_out = assigned or name.isupper() or word.closes_phrase
        return len(name) == 1 or name.islower() or not stands_out
    is_structural = bool(word.sense.roles) or word.is_a(*_STRUCTURE) or "-" in name
    return name.islower() and not assigned and is_structural


def _is_repeated(tokens: Sequence[Token], at: int, word: _Word) -> bool:
    """Whether a term was said before, so that here it adds nothing."""
    senses = load_vocabulary().senses
    earlier = (longest(senses, tokens, place)[0] for place in range(max(at - 40, 0), at))
    return any(sense and sense.terms == word.sense.terms for sense in earlier)


def _continues(name: str, word: _Word, is_repeated: bool, is_shouted: bool) -> bool | None:
    """Whether the next word is part of the name; None where that cannot be told."""
    if re.fullmatch(r"\d{1,3}[A-LN-Z]", word.text) and name[0].isupper():
        return True  # "Home 5G" and "Battery 6S", where 6M would be a rate.
    if word.starts_a_setting:
        return False
    is_plain = name.islower() and name.isalpha()
    is_title = name[0].isupper() and word.text[0].isupper() and name.isalpha()
    if word.slots & {"device", "driver"}:
        return False
    if word.slots - {"hindrance", "victim"}:  # "Free WiFi" and "Test AP" may be one name.
        is_a_noun = word.is_a("equipment") or (word.is_a("modifier") and (is_repeated or is_title))
        return None if is_a_noun or (is_title and word.text.istitle()) else False
    is_grammar = bool(word.begins_with.roles or word.begins_with.markers - _NOUNS or word.quantity)
    if re.fullmatch(r"(?:24|5[1-8])\d\d", word.text):  # It may be the carrier.
        return False if name.islower() and not is_plain else None
    if word.token.kind == "number":
        is_whole = not word.quantity or word.quantity.end <= word.end
        return True if is_whole and not is_plain else None
    if word.text[0].islower():
        is_english = word.is_a("ordinary") or (looks_coined(name) and is_everyday(word.text))
        return False if is_grammar or (is_english and not is_plain) else None
    if is_shouted and word.text.isalpha():  # Capitals then tell nothing.
        return (
            False
            if is_grammar or "other" in load_vocabulary().classes_of(word.token.text)
            else None
        )
    is_small_word = word.is_a("plain") and (len(word.text) > 1 or word.text == "I")
    may_be_a_cue = word.begins_with.roles and not (word.closes_phrase or word.is_a(*_NOUNS))
    if may_be_a_cue and not is_title:
        return False
    return None if is_plain or is_small_word or may_be_a_cue else True


def _end_of_name(text: str, tokens: Sequence[Token], at: int, end: int) -> tuple[int, bool]:
    """Where it ends, and whether that is sure."""
    start = tokens[at].start
    is_a_message = tokens[at - 1].text in ("say", "saying", "text", "string", "message", "word")
    is_shouted = text[max(start - 6, 0) : start + 40].isupper()
    for index in range(at + 1, len(tokens)):
        if tokens[index].start < end:
            continue
        word = _Word(text, tokens, index)
        is_a_title = text[start:end] in _TITLES and re.match(r"\. [A-Z]", text[end : end + 3])
        if is_a_title or (text[start].isupper() and _JOINED.match(text, end)):
            return end, False
        if text[end : word.start] != " " or not word.text:
            break
        is_repeated = bool(word.slots) and _is_repeated(tokens, at, word)
        continues = _continues(text[start:end], word, is_repeated, is_shouted)
        if continues is None and is_a_message and word.text.islower() and not word.slots:
            continues = True
        if continues is None:
            return end, False
        if not continues:
            break
        end = word.end
    return end, True


def _end_of_line(text: str, start: int) -> int | None:
    """Where the value ends, if the request has one setting to a line, or between semicolons."""
    joint = ";" if len(re.findall(r"; ?\w+ ?=", text)) > 1 else "\n"
    line_start = text.rfind(joint, 0, start) + 1
    line = text[line_start:].partition(joint)[0]
    if joint not in text.strip() or len(re.findall(r"[:=,;(#|\n]|\. ", line)) != 1:
        return None
    end = line_start + len(line.rstrip())
    return end - (text[end - 1] == "." and " " not in text[start:end])


def _is_dictated(word: _Word, cue: str) -> bool:
    """After "named", or alone after "SSID", even a word of grammar is the name."""
    if word.is_a("possessive"):
        return False
    stands_alone = cue == "ssid" and word.closes_phrase and not word.is_a("any", "free")
    return (cue in ("named", "called") or stands_alone) and not word.is_a(
        "plain", "packet", "arithmetic"
    )


def _stands_out(word: _Word, cue: Sequence[str]) -> bool:
    """After a word as common as "for", only what cannot be ordinary English is a name."""
    is_numbered = any(
        token.kind == "number" and token.start == word.token.end for token in word.following
    )
    is_number = word.quantity and not word.quantity.spelled
    if cue[-1] == "payload" and word.closes_phrase and (word.is_a("personal") or word.text == "OK"):
        return True
    is_possessive = word.text.endswith(("'s", "’s")) or cue[-1] in ("a", "an")
    if word.is_known or is_number or word.token.kind != "word" or is_numbered or is_possessive:
        return False
    is_announced = cue[-1] in ("as", "network") or cue[0].startswith(_ANNOUNCING)
    goes_on = any(
        token.kind == "word" and is_in_class(token.text, "noun") for token in word.following
    )
    is_common = cue[-1] == "for" and is_everyday(word.text) and goes_on and not word.closes_phrase
    is_english = (
        is_common or word.text in load_vocabulary().words or _ADJECTIVE.fullmatch(word.text)
    )
    is_compared = any(token.text == "as" for token in word.following)
    is_odd = is_announced and not (is_english or is_compared)
    return looks_coined(word.text) or word.text[0].isupper() or is_odd


def read_name(
    text: str, tokens: Sequence[Token], at: int, assigned: bool, loose: bool
) -> Item | None:
    """`assigned` says that `=` or `:` came just before. A `loose` cue often has no name."""
    word, cue = _Word(text, tokens, at), [token.text for token in tokens[max(at - 2, 0) : at]]
    name, start, is_predicate = word.text, word.start, cue[-1] in ("is", "be")
    if not name or (_is_grammar(word, assigned) and not _is_dictated(word, cue[-1])):
        return None
    is_a_remark = is_predicate and word.is_a("ordinary") and name.islower()
    is_a_size = word.quantity and word.quantity.dimension == "background"
    if is_a_remark or (is_a_size and word.quantity and word.quantity.end > word.end):
        return None  # "The name must be complete", or "the 15 characters".
    if cue[0] in ("has", "have", "need") and cue[-1] == "to" and name.islower():
        return None  # "The SSID has to encode the run."
    if word.sense.roles and word.text.upper() in ("SSID", "NAME") and word.following:
        return None  # "A beacon for it: SSID Lab."
    is_a_compound = cue[0] in ("the", "a", "our") and cue[-1] in ("string", "text", "message")
    if is_a_compound and is_in_class(name, "noun") and not word.closes_phrase:
        return None  # "The string parser test."
    if cue[-1] == "of" and name.islower() and name.endswith("ing"):
        return None
    if cue[-1] in ("the", "a", "an") and word.slots:
        return None  # "Name the BLE advertiser".
    if loose and not assigned and not _stands_out(word, cue):
        return None
    # Where the sentence goes on, the mark is the name's.
    end = word.end + bool(
        re.match(r"[!?] (?:on|at|with|from|and|via) ", text[word.end : word.end + 7])
    )
    line_end = assigned and _end_of_line(text, start)
    end, is_sure = (line_end, True) if line_end else _end_of_name(text, tokens, at, end)
    item = Item(text[start:end], start, end, dimension="text", value=text[start:end])
    is_a_word = name.isalpha() and name.islower() and not assigned
    item.is_faint = is_a_word and (
        not is_sure or word.is_known or is_everyday(name) or cue[-1] in _LINKS
    )
    is_an_adverb = (
        cue[0] in ("the", "a", "its") and cue[-1] == "name" and is_in_class(name, "other")
    )  # "The name next to".
    if not is_sure:
        item.question = f"Does the name end after {item.text!r}? Put it in quotes."
    elif is_a_word and (
        is_an_adverb or cue[-1] in _LINKS or (is_predicate and _ADJECTIVE.fullmatch(name))
    ):
        item.question = f"Is {name!r} the name itself? If so, put it in quotes."
        item.is_faint = True
    return item
