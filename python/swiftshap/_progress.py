"""A progress bar for long runs, shown only to someone who is watching."""

from __future__ import annotations

import sys
import time
from typing import Any

_QUIET_SECONDS = 2.0


class Progress:
    """Counts rows. Nothing is imported or shown until the run has lasted a while."""

    def __init__(self, n_rows: int, silent: bool) -> None:
        self._n_rows = n_rows
        self._done = self._batch = 0
        self._show_at: float | None = None if silent else time.monotonic() + _QUIET_SECONDS
        self._bar: Any = None

    def start_batch(self, n_rows: int) -> None:
        self._done += self._batch
        self._batch = n_rows
        self.report(0.0)

    def report(self, share_of_batch: float) -> None:
        done = self._done + int(share_of_batch * self._batch)
        if self._show_at is not None and time.monotonic() >= self._show_at:
            self._show_at = None
            self._bar = _open_bar(self._n_rows, done) if _is_watched() else None
        if self._bar is not None:
            self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _is_watched() -> bool:
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return is_notebook or (sys.stderr is not None and sys.stderr.isatty())


def _open_bar(n_rows: int, done: int) -> Any:
    try:
        from tqdm import tqdm
    except ImportError:
        print("For a progress bar, install swiftshap's `progress` extra (tqdm).", file=sys.stderr)
        return None
    return tqdm(desc="Explaining", total=n_rows, initial=done, unit=" rows", leave=False)
