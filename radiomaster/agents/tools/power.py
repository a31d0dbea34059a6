"""The tool that turns a wanted power, range or limit into a gain."""

import math

from radiohardware.budget import Bound, Budget, bounds
from radiohardware.power import step_down, step_up

from radiomaster.agents.estimates import strongest_curve
from radiomaster.agents.tools.sweep import aim_at_the_top, plan_steps
from radiomaster.agents.tools.workpiece import Workpiece
from radiophy.errors import Question, Refusal
from radiophy.model import brief
from radiophy.units import decibels
from radiophy.waveform import PEAK_DBFS, Shape, packet_limits, render

_USUAL_DBM, _LOW_DBM = -10.0, -30.0
_FADE_MARGIN_DB = 6.0
_HEADROOM_DB = 3.0
"""A default stays this far under full gain."""
_BACK_OFF_DB = 3.0
_OVER_A_STEP_DB = 24
_SLACK_DB = 0.006
"""Estimates are reported to two places."""


class _Levels:
    def __init__(self, work: Workpiece) -> None:
        self.work, self.setup, self.profile = work, work.setup, work.profile
        self.backed_off_db = _BACK_OFF_DB * work.repaired("back off", "peak_dbfs")
        if "peak_dbfs" not in self.setup:
            reason = (
                "backed off, as the gate found"
                if self.backed_off_db
                else "leaves the converter headroom"
            )
            self.setup.derive("peak_dbfs", round(PEAK_DBFS - self.backed_off_db, 2), reason)
        self.waveform = render(work.signal, work.section(Shape))
        self.level_dbfs = self.waveform.level_dbfs
        self.curve = strongest_curve(work.settings.home, self.setup["device"], self.waveform)
        self.budget, self.packet = work.section(Budget), work.bursts()[-1][-1]
        self.floors, self.ceilings = bounds(
            self.budget, self.packet.center_hz, packet_limits(self.packet).sensitivity_dbm
        )
        if (most_dbm := self.setup.take("max_received_dbm")) is not None:
            loss_db = self.budget.total_loss_db(self.packet.center_hz, self.budget.distance_m)
            self.ceilings.append(
                Bound(most_dbm + loss_db, f"at most {most_dbm:g} dBm at the receiver")
            )
        mixer = self.waveform.mixer
        self.fade_db = decibels(mixer.strongest_power / mixer.power)
        if self.fade_db:
            reason = f", less {self.fade_db:.1f} dB for the strongest fade"
            self.ceilings = [
                Bound(b.power_dbm - self.fade_db, b.reason + reason) for b in self.ceilings
            ]
            work.advice.append(f"The power is the mean; fades rise {self.fade_db:.1f} dB over it.")
        if mixer.noise_power > 0.1 * mixer.power:
            signal_db = -decibels(1 - mixer.noise_power / mixer.power)
            work.advice.append(
                f"The power includes the noise; the signal is {signal_db:.1f} dB under it."
            )
        self.low_db, self.high_db = self.profile.gain_db

    def power_dbm(self, gain_db: float) -> float:
        curve = strongest_curve(
            self.work.settings.home, self.setup["device"], self.waveform, gain_db
        )
        return curve.power_dbm(gain_db, self.level_dbfs)

    def restate(self) -> None:
        """Put the other ways of giving a level as a gain or a port power."""
        setup, budget = self.setup, self.budget
        if budget.amplifier_db and "power_dbm" in setup:
            raise Question(
                f"Is {setup['power_dbm']:g} dBm before the amplifier or after it? Give a gain, "
                "a limit or the EIRP."
            )
        if (attenuation_db := setup.take("attenuation_db")) is not None:
            setup.derive(
                "gain_db",
                self.high_db - abs(attenuation_db),
                f"{abs(attenuation_db):g} dB under full gain",
            )
        if (level := setup.take("level")) in ("min", "max") and not (
            level == "max" and self.ceilings
        ):
            setup.derive(
                "gain_db",
                self.high_db if level == "max" else self.low_db,
                f"the radio's {level}imum",
            )
        if (eirp_dbm := setup.take("eirp_dbm")) is not None:
            setup.derive(
                "power_dbm", eirp_dbm - budget.port_to_eirp_db, f"gives {eirp_dbm:g} dBm EIRP"
            )
        if (received_dbm := setup.take("received_dbm")) is not None:
            if budget.distance_m is None and setup["setup"] != "cabled" and not budget.loss_db:
                raise Question(
                    f"How far away is the receiver that should get {received_dbm:g} dBm? Give a "
                    "distance, or say that it is cabled."
                )
            loss_db = budget.total_loss_db(self.packet.center_hz, budget.distance_m)
            setup.derive(
                "power_dbm",
                round(received_dbm + loss_db, 2),
                f"{received_dbm:g} dBm at the receiver, after {loss_db:.1f} dB of loss",
            )
        if not math.isfinite(setup.take("power_dbm", 0)):
            raise Refusal("A power of zero cannot be sent; give a level in dBm.")

    def from_gain(self) -> None:
        asked_db, title = self.setup["gain_db"], self.profile.title
        if asked_db < self.low_db:
            raise Refusal(
                f"A gain of {asked_db:g} dB is under the {title}'s minimum of {self.low_db:g} dB; "
                "use that, and an attenuator for the rest."
            )
        gain_db = min(step_down(self.profile, asked_db), self.high_db)
        if gain_db != asked_db:
            reason = (
                f"the {title}'s maximum is {self.high_db:g} dB"
                if asked_db > self.high_db
                else f"the {title}'s gain moves in steps of {self.profile.gain_step_db:g} dB"
            )
            self.work.adjust("gain_db", gain_db, reason)
        self.setup.refine("gain_db", gain_db)
        if (
            "power_dbm" in self.setup
            and abs(self.power_dbm(gain_db) - self.setup["power_dbm"]) > 0.5
        ):
            raise Refusal(
                f"The request contradicts itself: a gain of {gain_db:g} dB gives about "
                f"{self.power_dbm(gain_db):.0f} dBm, not {self.setup['power_dbm']:g} dBm. "
                "Keep one of the two."
            )

    def from_power(self) -> None:
        asked_dbm, title = self.setup["power_dbm"], self.profile.title
        exact_db = self.curve.gain_db(asked_dbm, self.level_dbfs)
        if exact_db < self.low_db - _SLACK_DB:
            raise Refusal(
                f"{asked_dbm:g} dBm is under the {title}'s minimum of about "
                f"{self.power_dbm(self.low_db):.0f} dBm; "
                "use that, and an attenuator for the rest."
            )
        if exact_db > self.high_db + _SLACK_DB and "received_dbm" in self.setup:
            raise Refusal(
                f"{self.setup['received_dbm']:g} dBm at the receiver needs a power of "
                f"{asked_dbm:.1f} dBm, and the {title}'s maximum is about "
                f"{self.power_dbm(self.high_db):.1f} dBm. Come closer, take out some loss, "
                "or state an antenna's gain."
            )
        if self.high_db < exact_db <= self.high_db + self.backed_off_db:
            raise Refusal(
                f"At {asked_dbm:g} dBm the {title} distorts this signal past the standard's "
                f"limits; ask for {math.floor(self.power_dbm(self.high_db))} dBm or less."
            )
        can_trim = exact_db <= self.high_db and not self.setup.asked("peak_dbfs")
        gain_db = (
            step_up(self.profile, exact_db)
            if can_trim
            else min(step_down(self.profile, exact_db), self.high_db)
        )
        self.setup.derive("gain_db", gain_db, f"the gain for {asked_dbm:g} dBm")
        if can_trim:  # The samples make up what lies between two steps.
            trim_db = self.power_dbm(gain_db) - asked_dbm
            self.setup.refine("peak_dbfs", round(self.setup["peak_dbfs"] - trim_db, 3))
            self.level_dbfs -= trim_db
        else:
            limit = "maximum for this signal" if exact_db > self.high_db else "next lower step"
            self.work.adjust(
                "power_dbm", round(self.power_dbm(gain_db), 2), f"that is the {title}'s {limit}"
            )

    def from_bounds(self) -> None:
        level = self.setup.get("level")
        target_dbm, reason = (
            {"low": _LOW_DBM, "max": 99.0}.get(level, _USUAL_DBM),
            "enough for a bench",
        )
        top_db = self.high_db - _HEADROOM_DB * (level != "max")
        floor = max(self.floors, key=lambda bound: bound.power_dbm, default=None)
        if floor and level != "max":
            target_dbm, reason = (
                floor.power_dbm + _FADE_MARGIN_DB,
                f"{_FADE_MARGIN_DB:g} dB over {floor.reason}",
            )
            top_db = self.high_db
        legal = [
            Bound(limit_dbm - self.budget.port_to_eirp_db - self.fade_db, f"the limit in {region}")
            for region, limit_dbm in self.work.permission.eirp_dbm.items()
        ]
        ceiling = min([*self.ceilings, *legal], key=lambda bound: bound.power_dbm, default=None)
        if ceiling and target_dbm > ceiling.power_dbm - self.curve.uncertainty_db:
            target_dbm, reason = (
                ceiling.power_dbm - self.curve.uncertainty_db,
                f"under {ceiling.reason} by the estimate's uncertainty",
            )
            if floor and target_dbm < floor.power_dbm + 1:
                target_dbm, reason = (
                    (floor.power_dbm + ceiling.power_dbm) / 2,
                    "midway between the bounds",
                )
        if self.budget.max_gain_db is not None:
            top_db = min(top_db, self.budget.max_gain_db)
        gain_db = max(
            step_down(self.profile, min(self.curve.gain_db(target_dbm, self.level_dbfs), top_db)),
            self.low_db,
        )
        settle = self.setup.derive if self.floors or self.ceilings else self.setup.default
        settle("gain_db", gain_db, f"gives about {self.power_dbm(gain_db):.0f} dBm: {reason}")

    def check_bounds(self, was_stated: bool) -> float:
        gain_db, budget = self.setup["gain_db"], self.budget
        power_dbm, subject = (
            self.power_dbm(gain_db),
            f"At a gain of {gain_db:g} dB the {self.profile.title} gives about",
        )
        for bound in self.ceilings:
            if power_dbm > bound.power_dbm + _SLACK_DB:
                raise Refusal(
                    f"{subject} {power_dbm:.1f} dBm, over {bound.power_dbm:.1f} dBm "
                    f"({bound.reason}). Lower the level, add an attenuator, or raise that limit."
                )
        if budget.max_gain_db is not None and gain_db > budget.max_gain_db:
            raise Refusal(
                f"A gain of {gain_db:g} dB is over the stated limit of {budget.max_gain_db:g} dB; "
                "lower one or raise the other."
            )
        # With a stated level, a distance alone is background: real receivers beat the standard.
        is_a_link = budget.sensitivity_dbm is not None and budget.distance_m is not None
        is_binding = not was_stated or budget.min_power_dbm is not None or is_a_link
        for bound in self.floors if is_binding else ():
            if power_dbm < bound.power_dbm - _SLACK_DB:
                raise Refusal(
                    f"{subject} {power_dbm:.1f} dBm, under the {bound.power_dbm:.1f} dBm needed "
                    f"({bound.reason}). Come closer, or state the receiver's sensitivity or an "
                    "antenna's gain."
                )
        return power_dbm

    def check_band_limit(self, power_dbm: float) -> None:
        limits_dbm, eirp_dbm = (
            self.work.permission.eirp_dbm,
            power_dbm + self.budget.port_to_eirp_db + self.fade_db,
        )
        regions = self.work.permission.regions_allowing(eirp_dbm)
        if limits_dbm and not regions:
            region = max(limits_dbm, key=lambda name: limits_dbm[name])
            raise Refusal(
                f"About {eirp_dbm:.0f} dBm EIRP is over this band's limit of "
                f"{limits_dbm[region]:g} dBm in {region}; lower the power, "
                "or state a cabled or shielded set-up."
            )
        if regions and "region" not in self.setup:
            self.setup.default(
                "allowed_in",
                regions,
                "no region was given; the band is licence-free at this power in these",
            )
            self.setup.take("allowed_in")


