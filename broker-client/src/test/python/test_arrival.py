"""A program that starts while its cache is being fetched. The test holds the lock, as the client does."""

import fcntl
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from node import TIMEOUT_SECONDS, Node, report

NUMBA = """
    import json, numba

    @numba.njit(cache=True)
    def double(x):
        return 2 * x

    print("imported", flush=True)
    print(json.dumps([double(21), len(double.stats.cache_hits)]))
"""
A_FOLDER = """
    import json, os
    print("started", flush=True)
    import cupy
    print(json.dumps([os.environ.get("CUPY_CACHE_DIR"), cupy.SEEN]))
"""


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    node = Node(tmp_path_factory.mktemp("published"))
    node.write("main.py", NUMBA)
    node.run("main.py")
    return node.cache


@contextmanager
def fetching(node, **variables):
    """Gives the program once it has printed a line. What it prints after the fetch is then in `result`."""
    with open(node.run_folder / "fetching", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        program = subprocess.Popen(
            [sys.executable, "main.py"],
            cwd=node.project,
            env=node.environment(**variables),
            stdout=subprocess.PIPE,
            text=True,
        )
        assert program.stdout.readline()
        yield program
    with program:
        program.result = report(subprocess.CompletedProcess([], program.wait(TIMEOUT_SECONDS), program.stdout.read()))


@pytest.mark.parametrize(("succeeds", "has_crashed", "hits"), [(True, False, 1), (False, False, 0), (True, True, 0)])
def test_numba_loads_only_what_a_finished_fetch_has_brought(node, published, succeeds, has_crashed, hits):
    node.write("main.py", NUMBA)

    with fetching(node) as program:
        shutil.copytree(published, node.cache, dirs_exist_ok=True)
        if has_crashed:
            (node.cache / "crashed").write_text("1\n")
        if succeeds:
            (node.run_folder / "fetching").unlink()

    assert program.result == [42, hits]
    assert len(node.reported("compiled")) == has_crashed


@pytest.mark.parametrize("succeeds", [True, False])
def test_a_compiler_with_only_a_folder_is_imported_after_the_fetch(node, succeeds):
    node.write("main.py", A_FOLDER)
    node.write("cupy.py", "import os; SEEN = os.path.exists(os.environ['COMPILE_BROKER_CACHE'] + '/cupy')")
    folder = node.cache / "cupy"

    with fetching(node, COMPILE_BROKER_HOOK_RUNTIMES="cuda", CUPY_CACHE_DIR=str(folder)) as program:
        folder.mkdir()
        if succeeds:
            (node.run_folder / "fetching").unlink()

    assert program.result == [str(folder) if succeeds else None, True]


def test_a_signal_that_the_program_handles_does_not_end_the_wait(node):
    node.write("timed.py", NUMBA)
    node.write(
        "main.py",
        """
        import itertools, os, signal, sys
        waits = itertools.count()

        def tick(number, frame):
            if frame.f_code.co_name == "_await_the_lock" and next(waits) == 3:
                os.write(1, b"interrupted\\n")

        sys.stdout = open(os.devnull, "w")
        signal.signal(signal.SIGALRM, tick)
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        import timed
        signal.setitimer(signal.ITIMER_REAL, 0)
        os.write(1, b"null\\n")
        """,
    )

    with fetching(node):
        (node.run_folder / "fetching").unlink()

    assert len(node.reported("compiled")) == 1


COMPILED_SOURCES = """
    import json, sys
    compiled = []
    sys.addaudithook(lambda event, arguments: event == "compile" and compiled.append(str(arguments[1])))
    import numba
    keys = sys.modules["compile_broker_hook.keys"]
    print(json.dumps([any(name.endswith("hook/keys.py") for name in compiled), keys.cache_of.__code__.co_filename]))
"""


@pytest.mark.parametrize("is_cut", [False, True])
def test_the_hooks_byte_code_comes_with_the_cache_unless_it_is_damaged(node, published, tmp_path, is_cut):
    shutil.copytree(published, node.cache, dirs_exist_ok=True)
    hook = shutil.copytree(node.environment()["PYTHONPATH"], tmp_path / "moved", ignore=shutil.ignore_patterns("*.pyc"))
    [file] = (node.cache / "hook").iterdir()
    if is_cut:
        file.write_bytes(file.read_bytes()[:-1])
    node.write("main.py", COMPILED_SOURCES)

    done = node.run("main.py", PYTHONPATH=str(hook))

    assert report(done) == [is_cut, str(hook / "compile_broker_hook/keys.py")]


@pytest.mark.parametrize(
    ("before", "after"),
    [("", [True, False]), ("gc.disable()", [False, False]), ("gc.freeze()", [True, True])],
)
def test_the_collector_is_left_as_the_program_has_set_it(node, before, after):
    state = "print(json.dumps([gc.isenabled(), gc.get_freeze_count() > 1000]))"

    assert report(node.run("-c", f"import gc, json\n{before}\nimport numba\n{state}")) == after
