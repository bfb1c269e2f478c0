"""`swiftshap report`: one self-contained HTML file about a model and its data."""

from __future__ import annotations

from argparse import Namespace

from swiftshap._files import replacing
from swiftshap.cli._inputs import Inputs
from swiftshap.cli._messages import tell
from swiftshap.cli._writing import check_destination
from swiftshap.cli.report._findings import gather
from swiftshap.cli.report._page import render


def run(arguments: Namespace) -> None:
    check_destination(arguments, (".html", ".htm"))
    findings = gather(Inputs(arguments), arguments.output_name, arguments.rows)
    with replacing(arguments.out) as temporary:
        temporary.write_text(render(findings, arguments), encoding="utf-8", errors="replace")
    if findings.output_name is not None and arguments.output_name is None:
        tell(f"note: the report is on output {findings.output_name!r}; --class picks another")
