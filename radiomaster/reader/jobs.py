"""Reads a whole job: one signal or a scene, with its sweep and its impairments."""

import re

from radiomaster.reader import passage_of
from radiomaster.reader.excerpts import HERTZ, NUMBER, Excerpts, value_of
from radiomaster.reader.harm import refuse_harm
from radiomaster.reader.layout import rewrite
from radiomaster.reader.places import Placed
from radiomaster.reader.resolution import Reading
from radiomaster.reader.routing import read_signal, read_strictly
from radiomaster.reader.scenes import INTERFERER, read_scene
from radiomaster.reader.sweeps import take_sweep
from radiomaster.reader.topic import SIGNAL
from radiophy.draft import Draft
from radiophy.errors import Question
from radiophy.impairments import Impairments
from radiophy.model import brief

_UNITS = {"iq_gain_db": r" ?db\b", "iq_phase_deg": r" ?(?:°|deg(?:rees?)?\b)"}
_AXIS = "(?:gain|amplitude|phase)"
_UNIT = "|".join(_UNITS.values())
_SIZE = rf"(?:{_AXIS} )?{NUMBER}(?:{_UNIT})(?: (?:in )?{_AXIS}\b(?! noise| imbal| mism| \d))?"
_SIZES = rf"{_SIZE}(?:(?:,? and | ?[,/] ?){_SIZE}(?! (?!and|with|on|at)\w))?"
_IQ = rf"\b(?:i[/-]?q (?:{_AXIS} )?|{_AXIS} )(?:imbalance|mismatch|skew)\b"
_IMBALANCE = rf"{_IQ}(?: of| ?[=:(])? ?{_SIZES}\)?|{_SIZES} (?:of )?{_IQ}"
_DENSITY = (
    rf"(?:phase noise(?: of| ?[=:])? ?)?(?P<level>{NUMBER}) ?dbc ?/ ?hz(?: phase noise)?"
    rf" (?:at|@) (?:an? )?(?P<offset>{HERTZ})(?: offset)?(?: phase noise)?"
)
_NUMBERED = (
    r"\b(?:sequentially )?numbered"
    r"(?= (?:[\w.-]+ ){0,2}(?:packet|frame|advert|beacon)| *(?:$|[,;.\n]))"
)
_A_RECEIVERS_NEED = (
    r"\b(?:receiver|rx|dut|sniffer|chip|it|which|that) (?:needs?|requires?|must see)\b"
    r"[^.;]{0,40}\b(?:snr|signal.to.noise)|noise (?:figure|floor)"
)
_NEEDS_A_VALUE = {
    rf"(?:i[/-]?q|{_AXIS}) (?:imbalance|mismatch)": ((), "I/Q imbalance of 1 dB and 3 degrees"),
    "(?:amplifier|amp|pa|gain) compression": (
        ("compression_db", "back_off_db"),
        "1 dB compression",
    ),
    "clock (?:offset|drift)": (("clock_offset_ppm",), "clock offset 20 ppm"),
    "cfo|(?:frequency|carrier) offset": (
        ("frequency_offset_hz", "frequency_offset_ppm", "offset_hz"),
        "frequency offset 10 kHz",
    ),
}
_STUDYING = r"\bto (?:look at|measure|check|see|study|characteri[sz]e|estimate)(?: \S+){0,2} $"
_STUDIED = r"(?:sweep|test|curve|point|fingerprint|estimat|measur|track|correct|compensat|calibrat)"
"""An impairment beside these is what is being studied."""
_IMPAIRMENT = (
    r"(?:dirty(?: transmitter| tx)?|(?:rayleigh |rician )?fading|multipath|noise|impairments?)"
)
_TURNED_OFF = (
    rf"\b{_IMPAIRMENT}(?: ?[=:] ?| )(?:off|false|none|no\b(?= *(?:$|[,;.\n]))|disabled)\b"
    rf"|\b(?:no|without)(?: any| the)? {_IMPAIRMENT}(?: n?or {_IMPAIRMENT})*\b(?! fl| fi)"
)
_AMBIGUOUS = {
    r"peak[- ]to[- ]peak|\b(?:pk-pk|p-p)\b": "Give deviation as its peak, and phase noise as RMS.",
    r"\boutput back[- ]?off|\bobo\b": "Give the input back-off, the compression or an attenuation.",
    r"^(?!.*(?:fading|rayleigh|rician)).*doppler shift": "Say 'frequency offset' or 'fading'.",
    r"\b(?:with|add|simulat\w+|(?:sniffer|receiver|dut)'?s?)\b(?![^.;\n]*correct)[^.,;\n]{0,30}"
    r"\d ?ppm (?:(?:frequency |crystal )?error|off(?:set)?\b(?! of))": (
        "Say 'frequency offset' to put it into the signal, or 'ppm correction' for the radio's own."
    ),
}
_CARRIER_IS = r"(?:the )?(?:carrier|frequency) (?:is |must be |should be )?"
_REWRITES = (
    (
        rf"(?i)\b{_CARRIER_IS}({HERTZ}) (?:too )?high\b",
        r"frequency offset \1",
    ),
    (
        rf"(?i)\b{_CARRIER_IS}({HERTZ}) (?:too )?low\b",
        r"frequency offset -\1",
    ),
    (rf"(?i)\b(?:symbol |sample |chip )?clock ({NUMBER} ?ppm) fast", r"clock offset \1"),
    (rf"(?i)\b(?:symbol |sample |chip )?clock ({NUMBER} ?ppm) slow", r"clock offset -\1"),
    (rf"(?i)(?<=, )({NUMBER}) ?db (?:below|under) the noise(?: floor)?", r"SNR -\1 dB"),
    (r"(?i)\bquadrature (?:error|skew)\b", "phase imbalance"),
    (r"(?i)\badd (?=(?:an? )?(?:carrier |frequency |clock )+offset)", "with "),
    (rf"(?i)\bnoise ({NUMBER}) ?db (?:below|under) the signal\b", r"SNR \1 dB"),
    (rf"(?i)\bnoise (?=\d)({NUMBER}) ?db (?:above|over) the signal\b", r"SNR -\1 dB"),
    (rf"(?i)\b(?:amplifier|pa) compression (?:with|at) ({NUMBER} ?db) back", r"\1 input back"),
)
_IMPAIRMENT_SLOTS = frozenset({*Impairments.model_fields, "fades", "noisy", "back_off_db"})


