"""Reads bytes and identifiers from the text as it was typed."""

import re
from collections.abc import Sequence
from itertools import takewhile

from radiomaster.reader.items import Item
from radiomaster.reader.lexer import Token
from radiomaster.reader.quantities import longest, read_quantity
from radiomaster.reader.vocabulary import Role, load_vocabulary
from radiophy.errors import Question

_PAIR, _END = r"(?:0x|\\x)?[0-9a-f]{2}", r"(?![^\W_]|\.\d)"
_BYTE_RUN = re.compile(
    rf"{_PAIR}(?P<joint>,? ?|[:-])(?:{_PAIR}(?:(?P=joint)|\n *))*{_PAIR}{_END}", re.I
)
_HEX_WORDS = re.compile(
    rf"(?:0x)?[0-9a-f]+(?:(?: (?=[0-9a-f]*\d)(?:[0-9a-f]{{2}}){{2,}})+"
    rf"(?: (?:\d[a-f]|[a-f]\d))?)?{_END}",
    re.I,
)


def read_byte_run(text: str, tokens: Sequence[Token], at: int, fewest: int) -> Item | None:
    """Pairs of hex digits set apart, such as `DE AD 10`."""
    match = _BYTE_RUN.match(text, tokens[at].start)
    if not match or not match["joint"]:
        return None
    pairs = list(re.finditer(r"(?:0x)?([0-9a-f]{2})", match[0], re.I))
    following = next(
        (n for n in range(at, len(tokens)) if tokens[n].start >= match.end()), len(tokens)
    )
    if longest(load_vocabulary().units, tokens, following)[0] and pairs[-1][1].isdigit():
        last = pairs.pop()  # As in "01, 02, 20 dB".
        if (
            match["joint"] == " "
            and len(pairs) >= fewest
            and match[0][last.start() - 1] == " "
            and "0x" not in match[0]
        ):
            raise Question(
                f"Is {last[0]} the last of the bytes {match[0]}, "
                "or the start of the next value? Put a comma between them."
            )
    if len(pairs) < fewest:
        return None
    digits = "".join(pair[1] for pair in pairs).lower()
    return Item(
        digits, match.start(), match.start() + pairs[-1].end(), dimension="hex", value=digits
    )


def is_plainly_bytes(run: str) -> bool:
    """With no cue, a short run such as "be 21 dB" or "10 20" is more likely words and numbers."""
    pairs = re.findall(_PAIR, run, re.I)
    is_mixed = any(re.fullmatch(r"\d[a-f]|[a-f]\d", pair, re.I) for pair in pairs)
    return len(pairs) > 3 or (len(pairs) == 3 and is_mixed) or all(len(p) > 2 for p in pairs)


def _is_something_else(written: str, tokens: Sequence[Token], at: int) -> bool:
    """Hex digits also spell quantities and words, such as 20dB, "be" and B210."""
    quantity, _ = read_quantity(tokens, at)
    is_quantity = (
        quantity
        and quantity.dimension != "number"
        and quantity.end >= tokens[at].start + len(written)
    )
    is_word = (
        written.isalpha() and len(written) < 4 and (written.islower() or written in ("AD", "BE"))
    )
    is_known = (
        (tokens[at].text,) in load_vocabulary().senses
        and not written.isdigit()
        and len(tokens[at].text) == len(written)
    )
    return bool(
        is_quantity or is_word or (is_known and not (written.isupper() and written.isalpha()))
    )


def read_hex(text: str, tokens: Sequence[Token], at: int, role: Role) -> Item | None:
    token = tokens[at]
    if token.kind in ("mac", "uuid"):
        digits = re.sub("[:-]", "", token.text.lower())
        return (
            Item(token.text, token.start, token.end, dimension="hex", value=digits)
            if role.takes == "bytes"
            else None
        )
    if role.takes in ("bytes", "hex digits") and (run := read_byte_run(text, tokens, at, 2)):
        return run
    if not (match := _HEX_WORDS.match(text, token.start)):
        return None
    first, *more = match[0].split(" ")
    groups = takewhile(lambda group: group.lower() not in load_vocabulary().words, more)
    written = " ".join([first, *groups]) if role.takes == "bytes" else first
    is_an_index = role.slot == "bytes" and written.isdigit() and len(written) < 4  # "At byte 9."
    is_a_carrier = role.options.get("weak") and re.fullmatch(r"(?:24|5[1-8])\d\d|\d\d?", written)
    is_too_long = (
        role.options.get("weak")
        and len(written.removeprefix("0x")) > role.options.get("digits", 99)
        and role.takes == "identifier"
    )
    if is_an_index or is_a_carrier or is_too_long or _is_something_else(written, tokens, at):
        return None
    digits = written.lower().removeprefix("0x").replace(" ", "")
    return Item(
        written.lower(), token.start, token.start + len(written), dimension="hex", value=digits
    )
