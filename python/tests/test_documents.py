"""The example and the manual's code do what they say."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

from matplotlib.image import imread

import teralife

PACKAGE = Path(__file__).parents[1]


def test_the_package_under_test_is_the_installed_one():
    assert "site-packages" in Path(teralife.__file__).parts
    assert doctest.testmod(teralife) == (0, 2)


def test_the_example_plots_the_decay_and_the_avalanches():
    arguments = ["--size", "64", "--generations", "2500", "--flips", "20", "--output", "a.png"]
    script = [sys.executable, PACKAGE / "examples/ash.py", *arguments]
    printed = subprocess.run(script, check=True, capture_output=True, text=True).stdout
    assert 0.01 < float(re.search(r"density (\S+)", printed)[1]) < 0.05
    assert int(re.search(r"largest changed (\d+)", printed)[1]) > 1
    assert imread("a.png").std() > 0


def test_the_manuals_code_runs():
    manual = (PACKAGE.parent / "docs/python.md").read_text(encoding="utf-8")
    code = "".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL))
    names = {}
    exec(code.replace("4096", "256").replace("100_000", "3").replace("5000", "50"), names)
    assert names["after"].shape == names["array"].shape
    assert list(names["rows"]) == ["seed", "transient", "period", "population"]
