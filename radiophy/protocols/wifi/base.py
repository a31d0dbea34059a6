"""What the DSSS and OFDM PHYs share: MAC frames, and their radiotap header in a pcap."""

import struct

from radiophy.phy import Phy, S
from radiophy.protocols.wifi import mac
from radiophy.types import Fields, Frame


class WifiPhy(Phy[S]):
    stands_out = True
    link_type = 127  # LINKTYPE_IEEE802_11_RADIOTAP

    def parse(self, frame: Frame) -> Fields:
        return mac.parse_frame(frame.octets)

    def harm(self, octets: bytes) -> str | None:
        kind = mac.parse_frame(octets).get("frame")
        is_harmful = kind in ("deauthentication", "disassociation")
        return f"a {kind} frame, which knocks stations off a network" if is_harmful else None

    def pcap_record(self, frame: Frame) -> bytes:
        settings = frame.settings
        flags = 0x10 | 0x40 * (not frame.checksum_ok) | 0x02 * (settings.get("preamble") == "short")
        present = 1 << 1 | ("rate_mbps" in settings) << 2
        fields = struct.pack("BB", flags, int(2 * settings.get("rate_mbps", 0)))  # Or padding.
        if frame.center_hz is not None and frame.center_hz < 65e9:
            modulation = 0x20 if frame.phy == "wifi-dsss" else 0x40
            present |= 1 << 3
            band = 0x100 if frame.center_hz > 3e9 else 0x80
            fields += struct.pack("<HH", round(frame.center_hz / 1e6), modulation | band)
        short_guard = 0x04 * (settings.get("guard") == "short")
        if settings.get("format") == "ht":
            present |= 1 << 19
            fields += bytes([0x07, short_guard, settings["mcs"]])
        elif settings.get("format") == "vht":
            present |= 1 << 21
            fields += struct.pack("<HBBB7x", 0x0044, short_guard, 0, settings["mcs"] << 4 | 1)
        return struct.pack("<HHI", 0, 8 + len(fields), present) + fields + frame.octets
