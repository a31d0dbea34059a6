"""What is asked of each feature, at any size."""

import itertools
import json
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import scipy.io.wavfile

import radiomaster
from radiobench.sensitivity import random_packet, work_named
from radiobench.speed.signals import hear, on_air, packets_filling, send
from radiobench.speed.timing import Bench, Work
from radiomaster.decoding import Decoding
from radiomaster.reader import read_request
from radiomaster.wiki.asking import ask
from radiophy.dsp.channels import add_noise, gaussian, indoor
from radiophy.dsp.resample import resample
from radiophy.errors import RadioError
from radiophy.files.capture import open_capture
from radioscope.analyser import analyse

RATE_HZ, _CENTER_HZ = 20e6, 2437e6
_TUNING = {"rate": f"{RATE_HZ:.0f}", "center": f"{_CENTER_HZ:.0f}"}
_DATA_FRAME = "802.11g data frame with a {size} byte payload, sequence number {number}"
_SCENE = (
    "a {size} ms scene: Wi-Fi data frames on channel 6 at 30% duty cycle, sequence number "
    "{number}, plus BLE DTM on channel 17 10 dB below"
)
_TEST_SIGNAL = "QPSK at {size} ksym/s on 915.{number} MHz"
_IMPAIRED = "{size} BLE DTM packets on channel 17 with the dirty transmitter, at 30.{number} dB SNR"
_REMARKS = (
    "Thanks for the help.",
    "My colleague is away today.",
    "We are writing this up for a class.",
    "The lab was busy yesterday.",
    "Sorry for the long message.",
)
_SUBJECTS = ("BLE whitening", "an OFDM pilot", "LO leakage", "a Zigbee beacon", "a guard interval")


@dataclass(frozen=True)
class Task:
    python: Work | None = None
    command: Callable[[], Sequence[str | Path]] | None = None
    rest: Callable[[httpx.Client], httpx.Response] | None = None


@dataclass(frozen=True)
class Feature:
    title: str
    size: int
    unit: str
    prepare: Callable[[Bench, int], Task]
    streams: bool = False
    """Its memory must not grow with its input."""


def _verified(run: radiomaster.Run) -> Path:
    if run.report["status"] != "verified" or not run.bundle:
        raise RadioError(f"A benchmark's request was not verified: {run.report['message']}")
    return run.bundle


def _transmit(title: str, bench: Bench, millions: int) -> Task:
    work = work_named(title)
    return Task(partial(send, work, packets_filling(work, millions * 10**6, bench.rng)))


def _receive(title: str, bench: Bench, millions: int) -> Task:
    work = work_named(title)
    packets = packets_filling(work, millions * 10**6, bench.rng)
    return Task(partial(hear, work, on_air(work, packets, bench.rng)))


def _channel(bench: Bench, millions: int) -> Task:
    samples, rng = gaussian(millions * 10**6, bench.rng), bench.rng
    return Task(lambda: add_noise(indoor(resample(samples, 25e6, 20e6), 20e6, rng), -20, rng))


def _wordy_request(bench: Bench, characters: int) -> str:
    """No two are alike, so no cache can answer."""
    text = f"Send a BLE beacon on channel 38 named unit{bench.rng.integers(10**6)}."
    while len(text) < characters:
        text += f" {bench.rng.choice(_REMARKS)}"
    return text


def _read(bench: Bench, characters: int) -> Task:
    texts = itertools.cycle([_wordy_request(bench, characters) for _ in range(20)])
    return Task(lambda: read_request(next(texts)))


def _request(template: str, bench: Bench, size: int) -> Task:
    def text() -> str:
        return template.format(size=size, number=bench.rng.integers(1, 4000))

    return Task(
        lambda: _verified(radiomaster.generate(text(), bench.new_folder())),
        lambda: [text(), "--out", bench.new_folder()],
        lambda client: client.post("/generate", json={"request": text()}),
    )


def _bundle(bench: Bench, events: int) -> Path:
    path = _verified(radiomaster.generate("802.11g beacon", bench.new_folder())) / "spec.json"
    spec = json.loads(path.read_text("utf-8"))
    spec["waveform"]["events"] = events
    path.write_text(json.dumps(spec), "utf-8")
    return _verified(radiomaster.build(path, bench.new_folder()))


def _gate(bench: Bench, events: int) -> Task:
    bundle = _bundle(bench, events)
    return Task(lambda: radiomaster.verify(bundle), lambda: ["verify", bundle])


def _export(bench: Bench, events: int) -> Task:
    bundle = _bundle(bench, events)
    return Task(
        lambda: radiomaster.export(bundle, "sc16", bench.new_folder()),
        lambda: ["export", bundle, "--format=sc16", "--out", bench.new_folder()],
    )


