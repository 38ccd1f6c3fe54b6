"""A file has one path however it is reached, and goes back in the client's spelling."""

import os
import re
from pathlib import Path
from urllib.parse import quote, unquote

_FILE = re.compile(r"file:(?://(?P<host>[^/]*))?(?P<path>/.*)", re.IGNORECASE | re.DOTALL)
_DRIVE = re.compile(r"/[A-Za-z]:")


def name_of(uri: str) -> str:
    """The same for all spellings of one URI, but with links not followed."""
    if (match := _FILE.fullmatch(uri)) is None:
        return uri
    path = unquote(match["path"], errors="surrogateescape")
    if _DRIVE.match(path):
        path = path[:3].lower() + path[3:]
        return path[1:] if os.name == "nt" else path
    return path if match["host"] in (None, "", "localhost") else f"//{match['host']}{path}"


def path_of(uri: str) -> str:
    """The real path, or the URI itself for a buffer with no file."""
    name = name_of(uri)
    return os.path.realpath(name) if is_file(name) and "\0" not in name else uri


def is_file(path: str) -> bool:
    return os.path.isabs(path)


class Spellings:
    """How the client reaches folders, so that an unopened file is named the way it would be."""

    def __init__(self) -> None:
        self._folders: dict[str, str] = {}
        self._uris: dict[str, str] = {}

    def learn_folder(self, uri: str) -> None:
        self._folders[path_of(uri)] = uri.rstrip("/")
        self.learn_file(uri.rstrip("/"))

    def learn_file(self, uri: str) -> None:
        self._uris.clear()
        while (uri := uri.rpartition("/")[0]) and _FILE.fullmatch(uri) and not uri.endswith("/"):
            self._folders.setdefault(path_of(uri), uri)

    def uri(self, path: str) -> str:
        if path not in self._uris:
            self._uris[path] = self._spell(Path(path)) if is_file(path) else path
        return self._uris[path]

    def _spell(self, path: Path) -> str:
        for folder in path.parents:
            if (prefix := self._folders.get(str(folder))) is not None:
                rest = path.relative_to(folder).as_posix()
                return f"{prefix}/{quote(rest, errors='surrogateescape')}"
        return path.as_uri()
