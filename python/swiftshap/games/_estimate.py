"""The players' values, and how far they can be trusted."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swiftshap.games._bounds import Kind, check_request, half_width
from swiftshap.games._coalitions import Floats
from swiftshap.games._student import critical_value

_PLAYERS_SHOWN = 20


@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """Values of p players. A game with k outputs adds a last axis to each array.

    Attributes:
        values: (p[, k]).
        standard_errors: Shaped like `values`; None when they are exact.
        n_evaluations: The distinct coalitions that the values rest on.
        players: Their names, in order.
        method: The method that was used; never "auto".
        degrees_of_freedom: Of the standard errors: one number, or one per value.
        n_samples: For a mean of independent samples, their number. For "stratified", a number
            of unstratified samples that is sure to be no more precise. Otherwise None.
    """

    values: Floats
    standard_errors: Floats | None
    n_evaluations: int
    players: tuple[Hashable, ...]
    method: str
    degrees_of_freedom: Floats | float = np.inf
    n_samples: float | None = None

    def interval(
        self,
        level: float = 0.95,
        kind: Kind = "clt",
        *,
        variance: ArrayLike | None = None,
        value_range: ArrayLike | None = None,
    ) -> tuple[Floats, Floats]:
        """Lower and upper ends, each pair of which holds its true value with probability `level`.

        Args:
            kind: "clt" uses the standard errors and Student's t. The others hold for any number
                of samples: "chebyshev" needs `variance`; "hoeffding" and "bernstein" need
                `value_range`.
            variance: A bound on the variance of one sample: a number, or one per value.
            value_range: The largest possible sample minus the smallest, likewise.
        """
        check_request(kind, level)
        if self.standard_errors is None:
            return self.values.copy(), self.values.copy()
        if kind == "clt":
            factors = np.vectorize(critical_value)(level, np.floor(self.degrees_of_freedom))
            width = factors * self.standard_errors
        elif self.n_samples is None or (kind == "bernstein" and self.method == "stratified"):
            raise ValueError(
                f'kind="{kind}" bounds a mean of independent, like samples, which "{self.method}" '
                'is not. Use kind="clt", or a method such as "antithetic".'
            )
        else:
            for name, bound in (("variance", variance), ("value_range", value_range)):
                if bound is not None and np.shape(bound) not in ((), self.values.shape):
                    raise ValueError(
                        f"{name} has the shape {np.shape(bound)}. Pass one number, or an array "
                        f"of the shape {self.values.shape}."
                    )
            if kind == "bernstein":
                variance = self.standard_errors**2 * self.n_samples
            width = half_width(kind, level, self.n_samples, variance, value_range)
        return self.values - width, self.values + width

    def to_dict(self) -> dict[Hashable, Any]:
        """Each player's value, or list of k values."""
        return dict(zip(self.players, self.values.tolist(), strict=True))

    def __repr__(self) -> str:
        lines = [f"Estimate ({self.method}, {self.n_evaluations} evaluations)"]
        for position, player in enumerate(self.players[:_PLAYERS_SHOWN]):
            lines.append(f"  {player}: {_show(self.values[position])}")
            if self.standard_errors is not None:
                lines[-1] += f" +/- {_show(self.standard_errors[position])}"
        if len(self.players) > _PLAYERS_SHOWN:
            lines.append(f"  and {len(self.players) - _PLAYERS_SHOWN} more")
        return "\n".join(lines)


def _show(numbers: Any) -> str:
    return np.array2string(np.asarray(numbers), formatter={"float_kind": "{:.6g}".format})
