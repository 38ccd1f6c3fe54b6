"""The include folders that a `compile_commands.json` gives for each source file."""

import json
import os
import re
import shlex
from functools import cache

from ascend_softsync.messages import UserError
from ascend_softsync.project import files
from ascend_softsync.project.identity import identify
from ascend_softsync.source.encoding import decode

NAME = "compile_commands.json"

_MAX_BYTES = 256 << 20
_OPTION = re.compile(r"-I|-iquote|-isystem|-idirafter|--include-directory=?")
_QUOTED_FOLDER = re.compile(r"""(?:^|\s)['"]|(?:-I|-i[a-z]+|-directory=?)\s*\S*["'\\]""")


def locations(root: str) -> tuple[str, ...]:
    """Where clangd looks too."""
    return os.path.join(root, NAME), os.path.join(root, "build", NAME)


def include_folders(root: str) -> dict[str, tuple[str, ...]]:
    """Empty without a database. One that a build has left half written counts as none."""
    for path in locations(root):
        try:
            entries = json.loads(decode(files.read(path, _MAX_BYTES)[0])[0])
        except (UserError, ValueError, RecursionError):
            continue
        if isinstance(entries, list):
            return _by_file(entries, os.path.dirname(path))
    return {}


def _by_file(entries: list[object], base: str) -> dict[str, tuple[str, ...]]:
    real = cache(identify)
    shared: dict[tuple[str, ...], tuple[str, ...]] = {}
    found: dict[str, tuple[str, ...]] = {}
    for entry in entries:
        match entry:
            case {"file": str(file), "directory": str(directory), **rest}:
                directory = os.path.join(base, directory)
                named = _folders(_arguments(rest.get("arguments"), rest.get("command")))
                folders = tuple(real(os.path.join(directory, folder)) for folder in named)
                path = identify(os.path.join(directory, file))
                found.setdefault(path, shared.setdefault(folders, folders))
    return found


def _arguments(arguments: object, command: object) -> list[str]:
    if isinstance(arguments, list):
        return [argument for argument in arguments if isinstance(argument, str)]
    if not isinstance(command, str):
        return []
    try:
        # shlex is a hundred times slower, and a database may hold thousands of long commands.
        return shlex.split(command) if _QUOTED_FOLDER.search(command) else command.split()
    except ValueError:
        return []


def _folders(arguments: list[str]) -> list[str]:
    return [
        argument[option.end() :] or following
        for argument, following in zip(arguments, [*arguments[1:], ""], strict=False)
        if (option := _OPTION.match(argument))
    ]
