"""Programs whose code depends on what was compiled before. SWEEP picks the order; the values end up the same."""

import importlib
import os
import sys
import tempfile
from pathlib import Path

import numba
import numpy as np
from harness import CACHE, N, outcome, run
from numba import njit

FIRST = N == 2
VALUE = 1


def _change_value(value):
    global VALUE
    VALUE = value


def _caller_of(callee, **options):
    @njit(cache=CACHE, **options)
    def subject(x):
        return callee(x)

    return subject


def case_callee_compiled_with_an_older_global():
    callee = njit(lambda x: x * VALUE)
    callee(1 if FIRST else 1.0)
    _change_value(5)
    return _caller_of(callee)(1)


def case_global_changed_between_signatures():
    @njit(cache=CACHE)
    def subject(x):
        return x * VALUE

    first = subject(1)
    _change_value(N)
    return first, subject(1.0)


def case_callee_used_after_a_hit_on_its_caller():
    callee = njit(lambda x: x * VALUE)
    _change_value(N)
    first = _caller_of(callee)(1)
    _change_value(7)
    return first, callee(1), callee(1.0)


def case_recompile():
    @njit(cache=CACHE)
    def subject():
        return VALUE

    first = subject()
    _change_value(N)
    subject.recompile()
    return first, subject()


def case_callee_compiled_with_other_options():
    callee = njit(lambda x: 1 / x)
    if FIRST:
        callee(1.0)
    return outcome(_caller_of(callee, error_model="numpy"), 0.0)


def case_options_inherited_from_a_caller():
    @njit(cache=CACHE)
    def subject(x):
        return 1 / x

    if FIRST:
        _caller_of(subject, error_model="numpy")(1.0)
    return outcome(subject, 0.0)


def case_file_edited_after_import():
    with tempfile.TemporaryDirectory() as folder:
        source = "def subject():\n    return {}\n"
        path = Path(folder, "late.py")
        path.write_text(source.format(N))
        sys.path.append(folder)
        late = importlib.import_module("late")
        path.write_text(source.format(10))
        return njit(late.subject, cache=CACHE)()


def _read_past_the_end(index):
    @njit(cache=CACHE)
    def subject(array):
        return array[index]

    return outcome(subject, np.arange(4)[:2])


def case_boundscheck_assigned_by_the_program():
    numba.config.BOUNDSCHECK = int(not FIRST)
    return _read_past_the_end(2)


def case_boundscheck_exported_by_the_program():
    os.environ["NUMBA_BOUNDSCHECK"] = str(int(not FIRST))
    return _read_past_the_end(3)


run(globals(), isolated=True)