def turn_power_into_gain(work: Workpiece) -> str:
    """Work out the link budget, and the gain that meets it."""
    levels, setup = _Levels(work), work.setup
    if work.signal.part_titles() and (levels.floors or "received_dbm" in setup):
        raise Refusal("A scene's signals differ in range; give its power at the port, or a gain.")
    least_dbfs = round(_OVER_A_STEP_DB - 6.02 * work.profile.flaws["bits"])
    if not levels.packet.octets and setup.asked("peak_dbfs") and setup["peak_dbfs"] < least_dbfs:
        raise Refusal(
            f"At {setup['peak_dbfs']:g} dBFS the signal is lost in the {work.profile.title}'s "
            f"converter; use {least_dbfs} dBFS or more, and lower the gain."
        )
    if work.is_a_sweep:
        aim_at_the_top(work, levels.curve, levels.level_dbfs)
    levels.restate()
    was_stated = "gain_db" in setup or "power_dbm" in setup
    if "gain_db" in setup:
        levels.from_gain()
    elif "power_dbm" in setup:
        levels.from_power()
    else:
        levels.from_bounds()
    power_dbm, uncertainty_db = levels.check_bounds(was_stated), levels.curve.uncertainty_db
    levels.check_band_limit(power_dbm)
    if work.is_a_sweep:
        plan_steps(work, levels.curve, levels.level_dbfs)
    if abs(setup.take("tolerance_db", uncertainty_db)) < uncertainty_db:
        work.advice.append(
            f"The power is an estimate within ±{uncertainty_db:g} dB, "
            f"not ±{abs(setup['tolerance_db']):g}; measure the radio and use `radiomaster "
            "calibrate`."
        )
    if setup.take("cable_length_m") is not None:
        work.advice.append(
            f"The loss of {brief(setup.values['cable_length_m'].reason)} is not counted; "
            "state it in dB to include it."
        )
    return (
        f"gain {setup['gain_db']:g} dB, about {power_dbm:.1f} dBm ±{uncertainty_db:g} dB at the "
        "port"
    )
