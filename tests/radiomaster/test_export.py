"""Each export is read back by something that this project did not write."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from needs import tool
from typer.testing import CliRunner

import radiomaster
import radiophy
from radiomaster.cli import app
from radiomaster.exporting import ENDINGS, export
from radiomaster.reader.exports import exports_asked, without_exports
from radiophy.errors import InputError, Refusal

ONE_CHANNEL = "802.15.4 data frame on channel 15 every 10 ms"
THREE_CHANNELS = "BLE advert on all three advertising channels"


def made(request):
    run = radiomaster.generate(request)
    assert run.report["status"] == "verified", run.report["message"]
    return run.bundle, np.fromfile(run.bundle / "waveform.bin", np.complex64)


def times_s(samples):
    return [
        frame.time_s for frame in radiophy.demodulate("ieee802154", samples, sample_rate_hz=4e6)
    ]


@pytest.mark.parametrize(
    "name,kind,scale", [("cf32", "<f4", 1), ("sc16", "<i2", 32767), ("sc8", "i1", 127)]
)
def test_raw_files_hold_the_samples_and_decode_by_their_names(name, kind, scale):
    bundle, samples = made(ONE_CHANNEL)
    result = json.loads(
        CliRunner().invoke(app, ["export", str(bundle), "--format", name, "--json"]).stdout
    )
    (path,) = result["files"]
    assert np.abs(np.fromfile(path, kind) - samples.view(np.float32) * scale).max() <= 0.5 * (
        scale > 1
    )
    assert result["period_s"] == 0.01 and "would not keep the period" in result["notes"][0]
    decoded = json.loads(CliRunner().invoke(app, ["decode", path, "--json"]).stdout)
    assert decoded["good_checksums"] == 8 and decoded["frames"][0]["center_hz"] == 2425e6


def test_numpy_reads_npy_and_silence_keeps_the_period():
    bundle, samples = made(ONE_CHANNEL)
    export(bundle, out="plain.npy")
    export(bundle, out="spaced.npy", silence=True)
    assert np.array_equal(np.load("plain.npy"), samples)
    assert np.diff(times_s(np.tile(np.load("spaced.npy"), 2))) == pytest.approx(
        [0.01] * 15, abs=1e-6
    )


def test_scipy_and_octave_read_mat():
    bundle, samples = made(THREE_CHANNELS)
    export(bundle, "mat", "ble.mat")
    found = scipy.io.loadmat("ble.mat")
    assert np.array_equal(found["waveform"], samples[:, None])
    assert found["center_hz"].ravel().tolist() == [2402e6, 2426e6, 2480e6]
    shown = "rows(waveform), imag(waveform(200)), first_sample(2), period_s"
    code = f"load ble.mat; printf('%d %.4f %d %g', {shown})"
    told = subprocess.run([tool("octave"), "-qf", "--eval", code], capture_output=True, text=True)
    assert told.stdout == f"{samples.size} {samples[199].imag:.4f} {samples.size // 3 + 1} 0.1"


@pytest.mark.parametrize("name", ["ble.sigmf-meta", "ble.sigmf"])
def test_sigmf_validates_with_its_tunings(name):
    import sigmf

    bundle, samples = made(THREE_CHANNELS)
    export(bundle, "sigmf", name)
    recording = sigmf.fromfile(name)  # It checks the hash.
    recording.validate()
    assert np.array_equal(recording.read_samples(), samples)
    assert [each["core:frequency"] for each in recording.get_captures()] == [2402e6, 2426e6, 2480e6]


def test_sigmf_annotations_move_with_the_silences():
    export(made(ONE_CHANNEL)[0], "sigmf", "spaced", silence=True)
    annotations = json.loads(Path("spaced.sigmf-meta").read_text())["annotations"]
    starts_s = [each["core:sample_start"] / 4e6 for each in annotations]
    assert starts_s == pytest.approx(
        times_s(np.fromfile("spaced.sigmf-data", np.complex64)), abs=5e-6
    )


def test_rohde_and_schwarz_read_wv_which_loops_at_the_period(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("numba.config.DISABLE_JIT", True)  # It would compile for many seconds.
        import RsWaveform

    bundle, samples = made(f"{ONE_CHANNEL}, 2 packets")
    export(bundle, out="zigbee.wv")
    read = RsWaveform.RsWaveform(file="zigbee.wv")
    data, meta = read.data[0], read.meta[0]
    assert meta["clock"] == 4e6 and data.size == 2 * 40_000
    assert np.abs(data[:3000] - samples[:3000]).max() < 1e-3  # It reads through float16.
    assert np.diff(times_s(data)) == pytest.approx([0.01], abs=1e-6)
    assert abs(meta["peak"]) == pytest.approx(1.94, abs=0.01)
    assert abs(meta["rms"]) == pytest.approx(1.94, abs=0.1)


def test_each_tuning_gets_a_file_where_a_format_holds_one():
    bundle, samples = made(THREE_CHANNELS)
    files = export(bundle, out="ble.cf32")["files"]
    assert files == ["ble_2402MHz.cf32", "ble_2426MHz.cf32", "ble_2480MHz.cf32"]
    assert b"".join(Path(name).read_bytes() for name in files) == samples.tobytes()


def compiled(*names):
    """GNU Radio is installed for the system's Python."""
    environment = os.environ | {"HOME": str(Path.cwd()), "PATH": os.defpath}
    command = [tool("grcc"), "-o", ".", *names]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return {path.name: path.read_text() for path in Path().glob("*.py")}


