"""Fills in `page.html`. All text from the model, the data and the options is escaped here."""

from __future__ import annotations

from argparse import Namespace
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from html import escape
from itertools import islice
from pathlib import Path
from string import Template

from swiftshap import __version__
from swiftshap.cli.report import _figures
from swiftshap.cli.report._findings import INTERACTION_ROWS, Findings
from swiftshap.cli.report._picker import embedded_rows
from swiftshap.cli.report._sample import SEED

_BARS_SHOWN = 20
_DEPENDENCE_PLOTS = 6


def render(findings: Findings, arguments: Namespace) -> str:
    explanation, importance = findings.explanation, findings.importance
    n_sampled = len(explanation)
    n_embedded = min(arguments.rows, n_sampled)
    script = _asset("picker.js")
    texts = {
        "model": arguments.model.name,
        "data": arguments.data.name,
        "n_rows": f"{findings.n_rows:,}",
        "n_features": f"{len(importance):,}",
        "mean_output": _number(findings.mean_output),
        "units": explanation.units or "the model's raw output",
        "method": _method(findings, arguments),
        "unlisted": _unlisted(importance),
        "plotted": _rows(n_sampled, findings),
        "paired": _rows(min(n_sampled, INTERACTION_ROWS), findings),
        "embedded": f"{n_embedded:,} of the {findings.n_rows:,} data rows",
        "picker_state": "" if n_embedded else "hidden",
        "seed": str(SEED),
        "version": __version__,
    }
    leading = [name for name, size in importance.items() if size > 0][:_DEPENDENCE_PLOTS]
    pairs = {" \N{MULTIPLICATION SIGN} ".join(p): s for p, s in findings.interactions.items()}
    return Template(_asset("page.html")).substitute(
        {name: escape(text) for name, text in texts.items()},
        style=_asset("page.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        importance=_bars(dict(islice(importance.items(), _BARS_SHOWN))),
        beeswarm=_figures.beeswarm(explanation),
        dependence="\n".join(_figures.dependence(explanation, name) for name in leading),
        interactions=_bars(pairs) if pairs else "<p>No features interact in these rows.</p>",
        rows=embedded_rows(findings, n_embedded),
    )


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _method(findings: Findings, arguments: Namespace) -> str:
    reference = arguments.background.name if arguments.background else "the training data"
    text = f"Contributions are exact Shapley values, relative to {reference}."
    if findings.output_name is not None:
        text += f" Of {findings.n_outputs} outputs, this report is on “{findings.output_name}”."
    return text


def _unlisted(importance: Mapping[str, float]) -> str:
    others = list(importance.values())[_BARS_SHOWN:]
    if not others:
        return ""
    return f"Weaker features not listed: {len(others):,}, with {_number(sum(others))} in all."


def _rows(n_rows: int, findings: Findings) -> str:
    if n_rows == findings.n_rows:
        return f"all {n_rows:,} rows"
    return f"a random sample of {n_rows:,} rows"


def _bars(sizes: Mapping[str, float]) -> str:
    largest = max(sizes.values()) or 1.0
    lines = (
        f'<tr><th scope="row">{escape(name)}</th><td class="number">{_number(size)}</td>'
        f'<td class="track"><div class="bar" style="width:{size / largest:.1%}"></div></td></tr>'
        for name, size in sizes.items()
    )
    return "<table>\n{}\n</table>".format("\n".join(lines))


def _number(value: float) -> str:
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    return f"{value:#.3g}".rstrip(".") if value else "0"
