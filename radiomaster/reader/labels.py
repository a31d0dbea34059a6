"""Recognises a value that labels or sizes something else: "room 114", "a 3 GHz analyser"."""

from radiomaster.reader.items import Item, Place, Weight
from radiomaster.reader.passage import Passage
from radiophy.registry import find_protocol

_HIGHEST_VERSION = 7
YEARS = range(1990, 2040)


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


def _speaks_of_packets(passage: Passage, item: Item) -> bool:
    return any(
        other.is_a("packet", "announces", "sends") or (other.is_cue and other.takes("period"))
        for other in passage.clause_of(item)
    )


def _is_half_a_word(passage: Passage, number: Item) -> bool:
    """As in "a 16-core box"."""
    rest = passage.after(number)
    is_joined = passage.text[number.end : rest.start] == "-"
    return (
        is_joined and rest.is_word and not (rest.is_cue or rest.is_setting or rest.is_a("packet"))
    )


def is_background(passage: Passage, item: Item) -> bool:
    before, after = passage.before(item), passage.after(item, "of")
    sizes_a_value = item.dimension == "octets" and after.takes("hex digits")  # "A 16-byte UUID."
    is_a_section = not before.is_word and "." in item.text and item.dimension == "number"
    is_a_section &= (
        after.is_word
        and (passage.text[after.start].isupper() or passage.text[item.start - 1] == "\n")
        and item.value not in (2.4, 5.5)
    )
    is_some_time = item.dimension == "seconds" and item.place is Place.REMARK
    is_some_time &= not (item.bound or passage.has("same"))
    return (
        _is_labelled(passage, item)
        or is_a_section
        or (item.text.endswith("million") and after.is_unknown)
        or (item.dimension == "number" and _is_half_a_word(passage, item))
        or sizes_a_value
        or (item.dimension == "hertz" and _sizes_equipment(passage, item))
        or (item.dimension == "percent" and after.is_a("equipment", "article", "packet"))
        or after.is_a("foreign")
        or (is_some_time and item.weight <= Weight.ASIDE and not _speaks_of_packets(passage, item))
    )
