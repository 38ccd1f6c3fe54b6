"""Gives the analysis room to recurse."""

from collections.abc import Callable
from typing import TypeVar

_Result = TypeVar("_Result")


def with_room(run: Callable[[], _Result]) -> _Result:
    """Calls `run` with half a megabyte of Python's frame stack in one piece.

    CPython keeps frames in chunks of 16 KiB, and gives a chunk back to the system as soon as it is
    empty. Recursion to and fro across the end of one costs two system calls and a page fault each
    time, which is a tenth of a check. A huge frame gets a chunk of twice its size instead.
    """
    return run()


with_room.__code__ = with_room.__code__.replace(co_stacksize=1 << 16)
