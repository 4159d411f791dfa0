"""Finds the cache for this Python, when it first imports a compiler.

The client may have prepared one for it. If not, the process attaches: it has the client do what `run` would have done
for it, and adopts the variables. docs/protocol.md has the details. This file keeps to the syntax of Python 3.6.
"""

import os
import sys
from contextlib import suppress
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import MutableMapping
    from typing import Any

_HERE = os.path.dirname(os.path.abspath(__file__))
_PACKAGE = "compile_broker_hook"
_CACHE = "COMPILE_BROKER_CACHE"
_FOR = "COMPILE_BROKER_HOOK_FOR"
# In the answer to the one process that has to end the attached run: the file that then holds the run's summary.
_ENDS = "COMPILE_BROKER_HOOK_ENDS"


def start(variables: "dict[str, str]", folder: str, script: str) -> "Any":
    """Takes the process's state at its start. Returns what patches the compilers, or None if nothing is shared."""
    # Whatever Python a recipe's build starts is part of that recipe.
    is_build = _FOR not in variables and os.path.isdir(os.path.join(_HERE, _PACKAGE))
    if not is_build and variables.get(_CACHE, "") not in ("", variables.get("COMPILE_BROKER_HOOK_CACHE")):
        return None  # The cache is another runtime's, and the program may need it.
    if not is_build and not _is_prepared(variables):
        for environment in (os.environ, variables):
            _leave_the_cache(variables, environment)
        variables = _attach(variables, folder, script)
    if not variables.get(_CACHE):
        return None
    cache = os.path.join(folder, variables[_CACHE])
    try:
        # Not through sys.path, which the program may have replaced by now.
        _load(_PACKAGE, [os.path.join(os.path.dirname(cache), "hook"), _HERE])
        return import_module(_PACKAGE + ".compilers").Compilers(variables, folder)
    except Exception:
        _leave_the_cache(variables, os.environ)
        raise


def _load(name: str, folders: "list[str]") -> "Any":
    if name not in sys.modules:
        spec: Any = PathFinder.find_spec(name, folders)
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def _is_prepared(variables: "dict[str, str]") -> bool:
    """Whether the cache's key describes this Python, with these variables and outside any container."""
    try:
        root, digest, python = variables[_FOR].split(":", 2)
        folder = os.path.dirname(variables[_CACHE])
        with open(os.path.join(folder, "root")) as text:
            root = root or text.read()
        # Its folder is what makes a venv.
        is_same = os.path.samefile(python, sys.executable) and os.path.samefile(
            os.path.dirname(python), os.path.dirname(sys.executable)
        )
        is_staged = sys.executable.startswith(os.path.dirname(folder) + os.sep)
        return (is_staged or is_same) and digest == _digest_of(variables) and root == identity_of("/")
    except (OSError, ValueError, KeyError):
        return False


def identity_of(folder: str) -> str:
    status = os.stat(folder)
    return f"{status.st_dev}.{status.st_ino}"


def _digest_of(variables: "dict[str, str]") -> str:
    """Of those that the key was made from. AnyPython.java makes the same."""
    import hashlib

    read = variables["COMPILE_BROKER_HOOK_READ"].split()
    prefixes = tuple(pattern[:-1] for pattern in read if pattern.endswith("*"))
    text = ""
    for name in sorted(name for name in variables if name in read or name.startswith(prefixes)):
        value = _without(variables[_CACHE], variables[name])
        if value and name not in ("PWD", "NUMBA_CACHE_DIR") and not name.endswith("_NUM_THREADS"):
            text += f"{name}={value}\0"
    return hashlib.sha256(os.fsencode(text)).hexdigest()


def _without(cache: str, value: str) -> str:
    """A variable may be a list of options, of which the others stay."""
    return ",".join(option for option in value.split(",") if cache not in option)


def _leave_the_cache(variables: "dict[str, str]", environment: "MutableMapping[str, str]") -> None:
    for name in variables.get("COMPILE_BROKER_HOOK_POINTING", "").split() if _CACHE in variables else ():
        value = _without(variables[_CACHE], environment.pop(name, ""))
        if value:
            environment[name] = value


