"""Compare estimators of Shapley values on general games: `python -m benchmarks.games --help`.

Every game has exact values, from enumeration or a formula. An estimator's error is its squared
distance from them, relative to their squared norm, averaged over seeds. Each estimator gets the
same value function and the same budget. Times are CPU seconds on one thread; overhead is the part
spent outside the value function.

The rule behind "auto" was chosen on the tuning games. The others are held out.
"""
