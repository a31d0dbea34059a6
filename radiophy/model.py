"""The base of every spec, and its errors in plain words."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, create_model

from radiophy.errors import InputError, Refusal


class Model(BaseModel):
    """Frozen, and rejects unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


M = TypeVar("M", bound=BaseModel)


def _hex(text: str) -> str:
    digits = re.sub(r"0x|[\s:,-]", "", text.lower())
    if not re.fullmatch(r"[0-9a-f]*", digits) or len(digits) % 2:
        raise ValueError(f"{brief(text)} is not whole bytes in hex; write two digits for each")
    return digits


def sized_hex(octets: int, what: str = "it") -> AfterValidator:
    """Accept hex of exactly this many bytes."""

    def check(text: str) -> str:
        if len(digits := _hex(text)) != 2 * octets:
            raise ValueError(
                f"{brief(text)} has {len(digits) // 2} bytes; {what} takes {octets} bytes"
            )
        return digits

    return AfterValidator(check)


Hex = Annotated[str, AfterValidator(_hex)]
Mac = Annotated[
    str, sized_hex(6, "an address"), AfterValidator(lambda digits: bytes.fromhex(digits).hex(":"))
]


@cache
def partial_model(model: type[Model]) -> type[Model]:
    """The same fields with their own limits, all optional, and no rules between them."""
    fields: dict[str, Any] = {
        name: (
            Annotated[field.annotation, Field(description=field.description), *field.metadata],
            None,
        )
        for name, field in model.model_fields.items()
    }
    return create_model(model.__name__, __base__=Model, **fields)


def brief(value: object) -> str:
    """A value short enough to quote in a message."""
    text = f"{value:.12g}" if isinstance(value, float) else repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def validate(model: type[M], values: Mapping[str, Any]) -> M:
    """Build a model. A value past a limit is a `Refusal`; one of the wrong kind an `InputError`."""
    try:
        return model.model_validate(values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
    name = ".".join(str(part) for part in error["loc"] if isinstance(part, str))
    stated, context = f"{name} {brief(error['input'])}", error.get("ctx", {})
    match error["type"]:
        case "value_error":
            cause = str(context["error"])
            raise Refusal(f"{name} {cause}." if name else cause)
        case "less_than_equal":
            raise Refusal(
                f"{stated} is over the limit of {brief(context['le'])}; use that or less."
            )
        case "greater_than_equal":
            raise Refusal(
                f"{stated} is under the limit of {brief(context['ge'])}; use that or more."
            )
        case "greater_than":
            raise Refusal(f"{stated} must be more than {brief(context['gt'])}.")
        case "literal_error":
            raise Refusal(f"{stated} is not possible; use {context['expected']}.")
        case "extra_forbidden":
            raise InputError(f"{name} is not a known setting; check its spelling or remove it.")
        case "missing":
            raise InputError(f"{name} is missing.")
    raise InputError(f"{stated}: {error['msg']}.")
