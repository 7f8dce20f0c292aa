"""Steps arrays, one board or a batch of them."""

import math
import os
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import (
    Engine,
    RuleLike,
    array_of,
    chance_of,
    checked_states,
    integer,
    progress_bar,
    rule_of,
    surface_of,
)
from ._universe import Universe

Boundary: TypeAlias = Literal["wrap", "dead"]
Rules: TypeAlias = RuleLike | Sequence[RuleLike]


def _rules_of(rule: Rules, batch: tuple[int, ...]) -> tuple[list[str], list[int]]:
    """Returns the different rules, and which of them each board has, or all have."""
    if isinstance(rule, str | os.PathLike):
        return [rule_of(rule)], [0]
    given = np.asarray(rule)
    is_table = given.dtype.kind in "biuf"
    if is_table and (given.size == 512 or given.shape[-1:] != (512,)):
        return [rule_of(given)], [0]
    shape = given.shape[:-1] if is_table else given.shape
    each = given.reshape(-1, 512) if is_table else given.ravel()
    indices: dict[str, int] = {}
    choices = np.reshape([indices.setdefault(rule_of(one), len(indices)) for one in each], shape)
    try:
        return list(indices), np.broadcast_to(choices, batch).ravel().tolist()
    except ValueError:
        raise ValueError(f"rules of the shape {shape} do not suit a batch of {batch}") from None


def _prepare(
    array: ArrayLike, rule: Rules, boundary: Boundary, chance: tuple[float, float, int | None]
) -> tuple[NDArray[Any], _native.Boards]:
    if isinstance(array, Universe):
        raise TypeError("a universe has its own rule and surface: use its copy() and step()")
    cells = array_of(array)
    if cells.ndim < 2:
        raise ValueError(f"cells must have rows and columns, not the shape {cells.shape}")
    if boundary not in ("wrap", "dead"):
        raise ValueError(f'the boundary is "wrap" or "dead", not {boundary!r}')
    if 0 in cells.shape[-2:]:
        raise ValueError(f"each side of a board has at least one cell, unlike {cells.shape[-2:]}")
    batch = cells.shape[:-2]
    surface = surface_of(cells.shape[-2:], "torus" if boundary == "wrap" else "bounded")
    drawn = None if chance[:2] == (1, 0) else chance_of(*chance)
    return cells, _native.Boards(surface, math.prod(batch), *_rules_of(rule, batch), drawn)


def _run(
    cells: NDArray[Any],
    boards: _native.Boards,
    steps: tuple[int | None, int],
    out: NDArray[Any] | None,
    engine: Engine,
    threads: int,
    progress: bool,
) -> NDArray[Any]:
    """`steps` are the frames after the first, or None for the last alone, and their distance."""
    later, every = steps
    shape = cells.shape if later is None else (later + 1, *cells.shape)
    if out is not None and not (isinstance(out, np.ndarray) and out.flags.writeable):
        raise TypeError("out must be a numpy array that can be written to")
    if out is not None and (out.shape != shape or out.dtype.kind not in "biuf"):
        raise ValueError(f"out must hold numbers in the shape {shape}, not {out.shape} {out.dtype}")
    if out is not None and out.dtype.kind in "bi":
        highest = 1 if out.dtype.kind == "b" else np.iinfo(out.dtype).max
        if highest < boards.states - 1:
            raise ValueError(f"out cannot hold {boards.states} states as {out.dtype}")
    # Ctrl-C must not leave the caller's own cells half advanced.
    is_direct = out is not None and out.dtype == np.uint8 and out.flags.c_contiguous
    if out is not None and is_direct and not np.may_share_memory(out, cells):
        result = out
    else:
        boards.check_memory(min(1 + (later or 0), 2**64 - 1))
        result = np.empty(shape, np.uint8)
    start = result if later is None else result[0]
    np.copyto(start, checked_states(cells, boards.states), casting="unsafe")
    with progress_bar(progress, every * (1 if later is None else later), "generations") as report:
        boards.run(result, steps, engine, integer("threads", threads), report)
    if out is None or out is result:
        return result
    np.copyto(out, result, casting="unsafe")
    return out


def evolve(
    array: ArrayLike,
    generations: int = 1,
    rule: Rules = "B3/S23",
    *,
    boundary: Boundary = "wrap",
    update_probability: float = 1.0,
    noise: float = 0.0,
    seed: int | None = None,
    out: NDArray[Any] | None = None,
    engine: Engine = "auto",
    threads: int = 0,
    progress: bool = False,
) -> NDArray[Any]:
    """`array` after so many `generations`, in a new uint8 array or in `out`.

    The last two axes of `array` are rows and columns, and any before them are a batch of boards. It
    holds the rule's states as integers, booleans or floats, and is not changed. Each board is a
    torus, or with `boundary="dead"` has only dead cells beyond its edges. `rule` is one rule, or an
    array of them that broadcasts to the batch.

    A cell takes its next state only with `update_probability`, and is then flipped with `noise`.
    Board i of the batch draws from `seed` + i, and with no seed each call draws anew. See
    `Universe` for the other arguments.
    """
    cells, boards = _prepare(array, rule, boundary, (update_probability, noise, seed))
    steps = (None, integer("generations", generations))
    return _run(cells, boards, steps, out, engine, threads, progress)


def trajectory(
    array: ArrayLike,
    generations: int,
    rule: Rules = "B3/S23",
    *,
    every: int = 1,
    boundary: Boundary = "wrap",
    update_probability: float = 1.0,
    noise: float = 0.0,
    seed: int | None = None,
    out: NDArray[Any] | None = None,
    engine: Engine = "auto",
    threads: int = 0,
    progress: bool = False,
) -> NDArray[Any]:
    """`array` at generation 0 and at each multiple of `every` up to `generations`.

    The result has the shape `(generations // every + 1, *array.shape)`. See `evolve` for the rest.
    """
    cells, boards = _prepare(array, rule, boundary, (update_probability, noise, seed))
    every = integer("every", every, 1)
    steps = (integer("generations", generations) // every, every)
    return _run(cells, boards, steps, out, engine, threads, progress)
