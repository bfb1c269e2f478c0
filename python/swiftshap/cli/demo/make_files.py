"""Remakes the demo's data and model: ``python -m swiftshap.cli.demo.make_files``.

Needs the `examples` extra.
"""

from __future__ import annotations

import lightgbm
from sklearn.datasets import load_breast_cancer

from swiftshap.cli.demo import DATA, KEY, MODEL, TARGET


def make_files() -> None:
    source = load_breast_cancer(as_frame=True)
    means = source.data.filter(regex="^mean ").rename(columns=lambda n: n.removeprefix("mean "))
    diagnosis = source.target_names[source.target]
    settings = {
        "objective": "binary",
        "num_leaves": 6,
        "feature_fraction": 0.6,
        "seed": 0,
        "num_threads": 1,
        "verbose": -1,
    }
    booster = lightgbm.train(settings, lightgbm.Dataset(means, diagnosis == "malignant"), 40)
    booster.save_model(MODEL)
    table = means.assign(**{TARGET: diagnosis}).set_axis(means.index + 1)
    table.to_csv(DATA, index_label=KEY, lineterminator="\n")


if __name__ == "__main__":
    make_files()
