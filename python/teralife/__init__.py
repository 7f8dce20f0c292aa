"""Conway's Game of Life, and its relatives, on a GPU or on all cores, exact to the cell.

`evolve` takes a numpy array, or a batch of them, and gives a later one; `trajectory` gives the
frames between too. A `Universe` keeps its cells in the engine between calls.
`identify` says what a pattern is, `soups` runs many tori until each repeats, and `search` counts
what comes out of soups on the plane.

>>> import teralife
>>> teralife.evolve([[0, 0, 0, 0], [1, 1, 1, 0], [0, 0, 0, 0], [0, 0, 0, 0]], 1)[:, 1]
array([1, 1, 1, 0], dtype=uint8)
"""

import atexit
import os
import sys

from . import _native
from ._boards import evolve, trajectory
from ._lab import Identity, identify, soups
from ._patterns import pattern
from ._pictures import Picture
from ._search import Find, Haul, search
from ._universe import Chance, Stable, Universe, load

__all__ = [
    "Chance",
    "Find",
    "Haul",
    "Identity",
    "Picture",
    "Stable",
    "Universe",
    "evolve",
    "identify",
    "load",
    "pattern",
    "search",
    "soups",
    "trajectory",
]
__version__: str = _native.VERSION

atexit.register(_native.close)

# Without this folder, as in a container, Mesa's device chooser prints harmless error messages.
if sys.platform == "linux" and "XDG_RUNTIME_DIR" not in os.environ:
    os.environ.setdefault("NODEVICE_SELECT", "1")
