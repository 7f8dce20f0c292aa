"""Reads and writes the cells that a numpy index selects.

Integers and slices select a lattice: some evenly spaced rows, and some evenly spaced columns. The
engine moves only whole rectangles, and the one around a lattice may be far too large for memory,
as with `[0:10**9:10**8, 0:10**9:10**8]`. So a large lattice is moved in small blocks, and those
that are known to be empty are neither read nor cleared.
"""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _native
from ._arguments import PLANE_END, Cells

Rectangle: TypeAlias = tuple[int, int, int, int]
"""A rectangle as x, y, width and height, in Golly's coordinates."""

# The most cells in the rectangle around a block.
_BLOCK_CELLS = 1 << 22
# Reading through a gap of more cells than this takes longer than a second call to the engine.
_WIDEST_GAP = 1 << 14


class Lattice(NamedTuple):
    """The cells where these rows and columns cross. Both ascend, in Golly's coordinates."""

    rows: range
    columns: range

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def rectangle(self) -> Rectangle:
        """The smallest rectangle around the cells. The lattice must not be empty."""
        x, y = self.columns[0], self.rows[0]
        return x, y, self.columns[-1] - x + 1, self.rows[-1] - y + 1

    @property
    def steps(self) -> tuple[slice, slice]:
        """The index that picks the cells out of an array of that rectangle."""
        return slice(None, None, self.rows.step), slice(None, None, self.columns.step)

    @property
    def has_gaps(self) -> bool:
        _, _, width, height = self.rectangle
        return self.shape != (height, width)

    @property
    def is_small(self) -> bool:
        _, _, width, height = self.rectangle
        return width * height <= _BLOCK_CELLS


def _is_integer(index: object) -> bool:
    return isinstance(index, int | np.integer) and not isinstance(index, bool)


def _positions(index: Any, side: int | None) -> range:
    """Returns the positions that `index` selects along a torus's `side`, or along the plane."""
    if side is not None:
        positions = range(-(side // 2), side - side // 2)
        if isinstance(index, slice):
            return positions[index]
        if not -side <= index < side:
            raise IndexError(f"index {index} is out of bounds for a side of {side} cells")
        return range(positions[index], positions[index] + 1)
    if not isinstance(index, slice):
        taken = range(index, int(index) + 1)
    elif index.start is None or index.stop is None:
        raise IndexError("the plane has no edges: give both ends of each slice, or use .bounds")
    else:
        taken = range(index.start, index.stop, 1 if index.step is None else index.step)
    if taken and max(abs(taken[0]), abs(taken[-1])) >= PLANE_END:
        raise IndexError("the plane ends 2**62 cells from (0, 0)")
    return taken


def _select(key: Any, shape: tuple[int, int] | None) -> tuple[Lattice, Any, bool]:
    """Returns the lattice that holds what `key` selects from a torus of `shape`, or the plane.

    It also returns the matching index into an array of that lattice, and whether that index
    selects the whole array.
    """
    indices = key if isinstance(key, tuple) else (key,)
    if len(indices) == 1:
        indices += (slice(None),)
    if len(indices) != 2 or not all(_is_integer(i) or isinstance(i, slice) for i in indices):
        if shape is None:
            raise IndexError("the plane takes a row and a column, each an integer or a slice")
        # Masks, lists of indices and the like are left to numpy.
        return Lattice(*(_positions(slice(None), side) for side in shape)), key, False

    rising: list[range] = []
    local: list[int | slice] = []
    for index, side in zip(indices, shape or (None, None), strict=True):
        taken = _positions(index, side)
        direction = slice(None, None, 1 if taken.step > 0 else -1)
        rising.append(taken[direction])
        local.append(direction if isinstance(index, slice) else 0)
    return Lattice(*rising), tuple(local), True


def rectangle_of(key: Any, shape: tuple[int, int] | None) -> Rectangle:
    """Returns the rectangle that a slice of rows and one of columns select."""
    if isinstance(key, tuple) and len(key) == 2 and all(isinstance(i, slice) for i in key):
        lattice = _select(key, shape)[0]
        if all(lattice.shape) and not lattice.has_gaps:
            return lattice.rectangle
    raise ValueError(f"a region is two slices that are not empty and have no step, not {key!r}")


def _slices(positions: range, start: int, length: int, most: int) -> Iterator[slice]:
    """Cuts the `positions` from `start` to `start + length` into slices no longer than `most`."""
    first, end = bisect_left(positions, start), bisect_left(positions, start + length)
    return (slice(at, min(at + most, end)) for at in range(first, end, most))


def _blocks(lattice: Lattice, within: list[Rectangle]) -> Iterator[tuple[Any, Lattice]]:
    """Covers the cells `within` some rectangles by small lattices. Yields each with its index."""
    rows, columns = lattice
    across = _BLOCK_CELLS // columns.step if columns.step <= _WIDEST_GAP else 1
    for x, y, width, height in within:
        for j in _slices(columns, x, width, across):
            cells_per_row = rows.step * (columns[j][-1] - columns[j][0] + 1)
            has_narrow_gaps = rows.step == 1 or cells_per_row <= _WIDEST_GAP
            down = _BLOCK_CELLS // cells_per_row if has_narrow_gaps else 1
            for i in _slices(rows, y, height, down):
                yield (i, j), Lattice(rows[i], columns[j])


def _read(core: _native.Universe, lattice: Lattice) -> Cells:
    if 0 in lattice.shape:
        return np.zeros(lattice.shape, np.uint8)
    if lattice.is_small or not lattice.has_gaps:
        return np.ascontiguousarray(core.read(lattice.rectangle)[lattice.steps])
    cells = np.zeros(lattice.shape, np.uint8)
    for index, block in _blocks(lattice, core.occupied(lattice.rectangle)):
        cells[index] = core.read(block.rectangle)[block.steps]
    return cells


def _write_at_once(core: _native.Universe, lattice: Lattice, cells: Cells) -> None:
    x, y, _, _ = lattice.rectangle
    if lattice.has_gaps:
        around = core.read(lattice.rectangle)
        around[lattice.steps] = cells
        core.write(x, y, around)
    else:
        core.write(x, y, np.ascontiguousarray(cells))


def get_cells(core: _native.Universe, key: Any) -> Any:
    """A new array of the cells that `key` selects, or the one cell."""
    lattice, local, _ = _select(key, core.shape)
    return core.with_lock(lambda: _read(core, lattice))[local]


def set_cells(core: _native.Universe, key: Any, values: Cells) -> None:
    """Assigns `values` to the cells that `key` selects, as numpy would."""
    lattice, local, takes_all = _select(key, core.shape)

    def assign() -> None:
        cells = np.empty(lattice.shape, np.uint8) if takes_all else _read(core, lattice)
        cells[local] = values
        if not cells.size:
            return
        if lattice.is_small or not lattice.has_gaps:
            _write_at_once(core, lattice, cells)
            return
        for index, block in _blocks(lattice, [lattice.rectangle]):
            _write_at_once(core, block, cells[index])

    def clear() -> None:
        for _, block in _blocks(lattice, core.occupied(lattice.rectangle)):
            _write_at_once(core, block, np.zeros(block.shape, np.uint8))

    is_large = takes_all and 0 not in lattice.shape and not lattice.is_small
    core.with_lock(clear if is_large and values.ndim == 0 and values == 0 else assign)
