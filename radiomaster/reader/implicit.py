"""Gives a role to a value with no cue: from the value before it, or from its unit."""

import re
from itertools import takewhile

from radiomaster.reader.conversion import convert
from radiomaster.reader.cues import HINGES
from radiomaster.reader.items import NOTHING, Item, Place, Weight
from radiomaster.reader.lists import extend_list, give_unit, next_in_list, unit_of
from radiomaster.reader.passage import Passage
from radiomaster.reader.scope import is_correction
from radiomaster.reader.vocabulary import Role, is_in_class, load_vocabulary
from radiophy.registry import find_protocol

_NEEDS_A_CLEAR_SENSE = {
    "mac", "db", "dbm", "watts", "seconds", "octets", "wide hertz", "slow hertz",
}  # fmt: skip
_CARRIERS = ((2.4, 2.5), (5.15, 5.9), (2400, 2500), (5150, 5900), (7e7, 7e9))
_ONLY_RATES = (5.5, 18, 24, 54)
"""Megabits that are no Wi-Fi channel's number."""
_LOOK_BACK = 60
_HIGHEST_VERSION = 7
_WANTS = ("needs", "requires", "wants", "expects", "likes")
_STRONGEST_RECEIVED_DBM = -45
_LONGEST_AIRTIME_S = 0.02
YEARS = range(1990, 2040)


def _kind(item: Item) -> str:
    if item.dimension == "scaled" and item.value > 2e8:
        return "hertz"
    if item.dimension == "hex" and re.fullmatch("0x18..", item.text):
        return "assigned number"
    if item.dimension != "hertz":
        return item.dimension or ""
    is_width = item.value < 7e7 or item.value in (8e7, 16e7)
    return "slow hertz" if item.value <= 1e4 else "wide hertz" if is_width else "hertz"


def _default(passage: Passage, kind: str) -> Role | None:
    defaults = load_vocabulary().defaults
    return defaults[passage.protocol].get(kind) or defaults[None].get(kind)


def _counted_noun(passage: Passage, number: Item) -> Item:
    """The "packets" of "20 BLE packets"."""
    for other in passage.near(number, 1, 5):
        if other.names_packets:
            return other
        if other.dimension or not (other.sense.terms or other.is_a("modifier", "negation")):
            break
    return NOTHING


def _counts_packets(passage: Passage, number: Item) -> bool:
    """As in "20 BLE packets", but not "one packet every second" or "on 6 beacons"."""
    noun = _counted_noun(passage, number)
    after = passage.neighbour(noun, 1, "packet", "modifier")
    is_a_rate = after.text == "per" or (after.is_a("each") and number.value == 1)
    before = passage.neighbour(number, -1, "article")
    is_terse = (
        before.is_setting and number.value > 1 and not passage.words(noun or number).endswith("s")
    )
    is_a_place = before.text in ("on", "at") or is_terse
    return bool(noun) and number.value == int(number.value) and not (is_a_rate or is_a_place)


def _earlier_value(passage: Passage, item: Item) -> Item:
    """The nearest value before it that it could stand for."""
    for other in passage.near(item, -1, _LOOK_BACK):
        is_alike = item.dimension in ("number", other.dimension) or (
            item.dimension == "scaled" and other.dimension in ("samples", "bits", "hertz")
        )
        if other.role and is_alike and other.dimension != "text":
            return other if item.sentence - other.sentence <= 2 else NOTHING
    return NOTHING


def _stands_alone(passage: Passage, number: Item) -> bool:
    marks = ("comma", "stop", "article", "copula", "assign", "separator", "pointer")
    if passage.before(number, "preposition").is_a("moved"):
        return True
    is_its_clause = not (passage.before(number).is_word or passage.after(number).is_word)
    return is_its_clause or passage.neighbour(number, -1, *marks).is_a(
        "correction", "ruled out", "turn"
    )


def _inherited(passage: Passage, item: Item) -> Role | None:
    """ "Gain 65 dB, sorry, 48", "22, not 21" and "channel 6 is busy, so use 9"."""
    earlier = _earlier_value(passage, item)
    if not earlier.role:
        return None
    between = takewhile(lambda other: other is not earlier, passage.near(item, -1))
    is_corrected = any(is_correction(passage, other) for other in between)
    is_corrected &= item.dimension != "number" or _stands_alone(passage, item)
    is_set_aside = earlier.negated or earlier.weight < min(item.weight, Weight.IMPLIED)
    is_told_to = earlier.weight < item.weight and earlier.sentence == item.sentence
    is_stand_in = item.dimension == "number" and (is_set_aside or is_told_to)
    before = passage.before(item)
    is_stand_in &= earlier.slot == "channels" or not (before.sense.terms or before.text == "on")
    is_range = (earlier.bound, item.bound) == ("floor", "ceiling")
    closes_a_range = is_range and earlier in passage.near(item, -1, 2)
    if not (item.negated or closes_a_range or is_stand_in or is_corrected):
        return None
    if item.dimension == "number" and (unit := unit_of(earlier)):
        if passage.before(item).text == "on":
            return None
        give_unit(item, unit)
    return earlier.role if convert(item, earlier.role) is not None else None


