"""Allocates results, refusing at once those that the machine cannot hold."""

from __future__ import annotations

import contextlib
import math
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

USE_BATCHES = "Explain fewer rows at a time."
_ALWAYS_FITS = 64 * 1024 * 1024
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def zeros(shape: tuple[int, ...], dtype: np.dtype[Any], advice: str) -> NDArray[Any]:
    """An array of zeros, or a MemoryError that gives its size and then `advice`."""
    size = math.prod(shape) * dtype.itemsize
    # The system grants more memory than it has, and kills the process once that is written to.
    if size <= _ALWAYS_FITS or size <= _memory_limit():
        try:
            return np.zeros(shape, dtype)
        except MemoryError:
            pass
    raise MemoryError(
        f"A result of the shape {shape} takes {size / 1e9:,.1f} GB, which does not fit in memory. "
        f"{advice}"
    )


def _memory_limit() -> float:
    limits = [math.inf]
    if hasattr(os, "sysconf"):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for path in _CONTAINER_LIMITS:
        # The file is absent outside a container, and holds "max" where there is no limit.
        with contextlib.suppress(OSError, ValueError), open(path) as file:  # noqa: PTH123
            limits.append(int(file.read()))
    return min(limits)
