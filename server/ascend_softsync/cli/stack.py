"""Gives the interpreter room for deep calls."""

from collections.abc import Callable

_WORDS = 1 << 16


def with_room(run: Callable[[], int]) -> int:
    """CPython maps memory for frames 16 KiB at a time, and unmaps it on the way back.

    The analysis would cross such a border tens of thousands of times. A frame that just overflows
    a power of two gets a block of twice that size, and the calls below it use the rest.
    """
    return run()


with_room.__code__ = with_room.__code__.replace(co_stacksize=_WORDS)
