"""Unknown words that are shaped and placed like a name, where no cue claims them."""

import re

from radiomaster.reader.items import NOTHING, Doubt, Item, Place, Weight
from radiomaster.reader.names import chunk_at, looks_coined
from radiomaster.reader.passage import Passage
from radiomaster.reader.resolution import Reading
from radiomaster.reader.vocabulary import load_vocabulary
from radiophy.model import brief

THINGS = ("equipment", "label", "ordinary", "foreign")
NAMED_BY = {"ssid", "name", "nameless", "advertising_data", "octets", "beacon", "eddystone"}
_FRAMES_WITH_NAMES = ("beacon", "probe-request", "probe-response")
_ANNOUNCING = ("packet", "announces", "names")
_CORRECTING = ("correction", "comma", "stop", "assign", "interjection")
_BEFORE_A_NAME = (*_ANNOUNCING, "introduces", "correction", "assign", "before a name")


def _is_corrected(passage: Passage, item: Item) -> bool:
    return any(
        other.is_a("correction", "instead") and other.sentence == item.sentence
        for other in passage.near(item, -1, 8)
    )


def _introduction(passage: Passage, item: Item) -> Item:
    """The word before, if a name could follow it."""
    before = passage.neighbour(item, -1, "article")
    past_comma = passage.neighbour(item, -1, "article", "comma")
    is_in_apposition = past_comma.takes("text") and past_comma.is_cue and not past_comma.used
    before = past_comma if is_in_apposition or _is_corrected(passage, item) else before
    is_a_remark = before.is_a("assign") and passage.is_beside(before, -1, "remark", "key")
    if is_a_remark or passage.is_beside(item, -1, "possessive"):
        return NOTHING
    is_open_cue = before.sense.roles and not before.used
    is_foreign = not item.text.isascii() and item not in passage.items[:3]  # Else it greets.
    introduces = before.is_a(*_BEFORE_A_NAME) or is_open_cue or is_foreign
    return before if introduces else NOTHING


def _after_chunk(passage: Passage, item: Item) -> Item:
    end = item.start + len(chunk_at(passage.text, item.start))
    after = next((other for other in passage.near(item, 1) if other.start > end), NOTHING)
    return after if after.clause == item.clause else NOTHING


def _is_candidate(passage: Passage, item: Item) -> bool:
    word, before = chunk_at(passage.text, item.start), _introduction(passage, item)
    starts_a_word = not passage.text[max(item.start - 1, 0) : item.start].strip(" \n:=(")
    is_joined = item.is_a("packet") and "_" in word and not item.sense.terms.get(passage.protocol)
    is_numbered = re.fullmatch(r"[A-Z][a-z]+[-_]\w*\d\w*", word) and not (
        item.used or item.is_setting
    )
    is_odd = (item.is_unknown or is_joined or is_numbered) and starts_a_word
    is_a_product = passage.is_beside(item, -1, "article") and passage.after(item).is_word
    is_a_product |= (
        item.place is Place.REMARK
        and before.text in ("for", "to")
        and word.istitle()
        and word.isalpha()
    )
    if not (is_odd and before) or is_a_product or item.weight == Weight.HISTORY:
        return False
    after = _after_chunk(passage, item)
    is_noun = (after.is_a(*THINGS) or after.is_unknown) and not (
        before.text == "as" and passage.words(after).istitle()
    )
    if is_noun and not after.is_a("plain", "preposition", "each"):
        return False  # It qualifies a noun, as in "for ESP32 boards".
    if (
        before.text == "as"
        and not passage.is_beside(item, -1, "article")
        and after.text != "as"
        and not word.endswith("ed")
    ):
        return passage.clause_has(item, "announces", "names") or looks_coined(word)
    is_capitalised = word[:1].isupper() and not word.isupper()
    is_announced = before.is_a(*_ANNOUNCING, "correction", "assign") or before.takes("text")
    return (looks_coined(word) or (is_capitalised and is_announced)) and not item.of_others


def has_room_for_a_name(reading: Reading) -> bool:
    role = load_vocabulary().defaults[reading.protocol].get("text")
    is_named_frame = reading.draft.get("frame", "beacon") in _FRAMES_WITH_NAMES
    return bool(role and role.takes == "text" and is_named_frame)


def _take_the_predicate(passage: Passage, reading: Reading, slot: str) -> bool:
    """ "The SSID for this run is Lab-5G", or "... must be exact, so: Lab-5G"."""
    if NAMED_BY & reading.draft.values.keys():
        return False
    cues = [
        item
        for item in passage.items
        if item.is_cue and item.takes("text")
        if not (item.is_a("ordinary") and passage.before(item, "article").is_word)
    ]
    for item in passage.items:
        word, link = chunk_at(passage.text, item.start), passage.neighbour(item, -1, "lead in")
        is_free = not (item.role or item.used or item.is_setting or _after_chunk(passage, item))
        is_a_name = looks_coined(word) or (item.is_unknown and word.istitle())
        is_linked = link.text in (":", "is", "be", "read", "write", "put", "use", "keep")
        cue = next((c for c in cues if c.sentence == item.sentence and c.start < item.start), None)
        if cue and is_free and is_a_name and is_linked and cue.weight > Weight.ASIDE:
            _take(passage, reading, slot, cue, item)
            return True
    return False


def _take(passage: Passage, reading: Reading, slot: str, cue: Item, item: Item) -> None:
    word = chunk_at(passage.text, item.start)
    reading.draft.ask(slot, word, f"{passage.words(cue)} {word}")
    for part in (cue, item, *passage.near(item, 1)):
        part.used |= part.start < item.start + len(word)


def place_stray_names(passage: Passage, reading: Reading) -> None:
    """A lone one after "advertise" or "beacon" is the name. Any other is asked about."""
    if not has_room_for_a_name(reading):
        return
    draft, slot = reading.draft, load_vocabulary().defaults[passage.protocol]["text"].slot
    is_named = bool(NAMED_BY & draft.values.keys())
    is_faint = any(item.is_faint and item.value == draft.get(slot) for item in passage.items)
    if _take_the_predicate(passage, reading, slot):
        return
    found = [
        item
        for item in passage.items
        if (
            not is_named
            or _is_corrected(passage, item)
            or (is_faint and passage.is_beside(item, -1, "assign"))
        )
        and _is_candidate(passage, item)
    ]
    for item in found:
        word, before = chunk_at(passage.text, item.start), _introduction(passage, item)
        after = _after_chunk(passage, item)
        may_go_on = (after.dimension == "number" and not after.role) or (
            after.is_word and passage.words(after).istitle() and not after.is_setting
        )
        is_announced = before.is_a(*_ANNOUNCING) or (before.takes("text") and before.is_cue)
        is_next = passage.neighbour(item, -1, *_CORRECTING).dimension == "text"
        replaces = is_named and not after and draft.get(slot) and (looks_coined(word) or is_next)
        if len(found) == 1 and not may_go_on and (replaces or (is_announced and not is_named)):
            _take(passage, reading, slot, before, item)
        else:
            question = f'Is {brief(word)} the name to send? Write it as: named "{word}".'
            reading.doubts.append(Doubt(question, word, "named"))
