"""Lists of gitignore patterns, matched one path component at a time as git does."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from ascend_softsync.project.identity import within


class _Pattern(NamedTuple):
    regex: re.Pattern[str]
    negated: bool
    anywhere: bool  # it has no folder part, so the name alone decides


class Patterns:
    """The patterns of one list, relative to the folder `base`. Faulty lines are passed over."""

    def __init__(self, base: str, lines: Iterable[str]) -> None:
        self._base = base
        self._cut = len(base.rstrip(os.sep)) + 1
        patterns = list(enumerate(filter(None, map(compile_pattern, lines))))[::-1]
        self._by_name = [entry for entry in patterns if entry[1].anywhere]
        self._by_path = [entry for entry in patterns if not entry[1].anywhere]
        # Nearly every path matches nothing, and one test of all patterns at once says so.
        self._any_name = _union(pattern for _, pattern in self._by_name)
        self._any_path = _union(pattern for _, pattern in self._by_path)
        self._names: dict[str, tuple[int, bool] | None] = {}

    def verdict(self, path: str, *, folder: bool) -> bool | None:
        """What the last pattern that matches `path` itself says; None if there is none."""
        inside = path[self._cut :].replace(os.sep, "/")
        name = inside.rpartition("/")[2]
        if folder:
            inside, name = inside + "/", name + "/"
        if name not in self._names:
            self._names[name] = _last(self._by_name, name) if self._any_name.search(name) else None
        best = self._names[name]
        if self._by_path and self._any_path.match(inside):
            best = max(filter(None, (best, _last(self._by_path, inside))), default=None)
        return None if best is None else best[1]

    def covers(self, path: str) -> bool:
        """Whether the file `path` is matched, or lies in a folder that is."""
        if not (self._by_name or self._by_path) or not within(path, self._base):
            return False
        end = self._cut
        while (end := path.find(os.sep, end + 1)) > 0:
            if self.verdict(path[:end], folder=True):
                return True
        return bool(self.verdict(path, folder=False))


def compile_pattern(line: str) -> _Pattern | None:
    """None for a comment, an empty line, or a pattern that can match nothing."""
    # Imported here because it is slow to load, and many runs meet no pattern.
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    with suppress(ValueError, re.error):
        source, positive = GitIgnoreSpecPattern.pattern_to_regex(line)
        if source is not None:
            anywhere = "/" not in line.rstrip().removeprefix("!").removeprefix("**/").rstrip("/")
            if anywhere:
                source = source.replace("^(?:.+/)?", "^", 1)
            elif line.rstrip().endswith("/**"):
                source += "."  # what is inside the folder, not the folder
            return _Pattern(re.compile(source), not positive, anywhere)
    return None


def _union(patterns: Iterable[_Pattern]) -> re.Pattern[str]:
    sources = [pattern.regex.pattern.replace("(?P<ps_d>", "(?:") for pattern in patterns]
    return re.compile("|".join(sources) or "(?!)")


def _last(patterns: list[tuple[int, _Pattern]], subject: str) -> tuple[int, bool] | None:
    for number, pattern in patterns:
        match = pattern.regex.search(subject)
        # A match that ends at an earlier `/` is one of a parent folder, which had its own turn.
        if match and (match.lastgroup is None or match.end() == len(subject)):
            return number, not pattern.negated
    return None
