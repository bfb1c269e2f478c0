"""The `swiftshap` command: runs a subcommand, and turns its failure into one line."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

from swiftshap.cli._arguments import make_parser
from swiftshap.cli._messages import tell

__all__ = ["main"]

_PACKAGES_NEEDED = {
    "explain": ("duckdb", "pyarrow", "tqdm"),
    "report": ("duckdb", "pyarrow", "tqdm", "matplotlib"),
    "demo": (),
}
_FAILED = 1
# What a shell reports for a process that SIGINT or SIGPIPE ended.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit code."""
    try:
        arguments = make_parser().parse_args(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    # As for Ctrl-C, so that an unfinished output is removed.
    earlier_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _check_installed(arguments.command)
        import_module(f"swiftshap.cli.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        tell("interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes stdout once more at exit, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except Exception as error:
        if os.environ.get("SWIFTSHAP_TRACEBACK"):
            raise
        tell(f"error: {_describe(error)}")
        return _FAILED
    finally:
        signal.signal(signal.SIGTERM, earlier_handler)
    return 0


def _check_installed(command: str) -> None:
    if absent := [name for name in _PACKAGES_NEEDED[command] if find_spec(name) is None]:
        raise ValueError(
            f"{command} needs {', '.join(absent)}. Install the extra: pip install 'swiftshap[cli]'"
        )


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.strerror}: {str(error.filename)!r}"
    if isinstance(error, ValueError | OSError):
        return str(error)
    return f"{type(error).__name__}: {error}"
