"""Settles each setting on one value, or asks which is meant."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile
from typing import Any

from radiomaster.reader.items import Doubt, Item, Mention, Place, Weight
from radiomaster.reader.passage import Passage
from radiomaster.reader.scope import is_correction
from radiomaster.reader.vocabulary import load_vocabulary
from radiophy.draft import Draft
from radiophy.errors import Question
from radiophy.model import brief
from radiophy.registry import find_protocol

_OPPOSITES = {
    "short": "long",
    "long": "short",
    "ofdm": "dsss",
    "dsss": "ofdm",
    "public": "random",
    "random": "public",
    True: False,
    False: True,
}
_COMBINED = {
    "max_power_dbm": min,
    "max_eirp_dbm": min,
    "max_gain_db": min,
    "min_power_dbm": max,
    "loss_db": sum,
    "path_loss_db": sum,
    "service_uuids": lambda lists: tuple(dict.fromkeys(uuid for uuids in lists for uuid in uuids)),
}
_OF_THE_LINK = (*_COMBINED, "distance_m", "unheard_distance_m", "sensitivity_dbm", "received_dbm")
"""These are always said of something else, and hold no less for that."""
_HEARD = ("sensitivity_dbm", "received_dbm", "unheard_dbm", "max_received_dbm")
_OURS_ALONE = (
    "sample_rate_hz",
    "duration_s",
    "some_attenuation_db",
    "temperature_c",
    "battery_mv",
    "count",
    "bandwidth_hz",
    "payload_length",
)
"""Said of other equipment, these are no wish about the signal."""
_NEVER_IN_PASSING = ("unsupported_setting", "duty_cycle")
_ADDED = ("fading", "fades", "noisy", "dirty_transmitter", "bad_checksum")
_EITHER_WAY = ("period_s", "gain_db", "power_dbm")
"""Said of other equipment, these may be."""
_SHARED = ("channels", "frequencies_hz", "ssid", "name", "connectable", "scannable")
"""Said of other equipment, these hold for the signal, unless it is to keep away."""
_RIVALS = (
    ("channels", "frequencies_hz"),
    ("sample_rate_hz", "samples_per_symbol"),
    ("period_s", "beacon_interval_tu", "interval_units"),
    ("bit_rate_bps", "mcs", "rate_choice"),
    ("gain_db", "attenuation_db", "some_attenuation_db", "power_dbm", "level"),
)
"""Ways to say one thing."""
_USUAL_PERIODS_S = (1e-3, 11)
_USUAL_BIT_RATES = (125e3, 87e6)
_SENDING = ("packet", "announces", "sends")


@dataclass
class Reading:
    protocol: str
    draft: Draft = field(default_factory=Draft)
    excluded: dict[str, list[Mention]] = field(default_factory=lambda: defaultdict(list))
    doubts: list[Doubt] = field(default_factory=list)
    background: list[str] = field(default_factory=list)
    """Words that look like settings, and were taken to be about something else."""

    @property
    def said(self) -> set[str]:
        """The slots that were given a value, or denied one."""
        return {*self.draft.values, *(slot for slot, denials in self.excluded.items() if denials)}

    def settles(self, slot: str) -> bool:
        return not self.said.isdisjoint(load_vocabulary().families.get(slot, {slot}))


def _concludes(so: Item, earlier: Mention, later: Mention) -> bool:
    """ "Theirs is on channel 6, so ours goes on channel 10."""
    is_between = earlier.item.end <= so.start < later.item.start and so.clause == later.item.clause
    return is_between and earlier.item.sentence == so.sentence and earlier.slot not in _OF_THE_LINK


def _corrects(items: list[Item], earlier: Mention, later: Mention) -> bool:
    return any(
        (item.is_a("correction") and earlier.item.end <= item.start < later.item.start)
        or (item.is_a("therefore") and _concludes(item, earlier, later))
        or (item.is_a("instead") and item.clause == later.item.clause)
        for item in items
    )


def _follows_correction(passage: Passage, item: Item) -> bool:
    earlier = passage.near(item, -1, 8)
    since_a_value = takewhile(lambda other: not other.is_value, earlier)
    return any(
        is_correction(passage, each) and each.sentence == item.sentence for each in since_a_value
    )


