"""The parser that commands register with, and the arguments that they share."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from typing import BinaryIO, get_args

from ascend_softsync.cli.console import Console
from ascend_softsync.cli.parser import Parser
from ascend_softsync.messages import Language, UserError, message
from ascend_softsync.messages.system import cause_of

PROGRAM = "ascend-softsync"

CLEAN, FINDINGS, FAILED = 0, 1, 2

Run = Callable[[argparse.Namespace, Console], int]


class Commands:
    """The help of a command or option `name` is the message `help.name`."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self.parser = Parser(console, prog=PROGRAM, description=self.help("program"))
        self._add_general(self.parser)
        self._commands = self.parser.add_subparsers(title=self.help("commands"), metavar="COMMAND")

    def help(self, name: str) -> str:
        return self._console.say(message(f"help.{name}"))

    def add(self, name: str, run: Run, *, epilog: str | None = None) -> argparse.ArgumentParser:
        parser = self._commands.add_parser(
            name,
            console=self._console,
            help=self.help(name),
            description=self.help(name),
            epilog=epilog,
        )
        self._add_general(parser)
        parser.set_defaults(run=run)
        return parser

    def add_project_arguments(
        self, parser: argparse.ArgumentParser, formats: Sequence[str]
    ) -> None:
        """PATH, `--output-format` with the first format as its default, `--config` and `--jobs`."""
        parser.add_argument("paths", nargs="*", metavar="PATH", help=self.help("paths"))
        parser.add_argument(
            "--output-format", choices=formats, default=formats[0], help=self.help("output-format")
        )
        self.add_file(parser, "config")
        parser.add_argument("-j", "--jobs", type=self._count, metavar="N", help=self.help("jobs"))

    def add_file(self, group: argparse._ActionsContainer, name: str) -> None:
        group.add_argument(f"--{name}", type=self.filled, metavar="FILE", help=self.help(name))

    def filled(self, word: str) -> str:
        """An unset shell variable must not pass for an option that was left out."""
        if not word.replace(",", "").strip():
            raise argparse.ArgumentTypeError(self._console.say(message("cli.empty")))
        return word

    def _add_general(self, parser: argparse.ArgumentParser) -> None:
        """These may stand before the command or after it, so neither place has a default."""
        unset = argparse.SUPPRESS
        parser.add_argument("-h", "--help", action="help", help=self.help("help"))
        parser.add_argument(
            "--lang", choices=get_args(Language), default=unset, help=self.help("lang")
        )
        parser.add_argument(
            "--color", choices=("auto", "always", "never"), default=unset, help=self.help("color")
        )

    def _count(self, word: str) -> int:
        if not word.isdecimal() or int(word) < 1:
            raise argparse.ArgumentTypeError(self._console.say(message("cli.not_count", word=word)))
        return int(word)


def existing(path: str) -> str:
    """The identity of a path that the user named. Raises UserError if nothing is there."""
    try:
        os.stat(path)
    except OSError as error:
        fault = message("files.fault", path=path or '""', reason=cause_of(error))
        raise UserError(fault) from error
    return os.path.realpath(path)


def standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise UserError(message("cli.no_stdin"))
    return sys.stdin.buffer
