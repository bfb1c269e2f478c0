"""shap's spellings, translated to our plots. Nothing is drawn here."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import wraps
from inspect import signature
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from swiftshap._explanation import Explanation
from swiftshap.plots import (
    _bar,
    _beeswarm,
    _decision,
    _force,
    _heatmap,
    _scatter,
    _text,
    _violin,
    _waterfall,
)
from swiftshap.plots._arrays import gather, holds_interactions, pairs_as_features
from swiftshap.plots._canvas import show_figures
from swiftshap.plots._colours import LOWERS, RAISES
from swiftshap.plots._interactions import interactions
from swiftshap.plots._table import Table, as_explanation, as_positions, one_output

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

#: Accepted and unused: they restyle parts that our plots lack, or draw differently.
_STYLE_ONLY = (
    *("auto_size_plot", "axhline_lw", "axis_color", "cluster_threshold", "clustering_cutoff"),
    *("color_bar_label_size", "color_bar_tick_size", "ignore_warnings", "legend_location"),
    *("layered_violin_max_num_bins", "matplotlib", "ordering_keys_time_format", "plot_cmap"),
    *("rng", "text_rotation", "y_demarc_color"),
)
_REFUSED = {
    "clustering": "To treat features as one, explain them with groups=.",
    "overlay": "Draw the curves on the Axes that the plot returns.",
}
_COLOUR_NAMES = {"shap_red": RAISES, "shap_blue": LOWERS}
#: Applied to the Axes once a plot is drawn.
_ADJUSTMENTS = (
    *("figsize", "log_scale", "plot_size", "plot_width", "title", "use_log_scale"),
    *("xlim", "xmax", "xmin", "ymax", "ymin"),
)


def _with_shap_options(plot: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Let `plot` take the options that many of shap's plots share."""

    @wraps(plot)
    def adapted(*arguments: Any, **options: Any) -> Any:
        for name, advice in _REFUSED.items():
            if (given := options.pop(name, None)) is not None and given is not False:
                raise ValueError(f"{name}= is not supported. {advice}")
        adjustments = {name: options.pop(name) for name in _ADJUSTMENTS if name in options}
        options = {name: value for name, value in options.items() if name not in _STYLE_ONLY}
        if isinstance(color := options.get("color"), str):
            options["color"] = _COLOUR_NAMES.get(color, color)
        if "shap_values" in options and "explanation" in signature(plot).parameters:
            options["explanation"] = options.pop("shap_values")
        show = options.pop("show", True) and options.get("ax") is None
        untyped: Any = plot
        result = untyped(*arguments, **options, show=False)
        for ax in np.ravel(getattr(result, "ax", result)):
            _adjust(ax, adjustments)
        if show:
            show_figures()
        return result

    return adapted


def _adjust(ax: Axes, options: dict[str, Any]) -> None:
    if options.get("title"):
        ax.set_title(options["title"])
    if options.get("log_scale") or options.get("use_log_scale"):
        ax.set_xscale("symlog")
    if options.get("xlim") is not None:
        ax.set_xlim(options["xlim"])
    for axis, name in enumerate("xy"):
        limits = [_limit(options.get(name + end), ax, axis) for end in ("min", "max")]
        if limits != [None, None]:
            ax.set(**{f"{name}lim": limits})
    size = options.get("figsize", options.get("plot_size"))
    if isinstance(figure := ax.figure, Figure):
        if isinstance(size, tuple | list):
            figure.set_size_inches(*size)
        elif isinstance(size, int | float):
            figure.set_figheight(1.5 + size * len(ax.get_yticks()))
        if "plot_width" in options:
            figure.set_figwidth(options["plot_width"])


