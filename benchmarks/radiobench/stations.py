"""Where a script runs and is listened to. The emulated station is here; see also `testbed`."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from radiohardware.profiles import Profile, find_profile
from radiohardware.virtual.recording import Recording, read_recording

from radiobench.air import hear
from radiobench.cases.case import Case
from radiobench.processes import Exit
from radiobench.systems import Script
from radiobench.wireshark import Heard

_PERIODS = 3.6
"""Four events, even with BLE's random delay."""
_SHORTEST_S = 0.2


@dataclass(frozen=True)
class Observation:
    ran: bool
    """The script has no error of its own."""
    accepted: bool
    """Nor did the driver or the radio refuse or change a setting."""
    cause: str = ""
    host_was_late: bool = False
    frames: Sequence[Heard] = ()
    unobserved: frozenset[str] = frozenset()
    """Labels that this listener cannot check."""


class Skipped(Exception):
    """Why a case cannot run at this station."""


class Station(Protocol):
    mode: str

    def observe(self, case: Case, script: Script, scratch: Path) -> Observation: ...


def listening_s(case: Case, script: Script) -> float:
    if period_s := case.expect.get("period_s"):
        return max(_PERIODS * period_s, _SHORTEST_S)
    return min(max(2.6 * (script.claims.get("period_s") or 0), _SHORTEST_S), 1)


def failure(script: Script, ended: Exit, scratch: Path) -> Observation:
    """A script that runs on a radio with no limits was stopped by the radio, not by a bug."""
    unlimited = (
        ended if ended.host_was_late else script.rehearse(scratch / "lenient", _SHORTEST_S, True)
    )
    ran = unlimited.host_was_late or not unlimited.status  # Lateness is the host's fault.
    return Observation(ran, False, ended.cause, ended.host_was_late)


def _settings(recording: Recording) -> set[tuple[float, float, float]]:
    return {(sent.frequency_hz, sent.gain_db, sent.sample_rate_hz) for sent in recording.emissions}


def _touches_a_limit(recording: Recording, profile: Profile) -> bool:
    ranges = (profile.frequency_hz, profile.gain_db, profile.sample_rate_hz)
    return any(
        value in ends
        for values in _settings(recording)
        for value, ends in zip(values, ranges, strict=True)
    )


class Emulated:
    mode = "emulated"

    def observe(self, case: Case, script: Script, scratch: Path) -> Observation:
        profile, seconds = find_profile(script.toolchain.device), listening_s(case, script)
        if (ended := script.rehearse(scratch / "radio", seconds, False)).status:
            return failure(script, ended, scratch)
        recording = read_recording(scratch / "radio")
        if _touches_a_limit(recording, profile):  # UHD clips a setting without a word.
            script.rehearse(scratch / "lenient", seconds, True)
            if asked := _settings(read_recording(scratch / "lenient")) - _settings(recording):
                cause = "the radio clipped {:.0f} Hz, {:g} dB, {:.0f} S/s".format(*min(asked))
                return Observation(True, False, cause)
        rng = np.random.default_rng(zlib.crc32(case.request.encode()))
        return Observation(True, True, frames=hear(recording, profile, scratch, rng))
