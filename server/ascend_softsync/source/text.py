"""A file's text as UTF-8 bytes, with a line index and the three kinds of column."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import Literal

Unit = Literal["utf-8", "utf-16", "utf-32"]


class SourceText:
    """Immutable. Bytes that are not valid UTF-8 are kept, and count as one character each."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    @cached_property
    def line_starts(self) -> list[int]:
        # `bytes.splitlines` knows the protocol's line ends and no others, such as a form feed.
        starts = [0, *accumulate(map(len, self.data.splitlines(keepends=True)))]
        return starts if self.data[-1:] in b"\r\n" else starts[:-1]

    def slice(self, start: int, end: int) -> str:
        return self.data[start:end].decode("utf-8", "replace")

    def line_of(self, offset: int) -> int:
        """The line, from 0, that holds `offset`."""
        return bisect_right(self.line_starts, offset) - 1

    def line_bounds(self, line: int) -> tuple[int, int]:
        """The offsets of a line without its ending."""
        starts = self.line_starts
        start = starts[line]
        end = starts[line + 1] if line + 1 < len(starts) else len(self.data)
        return start, start + len(self.data[start:end].rstrip(b"\r\n"))

    def position(self, offset: int, unit: Unit = "utf-32") -> tuple[int, int]:
        """Line and column, both from 0."""
        line = self.line_of(offset)
        before = self.data[self.line_starts[line] : offset]
        if unit == "utf-8" or before.isascii():
            return line, len(before)
        return line, sum(_width(char, unit) for char in before.decode("utf-8", "surrogateescape"))

    def offset(self, line: int, column: int, unit: Unit = "utf-32") -> int:
        """The offset of a position. One past the end of its line or of the text is clamped."""
        if line >= len(self.line_starts):
            return len(self.data)
        start, end = self.line_bounds(line)
        content = self.data[start:end]
        if content.isascii():
            return min(start + column, end)
        for char in content.decode("utf-8", "surrogateescape"):
            column -= _width(char, unit)
            if column < 0:
                break
            start += _width(char, "utf-8")
        return start

    def replaced(self, edits: Iterable[tuple[int, int, bytes]]) -> "SourceText":
        """The text with ranges that do not overlap replaced. Insertions keep their order."""
        pieces, done = [], 0
        for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
            if start < done:
                raise ValueError(f"edits overlap at byte {start}")
            pieces += [self.data[done:start], new]
            done = end
        return SourceText(b"".join([*pieces, self.data[done:]]))

    def edited(self, start: int, end: int, new: bytes) -> "SourceText":
        """As `replaced` with one edit. Within a line, the line index is moved and not rebuilt."""
        result = self.replaced([(start, end, new)])
        line = self.line_of(start)
        first, last = self.line_bounds(line)
        # A line that becomes empty may join a lone CR and an LF into one ending.
        stays = end <= last and (new or end - start < last - first)
        if stays and b"\n" not in new and b"\r" not in new:
            starts, shift = self.line_starts, len(new) - (end - start)
            result.line_starts = starts[: line + 1] + [at + shift for at in starts[line + 1 :]]
        return result


def _width(char: str, unit: Unit) -> int:
    if unit == "utf-8":
        return len(char.encode("utf-8", "surrogateescape"))
    return 2 if unit == "utf-16" and char > "\uffff" else 1
