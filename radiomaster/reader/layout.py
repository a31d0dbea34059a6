"""Rewrites JSON, tables, code and quoted mail as plain `key = value` lines and sentences."""

import csv
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from radiomaster.reader.lexer import SEALED, quoted_spans
from radiomaster.reader.vocabulary import load_vocabulary

QUOTED_LINE = "\u2003"
"""Begins a line of quoted mail. The lexer passes over it, as over any space."""
_SHORT_FLAGS = {"f": "freq", "g": "gain", "r": "sample-rate", "c": "channel"}
_ADDRESS = r"\b(?:(?:\w\w:){5}\w\w|0x\w{4})\b"
_CLEANUPS: list[tuple[str, Any]] = [
    (r"\r\n?", "\n"),
    (r"[。、]", lambda mark: ". " if mark[0] == "。" else ", "),
    (r"[，！？：；（）＝]", lambda mark: f"{unicodedata.normalize('NFKC', mark[0])} "),
    (r"(?m)^Q: (?:Which |What )?([^\n?]+)\?\s+A: ", r"\1: "),
    (r"(?<!\d)[½¾⅔⅚]", lambda share: unicodedata.normalize("NFKC", share[0]).replace("⁄", "/")),
    (r"[\u00a0\u202f\u2009]", " "),
    (r"[\ufeff\u200b]|\*\*", ""),
    (r"(?<!\S)-([fgrc]) ?(?=-?\d)", lambda flag: f"--{_SHORT_FLAGS[flag[1]]} "),
    (r"(?<=[:;] )\([a-h]\) ", ""),  # A list within a sentence.
    (rf"({_ADDRESS}) ?(?:->|→|=>) ?(?={_ADDRESS})", r"from \1 to "),
    (r"(?:^|(?<=\. ))\d\.\d [A-Z][a-z]+\. ", ""),  # A numbered heading.
    (r"(?<=\. )\d+(?:\.\d+){2,}(?<!802\.15\.4) (?=[A-Za-z])", ""),  # A clause's number.
    (
        r"(?m)^(?:\[?\d?\d:\d\d\]? (?:<\w+>|\w+:)|<\w+>(?![^\n]*</)) ",
        "",
    ),  # Who said it in a chat, and when.
    (r"(?ms)^[ \t]*[#;%][ \t]*(\w+) ?=[^\n]*$(?=.*^\1 ?=)", ""),  # Commented out.
    (r"(?m)^((\w+) ?=.*\n)[#;%][ \t]*\2 ?=.*$", r"\1"),
    (
        r"</?[A-Za-z]\w*(?= \w+=|/?>)|(?<=\0)/?>|(?<=\w)/>",
        lambda tag: tag[0].strip("</>") + " ",
    ),  # XML.
    (r"(?<=[A-Za-z]{3})_s(?= ?[=:])", "_sec"),  # Or s=2 would be a coding.
    (r"(?<=[A-Za-z])\.(?=[A-Za-z_.]+=)", " "),  # radio.gain=3
    (
        r"\b([0-9a-fA-F]{2})([0-9a-fA-F]{2})\.([0-9a-fA-F]{2})([0-9a-fA-F]{2})\.([0-9a-fA-F]{2})([0-9a-fA-F]{2})\b",
        r"\1:\2:\3:\4:\5:\6",
    ),
    (r"(?<=\b[0-9a-fA-F]{2}) \| (?=[0-9a-fA-F]{2} [0-9a-fA-F]{2}\b)", " "),  # Bytes in groups.
    (r"\\\n", " "),  # A command continued on the next line.
    (r"(?m)^[ \t]*(?:>+ ?)+(?=\D)(?:[-*•] )?", QUOTED_LINE),
    (
        r"(?m)^[ \t]*(?:[-*•–]|\(?(?:\d{1,2}|[a-z])[.)]|\d+(?:\.\d+){2,}(?<!802\.15\.4)\.?)[ \t]+",
        "",
    ),  # Bullets.
    (r"(?m)^[ \t]*\|?[-:| ]{3,}$", ""),
    (r"(?m)^([^\n.:=]{2,30}?) ?(?:\.{2,}:? |\t+| {3,}| (?:→|->|=>) )[ \t]*", r"\1: "),  # Columns.
    (r"(?m)^[ \t]*\|?([^|\n]{2,30})\|([^|\n]+)\|?[ \t]*$", r"\1: \2"),
    (r"(?m)^[ \t]*(?:export |set |[A-Za-z_]\w*\.(?=[A-Za-z_]\w* *=))(?=\w+ *=)", ""),  # Code.
    (r"\b(?:int|float)\(([^()\n]{1,40})\)", r"\1"),
]


