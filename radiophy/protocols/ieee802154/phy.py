"""The 2450 MHz O-QPSK PHY (IEEE 802.15.4-2006, §6.5)."""

from collections.abc import Sequence

import numpy as np

from radiophy.dsp import msk
from radiophy.errors import Refusal
from radiophy.model import Model
from radiophy.phy import Analysis, Limits, Mask, Measurement
from radiophy.protocols.ieee802154 import chips, receiver
from radiophy.protocols.ieee802154.mac import parse_frame
from radiophy.train import TrainPhy
from radiophy.types import Fields, Frame, Samples
from radiophy.units import amplitude

_CLAUSES = {
    **dict.fromkeys(
        ("spectral mask", "occupied bandwidth", "symbol rate"), "IEEE 802.15.4-2006, §6.5"
    ),
    **dict.fromkeys(("EVM", "carrier error"), "IEEE 802.15.4-2006, §6.9"),
}
_MODULATOR = msk.Modulator(None, np.array([0, 1, 0, 1], np.uint8), ramp=3)
"""The turns at the edges cancel, so that the first chip still peaks on I."""


class OqpskSettings(Model):
    """The PHY has nothing to set."""


class OqpskPhy(TrainPhy[OqpskSettings]):
    name = "ieee802154"
    settings_type = OqpskSettings
    channels_hz = tuple(chips.CHANNELS_HZ.values())
    stands_out = True
    link_type = 195  # LINKTYPE_IEEE802_15_4_WITHFCS
    longest_packet_s = chips.airtime_s(chips.LONGEST_FRAME)

    def modulate_train(
        self,
        packets: Sequence[bytes],
        settings: OqpskSettings,
        sample_rate_hz: float,
        gap: int,
        peak: float,
    ) -> Samples:
        if wrong := [size for size in map(len, packets) if not 2 <= size <= chips.LONGEST_FRAME]:
            raise Refusal(f"An 802.15.4 frame of {wrong[0]} bytes is not possible; use 2 to 127.")
        framed = [chips.SYNC + len(octets).to_bytes() + octets for octets in packets]
        return _MODULATOR.train(
            chips.turns(b"".join(framed)),
            [64 * len(octets) for octets in framed],
            sample_rate_hz / chips.CHIP_RATE_HZ,
            gap,
            peak,
        )

    def demodulate(
        self, samples: Samples, sample_rate_hz: float, settings: OqpskSettings
    ) -> list[Frame]:
        return receiver.receive(samples, sample_rate_hz)

    def airtime_s(self, octet_count: int, settings: OqpskSettings) -> float:
        return chips.airtime_s(octet_count)

    def limits(self, settings: OqpskSettings, center_hz: float = 2.44e9) -> Limits:
        return Limits(
            bandwidth_hz=2e6,
            channel_width_hz=5e6,
            min_sample_rate_hz=3e6,
            good_sample_rate_hz=4e6,
            carrier_tolerance_hz=40e-6 * center_hz,
            clock_tolerance_ppm=40,
            sensitivity_dbm=-85,
            required_snr_db=5,
            mask=Mask(((3.5e6, -20),), 100e3),
            clauses=_CLAUSES,
        )

    def analyse(self, samples: Samples, sample_rate_hz: float, frame: Frame) -> Analysis:
        assert frame.evm_db is not None and frame.symbols is not None
        evm, points = amplitude(frame.evm_db), frame.symbols[:2000]
        measurement = Measurement("EVM", evm <= 0.35, "35% or less", f"{evm:.1%}")
        return Analysis([measurement], constellation=points[0::2].real + 1j * points[1::2].imag)

    def parse(self, frame: Frame) -> Fields:
        return parse_frame(frame.octets)
