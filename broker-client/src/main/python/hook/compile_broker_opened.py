"""Notes which files of a staged Python a program opens that are still only links to their originals.

The copy's file `used` has a line for each folder that it stands for, with a tab before the original's path, and then
the names that are staged. New names go to the run's file `opened`. This file keeps to the syntax of Python 3.6.
"""

import atexit
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EVENTS = frozenset({"open", "os.listdir", "os.scandir"})


class _Notes:
    def __init__(self, copy: str, run_folder: str) -> None:
        with open(os.path.join(copy, "used"), "rb") as file:
            lines = os.fsdecode(file.read()).split("\n")
        origins = [line.split("\t", 1) for line in lines if "\t" in line]
        # A library is mapped under its original's path, and a build runs on the originals.
        self._names = {copy + "/": "", **{origin + "/": name + "/" for name, origin in origins}}
        self._folders = tuple(sorted(self._names, key=len, reverse=True))
        self._copy = copy
        self._origins = {os.path.join(copy, name, ""): origin for name, origin in origins}
        self._known = {"", *lines, *(name for name, _ in origins)}
        self._opened = os.path.join(run_folder, "opened")

    def add(self, path: str) -> None:
        if not path.startswith(self._folders):
            return
        folder = next(folder for folder in self._folders if path.startswith(folder))
        name = os.path.normpath(self._names[folder] + path[len(folder) :])
        package, is_byte_code, file_name = name.partition("/__pycache__")
        if is_byte_code:
            name = f"{package}{file_name.partition('.')[0]}.py" if file_name.endswith(".pyc") else package
        # For a file that is absent, its folder will do. Its name may be another in each run.
        while name not in self._known and not os.path.lexists(os.path.join(self._copy, name)):
            name = os.path.dirname(name)
        if name not in self._known and name.isprintable():
            self._known.add(name)
            try:
                file = os.open(self._opened, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
                try:
                    os.write(file, name.encode() + b"\n")
                finally:
                    os.close(file)
            except OSError:
                pass

    def add_modules(self) -> None:
        for module in list(sys.modules.values()):
            # Any other kind might import something when it is asked.
            path = vars(module).get("__file__") if type(module) is type(sys) else None
            if isinstance(path, str):
                self.add(path)

    def add_start_up(self) -> None:
        """What Python has read before it came to this file."""
        self.add_modules()
        for folder in list(sys.path):
            self.add(folder)
            if folder.startswith(self._folders) and os.path.isdir(folder):
                for name in os.listdir(folder):
                    if name.endswith(".pth"):
                        self.add(os.path.join(folder, name))
                        self._follow_out_of_the_copy(folder, name)

    def _follow_out_of_the_copy(self, folder: str, pth_file: str) -> None:
        """A relative line that leaves the environment has led nowhere, since it is meant from the original's place."""
        for top, origin in self._origins.items():
            if folder.startswith(top) and os.access(os.path.join(folder, pth_file), os.R_OK):
                with open(os.path.join(folder, pth_file), "rb") as file:
                    lines = [os.fsdecode(line).rstrip() for line in file if line.startswith((b"..", b"./"))]
                for place in (os.path.normpath(os.path.join(origin, folder[len(top) :], line)) for line in lines):
                    if not place.startswith(origin + "/") and os.path.exists(place):
                        sys.path.append(place)

    def add_libraries(self) -> None:
        self.add_modules()
        try:
            with open("/proc/self/maps", "rb") as maps:
                paths = {line.partition(b" /")[2] for line in maps}
        except OSError:
            return
        for path in paths:
            self.add("/" + os.fsdecode(path).rstrip("\n"))


def start(copy: str, run_folder: str) -> None:
    notes = _Notes(copy, run_folder)
    notes.add_start_up()
    atexit.register(notes.add_libraries)

    # It holds all that it needs, since Python still calls it once it has emptied this module.
    def notice(event: str, arguments: "Any", events: "Any" = _EVENTS) -> None:
        if event in events:
            try:
                if event != "open" or not arguments[2] & os.O_ACCMODE:
                    notes.add(os.fsdecode(arguments[0]))
            except Exception:  # It is a descriptor, or Python is ending. An error would fail the program's own call.
                pass

    if hasattr(sys, "addaudithook"):
        sys.addaudithook(notice)
