"""`evolve` and indexing, against plain numpy."""

from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import basic_indices
from support import GLIDER, RULES, TYPES, noise, plain_life

import teralife
from teralife import _indexing

LAYOUTS = {
    "C": lambda array: array,
    "Fortran": np.asfortranarray,
    "reversed": lambda array: array[::-1, ::-1].copy()[::-1, ::-1],
    "spaced": lambda array: array.repeat(2, 0).repeat(3, 1)[::2, ::3],
    "broadcast": lambda array: np.broadcast_to(array[:1], array.shape),
}
shapes = st.tuples(st.integers(1, 40), st.integers(1, 70) | st.integers(470, 520))


@pytest.mark.parametrize("kind", ["cpu", "gpu"])
@given(
    shape=shapes,
    dtype=st.sampled_from([*TYPES, "longdouble"]),
    layout=st.sampled_from(list(LAYOUTS)),
    rule=st.sampled_from(list(RULES)),
    generations=st.integers(0, 20),
    seed=st.integers(0, 999),
)
def test_evolve_equals_plain_numpy(kind, shape, dtype, layout, rule, generations, seed):
    array = LAYOUTS[layout](noise(shape, seed, RULES[rule][2]).astype(dtype))
    before = array.copy()
    after = teralife.evolve(array, generations, rule=rule, engine=kind)
    assert (after.dtype, after.shape) == (np.uint8, shape)
    assert after.flags.writeable
    assert not np.shares_memory(after, array)
    assert np.array_equal(after, plain_life(array, generations, rule))
    assert np.array_equal(array, before)


@pytest.mark.parametrize("kind", ["cpu", "gpu"])
@given(data=st.data(), shape=shapes)
def test_indices_mean_what_they_mean_to_numpy(kind, data, shape):
    model = noise(shape).astype(np.uint8)
    universe = teralife.Universe(shape, engine=kind)
    universe[...] = model
    for seed in range(4):
        key = data.draw(basic_indices(shape, allow_newaxis=True))
        assert np.array_equal(universe[key], model[key])
        universe[key] = model[key] = noise(np.shape(model[key]), seed)
    mask = noise(shape, 9) == 1
    universe[mask] = model[mask] = 1
    universe[[0, -1], [-1, 0]] = model[[0, -1], [-1, 0]] = 0
    assert np.array_equal(np.asarray(universe), model)


def test_what_indexing_returns_is_read_only():
    universe = teralife.Universe(9)
    with pytest.raises(ValueError, match="read-only"):
        universe[5][7] = 1
    for cells in [universe[2:5, 2:5], universe[::2], universe[noise((9, 9)) == 1], *universe]:
        with pytest.raises(ValueError, match="read-only"):
            cells.fill(1)
    universe[5, 7] ^= 1
    universe.to_array().fill(0)
    np.array(universe).fill(0)
    assert np.argwhere(universe).tolist() == [[5, 7]]


@pytest.mark.parametrize("shape", [(20, 30), "plane"])
def test_comparisons_are_cell_by_cell(shape):
    one, other = teralife.Universe(shape), teralife.Universe(shape)
    assert np.sum(one != other) == 0
    one.stamp(GLIDER, 2, 2)
    assert np.sum(one != other) == np.sum(one == 1) == np.sum(list(one)) == 5
    other.stamp(GLIDER, 9, 12)
    assert np.sum(one != other) == 10
    assert np.all(one == one.copy())
    assert not np.any(one != one.to_array().tolist())
    assert one not in [None, "glider"]
    assert {one: 1, other: 2}[other] == 2
    with pytest.raises(ValueError, match="one shape"):
        _ = one == teralife.Universe(3)


def test_a_huge_index_on_the_plane_takes_memory_only_for_the_answer():
    universe = teralife.Universe("plane", engine="cpu")
    lattice = np.s_[0 : 10**9 : 10**8, 0 : 10**9 : 10**8]
    cells = noise((10, 10))
    universe.stamp("block", 10**8 + 1, 5)
    universe[lattice] = cells
    assert np.array_equal(universe[lattice], cells)
    assert universe.population == cells.sum() + 4
    fine = universe[0 : 10**9 : 10**6, 0 : 10**9 : 10**6]
    assert np.array_equal(fine[::100, ::100], cells)
    assert fine.sum() == cells.sum()
    universe[lattice] = 0
    assert universe.population == 4
    universe[-(10**9) : 10**9, -(10**9) : 6] = 0
    assert universe.population == 2


