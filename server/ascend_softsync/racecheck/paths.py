"""From the build machine's paths to the files of the workspace, by the longest common suffix."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Sequence

# A project's test stub may have the name of a toolkit header, and nothing else in common with it.
_TOOLKIT = re.compile(r"/(?:ascend-toolkit|tikcpp|asc/impl|asc/include)/")

Parts = tuple[str, ...]


class Paths:
    """Of several equally good files none is picked, unless the rest of the log says which."""

    def __init__(
        self,
        files: Iterable[str],
        named: Collection[str],
        logged: Iterable[str],
        closure: Callable[[str], Sequence[str]],
    ) -> None:
        """`named` are the files that the user pointed at. `closure` gives what a file includes."""
        self._closure = closure
        by_name: dict[str, list[str]] = {}
        for file in sorted(files):
            by_name.setdefault(_parts(file)[-1], []).append(file)
        self._candidates = {
            path: _longest(path, by_name.get(_parts(path)[-1], []), named) for path in logged
        }
        roots = {_roots(p, files[0]) for p, files in self._candidates.items() if len(files) == 1}
        for path, found in self._candidates.items():
            if len(found) > 1:
                self._candidates[path] = _under_known_roots(path, found, roots) or found

    @property
    def files(self) -> set[str]:
        """All that the log may mean."""
        return {file for files in self._candidates.values() for file in files}

    def of_stack(self, stack: Sequence[str]) -> list[list[str]]:
        """The candidates for each frame, innermost first. A caller includes its callee."""
        found = [self._candidates[path] for path in stack]
        for inner in reversed(range(len(found))):
            if len(found[inner]) > 1:
                outer = [files[0] for files in found[inner + 1 :] if len(files) == 1]
                seen = {file for caller in outer for file in self._closure(caller)}
                found[inner] = [file for file in found[inner] if file in seen] or found[inner]
        return found


def _parts(path: str) -> Parts:
    return tuple(posixpath.normpath(path.replace("\\", "/")).split("/"))


def _shared(one: Parts, other: Parts) -> int:
    pairs = enumerate(zip(one[::-1], other[::-1], strict=False))
    return next((count for count, (a, b) in pairs if a != b), min(len(one), len(other)))


def _longest(path: str, files: list[str], named: Collection[str]) -> list[str]:
    parts, least = _parts(path), 2 if _TOOLKIT.search(path) else 1
    lengths = {file: _shared(parts, _parts(file)) for file in files}
    ranks = {
        file: (file in named and length > 1, length, file in named)
        for file, length in lengths.items()
        if length >= least
    }
    best = max(ranks.values(), default=None)
    return [file for file, rank in ranks.items() if rank == best]


def _roots(path: str, file: str) -> tuple[Parts, Parts]:
    """The folder on the build machine and the one here that correspond."""
    there, here = _parts(path), _parts(file)
    length = _shared(there, here)
    return there[:-length], here[:-length]


def _under_known_roots(path: str, files: list[str], roots: set[tuple[Parts, Parts]]) -> list[str]:
    return [file for file in files if _roots(path, file) in roots]
