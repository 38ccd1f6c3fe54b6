"""The command line: a thin front end to `project`. Each module of `commands` is one command."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from ascend_softsync.cli import usage
from ascend_softsync.cli.commands import FAILED
from ascend_softsync.cli.console import Console
from ascend_softsync.cli.stack import with_room
from ascend_softsync.messages import UserError, message
from ascend_softsync.messages.system import cause_of


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else list(argv)
    _replace_closed_outputs()
    console = Console(usage.chosen_language(words))
    try:
        status = with_room(lambda: usage.run(words, console))
        sys.stdout.flush()
    except UserError as error:
        console.error(error.reason)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        _abandon_output()
        return 128 + 13  # as if SIGPIPE had ended it
    except OSError as error:
        _abandon_output()
        console.error(message("cli.system_error", cause=cause_of(error)))
    except Exception as error:
        # Python's own exit code would be 1, which means findings.
        sys.excepthook(type(error), error, error.__traceback__)
        console.error(message("cli.bug", cause=type(error).__name__))
    else:
        return status
    return FAILED


def _replace_closed_outputs() -> None:
    """`print` would send what is meant for a closed standard error to standard output."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_WRONLY), "w"))


def _abandon_output() -> None:
    """Keeps the interpreter from flushing a broken output again on exit, and complaining."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
