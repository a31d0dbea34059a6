"""Works through a capture on several cores, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

_MOST_THREADS, _MOST_HELD = 4, 12_000_000
"""Each thread holds a piece, so these bound the samples in memory."""
T = TypeVar("T")


def map_ahead(work: Callable[[int], T], starts: range, held_samples: int) -> Iterator[T]:
    """`map` on several threads, with no more results waiting than there are threads."""
    threads = min(os.cpu_count() or 1, _MOST_HELD // held_samples, _MOST_THREADS, len(starts))
    if threads <= 1:
        yield from map(work, starts)
        return
    with ThreadPoolExecutor(threads) as pool:
        waiting: deque[Future[T]] = deque()
        for each in starts:
            waiting.append(pool.submit(work, each))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
