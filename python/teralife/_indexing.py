"""Finds the rectangle of cells that a numpy index touches."""

from typing import Any, NamedTuple

import numpy as np

from ._arguments import LONGEST_SIDE


class Selection(NamedTuple):
    corners: tuple[int, int, int, int]
    """The rectangle's x, y, width and height, in Golly's coordinates."""
    key: Any
    """The same index, for an array of that rectangle alone."""
    is_whole: bool
    """Whether the index takes every cell of the rectangle."""


def _is_integer(index: object) -> bool:
    return isinstance(index, int | np.integer) and not isinstance(index, bool)


def _taken(index: Any, side: int | None) -> range:
    """The positions that `index` takes along a torus's `side`, or along the plane."""
    if side is not None:
        if isinstance(index, slice):
            return range(side)[index]
        if not -side <= index < side:
            raise IndexError(f"index {index} is out of bounds for a side of {side} cells")
        return range(int(index) % side, int(index) % side + 1)
    if not isinstance(index, slice):
        taken = range(index, int(index) + 1)
    elif index.start is None or index.stop is None:
        raise IndexError("the plane has no edges: give both ends of each slice, or use .bounds")
    else:
        taken = range(index.start, index.stop, 1 if index.step is None else index.step)
    end = LONGEST_SIDE // 2
    if taken and not (-end <= taken[0] < end and -end <= taken[-1] < end):
        raise IndexError(f"the plane ends {end:,} cells from (0, 0)")
    return taken


def select(key: Any, shape: tuple[int, int] | None) -> Selection:
    """What `key` takes from a torus of `shape`, or from the plane."""
    indices = key if isinstance(key, tuple) else (key,)
    if len(indices) == 1:
        indices += (slice(None),)
    rows, columns = shape or (None, None)
    top, left = (-(shape[0] // 2), -(shape[1] // 2)) if shape else (0, 0)
    if len(indices) != 2 or not all(_is_integer(i) or isinstance(i, slice) for i in indices):
        if shape is None:
            raise IndexError("the plane takes a row and a column, each an integer or a slice")
        # Masks, lists of indices and the like are left to numpy.
        return Selection((left, top, shape[1], shape[0]), key, is_whole=False)

    starts, lengths = [], []
    local: list[int | slice] = []
    is_whole = True
    for index, side in zip(indices, (rows, columns), strict=True):
        taken = _taken(index, side)
        starts.append(min(taken[0], taken[-1]) if taken else 0)
        lengths.append(abs(taken[-1] - taken[0]) + 1 if taken else 0)
        local.append(slice(None, None, taken.step) if isinstance(index, slice) else 0)
        is_whole &= abs(taken.step) == 1
    corners = (left + starts[1], top + starts[0], lengths[1], lengths[0])
    return Selection(corners, tuple(local), is_whole)
