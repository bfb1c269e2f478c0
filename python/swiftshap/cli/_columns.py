"""Finds the model's features, and the columns that options name, in a file's header."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from swiftshap._data.matching import list_some, stored_spellings
from swiftshap._schema import Labels, Schema
from swiftshap.cli._cells import is_number
from swiftshap.cli._layout import loosened
from swiftshap.cli._messages import tell
from swiftshap.cli._reading import TableFile


class Column(NamedTuple):
    position: int
    name: str


class Header:
    """The column names of one file, as one model sees them."""

    def __init__(self, file: TableFile, schema: Schema) -> None:
        self._file, self._schema = file, schema
        width = file.head.num_columns
        if file.names is not None:
            self._names = tuple(file.names)
        elif schema.names is not None and len(schema.names) == width:
            self._names = schema.names
        else:
            self._names = tuple(f"Feature {position}" for position in range(width))
        self._spellings = stored_spellings(schema, self._names)

    def find(self, option: str, values: Sequence[str]) -> list[Column]:
        """The columns that an option names. A comma separates names, unless it is part of one."""
        names = [
            name
            for value in values
            for name in ([value] if value in self._names else value.split(","))
        ]
        found = self._locate(names)
        if absent := [name for name in names if name not in found]:
            raise self._misfit(f"has no column {list_some(absent)}, which {option} names")
        return [Column(place, self._names[place]) for place in dict.fromkeys(found.values())]

    def features(self, others: Sequence[Column]) -> list[Column]:
        """The column of each feature, in the model's order. `others` have another use."""
        wanted = self._schema.names
        if wanted is None or self._file.names is None:
            return self._by_position({column.position for column in others})
        found = self._locate(wanted)
        if absent := [name for name in wanted if name not in found]:
            raise self._misfit(
                f"lacks {len(absent)} of the model's {len(wanted)} features ({list_some(absent)})"
            )
        # "a b" stays so although LightGBM stored "a_b"; " AGE" becomes the model's "age".
        return [
            Column(place, self._names[place] if self._spellings[place] == name else name)
            for name, place in found.items()
        ]

    def place_labels(self, features: Sequence[Column], named: Sequence[Column]) -> Schema:
        """The schema with each list of labels tied to a feature, where the model left that open."""
        schema, label_lists = self._schema, self._schema.unplaced_labels
        if not label_lists:
            return schema
        if named:
            positions = {column.position for column in named}
            owners = [i for i, column in enumerate(features) if column.position in positions]
        else:
            owners = [
                feature
                for feature, labels in zip(sorted(schema.categorical), label_lists, strict=False)
                if self._holds_words(features[feature], labels)
            ]
        if len(owners) != len(label_lists):
            likely = [features[feature].name for feature in sorted(schema.categorical)]
            raise ValueError(
                f"The model was trained with {len(label_lists)} category-typed columns, and does "
                "not record which. Name them all with --categories. It splits by category on: "
                f"{list_some(likely) or 'none'}."
            )
        return replace(
            schema, labels=dict(zip(owners, label_lists, strict=True)), unplaced_labels=()
        )

    def _holds_words(self, column: Column, labels: Labels) -> bool:
        """Whether the column has one of the labels that no numeric column could have."""
        words = {label for label in labels if isinstance(label, str) and not is_number(label)}
        return not words.isdisjoint(self._file.head.column(column.position).to_pylist())

    def _locate(self, names: Sequence[str]) -> dict[str, int]:
        """The position of each name that the header has: exactly, or else loosely."""
        keys = stored_spellings(self._schema, tuple(names))
        wanted = set(keys)
        exact, loose = defaultdict(list), defaultdict(list)
        for place, spelling in enumerate(self._spellings):
            if spelling in wanted:
                exact[spelling].append(place)
            else:
                loose[self._loosen(self._names[place])].append(place)
        found, claimed_by = {}, dict[int, str]()
        for name, key in zip(names, keys, strict=True):
            places = exact.get(key) or loose.get(self._loosen(name), [])
            if len(places) > 1:
                rivals = list_some([self._names[place] for place in places])
                raise ValueError(
                    f"{self._file} has several columns that could be {name!r}: {rivals}. "
                    "Rename or drop all but one."
                )
            for place in places:
                if (rival := claimed_by.setdefault(place, name)) != name:
                    raise ValueError(
                        f"Column {self._names[place]!r} of {self._file} could be {rival!r} or "
                        f"{name!r}. Spell it exactly."
                    )
                found[name] = place
        return found

    def _loosen(self, name: str) -> str:
        return loosened(self._schema, name)

    def _by_position(self, taken: set[int]) -> list[Column]:
        columns = [Column(*each) for each in enumerate(self._names)]
        n_features = self._schema.n_features
        if len(columns) > n_features:
            columns = [column for column in columns if column.position not in taken]
        if len(columns) != n_features:
            raise self._misfit(
                f"has {len(columns)} columns for the model's {n_features} features, and they can "
                "be matched only by position. Name any other columns with --keep"
            )
        if both := [column.name for column in columns if column.position in taken]:
            tell(f"note: {list_some(both)} is also explained as a feature, by its position")
        names = [column.name for column in columns]
        is_numbered = names == [str(position) for position in range(n_features)]
        if self._file.is_csv and not is_numbered and 2 * sum(map(is_number, names)) >= n_features:
            raise ValueError(
                f"The first row of {self._file} looks like data ({list_some(names)}). "
                "If the file has no header, pass --no-header."
            )
        return columns

    def _misfit(self, fault: str) -> ValueError:
        message = f"{self._file} {fault}. Its header was read as {list_some(self._names)}."
        if self._file.is_csv and any(map(is_number, self._names)):
            message += " If the file has no header, pass --no-header."
        elif self._file.is_csv and len(self._names) == 1:
            message += " If that is several names, pass --delimiter."
        return ValueError(message)
