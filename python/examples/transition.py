"""Finds the update probability at which asynchronous Life freezes.

pip install matplotlib
python transition.py --sizes 1024 2048
"""

import argparse

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import teralife

PROBABILITIES = np.array([0.87, 0.88, 0.887, 0.893, 0.897, 0.9, 0.902])
PUBLISHED = 0.9060


def activity(size: int, probability: float, seed: int, generations: int) -> float:
    """The share of cells that change in a generation, over the second half of a run."""
    universe = teralife.Universe(size)
    universe.soup(0.5, seed=seed)
    universe.set_chance(probability, seed=seed)
    universe.step(generations // 2)
    counts = universe.activity(generations // 2)
    return float(np.mean(counts["births"] + counts["deaths"])) / size**2


def fit(means: NDArray[np.float64]) -> tuple[float, float, float]:
    """The threshold, the exponent and the factor of the power law that fits the means best."""
    thresholds = np.linspace(PROBABILITIES[-1] + 2e-4, 0.93, 1400)
    x, y = np.log(thresholds[:, None] - PROBABILITIES), np.log(means)
    dx, dy = x - x.mean(1, keepdims=True), y - y.mean()
    slopes = (dx * dy).sum(1) / (dx * dx).sum(1)
    best = np.argmin(((dy - slopes[:, None] * dx) ** 2).sum(1))
    return thresholds[best], slopes[best], np.exp(y.mean() - slopes[best] * x[best].mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1024, 2048])
    parser.add_argument("--generations", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=4, help="for each size and probability")
    parser.add_argument("--output", default="transition.png")
    arguments = parser.parse_args()

    figure, random, seed = Figure((7, 4.2), layout="constrained"), np.random.default_rng(1), 0
    axes = figure.subplots()
    for size in arguments.sizes:
        runs = np.zeros((len(PROBABILITIES), arguments.runs))
        for row, column in np.ndindex(runs.shape):
            seed += 1
            runs[row, column] = activity(size, PROBABILITIES[row], seed, arguments.generations)
        means, errors = runs.mean(1), runs.std(1, ddof=1) / np.sqrt(arguments.runs)
        threshold, exponent, factor = fit(means)
        spread = np.std([fit(np.abs(random.normal(means, errors))) for _ in range(500)], axis=0)
        found = f"{threshold:.4f} ± {spread[0]:.4f}, β = {exponent:.3f} ± {spread[1]:.3f}"
        print(f"{size}²: it freezes at {found}")
        label = f"{size}²: {found}"
        points = axes.errorbar(PROBABILITIES, means, errors, fmt="o", ms=3, capsize=3, label=label)
        along = np.linspace(PROBABILITIES[0], threshold, 400)
        axes.plot(along, factor * (threshold - along) ** exponent, lw=1, c=points[0].get_color())
    label = "Blok and Bergersen: 0.9060 ± 0.0004"
    axes.axvspan(PUBLISHED - 4e-4, PUBLISHED + 4e-4, color="0.8", label=label)
    axes.set(xlabel="update probability", ylabel="cells that change in a generation", ylim=0)
    axes.legend(loc="lower left")
    figure.savefig(arguments.output)


if __name__ == "__main__":
    main()
