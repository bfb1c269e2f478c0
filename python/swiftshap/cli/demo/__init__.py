"""`swiftshap demo`: explains a bundled model. It needs none of the extras."""

from __future__ import annotations

import csv
from argparse import Namespace
from pathlib import Path

import numpy as np

from swiftshap import Explanation, TreeExplainer

MODEL = Path(__file__).with_name("model.txt")
DATA = Path(__file__).with_name("tumours.csv")
CREDIT = Path(__file__).with_name("CREDIT.txt")
#: The data's columns that the model does not read.
KEY, TARGET = "sample", "diagnosis"

_FEATURES_SHOWN = 5
_BAR_WIDTH = 30


def run(arguments: Namespace) -> None:
    if arguments.save is not None:
        _copy_files(arguments.save)
    with DATA.open(encoding="utf-8", newline="") as file:
        records = list(csv.DictReader(file))
    names = [name for name in records[0] if name not in (KEY, TARGET)]
    explanation = TreeExplainer(MODEL)({n: [float(each[n]) for each in records] for n in names})

    print("A LightGBM model tells malignant from benign breast tumours by their cell nuclei.")
    print(f"\nWhat matters most over all {len(records)} samples (mean effect, in log-odds):\n")
    _print_importance(explanation)
    print(f"\nWhy sample {records[0][KEY]}, which was {records[0][TARGET]}, gets its score:\n")
    _print_row(explanation[0])
    print(f"\n{CREDIT.read_text(encoding='utf-8')}")
    if arguments.save is None:
        print("Next: `swiftshap demo --save demo` copies this model and data for you to try.")
    else:
        files = f"{arguments.save / MODEL.name} {arguments.save / DATA.name}"
        print(f"Next: swiftshap explain {files} --keep {KEY} --top 3")
        print(f"      swiftshap report {files} -o report.html")


def _print_importance(explanation: Explanation) -> None:
    importance = list(explanation.importance().items())[:_FEATURES_SHOWN]
    largest = importance[0][1]
    for name, size in importance:
        print(f"  {name:<18}{size:5.2f}  {'#' * round(_BAR_WIDTH * size / largest)}")


def _print_row(row: Explanation) -> None:
    order = np.argsort(-np.abs(row.values))
    shown, others = order[:_FEATURES_SHOWN], order[_FEATURES_SHOWN:]
    lines = [
        ("base value", row.base_values),
        *((f"{row.feature_names[i]} = {row.data[i]:g}", row.values[i]) for i in shown),
        (f"{len(others)} other features", row.values[others].sum()),
    ]
    for label, value in lines:
        print(f"  {label:<28}{value:+6.2f}")
    score = row.base_values + row.values.sum()
    chance = 1 / (1 + np.exp(-score))
    print(f"  {'log-odds of malignant':<28}{score:+6.2f}  (a probability of {chance:.0%})")


def _copy_files(folder: Path) -> None:
    contents = {folder / source.name: source.read_bytes() for source in (MODEL, DATA, CREDIT)}
    for copy, content in contents.items():
        if copy.exists() and copy.read_bytes() != content:
            raise ValueError(f"{str(copy)!r} already exists. Choose another folder for --save.")
    folder.mkdir(parents=True, exist_ok=True)
    for copy, content in contents.items():
        copy.write_bytes(content)
