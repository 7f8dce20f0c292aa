"""Files, pickles and pictures, and agreement with the command."""

import copy
import importlib.metadata
import io
import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from support import GLIDER, TYPES, command, noise, plain_life

import teralife


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", TYPES)
def test_the_command_reads_and_writes_what_numpy_does(dtype, order):
    cells = noise((131, 150))
    np.save("in.npy", cells.astype(dtype, order=order))
    report = command("run in.npy --generations 3 --engine cpu --output out.npy")
    assert (report["height"], report["width"]) == cells.shape
    assert np.load("out.npy").dtype == np.uint8
    assert np.array_equal(np.load("out.npy"), plain_life(cells, 3))


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros(4), r"shape \[4\]"),
        (np.zeros((2, 2, 3)), r"shape \[2, 2, 3\]"),
        (np.array([[0, 0.25]]), r"0.25 at \[0, 1\]"),
        (np.array([[0], [-1]]), r"-1 at \[1, 0\]"),
        (np.array([[0, 255]]), "state 255.* or save `array > 0`"),
        (np.array([[None]]), "Python objects"),
        (np.array([["a"]]), "U1"),
        (np.array([[1j]]), "c16"),
        (np.zeros((2, 2), "i1,f4"), "records"),
    ],
)
def test_other_arrays_are_refused_with_the_cause(array, cause):
    np.save("in.npy", array)
    for rule in [None, "Life"]:
        with pytest.raises(ValueError, match=cause):
            teralife.load("in.npy", rule=rule)


def test_an_array_of_more_states_needs_its_rule():
    cells = noise((5, 40), states=4)
    np.save("in.npy", cells)
    assert np.array_equal(teralife.load(Path("in.npy"), rule="345/2/4").to_array(), cells)


