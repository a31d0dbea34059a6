"""Brings a word to the form in which the vocabulary has it."""

import re
import unicodedata
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from radiomaster.reader.vocabulary import load_vocabulary


@cache
def _telling_words() -> list[str]:
    """Only words that name a setting or a unit are worth mending a slip for."""
    vocabulary = load_vocabulary()
    # A slip must never be mended into a word that lifts the band rules.
    lifting = {
        word
        for phrase, sense in vocabulary.senses.items()
        if sense.terms.get(None, {}).keys() & {"setup", "licensed"}
        for word in phrase
    }
    phrases = [
        phrase
        for phrase, sense in vocabulary.senses.items()
        if sense.protocols or "packet" in sense.markers
    ]
    return sorted(
        {
            word
            for phrase in (*phrases, *vocabulary.units)
            for word in phrase
            if len(word) >= 4 and word.isalpha() and word not in lifting
        }
    )


def _is_slip(word: str, known: str) -> bool:
    """Short words are each other's neighbours, so few kinds of slip are allowed in them."""
    is_another_form = word[:-1] == known[:-1] and {word[-1], known[-1]} <= set("rds")
    if known[0] != word[0] or is_another_form:
        return False
    is_swap, is_doubling = (
        sorted(known) == sorted(word),
        len(word) > len(known) and set(word) == set(known),
    )
    is_swap |= len(word) > 5 and set(word) == set(known) and len(word) == len(known)
    drops_a_vowel = re.sub(r"\B[aeiou]", "", word) == re.sub(r"\B[aeiou]", "", known)
    is_omission = len(known) > len(word) >= 5 - drops_a_vowel and (
        not known.startswith(word) or known[-1] == word[-1]
    )
    return (
        is_swap
        or (is_doubling and len(word) >= 5)
        or is_omission
        or (len(word) > 6 and not word.startswith(known))
    )


def _is_spelled_right(word: str) -> bool:
    return bool(load_vocabulary().classes_of(word))


def is_everyday(word: str) -> bool:
    """Whether it is a word that says nothing about a signal, perhaps with two letters swapped."""
    swaps = (word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(1, len(word[:20]) - 1))
    roots = (word.removesuffix(ending) for ending in ("r", "er", "st", "est"))
    return any(map(_is_spelled_right, (word, *roots, *swaps)))


@lru_cache(maxsize=4096)
def known_form(word: str) -> str:
    """The word in lower case; or its singular; or the known word that is one slip away."""
    words = load_vocabulary().words
    word = word.lower().replace("μ", "µ").replace("’", "'")
    word = word if word == "i'll" else word.removesuffix("'ll")
    word = (word if word in ("that's", "there's") else word.removesuffix("'s")).replace("'", "")
    if word in words:
        return word
    plain = unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode()
    if plain != word and len(plain) == len(word) > 4 and known_form(plain) in words:
        return known_form(plain)  # "Préambule."
    if len(word) > 2 and word.endswith("s") and word[:-1] in words:
        return word[:-1]
    if len(word) < 4 or not word.isalpha() or _is_spelled_right(word):
        return word
    for form in dict.fromkeys((word, word.removesuffix("s"))):
        near = process.extract(
            form, _telling_words(), scorer=OSA.distance, score_cutoff=1 + (len(form) > 9), limit=3
        )
        if mended := next((known for known, _, _ in near if _is_slip(form, known)), None):
            return mended
    return word


def resembles_a_setting(word: str) -> bool:
    """Too little like a known word to be mended, and too like one to be passed over."""
    return (
        len(word) >= 3
        and process.extractOne(word, _telling_words(), scorer=OSA.distance, score_cutoff=1)
        is not None
    )
