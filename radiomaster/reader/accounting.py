"""Accounts for every word of a wish. One that nothing explains is asked about.

The words that can change a value are not a closed list, so this lists the others: a word passes
only if it was read, is grammar, or is an everyday word that says nothing about a signal.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from radiomaster.reader.items import NOTHING, Doubt, Item, Place, Weight
from radiomaster.reader.passage import Passage
from radiomaster.reader.resolution import Reading
from radiomaster.reader.scope import is_correction
from radiomaster.reader.unknown_words import UnknownWords
from radiophy.model import brief

_EXTREMES = ("most", "least")
_PUNCTUATION = ("comma", "stop", "assign", "separator", "open", "close")


class Accountant:
    def __init__(self, passage: Passage, reading: Reading) -> None:
        self.passage, self.reading = passage, reading
        self.unknown = UnknownWords(passage, reading)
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
        for test in (self._denial, self._addition, self._operator, self._hint, self.unknown.doubt):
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
        is_a_plea = mark.text in ("make it", "make that") and passage.after(mark).text in (
            "",
            "happen",
            "so",
            "work",
        )
        if not is_correction(passage, mark) or mark.is_a("ordinary") or is_a_plea:
            return None
        if passage.after(mark).text == "for" or not any(
            map(self._was_read, passage.near(mark, -1, 6))
        ):
            return None
        if (
            mark.text == "; no"
            and passage.after(mark).is_word
            and not passage.after(mark).is_a("pronoun", "request")
        ):
            return None  # "; no amplifier".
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
        """ "3 times every 2 s" may be a rate, and "0xAA repeated 16 times" repeat the byte."""
        times = self.passage.after(count)
        is_a_rate = times.text == "time" and self.passage.after(times).is_a("each")
        if count.slot == "count" and count.value > 1 and is_a_rate:
            words = self.passage.context(times)
            return Doubt(
                f"Is {brief(words)} a rate, or a count and a period? Give the period.", words
            )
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
        is_cut_short &= word.text not in ("no", "neither") and not any(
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
        texts = [each.value for each in passage.near(item, -1, 4) if each.dimension == "text"]
        is_so_already = any(
            text.islower()
            if "lower" in item.text
            else text.isupper() and re.search("cap|upper", item.text)
            for text in texts
        )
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
                or (item.text.startswith("as ") and self.reading.settles("gain_db"))
                or passage.qualifies_a_thing(item)
                or any(other.role for other in passage.clause_of(item))
                or (
                    item.text.startswith("as ")
                    and not item.ordered
                    and passage.after(item).is_a("pronoun")
                )
            )
            return None if is_explained else self._which_value(item)
        if item.is_a("second", "third") and (
            passage.after(item).is_value or passage.after(item).is_a("equipment")
        ):
            return None  # It counts the members of a list.
        beside = (passage.before(item, "filler"), passage.after(item, "filler", "modifier"))
        if beside[0].dimension == "metres" or (
            item.text == "another" and beside[1].slot == "loss_db"
        ):
            return None  # A height, or one more attenuator.
        if (
            item.text in ("more", "less")
            and beside[1].is_cue
            and any(self.reading.settles(role.slot) for role in beside[1].sense.roles)
        ):
            return None  # "More power: gain 70."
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
        is_waived = (
            self.passage.before(item).is_a("possessive")
            or self.passage.clause_has(item, "retuning")
            or (
                item.weight < Weight.STATED
                or item.told
                or self.passage.qualifies_a_thing(item)
                or self.passage.clause_has(item, "free")
            )
        )
        return None if is_waived else self._which_value(item)
