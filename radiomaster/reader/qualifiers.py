"""Asks about any word that may qualify a test signal, an impairment or a file, and was not read.

Their variants have no end ("differential", "pink", "backwards"), so this lists the words that
change nothing. It is stricter than `accounting`, which must let a packet's names through.
"""

import re
from collections.abc import Iterator

from radiomaster.reader.items import Doubt, Item, Place, Weight
from radiomaster.reader.passage import Passage
from radiomaster.reader.syntax import written
from radiomaster.reader.vocabulary import is_in_class
from radiophy.model import brief

_WORDS = """
    a an the this that these those it its they them their my our your me us i we you im id is
    are be am was has have do does can could would will should shall must may lets and or but
    with without at on in of to for from by via through into as around about per not no please
    pls kindly thanks thank thx cheers hi hello hey dear sorry mean actually ok okay just need
    want like make give get generate create produce build prepare write send transmit emit play
    put use using set add added apply run output radiate feed signal signals waveform file
    script code test simple plain basic standard regular ordinary clean continuous continuously
    steady constant exactly approximately roughly some one all each also too radio sdr
    transmitter tx rf baseband iq samples sample data modulation modulated link stream band ism
    long wide total overall centred centered nominal amplitude equal rms peak packet packets
    frame frames times keeping again connected attached now time today same provide drive
    were best regards colleagues radar like
"""
_HARMLESS = frozenset(_WORDS.split())
_TAIL_OPENERS = ("so", "because", "since", "which")


def _is_read(item: Item, protocol: str) -> bool:
    ours = {protocol, None}
    is_grammar = item.is_a("correction", "ceiling", "floor", "under", "over", "as hex", "as text")
    return bool(item.dimension or is_grammar or ours & item.sense.protocols)


def _before_its_purpose(passage: Passage, clause: list[Item]) -> Iterator[Item]:
    """Up to "to check my analyser" or "for the demo"."""
    for item in clause:
        after = passage.after(item)
        is_an_aim = item.text == "to" and is_in_class(written(passage, after)[0], "aim")
        if is_an_aim or item.text in _TAIL_OPENERS or (item.text == "for" and not after.dimension):
            return
        yield item


def unread_words(passage: Passage, protocol: str, slots: frozenset[str] | None) -> Iterator[Doubt]:
    """In each sentence that sets anything; or, given `slots`, in each clause that sets one."""

    def sets(item: Item) -> bool:
        named = {*item.sense.terms.get(None, {}), *(role.slot for role in item.sense.roles)}
        return not slots.isdisjoint(named) if slots else bool(item.is_value or item.is_setting)

    wanted = [i for i in passage.items if sets(i) and not i.of_others and i.weight > Weight.ASIDE]
    scopes = {item.clause if slots else item.sentence for item in wanted} | set(
        () if slots else [0]
    )
    for clause in passage.clauses():
        if (clause[0].clause if slots else clause[0].sentence) not in scopes:
            continue
        for item in _before_its_purpose(passage, clause):
            words = re.findall(r"[^\W\d_]+", passage.words(item).lower().replace("'", ""))
            is_aside = item.of_others or item.weight == Weight.HISTORY or item.is_a("equipment")
            is_aside |= passage.before(item).is_a("personal")  # A name that is greeted.
            is_aside |= item.told and item.place is Place.REMARK and not any(map(sets, clause))
            if not (is_aside or _is_read(item, protocol) or _HARMLESS.issuperset(words)):
                yield Doubt(
                    f"What does {brief(passage.words(item))} ask for, in "
                    f"{brief(passage.context(item))}? It is not known here; leave it out.",
                    passage.words(item),
                    can_wait=True,
                )
