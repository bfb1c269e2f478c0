"""Shared by the tests of the engine."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from swiftshap import TreeExplainer
from tests.oracles.forests import chain, forest_of, leaf, random_tree

ROOT = Path(__file__).parents[2]
# The engine picks its kernel and its tiles by the number of rows. These sizes reach each choice,
# with partly filled vectors, tiles and blocks.
BATCH_SIZES = (1, 2, 3, 10, 23, 100, 700, 5000)
# Only a hang comes near this, in seconds.
PATIENCE = 60


def assert_every_kernel_gives(expected, forest, rows, atol=1e-12, sizes=BATCH_SIZES, **options):
    """`expected` has the shape (rows, features, outputs). Larger batches repeat the rows."""
    explainer = TreeExplainer(forest, n_jobs=1, **options)
    for size in sizes:
        for first in range(0, len(rows), size):
            picked = np.arange(first, first + size) % len(rows)
            np.testing.assert_allclose(
                np.atleast_3d(explainer.shap_values(rows[picked])),
                expected[picked],
                rtol=0,
                atol=atol,
                equal_nan=False,
                err_msg=f"in a batch of {size} rows",
            )


def busy_case(n_rows):
    """A forest of shallow and deep trees that is worth several threads, and rows for it."""
    random = np.random.default_rng(0)
    trees = [random_tree(random, 16, depth, stop=0.15) for depth in (2, 4, 6, 10) * 6]
    forest = forest_of(*trees, n_features=16, intercept=[1, 2, 3])
    return forest, random.normal(size=(n_rows, 16))


def endless_case():
    """A forest and rows with 2e11 visits to splits: minutes of work, in little memory."""
    random = np.random.default_rng(0)
    conditions = [(level % 12, random.normal()) for level in range(2000)]
    tree = chain(conditions, [leaf(value) for value in random.normal(size=2001)])
    # These rows run to the end of the chain, so predicting is slow too.
    return forest_of(*[tree] * 25), np.broadcast_to(np.inf, (4_000_000, 12))


def run_python(script, *arguments):
    """What the script prints in a new interpreter, which can import from `tests`."""
    command = [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
