"""Who shares the credit: single features, and groups of them that act as one."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._data import GroupedData, Rows
from swiftshap._data.matching import list_some, stored_spellings
from swiftshap._schema import Schema, Sources

Column = str | int
Groups = Mapping[str, Column | Iterable[Column]]

_LAYOUTS_KEPT = 64


@dataclass(frozen=True, slots=True)
class _Layout:
    """The groups and single features of one input, in the order of their first columns."""

    positions: NDArray[np.int32]
    names: tuple[str, ...]
    columns: list[list[int]]


class Players:
    """Ties players to the model's features, and to their places in each result.

    Attributes:
        count: The number of players.
        of_feature: The player of each feature that the trees read; None if each is its own.
        shared: For a feature that comes from several players' columns, the engine gets a further
            player, whose credit is theirs to share. These come last, and this lists the sharers.
    """

    def __init__(
        self, schema: Schema, names: tuple[str, ...] | None, groups: Groups | None
    ) -> None:
        self._names = names
        self._layouts: dict[tuple[str, ...] | None, _Layout] = {}
        self._has_groups = groups is not None
        self.count = schema.n_features
        self.of_feature: NDArray[np.int32] | None = None
        self.shared: list[tuple[int, ...]] = []
        if groups is not None:
            self._join_columns(_resolve_groups(groups, schema, names), schema.n_features)
        if schema.derivations:
            self._follow_sources(schema.sources)

    def _join_columns(self, members: dict[str, list[int]], n_columns: int) -> None:
        self._group_names = list(members)
        grouped = {feature for features in members.values() for feature in features}
        singles = [[feature] for feature in range(n_columns) if feature not in grouped]
        self._features = [*members.values(), *singles]
        self.count = len(self._features)
        self.of_feature = np.empty(n_columns, np.int32)
        for player, features in enumerate(self._features):
            self.of_feature[features] = player

    def _follow_sources(self, sources: Sources) -> None:
        """Go from the player of each column to the player of each derived feature."""
        of_column = range(self.count) if self.of_feature is None else self.of_feature.tolist()
        owners = [tuple(sorted({of_column[column] for column in each})) for each in sources]
        self.shared = sorted({players for players in owners if len(players) > 1})
        further = {players: player for player, players in enumerate(self.shared, self.count)}
        self.of_feature = np.array([further.get(each, each[0]) for each in owners], np.int32)
        self.count += len(self.shared)

    def positions(self, rows: Rows) -> NDArray[np.int32] | None:
        """Each player's place in a result; None if they are in order."""
        places = self._layout(rows).positions if self._has_groups else rows.order
        if places is None or not self.shared:
            return places
        return np.concatenate((places, np.arange(len(places), self.count, dtype=np.int32)))

    def names(self, rows: Rows) -> tuple[str, ...] | None:
        """In the order of a result."""
        return self._layout(rows).names if self._has_groups else rows.names or self._names

    def data(self, rows: Rows) -> Any:
        if not self._has_groups:
            return rows.data
        return GroupedData(rows.data, self._layout(rows).columns)

    def find_pairs(self, pairs: Iterable[Sequence[Column]], rows: Rows) -> NDArray[np.int32]:
        """The places in a result of pairs of names or places, shape (pairs, 2)."""
        lookup = _Lookup(self.names(rows), self.count - len(self.shared), "pairs")
        found = []
        for pair in pairs:
            if isinstance(pair, str) or not isinstance(pair, Iterable) or len(pair) != 2:
                raise ValueError(f"pairs must be a list of pairs of features, but holds {pair!r}.")
            found.append([lookup.find(feature) for feature in pair])
        return np.array(found, np.int32).reshape(-1, 2)

    def _layout(self, rows: Rows) -> _Layout:
        if (layout := self._layouts.get(rows.names)) is None:
            if len(self._layouts) >= _LAYOUTS_KEPT:
                self._layouts.clear()
            layout = self._layouts[rows.names] = self._lay_out(rows)
        return layout

    def _lay_out(self, rows: Rows) -> _Layout:
        columns = self._features
        if rows.order is not None:
            columns = [sorted(rows.order[features].tolist()) for features in columns]
        known = rows.names or self._names
        singles = [column for (column,) in columns[len(self._group_names) :]]
        single_names = [known[column] if known else f"Feature {column}" for column in singles]
        if clashes := sorted(set(self._group_names) & set(single_names)):
            raise ValueError(
                f"groups uses names that also belong to columns outside any group: "
                f"{list_some(clashes)}. Rename those groups."
            )
        names = self._group_names + single_names
        order = sorted(range(len(columns)), key=lambda player: columns[player][0])
        return _Layout(
            np.argsort(order).astype(np.int32),
            tuple(names[player] for player in order),
            [columns[player] for player in order],
        )


class _Lookup:
    """Finds features by name or position."""

    def __init__(self, names: Sequence[str] | None, count: int, argument: str) -> None:
        self._names, self._count, self._argument = names, count, argument
        self.positions = {name: position for position, name in enumerate(names or ())}

    def find(self, feature: Any) -> int:
        if isinstance(feature, str):
            if feature in self.positions:
                return self.positions[feature]
            advice = (
                f"The names are {list_some(self._names)}."
                if self._names
                else "The features have no names: use positions, or pass feature_names."
            )
            raise ValueError(f"{self._argument} names the unknown feature {feature!r}. {advice}")
        if isinstance(feature, bool) or not hasattr(feature, "__index__"):
            raise TypeError(f"{self._argument} must hold names or positions, not {feature!r}.")
        if not -self._count <= (position := operator.index(feature)) < self._count:
            raise ValueError(
                f"{self._argument} has the position {position}, "
                f"but there are {self._count} features."
            )
        if self.positions.get(str(position), position) != position:
            raise ValueError(
                f"{self._argument} holds {position}, which is a position and also the name of "
                f'another feature. Write names as text, such as "{position}".'
            )
        return position % self._count


def _resolve_groups(
    groups: Groups, schema: Schema, names: tuple[str, ...] | None
) -> dict[str, list[int]]:
    if not isinstance(groups, Mapping):
        raise TypeError(
            f"groups is a {type(groups).__name__}. "
            "Pass a dict from each group's name to its columns."
        )
    lookup = _Lookup(names, schema.n_features, "groups")
    model_features = {name: feature for feature, name in enumerate(schema.names or ())}

    def find(column: Any) -> int:
        if isinstance(column, str) and column not in lookup.positions:
            (stored,) = stored_spellings(schema, (column,))
            if stored in model_features:
                return model_features[stored]
        return lookup.find(column)

    owners: dict[int, str] = {}
    members = {}
    for name, columns in groups.items():
        listed = (
            [columns] if isinstance(columns, str) or not isinstance(columns, Iterable) else columns
        )
        members[str(name)] = features = sorted(set(map(find, listed)))
        if not features:
            raise ValueError(f"The group {name!r} has no columns.")
        for feature in features:
            if owners.setdefault(feature, name) != name:
                raise ValueError(
                    f"Column {names[feature] if names else feature!r} is in the groups "
                    f"{owners[feature]!r} and {name!r}. A column can be in only one."
                )
    return members
