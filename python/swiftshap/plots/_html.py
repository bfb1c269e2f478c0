"""Saving a plot as a web page."""

from __future__ import annotations

import base64
import io
import os
from typing import IO

from matplotlib.axes import Axes

from swiftshap._files import replacing

_PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<title>Shapley values</title>
{}</html>
"""


def save_html(
    out_file: str | os.PathLike[str] | IO[str], plot: Axes, full_html: bool = True
) -> None:
    """Write the figure of any plot as HTML that needs no script and no other file."""
    if not isinstance(plot, Axes):
        raise TypeError(f"Expected the Axes that a plot returns, not {type(plot).__name__}.")
    drawing = io.BytesIO()
    plot.figure.figure.savefig(drawing, format="svg", bbox_inches="tight", dpi=150)
    # As an encoded image, no name in the plot can become markup.
    source = f"data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}"
    image = f'<img alt="Plot of Shapley values" style="max-width: 100%" src="{source}">\n'
    html = _PAGE.format(image) if full_html else image
    if isinstance(out_file, str | os.PathLike):
        with replacing(out_file) as draft:
            draft.write_text(html, encoding="utf-8")
    else:
        out_file.write(html)
