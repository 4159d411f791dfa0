"""Functions that lack cache=True are cached only on request, and behave as before."""

from node import report

PROGRAM = """
    import ctypes, json, warnings
    import numba, numpy as np
    from numba.experimental import jitclass

    warnings.simplefilter("error")
    callback = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: 7)

    @jitclass([("value", numba.int64)])
    class Box:
        def __init__(self, value):
            self.value = value

    @numba.njit
    def count():
        yield 5

    plain = numba.njit(lambda x: x + 1)
    pointer = numba.njit(lambda: callback())
    in_object_mode = numba.jit(lambda: sorted({2, 1}), forceobj=True)
    ufunc = numba.vectorize(["i8(i8)"])(lambda x: x * 2)
    cfunc = numba.cfunc("i8()")(lambda: 3)
    results = [plain(1), pointer(), in_object_mode(), int(ufunc(2)), cfunc.ctypes(), Box(4).value]
    results += [numba.njit(lambda: next(count()))(), "define" in plain.inspect_llvm(plain.signatures[0])]
    assert cfunc.native_name in cfunc.inspect_llvm()
    print(json.dumps({"results": results, "hits": [len(plain.stats.cache_hits), cfunc.cache_hits]}))
    """
RESULTS = [2, 7, [1, 2], 4, 3, 4, 5, True]


def test_nothing_is_cached_without_the_opt_in(node):
    node.write("main.py", PROGRAM)

    assert report(node.run("main.py")) == {"results": RESULTS, "hits": [0, 0]}
    assert node.entries() == []


def test_the_opt_in_hits_and_adds_no_warning(node):
    node.write("main.py", PROGRAM)

    cold, warm = (node.run("main.py", COMPILE_BROKER_HOOK_CACHE_ALL="1") for _ in range(2))

    assert report(cold) == {"results": RESULTS, "hits": [0, 0]}
    assert report(warm) == {"results": RESULTS, "hits": [1, 1]}
    assert cold.stderr + warm.stderr == ""
