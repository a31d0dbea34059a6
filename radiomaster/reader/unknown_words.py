"""Asks about a word of a wish that is not known, where it may be content or describe the signal."""

import re

from radiomaster.reader.items import Doubt, Item, Weight
from radiomaster.reader.names import chunk_at, looks_coined
from radiomaster.reader.passage import Passage
from radiomaster.reader.resolution import Reading
from radiomaster.reader.spelling import is_everyday
from radiomaster.reader.stray_names import NAMED_BY, has_room_for_a_name
from radiomaster.reader.syntax import written
from radiomaster.reader.vocabulary import is_in_class, load_vocabulary
from radiophy.model import brief

_CONTENT = {*NAMED_BY, "payload", "bytes", "switch"}
_SHORT_NOTE = 20
"""In a longer one, a word by itself is a greeting or a farewell."""


def _is_open_noun(item: Item, protocol: str | None) -> bool:
    """A part of the signal that no value was given for."""
    is_a_noun = not item.is_a("ordinary", "preposition", "packet") and " " not in item.text
    roles = [role for role in item.sense.roles if role.protocol in (None, protocol)]
    needs_value = any(role.slot in load_vocabulary().families for role in roles)
    return (item.is_a("part") or (item.is_cue and is_a_noun and needs_value)) and not item.used


class UnknownWords:
    def __init__(self, passage: Passage, reading: Reading) -> None:
        self.passage = passage
        carries_text = has_room_for_a_name(reading) or reading.draft.get("frame", "data") == "data"
        self.lacks_content = carries_text and not _CONTENT & reading.draft.values.keys()

    def doubt(self, item: Item) -> Doubt | None:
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
            and not passage.before(before).is_unknown  # "Cope with".
            and not (after.is_setting or after.is_a("relative"))
        )
        is_adverb = word.text.endswith("ly") and before.is_word and not before.is_a("turn")
        is_linked = subject is not passage.before(word)  # Else they are one compound noun.
        is_adjective = any(
            _is_open_noun(other, passage.protocol) or (other.is_a("packet") and is_participle)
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
        is_alone = not passage.before(item).is_word and passage.is_beside(item, 1, "comma", "stop")
        is_a_greeting = is_alone and item in passage.items[:3] and word[1:].islower()
        is_last = not passage.neighbour(item, 1, "stop") or passage.neighbour(item, 1).text in ".!"
        is_a_farewell = passage.is_beside(item, -1, "stop", "comma") and (
            is_last or (is_alone and item in passage.items[-4:])
        )
        is_a_letter = passage.items[0].is_a("personal") or len(passage.items) > _SHORT_NOTE
        if is_a_letter and (is_a_greeting or is_a_farewell):
            return False
        is_acronym = "=" in word or re.fullmatch(
            r"[kMG]Hz|[A-Z]{2,5}s?|[A-Za-z]{1,4}-?\d{3,}\w*", word
        )
        describes_a_thing = after.is_a("equipment", "label", "foreign") or before.is_a("label")
        is_a_topic = before.is_a("preposition") and before.text not in ("for", "as", "with")
        is_a_topic |= before.text in ("is", "are")
        is_a_topic |= (
            (before.is_a("open") and item.text.endswith("ed"))
            or before.is_a("negation")
            or item.text.endswith("ing")
            or before.spelled
            or (before.dimension == "number" and not before.role)
            or before.is_a("determiner")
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
