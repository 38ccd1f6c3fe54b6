"""What changed between two texts, line by line."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate

Change = tuple[int, int, bytes]  # the start and end in the old text, and what replaces it


def changes(old: bytes, new: bytes) -> list[Change]:
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    # Most of a file is the same at both ends, and matching is quadratic.
    head = _common(before, after)
    tail = _common(before[head:][::-1], after[head:][::-1])
    starts = [0, *accumulate(map(len, before))][head:]
    before, after = before[head : len(before) - tail], after[head : len(after) - tail]
    return [
        (starts[i], starts[j], b"".join(after[k:m]))
        for tag, i, j, k, m in SequenceMatcher(None, before, after).get_opcodes()
        if tag != "equal"
    ]


def moved(offset: int, made: Sequence[Change]) -> int:
    """Where `offset` lies after the changes. In a changed line it keeps its column if it can."""
    shift = 0
    for start, end, text in made:
        if offset < start:
            break
        if offset < end:
            return start + shift + min(offset - start, len(text.rstrip(b"\r\n")))
        shift += len(text) - (end - start)
    return offset + shift


def _common(first: list[bytes], second: list[bytes]) -> int:
    differing = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))
