"""Computes what the report shows, in one pass over the data."""

from __future__ import annotations

from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from swiftshap import Explanation
from swiftshap._data.matching import list_some
from swiftshap.cli._inputs import Batch, Inputs
from swiftshap.cli.report._sample import Sample, take

SAMPLE_ROWS = 2000
INTERACTION_ROWS = 500
_PAIRS_SHOWN = 10


@dataclass(frozen=True)
class Findings:
    """Everything is about one output of the model."""

    n_rows: int
    n_outputs: int
    #: None if the model has only one.
    output_name: str | None
    mean_output: float
    #: Each feature's mean absolute value over all rows, strongest first.
    importance: dict[str, float]
    #: The mean absolute interaction of the strongest pairs, over `INTERACTION_ROWS` of the sample.
    interactions: dict[tuple[str, str], float]
    #: Rows in a random order, and their explanation.
    sample: Batch
    explanation: Explanation


def gather(inputs: Inputs, output_name: str | None, n_embedded: int) -> Findings:
    if n_embedded > SAMPLE_ROWS:
        raise ValueError(f"--rows can be at most {SAMPLE_ROWS}, to keep the file small.")
    with closing(inputs.batches()) as batches:
        first = next(batches)
        if not len(first.numbers):
            raise ValueError("The data has no rows, so there is nothing to report.")
        output, output_name = _choose_output(inputs, first, output_name)

        def explain(batch: Batch) -> Explanation:
            explanation = inputs.explain(batch)
            return explanation if output is None else explanation[..., output]

        sample = Sample(SAMPLE_ROWS, first)
        names = first.features.column_names
        n_rows, total_output, total_sizes = 0, 0.0, np.zeros(len(names))
        for batch in chain([first], batches):
            explanation = explain(batch)
            n_rows += len(explanation)
            total_output += explanation.values.sum() + explanation.base_values.sum()
            total_sizes += np.abs(explanation.values).sum(axis=0)
            sample.add(batch)

    strength = inputs.explainer.interaction_strength(sample.rows.features[:INTERACTION_ROWS])
    return Findings(
        n_rows=n_rows,
        n_outputs=inputs.n_outputs,
        output_name=output_name,
        mean_output=total_output / n_rows,
        importance={
            names[i]: total_sizes[i] / n_rows for i in np.argsort(-total_sizes, kind="stable")
        },
        interactions=_strongest_pairs(strength if output is None else strength[..., output], names),
        sample=sample.rows,
        explanation=explain(sample.rows),
    )


def _choose_output(inputs: Inputs, first: Batch, name: str | None) -> tuple[int | None, str | None]:
    if inputs.n_outputs == 1:
        if name is not None:
            raise ValueError("The model has one output, so there is no --class to choose.")
        return None, None
    stored = inputs.explain(take(first, [0])).output_names
    names = list(map(str, stored or range(inputs.n_outputs)))
    if name is None:
        return 0, names[0]
    if name not in names:
        raise ValueError(f"--class is {name!r}, but the model's outputs are {list_some(names)}.")
    return names.index(name), name


def _strongest_pairs(strength: Any, names: list[str]) -> dict[tuple[str, str], float]:
    # A cell holds half of its pair's interaction. Far below the main effects, it is rounding.
    noise = 1e-9 * strength.max()
    firsts, seconds = np.nonzero(np.triu(strength, 1) > noise)
    sizes = 2 * strength[firsts, seconds]
    strongest = np.argsort(-sizes, kind="stable")[:_PAIRS_SHOWN]
    return {(names[firsts[pair]], names[seconds[pair]]): sizes[pair] for pair in strongest}