def _is_suggested(mention: Mention, passage: Passage) -> bool:
    return bool(mention.item.sense.terms.get(passage.protocol, {}).get("implied"))


def _choose(slot: str, mentions: list[Mention], passage: Passage) -> Mention:
    items = passage.items
    if slot in ("device", "driver") and len({mention.value for mention in mentions}) > 1:
        # Of two radios, the one that is told to send.
        sending = {item.clause for item in items if item.is_a("sends")}
        mentions = [mention for mention in mentions if mention.item.clause in sending] or mentions
    marks = [
        item for item in items if item.is_a("instead", "therefore") or is_correction(passage, item)
    ]
    corrected = [
        place + 1 for place, pair in enumerate(pairwise(mentions)) if _corrects(marks, *pair)
    ]
    mentions = mentions[max(corrected, default=0) :]
    if slot not in _OF_THE_LINK:  # "The X310 is booked, so use the B210."
        mentions = [mention for mention in mentions if not mention.item.told] or mentions
    if slot == "frame":
        mentions = [
            mention for mention in mentions if not _is_suggested(mention, passage)
        ] or mentions
    chosen, *rest = mentions
    for later in rest:
        if slot in _COMBINED and later.item is not chosen.item:
            combine: Any = _COMBINED[slot]
            chosen = replace(
                later,
                value=combine([chosen.value, later.value]),
                words=f"{chosen.words}; {later.words}",
            )
        elif later.value != chosen.value:
            raise Question(
                f"The request contradicts itself about {slot}: {brief(chosen.words)} and "
                f"{brief(later.words)}. Which is meant?"
            )
    return chosen


def _without(mention: Mention, denials: list[Mention]) -> Mention | None:
    """What is left of a mention after the denials that follow it, or that qualify "all"."""
    is_firm = mention.weight == Weight.STATED
    binding = [each for each in denials if each.item.start > mention.item.start or not is_firm]
    if not isinstance(mention.value, tuple):
        return None if any(each.value == mention.value for each in binding) else mention
    left = tuple(part for part in mention.value if all(part not in each.value for each in binding))
    return replace(mention, value=left) if left else None


def _as_opposite(mention: Mention) -> Mention:
    """Of two choices, denying one picks the other."""
    has_opposite = isinstance(mention.value, bool | str) and mention.value in _OPPOSITES
    has_opposite &= mention.slot != "format"  # It has more than two.
    if not (mention.negated and has_opposite) or mention.item.dimension:
        return mention
    value, weight = _OPPOSITES[mention.value], min(mention.weight, Weight.IMPLIED)
    return replace(mention, value=value, negated=False, words=f"not {mention.words}", weight=weight)


def _is_some_period(passage: Passage, mention: Mention) -> bool:
    """As in "the logs rotate every 10 s", which says nothing of sending."""
    item = mention.item
    is_named = item.cue is not None and item.cue.is_cue
    is_a_remark = item.place is Place.REMARK and not passage.clause_has(item, *_SENDING)
    return mention.slot == "period_s" and is_a_remark and not is_named


def _denied_channels(mentions: list[Mention], protocol: str) -> list[Mention]:
    """ "Except 2426 MHz" also denies the channel that is there."""
    channels = {hertz: number for number, hertz in find_protocol(protocol).channels_hz.items()}
    return [
        replace(each, slot="channels", value=tuple(map(channels.get, each.value)))
        for each in mentions
        if each.negated and each.slot == "frequencies_hz" and channels.keys() >= set(each.value)
    ]


