"""Peak resident memory of a stretch of code, native allocations included."""

import ctypes
import platform
from pathlib import Path
from typing import Self

_PROCESS = Path("/proc/self")
_RESET_PEAK = "5"


class PeakMemory:
    """Sets `added_bytes` to the peak beyond what the process held on entry (Linux only)."""

    added_bytes: int | None = None

    def __enter__(self) -> Self:
        self._measurable = platform.libc_ver()[0] == "glibc" and _PROCESS.exists()
        if self._measurable:
            # Freed pages that the allocator kept would be reused unseen.
            ctypes.CDLL(None).malloc_trim(0)
            (_PROCESS / "clear_refs").write_text(_RESET_PEAK)
            self._held = _status_bytes("VmRSS")
        return self

    def __exit__(self, *exception: object) -> None:
        if self._measurable:
            self.added_bytes = max(0, _status_bytes("VmHWM") - self._held)


def _status_bytes(field: str) -> int:
    fields = dict(line.split(":", 1) for line in (_PROCESS / "status").read_text().splitlines())
    return 1024 * int(fields[field].split()[0])
