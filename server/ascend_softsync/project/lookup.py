"""Finds the files that use or may define a name, without parsing them.

Under an umbrella header each name is looked for in thousands of files. So sets of files are bit
masks, and a file that is searched often has its words entered in a hashed inverted index.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ascend_softsync import ir, syntax
from ascend_softsync.source.text import SourceText

# Indexing a file's words costs about as much as this many searches of its text.
_PLAIN_SEARCHES = 24
# So many files share an umbrella header. If two names are looked for in them, hundreds will be.
_MANY_FILES = 256
# A typical file has 400 words, so a name that it lacks hits one of its buckets once in 40 times.
_BUCKETS = 1 << 14


class FileSet(NamedTuple):
    paths: Sequence[str]
    mask: int


class _Answers(NamedTuple):
    """For one name: the files that were asked about, and those for which the answer is yes."""

    asked: int = 0
    found: int = 0


class Lookup:
    """Asks for a text when it needs it, and does not keep it."""

    def __init__(self, text: Callable[[str], SourceText]) -> None:
        self._text = text
        self._paths: list[str] = []  # by the position of their bit
        self._positions: dict[str, int] = {}
        self._searches: Counter[str] = Counter()
        self._buckets = [0] * _BUCKETS  # the files with a word of this hash
        self._indexed = 0
        self._pasted: dict[str, frozenset[str]] = {}  # the names that `##` may make
        self._pasting = 0  # the files that have such names
        self._uses: dict[str, _Answers] = {}
        self._definitions: dict[str, _Answers] = {}
        self._consulted = 0

    def file_set(self, paths: Sequence[str]) -> FileSet:
        mask = 0
        for path in paths:
            if path not in self._positions:
                self._positions[path] = len(self._paths)
                self._paths.append(path)
            mask |= 1 << self._positions[path]
        return FileSet(paths, mask)

    def users(self, files: FileSet, name: str) -> list[str]:
        """Those in which the name stands as a whole word, in their order."""

        def uses(path: str) -> bool:
            return any(True for _ in syntax.places_of(self._text(path).data, name.encode()))

        return self._search(files, name, self._uses, self._may_hold(name), uses)

    def possible_definers(self, files: FileSet, name: str) -> list[str]:
        """In their order."""
        holders = self._may_hold(name)

        def may_define(path: str) -> bool:
            data = self._text(path).data if holders & self._bit(path) else b""
            return syntax.may_define(data, name, self._pasted_in(path))

        return self._search(files, name, self._definitions, holders | self._pasting, may_define)

    def was_consulted(self, path: str) -> bool:
        """Whether a remembered answer may depend on the file's text."""
        return bool(self._consulted & self._bit(path))

    def forget_file(self, path: str) -> None:
        """After its text changed. Its bits in the buckets can stay: they only cost a search."""
        self._indexed &= ~self._bit(path)
        self._pasted.pop(path, None)
        del self._searches[path]

    def forget_names(self, names: Iterable[str]) -> None:
        for name in names:
            self._uses.pop(name, None)
            self._definitions.pop(name, None)

    def forget_answers(self) -> None:
        self._uses, self._definitions, self._consulted = {}, {}, 0

    def _search(
        self,
        files: FileSet,
        name: str,
        answers: dict[str, _Answers],
        candidates: int,
        test: Callable[[str], bool],
    ) -> list[str]:
        asked, found = answers.get(name, _Answers())
        if new := files.mask & ~asked:
            weight = _PLAIN_SEARCHES // 2 if new.bit_count() > _MANY_FILES else 1
            for path in self._members(new & candidates):
                bit = self._bit(path)
                if test(path):
                    found |= bit
                if not bit & self._indexed:
                    self._count_search(path, weight)
            answers[name] = _Answers(asked | new, found)
            self._consulted |= new
        hits = set(self._members(found & files.mask))
        return list(filter(hits.__contains__, files.paths) if len(hits) > 1 else hits)

    def _may_hold(self, name: str) -> int:
        if not (name.isascii() and name.isidentifier()):
            return ~0
        return self._buckets[hash(name.encode()) % _BUCKETS] | ~self._indexed

    def _count_search(self, path: str, weight: int) -> None:
        self._searches[path] += weight
        if self._searches[path] >= _PLAIN_SEARCHES:
            bit, buckets = self._bit(path), self._buckets
            for word in set(self._text(path).data.translate(ir.WORDS_ONLY).split()):
                buckets[hash(word) % _BUCKETS] |= bit
            self._indexed |= bit
            if self._pasted_in(path):
                self._pasting |= bit

    def _pasted_in(self, path: str) -> frozenset[str]:
        if path not in self._pasted:
            self._pasted[path] = syntax.pasted_names(self._text(path).data)
        return self._pasted[path]

    def _bit(self, path: str) -> int:
        return 1 << self._positions[path] if path in self._positions else 0

    def _members(self, mask: int) -> Iterator[str]:
        while mask:
            position = mask.bit_length() - 1
            mask ^= 1 << position
            yield self._paths[position]
