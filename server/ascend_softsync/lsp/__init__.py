"""The language server: a thin front end to `project.Workspace`.

One thread reads standard input. The main thread does everything else, so nothing needs a lock:
it handles the queued messages, publishes the edited files, then takes one step of a long task.
"""

import gc
import os
import sys

from ascend_softsync.lsp.connection import Connection
from ascend_softsync.lsp.server import Server


def serve(locale: str | None = None) -> int:
    """Serves on standard input and output until told to exit, and returns the exit status.

    `locale` stands in for the client's.
    """
    # Private copies: a stray print must not reach the client, and the interpreter must not
    # wait at exit for the thread that is blocked on standard input.
    source = os.fdopen(os.dup(0), "rb")
    sink = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # The reader waits this long for the interpreter's lock while a task runs.
    sys.setswitchinterval(0.001)
    server = Server(Connection(source, sink), locale)
    gc.freeze()  # Collections need not walk the modules.
    try:
        return server.run()
    except (BrokenPipeError, KeyboardInterrupt):
        return 1
    finally:
        gc.freeze()  # Nor need the last one free the index.
