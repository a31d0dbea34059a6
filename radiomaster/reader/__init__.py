"""Reads a request with no language model.

Tokens become items, and items statements. Values get a scope and a role, and each setting then
takes one value. Last, every value and every word of a wish is accounted for, or asked about.
"""

from radiomaster.reader.accounting import Accountant
from radiomaster.reader.anaphora import bind_by_pronouns
from radiomaster.reader.cues import bind_to_cues
from radiomaster.reader.doubts import Examiner
from radiomaster.reader.harm import refuse_harm
from radiomaster.reader.implicit import bind_the_rest
from radiomaster.reader.layout import rewrite, straighten
from radiomaster.reader.lists import share_units
from radiomaster.reader.mentions import collect
from radiomaster.reader.passage import Passage
from radiomaster.reader.resolution import Reading, resolve
from radiomaster.reader.scanner import Scanner
from radiomaster.reader.scope import mark_scopes
from radiomaster.reader.senses import refuse_unsupported, settle_senses
from radiomaster.reader.stray_names import place_stray_names
from radiomaster.reader.topic import choose_protocol
from radiomaster.reader.vocabulary import load_vocabulary
from radiophy.errors import Question


def passage_of(text: str, protocol: str | None = None) -> Passage:
    passage = Passage(text, Scanner(text, protocol).scan(), protocol)
    mark_scopes(passage)
    return passage


def read_request(text: str, protocol: str | None = None) -> Reading:
    """With no `protocol`, the request's own words choose it."""
    text = straighten(text)
    passage = passage_of(text, None)
    refuse_harm(passage)
    reading = Reading(protocol or choose_protocol(passage))
    text = rewrite(text, load_vocabulary().rewrites[reading.protocol].items())
    # Again, since a word such as "name" or "data" depends on the protocol.
    passage = passage_of(text, reading.protocol)
    share_units(passage)
    bind_to_cues(passage)
    bind_by_pronouns(passage)
    bind_the_rest(passage)
    resolve(reading, collect(passage), passage)
    refuse_unsupported(reading, passage)
    place_stray_names(passage, reading)
    reading.doubts += Examiner(passage, reading).doubts()
    reading.doubts = reading.doubts or [*Accountant(passage, reading).doubts()]
    try:
        settle_senses(reading, passage.items)
    except Question:
        if not reading.doubts:
            raise
        raise Question(reading.doubts[0].question) from None  # It may be the cause of the other.
    return reading
