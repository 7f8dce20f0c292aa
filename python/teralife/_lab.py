"""Identifies patterns, and runs many soups until each repeats."""

import os
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import (
    Engine,
    RuleLike,
    ShapeLike,
    grid_of,
    integer,
    progress_bar,
    rule_of,
    states_of,
    surface_of,
)
from ._patterns import Source, find
from ._universe import Universe


@dataclass(frozen=True)
class Identity:
    """The cycle that a pattern ends in."""

    kind: str
    """One of "still life", "oscillator" and "spaceship", or "empty" if it dies out."""
    name: str | None
    """Its common name, if teralife knows one."""
    apgcode: str | None
    """Catagolue's code. Hexagonal rules and those of more than two states have none."""
    transient: int
    """The generations before the cycle begins."""
    period: int
    dx: int
    """The columns that it moves to the right in one period."""
    dy: int
    """The rows that it moves down in one period."""
    speed: str | None
    """A spaceship's speed, such as "c/4 diagonal"."""
    min_population: int
    max_population: int


def identify(
    cells: ArrayLike | Source, rule: RuleLike | None = None, *, generations: int = 10_000
) -> Identity | None:
    """Runs an array, a universe or whatever `pattern` takes on the plane until its shape repeats.

    The rule is by default the pattern's own, or Life. Returns None if it has not repeated after
    `generations`, or has grown too large. A pattern that throws off a glider never repeats.

    An object across the wrap of a universe's torus, or of the one that a file names, is taken
    whole. An array has no wrap.
    """
    if isinstance(cells, str | os.PathLike):
        found, rule = find(cells, rule)
        array = found.to_array(rule)
        surface = found.default_surface(rule)
    else:
        array = states_of(grid_of(cells), 256)
        is_torus = isinstance(cells, Universe) and cells.surface == "torus"
        surface = surface_of(array.shape if is_torus else "plane")
    if rule is None:
        rule = cells.rule_definition if isinstance(cells, Universe) else "Life"
    fields = _native.identify(array, surface, rule_of(rule), integer("generations", generations))
    return None if fields is None else Identity(**fields)


def soups(
    size: ShapeLike,
    density: float,
    count: int,
    *,
    seed: int = 1,
    rule: RuleLike = "B3/S23",
    surface: Literal["torus", "bounded"] = "torus",
    generations: int = 100_000,
    census: bool = False,
    engine: Engine = "auto",
    threads: int = 0,
    progress: bool = False,
) -> dict[str, NDArray[Any]]:
    """Runs `count` soups, with the seeds from `seed` on, each on its own torus until it repeats.

    `size` is (rows, columns), or the side of a square. With `surface="bounded"` the edges are dead.
    Returns columns for `pandas.DataFrame`:

    - seed: the seed from which `Universe.soup` makes the same soup.
    - transient: the first generation whose cells ever recur.
    - period: the generations after which they do, in the same place.
    - population: the live cells at generation `transient`.

    The last three are floats, and NaN for a soup that has not repeated within `generations`.
    With `census`, a fifth column has a dictionary for each soup: its count of each apgcode.
    After Ctrl-C, the `KeyboardInterrupt` has the first four columns so far as its `partial`.
    """
    count = integer("count", count, 1)
    seed = integer("seed", seed)
    search: dict[str, object] = {
        "surface": surface_of(size, surface),
        "rule": rule_of(rule),
        "density": density,
        "seed": seed,
        "generations": integer("generations", generations, 1),
        "engine": engine,
        "threads": integer("threads", threads),
        "census": bool(census),
    }
    table = np.zeros((3, count))

    def columns(rows: int) -> dict[str, NDArray[Any]]:
        seeds = np.arange(rows, dtype=np.uint64) + np.uint64(seed)
        transient, period, population = table[:, :rows]
        return {"seed": seeds, "transient": transient, "period": period, "population": population}

    try:
        with progress_bar(progress, count, "soups") as report:
            objects = _native.soups(search, table, report)
    except KeyboardInterrupt as stop:
        # No finished soup has the period 0.
        vars(stop)["partial"] = columns(int(np.count_nonzero(table[1])))
        raise
    counts = [{apgcode: number for apgcode, _, number, _ in soup} for soup in objects]
    return columns(count) | ({"census": np.array(counts, object)} if census else {})
