"""The explained rows' own values, made into an array only if someone asks for them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray


class LazyArray(ABC):
    @cached_property
    def array(self) -> NDArray[Any]:
        return self._build()

    @property
    def is_built(self) -> bool:
        return "array" in vars(self)

    @abstractmethod
    def _build(self) -> NDArray[Any]: ...


class GroupedData(LazyArray):
    """One column per player. A group of several columns has the tuple of their values."""

    def __init__(self, data: Any, columns: list[list[int]]) -> None:
        self.ungrouped = data
        self._columns = columns

    def _build(self) -> NDArray[Any]:
        data = self.ungrouped
        data = data.array if isinstance(data, LazyArray) else data
        data = data.toarray() if hasattr(data, "toarray") else data
        table = np.atleast_2d(data)
        grouped = np.empty((len(table), len(self._columns)), object)
        for player, columns in enumerate(self._columns):
            values = table[:, columns].tolist()
            cells = map(tuple, values) if len(columns) > 1 else (value for (value,) in values)
            grouped[:, player] = np.fromiter(cells, object, len(table))
        return grouped[0] if data.ndim == 1 else grouped
