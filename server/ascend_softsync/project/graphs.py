"""Traversal of the include graph, and of other graphs of files."""

from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse

_Neighbours = Callable[[str], Iterable[str]]


def reachable(
    starts: Iterable[str], neighbours: _Neighbours, avoiding: Iterable[str] = ()
) -> list[str]:
    """`starts` and all that they lead to, breadth first. Cycles end."""
    return list(breadth_first(starts, neighbours, avoiding))


def breadth_first(
    starts: Iterable[str], neighbours: _Neighbours, avoiding: Iterable[str] = ()
) -> Iterator[str]:
    order = list(dict.fromkeys(starts))
    seen = {*order, *avoiding}
    for path in order:
        yield path
        for neighbour in filterfalse(seen.__contains__, neighbours(path)):
            seen.add(neighbour)
            order.append(neighbour)
