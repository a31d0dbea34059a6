"""Settles each setting on one value, or asks which is meant."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from radiomaster.reader.choice import COMBINED, choose
from radiomaster.reader.items import Doubt, Mention, Weight
from radiomaster.reader.passage import Passage
from radiomaster.reader.remarks import SHARED, Remarks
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
        self.remarks = Remarks(passage, self.mentions)

    def _exclude(self, slot: str, denials: list[Mention]) -> None:
        for denial in denials:
            if denial.item.question and denial.weight > Weight.ASIDE:
                raise Question(denial.item.question)
        if slot == "power_dbm" and denials:
            raise Question(
                f"Is {brief(denials[0].words)} a limit on the power? If so, "
                "write 'at most' before it."
            )
        self.reading.excluded[slot] += [
            denial for denial in denials if denial.weight > Weight.ASIDE or slot in SHARED
        ]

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

    def _settle(self, slot: str, said: list[Mention]) -> None:
        reading, denials = self.reading, [mention for mention in said if mention.negated]
        live = [left for each in said if not each.negated and (left := _without(each, denials))]
        if slot in COMBINED:  # Limits and losses hold whoever they are said of.
            live = [replace(m, weight=Weight.STATED if m.weight else m.weight) for m in live]
        live = [each for each in live if not each.item.is_faint] or live
        if not live:
            self._exclude(slot, denials)
        elif self.remarks.are_background(live):
            reading.background += [mention.words for mention in live]
        else:
            chosen = choose(self.passage, live, denials)
            self._doubt_spare_text(chosen, live)
            reading.draft.ask(slot, chosen.value, chosen.words)
            reading.background += [
                each.words
                for each in live
                if each.item.dimension and (each.item.told or each.weight < chosen.weight)
                if each.value != chosen.value and slot not in COMBINED
            ]

    def resolve(self) -> None:
        by_slot: dict[str, list[Mention]] = defaultdict(list)
        for mention in self.mentions:
            if not self.remarks.is_displaced(mention):
                by_slot[mention.slot].append(mention)
            elif mention.item.dimension:
                self.reading.background.append(mention.words)
        for slot, said in by_slot.items():
            self._settle(slot, said)


def resolve(reading: Reading, mentions: list[Mention], passage: Passage) -> None:
    _Resolver(reading, mentions, passage).resolve()
