"""Tells a number that counts or labels things from one that may be a setting that was not read."""

from radiomaster.reader.items import Item, Place, Weight
from radiomaster.reader.labels import YEARS
from radiomaster.reader.passage import Passage
from radiomaster.reader.resolution import Reading
from radiomaster.reader.spelling import is_everyday, resembles_a_setting
from radiomaster.reader.syntax import written
from radiomaster.reader.vocabulary import is_in_class, load_vocabulary
from radiophy.registry import find_protocol


class LooseNumbers:
    def __init__(self, passage: Passage, reading: Reading) -> None:
        self.passage, self.reading = passage, reading

    def _could_be_the_channel(self, number: Item) -> bool:
        is_channel = number.value in find_protocol(self.reading.protocol).channels_hz
        is_tuned = not self.reading.draft.values.keys().isdisjoint(
            load_vocabulary().families["channels"]
        )
        is_a_rival = number.told and any(
            item.slot == "channels" and item.told and item.clause == number.clause
            for item in self.passage.near(number, -1, 5)
        )  # "One says 39 and the other 37."
        return is_channel and not number.spelled and (is_a_rival or not is_tuned)

    def _is_a_label(self, number: Item, before: Item) -> bool:
        """As in "exhibit 512". An unknown word may also be a slip for a setting's name."""
        if before.is_unknown:
            word = written(self.passage, before)[0]
            if is_in_class(word, "noun"):
                return True
            is_a_slip = resembles_a_setting(word) or self._could_be_the_channel(number)
            is_a_name = not self.passage.words(before).islower()
            return not is_a_slip and (is_a_name or number.place is not Place.WISH)
        link = self.passage.before(before)  # "Step 9 of 23", and "1 packet in 50".
        is_a_total = (before.text == "of" and link.dimension in ("background", "number")) or (
            before.text == "in" and link.is_a("packet") and self.passage.before(link).value == 1
        )
        is_noun = is_in_class(before.text.rpartition(" ")[2], "noun") and (
            before.is_a("ordinary") or before.sets("setup")
        )
        return is_noun or is_a_total or before.is_a("equipment") or before.dimension == "background"

    def _counts_things(self, number: Item, after: Item) -> bool:
        """As in "12 gateways"."""
        if number.place is not Place.WISH:
            is_a_noun = after.is_word and not after.is_a("and", "or")
            return number.spelled or is_a_noun or not self._could_be_the_channel(number)
        if number.spelled and (number.value == 1 or self.passage.before(number).is_a("article")):
            return True  # "One" is mostly a pronoun.
        noun = self.passage.after(number, "modifier")
        is_plural = written(self.passage, noun)[-1].endswith("s")
        if noun.is_a("packet") or self.passage.after(after).is_a("pronoun"):
            return False  # "Twenty frames" and "twenty of them" are a count that was not read.
        is_a_thing = after.is_a("equipment", "label", "foreign", "of")
        is_a_word = after.is_unknown or after.is_a("ordinary") or bool(after.sense.protocols)
        is_a_thing |= is_a_word and not self._could_be_the_channel(number)
        is_a_span = number.bound or self.passage.before(number).text == "to"
        return bool(is_plural or is_a_thing or is_a_span) and not after.is_a("relation", "plain")

    def _is_in_plain_english(self, number: Item, before: Item, after: Item) -> bool:
        """As in "quote 5521 is approved": no word of ours is beside it, and no channel is open."""
        beside = [item for item in (before, after) if item.is_word]
        is_ours = any(
            item.is_cue
            or item.is_setting
            or item.is_a("packet", "correction", "relation", "pronoun")
            for item in (*beside, self.passage.after(after))
            if not item.is_a("preposition")
        )
        is_english = all(is_everyday(written(self.passage, item)[0]) for item in beside)
        is_pointed_at = before.is_a("pointer", "copula", "wish", "request", "negation")
        is_spare = not (is_ours or is_pointed_at or self._could_be_the_channel(number))
        return bool(beside) and is_english and is_spare and not number.ordered

    def _may_be_a_field(self, number: Item, after: Item) -> bool:
        """A frame that follows no standard has fields with no end of names."""
        protocol = find_protocol(self.reading.protocol)
        if protocol.channels_hz or number.told or number.place is not Place.WISH:
            return False
        counts_its_parts = number.value > 1 and protocol.name in after.sense.protocols
        return bool(counts_its_parts or (number.value > 255 and not after.is_word))

    def _may_have_a_cue(self, number: Item, after: Item) -> bool:
        """ "Gain he said 50", and "on the three", while that setting has no value."""
        if number.weight == Weight.HISTORY or number.of_others or after.is_unknown:
            return False
        is_a_set = (
            number.spelled
            and not after.is_word
            and number.value == len(find_protocol(self.reading.protocol).usual_channels)
        )
        cues = [item for item in self.passage.near(number, -1, 4) if item.clause == number.clause]
        slots = [
            role.slot
            for cue in cues
            if cue.is_cue and not (cue.used or cue.is_a("ordinary") or number.spelled)
            for role in cue.sense.roles_in(self.reading.protocol)
            if role.takes in ("db", "channels", "integer")
        ]
        slots += ["channels"] * is_a_set
        slots += [
            role.slot
            for cue in self.passage.near(number, -1)
            for role in cue.sense.roles_in(self.reading.protocol)
            if role.options.get("needed with", "") in self.reading.draft and not number.spelled
        ]
        return any(not self.reading.settles(slot) for slot in slots)

    def is_of_something_else(self, number: Item) -> bool:
        before, after = self.passage.before(number), self.passage.after(number)
        is_an_echo = any(other.role and other.value == number.value for other in self.passage.items)
        if is_an_echo and number.value > 3 and not before.is_a("pointer"):
            return True  # "Marker 65, so minor 65."
        if self._may_be_a_field(number, after) or self._may_have_a_cue(number, after):
            return False
        if number.value < 0 or before.text in ("by", "x", "times", "every"):
            return False
        is_a_time = (
            before.text == "at"
            and not after
            and number.value in range(1, 13)
            and not number.ordered
        )
        is_a_time &= not any(
            item.is_setting for item in self.passage.clause_of(number) if item is not number
        )
        if (
            before.text in ("other", "next") or after.text == "more" or is_a_time
        ) and not self._could_be_the_channel(number):
            return True
        is_an_attribute = before.is_a("determiner") and after.is_word and not after.is_cue
        if number.value in YEARS or (is_an_attribute and not after.is_a("packet", "and", "or")):
            return True
        is_a_subject = written(self.passage, after)[0] in ("have", "are", "were", "had", "of")
        is_a_numeral = before.text == "number" or (is_a_subject and not number.spelled)
        if self._is_a_label(number, before) or (
            is_a_numeral and not self._could_be_the_channel(number)
        ):
            return True
        if self._is_in_plain_english(number, before, after):
            return True
        is_a_rate = any(other.text == "per" for other in self.passage.near(number, 1, 4))
        is_whole = number.value == int(number.value) and number.value < 1e6
        return (
            is_whole
            and (number.text == "one" or not is_a_rate)
            and self._counts_things(number, after)
        )
