"""Settles words whose sense depends on the rest of the request."""

from radiomaster.reader.items import NOTHING, Item
from radiomaster.reader.passage import Passage
from radiomaster.reader.resolution import Reading
from radiomaster.reader.vocabulary import load_vocabulary
from radiophy.draft import Draft
from radiophy.dsp.octets import counting
from radiophy.errors import Question, Refusal
from radiophy.model import brief
from radiophy.registry import find_protocol

_BYTE_SLOTS = ("payload", "octets", "manufacturer_data", "service_data", "advertising_data")
_LONGEST_NAV_S = 0.033
_WEAK_DBM = -35
"""Behind an attenuator, a level under this is likely the receiver's."""
_PATTERN_OCTETS = ("00", "ff", "0f", "f0", "55", "aa")
_READER_ONLY = ("exact", "hindrance", "victim", "harm", "other_signal")


def _rename(draft: Draft, old: str, new: str) -> None:
    held = draft.values.pop(old)
    if draft.values.setdefault(new, held).value != held.value:
        raise Question(
            f"Both {brief(held.reason)} and {brief(draft.values[new].reason)} set {new}. "
            "Which is meant?"
        )


def _place_bytes(draft: Draft) -> None:
    """ "These bytes" may be a whole packet or its payload."""
    if "bytes" not in draft:
        return
    if draft.get("pdu") == "DTM" and draft["bytes"] in _PATTERN_OCTETS:
        held = draft.values.pop("bytes")
        draft.state("pattern", f"{int(held.value, 16):08b}"[::-1], held.reason)  # In air order.
    elif draft.get("exact") or "checksum_included" in draft or draft.get("bad_checksum") is False:
        _rename(draft, "bytes", "octets")
    elif (
        draft.get("frame") == "data"
        or draft.get("pdu") == "DATA"
        or {"company_id", "service_data_uuid"} & draft.values.keys()
    ):
        _rename(draft, "bytes", "payload")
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
        _rename(draft, "duration_s", "duration_us")
    if is_control and "some_duration" in draft:
        _rename(draft, "some_duration", "duration_us")
    for slot in ("some_duration", *["duration_s"] * (draft.get("duration_s", 1) < _LONGEST_NAV_S)):
        if slot in draft:
            raise Question(
                f"Is {brief(draft.values[slot].reason)} how long to send for? If so, "
                "give it in seconds."
            )


def _doubt_a_beacons_power(draft: Draft, items: list[Item]) -> None:
    """A beacon carries a power of its own, which is easily taken for the radio's."""
    if "measured_power_dbm" in draft or not {"eddystone", "beacon"} & draft.values.keys():
        return
    if (
        "tx_power_level_dbm" in draft
        and "level" not in draft.values["tx_power_level_dbm"].reason.lower()
    ):
        _rename(draft, "tx_power_level_dbm", "measured_power_dbm")
        return
    if "received_dbm" in draft and draft.get("distance_m") in (0, 1):
        _rename(draft, "received_dbm", "measured_power_dbm")
        del draft.values["distance_m"]
    if "power_dbm" not in draft:
        return
    place, item = next(
        (place, item)
        for place, item in enumerate(items)
        if item.role and item.role.slot == "power_dbm"
    )
    cue = item.cue.text if item.cue else "" if items[place - 1].text != "at" else "output"
    has_a_gain = {"gain_db", "attenuation_db"} & draft.values.keys()
    is_a_usual_claim = draft.get("beacon") == "ibeacon" and -90 <= draft["power_dbm"] <= -50
    if (has_a_gain or is_a_usual_claim) and cue in ("tx power", "txpower", "txpwr", "power", "pwr"):
        _rename(draft, "power_dbm", "measured_power_dbm")
    elif (
        not {"output", "rf", "port", "conducted", "transmit", "level"} & set(cue.split())
        and "gain" not in draft.values["power_dbm"].reason
    ):
        raise Question(
            f"Is {brief(draft.values['power_dbm'].reason)} the radio's power, "
            "or the figure in the beacon? "
            "Call it 'output power' or 'measured power'."
        )


