"""Times RadioWiki's queries, alone and beside a long PDF."""

import multiprocessing
import random
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from radiomaster.wiki.asking import ask
from radiomaster.wiki.grounding import consult
from radiomaster.wiki.library import built_in, open_wiki
from radiophy.errors import InputError
from radiowiki import curation

_WORDS_A_PAGE = 400
_PAGES_A_TABLE = 10


def _times_ms(name: str, call: Callable[[str], object], texts: Sequence[str]) -> dict[str, float]:
    call("warm up")
    times_ms = []
    for text in texts:
        started_s = time.process_time()
        call(text)
        times_ms.append(1e3 * (time.process_time() - started_s))
    median_ms, slow_ms = np.percentile(times_ms, [50, 95]).round(1).tolist()
    return {f"{name}_median_ms": median_ms, f"{name}_p95_ms": slow_ms}


def time_queries(texts: Sequence[str]) -> dict[str, float]:
    return _times_ms("ask", ask, texts) | _times_ms("consult", consult, texts)


def _write_pdf(path: Path, pages: int) -> None:
    """Shuffled sentences of the wiki's own, so that every query has many near matches."""
    try:
        from reportlab.pdfgen.canvas import Canvas  # type: ignore[import-untyped,unused-ignore]
    except ImportError:
        raise InputError("--pdf-pages needs reportlab; install radiomaster[test].") from None
    rng, canvas = random.Random(0), Canvas(str(path))
    passages = built_in().index.passages
    sentences = [text for each in passages if each.kind == "text" for text in each.statements()]
    for page in range(pages):
        words: list[str] = []
        while len(words) < _WORDS_A_PAGE:
            words += f"{rng.choice(sentences)} See REG{rng.randrange(10**5)}.".split()
        canvas.setFont("Helvetica", 9)
        for row, line in enumerate(textwrap.wrap(" ".join(words), 110)):
            canvas.drawString(50, 790 - 12 * row, line)
        if page % _PAGES_A_TABLE == 0:
            lefts, tops = range(50, 451, 100), range(300, 139, -20)
            canvas.grid(list(lefts), list(tops))
            for left in lefts[:-1]:
                for top in tops[:-1]:
                    canvas.drawString(left + 4, top - 14, f"{rng.randrange(6000)} MHz")
        canvas.showPage()
    canvas.save()


def _peak_mb() -> int:
    if sys.platform == "win32":  # It has no `resource`.
        return round(psutil.Process().memory_info().peak_wset / 1e6)
    import resource

    scale = 1e6 if sys.platform == "darwin" else 1e3
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / scale)


def _add(path: Path) -> dict[str, Any]:
    started_s = time.process_time()
    (added,) = curation.add(open_wiki(), [(path, path.name)])["added"]
    elapsed_s = round(time.process_time() - started_s)
    return {"passages": added["passages"], "add_s": elapsed_s, "add_peak_mb": _peak_mb()}


def _query(texts: Sequence[str]) -> dict[str, Any]:
    return time_queries(texts) | {"query_peak_mb": _peak_mb()}


def time_with_pdf(pages: int, texts: Sequence[str]) -> dict[str, Any]:
    """Adding and querying each get a new process, so that each has its own peak of memory."""
    context = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool,
    ):
        path = Path(folder, "manual.pdf")
        _write_pdf(path, pages)
        return (
            {"pages": pages}
            | pool.submit(_add, path).result()
            | pool.submit(_query, texts).result()
        )
