"""Tables and plots of the results."""

import math
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

from benchmarks.games.cases import HELD_OUT, TUNING
from benchmarks.games.contenders import CONTENDERS, OURS, PEERS
from benchmarks.games.measure import Result

#: Smaller errors count as this. They are near the rounding of float32 models, and one such case
#: would dominate a geometric mean.
ERROR_FLOOR = 1e-8

Cells = dict[tuple[str, int], dict[str, Result]]


def tables(results: list[Result]) -> str:
    cells: Cells = defaultdict(dict)
    for result in results:
        cells[result.game, result.budget][result.contender] = result
    return "\n\n".join([_by_game(cells), _by_family(cells), _by_contender(cells)])


def _best_peer(cell: dict[str, Result]) -> Result:
    return min((cell[name] for name in cell if name in PEERS), key=lambda result: result.error)


def _ratio(cell: dict[str, Result], contender: str = "auto") -> float:
    return max(cell[contender].error, ERROR_FLOOR) / max(_best_peer(cell).error, ERROR_FLOOR)


def _markdown(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _by_game(cells: Cells) -> str:
    rows = []
    for (game, budget), cell in cells.items():
        peer, auto = _best_peer(cell), cell["auto"]
        errors = [f"{1e4 * result.error:.3g}" for result in (peer, auto)]
        rows.append([game, str(budget), peer.contender, *errors, f"{_ratio(cell):.2g}"])
    return _markdown(["Game", "Budget", "Best peer", "Its error x 1e4", "auto's", "Ratio"], rows)


def _by_family(cells: Cells) -> str:
    games = list(dict.fromkeys(game for game, _ in cells))
    budgets = sorted({budget for _, budget in cells})
    sets: dict[str, list[str]] = defaultdict(list)
    for game in games:
        sets[game.partition("-")[0]].append(game)
    for name, members in (("tuning", TUNING), ("held out", HELD_OUT), ("all", games)):
        sets[name] = [game for game in games if game in members]
    rows = []
    for name, chosen in sets.items():
        if chosen:
            columns = [[_ratio(cells[game, budget]) for game in chosen] for budget in budgets]
            columns.append([ratio for column in columns for ratio in column])
            rows.append([name, *(f"{geometric_mean(column):.2f}" for column in columns)])
    return _markdown(["auto's error / best peer's", *map(str, budgets), "All budgets"], rows)


def _by_contender(cells: Cells) -> str:
    budgets = sorted({budget for _, budget in cells})
    rows = []
    for name in CONTENDERS:
        if not (entered := [cell for cell in cells.values() if name in cell]):
            continue
        ratio = geometric_mean(_ratio(cell, name) for cell in entered)
        rows.append([name, str(len(entered)), f"{ratio:.3g}"])
        for budget in budgets:
            times = [cell[name].overhead for cell in entered if cell[name].budget == budget]
            rows[-1].append(f"{1e3 * sum(times) / len(times):.1f}" if times else "")
    overheads = [f"Overhead at {budget}, ms" for budget in budgets]
    return _markdown(["Estimator", "Cases", "Error / best peer's", *overheads], rows)


def plot(results: list[Result], measure: str, path: Path) -> None:
    """Error against `measure`, "evaluations" or "seconds", with a panel for each game."""
    from matplotlib import colormaps
    from matplotlib.figure import Figure

    games = list(dict.fromkeys(result.game for result in results))
    n_columns = min(len(games), 4)
    n_rows = math.ceil(len(games) / n_columns)
    figure = Figure(figsize=(3.6 * n_columns + 3, max(3 * n_rows, 6)), layout="constrained")
    handles = {}
    for position, game in enumerate(games, start=1):
        axes = figure.add_subplot(n_rows, n_columns, position, xscale="log", yscale="log")
        axes.set(title=game, xlabel=measure, ylabel="relative squared error")
        axes.minorticks_off()
        for number, name in enumerate(CONTENDERS):
            line = [result for result in results if (result.game, result.contender) == (game, name)]
            (handles[name],) = axes.plot(
                [getattr(result, measure) for result in line],
                [result.error for result in line],
                ".-" if name in OURS else ".--",
                color="black" if name == "auto" else colormaps["tab20"](number % 20),
                linewidth=2.5 if name == "auto" else 1,
            )
    figure.legend(handles.values(), handles.keys(), loc="outside right upper", fontsize="small")
    figure.savefig(path, dpi=110)
