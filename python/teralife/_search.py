"""Runs apgsearch's soups on the plane, and counts their objects."""

import secrets
from dataclasses import dataclass

from . import _native
from ._arguments import Cells, Engine, RuleLike, integer, progress_bar, rule_of


@dataclass(frozen=True)
class Find:
    """One kind of object, or the soups that grow for ever at one rate or do not settle."""

    apgcode: str | None
    """Catagolue's code, if it is an object."""
    name: str | None
    count: int
    soups: list[int]
    """The numbers of the first soups that have one, up to ten."""


@dataclass(frozen=True)
class Haul:
    """What a search has found."""

    root: str
    symmetry: str
    rule: str
    soups: int
    """How many soups were run."""
    finds: list[Find]
    """The commonest first. `pandas.DataFrame` takes this list."""
    longest: dict[int, int]
    """The lifespans of the five longest-lived soups, by their numbers."""

    @property
    def census(self) -> dict[str, int]:
        """The count of each apgcode."""
        return {find.apgcode: find.count for find in self.finds if find.apgcode is not None}

    def soup(self, number: int) -> Cells:
        """The cells of the soup with this number."""
        return _native.Search(self.root, self.symmetry, self.rule).soup(integer("number", number))


def search(
    count: int,
    *,
    root: str | None = None,
    symmetry: str = "C1",
    rule: RuleLike = "B3/S23",
    start: int = 0,
    engine: Engine = "auto",
    threads: int = 0,
    progress: bool = False,
) -> Haul:
    """Runs `count` of apgsearch's soups, from number `start` on, until each has settled.

    The soups follow from `root`, which is random by default, and `symmetry`, such as "D8_1".
    Ships that escape are counted too. After Ctrl-C, the `KeyboardInterrupt` has the haul so far
    as its `partial`.
    """
    root = "k_" + secrets.token_hex(6) if root is None else root
    rule = rule_of(rule)
    count, start = integer("count", count, 1), integer("start", start)
    numbers = (start, integer("start + count", start + count))
    running = _native.Search(root, symmetry, rule)

    def haul() -> Haul:
        soups, rows, longest = running.haul()
        return Haul(root, symmetry, rule, soups, [Find(*row) for row in rows], dict(longest))

    try:
        with progress_bar(progress, count, "soups") as report:
            running.run(numbers, engine, integer("threads", threads), report)
    except KeyboardInterrupt as stop:
        vars(stop)["partial"] = haul()
        raise
    return haul()
