"""The report's plots, as images inside the page."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Callable
from functools import partial
from html import escape
from io import BytesIO

from matplotlib.figure import Figure

from swiftshap import Explanation, plots

_BEESWARM_FEATURES = 15
#: Sharp on a dense screen, at the page's width.
_DPI = 150


def beeswarm(explanation: Explanation) -> str:
    n_lines = min(explanation.shape[1], _BEESWARM_FEATURES)
    draw = partial(plots.beeswarm, explanation, max_display=_BEESWARM_FEATURES)
    return _image(draw, (10, 1.2 + 0.4 * n_lines), "Beeswarm of each feature's contributions")


def dependence(explanation: Explanation, feature: str) -> str:
    draw = partial(plots.scatter, explanation[:, feature], color=explanation)
    return _image(draw, (5.6, 3.9), f"The contribution of {feature} against its value")


def _image(draw: Callable[..., object], inches: tuple[float, float], description: str) -> str:
    # PNG, since its size does not grow with the points, and names in it cannot be markup.
    figure = Figure(figsize=inches, layout="constrained")
    draw(ax=figure.add_subplot())
    png = BytesIO()
    figure.savefig(png, format="png", dpi=_DPI, metadata={"Software": None})
    source = f"data:image/png;base64,{b64encode(png.getvalue()).decode()}"
    return f'<img src="{source}" alt="{escape(description)}">'
