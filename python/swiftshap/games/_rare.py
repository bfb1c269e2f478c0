"""An allowance for effects so rare that a sample holds few of them, or none.

In a vote, a small player may tip no sampled order. Its sample variance is then zero, which says
only that its swings are rarer than about 3 in n.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from swiftshap.games._coalitions import Floats

#: This many effects that were not seen make a 95% interval as wide as that rule.
_UNSEEN = 2
_ROUNDING = 1e-12


def variance_of_rare_effects(gains: Sequence[Floats], n_samples: Floats | float) -> Floats:
    """What to add to the variances, (p, k), given each player's sampled gains, (samples, k).

    It falls on the players whose gain is usually the same, and takes the size of an unseen effect
    from their other gains. `n_samples` is the number that each player's mean is worth.
    """
    rounding = _ROUNDING * np.max([np.abs(own).max(axis=0) for own in gains], axis=0)
    deviations = [np.abs(own - np.median(own, axis=0)) for own in gains]
    n_seen = np.array([(own > rounding).sum(axis=0) for own in deviations])
    rarity = np.maximum(1 - 2 * n_seen / np.array([[len(own)] for own in gains]), 0)
    squares = np.array([(own**2).sum(axis=0) for own in deviations])
    typical = (squares * (rarity > 0)).sum(axis=0) / (n_seen * (rarity > 0)).sum(axis=0).clip(1)
    return np.asarray(_UNSEEN * rarity * typical / np.square(n_samples))