def test_grcc_compiles_each_radios_flowgraph_and_it_keeps_the_period():
    radios = {
        "B210": "uhd.usrp_sink",
        "Pluto": "fmcomms2_sink",
        "HackRF": "driver=hackrf",
        "LimeSDR": "driver=lime",
    }
    for channel, radio in enumerate(radios, 15):
        request = f"802.15.4 data frame on channel {channel} every 10 ms, 12 packets, on a {radio}"
        export(made(request)[0], out=f"it's {radio}.grc")
    # The same flowgraph, with a file in the radio's place.
    graph = json.loads(Path("it's B210.grc").read_text())
    graph["options"]["parameters"]["id"] = "to_file"
    (sink,) = (block for block in graph["blocks"] if block["name"] == "radio")
    sink.update(id="blocks_file_sink", parameters={"file": "sent.cf32"})
    Path("to_file.grc").write_text(json.dumps(graph))

    scripts = compiled(*map(str, Path().glob("*.grc")))

    for channel, sink in enumerate(radios.values(), 15):
        assert sink in scripts[f"radiomaster_{2350 + 5 * channel}000_khz.py"]
    subprocess.run(["/usr/bin/python3", "to_file.py"], check=True, timeout=60)
    assert np.diff(times_s(np.fromfile("sent.cf32", np.complex64))) == pytest.approx(
        [0.01] * 11, abs=1e-6
    )


@pytest.mark.parametrize("name", ENDINGS)
def test_nothing_is_overwritten_and_a_failure_leaves_nothing(name):
    bundle, _ = made(THREE_CHANNELS)
    Path("out").mkdir()
    *others, last = map(Path, export(bundle, name, "out")["files"])
    for path in others:
        path.unlink()
    last.write_text("mine")
    with pytest.raises(InputError, match="overwritten"):
        export(bundle, name, "out")
    assert list(Path("out").iterdir()) == [last] and last.read_text() == "mine"


def test_what_cannot_be_trusted_or_held_is_refused():
    bundle, samples = made(f"{ONE_CHANNEL}, peak -30 dBFS")
    with pytest.raises(Refusal, match="lost in 8 bits"):
        export(bundle, "sc8")
    with pytest.raises(InputError, match="would pass for sc16"):
        export(bundle, "cf32", "x.sc16")
    with pytest.raises(InputError, match="no format 'mp3'"):
        export(bundle, "mp3")
    (2 * samples).tofile(bundle / "waveform.bin")
    with pytest.raises(Refusal, match="not as it was verified"):
        export(bundle, "cf32")
    report = json.loads((bundle / "report.json").read_text())
    (bundle / "report.json").write_text(json.dumps(report | {"status": "failed"}))
    with pytest.raises(Refusal, match="only a verified bundle"):
        export(bundle, "cf32")
    assert not list(Path().glob("*.*"))


@pytest.mark.parametrize(
    "words,names",
    [
        (" and export it as .wv", ["wv"]),
        (". Save the waveform as a MATLAB .mat file, sc16 and SigMF.", ["mat", "sc16", "sigmf"]),
        (", exported for Rohde & Schwarz", ["wv"]),
        (" as a GNU Radio flowgraph", ["grc"]),
        (", export=npy", ["npy"]),
        (", export=cf32,sc8", ["cf32", "sc8"]),
        (", as a Rohde & Schwarz waveform file", ["wv"]),
        (". Export as cf32, not sc16.", ["cf32"]),
        (", don't export it as .wv", []),
        (' named "export it as wv"', []),
        (" through MATLAB", []),
        (". Write me a MATLAB script", []),
        (", give me MATLAB for it and save it as MATLAB code", []),
    ],
)
def test_a_requests_exports_are_found(words, names):
    assert [*exports_asked(f"BLE beacon on 37{words}")] == names
    left = without_exports(f"BLE beacon on 37{words}")
    assert left.rstrip(" ,.") == "BLE beacon on 37" + words * (not names and "don't" not in words)


def test_a_request_may_ask_for_the_silences():
    assert exports_asked("export sc16 with the silences included") == {"sc16": True}
    assert exports_asked("save it as .wv without silences") == {"wv": False}


def test_a_request_exports_into_its_bundle():
    Path("empty").mkdir()
    run = radiomaster.generate(f"{ONE_CHANNEL}, and export it as .npy and SigMF", "empty")
    exported, _ = run.report["exports"]
    samples = np.fromfile(run.bundle / "waveform.bin", np.complex64)
    assert np.array_equal(np.load(run.bundle / exported["files"][0]), samples)
    assert (
        "export as cf32" in radiomaster.generate(f"{ONE_CHANNEL}, export as mp3").report["message"]
    )


def test_a_pcaps_timing_is_kept_and_a_tone_gets_no_silence():
    from scapy.utils import RawPcapWriter

    frame = bytes.fromhex(radiomaster.generate(ONE_CHANNEL).report["frames"][0]["hex"])
    with RawPcapWriter("heard.pcap", linktype=195) as pcap:
        pcap.write_header(None)
        for microseconds in (0, 30_000, 70_000):
            pcap.write_packet(frame, sec=1, usec=microseconds)
    export(made("send heard.pcap on channel 15")[0], out="timed.npy")
    assert np.diff(times_s(np.load("timed.npy"))) == pytest.approx([0.03, 0.04], abs=1e-6)

    bundle, samples = made("a tone at 2440 MHz")
    export(bundle, out="tone.npy", silence=True)
    assert np.array_equal(np.load("tone.npy"), samples)