def _ask(bench: Bench, sentences: int) -> Task:
    def question() -> str:
        subjects = bench.rng.choice(_SUBJECTS, sentences)
        return " ".join(f"What is {each} in case {bench.rng.integers(999)}?" for each in subjects)

    return Task(
        lambda: ask(question()),
        lambda: ["ask", question()],
        lambda client: client.post("/ask", json={"question": question()}),
    )


def busy_channel(bench: Bench, millions: int, frames_a_second: int = 1000) -> Path:
    """Frames at 54 Mb/s, evenly spaced."""
    work, path = work_named("802.11a/g 54 Mb/s"), bench.new_folder() / "air.sc16"
    period = round(RATE_HZ / frames_a_second)
    packets = [random_packet(work, bench.rng) for _ in range(10**6 // period)]
    block = on_air(work, packets, bench.rng, period - send(work, packets[:1]).size)
    with path.open("wb") as file:
        file.writelines([(block.view(np.float32) * 2**14).astype("<i2").data] * millions)
    return path


def _on_capture(command: str, path: Path, python: Work, **options: str) -> Task:
    def post(client: httpx.Client) -> httpx.Response:
        with path.open("rb") as file:
            return client.post(f"/{command}", data=_TUNING | options, files={"file": file})

    flags = [f"--{name}={value}" for name, value in (_TUNING | options).items()]
    return Task(python, lambda: [command, path, *flags, "--json"], post)


def decode_all(path: Path, phy: str | None, frame_count: int) -> None:
    with Decoding(open_capture(path, RATE_HZ, _CENTER_HZ), phy) as decoding:
        decoding.run()
    if decoding.good != frame_count:
        raise RadioError(f"decode found {decoding.good} of {frame_count} frames.")


def _decode(phy: str | None, bench: Bench, millions: int) -> Task:
    path = busy_channel(bench, millions)
    decode = partial(decode_all, path, phy, 50 * millions)
    return _on_capture("decode", path, decode, **({"phy": phy} if phy else {}))


def _analyse(bench: Bench, millions: int) -> Task:
    path = busy_channel(bench, millions)
    return _on_capture("analyze", path, lambda: analyse(open_capture(path, RATE_HZ, _CENTER_HZ)))


def _read_file(ending: str, bench: Bench, thousands: int) -> Task:
    path, samples = bench.new_folder() / f"air.{ending}", gaussian(thousands * 1000, bench.rng)
    pairs = (samples.view(np.float32).reshape(-1, 2) * 2**12).astype("<i2")
    writers: dict[str, Work] = {
        "sc16": lambda: pairs.tofile(path),
        "npy": lambda: np.save(path, samples),
        "wav": lambda: scipy.io.wavfile.write(path, round(RATE_HZ), pairs),
        "csv": lambda: np.savetxt(path, pairs, "%d", ","),
    }
    writers[ending]()

    def read() -> None:
        capture, step = open_capture(path, RATE_HZ), 1 << 16
        starts = range(0, capture.count, step)
        deque((capture.read(capture.stretches[0], start, step) for start in starts), 0)

    return Task(read)


_MILLIONS, _THOUSANDS = "Msamples", "ksamples"
FEATURES = (
    *(
        Feature(f"{title}, {verb}", size, _MILLIONS, partial(prepare, title))
        for title in ("802.11a/g 54 Mb/s", "BLE 1M")
        for verb, size, prepare in (("transmit", 5, _transmit), ("receive", 1, _receive))
    ),
    Feature("Resample, echoes and noise", 5, _MILLIONS, _channel),
    Feature("The reader", 1500, "characters", _read),
    Feature("A request, to its bundle", 140, "bytes of payload", partial(_request, _DATA_FRAME)),
    Feature("A test signal", 400, "ksymbols a second", partial(_request, _TEST_SIGNAL)),
    Feature("Impaired packets", 100, "packets", partial(_request, _IMPAIRED)),
    Feature("A scene", 100, "ms", partial(_request, _SCENE), streams=True),
    Feature("The gate (`verify`)", 40, "Wi-Fi beacons", _gate),
    Feature("`export`", 40, "Wi-Fi beacons", _export),
    Feature("`ask`", 1, "question", _ask),
    *(
        Feature(f"Reading .{ending}", size, _THOUSANDS, partial(_read_file, ending), streams=True)
        for ending, size in (("sc16", 2000), ("npy", 2000), ("wav", 2000), ("csv", 100))
    ),
    Feature("`decode --phy wifi-ofdm`", 7, _MILLIONS, partial(_decode, "wifi-ofdm"), streams=True),
    Feature("`decode`, every PHY", 7, _MILLIONS, partial(_decode, None), streams=True),
    Feature("`analyze`", 7, _MILLIONS, _analyse, streams=True),
)