def _take_impairments(words: Excerpts, draft: Draft) -> None:
    """Those that take two values at once. The others are in the vocabulary."""
    words.drop(_TURNED_OFF)
    for pattern, way_out in _AMBIGUOUS.items():
        if phrase := words.find(pattern):
            raise Question(f"How is {brief(phrase[0][-50:])} meant? {way_out}")
    for phrase in words.take_all(_IMBALANCE):
        for slot, unit in _UNITS.items():
            for size in Excerpts(phrase[0]).take_all(rf"({NUMBER}){unit}"):
                draft.state(slot, float(size[1]), phrase[0])
    for density in words.take_all(_DENSITY):
        draft.state("phase_noise_dbc_hz", float(density["level"]), density[0])
        draft.state("phase_noise_offset_hz", value_of(density["offset"]), density[0])


def _ask_about_the_rest(words: Excerpts, readings: list[Reading]) -> None:
    """An impairment that is named and has no value would leave a clean signal verified."""
    said = {name for reading in readings for name in reading.draft.values}
    for pattern, (slots, example) in _NEEDS_A_VALUE.items():
        named = words.find(rf"(?<!\bno )(?<!without )(?<!-)\b(?:{pattern})\b(?![-_]| {_STUDIED})")
        is_studied = named and re.search(_STUDYING, words.rest[: named.start()][-30:], re.I)
        if named and said.isdisjoint(slots) and not is_studied:
            raise Question(f"Is {named[0]!r} to be put into the signal? If so, write: {example}.")


def read_job(text: str, protocol: str | None = None) -> tuple[Reading, Placed]:
    """The reading, and for a scene each signal's with its place."""
    words, found = Excerpts(rewrite(text, _REWRITES)), Draft()
    take_sweep(words, found)
    _take_impairments(words, found)
    numbered = words.take(_NUMBERED)
    scene = None if protocol else read_scene(words.rest)
    if scene or found.values:  # A harmful wish may be spread over the words that were set apart.
        refuse_harm(passage_of(re.sub(INTERFERER, "signal", text, flags=re.I)))
    reading, placed = scene or (read_signal(words.rest, protocol), [])
    reading.draft.values |= found.values
    said = reading.draft.values
    if "levels_dbm" in said and "attenuation_db" in said:  # The sweep sets the radio's own.
        held = said.pop("attenuation_db")
        reading.draft.ask("loss_db", abs(held.value) + reading.draft.get("loss_db", 0), held.reason)
    if protocol:  # The packets or the samples are a file's.
        reading.doubts += read_strictly(words.rest, protocol)
    elif (
        not scene and reading.protocol != SIGNAL and _IMPAIRMENT_SLOTS & reading.draft.values.keys()
    ):
        reading.doubts += read_strictly(words.rest, reading.protocol, _IMPAIRMENT_SLOTS)
    _ask_about_the_rest(words, [reading, *(part for part, _ in placed)])
    for each in [part for part, _ in placed] or [reading]:
        if numbered:
            each.draft.ask("counter", True, numbered[0])
        if "snr_db" in each.draft and words.find(_A_RECEIVERS_NEED):
            raise Question(
                "Is noise to be added to the file at that SNR? If the receiver only needs it, "
                "give its sensitivity in dBm."
            )
    return reading, placed
