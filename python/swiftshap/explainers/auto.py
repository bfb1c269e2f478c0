"""Picks the explainer for a model."""

from __future__ import annotations

from typing import Any

from swiftshap.explainers._agnostic import AgnosticExplainer
from swiftshap.explainers._as_trees import as_trees, for_trees
from swiftshap.explainers._goal import ROWS_PER_COALITION
from swiftshap.explainers._links import read_link
from swiftshap.explainers.exact import ExactExplainer
from swiftshap.explainers.kernel import KernelExplainer
from swiftshap.explainers.permutation import PermutationExplainer
from swiftshap.explainers.sampling import SamplingExplainer
from swiftshap.explainers.tree import TreeExplainer

_BY_NAME: dict[str, type[AgnosticExplainer]] = {
    "exact": ExactExplainer,
    "kernel": KernelExplainer,
    "permutation": PermutationExplainer,
    "sampling": SamplingExplainer,
}
#: Enumeration is chosen up to about twice the default budget of PermutationExplainer.
_MAX_ENUMERATED = 1024
#: Fresh orders for each background row beat regression only if there are more rows than this.
_FEW_ROWS = 4


class Explainer:
    """Returns the explainer that suits a model, not an instance of this class.

    That is a `TreeExplainer` for any model that it can read, and for such a model's own
    `predict`, `predict_proba` or `decision_function`. Otherwise it is an `ExactExplainer` for up to
    10 features, a `KernelExplainer` for a link or at most 4 background rows, and else a
    `PermutationExplainer`.

    Args:
        algorithm: "tree", "exact", "kernel", "permutation" or "sampling" overrides the choice.
        options: Passed on, such as `model_output`, `groups` and `n_jobs`.
    """

    def __new__(
        cls,
        model: Any,
        data: Any = None,
        link: Any = "identity",
        algorithm: str = "auto",
        *,
        masker: Any = None,
        **options: Any,
    ) -> Any:
        if algorithm not in (names := ("auto", "tree", *_BY_NAME)):
            raise ValueError(f"algorithm must be one of {names}, not {algorithm!r}.")
        if data is not None and masker is not None:
            raise ValueError("masker is another name for data. Pass only one of them.")
        data = masker if data is None else data
        has_link = read_link(link) is not None
        if algorithm in _BY_NAME:
            return _BY_NAME[algorithm](model, data, link=link, **options)
        if algorithm == "tree":
            if has_link:
                raise ValueError('TreeExplainer takes no link. Choose its model_output="raw".')
            return TreeExplainer(model, data, **for_trees(options))
        if not has_link and (trees := as_trees(model, data, options)):
            return trees
        first = KernelExplainer if has_link else PermutationExplainer
        explainer = first(model, data, link=link, **options)
        best = _best_for(*explainer.size, default=first)
        return explainer if best is first else best(model, data, link=link, **options)


def _best_for(
    n_players: int, n_background: int, default: type[AgnosticExplainer]
) -> type[AgnosticExplainer]:
    if 2**n_players * n_background <= _MAX_ENUMERATED * min(n_background, ROWS_PER_COALITION):
        return ExactExplainer
    return KernelExplainer if n_background <= _FEW_ROWS else default
