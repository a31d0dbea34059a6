"""Advertising data: its structures, iBeacon and Eddystone, both ways."""

import struct
import uuid as uuids
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from radiophy.dsp.octets import Cursor, text
from radiophy.errors import Refusal
from radiophy.model import Hex, Model, brief, sized_hex
from radiophy.types import Fields

_FLAGS, _SHORT_NAME, _NAME, _TX_POWER, _APPEARANCE, _MANUFACTURER = (
    0x01,
    0x08,
    0x09,
    0x0A,
    0x19,
    0xFF,
)
_UUID_LISTS = {2: 0x03, 4: 0x05, 16: 0x07}
"""The type of a complete list, by the size of its UUIDs. An incomplete list is one less."""
_SERVICE_DATA = {2: 0x16, 4: 0x20, 16: 0x21}
_IBEACON = bytes.fromhex("4c000215")
_EDDYSTONE = "feaa"
_URL_SCHEMES = ("http://www.", "https://www.", "http://", "https://")
_DOMAINS = (".com", ".org", ".edu", ".net", ".info", ".biz", ".gov")
_URL_CODES = (*(f"{domain}/" for domain in _DOMAINS), *_DOMAINS)

BEACON_FIELDS = {
    "ibeacon": {"uuid", "major", "minor", "measured_power_dbm"},
    "eddystone-uid": {"namespace", "instance", "measured_power_dbm"},
    "eddystone-url": {"url", "measured_power_dbm"},
    "eddystone-tlm": {"battery_mv", "temperature_c", "advertising_count", "uptime_s"},
}


def _uuid_text(octets: bytes) -> str:
    return str(uuids.UUID(bytes=octets)) if len(octets) == 16 else octets.hex()


def _uuid_octets(uuid: str) -> bytes:
    return bytes.fromhex(uuid.replace("-", ""))


def _uuid(digits: str) -> str:
    if len(digits) // 2 not in _UUID_LISTS:
        raise ValueError(f"{brief(digits)} is not a UUID; give 4, 8 or 32 hex digits")
    return _uuid_text(bytes.fromhex(digits))


Uuid = Annotated[Hex, AfterValidator(_uuid)]


def _structure(kind: int, body: bytes) -> bytes:
    if len(body) > 254:
        raise Refusal(f"An advertising structure of {len(body)} bytes is over the limit of 254.")
    return bytes([len(body) + 1, kind]) + body


def _service_data(uuid: str, body: bytes) -> bytes:
    octets = _uuid_octets(uuid)
    return _structure(_SERVICE_DATA[len(octets)], octets[::-1] + body)


def _compress_url(url: str) -> bytes:
    scheme = next((s for s in _URL_SCHEMES if url.startswith(s)), None)
    if scheme is None or not all("!" <= character <= "~" for character in url):
        raise Refusal(f"Eddystone cannot carry {brief(url)}; give an http or https URL in ASCII.")
    rest = url.removeprefix(scheme)
    for code, ending in enumerate(_URL_CODES):
        rest = rest.replace(ending, chr(code))
    if not 1 <= len(rest) <= 17:
        raise Refusal(
            f"The URL {brief(url)} encodes to {len(rest)} bytes, and Eddystone holds 1 to 17; "
            "use a shorter link."
        )
    return bytes([_URL_SCHEMES.index(scheme)]) + rest.encode()


