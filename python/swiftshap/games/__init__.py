"""Shapley values of any cooperative game. Nothing here knows about models."""

from swiftshap.games._bounds import sample_size
from swiftshap.games._estimate import Estimate
from swiftshap.games._exact import banzhaf_values, interaction_values
from swiftshap.games._game import Game
from swiftshap.games._owen import owen_values
from swiftshap.games._shapley import METHODS, shapley_values

__all__ = [
    "METHODS",
    "Estimate",
    "Game",
    "banzhaf_values",
    "interaction_values",
    "owen_values",
    "sample_size",
    "shapley_values",
]
