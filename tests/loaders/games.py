"""A game played with a library's own prediction, on the user's own columns."""

import itertools

import numpy as np
import pandas as pd


def background_game(predict, row, background, players=None):
    """A dict from each frozenset of players to the mean prediction when they take `row`'s values.

    `row` and `background` are pandas frames, and `players` lists each player's column names.
    """
    players = players or [[name] for name in background]
    coalitions = [
        frozenset(members)
        for size in range(len(players) + 1)
        for members in itertools.combinations(range(len(players)), size)
    ]
    # Row 0 of the pool is the explained one, and the others are the background.
    pool, others = pd.concat([row, background]), np.arange(1, len(background) + 1)
    mixed = {
        name: pool[name].array.take(np.concatenate([others * (i not in s) for s in coalitions]))
        for i, names in enumerate(players)
        for name in names
    }
    outputs = predict(pd.DataFrame(mixed).astype(pool.dtypes)[list(background)])
    means = np.reshape(outputs, (len(coalitions), len(background), -1)).mean(axis=1)
    return dict(zip(coalitions, means, strict=True))
