import json
import os
import subprocess
import sys

import numpy as np

GLIDER = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]])
TYPES = ["?", "i1", "u1", "i2", ">u2", ">i4", "u4", "i8", "u8", "f2", "f4", "f8", ">f8"]
# Births, survivals and states.
RULES = {"Life": ([3], [2, 3], 2), "B36/S23": ([3, 6], [2, 3], 2), "345/2/4": ([2], [3, 4, 5], 4)}


def plain_life(cells, generations, rule="Life"):
    births, survivals, states = RULES[rule]
    cells = np.array(cells, dtype=int)
    for _ in range(generations):
        alive = (cells == 1).astype(int)
        shifts = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]
        count = sum(np.roll(alive, shift, (0, 1)) for shift in shifts)
        lives = (cells == 0) & np.isin(count, births) | (cells == 1) & np.isin(count, survivals)
        cells = np.where(lives, 1, np.where(cells > 0, (cells + 1) % states, 0))
    return cells


def noise(shape, seed=1, states=2):
    return np.random.default_rng(seed).integers(0, states, shape)


def command(arguments):
    """The JSON that the `teralife` command prints."""
    words = [os.environ["TERALIFE"], *arguments.split(), "--json"]
    return json.loads(subprocess.run(words, check=True, capture_output=True).stdout)


def interpreter(script, *arguments):
    """What a script prints in an interpreter of its own, which must end well and say no more."""
    words = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", script, *arguments]
    result = subprocess.run(words, capture_output=True, text=True, timeout=240)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout
