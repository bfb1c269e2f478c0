"""The shape of the loaders' errors: which model, what is wrong, what to do."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from swiftshap._refusal import NotTreeSumError


def damaged(fault: str) -> ValueError:
    """The error for a model that its library would not have written."""
    return ValueError(f"it is damaged or cut short ({fault}). Save or copy the model again.")


def not_fitted() -> ValueError:
    return ValueError("it has not been fitted. Call its fit method first.")


@contextmanager
def naming_faults(source: str) -> Iterator[None]:
    """Put the model's name in front of any ValueError."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"Cannot load {source}: {error}") from error


@contextmanager
def reading_fields() -> Iterator[None]:
    """Report absent and mistyped fields of a document as damage, so readers need not test each."""
    try:
        yield
    except NotTreeSumError:
        raise
    except KeyError as error:
        raise damaged(f"the field {error} is absent") from error
    except (TypeError, AttributeError, IndexError, OverflowError) as error:
        raise damaged(f"a field has the wrong type or size: {error}") from error
    except UnicodeDecodeError as error:
        raise damaged(f"byte {error.start} is not UTF-8 text") from error
    except RecursionError as error:
        raise ValueError(
            "it is nested too deeply to read. If it is a dump of a very deep tree, pass the file "
            "that save_model writes instead."
        ) from error
