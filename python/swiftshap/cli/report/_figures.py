"""The report's plots, as images inside the page."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Callable
from functools import partial
from html import escape
from io import StringIO
from warnings import catch_warnings, filterwarnings

from matplotlib import rc_context
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from swiftshap import Explanation, plots

_BEESWARM_FEATURES = 15
#: Sharp on a dense screen, at the page's width.
_DPI = 150
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def beeswarm(explanation: Explanation) -> str:
    n_lines = min(explanation.shape[1], _BEESWARM_FEATURES)
    draw = partial(plots.beeswarm, explanation, max_display=_BEESWARM_FEATURES)
    return _image(draw, (10, 1.2 + 0.4 * n_lines), "Beeswarm of each feature's contributions")


def dependence(explanation: Explanation, feature: str) -> str:
    draw = partial(plots.scatter, explanation, feature)
    image = _image(draw, (5.6, 3.9), f"The contribution of {feature} against its value")
    return f"<figure><figcaption>{escape(feature)}</figcaption>{image}</figure>"


def _image(draw: Callable[..., object], inches: tuple[float, float], description: str) -> str:
    """SVG, so that the reader's fonts draw any script. Inside an <img> it can run nothing."""
    svg = StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "swiftshap"}), catch_warnings():
        filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure = Figure(figsize=inches, layout="constrained")
        draw(ax=figure.add_subplot())
        for dots in figure.findobj(PathCollection):
            dots.set_rasterized(True)  # As vectors they would take megabytes.
        figure.savefig(svg, format="svg", dpi=_DPI, metadata={"Date": None})
    content = b64encode(_NOT_XML.sub(" ", svg.getvalue()).encode(errors="replace")).decode()
    return f'<img src="data:image/svg+xml;base64,{content}" alt="{escape(description)}">'
