"""The C++ engine. Private: it checks shapes and indices, but its errors are not meant for users."""

from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from swiftshap._forest import Nodes

__version__: str

_Floats: TypeAlias = NDArray[np.floating[Any]]
_Indices: TypeAlias = NDArray[np.int32]
#: The rows; each feature's column in them; each player's position in the result; whether to check
#: additivity; the most threads (0 for all); and what to tell the share of work done.
_Call: TypeAlias = tuple[
    _Floats, _Indices | None, _Indices | None, bool, int, Callable[[float], None] | None
]

def available_cpus() -> int: ...
def chosen_simd() -> str: ...
def supported_simd() -> list[str]: ...

# cpp/formats/formats.h describes these four.
def parse_ubjson(data: bytes | bytearray, /) -> Any: ...
def split_fields(text: str, /) -> dict[str, list[str]]: ...
def parse_integer_lines(lines: list[str], /) -> tuple[NDArray[np.int64], NDArray[np.int64]]: ...
def parse_float_lines(lines: list[str], /) -> tuple[NDArray[np.float64], NDArray[np.int64]]: ...

class Forest:
    def __init__(
        self,
        *,
        nodes: Nodes,
        tree_starts: NDArray[np.int64],
        tree_output: _Indices,
        intercept: NDArray[np.float64],
        leaf_scale: float,
        n_features: int,
        float32_input: bool,
        missing_value: float,
        zero_band: float,
        negative_fraction_is_category_zero: bool,
    ) -> None: ...
    def predict(
        self, rows: _Floats, columns: _Indices | None, out: NDArray[np.float64], n_threads: int, /
    ) -> None: ...

class Background:
    def __init__(
        self, forest: Forest, n_rows: int, weights: NDArray[np.float64] | None, /
    ) -> None: ...
    def append(self, rows: _Floats, columns: _Indices | None, n_threads: int, /) -> None: ...

class _Explainer:
    """cpp/explain/explainer.h describes each method. Every `out` must hold zeros."""

    def __init__(
        self,
        forest: Forest,
        n_players: int,
        player_of_feature: _Indices | None,
        background: Background | None,
        only_covers: bool,
        n_threads: int,
        /,
    ) -> None: ...
    def expected(self) -> NDArray[np.float64]: ...
    def values(self, call: _Call, out: _Floats, banzhaf: bool, /) -> None: ...
    def interactions(self, call: _Call, out: _Floats, /) -> None: ...
    def pair_values(self, call: _Call, out: _Floats, pairs: _Indices, /) -> None: ...
    def add_interaction_magnitudes(self, call: _Call, out: NDArray[np.float64], /) -> None: ...

class Explainer32(_Explainer): ...
class Explainer64(_Explainer): ...

class Transform:
    __members__: ClassVar[dict[str, Transform]]

_Doubles: TypeAlias = NDArray[np.float64]
#: The fields of Chains in cpp/explain/sampling/sampler.h.
_Chains: TypeAlias = tuple[_Doubles, _Indices, NDArray[np.uint16], _Indices | None]

class Output:
    """cpp/explain/sampling/output.h describes each method."""

    def __init__(self, transform: Transform, scale: float, forest: Forest, /) -> None: ...
    def n_results(self) -> int: ...
    def means(
        self,
        raw: _Doubles,
        weights: _Doubles,
        shifts: _Doubles,
        labels: _Doubles | None,
        out: _Doubles,
        n_threads: int,
        /,
    ) -> None: ...

class Sampler:
    """cpp/explain/sampling/sampler.h describes each method."""

    def __init__(
        self, background: Background, player_of_feature: _Indices | None, output: Output, /
    ) -> None: ...
    def players(self) -> _Indices: ...
    def moments(
        self,
        rows: _Floats,
        columns: _Indices | None,
        shifts: _Doubles,
        labels: _Doubles | None,
        chains: _Chains,
        out: _Doubles,
        n_threads: int,
        /,
    ) -> None: ...
