"""Train LightGBM on the Wisconsin breast cancer data in scikit-learn, and explain it."""

import lightgbm
import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split

import swiftshap

N_SHOWN = 6
BAR_WIDTH = 30


def main() -> None:
    X, is_benign = load_breast_cancer(return_X_y=True, as_frame=True)
    X_train, X_test, y_train, y_test = train_test_split(X, 1 - is_benign, random_state=0)
    model = lightgbm.LGBMClassifier(n_estimators=60, verbose=-1).fit(X_train, y_train)

    explanation = swiftshap.TreeExplainer(model)(X_test)

    print(f"LightGBM classifies {model.score(X_test, y_test):.1%} of the test tumours correctly.")
    print("Contributions are in log-odds that a tumour is malignant.\n")
    log_odds = model.predict(X_test, raw_score=True)
    print_row(explanation[0], log_odds[0])
    totals = explanation.base_values + explanation.values.sum(axis=1)
    gap = np.abs(totals - log_odds).max()
    print(f"\nAll {len(X_test)} rows add up to LightGBM's output, to within {gap:.0e}.\n")
    print_importance(explanation)


def print_row(row: swiftshap.Explanation, log_odds: float) -> None:
    order = np.argsort(-np.abs(row.values))
    strongest, others = row[order[:N_SHOWN]], row[order[N_SHOWN:]]
    lines = [
        ("base value", row.base_values),
        *((f"{each.feature_names} = {each.data:g}", each.values) for each in strongest),
        (f"{len(others)} other features", others.values.sum()),
        ("total", row.base_values + row.values.sum()),
        ("LightGBM's output", log_odds),
    ]
    print("The first test tumour:")
    for label, value in lines:
        print(f"  {label:<34}{value:+7.3f}")


def print_importance(explanation: swiftshap.Explanation) -> None:
    importance = np.abs(explanation.values).mean(axis=0)
    print("The most important features, by mean absolute contribution:")
    for feature in np.argsort(-importance)[:N_SHOWN]:
        bar = "#" * round(BAR_WIDTH * importance[feature] / importance.max())
        print(f"  {explanation.feature_names[feature]:<34}{importance[feature]:7.3f}  {bar}")


if __name__ == "__main__":
    main()
