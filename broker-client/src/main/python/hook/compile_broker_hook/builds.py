"""Tells one build of a compiler's packages from another, which a version does not."""

from __future__ import annotations

import functools
import hashlib
import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path


def digest_of(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def digest_of_file(file: str) -> str:
    """Empty for a file that is not there."""
    try:
        return hashlib.sha256(Path(file).read_bytes()).hexdigest()
    except OSError:
        return ""


def shortened(facts: Mapping[str, object]) -> dict[str, str]:
    """The facts of an entry, as its record holds them."""
    return {phrase: digest_of(value)[:8] for phrase, value in facts.items()}


def unstaged(text: str) -> str:
    """With the original paths of a staged Python. A copy's path and its libraries' sizes must be in no key."""
    for copy, original in _staged_folders():
        text = text.replace(copy, original)
    return text


@functools.cache
def _staged_folders() -> list[tuple[str, str]]:
    copy = os.environ.get("COMPILE_BROKER_HOOK_COPY")
    if copy:
        with suppress(OSError):
            origins = re.findall(r"(?m)^(\w+)\t(.*)", os.fsdecode(Path(copy, "used").read_bytes()))
            return [(f"{copy}/{name}/", origin + "/") for name, origin in origins]
    return []


@functools.cache
def build_of(package: str, companions: str = "") -> str | None:
    """The digest of an imported package as it was installed, and of the distributions that match `companions`.

    None if no installer vouches for the package, as for a checkout, whose files may change at any time.
    """
    folder = Path(sys.modules[package].__file__ or "").parent
    own = [
        _listing(each, package) for each in _distributions(folder.parent, rf"(py|lib|pytorch_)?{package}(_rocm|_xpu)?")
    ]
    if not any(is_the_owner for _, is_the_owner in own):
        return None
    sites = {folder.parent, *(Path(each) for each in sys.path if isinstance(each, str))} if companions else set()
    others = [_listing(each, package) for site in sites for each in _distributions(site, companions)]
    # A library that was rebuilt by hand and copied over the installed one.
    libraries = sorted(path for pattern in ("*.so*", "lib/*.so*") for path in folder.glob(pattern) if path.exists())
    return digest_of(
        sorted({listing for listing, _ in own + others}),
        [(library.name, os.path.getsize(unstaged(str(library)))) for library in libraries],
    )


def _distributions(site: Path, pattern: str) -> list[Path]:
    """The lists of files that pip and conda keep."""
    found = []
    for folder, suffix in ((site, ".dist-info"), (site / "../../../conda-meta", ".json")):
        with suppress(OSError):
            for name in os.listdir(folder):
                if name.endswith(suffix) and re.match(f"({pattern})_\\d", name.lower().replace("-", "_")):
                    found.append(folder / name)
    return found


def _listing(distribution: Path, package: str) -> tuple[str, bool]:
    """Its name with the digest of its files' checksums, and whether it has installed `package`."""
    try:
        if distribution.suffix == ".json":  # Its name holds the build, and its text holds the environment's path.
            return distribution.name, f'/{package}/__init__.py"'.encode() in distribution.read_bytes()
        record = (distribution / "RECORD").read_bytes()
    except OSError:
        return distribution.name, False
    # Scripts and the installer's notes hold the environment's path too.
    lines = [line for line in record.splitlines() if b",sha" in line and not re.match(rb"\.\.|[^/]*-info/", line)]
    is_the_owner = any(line.startswith(f"{package}/__init__.py,".encode()) for line in lines)
    return distribution.name + hashlib.sha256(b"\n".join(sorted(lines))).hexdigest(), is_the_owner
