"""Reaches inside numba, so `jit` imports it only under versions where it has been tested."""

from typing import Any

import numba.core.caching
import numba.core.runtime


class QuickCache(numba.core.caching.FunctionCache):  # type: ignore[misc]
    """Loads a kernel without first loading the compiler, which takes 0.3 s of every command."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        numba.core.runtime.rtsys.initialize(context)
        return self._load_overload(signature, context)