def _is_a_determiner(passage: Passage, number: Item) -> bool:
    """ "Two 20 dB pads", "3 gateways" and "the one that" use a number as grammar."""
    before, after = passage.neighbour(number, -1, "article"), passage.after(number)
    is_small_word = number.spelled and number.value <= 10
    if is_small_word and passage.is_beside(number, -1, "article") and after.is_word:
        return True
    is_pointed_at = number.value >= 2 and before.is_a("pointer", "correction")
    return (
        (after.dimension == "db" and number.value < 7)
        or (is_small_word and not is_pointed_at)
        or after.is_unknown
        or after.is_a("equipment", "label", "foreign", "outer", "first", "last")
    )


def _channel_in_apposition(passage: Passage, number: Item) -> Role | None:
    """ "The last channel, 39"."""
    cue = passage.neighbour(number, -1, "comma", "open")
    for role in () if cue.used else cue.sense.roles_in(passage.protocol):
        if role.takes == "channels":
            number.cue, cue.used = cue, True
            return role
    return None


def _guess_by_size(passage: Passage, number: Item) -> Role | None:
    """A bare number is a rate, a carrier or a channel, where its size and place allow."""
    before = passage.neighbour(number, -1, "article", "all")
    if before.is_word and before.is_unknown and is_in_class(before.text, "noun"):
        return None  # "Month 18."
    is_tuned = any(
        other.cue and other.slot in ("channels", "frequencies_hz") and not other.negated
        for other in passage.items
    )
    rate = _default(passage, "number of megabits")
    fits_a_rate = before.text == "at" or (is_tuned and bool(before.sense.terms))
    fits_a_rate |= bool(before) and number.value in _ONLY_RATES
    if rate and fits_a_rate and number.value in rate.options["one of"]:
        return rate
    is_pointed_at = before.is_a("pointer") and before.text != "to"
    if is_tuned and not (number.negated or is_pointed_at):
        return None
    if any(low <= number.value <= high for low, high in _CARRIERS):
        return _default(passage, "hertz")
    is_placed = before.is_a("pointer", "negation", "modifier") or before.sense.terms
    is_placed = is_placed or passage.neighbour(number, 1, "comma").text == "not"  # "153, not 157."
    usual = find_protocol(passage.protocol).usual_channels
    is_channel = number.value in (usual if before.text in ("at", "to") else range(200))
    is_channel &= not number.bound
    is_alone = not (passage.before(number).is_word or passage.after(number).is_word)
    is_plain = is_alone and number.value in usual and number.place is Place.WISH
    is_plain &= not (rate and number.value in rate.options["one of"])
    return _default(passage, "number") if (is_placed or is_plain) and is_channel else None


def _role_of_number(passage: Passage, number: Item) -> Role | None:
    if _counts_packets(passage, number):
        return _default(passage, "events") if number.weight == Weight.STATED else None
    is_named = passage.before(number).is_a("article") and number.place is Place.REMARK
    if is_named or _is_a_determiner(passage, number):  # "Which of the 15."
        return None
    return (
        _channel_in_apposition(passage, number)
        or _inherited(passage, number)
        or _guess_by_size(passage, number)
    )


