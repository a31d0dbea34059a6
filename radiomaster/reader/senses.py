"""Settles words whose sense depends on the rest of the request."""

from radiomaster.reader.items import Item
from radiomaster.reader.level_senses import settle_levels
from radiomaster.reader.passage import Passage
from radiomaster.reader.resolution import Reading
from radiomaster.reader.stray_names import has_room_for_a_name
from radiomaster.reader.vocabulary import load_vocabulary
from radiophy.draft import Draft
from radiophy.dsp.octets import counting
from radiophy.errors import Question, Refusal
from radiophy.model import brief
from radiophy.registry import find_protocol

_BYTE_SLOTS = ("payload", "octets", "manufacturer_data", "service_data", "advertising_data")
_LONGEST_NAV_S = 0.033
_PATTERN_OCTETS = ("00", "ff", "0f", "f0", "55", "aa")
_READER_ONLY = ("exact", "hindrance", "victim", "harm", "other_signal")


def _place_bytes(draft: Draft) -> None:
    """ "These bytes" may be a whole packet or its payload."""
    if "bytes" not in draft:
        return
    if draft.get("pdu") == "DTM" and draft["bytes"] in _PATTERN_OCTETS:
        held = draft.values.pop("bytes")
        draft.state("pattern", f"{int(held.value, 16):08b}"[::-1], held.reason)  # In air order.
    elif draft.get("exact") or "checksum_included" in draft or draft.get("bad_checksum") is False:
        draft.rename("bytes", "octets")
    elif (
        draft.get("frame") == "data"
        or draft.get("pdu") == "DATA"
        or {"company_id", "service_data_uuid"} & draft.values.keys()
    ):
        draft.rename("bytes", "payload")
    else:
        raise Question(
            f"Is {brief(draft['bytes'])} the whole packet or its payload? Call it 'the exact "
            "frame' or 'the payload'."
        )