class AdvertisingData(Model):
    flags: int | None = Field(None, ge=0, le=255, description="The Flags structure.")
    name: str | None = Field(None, description="Local name.")
    name_is_shortened: Literal[True] | None = Field(None, description="Else it is complete.")
    service_uuids: tuple[Uuid, ...] | None = Field(None, description="Complete list of services.")
    service_data_uuid: Uuid | None = None
    service_data: Hex | None = None
    company_id: int | None = Field(None, ge=0, le=0xFFFF)
    manufacturer_data: Hex | None = Field(None, description="What follows the company identifier.")
    tx_power_level_dbm: int | None = Field(None, ge=-127, le=127, description="Only a claim.")
    appearance: int | None = Field(None, ge=0, le=0xFFFF)
    beacon: Literal["ibeacon", "eddystone-uid", "eddystone-url", "eddystone-tlm"] | None = None
    uuid: Annotated[str, sized_hex(16), AfterValidator(_uuid)] | None = None
    major: int | None = Field(None, ge=0, le=0xFFFF)
    minor: int | None = Field(None, ge=0, le=0xFFFF)
    measured_power_dbm: int | None = Field(
        None, ge=-128, le=127, description="Claimed level: at 1 m for iBeacon, 0 m for Eddystone."
    )
    namespace: Annotated[str, sized_hex(10)] | None = None
    instance: Annotated[str, sized_hex(6)] | None = None
    url: str | None = None
    battery_mv: int | None = Field(None, ge=0, le=0xFFFF)
    temperature_c: float | None = Field(None, ge=-128, le=127.99)
    advertising_count: int | None = Field(None, ge=0, le=0xFFFFFFFF)
    uptime_s: float | None = Field(None, ge=0, le=429496729)
    advertising_data: Hex | None = Field(
        None, description="All of it, exactly, in place of the above."
    )

    def encode_data(self) -> bytes:
        if self.advertising_data is not None:
            return bytes.fromhex(self.advertising_data)
        data = b"" if self.flags is None else _structure(_FLAGS, bytes([self.flags]))
        services = [_uuid_octets(uuid)[::-1] for uuid in self._listed_services()]
        for size, kind in _UUID_LISTS.items():
            if listed := b"".join(octets for octets in services if len(octets) == size):
                data += _structure(kind, listed)
        data += self._encode_beacon()
        if self.name is not None:
            data += _structure(_SHORT_NAME if self.name_is_shortened else _NAME, self.name.encode())
        if self.tx_power_level_dbm is not None:
            data += _structure(_TX_POWER, struct.pack("b", self.tx_power_level_dbm))
        if self.appearance is not None:
            data += _structure(_APPEARANCE, struct.pack("<H", self.appearance))
        if self.service_data_uuid is not None:
            data += _service_data(self.service_data_uuid, bytes.fromhex(self.service_data or ""))
        if self.company_id is not None:
            body = struct.pack("<H", self.company_id) + bytes.fromhex(self.manufacturer_data or "")
            data += _structure(_MANUFACTURER, body)
        return data

    def expected_data(self) -> Fields:
        """What `read_data` must find."""
        fields = self.model_dump(include=set(AdvertisingData.model_fields), exclude_none=True)
        fields.pop("service_uuids", None)
        if services := self._listed_services():
            fields["service_uuids"] = sorted(services, key=len)
        if self.temperature_c is not None:
            fields["temperature_c"] = round(self.temperature_c * 256) / 256
        if self.uptime_s is not None:
            fields["uptime_s"] = round(self.uptime_s * 10) / 10
        return fields

    def _listed_services(self) -> list[str]:
        stated = list(self.service_uuids or ())
        needs_listing = (self.beacon or "").startswith("eddystone") and _EDDYSTONE not in stated
        return [_EDDYSTONE, *stated] if needs_listing else stated

    def _encode_beacon(self) -> bytes:
        power = self.measured_power_dbm
        match self.beacon:
            case "ibeacon":
                body = struct.pack(
                    ">16sHHb", _uuid_octets(self.uuid or ""), self.major, self.minor, power
                )
                return _structure(_MANUFACTURER, _IBEACON + body)
            case "eddystone-uid":
                body = struct.pack("Bb", 0x00, power) + bytes.fromhex(
                    f"{self.namespace}{self.instance}0000"
                )
            case "eddystone-url":
                body = struct.pack("Bb", 0x10, power) + _compress_url(self.url or "")
            case "eddystone-tlm":
                temperature, uptime = (
                    round((self.temperature_c or 0) * 256),
                    round((self.uptime_s or 0) * 10),
                )
                body = struct.pack(
                    ">BxHhII", 0x20, self.battery_mv, temperature, self.advertising_count, uptime
                )
            case None:
                return b""
        return _service_data(_EDDYSTONE, body)


def read_data(cursor: Cursor, fields: Fields) -> None:
    data = cursor.rest()
    fields["advertising_data"] = data.hex()
    cursor = Cursor(data)
    while cursor.left and (length := cursor.number(1)):
        body = Cursor(cursor.take(length))
        _read_structure(body.number(1), body, fields)


def _read_structure(kind: int, body: Cursor, fields: Fields) -> None:
    if kind == _FLAGS:
        fields["flags"] = body.number(1)
    elif kind in (_NAME, _SHORT_NAME):
        fields["name"] = text(body.rest())
        if kind == _SHORT_NAME:
            fields["name_is_shortened"] = True
    elif kind == _TX_POWER:
        fields["tx_power_level_dbm"] = body.number(1, signed=True)
    elif kind == _APPEARANCE:
        fields["appearance"] = body.number(2)
    elif kind == _MANUFACTURER:
        _read_manufacturer(body.rest(), fields)
    for size in _UUID_LISTS:
        while kind | 1 == _UUID_LISTS[size] and body.left:
            fields.setdefault("service_uuids", []).append(_uuid_text(body.take(size)[::-1]))
        if kind == _SERVICE_DATA[size]:
            uuid, data = _uuid_text(body.take(size)[::-1]), body.rest()
            fields.update(service_data_uuid=uuid, service_data=data.hex())
            if uuid == _EDDYSTONE:
                _read_eddystone(Cursor(data), fields)


def _read_manufacturer(data: bytes, fields: Fields) -> None:
    fields.update(company_id=Cursor(data).number(2), manufacturer_data=data[2:].hex())
    if data.startswith(_IBEACON) and len(data) == 25:
        uuid, major, minor, power = struct.unpack(">16sHHb", data[4:])
        fields.update(
            beacon="ibeacon",
            uuid=_uuid_text(uuid),
            major=major,
            minor=minor,
            measured_power_dbm=power,
        )


def _read_eddystone(body: Cursor, fields: Fields) -> None:
    kind, second = body.number(1), body.number(1, signed=True)
    if kind == 0x00:
        fields.update(beacon="eddystone-uid", measured_power_dbm=second)
        fields.update(namespace=body.take(10).hex(), instance=body.take(6).hex())
    elif kind == 0x10:
        url = _URL_SCHEMES[body.number(1) & 3] + text(body.rest()).translate(
            dict(enumerate(_URL_CODES))
        )
        fields.update(beacon="eddystone-url", measured_power_dbm=second, url=url)
    elif kind == 0x20:
        fields.update(
            beacon="eddystone-tlm",
            battery_mv=body.number(2, "big"),
            temperature_c=body.number(2, "big", signed=True) / 256,
            advertising_count=body.number(4, "big"),
            uptime_s=body.number(4, "big") / 10,
        )
