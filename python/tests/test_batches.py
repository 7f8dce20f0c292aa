"""Batches, trajectories, chance and measurements, against plain numpy."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import GLIDER, RULES, TYPES, command, noise, plain_life

import teralife


def plain_board(cells, generations, rule, boundary):
    for _ in range(generations):
        if boundary == "wrap":
            cells = plain_life(cells, 1, rule)
        else:
            cells = plain_life(np.pad(cells, 1), 1, rule)[1:-1, 1:-1]
    return cells


@given(
    batch=st.sampled_from([(), (0,), (1,), (3,), (2, 5), (67,)]),
    shape=st.tuples(st.integers(1, 9), st.integers(1, 35)),
    dtype=st.sampled_from(TYPES),
    boundary=st.sampled_from(["wrap", "dead"]),
    names=st.sampled_from([["Life"], ["Life", "B36/S23"], list(RULES)]),
    kind=st.sampled_from(["cpu", "auto", "reference"]),
    every=st.integers(1, 2),
)
def test_a_batch_equals_plain_numpy(batch, shape, dtype, boundary, names, kind, every):
    boards = noise((*batch, *shape)).astype(dtype)
    rules = np.resize(names, batch) if batch and batch[0] else np.array(names[0])
    arguments = {"rule": rules, "boundary": boundary, "engine": kind}
    frames = teralife.trajectory(boards, 3, every=every, **arguments)
    assert frames.shape == (3 // every + 1, *boards.shape)
    for frame, *board in np.ndindex(frames.shape[:-2]):
        start, rule = boards[tuple(board)].astype(int), rules[tuple(board)]
        expected = plain_board(start, frame * every, rule, boundary)
        assert np.array_equal(frames[(frame, *board)], expected)
    assert np.array_equal(teralife.evolve(boards, 3 // every * every, **arguments), frames[-1])


@pytest.mark.parametrize("boundary", ["wrap", "dead"])
@pytest.mark.parametrize("count", [2, 70])
def test_the_gpu_runs_batches(boundary, count):
    boards = noise((count, 7, 9))
    expected = [plain_board(board, 5, "Life", boundary) for board in boards]
    assert np.array_equal(teralife.evolve(boards, 5, boundary=boundary, engine="gpu"), expected)


def test_dlpack_and_out_are_taken_and_what_cannot_fit_is_refused():
    class Tensor:
        def __init__(self, array):
            self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    boards = noise((9, 5, 6)).astype(np.uint8)
    expected = teralife.evolve(boards, 2)
    assert np.array_equal(teralife.evolve(Tensor(boards), 2), expected)
    for out in [np.empty_like(boards), np.empty(boards.shape, "f4", order="F"), boards]:
        assert teralife.evolve(boards, 2, out=out) is out
        assert np.array_equal(out, expected)
    with pytest.raises(MemoryError, match="the result would take"):
        teralife.trajectory(boards, 10**15)
    with pytest.raises(ValueError, match="out must hold"):
        teralife.evolve(boards, out=np.empty((5, 6)))
    with pytest.raises(ValueError, match="cannot hold 4 states"):
        teralife.evolve(boards, rule="345/2/4", out=np.empty(boards.shape, bool))
    with pytest.raises(ValueError, match="do not suit a batch"):
        teralife.evolve(boards, rule=["Life", "HighLife"])


def test_chance_is_the_same_everywhere(engine):
    chance = {"update_probability": 0.9, "noise": 0.01}
    u = teralife.Universe((30, 40), engine=engine)
    u.soup(0.5, seed=7)
    start = u.to_array()
    u.set_chance(**chance, seed=7)
    u.step(4)
    u = pickle.loads(pickle.dumps(u))
    u.rule = "Life"
    u.step(5)
    assert u.chance == (0.9, 0.01, 7)
    flags = "--soup 0.5 --seed 7 --update-probability 0.9 --noise 0.01"
    assert u.checksum == command(f"run --size 40x30 {flags} --generations 9")["checksum"]
    both = teralife.evolve([start, start], 9, **chance, seed=6, engine=engine)
    assert np.array_equal(both[1], u.to_array())
    assert not np.array_equal(both[0], both[1])
    with pytest.raises(ValueError, match="under chance"):
        u.census()


def test_measurements_equal_numpys(engine):
    u, v = (teralife.Universe((50, 70), engine=engine) for _ in range(2))
    u.soup(0.4, seed=1)
    v.soup(0.4, seed=2)
    start = u.to_array()
    assert (u.distance(v), u.distance(u)) == (np.sum(start != v.to_array()), 0)
    assert np.allclose(u.density(block=10), start.reshape(5, 10, 7, 10).mean((1, 3)))
    changes = np.diff(teralife.trajectory(start, 6).astype(int), axis=0)
    activity = u.activity(6)
    assert np.array_equal(activity["births"], (changes == 1).sum((1, 2)))
    assert np.array_equal(activity["deaths"], (changes == -1).sum((1, 2)))
    assert (u.generation, u.seed) == (6, 1)


def test_runs_until_stable_and_counts_the_objects_of_soups():
    assert teralife.load("r-pentomino").run_until_stable() == (1, 1103)
    assert teralife.load("r-pentomino").run_until_stable(500) is None
    rows = teralife.soups(32, 0.3, 3, census=True)
    u = teralife.Universe(32)
    u.soup(0.3, seed=2)
    u.step(int(rows["transient"][1]))
    census = u.census()
    assert rows["census"][1] == dict(zip(census["apgcode"], census["count"], strict=True))
    assert teralife.identify(GLIDER, "R1,C0,S2-3,B3").name == "glider"
