"""Times `evolve` beside other ways to run Life in Python, and checks that all agree.

`cargo xtask acceptance python` runs it. The sides take turns, and conversion is included.
"""

import statistics
import time
import timeit
from collections.abc import Callable
from functools import partial

import cellpylib
import jax
import numpy as np
from cax.cs.life import Life
from flax import nnx
from numpy.typing import NDArray
from scipy import ndimage

import teralife

Cells = NDArray[np.uint8]
Way = Callable[[Cells, int], Cells]


def with_roll(cells: Cells, generations: int) -> Cells:
    """The fastest usual form: sums of columns first, all in bytes."""
    for _ in range(generations):
        columns = cells + np.roll(cells, 1, 0) + np.roll(cells, -1, 0)
        around = columns + np.roll(columns, 1, 1) + np.roll(columns, -1, 1) - cells
        cells = ((around | cells) == 3).view(np.uint8)
    return cells


def with_scipy(cells: Cells, generations: int) -> Cells:
    weights = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)
    for _ in range(generations):
        cells = ((ndimage.convolve(cells, weights, mode="wrap") | cells) == 3).view(np.uint8)
    return cells


def with_cellpylib(cells: Cells, generations: int) -> Cells:
    rule = cellpylib.game_of_life_rule
    history = cellpylib.evolve2d(cells[None], generations + 1, rule, memoize="recursive")
    return np.asarray(history[-1], np.uint8)


def with_cax(cells: Cells, generations: int) -> Cells:
    birth, survival = Life.birth_survival_from_string("B3/S23")
    life = Life(birth=birth, survival=survival, rngs=nnx.Rngs(0))
    state = life(jax.numpy.asarray(cells[..., None], "float32"), num_steps=generations)
    return np.asarray(state[..., 0], np.uint8)


def with_teralife(cells: Cells, generations: int) -> Cells:
    return teralife.evolve(cells, generations, engine="cpu")


def with_defaults(cells: Cells, generations: int) -> Cells:
    return teralife.evolve(cells, generations)


def soup(side: int) -> Cells:
    return np.random.default_rng(1).integers(0, 2, (side, side), np.uint8)


def seconds(way: Way, cells: Cells, generations: int, calls: int = 1) -> float:
    began = time.perf_counter()
    for _ in range(calls):
        result = way(cells, generations)
    taken = time.perf_counter() - began
    assert np.array_equal(result, with_teralife(cells, generations)), way.__name__
    return taken / calls


def batched(boards: Cells, generations: int) -> Cells:
    for _ in range(generations):
        columns = boards + np.roll(boards, 1, -2) + np.roll(boards, -1, -2)
        around = columns + np.roll(columns, 1, -1) + np.roll(columns, -1, -1) - boards
        boards = ((around | boards) == 3).view(np.uint8)
    return boards


def asynchronous(cells: Cells, generations: int) -> Cells:
    random = np.random.default_rng(1)
    for _ in range(generations):
        updates = random.random(cells.shape, np.float32) < 0.9
        cells = cells ^ ((batched(cells, 1) ^ cells) & updates)
    return cells


def compare(name: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    """Prints the medians of five turns."""
    turns = [[timeit.timeit(work, number=1) for work in (ours, theirs)] for _ in range(5)]
    one, other = np.median(turns, axis=0)
    print(f"{name}: {one * 1e3:.1f} ms, and {other * 1e3:.1f} ms, or {other / one:.1f} times")


def research() -> None:
    boards, cells = np.random.default_rng(1).integers(0, 2, (10_000, 32, 32), np.uint8), soup(4096)
    assert np.array_equal(teralife.evolve(boards, 10), batched(boards, 10))
    for count in (100, 1):
        ours, theirs = partial(teralife.evolve, boards, count), partial(batched, boards, count)
        compare(f"{count} generations of 10,000 boards of 32², against numpy", ours, theirs)
    ours = partial(teralife.evolve, cells, 100, update_probability=0.9, seed=1)
    theirs = partial(asynchronous, cells, 100)
    compare("100 asynchronous generations of 4096², against numpy", ours, theirs)
    one, other = teralife.Universe(8192, engine="cpu"), teralife.Universe(8192, engine="cpu")
    one.soup(0.5, seed=1)
    other.soup(0.5, seed=2)
    distance = partial(one.distance, other)
    compare("The distance at 8192², against 10 generations", distance, partial(one.step, 10))


def main() -> None:
    research()
    # The slower ones do the same work in each generation, so a shorter run is scaled up.
    ways: list[tuple[Way, int, int]] = [
        (with_teralife, 4096, 1000),
        (with_roll, 4096, 1000),
        (with_scipy, 4096, 20),
        (with_cax, 4096, 10),
        (with_cellpylib, 256, 10),
    ]
    turns: dict[Way, list[float]] = {way: [] for way, _, _ in ways}
    for _ in range(3):
        for way, side, generations in ways:
            scale = (4096 / side) ** 2 * 1000 / generations
            turns[way].append(scale * seconds(way, soup(side), generations))
    large = {way: statistics.median(times) for way, times in turns.items()}
    print("1000 generations of 4096²")
    for way, side, generations in ways:
        times = large[way] / large[with_teralife]
        print(
            f"{way.__name__:15} {large[way]:9.3f} s {times:7.0f} times ({generations} of {side}²)"
        )

    pairs = [
        [seconds(way, soup(64), 1, 500) for way in (with_defaults, with_roll)] for _ in range(9)
    ]
    ours, theirs = np.median(pairs, axis=0)
    print(f"One generation of 64²: {ours * 1e6:.1f} µs, and {theirs * 1e6:.1f} µs with numpy.roll")
    assert min(large[with_roll], large[with_scipy]) >= 100 * large[with_teralife]
    assert ours <= theirs


if __name__ == "__main__":
    main()