def _limit(given: Any, ax: Axes, axis: int) -> float | None:
    """A number, "percentile(99)" of the dots drawn, or an Explanation of one value."""
    if isinstance(given, str) and (match := re.fullmatch(r"percentile\((.+)\)", given)):
        dots = np.asarray(ax.collections[-1].get_offsets())
        return float(np.percentile(dots[:, axis], float(match[1])))
    if hasattr(given, "base_values"):
        given = given.values if axis else given.data
        if given is None:
            raise ValueError("An Explanation used as xmin or xmax needs data. Pass a number.")
    return None if given is None else float(given)


bar = _with_shap_options(_bar.bar)
beeswarm = _with_shap_options(_beeswarm.beeswarm)
waterfall = _with_shap_options(_waterfall.waterfall)


@_with_shap_options
def scatter(explanation: Any, feature: Any = None, **options: Any) -> Any:
    """`scatter(e, "age")` or `scatter(e[:, "age"])`; see docs/plots.md for the options.

    Several features and no `feature` give a panel each, and an array of Axes.
    """
    if hasattr(feature, "base_values"):
        feature, options["color"] = None, feature
    table = Table(explanation)
    if feature is not None or table.n_features == 1 or options.get("ax") is not None:
        return _scatter.scatter(explanation, feature, **options)
    from matplotlib import pyplot

    n_columns = min(table.n_features, 3)
    n_rows = -(-table.n_features // n_columns)
    figure = pyplot.figure(figsize=(5.5 * n_columns, 4 * n_rows), layout="tight")
    panels = [figure.add_subplot(n_rows, n_columns, 1 + i) for i in range(table.n_features)]
    for position, ax in enumerate(panels):
        _scatter.scatter(explanation, position, **{**options, "ax": ax})
    return np.array(panels)


@_with_shap_options
def heatmap(
    explanation: Any,
    instance_order: Any = None,
    feature_values: Any = None,
    feature_order: Any = None,
    **options: Any,
) -> Axes:
    """Shapley values as colours, with a column for each row; see docs/plots.md for the options."""
    if feature_order is None and feature_values is not None:
        feature_order = np.argsort(-np.asarray(getattr(feature_values, "values", feature_values)))
    options = {"order": feature_order, "row_order": instance_order, **options}
    return _heatmap.heatmap(explanation, **options)


@_with_shap_options
def violin(
    shap_values: Any,
    features: Any = None,
    feature_names: Any = None,
    max_display: int | None = 10,
    plot_type: str = "violin",
    **options: Any,
) -> Axes:
    """The density of each feature's Shapley values; see docs/plots.md for the options."""
    if plot_type not in ("violin", "layered_violin"):
        raise ValueError(f"plot_type must be 'violin' or 'layered_violin', not {plot_type!r}.")
    explanation = gather(shap_values, features, feature_names)
    return _violin.violin(explanation, max_display, **_summary_options(explanation, **options))


@_with_shap_options
def force(
    base_value: Any,
    shap_values: Any = None,
    features: Any = None,
    feature_names: Any = None,
    out_names: Any = None,
    link: str = "identity",
    *,
    ordering_keys: Any = None,
    **options: Any,
) -> Axes:
    """`force(e[0])`, `force(e)` or `force(base, values, rows)`; see docs/plots.md."""
    explanation = _gather_with_base(base_value, shap_values, features, feature_names)
    if out_names is not None:
        explanation = one_output(explanation).replaced(output_names=str(np.ravel(out_names)[0]))
    if ordering_keys is not None:
        options["row_order"] = np.argsort(ordering_keys, kind="stable")
    return _force.force(explanation, link=link, **options)


@_with_shap_options
def decision(
    base_value: Any,
    shap_values: Any = None,
    features: Any = None,
    feature_names: Any = None,
    feature_order: Any = "importance",
    feature_display_range: slice | range | None = None,
    *,
    plot_color: Any = None,
    color_bar: bool = True,
    new_base_value: float | None = None,
    return_objects: bool = False,
    **options: Any,
) -> Any:
    """`decision(e)` or `decision(base, values, rows)`; see docs/plots.md for the options."""
    explanation = one_output(_gather_with_base(base_value, shap_values, features, feature_names))
    if holds_interactions(explanation):
        explanation = pairs_as_features(explanation)
    table = Table(explanation)
    if new_base_value is not None:
        shift = (table.base_values - new_base_value)[:, None] / table.n_features
        values = (table.values + shift).reshape(explanation.shape)
        table = Table(explanation.replaced(values=values, base_values=new_base_value))
    order = options.pop("order", None)
    order = _decision_order(table, feature_order) if order is None else order
    if feature_display_range is not None:
        options["max_display"] = _lines_in(feature_display_range, table.n_features)
    ax = _decision.decision(table.explanation, order=order, **{"color": plot_color, **options})
    if not return_objects:
        return ax
    return SimpleNamespace(
        ax=ax,
        base_value=table.base_values.mean(),
        shap_values=table.values[:, order[::-1]],
        feature_names=[table.names[feature] for feature in order[::-1]],
        feature_idx=np.array(order[::-1]),
        xlim=ax.get_xlim(),
    )


@_with_shap_options
def summary_plot(
    shap_values: Any,
    features: Any = None,
    feature_names: Any = None,
    max_display: int | None = None,
    plot_type: str | None = None,
    *,
    class_names: Any = None,
    class_inds: Any = None,
    show_values_in_legend: bool = False,
    **options: Any,
) -> Axes:
    """A beeswarm, bar or violin plot; stacked bars for several outputs; or interactions."""
    kinds = (None, "dot", "bar", "violin", "layered_violin", "compact_dot")
    if plot_type not in kinds:
        raise ValueError(f"plot_type must be one of {kinds}, not {plot_type!r}.")
    explanation = gather(shap_values, features, feature_names)
    if holds_interactions(explanation):
        if plot_type in (None, "dot"):
            return interactions(explanation, max_display or 7, **_only(options, "ax", "show"))
        explanation = pairs_as_features(one_output(explanation))
    max_display = 20 if max_display is None else max_display
    options = {**_summary_options(explanation, **options), "group_remaining_features": False}
    bar_options = _only(options, "order", "group_remaining_features", "ax", "show")
    if "output" in explanation.axes and plot_type in (None, "bar"):
        series = _by_class(explanation, class_names, class_inds, show_values_in_legend)
        return _bar.bar(series, max_display, stacked=True, **bar_options)
    if plot_type == "bar":
        return _bar.bar(explanation, max_display, color=options["color"], **bar_options)
    if plot_type in ("violin", "layered_violin"):
        return _violin.violin(explanation, max_display, **options)
    return _beeswarm.beeswarm(explanation, max_display, **options)


@_with_shap_options
def dependence_plot(
    ind: Any,
    shap_values: Any,
    features: Any = None,
    feature_names: Any = None,
    display_features: Any = None,
    interaction_index: Any = "auto",
    color: Any = LOWERS,
    **options: Any,
) -> Axes:
    """A scatter plot of the feature `ind`, or of a pair of features in an interaction array."""
    explanation = gather(shap_values, features, feature_names)
    if display_features is not None:
        explanation = gather(explanation, display_features, explanation.feature_names)
    explanation = one_output(explanation)
    table = Table(explanation.sum(-1) if holds_interactions(explanation) else explanation)
    if isinstance(ind, tuple | list):
        if not holds_interactions(explanation):
            raise ValueError(f"The pair {ind!r} needs interaction values, but these are not.")
        feature, partner = (_feature(table, item) for item in ind)
        is_pair = partner != feature
        # The matrix splits a pair's effect between two cells.
        table = Table(explanation[:, :, partner] * (2 if is_pair else 1))
        effect = f"Interaction with {_text.literal(table.names[partner])}"
        options.setdefault("ylabel", table.axis_label(effect if is_pair else "Main effect"))
        interaction_index = partner if is_pair else None
    else:
        feature = _feature(table, ind)
    if interaction_index == "auto":
        color = None
    elif interaction_index is not None:
        color = table.names[_feature(table, interaction_index)]
    return _scatter.scatter(table.explanation, feature, color=color, **options)


def bar_plot(
    shap_values: Any,
    features: Any = None,
    feature_names: Any = None,
    max_display: int | None = 7,
    **options: Any,
) -> Axes:
    """A bar plot of one row's array of values."""
    explanation = gather(shap_values, features, feature_names)
    return bar(explanation, max_display, group_remaining_features=False, **options)


def multioutput_decision_plot(
    base_values: Any, shap_values: Any, row_index: int, **options: Any
) -> Any:
    """A decision plot of one row, with a path for each output."""
    features, names = options.pop("features", None), options.pop("feature_names", None)
    explanation = gather(shap_values, features, names, base_values)
    if explanation.axes != ("row", "feature", "output"):
        raise ValueError("This plot needs values of shape (n, p, k), or a list of k arrays (n, p).")
    row = explanation[row_index]
    return decision(row.base_values, row.values.T, feature_names=row.feature_names, **options)


def initjs() -> None:
    """Does nothing: no plot needs JavaScript."""


decision_plot = decision
force_plot = force
heatmap_plot = heatmap
violin_plot = violin
waterfall_plot = waterfall


def _gather_with_base(base: Any, values: Any, features: Any, names: Any) -> Explanation:
    if values is None:
        return gather(as_explanation(base), features, names)
    if hasattr(base, "base_values"):
        raise TypeError("After an Explanation, pass options by name, such as max_display=5.")
    return gather(values, features, names, base)


def _only(options: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: options[name] for name in names if name in options}


def _summary_options(
    explanation: Explanation, sort: bool = True, color: Any = None, cmap: Any = None, **options: Any
) -> dict[str, Any]:
    if not sort:
        options["order"] = range(explanation.shape[explanation.axes.index("feature")])
    return {"color": color if cmap is None else cmap, **options}


def _by_class(
    explanation: Explanation, names: Any, chosen: Any, with_means: bool
) -> dict[str, Explanation]:
    n_outputs = explanation.shape[-1]
    names = explanation.output_names if names is None else list(names)
    names = names or [f"Class {output}" for output in range(n_outputs)]
    if len(set(map(str, names))) != n_outputs:
        raise ValueError(f"class_names must be {n_outputs} different names, not {names}.")
    series = {}
    for output in range(n_outputs) if chosen is None or isinstance(chosen, str) else chosen:
        one = explanation[..., output]
        mean = f" ({np.abs(one.values).mean():.3g})" if with_means else ""
        series[f"{names[output]}{mean}"] = one
    return series


def _feature(table: Table, key: Any) -> int:
    """A name, a position, or "rank(0)" for the most important feature."""
    if isinstance(key, str) and (match := re.fullmatch(r"rank\((\d+)\)", key)):
        return table.ranking()[table.position(int(match[1]))]
    return table.position(key)


def _decision_order(table: Table, order: Any) -> list[int]:
    """From the top down; shap lists features from the bottom up."""
    if order is None or not isinstance(order, str):
        positions = range(table.n_features) if order is None else order
        return table.ranking(as_positions(positions, table.n_features))[::-1]
    if order == "importance":
        return table.ranking()
    if order == "hclust":
        from scipy.cluster import hierarchy

        tree = hierarchy.linkage(table.values.T, "complete", "sqeuclidean", optimal_ordering=True)
        return table.ranking(hierarchy.leaves_list(tree))
    raise ValueError(f"feature_order must be 'importance', 'hclust' or a list, not {order!r}.")


def _lines_in(shown: slice | range, n_features: int) -> int:
    """The `max_display` for a range of shap's, which counts features from the bottom."""
    positions = range(n_features)[shown] if isinstance(shown, slice) else shown
    positions = range(n_features) if len(positions) > n_features else positions
    if sorted(positions) != list(range(n_features - len(positions), n_features)):
        raise ValueError(
            "feature_display_range must run from the top feature, as slice(None, -11, -1) does."
        )
    return len(positions) + 1
