"""Decides whether a value that is only remarked on holds for the signal."""

from itertools import pairwise

from radiomaster.reader.choice import COMBINED, follows_correction
from radiomaster.reader.items import Item, Mention, Place, Weight
from radiomaster.reader.passage import Passage
from radiomaster.reader.topic import named_by
from radiophy.errors import Question
from radiophy.model import brief
from radiophy.registry import find_protocol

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
_NEVER_IN_PASSING = (
    "unsupported_setting",
    "duty_cycle",
    "fading",
    "fades",
    "noisy",
    "dirty_transmitter",
)
_LONGEST_AIRTIME_S = 0.1
_EITHER_WAY = ("period_s", "gain_db", "power_dbm")
"""Said of other equipment, these may be."""
SHARED = ("channels", "frequencies_hz", "ssid", "name", "connectable", "scannable")
"""Said of other equipment, these hold for the signal, unless it is to keep away."""
_TUNING = ("channels", "frequencies_hz")
_LEVELS = ("gain_db", "attenuation_db", "some_attenuation_db", "power_dbm", "level")
_RIVALS = (
    _TUNING,
    ("sample_rate_hz", "samples_per_symbol"),
    ("period_s", "beacon_interval_tu", "interval_units"),
    ("bit_rate_bps", "mcs", "rate_choice"),
    _LEVELS,
)
"""Ways to say one thing."""
_USUAL_PERIODS_S = (1e-3, 11)
_USUAL_BIT_RATES = (125e3, 87e6)
_SENDING = ("packet", "announces", "sends")


def _is_some_period(passage: Passage, mention: Mention) -> bool:
    """As in "the logs rotate every 10 s", which says nothing of sending."""
    item = mention.item
    is_named = item.cue is not None and item.cue.is_cue
    is_a_remark = item.place is Place.REMARK and not passage.clause_has(item, *_SENDING)
    return mention.slot == "period_s" and is_a_remark and not is_named


def _is_of_a_wire(passage: Passage, rate: Item) -> bool:
    """ "The CAN bus runs at 500 kbit/s."""
    before = [item for item in passage.near(rate, -1, 5) if item.clause == rate.clause]
    is_ours = rate.cue or any(item.is_a("packet") or item.sense.terms for item in before)
    return not is_ours and any(item.is_a("wired") for item in before)


