"""Checks what callers pass, and turns it into what the native module takes."""

import base64
import operator
import os
import secrets
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Cells: TypeAlias = NDArray[np.uint8]
Engine: TypeAlias = Literal["auto", "cpu", "gpu", "hashlife", "reference"]
RuleLike: TypeAlias = str | os.PathLike[str] | ArrayLike
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]

LONGEST_SIDE = 2_000_000_000
# The plane ends so far from (0, 0).
PLANE_END = 2**62

_SURFACES = {
    "torus": "T{1},{0}",
    "bounded": "P{1},{0}",
    "klein": "K{1}*,{0}",
    "cross": "C{1},{0}",
    "sphere": "S{1},{0}",
}


def integer(name: str, value: SupportsIndex, least: int = 0, most: int = 2**64 - 1) -> int:
    """Checks that the argument called `name` is an integer from `least` to `most`."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least} to {most:,}, not {number}")
    return number


def shape_of(shape: ShapeLike) -> tuple[int, int]:
    """Returns the rows and columns, given either both of them or the side of a square."""
    if type(shape) is tuple and len(shape) == 2:
        rows, columns = (integer("a side", side, 1, LONGEST_SIDE) for side in shape)
        return rows, columns
    sides = np.atleast_1d(np.asarray(shape, dtype=object)).tolist()
    if len(sides) != 2 and np.ndim(np.asarray(shape, dtype=object)) != 0:
        raise ValueError(f"a shape is (rows, columns) or the side of a square, not {shape!r}")
    rows, columns = (integer("a side", sides[end], 1, LONGEST_SIDE) for end in (0, -1))
    return rows, columns


def surface_of(shape: ShapeLike | str, surface: str | None = None) -> str:
    """Returns Golly's spelling of a `surface` of some `shape`. A text is a surface by itself."""
    if isinstance(shape, str):
        if surface is not None:
            raise ValueError(f"the shape {shape!r} is a surface already: leave out {surface!r}")
        if shape != "plane" and not (shape[:1].isalpha() and shape[1:2].isdigit()):
            shapes = '(rows, columns), a side, "plane" or a surface such as "K100*,80"'
            raise ValueError(f"a shape is {shapes}, not {shape!r}")
        return "T0,0" if shape == "plane" else shape
    spelling = _SURFACES.get("torus" if surface is None else surface)
    if spelling is None:
        raise ValueError(f"a surface is one of {', '.join(_SURFACES)}, not {surface!r}")
    return spelling.format(*shape_of(shape))


def rule_of(rule: RuleLike) -> str:
    """Returns the text of a rule, which may also be a path or a table of 512 next states."""
    if isinstance(rule, str | os.PathLike):
        return os.fspath(rule)
    table = np.asarray(rule)
    if table.size != 512:
        raise TypeError(f"a rule is a text, a path or 512 booleans, not {rule!r:.60}")
    return "MAP" + base64.b64encode(np.packbits(states_of(table, 2)).tobytes()).decode()


def array_of(values: Any) -> NDArray[Any]:
    """Returns `values` as a numpy array, without a copy if they have an array's interface."""
    interfaces = ("__array__", "__array_interface__")
    if hasattr(values, "__dlpack__") and not any(hasattr(values, name) for name in interfaces):
        return np.from_dlpack(values)
    return np.asarray(values)


def chance_of(update: float, noise: float, seed: int | None) -> tuple[float, float, int]:
    """Returns the update probability, the noise and their seed, which is a new one for None."""
    seed = secrets.randbits(32) if seed is None else integer("seed", seed)
    return float(update), float(noise), seed


def states_of(values: ArrayLike, states: int) -> Cells:
    """Returns `values` as bytes in C order. Each must be a whole number below `states`."""
    return checked_states(values, states).astype(np.uint8, order="C", copy=False)


def checked_states(values: ArrayLike, states: int) -> NDArray[Any]:
    """Returns `values` as an array of any type. Each must be a whole number below `states`."""
    array = array_of(values)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"cells must be integers, booleans or floats, not of type {array.dtype}")
    if array.size and array.dtype.kind != "b":
        # NaN fails both comparisons.
        is_in_range = array.max().item() < states and (array.dtype.kind == "u" or array.min() >= 0)
        if not is_in_range or (array.dtype.kind == "f" and (array != np.floor(array)).any()):
            index = np.argwhere(~np.isin(array, np.arange(states)))[0].tolist()
            place = f" at {index}" if index else ""
            raise ValueError(
                f"{array[tuple(index)]}{place} is not a state: this rule has 0 to {states - 1}"
            )
    return array


def grid_of(values: ArrayLike) -> NDArray[np.generic]:
    """Returns `values` as an array, which must have two dimensions."""
    array = array_of(values)
    if array.ndim != 2:
        raise ValueError(f"cells must have rows and columns, not the shape {array.shape}")
    return array


@contextmanager
def progress_bar(is_shown: bool, total: int, unit: str) -> Iterator[Callable[[int], object] | None]:
    """Gives a function that is told how much of `total` is done, if a bar is to be shown."""
    if not is_shown:
        yield None
        return
    with warnings.catch_warnings():
        # In a notebook without widgets it warns, and then shows a bar all the same.
        warnings.simplefilter("ignore")
        # Importing it takes longer than importing teralife.
        from tqdm.auto import tqdm

    with tqdm(total=total, unit=f" {unit}", unit_scale=total >= 1000) as bar:
        yield lambda done: bar.update(done - bar.n)
        bar.update(total - bar.n)