def _attach(variables: "dict[str, str]", folder: str, script: str) -> "dict[str, str]":
    client = variables.get("COMPILE_BROKER_HOOK_CLIENT", os.path.normpath(_HERE + "/../../../bin/broker-client"))
    if not client or not sys.executable:
        return {}
    command = _command(variables, os.path.join(folder, script))
    answer = None
    if variables.get("COMPILE_BROKER_HOOK_HOST", "").partition(" ")[0] not in ("", identity_of("/")):
        answer = _load("compile_broker_container", [_HERE]).ask_the_host(variables, folder, command)
    if answer is None:
        answer = _ask(client, variables, folder, command)
    exports = dict(os.fsdecode(item).partition("=")[::2] for item in answer.split(b"\0")[:-1] if item)
    if _CACHE not in exports:
        return {}
    if _ENDS in exports:
        import atexit

        summary_file, outer = exports.pop(_ENDS), variables.get("COMPILE_BROKER_HOOK_OUTER")
        atexit.register(_end, summary_file, os.getpid(), summary_file.startswith(f"{outer}/"))
    # In a container, the client has seen another root folder and some other variables.
    exports[_FOR] = ":".join([identity_of("/"), _digest_of({**variables, **exports}), sys.executable])
    for name, value in exports.items():
        # What the program has set itself stays, as it does under `run`.
        if os.environ.get(name) in (None, variables.get(name)):
            os.environ[name] = value
    return exports


def _command(variables: "dict[str, str]", script: str) -> "list[str]":
    """As much of this process's command line as its key depends on."""
    flags = "I" * sys.flags.isolated or "E" * sys.flags.ignore_environment + "s" * sys.flags.no_user_site
    flags += "" if variables.get("PYTHONOPTIMIZE") else "O" * sys.flags.optimize
    # A console script's folder is no project.
    is_own = os.path.isfile(script) and os.path.dirname(os.path.normpath(script)) != os.path.dirname(sys.executable)
    return [sys.executable, *(["-" + flags] if flags else []), script if is_own else "-"]


def _ask(client: str, variables: "dict[str, str]", folder: str, command: "list[str]") -> bytes:
    import subprocess

    try:
        # In a session of its own, since a part of it stays until this process ends.
        return subprocess.run(
            ["/bin/bash", "-p", client, "attach", "--", *command],
            cwd=folder,
            env={**variables, "COMPILE_BROKER_HOOK_PROCESS": f"{os.getpid()} {os.getppid()}"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            start_new_session=True,
        ).stdout
    except OSError as error:
        _say(f"broker-client: {client} cannot start ({error}), so nothing is shared.\n")
        return b""


def _end(summary_file: str, pid: int, has_outer_run: bool) -> None:
    """Stays until what was compiled is published, because a scheduler kills all that outlives a task."""
    import fcntl

    if os.getpid() != pid:
        return
    with suppress(OSError), open(summary_file, "r+", errors="replace") as summary:
        with open(os.path.join(os.path.dirname(summary_file), "ended"), "w") as status:
            status.write("1\n" if hasattr(sys, "last_value") else "0\n")
        with suppress(OSError):  # It ends the watcher's nap.
            pipe = os.open(os.path.join(os.path.dirname(summary_file), "answers"), os.O_WRONLY | os.O_NONBLOCK)
            os.write(pipe, b"\n")
            os.close(pipe)
        fcntl.flock(summary, fcntl.LOCK_EX)
        # Nobody may read a replaced stderr any more, as in a notebook's kernel. An outer run says what is left.
        if sys.stderr is sys.__stderr__ or not has_outer_run:
            _say(summary.read())
            summary.truncate(0)


def _say(text: str) -> None:
    with suppress(OSError, ValueError, AttributeError):  # The program may have closed or removed stderr.
        sys.stderr.write(text)
        sys.stderr.flush()