def _sealed(text: str) -> str:
    return f"{SEALED[0]}{text}{SEALED[1]}"


def _written(value: Any) -> str:
    """A letter or two, as in `"standard": "g"`, needs no quotes."""
    if not isinstance(value, str):
        return json.dumps(value)
    return value if value in ("a", "b", "g", "n", "ac") else _sealed(value)


def _flatten(value: Any, path: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flatten(inner, f"{path} {key}".strip())
    elif value is not None:
        parts = value if isinstance(value, list) else [value]
        written = [_written(part) for part in parts]
        yield f"{path} = {', '.join(written)}"


def _from_json(text: str) -> str:
    start, end = text.find("{"), text.rfind("}") + 1
    try:
        lines = "\n".join(_flatten(json.loads(text[start:end], object_pairs_hook=_numbered)))
    except (ValueError, RecursionError):
        return text
    is_quoted = any(first < start < last for first, last in quoted_spans(text))
    return text if is_quoted or not lines else f"{text[:start]}\n{lines}\n{text[end:]}"


def _from_name_value_pairs(text: str) -> str:
    """MATLAB's `f('Name', value, ...)`."""
    pair = r"'(\w+)', *('[^']*'|[^,()']+)"
    text = re.sub(r"\b\w+ ?= ?(?=struct\()struct", "", text)
    text = re.sub(r"\bsdrtx\('(\w+)', *", r"sdrtx \1 (", text)
    call = re.search(rf"\((?:{pair}, *)+{pair}\)", text)
    if not call:
        return text
    lines = [
        f"{key} = {_sealed(value[1:-1]) if value.startswith(chr(39)) else value}"
        for key, value in re.findall(pair, call[0])
    ]
    return "\n".join([text[: call.start()], *lines, text[call.end() :]])


def _numbered(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Keep both values of a key that is given twice, so that the clash is seen."""
    return {key + " " * place: value for place, (key, value) in enumerate(pairs)}


def _from_table(text: str) -> str:
    """A row of headings over one row of values, or a column of each."""
    lines = [line for line in text.split("\n") if not re.fullmatch(r"[-:| ]{3,}", line)]
    if len(lines) > 2 and all(re.fullmatch(r"[A-Za-z]\w*,[^,]+|", line) for line in lines):
        return "\n".join(line.replace(",", " = ") for line in lines)
    for place, line in enumerate(lines[:-1]):
        delimiter = max(",;|\t", key=line.count)
        keys, values = (
            [
                cell.strip()
                for cell in next(csv.reader([row.strip().strip("|")], delimiter=delimiter), [])
            ]
            for row in lines[place : place + 2]
        )
        if len(keys) == len(values) >= 3 and all(
            re.fullmatch(r"[A-Za-z_/()]+(?: [A-Za-z_/()]+){0,2}", key) for key in keys
        ):
            pairs = [f"{key} = {value}" for key, value in zip(keys, values, strict=True) if value]
            return "\n".join([*lines[:place], *pairs, *lines[place + 2 :]])
    return text


def straighten(text: str) -> str:
    """Quoted text is never touched."""
    text = _from_json(text) if "{" in text else _from_name_value_pairs(text)
    spans = quoted_spans(text)
    if not any("\n" in text[start:end] for start, end in spans):
        text = _from_table(text.replace("\r\n", "\n"))
    return rewrite(text, [*_CLEANUPS, *load_vocabulary().rewrites[None].items()])


def rewrite(text: str, rules: Iterable[tuple[str, Any]]) -> str:
    """Apply each pattern and its replacement, outside quotes."""
    spans = quoted_spans(text)
    kept = [text[start:end] for start, end in spans]
    ends = [0, *(edge for span in spans for edge in span), len(text)]
    outside = "\0".join(
        text[start:end].replace("\0", " ") for start, end in zip(ends[::2], ends[1::2], strict=True)
    )
    for pattern, replacement in rules:
        outside = re.sub(pattern, replacement, outside)
    return "".join(
        part + quote for part, quote in zip(outside.split("\0"), [*kept, ""], strict=True)
    )
