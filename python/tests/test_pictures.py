"""Pictures and films, which are those of the command."""

import io
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread
from support import command, interpreter

import teralife


def pixels(picture):
    return imread(io.BytesIO(picture))[:, :, :3]


def test_a_picture_is_the_commands(engine):
    universe = teralife.Universe((300, 500), engine=engine)
    universe.soup(0.4, seed=3)
    universe.step(20)
    picture = universe.picture((161, 90), colour="activity", palette="paper", label=True)
    look = "--image-size 161x90 --colour activity --palette paper --label"
    command(f"run --size 500x300 --soup 0.4 --seed 3 --generations 20 {look} --output a.png")
    assert picture == Path("a.png").read_bytes()
    assert pixels(picture._repr_png_()).shape == (90, 161, 3)
    assert repr(picture) == "<teralife.Picture of 161x90 pixels>"


@pytest.mark.parametrize("shape", [(30, 41), "plane"])
def test_a_region_is_given_as_an_index(shape):
    universe = teralife.Universe(shape)
    universe.stamp("glider", 4, 20)
    brightness = pixels(universe.picture(region=np.s_[3:9, 19:29], zoom=2)).sum(axis=2)
    assert np.array_equal(brightness[::2, ::2] > 1, universe[3:9, 19:29])
    assert pixels(universe.picture(fit=True, zoom=1)).shape[:2] == (5, 5)


@pytest.mark.parametrize("name", ["a.gif", "a.mp4", "a_%02d.png", "a.png"])
def test_a_film_is_the_commands(name):
    zoom_out = name != "a.png"
    acorn = teralife.load("acorn")
    acorn.record(name, 30, (96, 64), colour="age", zoom_out=zoom_out, frames=6)
    assert acorn.generation == 30
    ours = {path.name: path.read_bytes() for path in Path().iterdir()}
    for path in ours:
        Path(path).unlink()
    film = "--zoom-out --frames 6" if zoom_out else ""
    command(f"run acorn --generations 30 --image-size 96x64 --colour age {film} --output {name}")
    assert ours == {path.name: path.read_bytes() for path in Path().iterdir()}
    assert len(ours) == (7 if "%" in name else 1)


def test_wrong_options_are_refused_before_the_first_step(monkeypatch):
    glider = teralife.load("glider")
    for options, words in [
        ({"colour": "heat"}, "state, age or activity"),
        ({"palette": "day"}, "night, ember or paper"),
        ({"size": (1, 2, 3)}, "width, height"),
        ({"size": 0}, "size must be"),
        ({"region": np.s_[0:9:2, 0:9]}, "two slices"),
        ({"region": np.s_[0:0, 0:9]}, "two slices"),
        ({"fps": 100}, "0.01 to 50"),
        ({"frames": 3, "frame_every": 3}, "not both"),
    ]:
        with pytest.raises(ValueError, match=words):
            glider.record("a.gif", 4, **options)
    with pytest.raises(ValueError, match="measured as the cells run"):
        glider.picture(colour="age")
    monkeypatch.setenv("PATH", str(Path.cwd()))
    with pytest.raises(OSError, match="needs ffmpeg"):
        glider.record("a.webm", 4)
    assert (glider.generation, list(Path().iterdir())) == (0, [])


def test_ctrl_c_leaves_the_film_so_far():
    script = """
import os, signal, threading, teralife
u = teralife.Universe(64, "B2/S", engine="cpu")
u.soup(0.3, seed=1)
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    u.record("a.gif", 10**12)
except KeyboardInterrupt:
    print(u.generation > 0)
"""
    assert interpreter(script) == "True\n"
    assert imread("a.gif").shape[:2] == (64, 64)
