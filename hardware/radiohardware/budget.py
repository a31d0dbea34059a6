"""Turns what is wanted at a receiver into bounds on the power at the port."""

import math
from dataclasses import dataclass

from pydantic import Field

from radiophy.model import Model
from radiophy.units import decibels

_LIGHT_M_PER_S = 299_792_458
BENCH_DISTANCE_M = 1.0


class Budget(Model):
    """What the user said of power and of the link. Every bound stays in the spec."""

    max_power_dbm: float | None = None
    min_power_dbm: float | None = None
    max_eirp_dbm: float | None = None
    max_gain_db: float | None = None
    distance_m: float | None = Field(None, gt=0, le=1e6, description="Where it must be heard.")
    unheard_distance_m: float | None = Field(
        None, gt=0, le=1e6, description="Where it must not be."
    )
    sensitivity_dbm: float | None = Field(None, ge=-160, le=0)
    unheard_dbm: float | None = Field(
        None, description="The most at that distance; by default, the sensitivity."
    )
    antenna_gain_dbi: float = Field(0, ge=-60, le=60)
    receive_antenna_gain_dbi: float = Field(0, ge=-60, le=60)
    loss_db: float = Field(0, ge=0, le=200, description="Attenuators and cables after the port.")
    amplifier_db: float = Field(
        0, ge=0, le=100, description="After the port. Ceilings apply to its output."
    )
    path_loss_db: float = Field(0, ge=0, le=200, description="Walls and margin, beyond free space.")

    @property
    def port_to_eirp_db(self) -> float:
        return self.antenna_gain_dbi + self.amplifier_db - self.loss_db

    def total_loss_db(self, frequency_hz: float, distance_m: float | None) -> float:
        """From port to receiver; with no distance, down a cable."""
        if distance_m is None:
            return self.loss_db + self.path_loss_db - self.amplifier_db
        free_space_db = max(
            decibels((4 * math.pi * distance_m * frequency_hz / _LIGHT_M_PER_S) ** 2), 0
        )
        return (
            free_space_db + self.path_loss_db - self.port_to_eirp_db - self.receive_antenna_gain_dbi
        )


@dataclass(frozen=True)
class Bound:
    power_dbm: float
    reason: str


def bounds(
    budget: Budget, frequency_hz: float, standard_sensitivity_dbm: float
) -> tuple[list[Bound], list[Bound]]:
    """The floors and the ceilings on port power."""
    sensitivity_dbm = (
        standard_sensitivity_dbm if budget.sensitivity_dbm is None else budget.sensitivity_dbm
    )

    def reaching(level_dbm: float, distance_m: float, verb: str) -> Bound:
        needed_dbm = level_dbm + budget.total_loss_db(frequency_hz, distance_m)
        return Bound(needed_dbm, f"{verb} {level_dbm:g} dBm at {distance_m:g} m in free space")

    floors, ceilings = [], []
    if budget.min_power_dbm is not None:
        floors.append(Bound(budget.min_power_dbm, "the stated minimum"))
    if budget.distance_m is not None:
        floors.append(reaching(sensitivity_dbm, budget.distance_m, "to give"))
    elif budget.sensitivity_dbm is not None and (budget.loss_db or budget.path_loss_db):
        loss_db = budget.total_loss_db(frequency_hz, None)
        reason = f"to give {sensitivity_dbm:g} dBm after {loss_db:g} dB of loss"
        floors.append(Bound(sensitivity_dbm + loss_db, reason))
    if budget.max_power_dbm is not None:
        ceilings.append(
            Bound(
                budget.max_power_dbm - budget.amplifier_db,
                "the stated limit" + ", less the amplifier's gain" * bool(budget.amplifier_db),
            )
        )
    if budget.max_eirp_dbm is not None:
        port_dbm = budget.max_eirp_dbm - budget.port_to_eirp_db
        ceilings.append(Bound(port_dbm, f"the stated limit of {budget.max_eirp_dbm:g} dBm EIRP"))
    if budget.unheard_distance_m is not None:
        most_dbm = sensitivity_dbm if budget.unheard_dbm is None else budget.unheard_dbm
        ceilings.append(reaching(most_dbm, budget.unheard_distance_m, "to stay under"))
    return floors, ceilings
