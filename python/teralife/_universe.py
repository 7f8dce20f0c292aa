"""Cells that stay in an engine, with numpy's indices."""

import os
import secrets
import warnings
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._arguments import (
    PLANE_END,
    Cells,
    Engine,
    RuleLike,
    ShapeLike,
    chance_of,
    grid_of,
    integer,
    progress_bar,
    rule_of,
    shape_of,
    states_of,
    surface_of,
)
from ._indexing import get_cells, set_cells
from ._patterns import Source, find
from ._pictures import Colour, ImageSize, Palette, Picture, Region, film_look, picture_look

# Unless it is told otherwise, engine="auto" chooses for a run of this many generations.
_USUAL_RUN = 100_000

_T = TypeVar("_T")


class Chance(NamedTuple):
    """What chance does to a universe's rule."""

    update_probability: float
    noise: float
    seed: int


class Stable(NamedTuple):
    """A population that is proved to stay periodic for ever."""

    period: int
    since: int
    """The generation from which the period has held, or the run's first if that is later."""


class Universe:
    """Cells under a rule, at some generation. It starts empty.

    `shape` is (rows, columns) or the side of a square, on a `surface` that is "torus", "bounded",
    "klein", "cross" or "sphere". Or it is "plane", or any surface in Golly's spelling, such as
    "K100*,80". `rule` is a name such as "Life", any spelling that Golly takes, such as "B36/S23",
    a rule file's path or text, or 512 booleans in the order of a `MAP` rule. `engine` is "auto",
    "cpu", "gpu", "hashlife" or "reference", and `threads` limits the CPU's; 0 is one for each
    core. All give the same cells.

    Index it as a numpy array, `[row, column]`: reading gives a read-only copy, and assigning sets
    the cells. On the plane the indices are Golly's `[y, x]`, so a negative one is just a position.
    As with arrays, `==` and `!=` compare cell by cell.
    """

    def __init__(
        self,
        shape: ShapeLike | str,
        rule: RuleLike = "B3/S23",
        *,
        surface: str | None = None,
        engine: Engine = "auto",
        threads: int = 0,
    ) -> None:
        self._engine = engine
        self._threads = integer("threads", threads)
        arguments = (surface_of(shape, surface), rule_of(rule))
        self._core = _native.Universe(*arguments, engine, self._threads, _USUAL_RUN)

    @property
    def shape(self) -> tuple[int, int] | None:
        """The rows and columns, or None on the plane or a tube."""
        return self._core.shape

    @property
    def surface(self) -> str:
        """One of "torus", "plane" and "bounded", or else Golly's spelling."""
        return self._core.surface

    @property
    def rule(self) -> str:
        """The rule in canonical form. It can be set to another with as many states."""
        return self._core.rule()

    @rule.setter
    def rule(self, rule: RuleLike) -> None:
        self._core.set_rule(rule_of(rule))

    @property
    def rule_definition(self) -> str:
        """The same, but with any chance, and a rule file's whole text: it serves on any machine."""
        return self._core.rule_definition()

    @property
    def chance(self) -> Chance | None:
        """What `set_chance` has set, if anything."""
        chance = self._core.chance()
        return None if chance is None else Chance(*chance)

    def set_chance(
        self, update_probability: float = 1.0, noise: float = 0.0, seed: int | None = None
    ) -> None:
        """Has a cell take its next state with `update_probability`, and then flip with `noise`.

        The draws depend only on the seed, the generation and the cell's position. Without a `seed`,
        see `chance` for the one that was picked. With no arguments, there is no more chance.
        """
        self._core.set_chance(*chance_of(update_probability, noise, seed))

    @property
    def engine(self) -> str:
        """The engine in use: "cpu", "gpu", "hashlife" or "reference"."""
        return self._core.engine()

    @property
    def generation(self) -> int:
        """The generation of the cells."""
        return self._core.generation()

    @property
    def seed(self) -> int | None:
        """The seed of the soup that the cells grew from, if they did."""
        return self._core.seed()

    @property
    def population(self) -> int:
        """The number of cells that are not dead."""
        return self._core.population()

    @property
    def checksum(self) -> str | None:
        """16 hex digits over the shape and the cells, as `teralife run` prints them.

        A huge pattern on HashLife has none.
        """
        return self._core.checksum()

    @property
    def bounds(self) -> tuple[slice, slice]:
        """The rows and columns of the smallest rectangle around the cells: `u[u.bounds]`."""
        rect = self._core.bounds()
        if rect is None:
            return slice(0, 0), slice(0, 0)
        x, y, width, height = rect
        rows, columns = self.shape or (0, 0)
        top, left = y + rows // 2, x + columns // 2
        return slice(top, top + height), slice(left, left + width)

    def soup(
        self, density: float = 0.5, seed: int | None = None, *, patch: ShapeLike | None = None
    ) -> None:
        """Starts again at generation 0, with each cell alive with probability `density`.

        A seed gives the same cells as on the command line. Without one, see `seed` for the one
        that was picked. On the plane, `patch` is the shape of the soup.
        """
        seed = secrets.randbits(32) if seed is None else integer("seed", seed)
        self._core.fill(density, seed, None if patch is None else shape_of(patch))

    def step(self, generations: int = 1, *, progress: bool = False) -> None:
        """Advances by `generations`. After Ctrl-C, `generation` says how far it came."""
        generations = integer("generations", generations)
        with progress_bar(progress, generations, "generations") as report:
            self._core.step(generations, report)

    def trace(self, generations: int, *, progress: bool = False) -> NDArray[np.int64]:
        """Advances by `generations`, and returns the population after each of them.

        After Ctrl-C, the `KeyboardInterrupt` has the populations so far as its `partial`.
        """
        generations = integer("generations", generations)
        with progress_bar(progress, generations, "generations") as report:
            return self._core.trace(generations, report)

    def activity(self, generations: int) -> dict[str, NDArray[np.int64]]:
        """Advances by `generations`, and returns the `births` and the `deaths` of each."""
        counts = self._core.activity(integer("generations", generations))
        return {"births": counts[0::2], "deaths": counts[1::2]}

    def run_until_stable(self, generations: int | None = None) -> Stable | None:
        """Advances until the population is proved to stay periodic for ever.

        Returns None if that has not happened within so many `generations`.
        """
        limit = 2**64 - 1 if generations is None else integer("generations", generations)
        found = self._core.run_until_stable(limit)
        return None if found is None else Stable(*found)

    def distance(self, other: "Universe") -> int:
        """The number of cells whose states differ from those of another universe of this shape."""
        if not isinstance(other, Universe):
            raise TypeError(f"a distance is to another universe, not {type(other).__name__}")
        if other._core is self._core:
            return 0
        return _with_both_locks(self, other, lambda: self._core.distance(other._core))

    def density(self, block: int = 64) -> NDArray[np.float64]:
        """The share of cells that are not dead in each square of `block` cells on a side.

        The last squares of a side may be cut short, and count only the cells that they have.
        """
        block = integer("block", block, 1, 2**32 - 1)
        densities = self._core.density(block)
        return densities.reshape([-(-side // block) for side in self.shape or ()])

    def census(self) -> dict[str, list[Any]]:
        """The still lifes, oscillators and spaceships, as columns for `pandas.DataFrame`.

        Each kind, the commonest first, has an `apgcode`, a `name` or None, a `count`, and the
        `cells` that those objects have together. The rest of the `population` has not settled.
        """
        species = self._core.census()
        names = ["apgcode", "name", "count", "cells"]
        return {name: [kind[index] for kind in species] for index, name in enumerate(names)}

    def stamp(self, cells: ArrayLike | Source, row: int, column: int) -> None:
        """Adds the live cells of an array, or of whatever `pattern` takes, to those that are there.

        Its top-left corner goes to `[row, column]`, and on a torus it may cross the edges. An array
        keeps its empty margins, and a pattern has none.
        """
        rows, columns = self.shape or (0, 0)
        y = integer("row", row, -PLANE_END, PLANE_END) - rows // 2
        x = integer("column", column, -PLANE_END, PLANE_END) - columns // 2
        if isinstance(cells, str | os.PathLike):
            self._core.stamp(x, y, find(cells, self.rule_definition)[0])
            return
        new = states_of(grid_of(cells), self._core.states())

        def add() -> None:
            old = self._core.read((x, y, new.shape[1], new.shape[0]))
            np.copyto(old, new, where=new != 0)
            self._core.write(x, y, old)

        if new.size:
            self._core.with_lock(add)

    def to_array(self) -> Cells:
        """A new array of the whole torus, or of the plane's `bounds`."""

        def read() -> Any:
            return get_cells(self._core, self.bounds if self.shape is None else np.s_[:, :])

        return np.asarray(self._core.with_lock(read))

    def save(self, path: Source) -> None:
        """Writes a file, whole or not at all, in the format that its name ends in.

        That is .tlife, which keeps everything, .rle, .mc, .npy, .cells, .lif or .png. It warns
        of what the format loses. A run's checkpoint is not replaced but renamed, with a warning.
        """
        for warning in self._core.save(path):
            warnings.warn(warning, stacklevel=2)

    def picture(
        self,
        size: ImageSize | None = None,
        *,
        colour: Literal["state", "activity"] | None = None,
        region: Region | None = None,
        fit: bool = False,
        zoom: int | None = None,
        palette: Palette = "night",
        grid: bool = False,
        label: bool = False,
    ) -> Picture:
        """A PNG of the present cells, which a notebook shows.

        `size` is exactly (width, height) pixels, or the most along a side. `colour` is by default
        "activity" where a pixel covers many cells, and otherwise "state"; for "age", use `record`.
        `region` has the slices of the rows and columns to show, as `numpy.s_[0:50, 0:80]` does, and
        `fit` crops to the cells instead. `zoom` is the pixels for each cell, as far as `size`
        allows. `grid` draws lines between the cells, and `label` writes the generation in a corner.
        """
        look = picture_look(self.shape, size, colour, region, fit, zoom, palette, grid, label)
        return Picture(self._core.picture(look))

    def record(
        self,
        path: Source,
        generations: int,
        size: ImageSize | None = None,
        *,
        colour: Colour | None = None,
        region: Region | None = None,
        fit: bool = False,
        zoom: int | None = None,
        palette: Palette = "night",
        grid: bool = False,
        label: bool = False,
        zoom_out: bool = False,
        frames: int | None = None,
        frame_every: int | None = None,
        fps: float | None = None,
        progress: bool = False,
    ) -> None:
        """Advances by `generations`, and films them as `teralife run --output` does.

        `path` ends in .gif, or in .mp4 or .webm if ffmpeg is installed. A name such as "f_%04d.png"
        gets numbered frames, and a plain .png the last generation. After Ctrl-C, the file holds
        what has been filmed so far.

        `zoom_out` starts at single cells and flies out to the whole. At most 200 `frames` follow
        the first, or one comes every `frame_every` generations. `fps` of them play in a second.
        See `picture` for the other arguments.
        """
        generations = integer("generations", generations)
        look = picture_look(self.shape, size, colour, region, fit, zoom, palette, grid, label)
        look |= film_look(zoom_out, frames, frame_every, fps)
        with progress_bar(progress, generations, "generations") as report:
            for warning in self._core.record(path, generations, look, report):
                warnings.warn(warning, stacklevel=2)

    def copy(self) -> "Universe":
        """Another universe with the same cells, rule, generation and options."""
        other = object.__new__(type(self))
        other.__setstate__(self.__getstate__())
        return other

    def __getitem__(self, key: Any) -> Any:
        cells = get_cells(self._core, key)
        if isinstance(cells, np.ndarray):
            # A change to the copy would silently do nothing to the universe.
            cells.flags.writeable = False
        return cells

    def __setitem__(self, key: Any, values: ArrayLike) -> None:
        set_cells(self._core, key, states_of(values, self._core.states()))

    def __iter__(self) -> Iterator[Cells]:
        cells = self.to_array()
        cells.flags.writeable = False
        return iter(cells)

    def __eq__(self, other: object) -> Any:
        if isinstance(other, Universe):
            ours, theirs = _aligned(self, other)
            return ours == theirs
        if np.asarray(other).dtype.kind not in "biuf":
            return NotImplemented
        return self.to_array() == other

    def __ne__(self, other: object) -> Any:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else ~equal

    # The cells can change, so a universe is hashed by its identity.
    __hash__ = object.__hash__

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a universe's cells are packed into bits, so an array is a copy")
        return np.asarray(self.to_array(), dtype=dtype)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self), _snapshot=self._core.snapshot())
        del state["_core"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        found = _native.Pattern.parse(vars(self).pop("_snapshot"))
        arguments = (found.default_surface(found.rule), found.rule)
        try:
            self._core = _native.Universe(*arguments, self._engine, self._threads, _USUAL_RUN)
        except RuntimeError:
            # A pickle must open where there is no GPU, too.
            self._core = _native.Universe(*arguments, "cpu", self._threads, _USUAL_RUN)
        self._core.load(found)

    def __repr__(self) -> str:
        shape = self.shape if self.surface == "torus" else self.surface
        if self.surface == "bounded":
            shape = f"{self.shape} bounded"
        return f"<teralife.Universe {shape}, {self.rule}, generation {self.generation:,}>"

    def _repr_png_(self) -> bytes:
        return bytes(self.picture(512, zoom=32))


def _aligned(one: Universe, other: Universe) -> tuple[Cells, Cells]:
    """Reads the same rectangle of two universes. On the plane, it covers the cells of both."""
    if one.shape != other.shape:
        shapes = f"{one.shape or 'the plane'} and {other.shape or 'the plane'}"
        raise ValueError(f"only universes of one shape can be compared, not {shapes}")
    if one.shape is not None:
        return one.to_array(), other.to_array()

    def read() -> tuple[Cells, Cells]:
        boxes = [box for box in (one.bounds, other.bounds) if box[0].start < box[0].stop]
        around = tuple(
            slice(min(side.start for side in sides), max(side.stop for side in sides))
            for sides in zip(*boxes or [one.bounds], strict=True)
        )
        return one[around], other[around]

    return _with_both_locks(one, other, read)


def _with_both_locks(one: Universe, other: Universe, work: Callable[[], _T]) -> _T:
    # Every thread takes the two locks in the same order, which prevents a deadlock.
    first, second = sorted([one._core, other._core], key=id)
    return first.with_lock(lambda: second.with_lock(work))


def load(
    source: Source,
    shape: ShapeLike | str | None = None,
    rule: RuleLike | None = None,
    *,
    surface: str | None = None,
    engine: Engine = "auto",
    threads: int = 0,
) -> Universe:
    """A universe with the cells, rule and generation of a file, or of whatever `pattern` takes.

    `shape`, `rule` and `surface` are as for `Universe`, and override the file's. With no surface
    from either, it is on the plane. The shape "torus", or a `surface` alone, has the file's sides,
    or else each the larger of 4096 and twice the pattern's.
    """
    found, rule = find(source, rule)
    own = found.default_surface(rule)
    if isinstance(shape, str) and shape == "torus" and surface is None:
        shape, surface = None, "torus"
    if shape is None:
        shape = own if surface is None else found.default_shape()
    elif not isinstance(shape, str) and surface is None:
        shape = _native.resized(own, *shape_of(shape))
    universe = Universe(shape, rule, surface=surface, engine=engine, threads=threads)
    universe._core.load(found)
    return universe
