import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

import teralife

SWAP = """@RULE Swap
@TABLE
n_states:3
neighborhood:vonNeumann
symmetries:none
100002
200001
"""


@pytest.mark.parametrize("boundary", ["wrap", "dead"])
def test_a_table_of_booleans_is_indexed_row_by_row(boundary):
    random = np.random.default_rng(1)
    table, cells = random.random(512) < 0.5, random.integers(2, size=(9, 14))
    table[0] = False
    padded = np.pad(cells, 1, mode="wrap" if boundary == "wrap" else "constant")
    index = sum(padded[k // 3 :, k % 3 :][:9, :14] << (8 - k) for k in range(9))
    assert np.array_equal(teralife.evolve(cells, rule=table, boundary=boundary), table[index])


def test_a_surface_has_a_name_or_gollys_spelling_and_is_kept():
    universe = teralife.Universe((8, 10), surface="klein")
    assert (universe.surface, universe.copy().surface) == ("K10*,8", "K10*,8")
    assert teralife.Universe("T0,9").shape is None
    walled = "x = 1, y = 1, rule = B3/S23:P9,7\no!"
    assert teralife.load(walled, 20).surface == "bounded"
    assert teralife.load(walled, surface="torus").shape == (7, 9)
    with pytest.raises(ValueError, match="has only the cells"):
        universe.stamp("glider", 6, 0)
    with pytest.raises(ValueError, match="a surface is one of"):
        teralife.Universe(9, surface="moon")
    rows = [teralife.soups(8, 0.5, 9, surface=surface) for surface in ("torus", "bounded")]
    assert not np.array_equal(rows[0]["transient"], rows[1]["transient"])


def test_a_pickle_and_an_archive_carry_their_rule():
    Path("Swap.rule").write_text(SWAP)
    universe = teralife.Universe(5, Path("Swap.rule"))
    Path("Swap.rule").unlink()
    universe[2, 2] = 1
    again = pickle.loads(pickle.dumps(universe))
    again.step()
    assert (again.rule, again.rule_definition, again[2, 2]) == ("Swap", SWAP, 2)
    with zipfile.ZipFile("both.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Swap.rule", SWAP)
        for name in "AB":
            archive.writestr(f"{name}.rle", f"x = 1, y = 1, rule = Swap\n{name}!")
    assert teralife.load("both.zip/B.rle").rule_definition == SWAP
    with pytest.raises(ValueError, match="name one of the archive's patterns"):
        teralife.load("both.zip")
