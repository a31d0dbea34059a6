"""BLE's channels and bit-level framing (Core 5.4, Vol 6, Part B, §2.1, §2.2 and §3)."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, Literal

import anycrc
import numpy as np
from pydantic import Field

from radiophy.dsp.bits import lfsr, pack_fields, to_bits, to_octets, xor
from radiophy.dsp.convolutional import ConvolutionalCode
from radiophy.model import Model
from radiophy.types import Bits

Mode = Literal["1M", "2M", "S2", "S8"]

ADVERTISING_ADDRESS = 0x8E89BED6
TEST_ADDRESS = 0x71764129
ADVERTISING_CRC_INIT = 0x555555
PRIMARY_CHANNELS = (37, 38, 39)
CHANNELS_HZ = {
    index: 2402e6 + 2e6 * place
    for place, index in enumerate([37, *range(11), 38, *range(11, 37), 39])
}
LONGEST_PACKET = 2 + 255 + 3
CODE = ConvolutionalCode((0b1111, 0b1101))
CODED_PREAMBLE = np.tile(to_bits(b"\x3c"), 10)
CODED_HEADER_SYMBOLS = 376
"""The preamble, and the access address, coding indicator and terminator at S=8."""
SPREAD = np.array([[0, 0, 1, 1], [1, 1, 0, 0]], np.uint8)


class BleSettings(Model):
    channel: int = Field(37, ge=0, le=39, description="Channel index; it seeds the whitening.")
    mode: Mode = Field("1M", description="LE 1M, LE 2M, or LE Coded with S=2 or S=8.")
    access_address: int = Field(ADVERTISING_ADDRESS, ge=0, le=0xFFFFFFFF)
    crc_init: int = Field(ADVERTISING_CRC_INIT, ge=0, le=0xFFFFFF)

    @property
    def whitened(self) -> bool:
        return self.access_address != TEST_ADDRESS


def symbol_rate_hz(mode: str) -> float:
    return 2e6 if mode == "2M" else 1e6


def symbol_count(octet_count: int, mode: str) -> int:
    if mode in ("S2", "S8"):
        return CODED_HEADER_SYMBOLS + (8 * octet_count + 3) * int(mode[1])
    return (48 if mode == "2M" else 40) + 8 * octet_count


def airtime_s(octet_count: int, mode: str) -> float:
    return symbol_count(octet_count, mode) / symbol_rate_hz(mode)


@lru_cache(maxsize=64)
def _crc(init: int) -> Any:
    return anycrc.CRC(width=24, poly=0x00065B, init=init, refin=True, refout=True, xorout=0)


def crc(pdu: bytes, init: int = ADVERTISING_CRC_INIT) -> bytes:
    """The three CRC bytes, in air order."""
    return _crc(init).calc(pdu).to_bytes(3, "little")


@cache
def _whitening(channel: int) -> bytes:
    register, bits = 0x40 | channel, []
    for _ in range(7):
        bits.append(register & 1)
        register = (register >> 1) ^ (0x44 * bits[-1])  # x^7 + x^4 + 1
    return to_octets(lfsr(np.array(bits, np.uint8), (3, 7), 8 * LONGEST_PACKET))


def whitening_mask(channel: int, whitened: bool) -> bytes:
    return _whitening(channel) if whitened else bytes(LONGEST_PACKET)


def whiten(octets: bytes, channel: int) -> bytes:
    """Whiten or de-whiten a PDU and its CRC."""
    return xor(octets, _whitening(channel))


@lru_cache(maxsize=64)
def sync_symbols(access_address: int, mode: str) -> Bits:
    """Everything that goes on the air before the PDU."""
    if mode in ("S2", "S8"):
        block = pack_fields((access_address, 32), (mode == "S2", 2), (0, 3))
        return np.concatenate([CODED_PREAMBLE, SPREAD[CODE.encode(block)].ravel()])
    preamble = (b"\x55" if access_address & 1 else b"\xaa") * (2 if mode == "2M" else 1)
    return to_bits(preamble + access_address.to_bytes(4, "little"))


def joined_air_symbols(packets: Sequence[bytes], settings: BleSettings) -> Bits:
    """The symbols of each packet, end to end."""
    sync, mode = sync_symbols(settings.access_address, settings.mode), settings.mode
    mask = whitening_mask(settings.channel, settings.whitened)
    if mode in ("1M", "2M"):
        head = to_octets(sync)
        plain = head + head.join(packets)
        masks = {size: bytes(len(head)) + mask[:size] for size in set(map(len, packets))}
        masked = b"".join([masks[len(octets)] for octets in packets])
        return to_bits(xor(plain, masked))
    pieces = []
    for octets in packets:
        coded = CODE.encode(to_bits(xor(octets, mask) + b"\0")[:-5])  # Three zeros end the code.
        pieces += [sync, SPREAD.take(coded, axis=0).ravel() if mode == "S8" else coded]
    return np.concatenate(pieces)