@pytest.mark.parametrize("shape", [(600, 1100), "plane"])
@given(data=st.data())
def test_an_index_means_the_same_when_it_is_moved_in_blocks(shape, data):
    def span(side):
        ends = st.integers(0, side - 1)
        steps = st.sampled_from([1, 2, 7, 150, -1, -3, -200])
        return st.builds(slice, ends, ends, steps) | ends

    model = np.zeros((600, 1100), np.uint8)
    model[100:200, 470:1000] = noise((100, 530))
    universe = teralife.Universe(shape, engine="cpu")
    universe[0:600, 0:1100] = model
    key = data.draw(st.tuples(span(600), span(1100)))
    values = data.draw(st.sampled_from([0, 1, noise(np.shape(model[key]))]))
    with mock.patch.multiple(_indexing, _BLOCK_CELLS=5000, _WIDEST_GAP=180):
        assert np.array_equal(universe[key], model[key])
        universe[key] = model[key] = values
    assert np.array_equal(universe[0:600, 0:1100], model)


def test_a_trace_has_the_population_after_each_generation(engine):
    for rule, (_, _, states) in RULES.items():
        cells = noise((21, 34), states=states)
        universe = teralife.Universe(cells.shape, rule, engine=engine)
        universe[:] = cells
        trace = np.concatenate([universe.trace(count) for count in (1, 0, 37, 2)])
        expected = [np.count_nonzero(plain_life(cells, n, rule)) for n in range(1, 41)]
        assert trace.tolist() == expected
        assert (trace.dtype, universe.generation, universe.engine) == (np.int64, 40, engine)


def test_a_stamp_adds_live_cells_across_the_edges(engine):
    cells = noise((9, 12))
    expected = np.roll(cells, (-7, 1), (0, 1))
    expected[:3, :3] |= GLIDER
    for glider in [GLIDER, "bo$2bo$3o!"]:
        universe = teralife.Universe(cells.shape, engine=engine)
        universe[:] = cells
        universe.stamp(glider, 7, -1)
        assert np.array_equal(universe.to_array(), np.roll(expected, (7, -1), (0, 1)))


def test_the_plane_has_gollys_coordinates_and_no_wrap(engine):
    universe = teralife.Universe("plane", engine=engine)
    assert universe.to_array().shape == (0, 0)
    universe[-5:-2, -90:-87] = GLIDER
    universe.step(400)
    assert universe.bounds == (slice(95, 98), slice(10, 13))
    assert np.array_equal(universe.to_array(), GLIDER)
    for key in [np.s_[:, 0], 3, (2**62, 0)]:
        with pytest.raises(IndexError, match="the plane"):
            universe[key]


@pytest.mark.parametrize(
    ("cells", "error", "cause"),
    [
        ([[0, 2]], ValueError, r"2 at \[0, 1\] is not a state: this rule has 0 to 1"),
        ([[0, 256]], ValueError, "256 at"),
        ([[-1, 0]], ValueError, "-1 at"),
        ([[0.5, 0]], ValueError, "0.5 at"),
        ([[0, np.nan]], ValueError, "nan at"),
        ([[0, np.inf]], ValueError, "inf at"),
        ([["1", "0"]], TypeError, "not of type"),
        ([[1j, 0]], TypeError, "complex"),
        ([[None, 1]], TypeError, "object"),
    ],
)
def test_what_is_no_state_is_refused_and_changes_nothing(cells, error, cause):
    with pytest.raises(error, match=cause):
        teralife.evolve(cells)
    universe = teralife.Universe((1, 2))
    universe[:] = 1
    with pytest.raises(error, match=cause):
        universe[:] = cells
    assert universe.population == 2


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: teralife.evolve([0, 1]), ValueError, r"shape \(2,\)"),
        (lambda: teralife.evolve(np.zeros((0, 3))), ValueError, "each side"),
        (lambda: teralife.evolve(GLIDER, -1), ValueError, "generations must be from 0"),
        (lambda: teralife.evolve(GLIDER, 1.5), TypeError, "generations must be an integer"),
        (lambda: teralife.evolve(GLIDER, rule="B9/S"), ValueError, "9"),
        (lambda: teralife.evolve(GLIDER, engine="cuda"), ValueError, "'auto', 'cpu'"),
        (lambda: teralife.evolve(teralife.Universe(9)), TypeError, "its own rule"),
        (lambda: teralife.soups(9, 0.3, 0), ValueError, "count must be from 1"),
        (lambda: teralife.Universe((3, 4, 5)), ValueError, "rows, columns"),
        (lambda: teralife.Universe(2 * 10**9, engine="cpu"), MemoryError, "memory"),
        (lambda: teralife.Universe(9)[9, 0], IndexError, "out of bounds"),
        (lambda: teralife.Universe(9).soup(1.5), ValueError, "density"),
        (lambda: teralife.Universe("plane").soup(), ValueError, "patch"),
        (lambda: teralife.Universe("plane")[0 : 10**8, 0 : 10**8], MemoryError, "memory"),
        (lambda: teralife.Universe(2).stamp("glider", 0, 0), ValueError, "does not fit"),
        (lambda: teralife.Universe(9).save("no/such.rle"), OSError, "no/such.rle"),
        (lambda: teralife.load("missing.rle"), FileNotFoundError, "missing.rle"),
    ],
)
def test_mistakes_are_ordinary_exceptions(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
