"""Cuts a request into tokens, each of which keeps its place in the text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from radiomaster.reader.spelling import known_form
from radiomaster.reader.vocabulary import Sense, load_vocabulary

SEALED = "\ue000\ue001"
"""Quotation marks of our own, for text that may hold any of the usual ones."""
_CLOSERS = {
    pair[0]: pair[1:]
    for pair in (
        '""”',
        "''’",
        '“”"“',
        '„“”"',
        "””“",
        "‘’'‘",
        "’‘’'",
        "«»",
        "»«",
        "``",
        "「」",
        SEALED,
    )
}
_LONGEST_QUOTE = 5000
_MINUS = "-−–‑"
_EDGE = r"(?![^\W_])"
_PATTERNS = {
    "url": r"(?:https?://|www\.|[a-z][\w-]{1,40}\.(?=(?:com|org|net|edu|gov|info)\b))[^\s\"'”’<>]*[^\s\"'”’<>.,;:!?)]",
    "uuid": rf"(?:[0-9a-f]{{8}}|(?<=uuid )[0-9a-f]{{4,}})"
    rf"(?:-[0-9a-f]{{4}}){{1,3}}(?:-[0-9a-f]+)?{_EDGE}",
    "mac": rf"(?:\w\w(?::\w\w){{3,}}|[0-9a-f]{{2}}(?:-[0-9a-f]{{2}}){{5,}}){_EDGE}",
    "hex": rf"0x[0-9a-f]+{_EDGE}",
    # A time of day, a date, a phone number, or a reference such as WLAN-5745 or 802.11-2020.
    "reference": r"\d?\d:\d\d(?!\d)|\d{4}-\d\d-\d\d|\d\d?/\d\d?/20\d\d|20\d\d/\d+"
    r"|usb:[\d.]+|(?<=\d)-(?:19|20)\d\d\b|\S{1,64}@\S{1,255}\.\w+|(?:\d{1,3}\.){3}\d+"
    r"|\+\d{1,3}(?: \(?\d{1,4}\)?){3,}"
    r"|\d\d? (?-i:May)\b|(?-i:\d+-[A-Z])(?![\w-])|[£$€¥] ?\d[\d,.]*(?<=\d)",
    "code": r"(?-i:[A-Z][A-Za-z]+(?:[-_][A-Z][A-Za-z]*)+[-_]\d+)(?![\w.]?\w)",
    "identifier": r"[a-z]+(?:_[a-z0-9]+){2,}(?!\w| ?[=:(])",
    "fraction": r"(?<![\d/.])(?:[1235]/[2346]|4/[5-8])(?![\d/]|\.\d)",
    "grouped": r"\d{1,3}(?:[,_']\d{3})+(?![\d,]\d|\d|\s*g)(?:\.\d+)?"
    r"|(?:\d{1,2}(?: \d{3}){2,3}|[25] [0-8]\d\d|\d\d? 000)(?= ?(?:[km]?hz|k?s/s|k?sps|sam))",
    "comma": r"(?<![\d,])\d+,\d{1,3}(?=\s*(?:[kmg]hz|[mµu]?s\b|sec|m[bs]|db|mw|meg|mil|gig))",
    "exponent": rf"\d+(?:\.\d+)?e[+-]?\d{{1,2}}(?={_EDGE}|hz|s)",
    "chunk": r"(?:(?<![^\s=:(])\.(?=\d))?[^\W_]+(?:(?:(?<=\d)\.(?=\d)|['’](?=[^\W\d_]))[^\W_]+)*",
    "mark": r"->|=>|→|\+/?-|[<>]=|\.{2,}|[.,;:!?()\[\]{}=<>≤≥@±%°&+|#~…—×\n\"]",
    "dash": rf"(?<=\d)[{_MINUS}](?=\d)|(?<=\s)[{_MINUS}/]{{1,2}}(?=\s)|(?<!\S)--(?=[a-z])",
}
_PIECES = re.compile(
    "|".join(f"(?P<{name}>{pattern})" for name, pattern in _PATTERNS.items()), re.IGNORECASE
)
_COMPOUND = re.compile(r"([^\W\d_]*)(\d*\.?\d+)([^\W\d_]*)")
_BARE_HEX = re.compile(r"(?![a-f]{2}\d{4}$)(?=.*\d)(?:[0-9a-f]{2}){3,}|\d[0-9a-f]{3}")
_SAME_MARKS = {"[": "(", "]": ")", "+/-": "±", "+-": "±", "≤": "<=", "≥": ">=", "×": "x"}
_SAME_MARKS |= dict.fromkeys("{}|—…", ";") | dict.fromkeys(("→", "=>"), "->")


@dataclass(frozen=True, slots=True)
class Token:
    kind: str
    """word, number, mark, quote, hex, mac, uuid, url or reference."""
    text: str
    """In lower case and with its spelling mended; a literal is as it was written."""
    start: int
    end: int


def _is_cue(word: str) -> bool:
    sense = load_vocabulary().senses.get((word,))
    return bool(sense and sense.roles)


def _takes_a_number(word: str) -> bool:
    sense = load_vocabulary().senses.get((word,), Sense())
    return any(role.takes in ("channels", "integer", "db") for role in sense.roles)


@cache
def _unit_beginnings() -> set[str]:
    return {phrase[0] for phrase in load_vocabulary().units} - {"a", "per", "time"}


def _split_number(match: re.Match[str], start: int) -> list[Token]:
    """Part `ch37`, `20MHz` and `39ch`, but not `ESP32`."""
    cue, unit = known_form(match[1]), "mega" if match[3] == "M" else known_form(match[3])
    if unit == "ch" and not cue:
        return [
            Token("word", unit, start, start),
            Token("number", match[2], start, start + match.end()),
        ]
    if match[1] in ("C", "T") or match[1] == f"{cue}s".title():  # ESP32-C3 and Phys101.
        return []
    is_a_code = len(match[2]) > 2 and (len(cue) == 1 or re.fullmatch(r"[A-Z]{2}\d{4}", match[0]))
    if (
        (cue and not (_is_cue(cue) or load_vocabulary().has_marker(cue, "numbered")))
        or is_a_code
        or (unit and unit not in _unit_beginnings())
    ):
        return []
    parts = ((1, "word", cue), (2, "number", match[2]), (3, "word", unit))
    return [
        Token(kind, text, start + match.start(group), start + match.end(group))
        for group, kind, text in parts
        if text
    ]


def _split_humps(chunk: str, start: int) -> list[Token]:
    """Part `SampleRate`, where every part is a known word."""
    words = load_vocabulary().words
    if known_form(chunk) in words or not (chunk.isascii() and chunk.isalpha()):
        return []
    humps = [
        Token("word", hump[0].lower(), start + hump.start(), start + hump.end())
        for hump in re.finditer(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", chunk)
    ]
    is_english = any(load_vocabulary().has_marker(hump.text, "plain") for hump in humps[:2])
    return (
        humps
        if all(hump.text in words for hump in humps)
        and not re.match(r"[a-z][A-Z]", chunk)
        and not is_english
        else []
    )


def _split_chunk(chunk: str, start: int) -> list[Token]:
    if chunk.lower().startswith("ieee802."):
        return _split_chunk(chunk[4:], start + 4)
    lower, end = chunk.lower(), start + len(chunk)
    is_known = lower in load_vocabulary().words and not re.fullmatch(r"[\d.]+", lower)
    as_hex = [Token("hex", lower, start, end)] if _BARE_HEX.fullmatch(lower) else []
    if as_hex and len(lower) >= 8 and not (lower.isdigit() or lower.endswith("db")):
        return as_hex
    compound = _COMPOUND.fullmatch(chunk)
    parts = [] if is_known else (compound and _split_number(compound, start)) or as_hex
    return parts or _split_humps(chunk, start) or [Token("word", known_form(chunk), start, end)]


def _quote_end(text: str, start: int, end: int) -> int | None:
    """Past the mark that closes the quotation opening at `start`."""
    opener = text[start]
    if opener not in _CLOSERS or (start and text[start - 1].isalnum() and opener not in "「«“„"):
        return None
    if opener == SEALED[0]:
        return text.find(SEALED[1], start, end) + 1 or None
    depth, end = 1, min(end, start + _LONGEST_QUOTE)
    for mark in re.compile(f"[{opener}{_CLOSERS[opener]}]").finditer(text, start + 1, end):
        before, after = text[mark.start() - 1], text[mark.end() : mark.end() + 1]
        if mark[0] == opener and before == " " and after.isalnum():
            depth += 1
        elif mark[0] in _CLOSERS[opener] and not after.isalnum():
            depth -= 1
            if not depth:
                return mark.end()
    return None


def quoted_spans(text: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for mark in re.finditer(f"[{''.join(_CLOSERS)}]", text):
        if (not spans or mark.start() >= spans[-1][1]) and (
            end := _quote_end(text, mark.start(), len(text))
        ):
            spans.append((mark.start(), end))
    return spans


def _placed(token: Token, text: str, before: Token | None) -> Token:
    """A dash before a number is its sign, unless it joins the number to a word."""
    around = text[max(token.start - 2, 0) : token.start].rjust(2)
    if token.kind != "number" or around[1] not in _MINUS:
        return token
    if not around[0].isalnum() or around[1] == "−":
        return Token("number", f"-{token.text}", token.start - 1, token.end)
    if not before or before.kind != "word":
        return token
    is_read = _is_cue(before.text) or (before.text, token.text) in load_vocabulary().beginnings
    is_a_ticket = re.fullmatch(r"BT-\d+|[A-Z]{2,4}-\d{4}", text[before.start : token.end])
    is_a_serial = len(token.text) > 2 and token.text[0] == "0" and token.text.isdigit()
    is_a_serial |= bool(is_a_ticket) and not _takes_a_number(before.text)
    return token if is_read and not is_a_serial else replace(token, kind="reference")


def _split_code(code: str, start: int) -> list[Token]:
    """BLE-CH-37 and adv_nonconn_ind are settings; REQ-TX-03 and test_rx_11a_36 are one word."""
    vocabulary, parts = load_vocabulary(), re.finditer(r"[^-_]+", code)
    tokens = [token for part in parts for token in _split_chunk(part[0], start + part.start())]
    words = tuple(token.text for token in tokens)
    if code[0].islower():
        is_read = all(token.kind != "word" or token.text in vocabulary.words for token in tokens)
    else:
        is_read = _takes_a_number(words[-2]) or any(words[-n:] in vocabulary.senses for n in (2, 3))
    return tokens if is_read else [Token("word", code.lower(), start, start + len(code))]


def _pieces(match: re.Match[str], text: str) -> Iterator[Token]:
    kind, piece, span = str(match.lastgroup), match[0], match.span()
    match kind:
        case "chunk":
            yield from _split_chunk(piece, match.start())
        case "grouped":
            yield Token("number", re.sub("[,_' ]", "", piece), *span)
        case "comma" | "exponent":
            yield Token("number", piece.replace(",", ".").lower(), *span)
        case "code" | "identifier":
            yield from _split_code(piece, match.start())
        case "fraction":
            yield Token("word", piece, *span)
        case "mark":
            yield Token(
                "mark", ";" if piece.startswith("..") else _SAME_MARKS.get(piece, piece), *span
            )
        case "dash":
            is_range = text[match.start() - 1 : match.start()].isdigit()
            yield Token(
                "mark", "to" if is_range else "--" if text[match.end()].isalpha() else "-", *span
            )
        case _:
            yield Token(kind, piece, *span)


def tokenise(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    tokens: list[Token] = []
    end = len(text) if end is None else end
    while start < end:
        before = tokens[-1] if tokens else None
        if closed := _quote_end(text, start, end):
            inside = text[start + 1 : closed - 1]
            tokens.append(
                Token("quote", inside.strip() if text[start] == "«" else inside, start, closed)
            )
            start = closed
        elif match := _PIECES.match(text, start, end):
            is_abbreviation = (
                match[0] == "."
                and before
                and load_vocabulary().has_marker(before.text, "abbreviation")
            )
            if not (is_abbreviation and re.match(r" ?[-−\da-z:=]", text[start + 1 : start + 3])):
                tokens += (_placed(token, text, before) for token in _pieces(match, text))
            start = match.end()
        else:
            start += 1
    return tokens