def test_a_soup_is_the_commands_and_lies_at_gollys_coordinates(engine):
    report = command("run --size 100x37 --soup 0.375 --seed 7 --generations 50 --output a.lif")
    universe = teralife.Universe((37, 100), engine=engine)
    universe.soup(0.375, seed=7)
    universe.step(50)
    assert (universe.population, universe.checksum) == (report["population"], report["checksum"])
    x, y = np.loadtxt("a.lif", dtype=int).T
    assert np.array_equal(np.argwhere(universe.to_array()), np.c_[y + 37 // 2, x + 100 // 2])


@pytest.mark.parametrize("shape", [(30, 41), "plane"])
def test_saving_pickling_and_copying_keep_everything(engine, shape):
    universe = teralife.Universe(shape, "345/2/4", engine=engine)
    universe.soup(0.3, patch=20 if shape == "plane" else None)
    universe.step(5)
    universe.save("a.tlife")

    def facts(u):
        return u.shape, u.rule, u.generation, u.seed, u.checksum, u.engine

    others = [pickle.loads(pickle.dumps(universe)), copy.copy(universe), universe.copy()]
    for other in [*others, teralife.load("a.tlife", engine=engine)]:
        assert facts(other) == facts(universe)
        other.step()
    assert universe.generation == 5


def test_saving_keeps_a_runs_checkpoint():
    command("run acorn --generations 70 --checkpoint ck.tlife")
    checkpoint = Path("ck.tlife").read_bytes()
    with pytest.warns(UserWarning, match="kept as ck.70.tlife"):
        teralife.Universe(16).save("ck.tlife")
    teralife.Universe(9).save("ck.tlife")
    assert sorted(os.listdir()) == [".ck.tlife.teralife-run", "ck.70.tlife", "ck.tlife"]
    assert Path("ck.70.tlife").read_bytes() == checkpoint
    assert teralife.load("ck.tlife").shape == (9, 9)


def test_the_first_pickles_still_open():
    universe = pickle.loads(Path(__file__).with_name("first.pickle").read_bytes())
    assert (universe.shape, universe.seed, universe.checksum) == ((37, 100), 7, "7569e88b39fc3f0a")


def test_patterns_come_from_files_names_codes_and_text():
    Path("g.rle").write_text("x = 3, y = 3, rule = B36/S23\nbo$2bo$3o!")
    for source in ["g.rle", Path("g.rle"), "xq4_456", "bo$2bo$3o!", ".O.\n..O\nOOO"]:
        assert np.array_equal(teralife.pattern(source), GLIDER)
    gun = teralife.load("gosper-glider-gun")
    assert (gun.shape, gun.population, gun[gun.bounds].shape) == (None, 36, (9, 36))
    assert teralife.load("g.rle", 8).rule == "B36/S23"
    with pytest.warns(UserWarning, match="the pattern that follows is a comment"):
        teralife.pattern("x = 1, y = 1\no!\nx = 1, y = 1\no!")


def test_a_pattern_that_names_no_torus_is_on_the_plane():
    universe = teralife.load("r-pentomino")
    universe.step(20_000)
    assert (universe.shape, universe.population) == (None, 116)
    assert teralife.load("r-pentomino", "torus").shape == (4096, 4096)
    assert teralife.load("x = 3000, y = 1\no2998bo!", "torus").shape == (4096, 6000)
    assert teralife.load("r-pentomino", rule="/0/3").shape == (4096, 4096)
    assert teralife.load("x = 1, y = 1, rule = B3/S23:T9,7\no!").shape == (7, 9)


def test_marks_are_kept_until_the_base_rule_is_given():
    text = "x = 3, y = 2, rule = LifeHistory\n2AF$2A!"
    assert teralife.load(text).to_array().tolist() == [[1, 1, 6], [1, 1, 0]]
    with pytest.warns(UserWarning, match="no marks"):
        assert teralife.load(text, rule="Life").population == 4


@pytest.mark.parametrize("name", ["a.npy", "a.cells"])
def test_a_save_keeps_the_plane_and_the_rule_and_warns_of_other_programs(name):
    universe = teralife.load("bo$2bo$3o!", "plane", "HighLife")
    with pytest.warns(UserWarning, match="tell other programs"):
        universe.save(name)
    again = teralife.load(name)
    assert (again.shape, again.rule, again.checksum) == (None, "B36/S23", universe.checksum)
    assert name != "a.npy" or np.array_equal(np.load(name), GLIDER)


def test_a_b0_file_has_the_same_cells_loaded_stamped_or_as_an_array():
    universe = teralife.Universe(12, "B013/S23")
    universe.soup(0.5, seed=1)
    universe.step(1)
    stamped = teralife.Universe(12, "B013/S23")
    with pytest.warns(UserWarning, match="complement"):
        universe.save("a.rle")
    with pytest.warns(UserWarning, match="complement"):
        cells = teralife.pattern("a.rle")
    with pytest.warns(UserWarning, match="complement"):
        stamped.stamp("a.rle", universe.bounds[0].start, universe.bounds[1].start)
    assert np.array_equal(cells, universe[universe.bounds])
    assert stamped.checksum == universe.checksum


def test_a_notebook_gets_a_picture_of_a_useful_size():
    small = teralife.Universe((8, 16))
    small[2, 3] = 1
    pixels = imread(io.BytesIO(small._repr_png_()))[::32, ::32, :3].sum(axis=2)
    assert np.array_equal(pixels > pixels.min(), small.to_array())
    assert imread(io.BytesIO(teralife.Universe(2048)._repr_png_())).shape[:2] == (512, 512)
    assert repr(small) == "<teralife.Universe (8, 16), B3/S23, generation 0>"


def test_soups_are_the_commands_rows(engine):
    command("soups --size 20x12 --soup 0.3 --count 40 --seed 5 --generations 90 --output a.csv")
    rows = teralife.soups((12, 20), 0.3, 40, seed=5, generations=90, engine=engine)
    pd.testing.assert_frame_equal(pd.DataFrame(rows), pd.read_csv("a.csv"), check_dtype=False)
    assert 0 < np.isnan(rows["period"]).sum() < 40


def test_objects_are_identified_and_counted():
    glider = teralife.identify(GLIDER)
    assert (glider.kind, glider.name, glider.apgcode) == ("spaceship", "glider", "xq4_153")
    assert (glider.period, glider.dx, glider.dy, glider.speed) == (4, 1, 1, "c/4 diagonal")
    assert teralife.identify("r-pentomino", generations=50) is None
    assert teralife.identify(teralife.load("xs4_33", 8, "B/S")).kind == "empty"
    universe = teralife.load("r-pentomino", "plane")
    universe.step(1103)
    census = pd.DataFrame(universe.census()).set_index("name")
    assert (census.loc["glider", "count"], census["cells"].sum()) == (6, 116)


def test_an_object_across_the_wrap_is_identified_whole():
    assert teralife.identify("x = 8, y = 2, rule = B3/S23:T8,8\no6bo$o6bo!").name == "block"
    universe = teralife.load("glider", 16)
    for _ in range(64):
        universe.step(1)
        assert teralife.identify(universe).name == "glider"


def test_the_version_is_the_commands():
    printed = subprocess.check_output([os.environ["TERALIFE"], "--version"], text=True)
    assert printed.split()[1] == teralife.__version__ == importlib.metadata.version("teralife")


def test_a_huge_tree_has_an_exact_population_and_no_checksum_and_is_pickled_as_a_tree():
    field = teralife.load(Path(__file__).parents[2] / "tests/data/tree-v4.tlife")
    field.step(2**60)
    field[1:3, 2**49 : 2**49 + 2] = 0
    again = pickle.loads(pickle.dumps(field))
    assert (again.population, again.checksum, again.engine) == (2**100 - 4, None, "hashlife")
    assert again[1, 2**49 - 4 : 2**49 + 2].tolist() == [1, 1, 0, 0, 0, 0]
