"""Turns the options of a picture or a film into what the native module takes."""

from collections.abc import Sequence
from typing import Literal, SupportsIndex, TypeAlias

from ._arguments import integer
from ._indexing import rectangle_of

Colour: TypeAlias = Literal["state", "age", "activity"]
Palette: TypeAlias = Literal["night", "ember", "paper"]
ImageSize: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Region: TypeAlias = tuple[slice, slice]

_LARGEST = 16_384


class Picture(bytes):
    """The bytes of a PNG file. A notebook shows it, and `Path.write_bytes` saves it."""

    def _repr_png_(self) -> bytes:
        return bytes(self)

    def __repr__(self) -> str:
        width, height = (int.from_bytes(self[start : start + 4], "big") for start in (16, 20))
        return f"<teralife.Picture of {width}x{height} pixels>"


def picture_look(
    shape: tuple[int, int] | None,
    size: ImageSize | None,
    colour: Colour | None,
    region: Region | None,
    fit: bool,
    zoom: int | None,
    palette: Palette,
    grid: bool,
    label: bool,
) -> dict[str, object]:
    """The options of a picture of a torus of `shape`, or of the plane."""
    longest_side = pixels = None
    if isinstance(size, Sequence):
        if isinstance(size, str) or len(size) != 2:
            raise ValueError(f"a size is (width, height) or the most on a side, not {size!r}")
        pixels = tuple(integer("a side", side, 1, _LARGEST) for side in size)
    elif size is not None:
        longest_side = integer("size", size, 1, _LARGEST)
    return {
        "longest_side": longest_side,
        "size": pixels,
        "colour": colour,
        "region": None if region is None else rectangle_of(region, shape),
        "fit": bool(fit),
        "zoom": None if zoom is None else integer("zoom", zoom, 1, _LARGEST),
        "palette": palette,
        "grid": bool(grid),
        "label": bool(label),
    }


def film_look(
    zoom_out: bool, frames: int | None, frame_every: int | None, fps: float | None
) -> dict[str, object]:
    """The options that only a film has."""
    return {
        "zoom_out": bool(zoom_out),
        "frames": None if frames is None else integer("frames", frames, 1),
        "frame_every": None if frame_every is None else integer("frame_every", frame_every, 1),
        "fps": None if fps is None else float(fps),
    }
