"""A cooperative game: its players, and a value function that is asked nothing twice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swiftshap import _checks
from swiftshap.games._coalitions import CoalitionIndex, Coalitions, Floats, decode, encode

#: The table of this many players takes 256 MB for each output.
MAX_EXACT_PLAYERS = 25


class Game:
    """Players, and what each coalition of them is worth.

    A game remembers every worth, across calls too, so `value` must depend on the coalition alone.
    Use a game from one thread at a time.

    Args:
        value: Takes booleans of the shape (batch, p), True for a member, and returns numbers of
            the shape (batch,), or (batch, k) for k outputs.
        players: Their number, or their names, which may be any distinct hashable objects.
        batch_size: The most coalitions in one call of `value`.

    Attributes:
        players: The names; 0, 1, 2, ... if only a number was given.
        n_evaluations: How many coalitions `value` has been asked for.
    """

    def __init__(
        self,
        value: Callable[[Coalitions], ArrayLike],
        players: int | Iterable[Hashable],
        *,
        batch_size: int = 4096,
    ) -> None:
        if not callable(value):
            raise TypeError(
                f"value is a {type(value).__name__}. Pass a function of a batch of coalitions, "
                "or use Game.from_table."
            )
        self._value = value
        self._batch_size = _checks.count(batch_size, "batch_size")
        self.players = _read_players(players)
        self.n_players = len(self.players)
        self.n_evaluations = 0
        self._output_shape: tuple[int, ...] | None = None
        self._index = CoalitionIndex(self.n_players)
        self._worth = np.empty(0)
        self._table: Floats | None = None

    @classmethod
    def from_table(
        cls, table: Mapping[Any, ArrayLike], players: Iterable[Hashable] | None = None
    ) -> Game:
        """A game from each coalition's worth, such as ``{("A",): 10, ("A", "B"): 50, ...}``.

        A key is a tuple or frozenset of players, or one player. The empty coalition is worth 0
        unless it is listed. Players are in order of appearance unless `players` is given.
        """
        if not isinstance(table, Mapping) or not table:
            raise ValueError("table must be a dict from coalitions to their worth, and not empty.")
        keys = [tuple(key) if isinstance(key, tuple | frozenset) else (key,) for key in table]
        listed = dict.fromkeys(player for key in keys for player in key)
        names = _read_players(listed if players is None else players)
        if strangers := [player for player in listed if player not in names]:
            raise ValueError(f"The table mentions {strangers[0]!r}, who is not among players.")
        worth: dict[frozenset[Hashable], ArrayLike] = {}
        for key, entry in zip(keys, table.values(), strict=True):
            if frozenset(key) in worth:
                raise ValueError(f"The table lists the coalition {key} twice.")
            worth[frozenset(key)] = entry
        worth.setdefault(frozenset(), np.zeros(np.shape(next(iter(table.values())))))

        def look_up(coalition: list[bool]) -> Any:
            members = tuple(compress(names, coalition))
            if frozenset(members) not in worth:
                raise ValueError(f"The table lacks the coalition {members}. Add its worth.")
            return worth[frozenset(members)]

        return cls(lambda coalitions: list(map(look_up, coalitions.tolist())), names)

    def __repr__(self) -> str:
        return f"Game of {self.n_players} players, evaluated on {self.n_evaluations} coalitions"

    def __call__(self, coalitions: ArrayLike) -> Floats:
        """The worth of coalitions of the shape (batch, p): (batch[, k])."""
        members = np.asarray(coalitions)
        if members.ndim != 2 or members.shape[1] != self.n_players or members.dtype != np.bool_:
            raise ValueError(
                f"coalitions must be booleans of the shape (batch, {self.n_players}), not "
                f"{members.dtype} of the shape {members.shape}."
            )
        keys = encode(members)
        if self._table is not None:
            return self._table.take(keys.astype(np.intp), axis=0)
        unseen = self._index.unseen(keys)
        finished: list[Floats] = []
        try:
            for start in range(0, len(unseen), self._batch_size):
                finished.append(self._evaluate(members[unseen[start : start + self._batch_size]]))
        finally:  # An interrupted run keeps what it has paid for.
            if finished:
                self._worth = np.concatenate([self._worth] * bool(self._index) + finished)
                self._index.add(keys[unseen[: sum(map(len, finished))]])
        return self._worth[self._index.find(keys)]

    def table(self) -> Floats:
        """Every coalition's worth, (2**p[, k]). Bit i of the position is set if player i is in."""
        if self.n_players > MAX_EXACT_PLAYERS:
            raise ValueError(
                f"Enumerating {self.n_players} players takes 2**{self.n_players} evaluations; the "
                f"limit is {MAX_EXACT_PLAYERS} players. Use a sampling method, or group players."
            )
        if self._table is None:
            self._table = self._tabulate()
            self._table.flags.writeable = False
        return self._table

    def _tabulate(self) -> Floats:
        # The table replaces the index, which would be several times its size.
        size = 2**self.n_players
        output_shape = self(np.zeros((1, self.n_players), np.bool_)).shape[1:]
        table = np.empty((size, *output_shape))
        for start in range(0, size, self._batch_size):
            codes = np.arange(start, min(start + self._batch_size, size))
            numbers = self._index.find(codes.astype(np.uint64))
            table[codes] = self._worth[numbers]
            if len(unknown := codes[numbers < 0]):
                table[unknown] = self._evaluate(decode(unknown, self.n_players))
        return table

    def _evaluate(self, coalitions: Coalitions) -> Floats:
        result = self._value(coalitions.copy())
        self.n_evaluations += len(coalitions)
        worth = _checks.real_numbers(result, "The value function")
        if worth.ndim not in (1, 2) or len(worth) != len(coalitions) or not worth.size:
            raise ValueError(
                f"The value function returned the shape {worth.shape} for {len(coalitions)} "
                "coalitions. Return one number, or one row of numbers, for each."
            )
        if self._output_shape not in (None, worth.shape[1:]):
            raise ValueError(
                f"The value function returned outputs of the shape {worth.shape[1:]} after "
                f"{self._output_shape}. Return the same outputs in every call."
            )
        if not np.isfinite(worth).all():
            culprit = np.argwhere(~np.isfinite(worth))[0, 0]
            members = tuple(compress(self.players, coalitions[culprit]))
            raise ValueError(
                f"The value function returned {worth[culprit]} for the coalition {members}. "
                "Give every coalition a finite worth, the empty one included."
            )
        self._output_shape = worth.shape[1:]
        return worth


def check_game(game: object) -> Game:
    if not isinstance(game, Game):
        raise TypeError(
            f"game is a {type(game).__name__}. Wrap a function in Game(value, players), "
            "or a dict in Game.from_table."
        )
    return game


def _read_players(players: Any) -> tuple[Hashable, ...]:
    if isinstance(players, str) or not isinstance(players, Iterable):
        return tuple(range(_checks.count(players, "players, unless it is a list of names,")))
    names = tuple(players.tolist() if isinstance(players, np.ndarray) else players)
    if not names:
        raise ValueError("players is empty. A game needs at least one player.")
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise ValueError(f"players lists {repeated[0]!r} more than once.")
    return names
