"""Finds values and cues that were not placed. A question is better than a misreading."""

from collections.abc import Iterator

from radiomaster.reader.cues import HINGES
from radiomaster.reader.items import NOTHING, Doubt, Item, Place, Weight
from radiomaster.reader.loose_numbers import LooseNumbers
from radiomaster.reader.names import chunk_at, looks_coined
from radiomaster.reader.passage import Passage
from radiomaster.reader.resolution import Reading
from radiomaster.reader.stray_names import NAMED_BY
from radiomaster.reader.vocabulary import is_in_class, load_vocabulary
from radiophy.model import brief
from radiophy.registry import find_protocol

_LEVELS = {"gain_db", "attenuation_db", "power_dbm", "received_dbm", "max_power_dbm"}
_STANDS_FOR_A_VALUE = ("all", "first", "last", "any", "negation", "yes", "off", "versioned", "free")
_BEFORE_AN_OPERAND = (*set(HINGES) - {"under", "over", "between"}, "any")


class Examiner:
    def __init__(self, passage: Passage, reading: Reading) -> None:
        self.passage, self.reading, self.draft = passage, reading, reading.draft
        self.numbers = LooseNumbers(passage, reading)

    def doubts(self) -> Iterator[Doubt]:
        tests = (
            self._channel_count,
            self._value,
            self._arithmetic,
            self._sign,
            self._loose_choice,
            self._assignment,
            self._code,
            self._lost_carrier,
            self._lost_unit,
        )
        yield from filter(None, (test(item) for item in self.passage.items for test in tests))
        yield from filter(None, map(self._open_cue, self.passage.items))

    def _unexplained(self, item: Item) -> Doubt:
        words, context = self.passage.words(item), self.passage.context(item)
        where = f", in {brief(context)}" if context != words else ""
        beside = (self.passage.before(item), self.passage.after(item))
        label = next((self.passage.words(word) for word in beside if word.is_unknown), "")
        question = f"What does {brief(words)} set{where}? Name the setting, or leave it out."
        return Doubt(question, words, label=label, can_wait=item.dimension == "number")

    def _may_be_pointed_at(self, item: Item) -> bool:
        """By "use the same", if it is of a kind that no setting has yet."""
        role = load_vocabulary().defaults[None].get(item.dimension or "")
        return bool(role and self.passage.has("same") and not self.reading.settles(role.slot))

    def _says_nothing(self, item: Item) -> bool:
        """The room's humidity, a supply's voltage, the minutes until a demo."""
        passage, is_in_passing = self.passage, item.place is not Place.WISH
        match item.dimension:
            case "percent" if passage.before(item, "filler").text == "battery":
                return "service_data" in self.draft
            case "percent":
                is_a_reading = is_in_passing or item.told or passage.after(item).is_word
                return item.value == 100 or (not item.ordered and bool(is_a_reading or item.bound))
            case "seconds" if item.value >= 60 and not item.cue:
                return is_in_passing or not item.ordered or passage.before(item).text == "in"
            case "slots":
                return self.reading.settles("period_s") or not item.text.startswith("0x")
        return item.dimension in ("celsius", "volts") and not item.cue

    def _value(self, item: Item) -> Doubt | None:
        is_joined = self.passage.text[item.start - 1 : item.start] == "-"
        if item.spelled and is_joined and self.passage.before(item).is_unknown:
            return self._unexplained(item)  # The rest of a number that is spelled wrong.
        if item.role or item.used or not item.is_value or self._says_nothing(item):
            return None
        if item.dimension == "number" and self.numbers.is_of_something_else(item):
            return None
        is_a_remark = item.weight == Weight.ASIDE or (
            item.place is Place.REMARK and item.dimension != "number" and not item.bound
        )
        is_literal = item.dimension in ("hex", "mac") or self._may_be_pointed_at(item)
        is_aside = item.weight == Weight.HISTORY or (is_a_remark and not is_literal)
        # A power may be a limit, so it is passed over only where the level is stated.
        is_power = item.dimension in ("dbm", "dbw", "watts")
        is_an_output = item.dimension == "dbm" and self.passage.before(item, "and").text == "at"
        is_an_output = is_an_output and item.value >= 0
        is_a_reading = is_an_output or self.passage.clause_has(item, "displays")
        is_a_limit = self.passage.clause_has(
            item, "limiting", "harmful", "ceiling", "wish", "adverse"
        )
        is_power &= is_a_limit or not (item.told and is_a_reading)
        if (is_power and not _LEVELS & self.draft.values.keys()) or not (item.negated or is_aside):
            return self._unexplained(item)
        if item.dimension != "number":
            self.reading.background.append(self.passage.words(item))
        return None

    def _lost_carrier(self, item: Item) -> Doubt | None:
        """With no channel read, a channel's frequency is not left to mean anything else."""
        if not item.text.isdecimal() or item.place is Place.REMARK or item.negated:
            return None
        is_claimed = self.reading.settles("channels") or (item.cue and item.cue.is_cue)
        carriers_hz = find_protocol(self.reading.protocol).channels_hz.values()
        if is_claimed or len(item.text) != 4 or int(item.text) * 1e6 not in carriers_hz:
            return None
        if self.passage.before(item).is_a("label"):
            return None
        return Doubt(f"Is {item.text} the frequency? If so, write {item.text} MHz.", item.text)

    def _lost_unit(self, item: Item) -> Doubt | None:
        """After a count, as in "two times for second", a unit of time makes it a rate."""
        count = next(
            (each for each in self.passage.near(item, -1, 4) if each.slot == "count"), None
        )
        if item.text not in ("second", "sec", "minute") or not count or count.clause != item.clause:
            return None
        words = self.passage.words(count, item)
        return Doubt(f"Is {brief(words)} a rate? If so, write it as: 5 per second.", words)

    def _code(self, item: Item) -> Doubt | None:
        """An unknown word that starts with a digit is a value in a form that was not read."""
        is_read = item.dimension or item.sense.protocols or item.sense.markers or item.used
        is_read = is_read or item.told
        if is_read or not item.text[:1].isdigit() or item.weight <= Weight.ASIDE:
            return None
        before = self.passage.neighbour(item, -1, "and", "comma")
        is_labelled = before.is_unknown or before.is_a("label", "versioned", "equipment")
        is_labelled |= item.place is Place.REMARK or is_in_class(before.text, "noun")
        return None if is_labelled or before.dimension == "background" else self._unexplained(item)

    def _channel_count(self, item: Item) -> Doubt | None:
        """ "Three channels up" and "on two channels" must agree with what was read."""
        is_count = item.dimension == "number" and item.value <= 3 and not item.role
        cue = self.passage.neighbour(item, 1, "modifier")
        if not (is_count and _is_wanted(item) and cue.takes("channels")) or cue.used:
            return None
        found = len(self.draft.get("channels", self.draft.get("frequencies_hz", [0])))
        if found >= item.value and not self.passage.is_beside(cue, 1, "difference", "arithmetic"):
            return None
        words = self.passage.context(item)
        return Doubt(
            f"Which channels are meant by {brief(words)}? Give their numbers.", words, "channel"
        )

    def _operator_before(self, item: Item) -> Item:
        before = self.passage.before(item, *_BEFORE_AN_OPERAND)
        if before is item.cue:
            before = self.passage.before(before, "filler", "any")
        is_operator = before.is_a("arithmetic") or before.text == "twice"
        is_operator &= before.text != "after" or item.dimension == "number"
        is_free = not (before.used or before.role or item.bound or item.slot.endswith("loss_db"))
        is_free &= self.passage.before(before).text not in ("alternate", "hop", "cycle", "switch")
        return before if is_operator and is_free else NOTHING

    def _operator_after(self, item: Item) -> Item:
        """In "10 dB under 1 mW", "under" limits nothing."""
        after = self.passage.after(item)
        operand = self.passage.after(after, "article")
        is_a_step = item.dimension != "metres" and not (after.text == "over" and operand.is_word)
        is_a_step &= item.dimension in ("db", "seconds", "hertz") or not after.is_a("plain")
        is_free = not after.used or item.dimension == "db"
        is_a_preposition = operand.takes(
            "hex digits", "identifier", "text", "uuids"
        ) or operand.sets("driver")  # "Under UUID".
        is_operator = after.is_a("difference") and after is not item.cue and not is_a_preposition
        return after if is_operator and is_a_step and is_free else NOTHING

    def _arithmetic(self, item: Item) -> Doubt | None:
        """ "Twice the usual 100 TU" is not 100 TU."""
        is_a_figure = isinstance(item.value, float) and item.dimension != "metres"
        if not (item.role and is_a_figure and _is_wanted(item)):
            return None
        after = self.passage.after(item)
        factor = after if after.text in ("x", "time") else item if item.text == "twice" else NOTHING
        is_factor = self.passage.after(factor).is_a("article")
        operator = self._operator_before(item) or self._operator_after(item)
        if not (operator or is_factor):
            return None
        words = self.passage.words(operator, item)
        cue = item.cue.text if item.cue else ""
        return Doubt(f"Which value is meant by {brief(words)}? Give the value itself.", words, cue)

    def _sign(self, item: Item) -> Doubt | None:
        """In "gain - 20 dB" the dash may be a minus, unless other settings have one too."""
        dash = self.passage.neighbour(item, -1)
        if item.slot not in _LEVELS or dash.text != "-" or item.value < 0 or not item.cue:
            return None
        if sum(other.text == "-" for other in self.passage.items) > 1:
            return None
        words = self.passage.words(dash, item)
        question = f"Is {brief(words)} negative? Put the sign against the number, or leave it out."
        return Doubt(question, words, item.cue.text)

    def _loose_choice(self, item: Item) -> Doubt | None:
        """ "DSSS 5.5 short" names a choice, and not what it is a choice of."""
        follows_a_rate = self.passage.before(item).slot in ("bit_rate_bps", "mcs")
        if item.text != "short" or item.used or not follows_a_rate:
            return None
        return Doubt(
            "What is short: the preamble, or the guard interval?", self.passage.words(item), "short"
        )

    def _assigned(self, start: Item, sign: Item) -> list[Item]:
        values: list[Item] = []
        for item in self.passage.near(start, 1, 8):
            is_key = not item.dimension and self.passage.is_beside(item, 1, "assign")
            is_next_key = item.text == "--" or (values and sign.text == "=" and is_key)
            if item.is_a("stop", "comma") or is_next_key:
                break
            values.append(item)
        return values

    def _assignment(self, sign: Item) -> Doubt | None:
        """`key=value` is a setting, so its value must be understood."""
        is_flag = sign.text == "--"
        key = self.passage.neighbour(sign, 1 if is_flag else -1)
        is_open = not (key.is_a("remark", "equipment") or key.sense.terms or key.used)
        if not (sign.is_a("assign") and key and is_open) or key.weight < Weight.STATED:
            return None
        ends_a_title = sign.text == ":" and (key.told or self.passage.after(sign).told)
        if ends_a_title or (sign.text == ":" and not (key.is_a("key") or key.is_cue)):
            return None
        values = self._assigned(key if is_flag else sign, sign)
        first = values[0] if values else NOTHING
        is_a_code = first.is_word and looks_coined(chunk_at(self.passage.text, first.start))
        if is_a_code and key.is_unknown and NAMED_BY & self.draft.values.keys():
            return None  # "testcase=TC_017", where the name is another.
        has_only_its_unit = first.role and not first.cue
        is_guessed = has_only_its_unit and first.dimension in ("number", "db", "seconds")
        if not (key.is_unknown and (is_guessed or not values)) and (
            not values or any(map(_is_understood, values))
        ):
            return None
        words = self.passage.words(sign, key, first)
        return Doubt(
            f"What does {brief(words)} mean? It is not a setting or a value known here.", words
        )

    def _is_left_free(self, cue: Item) -> bool:
        """ "Any channel" is free, and "any faster rate" is not."""
        sentence = self.passage.sentence_around(cue)
        qualifiers = ("most", "least", "arithmetic", "comparative", "middle", "first", "last")
        is_open = self.passage.before(cue).text == "whichever" and not self.passage.after(cue)
        is_qualified = not is_open and any(
            item.is_a(*qualifiers) and not item.used for item in sentence
        )
        verb = self.passage.after(cue, "copula")
        is_a_complaint = verb.is_a("lament") or verb.text in (
            "doesnt",
            "isnt",
        )  # "The SNR is poor."
        beside = (*self.passage.near(cue, -1, 4), *self.passage.near(cue, 1, 4))
        is_any = any(item.is_a("any") and item.clause == cue.clause for item in beside)
        is_free = (is_any or any(item.is_a("free") for item in sentence)) and not is_qualified
        return is_free or is_a_complaint or any(item.is_a("sensible") for item in sentence)

    def _is_a_mere_word(self, cue: Item) -> bool:
        """As in "the cadence sensor", "it is connected", and "sent by the B210"."""
        passage = self.passage
        is_a_state = (
            cue.takes("word") and passage.before(cue).text in ("is", "are", "be") and not cue.wished
        )
        has_an_address = any(i.dimension in ("mac", "hex") and not i.role for i in passage.items)
        is_a_verb = cue.takes("mac") and cue.text.endswith((" by", " from", " to"))
        return is_a_state or (is_a_verb and not has_an_address) or passage.qualifies_a_thing(cue)

    def _open_cue(self, cue: Item) -> Doubt | None:
        """A setting was brought up, and nothing gave it a value."""
        passage = self.passage
        is_a_remark = (cue.weight < Weight.STATED or cue.told) and cue.place is Place.REMARK
        is_aside = is_a_remark or cue.of_others or cue.weight == Weight.HISTORY
        if not cue.is_cue or cue.used or cue.negated or is_aside or self._is_a_mere_word(cue):
            return None
        roles = [
            role
            for role in cue.sense.roles_in(passage.protocol)
            if role.protocol in (None, passage.protocol) and not role.options.get("weak")
        ]
        needs_value = any(role.slot in load_vocabulary().families for role in roles)
        if cue.is_a("ordinary"):
            needs_value &= any(role.options.get("needed with", "") in self.draft for role in roles)
        is_settled = any(self.reading.settles(role.slot) for role in roles)
        if not needs_value or is_settled or self._is_left_free(cue):
            return None
        words = passage.words(cue)
        return Doubt(
            f"Which {words} is meant by {brief(passage.context(cue))}? Give its value, "
            "or say that any will do.",
            words,
            words,
            can_wait=True,
        )


def _is_wanted(item: Item) -> bool:
    return item.weight > Weight.ASIDE and not item.negated


def _is_understood(item: Item) -> bool:
    is_read = item.role or item.sense.terms or item.used or item.dimension == "background"
    return bool(is_read) or item.is_a(*_STANDS_FOR_A_VALUE)
