"""The result of explaining rows. `explanation` is the class; its methods' work is beside it."""

from swiftshap._explanation.cohorts import Cohorts
from swiftshap._explanation.explanation import Explanation
from swiftshap._explanation.indexing import Axis
from swiftshap._explanation.origin import origin_of

__all__ = ["Axis", "Cohorts", "Explanation", "origin_of"]
