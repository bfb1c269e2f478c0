"""A pipeline: its final model's forest, over features derived from the pipeline's input."""

from __future__ import annotations

import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sklearn

from swiftshap._forest import Forest
from swiftshap._refusal import NotTreeSumError
from swiftshap._schema import Derivation, Schema
from swiftshap.loaders._dispatch import load_model
from swiftshap.loaders._probes import with_examples_of
from swiftshap.loaders._self_check import check_sources
from swiftshap.loaders._sklearn_schema import read_names
from swiftshap.loaders._sklearn_steps import NUMBERS, Tracer, is_skipped


@dataclass(frozen=True)
class _Transform:
    steps: list[Any]
    #: The settings of the thread that loaded the model. They decide what transformers return.
    settings: dict[str, Any]

    def __call__(self, rows: Any) -> Any:
        with sklearn.config_context(**self.settings):
            for step in self.steps:
                rows = step.transform(rows)
        return rows


def read_pipeline(pipeline: Any) -> Forest:
    *steps, final = (step for _, step in pipeline.steps)
    if is_skipped(final):
        raise NotTreeSumError("This pipeline does not end in a model")
    forest = load_model(final)
    # A copy, so that fitting the pipeline again cannot pair new features with the old trees.
    steps = copy.deepcopy([step for step in steps if not is_skipped(step)])
    if not steps:
        return forest
    if (n_columns := getattr(steps[0], "n_features_in_", None)) is None:
        raise NotTreeSumError(
            f"The pipeline's {type(steps[0]).__name__} step is not fitted, or does not record its "
            "input columns"
        )

    tracer, width = Tracer(), forest.schema.n_features
    sources = tracer.follow_all(steps, list(range(n_columns)), width)
    if len(sources) != width:
        raise NotTreeSumError(
            f"The pipeline's steps should give {len(sources)} features, but its model has {width}"
        )
    transform = _Transform(steps, sklearn.get_config())
    derivation = Derivation(transform, forest.schema, tuple((column,) for column in sources))
    schema = Schema(n_columns, read_names(steps[0]), derivations=(derivation,))
    schema = _with_examples(schema, tracer, sources, forest)
    check_sources(schema)
    return replace(forest, schema=schema)


def _with_examples(schema: Schema, tracer: Tracer, sources: list[int], final: Forest) -> Schema:
    """Note values for each column that every step, and then the final model, will accept."""
    columns, noted = range(schema.n_features), tracer.labels | tracer.values
    examples = tuple(noted.get(column, ()) for column in columns)
    schema = replace(schema, categorical=frozenset(tracer.labels), examples=examples)
    schema = with_examples_of(final, schema, sources)
    examples = tuple(
        (values or tracer.fills.get(column, NUMBERS)) + (np.nan,) * (column in tracer.gappy)
        for column, values in enumerate(schema.examples)
    )
    return replace(schema, examples=examples)
