"""Decodes and analyses uploaded captures. The results of the last few wait on disk."""

import json
import os
import re
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pydantic import Field

from radiomaster.analysis.asking import LONGEST_QUESTION, ask
from radiomaster.analysis.page import render_page
from radiomaster.commands.captures import optional_hertz
from radiomaster.decoding import Decoding
from radiomaster.runs import new_run_id
from radiomaster.service.errors import Rejection
from radiomaster.service.jobs import Job, Queue
from radiomaster.service.orders import safe_name
from radiomaster.service.runner import without_folders
from radiomaster.service.store import Store
from radiophy.errors import InputError
from radiophy.files.capture import Capture, open_capture
from radiophy.model import Model, brief
from radiophy.types import Fields
from radioscope.analyser import analyse
from radioscope.inventory import Inventory

RESULT, FRAMES, PAGE = "result.json", "frames.pcap", "report.html"
_KEPT_RESULTS = 32
_MOVED_BYTES = 1 << 20
Progress = Callable[[float], None]


class CaptureOptions(Model):
    rate: str | None = Field(None, description="Such as 4M, if no metadata gives it.")
    center: str | None = Field(None, description="Such as 2402MHz.")
    format: str | None = Field(None, description="cf32, sc16, cs8 or cu8; by default, by name.")

    def open(self, path: Path) -> Capture:
        rate_hz, center_hz = optional_hertz(self.rate or None), optional_hertz(self.center or None)
        return open_capture(path, rate_hz, center_hz, self.format)


class AnalyzeOptions(CaptureOptions):
    full_scale_dbm: float | None = Field(
        None, ge=-300, le=300, description="The power of a full-scale tone, for levels in dBm."
    )
    ask: str | None = Field(
        None, max_length=LONGEST_QUESTION, description="A question about the capture."
    )
    symbols: bool = Field(False, description="Whether to give the recovered symbols.")


class DecodeOptions(CaptureOptions):
    phy: str | None = Field(None, description="By default, every PHY that fits.")
    channel: int | None = Field(None, description="BLE: the index that seeds the whitening.")
    access_address: str | None = Field(
        None, pattern="^(0x)?[0-9a-fA-F]{1,8}$", description="BLE: of a connection, in hex."
    )
    crc_init: str | None = Field(
        None, pattern="^(0x)?[0-9a-fA-F]{1,6}$", description="BLE: of a connection, in hex."
    )
    spreading_factor: int | None = Field(None, description="LoRa: by default, each is tried.")
    bandwidth_hz: float | None = Field(None, description="LoRa: by default, each is tried.")
    implicit_header: bool | None = Field(None, description="LoRa: the packets have no header.")
    payload_length: int | None = Field(None, description="LoRa with an implicit header.")
    coding_rate: str | None = Field(None, description="LoRa with an implicit header, such as 4/5.")
    crc: bool | None = Field(None, description="LoRa with an implicit header.")
    low_data_rate: bool | None = Field(None, description="LoRa: if not the usual setting.")
    inverted_iq: bool | None = Field(None, description="LoRa: downlinks.")


def _advancing(capture: Capture, progress: Progress) -> Callable[[int], None]:
    done = 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        progress(min(done / capture.count, 1))

    return advance


@contextmanager
def decoded(
    path: Path, options: DecodeOptions, progress: Progress = lambda fraction: None
) -> Iterator[Decoding]:
    capture = options.open(path)
    told = DecodeOptions.model_fields.keys() - CaptureOptions.model_fields.keys() - {"phy"}
    stated = options.model_dump(include=told, exclude_none=True)
    stated |= {
        name: int(stated[name], 16) for name in stated.keys() & {"access_address", "crc_init"}
    }
    with Decoding(capture, options.phy, stated) as decoding:
        decoding.run(_advancing(capture, progress))
        yield decoding