def _doubt_a_second_level(draft: Draft, items: list[Item]) -> None:
    """Beside a gain or a range, a bare figure in dBm is likely not the radio's power."""
    is_bare = any(item.slot == "power_dbm" and not (item.cue or item.bound) for item in items)
    is_weak = draft.get("power_dbm", 0) < _WEAK_DBM
    if (
        is_bare
        and "power_dbm" in draft
        and {"gain_db", "attenuation_db", "distance_m", *["loss_db"] * is_weak}
        & draft.values.keys()
    ):
        raise Question(
            f"What does {brief(draft.values['power_dbm'].reason)} set? "
            "Call it 'output power' or 'sensitivity', or leave it out."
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
    draft, has_fast_rates = (
        reading.draft,
        "number of megabits" in load_vocabulary().defaults[reading.protocol],
    )
    is_vague = any(
        i.slot == "bit_rate_bps"
        and i.dimension in ("scaled", "number")
        and i.cue
        and i.cue.text == "rate"
        for i in items
    )
    is_usual = bool(find_protocol(reading.protocol).channels_hz) and not has_fast_rates
    if (
        is_vague
        and is_usual
        and draft.get("bit_rate_bps", 0) > 2e6
        and "sample_rate_hz" not in draft
    ):
        _rename(draft, "bit_rate_bps", "sample_rate_hz")


def _place_attenuation(draft: Draft, items: list[Item]) -> None:
    if "some_attenuation_db" not in draft:
        return
    has_level = bool({"gain_db", "power_dbm", "received_dbm"} & draft.values.keys())
    value = next((item for item in items if item.slot == "some_attenuation_db"), NOTHING)
    beside = [item for item in items if item.sentence == value.sentence]
    is_the_radios = any(i.sets("device") for i in beside) and not any(
        i.sets("setup") for i in beside
    )
    if draft.get("setup") == "cabled" and not (has_level or is_the_radios):
        words = draft.values["some_attenuation_db"].reason
        raise Question(
            f"Is {brief(words)} the radio's own, or in the cable? Call it 'TX attenuation' or 'an "
            "attenuator'."
        )
    _rename(draft, "some_attenuation_db", "loss_db" if has_level else "attenuation_db")


def refuse_unsupported(reading: Reading, passage: Passage) -> None:
    draft = reading.draft
    for item in () if "device" in draft else passage.items:
        is_the_means = passage.before(item, "article").text in (
            "with",
            "using",
            "from",
            "on",
            "use",
        )
        is_to_send = item.ordered and not passage.clause_has(item, "listening", "reason")
        is_listed = not (item.told or item.ordered or passage.before(item).is_word)
        if item.is_a("receives only") and ((is_the_means and is_to_send) or is_listed):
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
        _rename(draft, "ssid", "payload")
    if draft.get("frame") in ("cts", "ack") and "bssid" in draft:
        _rename(draft, "bssid", "destination")
    if "measured_power_dbm" in draft and draft.get("distance_m") in (0, 1):
        del draft.values["distance_m"]  # Where that figure holds.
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
    if "max_received_dbm" in draft and "distance_m" in draft and "sensitivity_dbm" not in draft:
        _rename(draft, "max_received_dbm", "unheard_dbm")
        _rename(draft, "distance_m", "unheard_distance_m")
    if "max_received_dbm" in draft and "sensitivity_dbm" in draft:  # A window at the receiver.
        low, high = draft.values.pop("sensitivity_dbm"), draft["max_received_dbm"]
        draft.ask("received_dbm", (low.value + high) / 2, low.reason)
    _doubt_a_beacons_power(draft, items)
    _doubt_a_second_level(draft, items)
    _drop_confirmations(draft)
    _place_attenuation(draft, items)
    for slot in _READER_ONLY:
        draft.values.pop(slot, None)
    reading.excluded.pop("unsupported", None)