def _far_cue(passage: Passage, item: Item) -> Role | None:
    """Bytes, or a field's value, may come long after the words that announce them."""
    ahead = passage.near(item, 1, _LOOK_BACK // 3) if item.dimension == "hex" else ()
    for cue in (*passage.near(item, -1, _LOOK_BACK), *ahead):
        for role in cue.sense.roles_in(passage.protocol):
            is_taken = any(other.slot == role.slot for other in passage.items)
            is_open = not is_taken and not (cue.used and role.slot != "service_data")
            if role.options.get("far") and is_open and convert(item, role) is not None:
                item.cue, cue.used = cue, True
                item.weight = max(item.weight, min(cue.weight, Weight.IMPLIED))
                return role
    return None


def distance_of(passage: Passage, level: Item) -> Item:
    """The "3 m" of "-75 dBm at 3 m", or of "at 3 m the level must be -75 dBm"."""
    for step in (1, -1):
        beside = (item for item in passage.near(level, step, 8) if item.clause == level.clause)
        value = next((item for item in beside if item.dimension), NOTHING)
        link = passage.neighbour(level if step > 0 else value, step)
        if value.dimension == "metres" and link.text in ("at", "@", "from"):
            return value
    return NOTHING


def _qualifies(word: Item) -> bool:
    """Whether a word beside a value may give it a sense of its own, as in "5 dB noise figure"."""
    is_a_label = word.is_a("label") and not word.is_a(
        "ordinary", "modifier", "equipment", "request"
    )
    return word.is_unknown or word.sets("hindrance") or is_a_label


def _is_labelled(passage: Passage, item: Item) -> bool:
    """As in "room 114" and "UHD 4.3", but not "BLE 38" or "BLE 5 times"."""
    label = passage.neighbour(item, -1, "hash")
    if any(
        word.is_a("measurement") for word in (passage.before(item, "filler"), passage.after(item))
    ):
        return True
    if label.is_a("modifier") and label.sense.terms:
        is_version = item.dimension == "number" and item.value <= _HIGHEST_VERSION
        return label.is_a("versioned") and is_version and passage.after(item).text != "time"
    is_a_code = item.dimension in ("number", "octets", "scaled", "hex")
    if label.is_a("versioned") and not label.is_a("label") and item.dimension == "number":
        return item.value < _HIGHEST_VERSION or item.value in YEARS or not item.value.is_integer()
    is_hours = item.text.endswith((" hr", " h"))
    return label.is_a("label", "versioned") and (is_a_code or is_hours or label.is_a("foreign"))


def _sizes_equipment(passage: Passage, hertz: Item) -> bool:
    """As in "a 3 GHz spectrum analyser"."""
    is_a_carrier = hertz.value in find_protocol(passage.protocol).channels_hz.values()
    has_channels = bool(find_protocol(passage.protocol).channels_hz)
    is_equipment = any(
        item.is_a("equipment") and item.clause == hertz.clause for item in passage.near(hertz, 1, 2)
    )
    return has_channels and is_equipment and not hertz.cue and not is_a_carrier


def _is_background(passage: Passage, item: Item) -> bool:
    before, after = passage.before(item), passage.after(item, "of")
    sizes_a_value = item.dimension == "octets" and after.takes("hex digits")  # "A 16-byte UUID."
    is_a_section = not before.is_word and "." in item.text and item.dimension == "number"
    is_a_section &= (
        after.is_word and passage.text[after.start].isupper() and item.value not in (2.4, 5.5)
    )
    is_some_time = item.dimension == "seconds" and item.place is Place.REMARK
    is_some_time &= not (item.bound or passage.has("same"))
    return (
        _is_labelled(passage, item)
        or is_a_section
        or sizes_a_value
        or (item.dimension == "hertz" and _sizes_equipment(passage, item))
        or (item.dimension == "percent" and after.is_a("equipment", "article", "packet"))
        or after.is_a("foreign")
        or (is_some_time and item.weight <= Weight.ASIDE and not _speaks_of_packets(passage, item))
    )


def _speaks_of_packets(passage: Passage, item: Item) -> bool:
    return any(
        other.is_a("packet", "announces", "sends") or (other.is_cue and other.takes("period"))
        for other in passage.clause_of(item)
    )


def _is_a_receivers(passage: Passage, level: Item) -> bool:
    """As in "the access point there needs -78 dBm"."""
    verb = passage.before(level, "floor", "article")
    subject = (item for item in passage.near(level, -1, 5) if item.clause == level.clause)
    is_theirs = any(item.is_a("equipment") for item in subject)
    return is_theirs and passage.words(verb or level).lower() in _WANTS


def _kind_of_level(passage: Passage, level: Item) -> str | None:
    """Where a figure in dBm is the level at a receiver, and not at the radio's port."""
    if distance_of(passage, level):
        return "dbm at a distance"
    if _is_a_receivers(passage, level):
        is_needed = passage.before(level, "floor", "article").text in ("need", "require")
        return "dbm that is needed" if is_needed else "dbm at a distance"
    dimensions = {item.dimension for item in passage.items}
    has_a_pad = any(item.slot == "loss_db" for item in passage.items)
    link = passage.after(level, "trailing")
    place = passage.after(link, "determiner")
    is_elsewhere = link.text in ("at", "into") and (place.is_unknown or place.is_a("equipment"))
    is_of_a_receiver = any(item.is_a("equipment") for item in passage.sentence_around(level))
    is_ours = any(item.sets("device") for item in passage.clause_of(level))
    is_taken_in = level.told and any(i.is_a("takes in") for i in passage.near(level, -1, 3))
    is_a_rating = level.told and is_of_a_receiver and level.bound
    if has_a_pad and (is_elsewhere or is_taken_in or is_a_rating):
        return "dbm received"
    if "metres" not in dimensions or level.value > _STRONGEST_RECEIVED_DBM or is_ours:
        return "dbm received" if "metres" in dimensions and (is_elsewhere or is_taken_in) else None
    return "dbm at a distance" if level.bound or passage.has("tolerance") else "dbm that is needed"


def _is_a_time_slot(passage: Passage, time: Item) -> bool:
    """ "The sensor is awake for 2 ms, so use the slowest rate that finishes in that time."""
    chooses_a_rate = any(
        "rate_choice" in item.sense.terms.get(passage.protocol, ())
        or (item.is_a("least", "most") and passage.clause_has(item, "relative"))
        for item in passage.items
    )
    is_open = not any(item.slot == "max_airtime_s" for item in passage.items)
    is_named = bool(time.cue) and time.slot != "duration_s"
    is_short = time.dimension == "seconds" and time.value < _LONGEST_AIRTIME_S
    return is_short and chooses_a_rate and is_open and not (is_named or time.negated)


def _is_a_charge(passage: Passage) -> bool:
    """The Battery Service's data is one byte, the charge in percent."""
    is_battery = any(
        "180f" in item.text or "battery service" in item.text for item in passage.items
    )
    is_open = not any(item.dimension == "hex" and len(item.value) == 2 for item in passage.items)
    return is_battery and is_open and any("service data" in item.text for item in passage.items)


def _role_without_cue(passage: Passage, item: Item) -> Role | None:
    is_corrected = any(is_correction(passage, other) for other in passage.near(item, -1, 8))
    if is_corrected and item.dimension != "number" and (role := _inherited(passage, item)):
        return role
    if _is_background(passage, item):
        item.dimension = "background"
        return None
    if item.dimension == "number":
        return _role_of_number(passage, item)
    if role := _inherited(passage, item):
        return role
    if item.dimension in ("hex", "dbm") and not item.bound and (role := _far_cue(passage, item)):
        return role
    if item.dimension == "percent" and not item.bound and _is_a_charge(passage):
        return _default(passage, "percent of charge")
    is_added = passage.before(item, "filler").text in ("add", "allow", "plus", "extra")
    if item.dimension == "db" and is_added and any(i.dimension == "metres" for i in passage.items):
        passage.before(item, "filler").used = True
        return _default(passage, "db on the way")
    if item.dimension == "dbm" and (kind := _kind_of_level(passage, item)):
        return _default(passage, kind)
    is_wanted = item.bound or any(
        word.text.endswith(("want", "need", "like")) for word in passage.near(item, -1, 2)
    )
    before = NOTHING if is_wanted else passage.before(item, *HINGES)
    is_qualified = _qualifies(before) or _qualifies(passage.after(item, "of"))
    is_qualified |= passage.before(item).text == "by" and item.dimension == "db"  # A change.
    is_an_answer = any(
        i.sense.terms.get(passage.protocol, {}).get("frame") == "probe-response"
        for i in passage.items
    )
    slots = {other.slot for other in passage.items}
    if item.dimension == "mac" and is_an_answer and "bssid" in slots and "destination" not in slots:
        return _default(passage, "mac beside the access point's")
    is_qualified &= not (
        item.dimension == "octets" and any(i.text == "payload" for i in passage.clause_of(item))
    )
    if is_qualified and _kind(item) in _NEEDS_A_CLEAR_SENSE:
        return None
    if (
        item.dimension == "hex"
        and len(item.value) == 32
        and any("ibeacon" in i.text for i in passage.items)
    ):
        return _default(passage, "uuid") or _default(passage, "hex")
    if item.dimension == "uuid" and next_in_list(passage, item).dimension == "uuid":
        return _default(passage, "assigned number")
    role = _default(passage, _kind(item)) or _default(passage, item.dimension or "")
    if role and role.slot == "period_s" and before.text == "in":
        return None  # "Ten frames in 2 s."
    return role if role and convert(item, role) is not None else None


def bind_the_rest(passage: Passage) -> None:
    for item in passage.items:
        has_a_vague_cue = item.cue and item.cue.text in ("level", "power")
        if has_a_vague_cue and item.dimension == "dbm" and distance_of(passage, item):
            item.role = _default(passage, "dbm at a distance")
        if _is_a_time_slot(passage, item) and (role := _default(passage, "time slot")):
            item.role, item.weight, item.of_others = role, Weight.STATED, False
        if item.slot == "bytes":  # "Service data, UUID FCD2, bytes 40 02."
            item.role = _far_cue(passage, item) or item.role
        if item.is_value and not item.role:
            item.role = _role_without_cue(passage, item)
            extend_list(passage, item)
