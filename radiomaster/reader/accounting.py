"""Accounts for every word of a wish. One that nothing explains is asked about.

The words that can change a value are not a closed list, so this lists the others: a word passes
only if it was read, is grammar, or is an everyday word that says nothing about a signal.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from radiomaster.reader.items import NOTHING, Doubt, Item, Place, Weight
from radiomaster.reader.names import chunk_at, looks_coined
from radiomaster.reader.passage import Passage
from radiomaster.reader.resolution import Reading
from radiomaster.reader.scope import is_correction
from radiomaster.reader.spelling import is_everyday
from radiomaster.reader.stray_names import NAMED_BY, has_room_for_a_name
from radiomaster.reader.syntax import written
from radiomaster.reader.vocabulary import is_in_class, load_vocabulary
from radiophy.model import brief

_CONTENT = {*NAMED_BY, "payload", "bytes", "switch"}
_SHORT_NOTE = 20
"""In a longer one, a word by itself at the end is a farewell."""
_EXTREMES = ("most", "least")
_PUNCTUATION = ("comma", "stop", "assign", "separator", "open", "close")


def _is_open_noun(item: Item) -> bool:
    """A part of the signal that no value was given for."""
    is_a_noun = not item.is_a("ordinary", "preposition", "packet") and " " not in item.text
    needs_value = any(role.slot in load_vocabulary().families for role in item.sense.roles)
    return (item.is_a("part") or (item.is_cue and is_a_noun and needs_value)) and not item.used


class Accountant:
    def __init__(self, passage: Passage, reading: Reading) -> None:
        self.passage, self.reading = passage, reading
        carries_text = has_room_for_a_name(reading) or reading.draft.get("frame", "data") == "data"
        self.lacks_content = carries_text and not _CONTENT & reading.draft.values.keys()
        self.has_a_rank = any(map(self._was_ranked, passage.items))

    def doubts(self) -> Iterator[Doubt]:
        words = [item for item in self.passage.items if not (item.dimension or item.used)]
        yield from filter(None, map(self._correction, words))
        for check in (self._loose_limit, self._repetition, self._text_as_hex):
            yield from filter(None, map(check, self.passage.items))
        if self.passage.has("same"):  # A remark then describes the signal too.
            remarks = (item for item in words if item.place is Place.REMARK and item.is_a("scales"))
            yield from map(self._which_value, remarks)
        wishes = [item for item in words if item.place is Place.WISH and item.is_word]
        for test in (self._denial, self._addition, self._operator, self._hint, self._unknown):
            yield from (replace(each, can_wait=True) for each in map(test, wishes) if each)

    def _was_read(self, item: Item) -> bool:
        return bool(item.role or item.used or item.sense.terms.get(self.passage.protocol)) or any(
            item.sense.terms.get(None, {})
        )

    def _which_value(self, item: Item) -> Doubt:
        words = self.passage.context(item)
        return Doubt(f"Which value is meant by {brief(words)}? Give the value itself.", words)

    def _correction(self, mark: Item) -> Doubt | None:
        """After a setting, "no wait" must be followed by what takes its place."""
        passage = self.passage
        is_idle = not any(map(self._was_read, passage.clause_of(mark)))
        if mark.is_a("instead") and is_idle and self.reading.background:
            words = passage.context(mark)
            return Doubt(f"What does {brief(words)} change? Name the setting and its value.", words)
        is_a_plea = mark.text == "make it" and not passage.after(mark)
        if not is_correction(passage, mark) or mark.is_a("ordinary") or is_a_plea:
            return None
        if passage.after(mark).text == "for" or not any(
            map(self._was_read, passage.near(mark, -1, 6))
        ):
            return None
        if mark.text in ("wait", "sorry") and passage.after(mark).is_a("possessive"):
            return None
        first = passage.neighbour(mark, 1, *_PUNCTUATION, "correction", "interjection", "negation")
        is_remark = first.place is Place.REMARK or first.is_a("pronoun", "preposition", "anaphor")
        is_remark |= passage.clause_has(first, "ruled out") if first else False
        following = [
            item for item in passage.near(mark, 1) if item.clause - first.clause in (0, is_remark)
        ]
        is_told_later = any(
            each.role and each.sentence == first.sentence for each in passage.near(mark, 1)
        )
        if is_told_later or any(map(self._was_read, following)) or (is_remark and following[3:]):
            return None
        words = passage.words(mark, *following[:4]).strip()
        return Doubt(f"What does {brief(words)} change? Name the setting and its value.", words)

    def _loose_limit(self, power: Item) -> Doubt | None:
        """A power beside a word of limits, which was not tied to it, may be a limit."""
        if power.slot not in ("power_dbm", "eirp_dbm", "received_dbm") or power.bound:
            return None
        around = (*self.passage.near(power, -1, 5), *self.passage.near(power, 1, 5))
        for word in around:
            is_loose = word.is_a("limiting", "harmful") and not word.used
            if is_loose and word.clause == power.clause:
                words = self.passage.words(power)
                question = f"Is {words} the power, or a limit on it? Write 'exactly' or 'at most'."
                return Doubt(question, words)
        return None

    def _repetition(self, count: Item) -> Doubt | None:
        """ "0xAA repeated 16 times" may repeat the byte or the packet."""
        repeated = self.passage.before(count)
        follows_bytes = self.passage.before(repeated).dimension == "hex"
        if count.slot != "count" or not (follows_bytes and repeated.text.startswith("repeat")):
            return None
        words = self.passage.words(repeated, count)
        return Doubt(f"Is it the bytes or the packet that is {brief(words)} times?", words)

    def _text_as_hex(self, value: Item) -> Doubt | None:
        """ "DEADBEEF as ASCII" was read as hex before its last words were seen."""
        is_hex = value.slot == "payload" and re.fullmatch(r"(?:[0-9a-f]{2})+", value.text.lower())
        is_text = value.role and value.role.takes == "text bytes"
        if is_text or not (is_hex and self.passage.after(value, "filler").is_a("as text")):
            return None
        words = self.passage.words(value)
        return Doubt(f"Is {brief(words)} text or hex? Put 'text' before it, or 0x.", words)

    def _denial(self, word: Item) -> Doubt | None:
        """ "This one must not be" and "all but the middle one" deny something that was not read."""
        passage = self.passage
        rest = passage.after(word, "filler")
        last = passage.clause_of(word)[-1]
        is_cut_short = not rest and passage.before(word).is_word and last.text in (word.text, "be")
        is_cut_short &= word.text != "no" and not any(
            item.text in ("if", "which", "you") or item.slot == "distance_m"
            for item in passage.clause_of(word)
        )
        is_cut_short &= not passage.before(word).is_cue
        denies_a_rank = rest.is_a("first", "last", "middle") and not rest.used
        denies_a_rank &= len(self.reading.draft.get("channels", ())) != 2
        is_doubled = rest.is_a("negation") and passage.after(rest).negated
        if not word.is_a("negation") or not (is_cut_short or denies_a_rank or is_doubled):
            return None
        words = passage.context(word)
        return Doubt(f"What does {brief(words)} rule out? Say what you want instead.", words)

    def _addition(self, link: Item) -> Doubt | None:
        """ "SSID Lab with a trailing space" adds to a name, unless another setting follows."""
        passage = self.passage
        is_literal = passage.neighbour(link, -1).dimension in ("text", "hex")
        if link.text not in ("with", "plus", "but") or not is_literal:
            return None
        rest = [item for item in passage.near(link, 1, 6) if item.clause == link.clause]
        is_explained = any(
            self._was_read(item) or item.is_a("ordinary", "any", "equipment") for item in rest[1:]
        )
        is_explained |= any(item.is_a("ruled out", "copula") for item in rest)  # A statement.
        if is_explained or not rest[1:] or self._was_read(rest[0]):
            return None
        words = passage.words(link, *rest)
        return Doubt(f"Does {brief(words)} change the text? Write it out in full.", words)

    def _operator(self, item: Item) -> Doubt | None:
        """A word that works on a value, and was given none: "halve", "faster", "in capitals"."""
        passage = self.passage
        if self._was_read(item) or item.weight <= Weight.ASIDE or item.told:
            return None
        text = passage.before(item)
        is_so_already = "capital" in item.text and text.dimension == "text" and text.value.isupper()
        following = next((each for each in passage.near(item, 1, 4) if each.is_value), NOTHING)
        is_another_field = item.text == "followed by" and following.role is not None
        if is_so_already or is_another_field:
            return None
        is_spelled_out = passage.after(item, "pronoun").text == "to" and any(
            other.role for other in passage.near(item, 1, 3)
        )  # "Double it to 40 MS/s."
        if is_spelled_out or any(other.is_a("negation") for other in passage.near(item, -1, 2)):
            return None
        if item.text == "mandatory" and self._was_ranked(passage.after(item)):
            return None
        if item.is_a("reworks", "scales"):
            return self._which_value(item)
        if item.is_a(*_EXTREMES) and not item.is_a("ordinary"):
            is_explained = (
                self.has_a_rank
                or passage.qualifies_a_thing(item)
                or any(other.role for other in passage.clause_of(item))
            )
            return None if is_explained else self._which_value(item)
        if item.is_a("second", "third") and (
            passage.after(item).is_value or passage.after(item).is_a("equipment")
        ):
            return None  # It counts the members of a list.
        beside = (passage.before(item, "filler"), passage.after(item, "filler", "modifier"))
        is_by_a_setting = any(
            other.is_cue or other.role or self._was_ranked(other) or other.is_a("part")
            for other in beside
        )
        return self._which_value(item) if item.is_a("relation") and is_by_a_setting else None

    def _was_ranked(self, item: Item) -> bool:
        terms = item.sense.terms.get(self.passage.protocol, item.sense.terms.get(None, {}))
        is_rank = item.is_a(*_EXTREMES, "first", "last", "outer", "all") and item.used
        return is_rank or bool({"rate_choice", "level"} & terms.keys())

    def _hint(self, item: Item) -> Doubt | None:
        """ "Make it quiet" needs a level from somewhere in the request."""
        hints = item.sense.hints
        slots = hints.get(self.passage.protocol, hints.get(None))
        if not slots or slots & self.reading.said or self._was_read(item):
            return None
        is_waived = self.passage.before(item).is_a("possessive") or (
            item.weight < Weight.STATED
            or item.told
            or self.passage.qualifies_a_thing(item)
            or self.passage.clause_has(item, "free")
        )
        return None if is_waived else self._which_value(item)

    def _unknown(self, item: Item) -> Doubt | None:
        passage = self.passage
        if item.told:
            return None
        word = chunk_at(passage.text, item.start)
        if self._could_be_content(item, word):
            question = (
                f"Should the signal carry {brief(word)}? Write it in quotes as a name or a "
                "payload, or leave it out."
            )
            return Doubt(question, word, "named")
        is_shorthand = re.fullmatch(r"[a-z]{1,4}\d{1,4}", word) and item.is_unknown
        if is_shorthand and not passage.before(item).is_a("label", "versioned", "determiner"):
            return Doubt(f"What does {brief(word)} set? Name the setting, or leave it out.", word)
        is_explained = not item.is_unknown or item.sense.hints or is_everyday(item.text)
        if is_explained or self._is_proper_noun(item, word) or not self._describes_signal(item):
            return None
        words = passage.words(item)
        return Doubt(
            f"What does {brief(words)} ask for, in {brief(passage.context(item))}? "
            "Give it as a setting, or leave it out.",
            words,
        )

    def _is_proper_noun(self, item: Item, word: str) -> bool:
        opens_sentence = not self.passage.neighbour(item, -1) or self.passage.is_beside(
            item, -1, "stop"
        )
        is_capitalised = word[:1].isupper() and (word.isupper() or not opens_sentence)
        return looks_coined(word) or is_capitalised

    def _describes_signal(self, word: Item) -> bool:
        """Whether an unknown word stands where it would say what the signal is like."""
        passage = self.passage
        before, after = passage.before(word, "article"), passage.after(word)
        is_an_owner = re.search("['’]s$", passage.words(word))
        if len(word.text) < 3 or is_an_owner or before.is_a("negation") or after.is_a("assign"):
            return False  # What is not known is not done; and a key is judged by its value.
        subject = passage.before(word, "copula", "wish", "modifier")
        is_participle = word.text.endswith(("ed", "en"))
        is_predicate = subject.text in ("it", "them") and word.ordered and word.text[-1] != "s"
        is_predicate |= subject.dimension in ("text", "hex")
        has_object = passage.after(word, "particle").text in ("the", "that", "its", "it")
        noun = passage.after(word, "modifier", *("article", "particle") * has_object)
        is_feature = (
            before.text == "with"
            and passage.before(word).text != "the"
            and not (after.is_setting or after.is_a("relative"))
        )
        is_adverb = word.text.endswith("ly") and before.is_word and not before.is_a("turn")
        is_linked = subject is not passage.before(word)  # Else they are one compound noun.
        is_adjective = any(
            _is_open_noun(other) or (other.is_a("packet") and is_participle)
            for other in (noun, *[subject] * is_linked)
        )
        return is_predicate or is_feature or is_adverb or is_adjective

    def _could_be_content(self, item: Item, word: str) -> bool:
        """A name or a payload with no quotes and no cue, or more of one that has them."""
        passage = self.passage
        before, after = passage.neighbour(item, -1), passage.after(item)
        is_part_of_a_word = passage.text[item.start - 1 : item.start].strip(" \n:=(/")
        is_free = item.is_unknown and not item.sense.hints and item.weight == Weight.STATED
        if not is_free or is_part_of_a_word:
            return False
        is_small_word = is_in_class(written(passage, item)[0], "other", "auxiliary")
        is_odd = not is_everyday(item.text)
        is_name_shaped = self._is_proper_noun(item, word) and not is_small_word
        if (
            passage.neighbour(item, -1, "and", "or", "of", "stop", "comma", "turn").dimension
            == "text"
        ):
            is_listed = before.is_a("and", "or", "of", "turn") or (is_odd and not after)
            if is_name_shaped and is_listed:
                return True
        if not self.lacks_content or is_small_word:
            return False
        is_signed = passage.is_beside(item, -1, "stop") and not passage.neighbour(item, 1, "stop")
        is_greeted = item in passage.items[:3] and passage.is_beside(item, 1, "comma", "stop")
        if is_greeted and not passage.before(item).is_setting and word[1:].islower():
            return False
        is_signed |= passage.is_beside(item, -1, "stop") and passage.neighbour(item, 1).text in (
            ".",
            "!",
        )
        if is_signed and (passage.items[0].is_a("personal") or len(passage.items) > _SHORT_NOTE):
            return False
        is_acronym = re.fullmatch(r"[A-Z]{2,5}s?|[A-Za-z]{1,4}-?\d{3,}\w*", word)
        describes_a_thing = after.is_a("equipment", "label", "foreign") or before.is_a("label")
        is_a_topic = before.is_a("preposition") and before.text not in ("for", "as", "with")
        is_a_topic |= before.is_a("copula") and passage.before(before).used
        is_a_topic |= (
            before.is_a("negation")
            or item.text.endswith("ing")
            or before.spelled
            or before.is_unknown
        )
        is_name_shaped &= not (
            before.is_a("copula") or (after.dimension == "number" and before.is_a("open"))
        )
        if is_name_shaped or (is_odd and not after and not is_a_topic):
            is_a_brand = not is_odd and before.is_a("determiner", "preposition")
            return not (is_acronym or describes_a_thing or is_a_brand or before.is_a("possessive"))
        is_bare_noun = is_in_class(item.text, "noun") and not (
            is_in_class(item.text, "verb") or before.spelled
        )
        return is_bare_noun and not after and (before.is_value or before.is_a("packet"))
