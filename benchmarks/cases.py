"""Cases: a model and the table to explain with it. Standard ones are made once and cached."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.libraries import (
    CACHE,
    CatBoost,
    Library,
    LightGBM,
    ScikitLearn,
    XGBoost,
    load_model,
)
from benchmarks.tables import TABLES, TARGET, read_table
from swiftshap._files import replacing


@dataclass(frozen=True)
class Case:
    """The files from which each subprocess loads a case."""

    name: str
    model_path: Path
    table_path: Path

    def load_table(self) -> pd.DataFrame:
        return pd.read_pickle(self.table_path).drop(columns=TARGET, errors="ignore")


@dataclass(frozen=True)
class Recipe:
    """How to make a standard case. Delete its cached files after changing it."""

    table: str
    library: type[Library]
    parameters: Mapping[str, Any]


MODELS: dict[str, tuple[type[Library], dict[str, Any]]] = {
    "xgb6": (XGBoost, {"max_depth": 6}),
    "lgb31": (LightGBM, {"num_leaves": 31}),
    "xgb10": (XGBoost, {"max_depth": 10}),
    "lgb255": (LightGBM, {"num_leaves": 255}),
}

RECIPES = {
    **{
        f"{table}-{model}": Recipe(table, *MODELS[model])
        for table in ("synthetic", "loans", "diamonds", "flights")
        for model in MODELS
    },
    "multiclass-xgb6": Recipe(
        "multiclass", XGBoost, {"max_depth": 6, "objective": "multi:softprob", "num_class": 10}
    ),
    "wide-xgb6": Recipe("wide", *MODELS["xgb6"]),
    "coded-lgb31": Recipe("coded", *MODELS["lgb31"]),
    "synthetic-forest": Recipe("synthetic", ScikitLearn, {"n_estimators": 20}),
    "diamonds-forest": Recipe("diamonds", ScikitLearn, {"n_estimators": 20}),
    "synthetic-cat6": Recipe("synthetic", CatBoost, {"iterations": 500, "depth": 6}),
    "loans-cat6": Recipe("loans", CatBoost, {"iterations": 500, "depth": 6}),
}

QUICK_CASES = ("synthetic-xgb6", "loans-lgb31")


def standard_case(name: str) -> Case:
    """The named case, trained now unless it is cached."""
    recipe = RECIPES[name]
    case = Case(name, CACHE / f"{name}.model", CACHE / f"{recipe.table}.pickle")
    CACHE.mkdir(exist_ok=True)
    if not case.table_path.exists():
        with replacing(case.table_path) as path:
            TABLES[recipe.table]().to_pickle(path)
    if not case.model_path.exists():
        table = pd.read_pickle(case.table_path)
        target = table.pop(TARGET)
        with replacing(case.model_path) as path:
            path.write_bytes(recipe.library.train(table, target, recipe.parameters))
    return case


def user_case(model_path: Path, data_path: Path, scratch: Path) -> Case:
    """A user's own model and table. The parsed table is stored in `scratch`."""
    table = read_table(data_path)
    names = load_model(model_path, threads=1).feature_names()
    if names and set(names) <= set(table):
        table = table[names]
    case = Case(model_path.stem, model_path, scratch / "table.pickle")
    table.to_pickle(case.table_path)
    return case
