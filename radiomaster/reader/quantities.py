"""Numbers, in digits or in words, and their units."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import TypeVar

from radiomaster.reader.items import Item
from radiomaster.reader.lexer import Token
from radiomaster.reader.vocabulary import Phrase, Sense, load_vocabulary

T = TypeVar("T")
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 20 + 10 * n for n, word in enumerate(_TENS.split())
}
_WORDS["fourty"] = 40
_PARTS = {
    "half": 2,
    "third": 3,
    "quarter": 4,
    "fifth": 5,
    "eighth": 8,
    "tenth": 10,
    "twentieth": 20,
    "hundredth": 100,
    "thousandth": 1000,
}
_IDIOMS: dict[Phrase, float] = {
    tuple(phrase.split()): value
    for phrases, value in {
        "once, single, a single": 1,
        "twice, a couple of": 2,
        "thrice": 3,
        "a dozen": 12,
        "half, half a, half an, a half": 0.5,
        "quarter, a quarter": 0.25,
    }.items()
    for phrase in phrases.split(",")
} | {
    (*count.split(), part + ending, "of", "a"): _WORDS.get(count, 1) / size
    for count in ("", "a", "one", "two", "three", "four")
    for part, size in _PARTS.items()
    for ending in ("", "s")
}
_MULTIPLIERS = {"hundred": 100, "thousand": 1000}
_LONGEST_PHRASE = 9


def longest(table: Mapping[Phrase, T], tokens: Sequence[Token], at: int) -> tuple[T | None, int]:
    """The longest phrase of the table that starts here, and how many tokens it takes."""
    found: tuple[T | None, int] = None, 0
    words: Phrase = ()
    for token in tokens[at : at + _LONGEST_PHRASE]:
        if token.kind == "quote":
            break
        words += (token.text,)
        if words in table:
            found = table[words], len(words)
    return found


def _spelled(words: list[str]) -> tuple[float, int]:
    """The value of the number that these words begin with, and how many words it takes."""
    total, part, taken = 0, 0, 0
    for index, word in enumerate(words):
        if word in _MULTIPLIERS:
            part = (part or 1) * _MULTIPLIERS[word]
            total, part = (total + part, 0) if word == "thousand" else (total, part)
        elif (
            word in _WORDS
            and (not taken or part % (10 if _WORDS[word] < 10 else 100) == 0)
            and (part or total or not taken)
        ):
            part += _WORDS[word]
        elif (word == "a" and not index) or (
            word == "and" and index and words[index - 1] in _MULTIPLIERS
        ):
            if word == "a" and words[1:2] not in (["hundred"], ["thousand"]):
                break
            continue
        else:
            break
        taken = index + 1
    value: float = total + part
    if taken and words[taken : taken + 3] == ["and", "a", "half"]:
        return value + 0.5, taken + 3
    if taken and words[taken : taken + 1] == ["point"]:
        digits = ""
        for word in words[taken + 1 :]:
            if (digit := 0 if word in ("oh", "o") else _WORDS.get(word, 10)) > 9:
                break
            digits += str(digit)
        return (value + float(f"0.{digits}"), taken + 1 + len(digits)) if digits else (value, taken)
    return value, taken


def _dictated(words: list[str]) -> tuple[float, int]:
    """Said in groups: "one forty-nine", "one five seven", "twenty-four thirty-seven"."""
    value, taken = _spelled(words)
    rest, more = _spelled(words[taken:]) if words[taken:] and words[taken] in _WORDS else (0, 0)
    has_unit = (*words[taken + more : taken + more + 1],) in load_vocabulary().units
    if more and 20 <= rest < 100 and value == 1:
        return 100 + rest, taken + more
    if more and 10 <= rest < 100 and value in (24, 51, 52, 57, 58):
        return 100 * value + rest, taken + more
    digits = [str(_WORDS[word]) for word in takewhile(lambda w: _WORDS.get(w, 10) < 10, words)]
    if more and not has_unit and len(digits) > 1:
        return int("".join(digits)), len(digits)
    return value, taken


def _is_a_key(tokens: Sequence[Token], at: int) -> bool:
    """In "ch 40 g=58" and "maj 12 min 34", what looks like a unit starts the next setting."""
    if not tokens[at + 1 : at + 2] or tokens[at].start == tokens[at - 1].end:
        return False
    word, following = tokens[at].text, tokens[at + 1]
    has_number = following.kind == "number" and word in ("min", "g")
    has_number |= (
        word == "min"
        and following.start == tokens[at].end + 1
        and following.text
        in (
            "output",
            "power",
            "gain",
            "tx",
            "level",
            "dbm",
        )
    )
    is_a_cue = bool(load_vocabulary().senses.get((word,), Sense()).roles)
    return has_number or following.text == "=" or (is_a_cue and following.text in ("power", "gain"))


def _number(tokens: Sequence[Token], at: int) -> tuple[float, int]:
    if tokens[at].kind == "number":
        has_a_half = [token.text for token in tokens[at + 1 : at + 4]] == ["and", "a", "half"]
        return (float(tokens[at].text) + 0.5, 4) if has_a_half else (float(tokens[at].text), 1)
    words = [token.text for token in takewhile(lambda t: t.kind == "word", tokens[at : at + 12])]
    value, taken = _dictated(words)
    idiom, length = longest(_IDIOMS, tokens, at)
    return (idiom, length) if idiom and length > taken else (value, taken)


def read_quantity(tokens: Sequence[Token], at: int) -> tuple[Item | None, int]:
    """The quantity that starts here, and how many tokens it takes."""
    first, sign = at, 1
    if tokens[at].text in ("minus", "negative", "neg") and at + 1 < len(tokens):
        at, sign = at + 1, -1
    value, taken = _number(tokens, at)
    is_article = not taken and tokens[at].text in ("a", "an")
    if not (taken or is_article):
        return None, 0
    unit, length = longest(load_vocabulary().units, tokens, at + (taken or 1))
    if unit and length == 1 and taken and _is_a_key(tokens, at + taken):
        unit, length = None, 0
    if is_article and unit and unit[0] in ("seconds", "metres", "watts"):
        value, taken = 1, 1
    if not taken or (tokens[at].text in ("once", "half", "quarter") and not unit):
        return None, 0
    dimension, scale = unit or ("number", 1)
    span = tokens[first : at + taken + length]
    quantity = Item(" ".join(token.text for token in span), span[0].start, span[-1].end)
    quantity.dimension, quantity.value = dimension, float(f"{sign * value * scale:.15g}")
    quantity.spelled = tokens[at].kind != "number"
    return quantity, len(span)
