"""Compiles inner loops, and keeps them in the user's cache folder."""

import logging
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.core.event
import platformdirs

F = TypeVar("F", bound=Callable[..., Any])

_SHARED = ("fir.py", "jit.py", "msk.py", "phasor.py")
"""Kernels in other files hold copies of these, and numba watches only a kernel's own file."""
_version = zlib.crc32(b"".join(Path(__file__).with_name(name).read_bytes() for name in _SHARED))
_folder = numba.config.CACHE_DIR or platformdirs.user_cache_path("radiomaster") / "kernels"
numba.config.CACHE_DIR = str(Path(_folder, f"{_version:08x}"))

_QUICK_CACHE_VERSIONS = {(0, 68)}
# Not "nnan" or "ninf": damaged input must not turn a comparison into undefined behaviour.
_FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}
_OPTIONS = {"fastmath": _FAST_MATH, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    compiled = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    if numba.version_info.short in _QUICK_CACHE_VERSIONS:
        from radiophy.dsp.quick_cache import QuickCache

        compiled._cache = QuickCache(function)
    return cast(F, compiled)


def pasted(function: F) -> F:
    """A piece of other kernels, compiled anew in each, so that it sees its constant arguments."""
    return cast(F, numba.njit(inline="always", **_OPTIONS)(function))


def inlined(function: F) -> F:
    """A piece of other kernels, compiled once."""
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


@inlined
def clamp(value: Any, limit: float) -> float:
    """Within ±limit."""
    return limit if value > limit else value if value > -limit else -limit


@cache
def _announce() -> None:
    logging.getLogger("radiophy").warning(
        "Compiling signal code for this machine. It takes some seconds, and is kept for next time."
    )


class _Announcer(numba.core.event.Listener):  # type: ignore[misc]
    def on_start(self, event: Any) -> None:
        if event.data["dispatcher"].py_func.__module__.startswith("radio"):
            _announce()

    def on_end(self, event: Any) -> None:
        pass


numba.core.event.register("numba:compile", _Announcer())
