"""Rows of powers that wait on disk, so that memory does not grow with their number."""

import tempfile
import weakref
from collections.abc import Iterator

import numpy as np

from radioscope.numerics import Array

_BLOCK_ROWS = 2048


class Table:
    """All rows are added before any is read."""

    def __init__(self, columns: int) -> None:
        self.rows, self.columns, self._row_bytes = 0, columns, 4 * columns
        self._file = tempfile.SpooledTemporaryFile(_BLOCK_ROWS * self._row_bytes)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, rows: Array) -> None:
        self._file.write(rows.astype(np.float32, copy=False).tobytes())
        self.rows += len(rows)

    def blocks(self, multiple: int = 1) -> Iterator[tuple[int, Array]]:
        """Each after the number of its first row, which is a multiple of `multiple`."""
        step = -(-_BLOCK_ROWS // multiple) * multiple
        for first in range(0, self.rows, step):
            self._file.seek(first * self._row_bytes)
            values = np.frombuffer(self._file.read(step * self._row_bytes), np.float32)
            yield first, values.reshape(-1, self.columns)
