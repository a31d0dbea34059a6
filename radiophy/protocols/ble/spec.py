"""A BLE signal, and the packets that it is made of."""

import math
import struct
from typing import Literal, Self

from pydantic import Field, model_validator

from radiophy.errors import Refusal
from radiophy.model import Hex, Mac
from radiophy.protocol import Signal
from radiophy.protocols.ble import link, pdu
from radiophy.protocols.ble.advertising_data import BEACON_FIELDS, AdvertisingData
from radiophy.protocols.ble.link import BleSettings, Mode
from radiophy.protocols.ble.pdu import Pattern
from radiophy.types import Burst, Fields, Packet
from radiophy.units import si

DATA_FIELDS = frozenset(AdvertisingData.model_fields)
_SENDER = {"address", "address_type"}
_CONNECTION = {"access_address", "crc_init"}
_UNDIRECTED = ("ADV_IND", "ADV_NONCONN_IND", "ADV_SCAN_IND")
_FIELDS_BY_PDU = {
    **dict.fromkeys((*_UNDIRECTED, "SCAN_RSP"), DATA_FIELDS | _SENDER),
    "ADV_DIRECT_IND": _SENDER | {"target_address"},
    "ADV_EXT_IND": DATA_FIELDS | _SENDER | {"aux_channel", "set_id", "connectable"},
    "DATA": _CONNECTION | {"llid", "payload"},
    "DTM": {"pattern", "payload_length"},
    "RAW": _CONNECTION | {"octets"},
}
LEGACY_DATA_LIMIT = 31
_EXTENDED_DATA_LIMIT = 245
_DATA_ID = 0x001
_AUX_GAP_S = 400e-6
"""The standard's least gap before an auxiliary packet is 300 µs."""
_NEIGHBOURS = {37: 0, 38: 10, 39: 36}


def dtm_interval_s(payload_length: int, mode: str) -> float:
    """Direct Test Mode's packet interval (Core 5.4, Vol 6, Part F, §4.1.6)."""
    airtime_us = round(link.airtime_s(payload_length + 5, mode) * 1e6)
    return math.ceil((airtime_us + 249) / 625) * 625 / 1e6


