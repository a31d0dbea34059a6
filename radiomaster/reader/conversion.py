"""Turns a value into what a role's slot holds. A role's `takes` names a function here."""

import math
import re
from collections.abc import Callable
from typing import Any

from radiomaster.reader.items import Item
from radiomaster.reader.vocabulary import Role
from radiophy.errors import Question

Converter = Callable[[Item, Role], Any]
"""Gives None for a value that the role cannot take."""
_CARRIER_SCALES = ((10, 1e9), (1e4, 1e6), (1e7, 1e3))
"""A carrier with no unit is in GHz, MHz or kHz, by its size."""
_SAMPLE_RATES_HZ = (20e6, 22e6, 25e6, 30e6, 40e6, 44e6)
"""Usual ones that are no bit rate."""
_BARE = ("number", "scaled")


def _whole(value: float) -> float | int:
    return int(value) if value == int(value) else value


def _integer(item: Item, role: Role) -> Any:
    if item.dimension == "hex" and item.text.startswith("0x"):
        return int(item.value, 16)
    if item.base == 16 and item.text.isdigit():
        return int(item.text, 16)
    return _whole(item.value) if item.dimension == "number" else None


def _identifier(item: Item, role: Role) -> Any:
    """A number that is usually written in hex."""
    is_too_long = (
        role.options.get("weak") and len(item.text.removeprefix("0x")) > role.options["digits"]
    )
    if item.dimension not in ("hex", "number") or item.spelled or is_too_long:
        return None
    if item.text.isdigit() and not item.text.startswith("0") and item.base != 16:
        if len(item.text) == role.options["digits"] and not item.base:
            raise Question(
                f"Is {role.slot} {item.text} hex or decimal? Write it as 0x{item.text} or "
                f"0x{int(item.text):x}."
            )
        return int(item.text)
    return (
        int(item.value if item.dimension == "hex" else item.text, 16)
        if re.fullmatch(r"(0x)?[0-9a-f ]+", item.text)
        else None
    )


def _hex_digits(item: Item, role: Role) -> Any:
    digits = {"hex": item.value, "mac": item.value, "uuid": item.value, "number": item.text}.get(
        item.dimension or ""
    )
    if (
        digits is None
        or item.spelled
        or (item.dimension == "number" and not (digits.isdigit() and len(digits) >= 4))
    ):
        return None
    return re.sub("[:-]", "", digits).zfill(
        role.options.get("digits", 0) * item.text.startswith("0x")
    )


def _bytes(item: Item, role: Role) -> Any:
    if item.base == 10 and item.dimension == "hex":
        raise Question(f"Bytes are read in hex; what is {item.text} in hex?")
    if item.dimension != "text":
        return item.value if item.dimension == "hex" else None
    digits = re.sub(r"0x|[ :,]", "", item.value.lower())
    if not re.fullmatch("(?:[0-9a-f]{2})+", digits):
        if not role.options.get("hex"):
            return item.value.encode().hex()
        return item.value if item.cue else None  # The spec says what is wrong with it.
    if role.options.get("hex") or len(digits) >= 8 or digits != item.value.lower():
        return digits
    raise Question(f"Is {item.value!r} text or hex? Write 'text \"{item.value}\"' or 0x{digits}.")


def _carrier(item: Item, role: Role) -> Any:
    if item.dimension in _BARE and item.value > 0 and item.text != "one":
        scale = next((s for limit, s in _CARRIER_SCALES if item.value < limit), 1)
        return round(item.value * scale, 3)
    return item.value if item.dimension == "hertz" and item.value > 1e4 else None


def _is_a_sample_rate(item: Item) -> bool:
    """As in UHD's "rate 25e6"."""
    has_exponent = "e" in item.text.partition(" ")[0] and not item.spelled
    return item.dimension in _BARE and (has_exponent or item.value in _SAMPLE_RATES_HZ)


def _is_a_carrier(item: Item) -> bool:
    return item.dimension == "hertz" and item.value > 3e8


def _rate(*dimensions: str) -> Converter:
    def convert(item: Item, role: Role) -> Any:
        if dimensions == ("hertz",) and _is_a_carrier(item):
            return None  # "20 MHz wide at 2437 MHz."
        is_vague = item.cue is not None and item.cue.text == "rate"
        if is_vague and (("bits" in dimensions and _is_a_sample_rate(item)) or _is_a_carrier(item)):
            return None
        if item.dimension == "number" and item.cue and item.cue.text == "sample":
            return item.value if item.value >= 1e5 else None  # "Sample 3 of 5."
        if item.dimension == "number":
            return item.value * (1e6 if item.value < 1000 else 1)
        if item.dimension == "metres" and item.text.endswith(" m") and item.cue:  # A lower-case 4m.
            return item.value * 1e6
        return (
            item.value if item.dimension in ("scaled", *dimensions) and item.value > 1e4 else None
        )

    return convert


def _period(item: Item, role: Role) -> Any:
    if item.dimension == "per-second" or (item.dimension == "hertz" and item.value <= 1e4):
        return float(f"{1 / item.value:.12g}") if item.value else math.inf
    return item.value if item.dimension == "seconds" else None


def _power(item: Item, role: Role) -> Any:
    if item.dimension == "dbw":
        return _whole(item.value + 30)
    if item.dimension == "watts":
        return round(10 * math.log10(item.value) + 30, 2) if item.value > 0 else -math.inf
    return (
        _whole(item.value)
        if item.dimension == "dbm" or (item.dimension in role.options.get("also", ()))
        else None
    )


def _measure(item: Item, role: Role) -> Any:
    """A quantity of the dimension that `takes` names."""
    if item.dimension == role.takes == "octets" and not item.value.is_integer():
        return None
    if item.dimension == role.takes:
        value = float(f"{item.value * role.options.get('scale', 1):.15g}")
        is_a_limit = item.bound and "up to" in role.options and "ceiling" not in role.options
        return (
            _whole(value)
            if abs(value) <= role.options.get("up to", math.inf) and not is_a_limit
            else None
        )
    return _integer(item, role) if role.options.get("bare") else None


_CONVERTERS: dict[str, Converter] = {
    "integer": _integer,
    "channels": lambda item, role: (
        None if item.dimension == "number" and 2400 <= item.value < 6000 else _integer(item, role)
    ),
    "identifier": _identifier,
    "hex digits": _hex_digits,
    "uuids": _hex_digits,
    "bytes": _bytes,
    "text bytes": lambda item, role: (
        item.value.encode().hex() if item.dimension == "text" else None
    ),
    "text": lambda item, role: item.value if item.dimension == "text" else None,
    "mac": lambda item, role: (
        item.value
        if item.dimension == "mac" or (item.dimension == "hex" and len(item.value) == 12)
        else None
    ),
    "percent byte": lambda item, role: (
        f"{int(item.value):02x}"
        if item.dimension == "percent" and item.value in range(101)
        else None
    ),
    "url": lambda item, role: item.value if item.dimension == "url" else None,
    "carrier": _carrier,
    "offsets": lambda item, role: (
        item.value if item.dimension == "hertz" and abs(item.value) < 7e7 else None
    ),
    "sample rate": _rate("samples", "hertz"),
    "bit rate": _rate("bits"),
    "width": _rate("hertz"),
    "period": _period,
    "power": _power,
    "anything": lambda item, role: item.text if item.dimension not in ("text", None) else None,
}
LIST_KINDS = ("channels", "carrier", "offsets", "uuids")


def convert(item: Item, role: Role) -> Any:
    return _CONVERTERS.get(role.takes, _measure)(item, role)
