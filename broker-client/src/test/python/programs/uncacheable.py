"""What cannot be fingerprinted or moved to another process. Every case's result depends on SWEEP."""

import ctypes
import operator
import os

import numba
import numpy as np
from harness import CACHE, N, run
from numba import extending, njit
from numba.experimental import jitclass

LARGE = np.full(200_000, N)
VALUE = 1


def case_large_array():
    @njit(cache=CACHE)
    def subject():
        return LARGE[0]

    return subject()


def case_ctypes_function():
    callback = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: N)

    @njit(cache=CACHE)
    def subject():
        return callback()

    return subject()


def case_cfunc_callee():
    callee = numba.cfunc("i8()")(lambda: N)

    @njit(cache=CACHE)
    def subject():
        return callee()

    return subject()


def case_overload_that_reads_the_environment():
    def stub():
        pass

    @extending.overload(stub)
    def _():
        value = int(os.getenv("SWEEP"))
        return lambda: value

    @njit(cache=CACHE)
    def subject():
        return stub()

    return subject()


def case_overload_that_draws_a_random_number():
    def stub():
        pass

    @extending.overload(stub)
    def _():
        value = np.random.rand()
        return lambda: value

    @njit(cache=CACHE)
    def subject():
        return stub()

    np.random.seed(N)
    return subject()


def case_overload_that_counts_threads():
    def stub():
        pass

    @extending.overload(stub)
    def _():
        value = numba.get_num_threads()
        return lambda: value

    @njit(cache=CACHE)
    def subject():
        return stub()

    numba.set_num_threads(1 if N == 2 else 2)
    return subject()


def case_operator_that_reads_the_environment():
    @extending.overload(operator.matmul)
    def _(a, b):
        value = int(os.getenv("SWEEP"))
        return lambda a, b: value

    @njit(cache=CACHE)
    def subject(a):
        return a @ a

    return subject(1)


def case_overload_compiled_with_an_older_global():
    global VALUE
    VALUE = N
    callee = extending.register_jitable(lambda: VALUE)
    njit(lambda: callee())()
    VALUE = 5

    @njit(cache=CACHE)
    def subject():
        return callee()

    return subject()


def case_objmode_with_a_closure():
    seen = []

    def note():
        seen.append(N)

    @njit(cache=CACHE)
    def subject():
        with numba.objmode():
            note()

    subject()
    return seen


def case_deferred_type():
    link_type = numba.deferred_type()

    @jitclass([("value", numba.int64), ("next", numba.optional(link_type))])
    class Link:
        def __init__(self, value):
            self.value = value
            self.next = None

    link_type.define(Link.class_type.instance_type)

    @njit(cache=CACHE)
    def subject(link):
        return link.value

    return subject(Link(N))


def case_generator():
    @njit(cache=CACHE)
    def subject():
        yield N

    return njit(lambda: next(subject()))()


run(globals(), isolated=True)
