"""Settles which level a figure is, once every setting is known."""

from radiomaster.reader.items import NOTHING, Item
from radiophy.draft import Draft
from radiophy.errors import Question
from radiophy.model import brief

_WEAK_DBM = -35
"""Behind an attenuator, a level under this is likely the receiver's."""


def _doubt_a_beacons_power(draft: Draft, items: list[Item]) -> None:
    """A beacon carries a power of its own, which is easily taken for the radio's."""
    if "measured_power_dbm" in draft or not {"eddystone", "beacon"} & draft.values.keys():
        return
    if (
        "tx_power_level_dbm" in draft
        and "level" not in draft.values["tx_power_level_dbm"].reason.lower()
    ):
        draft.rename("tx_power_level_dbm", "measured_power_dbm")
        return
    if "received_dbm" in draft and draft.get("distance_m") in (0, 1):
        draft.rename("received_dbm", "measured_power_dbm")
        del draft.values["distance_m"]
    if "power_dbm" not in draft:
        return
    place, item = next(
        (place, item)
        for place, item in enumerate(items)
        if item.role and item.role.slot == "power_dbm"
    )
    is_at_the_port = items[place - 1].text == "at" or any(
        i.text == "port" for i in items[place : place + 6]
    )
    cue = item.cue.text if item.cue else "output" if is_at_the_port else ""
    has_a_gain = {"gain_db", "attenuation_db"} & draft.values.keys()
    is_a_usual_claim = draft.get("beacon") == "ibeacon" and -90 <= draft["power_dbm"] <= -50
    if (has_a_gain or is_a_usual_claim) and cue in ("tx power", "txpower", "txpwr", "power", "pwr"):
        draft.rename("power_dbm", "measured_power_dbm")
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


def _place_attenuation(draft: Draft, items: list[Item]) -> None:
    if "some_attenuation_db" not in draft:
        return
    has_level = bool({"gain_db", "power_dbm", "received_dbm"} & draft.values.keys())
    value = next((item for item in items if item.slot == "some_attenuation_db"), NOTHING)
    beside = [item for item in items if item.sentence == value.sentence]
    is_in_the_cable = any(item.sets("setup") and item.clause == value.clause for item in items)
    is_the_radios = any(item.sets("device") for item in beside) and not is_in_the_cable
    if draft.get("setup") == "cabled" and not (has_level or is_the_radios):
        words = draft.values["some_attenuation_db"].reason
        raise Question(
            f"Is {brief(words)} the radio's own, or in the cable? Call it 'TX attenuation' or 'an "
            "attenuator'."
        )
    draft.rename("some_attenuation_db", "loss_db" if has_level else "attenuation_db")


def settle_levels(draft: Draft, items: list[Item]) -> None:
    if "measured_power_dbm" in draft and draft.get("distance_m") in (0, 1):
        del draft.values["distance_m"]  # Where that figure holds.
    if "max_received_dbm" in draft and "distance_m" in draft and "sensitivity_dbm" not in draft:
        draft.rename("max_received_dbm", "unheard_dbm")
        draft.rename("distance_m", "unheard_distance_m")
    if "max_received_dbm" in draft and "sensitivity_dbm" in draft:  # A window at the receiver.
        low, high = draft.values.pop("sensitivity_dbm"), draft["max_received_dbm"]
        draft.ask("received_dbm", (low.value + high) / 2, low.reason)
    if {"tolerance_db", "sensitivity_dbm"} <= draft.values.keys() and "power_dbm" not in draft:
        draft.rename("sensitivity_dbm", "received_dbm")  # Only a level to be met has a tolerance.
    _doubt_a_beacons_power(draft, items)
    _doubt_a_second_level(draft, items)
    _place_attenuation(draft, items)
