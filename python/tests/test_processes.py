"""Ctrl-C, threads, forks and exit, each in an interpreter of its own."""

import os
import subprocess
import sys

import pytest
from support import interpreter

import teralife

START = """
import os, signal, sys, threading, time
import teralife
engine = sys.argv[1]
# A shell starts its background jobs with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
def fresh(shape=(600, 1000)):
    universe = teralife.Universe(shape, "B2/S", engine=engine, threads=2)
    universe.soup(0.3, seed=1)
    return universe
u = fresh()
"""


@pytest.mark.parametrize("call", ["step", "trace"])
def test_ctrl_c_stops_a_run_and_leaves_the_universe_right(engine, call):
    # The signal comes from another thread, so the GIL must be free.
    script = f"""
u.step(16)
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    u.{call}(10**12)
except KeyboardInterrupt:
    u.step(3)
    unbroken = fresh()
    unbroken.step(u.generation)
    print(u.generation > 19, u.checksum == unbroken.checksum)
"""
    assert interpreter(START + script, engine) == "True True\n"


@pytest.mark.parametrize(
    "call",
    [
        "teralife.soups(64, 0.3, 1, rule='B2/S', generations=10**12, engine=engine)",
        "teralife.identify('rabbits', 'B3/S2378', generations=10**7)",
        "teralife.evolve(u.to_array(), 10**12, 'B2/S', engine=engine)",
    ],
)
def test_ctrl_c_stops_other_long_calls(call):
    script = f"""
threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    {call}
except KeyboardInterrupt:
    print("stopped")
"""
    assert interpreter(START + script, "cpu") == "stopped\n"


def test_ctrl_c_loses_no_results():
    script = """
def partial(call):
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        call()
    except KeyboardInterrupt as stop:
        return stop.partial
trace = partial(lambda: u.trace(10**12))
print(len(trace) == u.generation > 0, trace[-1] == u.population)
rows = partial(lambda: teralife.soups(8, 0.3, 10**7, engine=engine))
again = teralife.soups(8, 0.3, len(rows["seed"]), engine=engine)
print(all((rows[name] == again[name]).all() for name in again))
"""
    assert interpreter(START + script, "cpu") == "True True\nTrue\n"


def test_no_false_error_is_printed_in_a_container(monkeypatch):
    for name in ["XDG_RUNTIME_DIR", "NODEVICE_SELECT"]:
        monkeypatch.delenv(name, raising=False)
    assert interpreter(START + "print(u.engine)", "gpu") == "gpu\n"


def test_threads_take_turns_with_a_universe(engine):
    script = """
threads = [threading.Thread(target=lambda: [u.step(5) for _ in range(4)]) for _ in range(3)]
for thread in threads: thread.start()
for thread in threads: thread.join()
alone = fresh()
alone.step(60)
print(u.checksum == alone.checksum)
signal.signal(signal.SIGALRM, lambda *_: u.step())
signal.setitimer(signal.ITIMER_REAL, 0.2)
try:
    u.step(10**12)
except RuntimeError as error:
    print(error)
"""
    printed = interpreter(START + script, engine)
    assert printed == "True\nthis universe is in the middle of a call\n"


def test_threads_that_edit_one_universe_lose_no_cell():
    script = """
import numpy as np
u = teralife.Universe((60, 6), engine=engine)
def stamp(row, column):
    u.stamp(np.eye(6, dtype=int)[[column]], row, 0)
def stride(row, column):
    u[row, column::3] = 1
def mask(row, column):
    u[np.arange(360).reshape(60, 6) == 6 * row + column] = 1
def fill(edit, column):
    for row in range(60):
        edit(row, column)
edits = [(stride, 0), (stride, 1), (stamp, 2), (mask, 5)]
threads = [threading.Thread(target=fill, args=edit) for edit in edits]
for thread in threads: thread.start()
for thread in threads: thread.join()
print(u.population)
"""
    assert interpreter(START + script, "cpu") == "360\n"


def test_an_array_of_the_plane_is_whole_while_another_thread_steps():
    script = """
u = teralife.load("glider", engine=engine)
stepper = threading.Thread(target=lambda: [u.step(16) for _ in range(200)])
stepper.start()
print({int(u.to_array().sum()) for _ in range(200)})
"""
    assert interpreter(START + script, "cpu") == "{5}\n"


def test_a_forked_child_works_or_says_why_not(engine):
    script = """
u.step(20)
before = u.copy()
sent = __import__("pickle").dumps(u)
u.step(20)
expected = u.checksum
if os.fork() == 0:
    for make in [lambda: before, lambda: __import__("pickle").loads(sent), fresh]:
        try:
            child = make()
            child.step(40 - child.generation)
            print(child.checksum == expected)
        except RuntimeError as error:
            print("refused", "fork" in str(error))
    print(teralife.Universe(5000).engine)
    sys.exit()
print(os.wait()[1], u.population > 0)
"""
    inherited = "True" if engine == "cpu" else "refused True"
    lines = interpreter(START + script, engine).splitlines()
    assert lines[:3] + lines[4:] == [inherited, "True", inherited, "0 True"]
    assert lines[3] == "cpu" or engine == "cpu"


def test_the_interpreter_ends_well_while_a_daemon_thread_steps(engine):
    script = """
threading.Thread(target=fresh().step, args=[10**12], daemon=True).start()
time.sleep(0.5)
"""
    first = "import atexit\natexit.register(lambda: (u.step(2), print(u.generation)))"
    assert interpreter(first + START + script, engine) == "2\n"


def test_a_progress_bar_reaches_the_end(capsys):
    teralife.Universe(8).step(7, progress=True)
    teralife.soups(8, 0.3, 5, progress=True)
    printed = capsys.readouterr().err
    assert "7/7" in printed
    assert "5/5" in printed


def test_a_kernel_that_the_driver_gets_wrong_is_named_and_replaced(tmp_path):
    words = [sys.executable, "-c", START + "u.step(8); print(u.checksum)", "gpu"]
    environment = {**os.environ, "TERALIFE_CACHE": str(tmp_path / "cache")}

    def run():
        return subprocess.run(words, env=environment, capture_output=True, text=True, check=True)

    first = run()
    for verdict in (tmp_path / "cache").glob("right-*"):
        if "PassKind" in (text := verdict.read_text()):
            verdict.write_text(text.replace("\ntrue", "\nfalse"))
    second = run()
    assert first.stdout == second.stdout
    assert first.stderr == ""
    assert "wrong results" in second.stderr