class BleSignal(Signal, AdvertisingData):
    protocol: Literal["ble"] = "ble"
    pdu: Literal[
        "ADV_IND",
        "ADV_DIRECT_IND",
        "ADV_NONCONN_IND",
        "ADV_SCAN_IND",
        "SCAN_RSP",
        "ADV_EXT_IND",
        "DATA",
        "DTM",
        "RAW",
    ]
    channels: tuple[int, ...] = Field(min_length=1, max_length=3, description="Channel indices.")
    mode: Mode = Field(description="For ADV_EXT_IND with 2M, only the auxiliary packet uses it.")
    address: Mac | None = None
    address_type: Literal["random", "public"] | None = None
    target_address: Mac | None = None
    aux_channel: int | None = Field(None, ge=0, le=36, description="By default, the adjacent one.")
    set_id: int | None = Field(None, ge=0, le=15)
    connectable: bool | None = None
    access_address: int | None = Field(None, ge=0, le=0xFFFFFFFF)
    crc_init: int | None = Field(None, ge=0, le=0xFFFFFF)
    llid: int | None = Field(None, ge=1, le=3)
    payload: Hex | None = None
    pattern: Pattern | None = None
    payload_length: int | None = Field(None, ge=0, le=255)

    @property
    def _advertises(self) -> bool:
        return self.pdu not in ("DATA", "DTM", "RAW")

    @model_validator(mode="after")
    def _obeys_the_standard(self) -> Self:
        self.refuse_strays(self.pdu, _FIELDS_BY_PDU)
        self.refuse_strays(self.beacon or "Plain advertising data", BEACON_FIELDS)
        if self.advertising_data is not None:
            self.refuse_strays(
                "Exact advertising_data", {"built data": DATA_FIELDS - {"advertising_data"}}
            )
        if self.name_is_shortened and self.name is None:
            raise Refusal("name_is_shortened needs a name; give one, or leave it out.")
        if len(set(self.channels)) != len(self.channels):
            raise Refusal(f"The channels {list(self.channels)} repeat; name each once.")
        for channel in self.channels:
            self._check_channel(channel)
        if self._advertises and self.pdu != "ADV_EXT_IND" and self.mode != "1M":
            raise Refusal(
                f"{self.pdu} goes on the primary channels with LE 1M only, not {self.mode}; "
                "use LE 1M, or extended advertising."
            )
        shortest_s = 3.75e-3 if self.pdu == "ADV_DIRECT_IND" else 0.02
        if self._advertises and self.period_s < shortest_s:
            raise Refusal(
                f"An advertising interval of {si(self.period_s, 's')} is under the standard's "
                f"limit of {si(shortest_s, 's')}; use that or more."
            )
        self.event(0)
        return self

    def _check_channel(self, channel: int) -> None:
        if channel not in link.CHANNELS_HZ:
            raise Refusal(f"BLE has no channel {channel}; use 0 to 39.")
        primary = channel in link.PRIMARY_CHANNELS
        if self._advertises and not primary:
            raise Refusal(
                f"Channel {channel} is a data channel, and {self.pdu} goes on channel 37, "
                "38 or 39; "
                "use one of those."
            )
        if self.pdu == "DATA" and primary:
            raise Refusal(f"Channel {channel} is for advertising; a data PDU goes on 0 to 36.")

    @property
    def random_delay_s(self) -> float:
        return 0.01 if self.pdu.startswith("ADV") and self.period_s >= 0.02 else 0.0

    @property
    def counter_field(self) -> str | None:
        if self.pdu == "DATA":
            return "payload"
        has_room = "manufacturer_data" in _FIELDS_BY_PDU[self.pdu] and not self.beacon
        return "manufacturer_data" if has_room and self.advertising_data is None else None

    def summary(self) -> str:
        content = self.beacon or (self.name and f"named {self.name!r}") or self.pattern
        channels = ", ".join(map(str, self.channels))
        kind = "exact bytes" if self.pdu == "RAW" else self.pdu
        return f"BLE {self.mode} {kind}{f' ({content})' if content else ''} on channel {channels}"

    def event(self, index: int) -> list[Burst]:
        if self.pdu == "ADV_EXT_IND":
            return [self._extended(channel) for channel in self.channels]
        octets, fields = self._pdu()
        return [(self._packet(octets, fields, channel, self.mode),) for channel in self.channels]

    def _packet(
        self, octets: bytes, fields: Fields, channel: int, mode: Mode, offset_s: float = 0
    ) -> Packet:
        stated = self.model_dump(include=_CONNECTION, exclude_none=True)
        if self.pdu == "DTM":
            stated["access_address"] = link.TEST_ADDRESS
        settings = BleSettings(channel=channel, mode=mode, **stated)
        sealed = self.sealed(octets, link.crc(octets, settings.crc_init))
        center_hz = link.CHANNELS_HZ[channel]
        return Packet("ble", sealed, settings, center_hz, fields, not self.bad_checksum, offset_s)

    def _stated(self, *names: str) -> Fields:
        return self.model_dump(include={"pdu", *names}, exclude_none=True)

    def _advertising_pdu(self, body: bytes, has_address: bool = True) -> bytes:
        header = (
            pdu.ADVERTISING_TYPES[self.pdu] | (has_address and self.address_type == "random") << 6
        )
        if self.target_address is not None:
            header |= (self.address_type == "random") << 7
        return bytes([header, len(body)]) + body

    def _data(self, limit: int, way_out: str) -> bytes:
        data = self.encode_data()
        if len(data) > limit:
            raise Refusal(
                f"The advertising data takes {len(data)} bytes, and {self.pdu} holds {limit}; "
                f"cut {len(data) - limit} bytes{way_out}."
            )
        return data

    def _pdu(self) -> tuple[bytes, Fields]:
        if self.pdu == "RAW":
            octets = bytes.fromhex(self.octets or "")
            if len(octets) < 2 or octets[1] != len(octets) - 2:
                raise Refusal(
                    f"These {len(octets)} bytes are not a BLE PDU: its second byte must count the "
                    "bytes after the two-byte header. Give the header and payload only."
                )
            return octets, {}
        if self.pdu == "DTM":
            payload = pdu.pattern_octets(self.pattern, self.payload_length)
            header = bytes([pdu.PATTERNS.index(self.pattern), len(payload)])
            return header + payload, self._stated("pattern", "payload_length")
        if self.pdu == "DATA":
            payload = bytes.fromhex(self.payload or "")
            if len(payload) > 251:
                raise Refusal(
                    f"A payload of {len(payload)} bytes is over a data PDU's limit of 251."
                )
            return bytes([self.llid or 0, len(payload)]) + payload, self._stated("llid", "payload")
        fields = self._stated(*_SENDER, "target_address") | self.expected_data()
        if self.target_address is not None:
            rest = pdu.address_octets(self.target_address)
        else:
            rest = self._data(LEGACY_DATA_LIMIT, ", or ask for extended advertising")
        return self._advertising_pdu(pdu.address_octets(self.address or "") + rest), fields

    def _extended(self, channel: int) -> Burst:
        """ADV_EXT_IND, and the AUX_ADV_IND that it points to, timed by the sample clock."""
        aux_channel = _NEIGHBOURS[channel] if self.aux_channel is None else self.aux_channel
        primary_mode: Mode = "1M" if self.mode == "2M" else self.mode
        units = math.ceil((link.airtime_s(12, primary_mode) + _AUX_GAP_S) / pdu.AUX_UNIT_S)
        aux_phy = self.mode if self.mode in pdu.AUX_PHYS else "Coded"
        pointer = aux_channel | 1 << 6 | units << 8 | pdu.AUX_PHYS.index(aux_phy) << 21
        info = struct.pack("<H", _DATA_ID | (self.set_id or 0) << 12)

        def extended_pdu(present: int, header: bytes, data: bytes = b"") -> bytes:
            first = 1 + len(header) | bool(self.connectable) << 6
            body = bytes([first, present]) + header + data
            return self._advertising_pdu(body, bool(present & pdu.HAS_ADDRESS))

        indication = extended_pdu(
            pdu.HAS_DATA_INFO | pdu.HAS_AUX_POINTER, info + pointer.to_bytes(3, "little")
        )
        auxiliary = extended_pdu(
            pdu.HAS_ADDRESS | pdu.HAS_DATA_INFO,
            pdu.address_octets(self.address or "") + info,
            self._data(_EXTENDED_DATA_LIMIT, ""),
        )
        shared = self._stated("set_id", "connectable")
        pointing = shared | {
            "aux_channel": aux_channel,
            "aux_phy": aux_phy,
            "aux_offset_us": 30 * units,
        }
        content = self._stated(*_SENDER) | shared | self.expected_data() | {"pdu": "AUX_ADV_IND"}
        # The packet must start within one unit after the offset; aim at the middle.
        offset_s = (units + 0.5) * pdu.AUX_UNIT_S
        return (
            self._packet(indication, pointing, channel, primary_mode),
            self._packet(auxiliary, content, aux_channel, self.mode, offset_s),
        )
