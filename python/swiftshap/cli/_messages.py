"""What the command says on standard error."""

from __future__ import annotations

import sys


def tell(message: str) -> None:
    """Print one line. Messages quote files, whose control characters must not reach a terminal."""
    printable = "".join(character if character.isprintable() else " " for character in message)
    print(f"swiftshap: {printable}", file=sys.stderr)
