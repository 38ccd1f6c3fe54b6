"""Searches files for names, and gets faster on a file that is searched for many."""

from array import array
from bisect import bisect_left
from collections.abc import Callable

from ascend_softsync import ir, syntax
from ascend_softsync.source.text import SourceText

# Listing a file's words costs about as much as this many searches.
_PLAIN_SEARCHES = 64


class Lookup:
    """For one version of one file. It asks for the text when it needs it, and does not keep it."""

    def __init__(self, text: Callable[[], SourceText]) -> None:
        self._text = text
        self._searches = 0
        self._hashes: array[int] | None = None  # of its words: a tenth of the memory of a set
        self._pasted: frozenset[str] | None = None

    def may_define(self, name: str) -> bool:
        if self._pasted is None:
            self._pasted = syntax.pasted_names(self._text().data)
        if self._listed(name) is False:
            return bool(self._pasted) and syntax.may_define(b"", name, self._pasted)
        return syntax.may_define(self._text().data, name, self._pasted)

    def uses(self, name: str) -> bool:
        """Whether the name stands anywhere as a whole word."""
        if (listed := self._listed(name)) is not None:
            return listed
        return any(True for _ in syntax.places_of(self._text().data, name.encode()))

    def _listed(self, name: str) -> bool | None:
        """Whether it is one of the file's words. None if the text must be searched."""
        self._searches += 1
        if self._searches <= _PLAIN_SEARCHES or not (name.isascii() and name.isidentifier()):
            return None
        if self._hashes is None:
            words = set(self._text().data.translate(ir.WORDS_ONLY).split())
            self._hashes = array("q", sorted(map(hash, words)))
        wanted = hash(name.encode())
        at = bisect_left(self._hashes, wanted)
        return at < len(self._hashes) and self._hashes[at] == wanted