class _Resolver:
    def __init__(self, reading: Reading, mentions: list[Mention], passage: Passage) -> None:
        self.reading, self.passage = reading, passage
        self.mentions = [_as_opposite(mention) for mention in mentions]
        self.mentions += _denied_channels(mentions, reading.protocol)
        self.wishes = [m for m in self.mentions if m.weight > Weight.ASIDE and not m.negated]
        self.overruled = {m.item.clause for m in self.mentions if self._is_overruled(m)}
        """Asides that plainly describe something else, since a wish differs from them."""

    def _rivals(self, mention: Mention) -> list[Mention]:
        slots = next((group for group in _RIVALS if mention.slot in group), (mention.slot,))
        return [each for each in self.wishes if each.slot in slots and each is not mention]

    def _is_overruled(self, mention: Mention) -> bool:
        is_aside = mention.item.of_others or mention.weight == Weight.HISTORY
        if not is_aside or mention.negated or mention.slot in _COMBINED:
            return False
        rivals = self._rivals(mention)
        return bool(rivals) and all(each.value != mention.value for each in rivals)

    def _gives_way(self, mention: Mention) -> bool:
        """To a rival slot: a channel outweighs a frequency in an aside, or corrects one."""
        if mention.negated:
            return False
        rivals = [each for each in self._rivals(mention) if each.slot != mention.slot]
        item = mention.item
        is_loose = item.told or (mention.weight == Weight.IMPLIED and not item.dimension)
        is_aside = mention.weight <= Weight.ASIDE or (
            is_loose and any(each.weight == Weight.STATED and not each.item.told for each in rivals)
        )
        is_corrected = any(
            each.item.start > mention.item.start and _follows_correction(self.passage, each.item)
            for each in rivals
        )
        is_a_second_loss = mention.slot == "some_attenuation_db"  # It may be in the cable.
        is_a_need = self.passage.clause_has(item, "constrains") and mention.weight > Weight.HISTORY
        if is_a_need and all(each.slot == "rate_choice" for each in rivals):
            return False  # The choice is then among what that allows.
        return bool(rivals) and (is_aside or is_corrected) and not is_a_second_loss

    def _is_a_stray_carrier(self, mention: Mention) -> bool:
        """Beside a channel, a frequency that is no channel's is something else's: a clock's."""
        channels_hz = find_protocol(self.reading.protocol).channels_hz.values()
        is_off_channel = mention.slot == "frequencies_hz" and set(mention.value) - set(channels_hz)
        is_a_span = mention.slot == "bandwidth_hz" and self.passage.after(mention.item).text == "to"
        if not (is_off_channel or is_a_span):
            return False
        is_tuned = any(
            each.slot in _RIVALS[0]
            and each.weight == Weight.STATED
            and not each.item.told
            and each is not mention
            and not self.passage.before_brackets(each.item)
            for each in self.wishes
        )
        item, passage = mention.item, self.passage
        is_in_brackets = passage.clause_of(item)[0].is_a("open") and not item.cue
        is_an_attribute = passage.before(item).is_a("determiner") and not item.cue
        is_apart = is_in_brackets or is_an_attribute or item.place is not Place.WISH
        return is_tuned and bool(channels_hz) and is_apart

    def _is_out_of_place(self, mention: Mention) -> bool:
        """A remark's value that this protocol could not have, such as a UART's 19200 baud."""
        item, protocol = mention.item, find_protocol(self.reading.protocol)
        is_a_remark = item.of_others or (item.place is Place.REMARK and item.weight < Weight.STATED)
        if mention.slot == "bad_checksum" and self.passage.has("copies"):
            return False
        if item.is_faint and (item.told or item.place is not Place.WISH) and item.question:
            return True
        if not (is_a_remark and protocol.channels_hz) or self.passage.has("same"):
            return False
        match mention.slot:
            case "received_dbm":  # What was once heard, where the level is given.
                return any(each.slot in _RIVALS[-1] and not each.item.told for each in self.wishes)
            case "distance_m":  # With nothing to hear it there.
                is_a_link = item.cue or self.passage.clause_has(item, "equipment")
                return not (is_a_link or any(each.slot in _HEARD for each in self.mentions))
            case "band":
                return any(each.slot in _RIVALS[0] and not each.item.told for each in self.wishes)
            case "max_airtime_s":
                return bool(mention.value > _USUAL_PERIODS_S[0] * 100)
            case "frequencies_hz":
                return not set(mention.value) <= set(protocol.channels_hz.values())
            case "period_s":
                return not _USUAL_PERIODS_S[0] <= mention.value <= _USUAL_PERIODS_S[1]
            case "bit_rate_bps":
                is_usual = _USUAL_BIT_RATES[0] <= mention.value <= _USUAL_BIT_RATES[1]
                return "baud" in item.text or not is_usual
        return mention.slot in _NEVER_IN_PASSING or not (
            item.dimension or mention.slot not in _ADDED
        )

    def _may_be_unwanted(self, mention: Mention) -> bool:
        """As after "the client chokes on OFDM", or before "send it somewhere else"."""
        item, passage = mention.item, self.passage
        is_shunned = mention.slot in _SHARED and item.weight <= Weight.ASIDE
        is_a_choice = mention.slot in (*_SHARED, "family", "standard", "pdu", "preamble")
        has_trouble = is_a_choice and not item.wished and passage.clause_has(item, "adverse")
        is_taken_up = mention.slot in ("ssid", "name") and any(
            a.text in ("that", "this", "same") and b.takes("text")
            for a, b in pairwise(passage.items)
        )
        return (has_trouble and not is_taken_up) or (is_shunned and passage.has("elsewhere"))

    def _is_background(self, slot: str, live: list[Mention], weight: Weight) -> bool:
        """For a setting that only asides speak of. Where that is open to doubt, ask."""
        passage, last = self.passage, live[-1]
        is_theirs = all(mention.item.of_others for mention in live)
        points_back = passage.has("same")
        is_a_reading = slot in ("battery_mv", "temperature_c") and not passage.has("telemetry")
        if is_a_reading or all(self._is_out_of_place(mention) for mention in live):
            return True
        if is_theirs and slot in ("device", "driver"):
            return passage.clause_has(last.item, "listening")
        if weight == Weight.ASIDE and _is_some_period(passage, last) and not points_back:
            return True
        if weight == Weight.ASIDE and slot == "period_s" and passage.has("copies"):
            return False
        if is_theirs and slot in (*_OURS_ALONE, *_EITHER_WAY):
            is_a_need = slot == "sample_rate_hz" and passage.clause_has(last.item, "constrains")
            if not (points_back or is_a_need) and (
                slot in _OURS_ALONE or last.item.clause in self.overruled
            ):
                return True
        elif all(map(self._may_be_unwanted, live)):
            raise Question(
                f"Should the signal use {brief(last.words)}, or keep away from it? "
                "Name the one to use."
            )
        elif weight != Weight.HISTORY or points_back:
            return False
        is_a_term = last.item.dimension is None and not last.item.is_a("most", "least")
        if is_a_term and slot not in ("frame", "pdu", "standard"):
            return True
        raise Question(
            f"Does {brief(last.words)} hold for this signal too? If so, state it; if not, "
            "leave it out."
        )

    def _exclude(self, slot: str, denials: list[Mention]) -> None:
        if slot == "power_dbm" and denials:
            raise Question(
                f"Is {brief(denials[0].words)} a limit on the power? If so, "
                "write 'at most' before it."
            )
        self.reading.excluded[slot] += [
            denial for denial in denials if denial.weight > Weight.ASIDE or slot in _SHARED
        ]

    def _doubt_denials(self, chosen: Mention, denials: list[Mention]) -> None:
        """ "Gain 30, no 36" may be a denial or a correction."""
        for denial in denials:
            is_later = denial.item.is_value and denial.item.start > chosen.item.start
            is_a_list = isinstance(chosen.value, tuple) and len(chosen.value) > 1
            is_a_list |= self.passage.clause_has(denial.item, "same", "history")
            if is_later and not is_a_list and self.passage.before(denial.item).text == "no":
                raise Question(f"Is it {brief(chosen.words)}, or {brief(denial.words)}?")

    def _doubt_a_later_radio(self, chosen: Mention, live: list[Mention]) -> None:
        """A radio that is only told of may be the one that is not to be had."""
        last = live[-1]
        is_another = chosen.slot == "device" and last.value != chosen.value
        is_vague = last.item.sense.terms.get(None, {}).get("implied") or last.item.of_others
        if is_another and chosen.item.told and not is_vague and last.weight > Weight.HISTORY:
            raise Question(f"Which radio is to send: the {chosen.words}, or the {last.words}?")

    def _doubt_idle_correction(self, chosen: Mention, live: list[Mention]) -> None:
        """In "60, sorry, the small box takes 35", what takes its place was not read as that."""
        passage, item = self.passage, chosen.item
        is_repeated = any(each.value == chosen.value and each is not chosen for each in live)
        is_taken_back = is_correction(
            passage, passage.neighbour(item, 1, "comma", "stop", "separator")
        )
        if not (is_taken_back or (is_repeated and _follows_correction(passage, item))):
            return
        for other in passage.near(item, 1):
            is_alike = item.dimension and other.dimension in (item.dimension, "number")
            is_placed = (
                passage.clause_has(other, "past", "history")
                or other.spelled
                or other.negated
                or (other.cue and other.cue.is_cue)
            )
            if (
                is_alike
                and not is_placed
                and other.sentence <= item.sentence + 1
                and other.value != item.value
            ):
                raise Question(
                    f"Does {brief(passage.words(other))} take the place of {brief(chosen.words)}? "
                    "Give the setting once."
                )

    def _doubt_spare_text(self, chosen: Mention, live: list[Mention]) -> None:
        """Quoted text that would be passed over may be the real name."""
        for other in live:
            is_bare_quote = other.item.dimension == "text" and not other.item.cue
            is_later = other.item.start > chosen.item.start and not other.item.of_others
            has_a_value = any(map(str.isdigit, other.words))
            may_matter = other.weight == Weight.IMPLIED or is_later or has_a_value
            if is_bare_quote and may_matter and other.weight and other.value != chosen.value:
                question = (
                    f"Is {other.words} the {chosen.slot}, in place of {brief(chosen.value)}? "
                    "If not, leave it out."
                )
                self.reading.doubts.append(Doubt(question, other.words, "named"))

    def _heaviest(self, slot: str, live: list[Mention]) -> Weight:
        """A frame that an aside names beats one that is only suggested."""
        named = [mention for mention in live if not _is_suggested(mention, self.passage)]
        weight = max(mention.weight for mention in live)
        if slot == "frame" and weight == Weight.IMPLIED and named:
            return max(Weight.ASIDE, *(mention.weight for mention in named))
        return weight

    def _rises(self, mention: Mention, first: Mention) -> bool:
        """A light value that follows a wish cannot be taken for the background to it."""
        item = mention.item
        so = self.passage.clause_of(item)[0]
        if so.is_a("therefore") and _concludes(so, first, mention) and first.item.told:
            return not item.of_others
        if item.start < first.item.start or item.bound or not item.is_value:
            return False
        is_described = item.weight == Weight.IMPLIED and bool(item.cue)
        is_past = self.passage.clause_has(item, "past", "history")  # "Sorry, I wrote 6."
        return is_described or (
            not is_past and item.weight > Weight.HISTORY and _follows_correction(self.passage, item)
        )

    def _settle(self, slot: str, said: list[Mention]) -> None:
        reading, denials = self.reading, [mention for mention in said if mention.negated]
        live = [left for each in said if not each.negated and (left := _without(each, denials))]
        if slot in _COMBINED:  # Limits and losses hold whoever they are said of.
            live = [replace(m, weight=Weight.STATED if m.weight else m.weight) for m in live]
        live = [each for each in live if not each.item.is_faint] or live
        if not live:
            self._exclude(slot, denials)
        elif self._is_background(slot, live, max(mention.weight for mention in live)):
            reading.background += [mention.words for mention in live]
        else:
            weight = self._heaviest(slot, live)
            first = next((each for each in live if each.weight == weight), live[0])
            heaviest = [each for each in live if each.weight == weight or self._rises(each, first)]
            chosen = _choose(slot, heaviest or live, self.passage)
            self._doubt_denials(chosen, denials)
            self._doubt_a_later_radio(chosen, live)
            self._doubt_idle_correction(chosen, live)
            if chosen.item.question:
                raise Question(chosen.item.question)
            self._doubt_spare_text(chosen, live)
            reading.draft.ask(slot, chosen.value, chosen.words)
            lighter = (each for each in live if each.weight < weight and each.item.dimension)
            reading.background += [each.words for each in lighter if each.value != chosen.value]

    def resolve(self) -> None:
        by_slot: dict[str, list[Mention]] = defaultdict(list)
        for mention in self.mentions:
            if self._is_a_stray_carrier(mention):
                self.reading.background.append(mention.words)
            elif not self._gives_way(mention):
                by_slot[mention.slot].append(mention)
        for slot, said in by_slot.items():
            self._settle(slot, said)


def resolve(reading: Reading, mentions: list[Mention], passage: Passage) -> None:
    _Resolver(reading, mentions, passage).resolve()
