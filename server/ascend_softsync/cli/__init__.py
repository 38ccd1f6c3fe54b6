"""The command line: a thin front end to `project`.

Each command is a module with `register(commands)`. It imports what is slow to load only
when it runs.
"""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import get_args

from ascend_softsync import __version__
from ascend_softsync.cli import check, explain, protocol_map, serve, triage
from ascend_softsync.cli.commands import FAILED, PROGRAM, Commands
from ascend_softsync.cli.console import Console
from ascend_softsync.cli.stack import with_room
from ascend_softsync.messages import Language, UserError, language_of, message
from ascend_softsync.messages.system import cause_of

_COMMANDS = (
    check,
    triage,
    protocol_map,
    explain,
    serve,
)


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else list(argv)
    _replace_closed_outputs()
    console = Console(_language(words))
    try:
        status = with_room(lambda: _run(words, console))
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


def _run(words: list[str], console: Console) -> int:
    commands = Commands(console)
    commands.parser.add_argument(
        "--version",
        action="version",
        version=f"{PROGRAM} {__version__}",
        help=commands.help("version"),
    )
    for command in _COMMANDS:
        command.register(commands)
    arguments = commands.parser.parse(words)
    console.color = getattr(arguments, "color", "auto")
    if "run" not in arguments:
        commands.parser.print_help(sys.stderr)
        return FAILED
    if "paths" in arguments:
        _require_working_directory()
    status: int = arguments.run(arguments, console)
    return status


def _language(words: list[str]) -> Language:
    """Known before the arguments are parsed, since the help is in it."""
    early = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    early.add_argument("--lang", nargs="?")
    if (chosen := early.parse_known_args(words)[0].lang) in get_args(Language):
        return language_of(chosen)
    locales = map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))
    return language_of(next(filter(None, locales), None))


def _require_working_directory() -> None:
    try:
        os.getcwd()
    except FileNotFoundError as error:
        raise UserError(message("cli.no_working_directory")) from error


def _replace_closed_outputs() -> None:
    """`print` would send what is meant for a closed standard error to standard output."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_WRONLY), "w"))


def _abandon_output() -> None:
    """Or the interpreter would try to flush it again on its way out, and complain."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
