"""Plots how a soup burns down to ash, and the avalanches that single flips then set off.

pip install matplotlib
python ash.py --size 256 --flips 2000
"""

import argparse

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import teralife

# Nearly all ash has a period that divides this.
STRIDE = 30
LONGEST = 6000


def avalanche(ash: NDArray[np.uint8], row: int, column: int) -> tuple[int, int] | None:
    """Flips one cell. Returns the generations until all is still, and the cells that have changed.

    Returns None if that takes too long, as it does when a glider circles the torus.
    """
    universe = teralife.Universe(ash.shape)
    universe[:] = ash
    universe[row, column] = 1 - ash[row, column]
    while universe.generation < LONGEST:
        before = universe.checksum
        universe.step(STRIDE)
        if universe.checksum == before:
            return universe.generation, int(np.count_nonzero(universe.to_array() != ash))
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description="The decay of a soup, and avalanches in its ash.")
    parser.add_argument("--size", type=int, default=256)
    parser.add_argument("--generations", type=int, default=30_000)
    parser.add_argument("--flips", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--output", default="ash.png")
    arguments = parser.parse_args()

    universe = teralife.Universe(arguments.size)
    universe.soup(0.375, seed=arguments.seed)
    density = universe.trace(arguments.generations) / arguments.size**2
    ash = universe.to_array()
    print(f"The ash has the density {density[-1]:.4f}")
    if not np.array_equal(teralife.evolve(ash, STRIDE), ash):
        raise SystemExit("It is still changing: try more --generations or another --seed")

    # A lone cell just dies, so each flip is on or beside a live one.
    random = np.random.default_rng(arguments.seed)
    places = random.choice(np.argwhere(ash), arguments.flips)
    places = (places + random.integers(-1, 2, places.shape)) % arguments.size
    results = [avalanche(ash, row, column) for row, column in places]
    ended = np.array([result for result in results if result is not None]).reshape(-1, 2)
    durations, sizes = ended.T
    print(f"{len(ended)} of {len(results)} avalanches ended within {LONGEST} generations")
    print(f"The largest changed {sizes.max(initial=0)} cells")

    figure = Figure(figsize=(12, 3.6), layout="constrained")
    decay, by_duration, by_size = figure.subplots(1, 3)
    decay.loglog(np.arange(1, len(density) + 1), density)
    decay.set(title="A soup's decay", xlabel="generation", ylabel="density")
    for axes, values, label in [
        (by_duration, durations, "generations"),
        (by_size, sizes, "cells changed"),
    ]:
        steps = np.unique(values[values > 0])
        axes.loglog(steps, [np.mean(values >= step) for step in steps], drawstyle="steps-pre")
        axes.set(title="Avalanches", xlabel=label, ylabel="share with at least so many")
    figure.savefig(arguments.output)


if __name__ == "__main__":
    main()
