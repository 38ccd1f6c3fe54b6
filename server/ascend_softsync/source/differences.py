"""What changed between two texts, line by line."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

Change = tuple[int, int, bytes]  # the start and end in the old text, and what replaces it


def changes(old: bytes, new: bytes) -> list[Change]:
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    starts = [0, *accumulate(map(len, before))]
    return [
        (starts[gone.start], starts[gone.stop], b"".join(after[come.start : come.stop]))
        for gone, come in changed_lines(before, after)
    ]


def changed_lines(before: list[bytes], after: list[bytes]) -> Iterator[tuple[range, range]]:
    """Each run of old lines, with the new ones that stand in its place.

    difflib takes quadratic time. So, as in a patience diff, it gets only the stretches between the
    lines that each text has once.
    """
    old = new = 0
    for old_end, new_end in (*_unique_in_both(before, after), (len(before), len(after))):
        ours, theirs = before[old:old_end], after[new:new_end]
        if ours != theirs:
            for tag, i, j, k, m in SequenceMatcher(None, ours, theirs).get_opcodes():
                if tag != "equal":
                    yield range(old + i, old + j), range(new + k, new + m)
        old, new = old_end + 1, new_end + 1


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


def _unique_in_both(before: list[bytes], after: list[bytes]) -> list[tuple[int, int]]:
    """Their places in each text: the longest series that rises in both."""
    old_counts, new_counts = Counter(before), Counter(after)
    places = {line: place for place, line in enumerate(after) if new_counts[line] == 1}
    previous: dict[tuple[int, int], tuple[int, int] | None] = {}
    ends: list[tuple[int, int]] = []  # of the best series of each length
    for place, line in enumerate(before):
        if line in places and old_counts[line] == 1:
            length = bisect_left(ends, places[line], key=lambda end: end[1])
            previous[place, places[line]] = ends[length - 1] if length else None
            ends[length : length + 1] = [(place, places[line])]
    series = ends[-1:]
    while series and (earlier := previous[series[-1]]):
        series.append(earlier)
    return series[::-1]
