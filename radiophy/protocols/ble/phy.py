"""The LE 1M, LE 2M and LE Coded PHYs (Core 5.4, Vol 6, Part A)."""

import struct
from collections.abc import Iterable, Sequence

import numpy as np

from radiophy.dsp import msk
from radiophy.dsp.resample import resample, window
from radiophy.errors import Refusal
from radiophy.phy import Analysis, Limits, Mask, Measurement
from radiophy.protocols.ble import link, receiver
from radiophy.protocols.ble.link import BleSettings
from radiophy.protocols.ble.parser import parse_packet
from radiophy.train import TrainPhy
from radiophy.types import Fields, Frame, Samples

_PART_A = "Bluetooth Core 5.4, Vol 6, Part A"
_CLAUSES = {
    "deviation": f"{_PART_A}, §3.1",
    "symbol rate": f"{_PART_A}, §3.1",
    "spectral mask": f"{_PART_A}, §3.2",
    "carrier error": f"{_PART_A}, §3.3",
    "occupied bandwidth": f"{_PART_A}, §2",
}
_RAMP_S = 2e-6
_EYE_SPS = 16


class BlePhy(TrainPhy[BleSettings]):
    name = "ble"
    settings_type = BleSettings
    channels_hz = tuple(link.CHANNELS_HZ.values())
    link_type = 256  # LINKTYPE_BLUETOOTH_LE_LL_WITH_PHDR
    longest_packet_s = link.airtime_s(link.LONGEST_PACKET, "S8")
    stands_out = True
    told = frozenset({"channel", "access_address", "crc_init"})

    def modulate_train(
        self,
        packets: Sequence[bytes],
        settings: BleSettings,
        sample_rate_hz: float,
        gap: int,
        peak: float,
    ) -> Samples:
        counts = {size: link.symbol_count(size, settings.mode) for size in set(map(len, packets))}
        if wrong := [size for size in counts if not 5 <= size <= link.LONGEST_PACKET]:
            raise Refusal(
                f"A BLE packet of {wrong[0]} bytes is not possible; with its header and CRC "
                f"it takes 5 to {link.LONGEST_PACKET}."
            )
        rate_hz = link.symbol_rate_hz(settings.mode)
        ramp = round(_RAMP_S * rate_hz)
        more_preamble = link.sync_symbols(settings.access_address, settings.mode)[8 - ramp : 8]
        return msk.Modulator(0.5, more_preamble, ramp).train(
            link.joined_air_symbols(packets, settings),
            [counts[len(octets)] for octets in packets],
            sample_rate_hz / rate_hz,
            gap,
            peak,
        )

    def demodulate(
        self, samples: Samples, sample_rate_hz: float, settings: BleSettings
    ) -> list[Frame]:
        return receiver.receive(samples, sample_rate_hz, settings)

    def airtime_s(self, octet_count: int, settings: BleSettings) -> float:
        return link.airtime_s(octet_count, settings.mode)

    def limits(self, settings: BleSettings, center_hz: float = 2.44e9) -> Limits:
        rate_hz = link.symbol_rate_hz(settings.mode)
        near_hz, far_hz = 2 * rate_hz, 3 * rate_hz
        return Limits(
            bandwidth_hz=rate_hz,
            channel_width_hz=2 * rate_hz if settings.mode != "2M" else 3e6,
            min_sample_rate_hz=2 * rate_hz,
            good_sample_rate_hz=4 * rate_hz,
            carrier_tolerance_hz=150e3,
            clock_tolerance_ppm=50,
            sensitivity_dbm={"S2": -75, "S8": -82}.get(settings.mode, -70),
            required_snr_db={"S2": 12, "S8": 9}.get(settings.mode, 15),
            mask=Mask(((near_hz, -20), (far_hz - 1, -20), (far_hz, -30)), 1e6, absolute=True),
            clauses=_CLAUSES,
        )

    def analyse(self, samples: Samples, sample_rate_hz: float, frame: Frame) -> Analysis:
        assert frame.symbols is not None
        rate_hz, signs = link.symbol_rate_hz(frame.settings["mode"]), np.sign(frame.symbols[:2048])
        fine_hz = _EYE_SPS * rate_hz
        head = samples[: int((frame.time_s + (signs.size + 16) / rate_hz) * sample_rate_hz)]
        fine = resample(head, sample_rate_hz, fine_hz)
        fine = window(fine, round(frame.time_s * fine_hz), signs.size * _EYE_SPS + 1)
        swing_hz = np.angle(fine[1:] * fine[:-1].conj()) * fine_hz / (2 * np.pi)
        swing_hz = swing_hz.reshape(-1, _EYE_SPS) - frame.frequency_offset_hz
        peaks_hz = (swing_hz * signs[:, None])[1:-1, 4:12].max(axis=1)
        in_runs = signs[:-1] == signs[1:]
        index = 2 * float(np.mean((swing_hz[:-1, -1] * signs[:-1])[in_runs])) / rate_hz
        least_hz, floor_hz = float(peaks_hz.min()), 0.185 * rate_hz
        deviation = Measurement(
            "deviation",
            0.45 <= index <= 0.55 and least_hz >= floor_hz,
            f"index 0.45 to 0.55, and at least {floor_hz / 1e3:.0f} kHz in every symbol",
            f"index {index:.3f}, least {least_hz / 1e3:.0f} kHz",
        )
        return Analysis([deviation], eye_hz=np.hstack([swing_hz[1:-2], swing_hz[2:-1]]))

    def parse(self, frame: Frame) -> Fields:
        return parse_packet(
            frame.octets, frame.settings["access_address"], frame.settings["channel"]
        )

    def pcap_record(self, frame: Frame) -> bytes:
        address, mode = frame.settings["access_address"], frame.settings["mode"]
        channel = frame.settings["channel"]
        advertising = address == link.ADVERTISING_ADDRESS
        flags = 0x0011 | {"1M": 0, "2M": 1}.get(mode, 2) << 14  # De-whitened; address is valid.
        if advertising and channel not in link.PRIMARY_CHANNELS:
            flags |= 1 << 7  # Auxiliary advertising.
        if not advertising or mode in ("S2", "S8"):
            # Wireshark checks an advertising CRC itself. It cannot know any other preset, and
            # version 4.0 sums the wrong bytes when a coding indicator is present.
            flags |= 0x0400 | 0x0800 * frame.checksum_ok
        rf_channel = round((link.CHANNELS_HZ[channel] - 2402e6) / 2e6)
        coding = {"S8": b"\x00", "S2": b"\x01"}.get(mode, b"")
        return (
            struct.pack("<BbbBIHI", rf_channel, 0, 0, 0, address, flags, address)
            + coding
            + frame.octets
        )

    def listeners(self, center_hz: float | None, stated: Fields) -> Iterable[Fields]:
        channels = [c for c, hertz in link.CHANNELS_HZ.items() if hertz == center_hz]
        here = {"channel": channels[0]} if channels else {}
        if "access_address" in stated:
            return [here | stated]
        addresses = (link.ADVERTISING_ADDRESS, link.TEST_ADDRESS)
        return [here | stated | {"access_address": address} for address in addresses]
