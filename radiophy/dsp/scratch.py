"""Large arrays that serve one piece of a capture after another.

Allocated anew for each, they leave holes in the heap, and a long capture takes more memory.
"""

import math
import threading
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Scratch(threading.local):
    """Each thread has its own."""

    def __init__(self) -> None:
        self._held: dict[str, NDArray[Any]] = {}
        self._parts: defaultdict[str, Scratch] = defaultdict(Scratch)

    def part(self, name: str) -> "Scratch":
        """Another set of names, for a second user of the same ones."""
        return self._parts[name]

    def array(self, name: str, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        """Not cleared, and good until this name is asked for again."""
        size = math.prod(shape) * np.dtype(dtype).itemsize
        if name not in self._held or self._held[name].size < size:
            # Room to grow costs nothing until it is written.
            self._held[name] = np.empty(2 * size, np.uint8)
        return self._held[name][:size].view(dtype).reshape(shape)
