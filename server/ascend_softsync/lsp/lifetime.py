"""Ends the process when its client is gone, whatever the main thread is busy with."""

import os
import threading
import time
from typing import NoReturn

_GRACE = 1.0  # seconds for the main thread to answer what was sent before the end of input
_POLL = 0.5


def exit_soon() -> NoReturn:
    time.sleep(_GRACE)
    os._exit(1)


def exit_with(client: int | None) -> None:
    """Watches the client's process, since another one may hold standard input open."""
    # On Windows signal 0 is no probe. A client outside this container has no process in it.
    if os.name == "posix" and client is not None and client > 0 and _exists(client):
        is_parent = os.getppid() == client
        threading.Thread(target=_watch, args=(client, is_parent), daemon=True).start()


def _watch(client: int, is_parent: bool) -> NoReturn:
    # A dead parent still exists until it is reaped, but its children are handed on at once.
    while os.getppid() == client if is_parent else _exists(client):
        time.sleep(_POLL)
    os._exit(1)


def _exists(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True
