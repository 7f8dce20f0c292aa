"""Identifies patterns, and runs many soups until each repeats."""

import os
from dataclasses import dataclass, field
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
    """What a pattern ends as."""

    kind: str
    """One of "still life", "oscillator", "spaceship" and "empty"; "methuselah" or "separate
    objects" if it comes apart; "gun", "puffer", "rake" or "linear growth" if it grows."""
    name: str | None
    """Its common name, if teralife knows one."""
    apgcode: str | None
    """Catagolue's code. Only a still life, an oscillator or a spaceship has one."""
    transient: int
    """The generations before the cycle begins, which are a methuselah's lifespan."""
    period: int
    dx: int
    """The columns that it moves to the right in one period."""
    dy: int
    """The rows that it moves down in one period."""
    speed: str | None
    """Its speed if it moves, such as "c/4 diagonal"."""
    min_population: int
    max_population: int
    growth: int = 0
    """The cells that it gains in one period."""
    census: dict[str, int] = field(default_factory=dict, hash=False)
    """The count of each apgcode that it settles into, unless it repeats from the start."""


def identify(
    cells: ArrayLike | Source, rule: RuleLike | None = None, *, generations: int = 10_000
) -> Identity | None:
    """Runs an array, a universe or whatever `pattern` takes on the plane until its end is known.

    The rule is by default the pattern's own, or Life. Returns None if it has neither settled nor
    grown steadily after `generations`, or has grown too large.

    An object across the wrap of a universe's torus, or of the one that a file names, is taken
    whole. An array has no wrap.
    """
    generations = integer("generations", generations)
    if isinstance(cells, str | os.PathLike):
        fields = _native.identify_pattern(*find(cells, rule), generations)
    else:
        array = states_of(grid_of(cells), 256)
        is_torus = isinstance(cells, Universe) and cells.surface == "torus"
        surface = surface_of(array.shape if is_torus else "plane")
        if rule is None:
            rule = cells.rule_definition if isinstance(cells, Universe) else "Life"
        fields = _native.identify(array, surface, rule_of(rule), generations)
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