class Remarks:
    def __init__(self, passage: Passage, mentions: list[Mention]) -> None:
        self.passage, self.mentions = passage, mentions
        self.channels_hz = set(find_protocol(passage.protocol).channels_hz.values())
        self.wishes = [m for m in mentions if m.weight > Weight.ASIDE and not m.negated]
        self.overruled = {m.item.clause for m in mentions if self._is_overruled(m)}
        """Asides that plainly describe something else, since a wish differs from them."""

    def _is_asked(self, slots: tuple[str, ...]) -> bool:
        return any(each.slot in slots and not each.item.told for each in self.wishes)

    def _rivals(self, mention: Mention) -> list[Mention]:
        slots = next((group for group in _RIVALS if mention.slot in group), (mention.slot,))
        return [each for each in self.wishes if each.slot in slots and each is not mention]

    def _is_overruled(self, mention: Mention) -> bool:
        is_aside = mention.item.of_others or mention.weight == Weight.HISTORY
        if not is_aside or mention.negated or mention.slot in COMBINED:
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
            each.item.start > mention.item.start and follows_correction(self.passage, each.item)
            for each in rivals
        )
        is_a_second_loss = mention.slot == "some_attenuation_db"  # It may be in the cable.
        is_a_need = self.passage.clause_has(item, "constrains") and mention.weight > Weight.HISTORY
        if is_a_need and all(each.slot == "rate_choice" for each in rivals):
            return False  # The choice is then among what that allows.
        return bool(rivals) and (is_aside or is_corrected) and not is_a_second_loss

    def _is_a_stray_carrier(self, mention: Mention) -> bool:
        """Beside a channel, a frequency that is no channel's is something else's: a clock's."""
        item, passage = mention.item, self.passage
        is_off_channel = mention.slot == "frequencies_hz" and set(mention.value) - self.channels_hz
        is_a_span = mention.slot == "bandwidth_hz" and passage.after(item).text == "to"
        if not (self.channels_hz and (is_off_channel or is_a_span)):
            return False
        is_tuned = any(
            each.slot in _TUNING and each.weight == Weight.STATED and each is not mention
            for each in self.wishes
            if not (each.item.told or passage.before_brackets(each.item))
        )
        is_apart = passage.clause_of(item)[0].is_a("open") or passage.before(item).is_a(
            "determiner"
        )
        return is_tuned and ((is_apart and not item.cue) or item.place is not Place.WISH)

    def is_displaced(self, mention: Mention) -> bool:
        return self._is_a_stray_carrier(mention) or self._gives_way(mention)

    def _is_out_of_place(self, mention: Mention) -> bool:
        """A remark's value that this protocol could not have, such as a UART's 19200 baud."""
        item, passage = mention.item, self.passage
        is_in_passing = item.told or item.place is not Place.WISH
        if mention.slot in ("battery_mv", "temperature_c"):  # "At 23 °C" is the room's.
            return not passage.has("telemetry") and (
                is_in_passing or not item.cue or not item.ordered
            )
        if (
            mention.slot == "max_airtime_s"
            and mention.value > _LONGEST_AIRTIME_S
            and not item.ordered
        ):
            return bool(self.channels_hz)  # "The DUT logs it within 500 ms."
        if mention.slot == "bit_rate_bps" and _is_of_a_wire(passage, item):
            return bool(self.channels_hz)
        if mention.slot == "band" and item.told:
            return self._is_asked(_TUNING)
        if item.is_faint and item.question and is_in_passing:  # "Our network lives on 6."
            return bool(item.cue and item.cue.is_a("ordinary"))
        if mention.slot == "distance_m" and passage.after(item).text in ("above", "below"):
            return True  # A height.
        is_a_remark = item.of_others or (item.place is Place.REMARK and item.weight < Weight.STATED)
        if not (is_a_remark and self.channels_hz) or passage.has("same"):
            return False
        match mention.slot:
            case "received_dbm":  # What was once heard, where the level is given.
                return self._is_asked(_LEVELS)
            case "distance_m":  # With nothing to hear it there.
                is_a_link = item.cue or passage.clause_has(item, "equipment")
                return not (is_a_link or any(each.slot in _HEARD for each in self.mentions))
            case "tx_power_level_dbm":  # "The datasheet claims -97 dBm."
                return bool(item.cue and item.cue.is_a("ordinary"))
            case "frequencies_hz":
                return not set(mention.value) <= self.channels_hz
            case "period_s":
                return not _USUAL_PERIODS_S[0] <= mention.value <= _USUAL_PERIODS_S[1]
            case "bit_rate_bps":
                is_usual = _USUAL_BIT_RATES[0] <= mention.value <= _USUAL_BIT_RATES[1]
                owners = {name for each in passage.clause_of(item) for name in named_by(each)}
                return "baud" in item.text or not is_usual or bool(owners - {passage.protocol})
            case "bandwidth_hz" | "unsupported":
                return passage.clause_has(item, "able")
            case "bad_checksum":  # "The log shows CRC errors; reproduce them."
                return not passage.has("copies")
        return mention.slot in _NEVER_IN_PASSING

    def _may_be_unwanted(self, mention: Mention) -> bool:
        """As after "the client chokes on OFDM", or before "send it somewhere else"."""
        item, passage = mention.item, self.passage
        is_shunned = mention.slot in SHARED and item.weight <= Weight.ASIDE
        is_a_choice = mention.slot in (*SHARED, "family", "standard", "pdu", "preamble")
        has_trouble = is_a_choice and not item.wished and passage.clause_has(item, "adverse")
        is_taken_up = passage.has("copies", "such") or (
            mention.slot in ("ssid", "name")
            and any(
                a.text in ("that", "this", "same") and b.takes("text")
                for a, b in pairwise(passage.items)
            )
        )
        return (has_trouble and not is_taken_up) or (is_shunned and passage.has("elsewhere"))

    def _is_a_stray_rate(self, mention: Mention) -> bool:
        """ "The logger runs at 500 kbit/s" has no word that ties it to a radio."""
        item = mention.item
        is_tied = item.cue or any(
            each.is_a("packet", "equipment", "wish", "displays", "sends") or each.sense.terms
            for each in self.passage.clause_of(item)
        )
        is_a_remark = item.told and item.place is Place.REMARK and item.weight <= Weight.ASIDE
        return mention.slot == "bit_rate_bps" and is_a_remark and not is_tied

    def are_background(self, live: list[Mention]) -> bool:
        """For a setting that only asides speak of. Where that is open to doubt, ask."""
        passage, last, slot = self.passage, live[-1], live[-1].slot
        weight = max(mention.weight for mention in live)
        is_theirs = all(mention.item.of_others for mention in live)
        points_back = passage.has("same")
        if all(self._is_out_of_place(mention) for mention in live):
            return True
        if is_theirs and slot in ("device", "driver"):
            return passage.clause_has(last.item, "listening")
        if weight == Weight.ASIDE and _is_some_period(passage, last) and not points_back:
            return True
        if weight == Weight.ASIDE and slot == "period_s" and passage.has("copies"):
            return False
        if is_theirs and slot in (*_OURS_ALONE, *_EITHER_WAY):
            is_a_need = slot == "sample_rate_hz" and passage.clause_has(last.item, "constrains")
            is_a_spec = bool(passage.before_brackets(last.item))  # "The real board (+4 dBm)."
            is_apart = slot in _OURS_ALONE or last.item.clause in self.overruled or is_a_spec
            if is_apart and not (points_back or is_a_need):
                return True
            if passage.has("asks for that") and len(live) == 1 and not self._rivals(last):
                return False
        elif all(map(self._may_be_unwanted, live)):
            raise Question(
                f"Should the signal use {brief(last.words)}, or keep away from it? "
                "Name the one to use."
            )
        elif (weight != Weight.HISTORY and not self._is_a_stray_rate(last)) or points_back:
            return False
        is_a_term = last.item.dimension is None and not last.item.is_a("most", "least")
        if is_a_term and slot not in ("frame", "pdu", "standard"):
            return True
        raise Question(
            f"Does {brief(last.words)} hold for this signal too? If so, state it; if not, "
            "leave it out."
        )
