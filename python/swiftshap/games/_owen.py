"""Owen values: Shapley values over the orders that keep every group together."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from swiftshap import _checks
from swiftshap.games._coalitions import Coalitions, Floats, decode, random_ranks
from swiftshap.games._estimate import Estimate
from swiftshap.games._exact import predecessor_probabilities, shapley_from_table
from swiftshap.games._game import Game, check_game
from swiftshap.games._orders import AntitheticSampler, Ranks
from swiftshap.games._run import Goal, sample

#: Beyond this many evaluations the tables of enumeration grow too large, whatever the budget.
_MAX_ENUMERATED = 2**22


@dataclass
class _Node:
    """A player, or a group. One without children is a leaf, and gets a value."""

    name: Hashable
    players: list[int]
    children: list[_Node] = field(default_factory=list)

    def walk(self) -> Iterator[_Node]:
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self) -> list[_Node]:
        return [node for node in self.walk() if not node.children]


def owen_values(
    game: Game,
    groups: Mapping[Hashable, Any],
    *,
    opened: Iterable[Hashable] | None = None,
    budget: int | None = None,
    tolerance: float | None = None,
    seed: int = 0,
) -> Estimate:
    """Values for players in nested groups. The members of a group share that group's value.

    They are exact if the budget allows, and otherwise come from antithetic orders. The other
    arguments are as in `shapley_values`.

    Args:
        groups: Maps each group's name to a list of its members. A member is a player, or a dict
            of further groups. Players in no group stand alone.
        opened: The groups to look into, along with those that enclose them; by default, all. A
            group that stays closed gets one value, under its own name.

    Returns:
        One value per player or closed group, in the order of their first players.
    """
    goal = Goal(budget, tolerance)
    rng = np.random.default_rng(_checks.count(seed, "seed", least=0))
    root = _read_groups(check_game(game), groups, opened)
    leaves = sorted(root.leaves(), key=lambda leaf: min(leaf.players))
    leaf_of_player = np.empty(game.n_players, np.intp)
    for number, leaf in enumerate(leaves):
        leaf_of_player[leaf.players] = number
    names = tuple(leaf.name for leaf in leaves)

    sampler = _GroupedOrders(root, leaf_of_player, rng)
    cost = 2 + _enumeration_cost(root)
    affordable = min(goal.first_round(sampler.least_evaluations + 2), _MAX_ENUMERATED)
    if cost > affordable:
        if cost <= sampler.least_evaluations + 2:
            raise ValueError(f"A budget of {budget} is too small: these groups need {cost}.")
        exact_cost = cost if cost <= _MAX_ENUMERATED else math.inf
        estimate = sample(
            lambda c: game(c[:, leaf_of_player]), names, "antithetic", sampler, goal, exact_cost
        )
        if estimate is not None:
            return estimate
    nobody = np.zeros((1, game.n_players), np.bool_)
    found = {leaf.name: v for leaf, v in _split(game, root, nobody, np.ones(1))}
    return Estimate(np.array([found[name] for name in names]), None, cost, names, "exact")


def _enumeration_cost(node: _Node) -> int:
    """The coalitions that hold some but not all of the node, for one state of the outsiders."""
    if not node.children:
        return 0
    n = len(node.children)
    return int(2**n - 2 + 2 ** (n - 1) * sum(map(_enumeration_cost, node.children)))


def _split(
    game: Game, node: _Node, outsiders: Coalitions, chances: Floats
) -> Iterator[tuple[_Node, Floats]]:
    """The values of a node's leaves, given each set of outsiders that may precede the node."""
    n = len(node.children)
    subsets = decode(np.arange(2**n), n)
    insiders = np.zeros((2**n, game.n_players), np.bool_)
    for position, child in enumerate(node.children):
        insiders[:, child.players] = subsets[:, position, None]
    coalitions = outsiders[:, None] | insiders
    worth = game(coalitions.reshape(-1, game.n_players))
    table = np.tensordot(chances, worth.reshape(len(chances), 2**n, *worth.shape[1:]), 1)
    for position, value in enumerate(shapley_from_table(table)):
        child = node.children[position]
        if child.children:
            before = coalitions[:, ~subsets[:, position]].reshape(-1, game.n_players)
            odds = np.outer(chances, predecessor_probabilities(n)).ravel()
            yield from _split(game, child, before, odds)
        else:
            yield child, value


class _GroupedOrders(AntitheticSampler):
    """Orders of the leaves that keep groups together. Their reverses do too."""

    def __init__(self, root: _Node, leaf_of_player: Any, rng: np.random.Generator) -> None:
        super().__init__(len(root.leaves()), rng)
        self._root, self._leaf_of_player = root, leaf_of_player

    def _draw_forward(self, n_units: int) -> Ranks:
        ranks = np.zeros((n_units, 1, self.n_players), np.int32)
        for node in self._root.walk():
            if not node.children:
                continue
            members = [np.unique(self._leaf_of_player[child.players]) for child in node.children]
            orders = random_ranks(self._rng, n_units, len(members))
            lengths = np.array(list(map(len, members)))[orders]
            starts = np.empty_like(orders)
            np.put_along_axis(starts, orders, lengths.cumsum(axis=1) - lengths, axis=1)
            for position, leaves in enumerate(members):
                ranks[:, 0, leaves] += starts[:, position, None]
        return ranks


def _read_groups(game: Game, groups: Any, opened: Iterable[Hashable] | None) -> _Node:
    if not isinstance(groups, Mapping):
        raise TypeError(
            f"groups is a {type(groups).__name__}. Pass a dict from groups' names to their members."
        )
    ungrouped = {player: position for position, player in enumerate(game.players)}

    def read(member: Any) -> list[_Node]:
        if isinstance(member, Mapping):
            return [group(name, members) for name, members in member.items()]
        if isinstance(member, Hashable) and member in ungrouped:
            return [_Node(member, [ungrouped.pop(member)])]
        fault = "more than once" if member in game.players else "but it is not a player"
        raise ValueError(f"groups lists {member!r} {fault}.")

    def group(name: Hashable, members: Any) -> _Node:
        is_list = isinstance(members, Iterable) and not isinstance(members, str | Mapping)
        children = [node for member in (members if is_list else [members]) for node in read(member)]
        if not children:
            raise ValueError(f"The group {name!r} has no members.")
        return _Node(name, [player for child in children for player in child.players], children)

    top = read(groups)
    top += [_Node(player, [position]) for player, position in ungrouped.items()]
    names = Counter(node.name for tree in top for node in tree.walk())
    if repeated := [name for name, times in names.items() if times > 1]:
        raise ValueError(f"{repeated[0]!r} names more than one group or player. Rename the group.")
    if opened is not None:
        wanted: set[Hashable] = {opened} if isinstance(opened, str) else set(opened)
        known = {node.name for tree in top for node in tree.walk() if node.children}
        if unknown := wanted - known:
            raise ValueError(f"opened lists {unknown.pop()!r}, which is not a group.")
        for tree in top:
            _close_unless(wanted, tree)
    return _Node(None, list(range(game.n_players)), top)


def _close_unless(wanted: set[Hashable], node: _Node) -> None:
    if any(inner.name in wanted for inner in node.walk()):
        for child in node.children:
            _close_unless(wanted, child)
    else:
        node.children = []
