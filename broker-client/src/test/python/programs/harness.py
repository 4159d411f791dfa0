"""Runs many cases in one process, and reports each one's result and whether it had to compile its `subject`."""

import json
import os
import sys
import traceback

from numba import njit
from numba.core import event

CACHE = bool(os.environ.get("USE_CACHE", "yes"))
N = int(os.environ.get("SWEEP", "2"))


class _Subjects(event.Listener):
    compiled = False

    def on_start(self, started):
        # Other passes run after a hit too: an objmode block is compiled when it first runs, under its function's name.
        is_native = started.data["name"].startswith("native_")
        self.compiled |= is_native and started.data["qualname"].endswith("subject")

    def on_end(self, ended):
        pass


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except (ArithmeticError, IndexError) as error:
        return type(error).__name__


def _observe(case):
    listener = _Subjects()
    with event.install_listener("numba:run_pass", listener):
        try:
            return {"result": repr(case()), "compiled": listener.compiled}
        except Exception:
            return {"error": traceback.format_exc()}


def _observe_in_child(case):
    reader, writer = os.pipe()
    pid = os.fork()
    if pid == 0:
        os.write(writer, json.dumps(_observe(case)).encode())
        os._exit(0)
    os.close(writer)
    with open(reader) as pipe:
        text = pipe.read()
    status = os.waitpid(pid, 0)[1]
    return json.loads(text) if text else {"error": f"wait status {status}"}


def run(cases, isolated=False):
    """Isolate cases that change Numba itself: one such change alters every later key, and would hide the next."""
    njit(lambda: 0)()  # The children inherit a compiler that has started.
    observe = _observe_in_child if isolated else _observe
    chosen = {name[5:]: case for name, case in cases.items() if name.startswith("case_")}
    print(json.dumps({name: observe(case) for name, case in chosen.items() if name in (sys.argv[1:] or chosen)}))
