"""Reads a sweep of levels or gains."""

import math
import re

from radiohardware.sweep import MOST_LEVELS

from radiomaster.reader.excerpts import NUMBER, SECONDS, Excerpts, quantity_in
from radiophy.draft import Draft
from radiophy.errors import Question, Refusal

_SWEPT = r"(?:(?:tx|rx|transmit|receiver?|received|input|output|the) )*(?:gain|power|level)s?"
_NAMED = rf"\b(?:sensitivity|per|{_SWEPT}) sweep\b|\b(?:sweep|step|ramp)(?:p?ing)? {_SWEPT}\b"
_RANGE = (
    rf"(?:\bfrom |\bstart ?[=:] ?|(?P<between>\bbetween ))?(?P<first>{NUMBER}) ?(?:dbm?)? ?"
    r"(?(between)and|(?:(?:down |up )?to|until|till|stop ?[=:]|\.{2,3}|…|–|->)) ?"
    r"(?P<last>[-+]?\d+(?:\.\d+)?) ?(?P<unit>dbm?)\b"
)
_LIST = (
    rf"(?:\bat )?(?P<listed>(?:{NUMBER}(?: ?dbm)?(?:, and |, ?| and )){{2,{MOST_LEVELS}}}{NUMBER})"
    r" ?(?P<unit>dbm?)\b"
)
_STEP = (
    rf"(?:\b(?:in|with|by) )?(?:({NUMBER}) ?db (?:steps?|increments?|per step|at a time)\b"
    rf"|\b(?:each )?(?:steps?|increments?)(?: size)?(?: of| is| ?[=:])? ?({NUMBER})"
    r"(?: ?db\b|(?= *(?:$|[,;\n]))))"
    rf"|\bby ({NUMBER}) ?db\b"
)
_EACH = (
    r"\b(?:(?:at|for|on) (?:each|every)|per|each) (?:power level|level|step|point|gain)\b"
    r"|(?<=s )each\b(?! \w)"
)
_PAUSE = (
    rf"(?:\b(?:with|and) )?(?:a )?(?:(?:paus|wait)\w*(?: of | for | is | ?[=:] ?| )({SECONDS})"
    rf"|({SECONDS}) (?:pause|gap))(?: between (?:the )?(?:levels|steps))?"
)
_AT_THE_RECEIVER = r"\b(?:at|into) (?:the|my|our) (?:dut|receiver|rx)(?:'s)?(?: input)?\b"
_AT_THE_PORT = r"\b(?:tx|transmit|output) (?:power|level)s?\b|\bat the (?:port|radio)\b"
_ONLY_SAYS_SWEEP = (
    _EACH,
    rf"(?:\b(?:receiver|rx) )?(?:{_NAMED})",
    r"\b(?:receiver |rx )?sensitivity(?: test| measurement)?\b|\bsweep(?:ing)?\b|\blevels\b",
    r"\b(?:upwards?|downwards?|ascending|descending)\b",
    r"\b(?:and |with )?(?:(?:log|write|save|keep) (?:it )?(?:to |in |as )?)?"
    r"(?:a )?csv(?: log| file)?\b",
    _AT_THE_RECEIVER,
    _AT_THE_PORT,
    rf"\b{_SWEPT}\b(?= *(?:$|[,;.]|  ))",
)
_USUAL_STEP_DB = 2.0


def _stepped(first: float, last: float, step_db: float) -> tuple[float, ...]:
    steps = abs(last - first) / step_db if step_db else math.inf
    if steps >= MOST_LEVELS:
        raise Refusal(f"A sweep has at most {MOST_LEVELS} levels; use a larger step.")
    step_db = math.copysign(step_db, last - first)
    if abs(steps - round(steps)) > 1e-6:
        raise Refusal(
            f"Steps of {abs(step_db):g} dB from {first:g} do not land on {last:g}; "
            f"end at {first + math.floor(steps) * step_db:g}."
        )
    return tuple(round(first + n * step_db, 6) for n in range(round(steps) + 1))


def _values(span: re.Match[str], words: Excerpts, draft: Draft) -> tuple[float, ...]:
    if "listed" in span.groupdict():
        return tuple(map(float, re.findall(NUMBER, span["listed"])))
    first, last = float(span["first"]), float(span["last"])
    if levels := words.take(r"\b(?:in |with )?(\d{1,4}) (?:levels|points)\b"):
        draft.derive("step_db", abs(last - first) / max(int(levels[1]) - 1, 1), levels[0])
    if step := words.take(_STEP):
        draft.state("step_db", abs(quantity_in(step)), step[0])
    if vague := words.find(
        r"\b\w+ steps\b|\bstep\b[^,;.]{0,20}\d ?db\b|\b(?:in total|altogether|in all|total of)\b"
    ):
        raise Question(
            f"What does {vague[0]!r} count? Give the step in dB, and the packets at each level."
        )
    draft.default(
        "step_db", 1.0 if (last - first) % _USUAL_STEP_DB else _USUAL_STEP_DB, "a usual one"
    )
    return _stepped(first, last, draft["step_db"])


def take_sweep(words: Excerpts, draft: Draft) -> None:
    if not words.find(rf"\bsweep|{_NAMED}|\bsteps?\b"):
        return
    if not (span := words.take(_RANGE) or words.take(_LIST)):
        is_one_step = words.find(
            rf"\b(?:gain|attenuation)\b[^.,;]{{0,20}}{NUMBER}|\d ?db (?:of )?gain"
        )
        is_for_later = words.find(
            r"\b(?:later|tomorrow|afterwards|next week|for (?:the|an?|our|my) \w+ sweep)\b"
        )
        if words.find(_NAMED) and not (is_for_later or is_one_step):
            raise Question("Over which levels? Write: sweep from -70 to -95 dBm in 1 dB steps.")
        return
    is_gain = span["unit"].lower() == "db"
    if is_gain and not words.find("gain"):
        raise Question(f"Is {span[0]!r} the radio's gain, or a level? Say 'gain', or give dBm.")
    draft.ask("gains_db" if is_gain else "levels_dbm", _values(span, words, draft), span[0])
    if (port := words.find(_AT_THE_PORT)) and not words.find(_AT_THE_RECEIVER):
        draft.ask("levels_are_at_the_port", True, port[0])
    if pause := words.take(_PAUSE):
        draft.ask("pause_s", quantity_in(pause), pause[0])
    for pattern in _ONLY_SAYS_SWEEP:
        words.drop(pattern)