def analysed(
    path: Path, options: AnalyzeOptions, progress: Progress = lambda fraction: None
) -> tuple[Inventory, Fields]:
    capture = options.open(path)
    inventory = analyse(capture, options.full_scale_dbm, _advancing(capture, progress))
    answered = ask(capture, inventory, options.ask) if options.ask else {}
    return inventory, inventory.as_json(options.symbols) | answered


def _write_results(
    path: Path, options: DecodeOptions | AnalyzeOptions, folder: Path, progress: Progress
) -> None:
    if isinstance(options, AnalyzeOptions):
        inventory, result = analysed(path, options, progress)
        (folder / PAGE).write_text(render_page(path.name, inventory, result), "utf-8")
        (folder / RESULT).write_text(json.dumps(result), "utf-8")
        return
    with decoded(path, options, progress) as decoding:
        decoding.write_pcap(folder / FRAMES)
        with (folder / RESULT).open("w", encoding="utf-8") as file:
            file.writelines(decoding.json_pieces())


def _move(source: BinaryIO, target: Path) -> None:
    """From the end, so that the source shrinks as the target grows, and never both are whole."""
    with target.open("wb") as file:
        for start in reversed(range(0, source.seek(0, os.SEEK_END), _MOVED_BYTES)):
            source.seek(start)
            file.seek(start)
            file.write(source.read())
            source.truncate(start)


class Captures:
    def __init__(self, store: Store, queue: Queue) -> None:
        self._store, self._queue, self._turn = store, queue, threading.Lock()
        self._finished: dict[str, Job] = {}

    def submit(
        self,
        name: str | None,
        samples: BinaryIO,
        metadata: BinaryIO | None,
        options: DecodeOptions | AnalyzeOptions,
    ) -> Job:
        self._store.require_room()
        job_id = new_run_id()
        folder = self._store.scratch / job_id
        path = folder / "upload" / safe_name(name)
        if path.suffix.lower() == ".sigmf-meta":
            raise InputError(
                f"{path.name} holds no samples; send it as `metadata`, and its samples as `file`."
            )
        # Under this name the samples pair with their metadata, whatever that calls them.
        path = path.with_suffix(".sigmf-data") if metadata else path
        uploads = {path: samples} | (
            {path.with_suffix(".sigmf-meta"): metadata} if metadata else {}
        )

        def save() -> None:
            path.parent.mkdir(parents=True)
            try:
                for target, source in uploads.items():
                    _move(source, target)
            except OSError as error:
                shutil.rmtree(folder)
                raise Rejection(507, f"The capture cannot be stored: {error.strerror}.") from None

        def work(job: Job) -> Path:
            def progress(fraction: float) -> None:
                job.progress = fraction
                job.check()

            try:
                progress(0)
                _write_results(path, options, folder, progress)
            except InputError as error:
                message = without_folders(error, tuple(uploads))
                raise InputError(
                    re.sub(r"--(rate|center|format)\b", r"the \1 field", message)
                ) from None
            finally:
                shutil.rmtree(path.parent)
                self._keep(job)
            return folder

        kind = "analyses" if isinstance(options, AnalyzeOptions) else "decodes"
        return self._queue.submit("captures", Job(job_id, f"/{kind}/{job_id}"), work, save)

    def _keep(self, job: Job) -> None:
        with self._turn:
            self._finished[job.id] = job
            if len(self._finished) > _KEPT_RESULTS:
                oldest = self._finished.pop(next(iter(self._finished)))
                shutil.rmtree(self._store.scratch / oldest.id, ignore_errors=True)

    def find(self, job_id: str) -> Job | None:
        return self._finished.get(job_id)

    def result(self, kind: str, job_id: str) -> Path:
        """The folder that holds the result. Raises whatever stopped the job."""
        if (job := self.find(job_id)) and job.result_url == f"/{kind}/{job_id}":
            return job.future.result()
        if job_id in self._queue.active:
            raise Rejection(409, f"Job {job_id} is not done; follow /jobs/{job_id}/events.")
        raise Rejection(
            404, f"{brief(job_id)} is not among the {kind}; only the last {_KEPT_RESULTS} are kept."
        )
