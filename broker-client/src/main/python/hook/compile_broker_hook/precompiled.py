"""Shares the hook's own byte code through the cache, since compiling it takes a fresh node longer than its fetch.

A file holds the modules that one process had to compile. Like Numba's entries, it starts with the SHA-256 of its rest.
The cache's key covers the hook's sources.
"""

import _imp
import hashlib
import marshal
import os
import sys
from contextlib import suppress
from importlib.machinery import FileFinder, SourceFileLoader
from importlib.util import MAGIC_NUMBER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDER = "hook"

_PACKAGE = os.path.dirname(__file__)
_SEAL_BYTES = 32
_FORMAT = MAGIC_NUMBER + bytes([sys.flags.optimize])

# By module name.
_shared: "dict[str, Any]" = {}
_unshared: "dict[str, Any]" = {}


def load_from(cache: str) -> None:
    """For the modules that are not imported yet. It does not wait for a cache that is on its way."""

    class Loader(SourceFileLoader):
        def get_code(self, name: str) -> "Any":
            if not _shared:
                _read_all(os.path.join(cache, FOLDER))
            if name not in _shared:
                _unshared[name] = super().get_code(name)
            return _placed_at(self.path, _shared.get(name) or _unshared[name])

    sys.path_importer_cache[_PACKAGE] = FileFinder(_PACKAGE, (Loader, [".py"]))


def share(cache: str) -> None:
    """For a process that adds to the artifact anyway."""
    if not _unshared:
        return
    folder = os.path.join(cache, FOLDER)
    _read_all(folder)
    # With no path in it, the broker stores it once for all projects.
    codes = {name: _placed_at("", _copy(code)) for name, code in sorted(_unshared.items()) if name not in _shared}
    _unshared.clear()
    if codes:
        name = hashlib.sha256(_FORMAT + " ".join(codes).encode()).hexdigest()
        with suppress(OSError):
            _write(os.path.join(folder, name), _FORMAT + marshal.dumps(codes))


def _read_all(folder: str) -> None:
    with suppress(OSError):
        for name in os.listdir(folder):
            with open(os.path.join(folder, name), "rb") as file:
                seal, rest = file.read(_SEAL_BYTES), file.read()
            if rest.startswith(_FORMAT) and hashlib.sha256(rest).digest() == seal:
                _shared.update(marshal.loads(rest[len(_FORMAT) :]))


def _write(path: str, content: bytes) -> None:
    with suppress(FileExistsError):
        os.mkdir(os.path.dirname(path))
    temporary = f"{path}.{os.urandom(8).hex()}.tmp"
    with open(temporary, "xb") as file:
        file.write(hashlib.sha256(content).digest() + content)
    try:
        os.link(temporary, path)  # One that is there may be on its way to the broker.
    finally:
        os.unlink(temporary)


def _copy(code: "Any") -> "Any":
    return marshal.loads(marshal.dumps(code))


def _placed_at(source: str, code: "Any") -> "Any":
    _imp._fix_co_filename(code, source)  # type: ignore[attr-defined]
    return code
