"""Finds "and export it as .wv" in a request. It is about the files, and not about the signal."""

import re

from radiomaster.reader.lexer import quoted_spans
from radiophy.errors import Refusal
from radiophy.model import brief

_SPELLINGS = {
    "cf32": r"[cf]{2}32|complex ?(?:64|float ?32)",
    "sc16": r"(?:sc|cs|ci|int)16|16[- ]bit(?: integers?)?",
    "sc8": r"(?:sc|cs|ci|int)8|8[- ]bit(?: integers?)?",
    "sigmf": r"sigmf",
    "npy": r"numpy(?: \.?npy| array)?|npy",
    "mat": r"matlab(?: \.?mat)?|mat",
    "wv": r"(?:r ?& ?s|rohde (?:&|and) schwarz)(?: \.?wv| waveform| arb| sm\w+)*|wv",
    "grc": r"(?:gnu ?radio(?: companion)?|grc)(?: flow ?graph)?|flow ?graph",
}
_NAME = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _SPELLINGS.items())
_ANY = "|".join(_SPELLINGS.values())
_ONE = (
    rf"(?:an? |the |interleaved )?\.?(?:{_ANY})\b(?![- ](?:script|code|program|function|\.?m\b))"
    r"(?:[- ](?:files?|format|recording|i/?q))*"
)
_OBJECT = r"(?: (?:it|them|this|me|also|out|the (?:waveform|signal|result|samples|file|bundle)))*"
_LINK = r"(?: (?:as|to|in|into|for))?(?: formats?)?(?: ?[:=])? ?"
_NO_DRIVER = (
    r"(?!(?:an? |the )?(?:matlab(?! \.?mat\b)|gnu ?radio(?! companion| flow)"
    r"|\d+[- ]bit\b(?! int)))"
)
_WISH = re.compile(
    r"(?:\b(?:and|then|also|please|plus) )*"
    r"(?:(?P<denied>\b(?:do not|don't|no need to|never|no) )?"
    rf"\b(?:(?:export|save|store|convert)(?:s|d|ed|ing)?{_OBJECT}{_LINK}"
    rf"|(?:(?:write|output|deliver|give|need|wants?){_OBJECT} |(?!as mat\b(?![- ]file)))"
    rf"(?:as|in (?:the )?format) {_NO_DRIVER}"
    rf"|(?:write|output|deliver|give) me {_NO_DRIVER})"
    r"|\b(?:with|and|make|create|generate) "
    r"(?=(?:an? )?(?:\.wv|\.mat|\.npy|(?:gnu ?radio |grc )?flow ?graph)))"
    rf"(?P<list>{_ONE}(?:(?:(?:,? and|,| &| plus)(?: as| to)? |,){_ONE})*)(?: too| as well)?"
    rf"(?:,? not? {_ONE}(?: needed)?)?"
    r"(?:,? (?P<silence>with|including|without|no)(?: the)?"
    r" (?:silences?|gaps|pauses)(?: included)?)?"
    r"(?:,? please export)?",
    re.I,
)
_OTHER_WISH = re.compile(
    rf"\bexport(?:ed)?{_OBJECT}(?: (?:as|to|in|into) (?:an? )?\S+|(?=\.?$))", re.I
)


def _outside_quotes(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    quoted = quoted_spans(text)
    return [
        found
        for found in pattern.finditer(text)
        if not any(start < found.start() < end for start, end in quoted)
    ]


def exports_asked(text: str) -> dict[str, bool | None]:
    """Each format, and whether it is to have the silences, if that is said."""
    return {
        str(name.lastgroup): None if not said else said.lower() in ("with", "including")
        for found in _outside_quotes(_WISH, text)
        if not found["denied"]
        for said in [found["silence"]]
        for name in re.finditer(_NAME, found["list"], re.I)
    }


def without_exports(text: str) -> str:
    for found in reversed(_outside_quotes(_WISH, text)):
        text = f"{text[: found.start()]},{text[found.end() :]}"
    for found in _outside_quotes(_OTHER_WISH, text):
        raise Refusal(f"{brief(found[0])} is not possible; export as {', '.join(_SPELLINGS)}.")
    return text
