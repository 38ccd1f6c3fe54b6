"""A progress bar, on a terminal only."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ascend_softsync.cli.console import Console, is_terminal
from ascend_softsync.messages import message

_CELLS = 24
_PAUSE = 0.1  # seconds between two drawings
_ERASE = "\r\x1b[K"


@contextmanager
def progress_bar(console: Console) -> Iterator[Callable[[str, int, int], None]]:
    """Gives `show(phase, done, total)`. A phase's label is the message `cli.progress_PHASE`."""
    wanted, drawn = is_terminal(sys.stderr), None

    def show(phase: str, done: int, total: int) -> None:
        nonlocal drawn
        if wanted and (drawn is None or time.monotonic() > drawn + _PAUSE):
            drawn = time.monotonic()
            bar = "#" * (_CELLS * done // max(total, 1))
            label = console.say(message(f"cli.progress_{phase}"))
            print(
                f"{_ERASE}{label} [{bar:{_CELLS}}] {done}/{total}",
                end="",
                file=sys.stderr,
                flush=True,
            )

    try:
        yield show
    finally:
        if drawn is not None:
            print(_ERASE, end="", file=sys.stderr, flush=True)
