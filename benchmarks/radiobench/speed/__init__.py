"""`radiobench speed`: every feature's time and memory, as the tables of docs/performance.md."""

import importlib
import tempfile
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from radiomaster.console import Json, emit


class Part(StrEnum):
    """Each is a module with `measure` and `table`."""

    PHYS = "phys"
    BLOCKS = "blocks"
    REALTIME = "realtime"
    START = "start"
    FEATURES = "features"


def speed(
    only: Annotated[list[Part] | None, typer.Option(help="Leave out the other tables.")] = None,
    scale: Annotated[
        float, typer.Option(min=0.01, max=1, help="Shrink the inputs, for a quick look.")
    ] = 1.0,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    as_json: Json = False,
) -> None:
    """Time every feature beside its peers. It takes minutes, and 1 GB in the temporary folder."""
    from radiobench.speed.timing import Bench, yardstick_msps

    result: dict[str, Any] = {}
    for name in only or Part:
        part = importlib.import_module(f"{__name__}.{name}")
        with tempfile.TemporaryDirectory() as folder:
            result[name] = part.measure(Bench(Path(folder), scale, seed))
        if not as_json:
            print(part.table(result[name]), end="\n\n", flush=True)
    # Last, since in a new process it would pay for fresh pages at each transform.
    result["yardstick_msps"] = round(yardstick_msps())
    emit(result, as_json, lambda: f"Yardstick: {result['yardstick_msps']} Msamples per CPU-second")


def register(app: typer.Typer) -> None:
    app.command()(speed)
