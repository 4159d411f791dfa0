"""Compiles the sources of a staged Python, so that no node has to.

The client runs this text with `python -c` in the copy's folder. It keeps to the syntax of Python 3.6.
"""

import os
import py_compile
from contextlib import suppress

for folder, _, names in os.walk("."):
    for path in sorted(os.path.join(folder, name) for name in names if name.endswith(".py")):
        if not os.path.islink(path):
            with suppress(py_compile.PyCompileError):
                py_compile.compile(path, doraise=True)