def _drop_confirmations(draft: Draft) -> None:
    """A length that only counts the bytes given adds nothing."""
    sizes = {len(draft[slot]) // 2 for slot in _BYTE_SLOTS if slot in draft}
    sizes |= {len(draft[slot].encode()) for slot in ("ssid", "name") if slot in draft}
    for slot in ("payload_length", "frame_length"):
        if draft.get(slot) in sizes and not (slot == "frame_length" and "payload" in draft):
            del draft.values[slot]
    if (
        draft.get("count") == 1
        and {"period_s", "beacon_interval_tu", "duration_s"} & draft.values.keys()
    ):
        del draft.values["count"]  # "One packet every 100 ms."
    if "octets" not in draft and "checksum_included" in draft:
        words = draft.values.pop("checksum_included").reason  # Every built packet has its checksum.
        if words.lower().startswith(("no", "without")) and not sizes:
            raise Refusal(f"A packet cannot be sent {brief(words)}; ask for a bad one instead.")


def _place_duration(draft: Draft) -> None:
    """A control frame's duration is its NAV. A run is never over within a few milliseconds."""
    is_control = draft.get("frame") in ("rts", "cts", "ack")
    if (
        is_control
        and draft.get("period_s", 1) < _LONGEST_NAV_S
        and draft.values["period_s"].reason[0].isdigit()
    ):
        raise Question(
            f"Is {brief(draft.values['period_s'].reason)} the frame's duration field, "
            "or its period? Name it."
        )
    if is_control and draft.get("duration_s", 1) < _LONGEST_NAV_S:
        draft.refine("duration_s", round(draft["duration_s"] * 1e6))
        draft.rename("duration_s", "duration_us")
    if is_control and "some_duration" in draft:
        draft.rename("some_duration", "duration_us")
    for slot in ("some_duration", *["duration_s"] * (draft.get("duration_s", 1) < _LONGEST_NAV_S)):
        if slot in draft:
            raise Question(
                f"Is {brief(draft.values[slot].reason)} how long to send for? If so, "
                "give it in seconds."
            )


def _doubt_a_bare_address(draft: Draft, items: list[Item]) -> None:
    """A data frame has two, and a prose sentence could mean either."""
    has_two = draft.get("frame") in ("data", "rts") and not {"source", "destination"} & {
        *draft.values
    }
    if has_two and any(item.slot == "address" and not item.cue for item in items):
        raise Question(f"Is {draft['address']} the sender or the receiver? Write 'from' or 'to'.")


def _place_vague_rate(reading: Reading, items: list[Item]) -> None:
    """ "Rate 8M" is the sample rate, where every bit rate of the protocol is lower."""
    draft, protocol = reading.draft, find_protocol(reading.protocol)
    is_fast = "number of megabits" in load_vocabulary().defaults[protocol.name]
    if is_fast or not protocol.channels_hz or "sample_rate_hz" in draft:
        return
    cues = [
        i.cue for i in items if i.slot == "bit_rate_bps" and i.dimension in ("scaled", "number")
    ]
    if draft.get("bit_rate_bps", 0) > 2e6 and any(cue and cue.text == "rate" for cue in cues):
        draft.rename("bit_rate_bps", "sample_rate_hz")


def _is_told_to_send(passage: Passage, radio: Item) -> bool:
    if not (radio.told or radio.ordered or passage.before(radio).is_word):
        return True  # It stands in a list of settings.
    is_the_means = passage.before(radio, "article").text in ("with", "using", "from", "on", "use")
    return is_the_means and radio.ordered and not passage.clause_has(radio, "listening", "reason")


def refuse_unsupported(reading: Reading, passage: Passage) -> None:
    draft = reading.draft
    for item in () if "device" in draft else passage.items:
        if item.is_a("receives only") and _is_told_to_send(passage, item):
            raise Refusal(
                f"{brief(passage.words(item))} only receives, and cannot transmit; "
                "`radiomaster radios` lists those that can."
            )
    if "unsupported" in draft:
        raise Refusal(
            f"{draft['unsupported']} (The request says "
            f"{brief(draft.values['unsupported'].reason)}.)"
        )
    if "unsupported_setting" in draft:
        raise Refusal(
            f"{brief(draft.values['unsupported_setting'].reason)} cannot be set here; "
            "leave it out, or give the packet's exact bytes."
        )


def settle_senses(reading: Reading, items: list[Item]) -> None:
    draft = reading.draft
    if (
        draft.get("frame") == "data"
        and "ssid" in draft
        and not any(item.cue for item in items if item.dimension == "text")
    ):
        draft.refine(
            "ssid", draft["ssid"].encode().hex()
        )  # Quoted text, with nothing to call it a name.
        draft.rename("ssid", "payload")
    says = any(item.slot == "payload" and item.cue and "say" in item.cue.text for item in items)
    if (
        says
        and draft.get("frame") == "beacon"
        and has_room_for_a_name(reading)
        and "ssid" not in draft
    ):
        draft.refine("payload", bytes.fromhex(draft["payload"]).decode())
        draft.rename("payload", "ssid")
    if draft.get("frame") in ("rts", "cts", "ack") and "bssid" in draft:
        draft.rename("bssid", "destination")
    has_a_link = any(item.takes("url") and not item.negated for item in items)
    if draft.get("eddystone") and has_a_link and not {"namespace", "instance"} & {*draft.values}:
        draft.default("beacon", "eddystone-url", "a link is spoken of")
    _place_vague_rate(reading, items)
    _place_bytes(draft)
    _doubt_a_bare_address(draft, items)
    if draft.get("manufacturer_data", "").startswith("ffff") and "company_id" not in draft:
        raise Question(
            "Are the first two bytes of the manufacturer data its company ID? Give that apart, "
            "as: company 0xFFFF."
        )
    if "payload_length" in draft and any(item.is_a("fills") for item in items):
        held = draft.values["payload_length"]
        draft.default("manufacturer_data", counting(min(held.value, 300)).hex(), "counting bytes")
    _place_duration(draft)
    settle_levels(draft, items)
    _drop_confirmations(draft)
    for slot in _READER_ONLY:
        draft.values.pop(slot, None)
    reading.excluded.pop("unsupported", None)
