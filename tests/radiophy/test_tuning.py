"""Which places of a capture get a receiver."""

import numpy as np

import radiophy
from radiophy.dsp.channels import add_noise
from radiophy.dsp.resample import shift
from radiophy.dsp.scratch import Scratch
from radiophy.protocols.ble import link
from radiophy.protocols.wifi import mac
from radiophy.registry import find_phy
from radiophy.tuning import Chunk, frames_in


def test_a_busy_wifi_channel_does_not_hide_a_packet_on_no_known_channel():
    rng = np.random.default_rng(1)
    frames = [body + mac.fcs(body) for body in (rng.bytes(996) for _ in range(60))]
    busy = radiophy.modulate("wifi-ofdm", frames, sample_rate_hz=20e6, gap_s=50e-6, rate_mbps=54)
    pdu = b"\x02\x14" + rng.bytes(20)
    advert = radiophy.modulate("ble", [pdu + link.crc(pdu)], sample_rate_hz=20e6)
    lull = np.pad(shift(advert, 3.37e6, 20e6), 4000) * np.float32(0.05)
    samples = add_noise(np.concatenate([busy, lull, busy]), -42, rng)

    phys = [find_phy("ble"), find_phy("wifi-ofdm")]
    heard = frames_in(Chunk(samples, 20e6, samples.size, Scratch()), None, phys, {})

    assert [frame.octets for frame in heard] == [*frames, pdu + link.crc(pdu), *frames]
    assert abs(heard[60].frequency_offset_hz - 3.37e6) < 5e3
