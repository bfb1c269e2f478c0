"""Time a beeswarm of many rows, or redraw the manual's images: `python -m benchmarks.plots`."""

import argparse
import io
import time
from pathlib import Path

import lightgbm
from matplotlib.figure import Figure
from sklearn.datasets import load_diabetes

import swiftshap
from benchmarks.tables import TABLES, TARGET, take_rows

IMAGES = Path(__file__).parents[1] / "docs" / "images"
DIABETES_NAMES = {
    "bmi": "body mass index",
    "bp": "blood pressure",
    "s1": "total cholesterol",
    "s2": "LDL",
    "s3": "HDL",
    "s4": "cholesterol / HDL",
    "s5": "log triglycerides",
    "s6": "blood sugar",
}


def time_beeswarm(table_name: str, n_rows: int) -> None:
    """From a fresh Explanation to a finished PNG. The model is small, since it is not timed."""
    table = TABLES[table_name]()
    X, y = table.drop(columns=TARGET), table[TARGET]
    model = lightgbm.LGBMRegressor(n_estimators=10, n_jobs=1, verbose=-1).fit(X, y)
    explanation = swiftshap.TreeExplainer(model)(take_rows(X, n_rows))
    beeswarm = swiftshap.plots.beeswarm

    wall, cpu = time.perf_counter(), time.process_time()
    figure = Figure(figsize=(8.5, 5.2), layout="tight")
    beeswarm(explanation, ax=figure.add_subplot())
    figure.savefig(io.BytesIO(), format="png")
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{table_name}, {n_rows:,} rows x {X.shape[1]}: {wall:.2f} s, {cpu:.2f} s of CPU")


def draw_images() -> None:
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    X = X.rename(columns=DIABETES_NAMES)
    model = lightgbm.LGBMRegressor(learning_rate=0.04, num_leaves=8, n_jobs=1, verbose=-1)
    explanation = swiftshap.TreeExplainer(model.fit(X, y))(X)
    explanation.output_names = "diabetes progression"
    IMAGES.mkdir(exist_ok=True)
    for plot, shown in (
        (swiftshap.plots.beeswarm, explanation),
        (swiftshap.plots.waterfall, explanation[0]),
    ):
        figure = Figure(figsize=(8, 4.4), layout="tight")
        plot(shown, ax=figure.add_subplot())
        figure.savefig(IMAGES / f"{plot.__name__}.png", dpi=100, metadata={"Software": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", choices=TABLES, default="loans")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--images", action="store_true", help="redraw docs/images instead")
    arguments = parser.parse_args()
    if arguments.images:
        draw_images()
    else:
        time_beeswarm(arguments.table, arguments.rows)


if __name__ == "__main__":
    main()
