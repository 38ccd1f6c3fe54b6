"""argparse in the user's language, with paths allowed between the options."""

import argparse
import re
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NoReturn

from ascend_softsync.cli.console import Console
from ascend_softsync.messages import Message, UserError, message

# argparse hands over its complaints only as English text.
_ABOUT_ARGUMENT = re.compile(r"argument (\S+): (.*)", re.DOTALL)
_NOT_A_CHOICE = re.compile(r"invalid choice: ['\"](.*)['\"].* \(choose from (.*)\)", re.DOTALL)
_REQUIRED = "the following arguments are required: "


class Parser(argparse.ArgumentParser):
    """Raises UserError where argparse would print its usage and exit."""

    def __init__(self, console: Console, **options: Any) -> None:
        usage = console.say(message("help.usage"))

        class Formatter(argparse.HelpFormatter):
            def add_usage(
                self, text: str | None, actions: Any, groups: Any, prefix: str | None = None
            ) -> None:
                super().add_usage(text, actions, groups, usage if prefix is None else prefix)

        super().__init__(add_help=False, allow_abbrev=False, formatter_class=Formatter, **options)
        self._positionals.title = console.say(message("help.group-arguments"))
        self._optionals.title = console.say(message("help.group-options"))
        # The innermost parser wins, and it is the one that knows the command's options.
        self.set_defaults(parser=self)

    def parse(self, words: Sequence[str]) -> argparse.Namespace:
        arguments, left = self.parse_known_args(words)
        command: Parser = arguments.parser
        end = left.index("--") if "--" in left else len(left)
        for word in left[:end]:
            if word.startswith("-") and word != "-":
                options = [name for name in command._option_string_actions if name[1] == "-"]
                command._refuse(_not_among("option", word.partition("=")[0], options))
        if paths := left[:end] + left[end + 1 :]:
            if "paths" not in arguments:
                command._refuse(message("cli.surplus", word=paths[0]))
            arguments.paths = [*arguments.paths, *paths]
        return arguments

    def error(self, complaint: str) -> NoReturn:
        self._refuse(_reason(complaint))

    def _refuse(self, reason: Message) -> NoReturn:
        raise UserError(message("cli.usage_fault", reason=reason, command=self.prog))


def _reason(complaint: str) -> Message:
    if complaint.startswith(_REQUIRED):
        return message("cli.required", name=complaint.removeprefix(_REQUIRED))
    if (about := _ABOUT_ARGUMENT.fullmatch(complaint)) is None:
        return message("cli.parts", parts=complaint)
    name, fault = about[1].rpartition("/")[2], about[2]
    if choice := _NOT_A_CHOICE.fullmatch(fault):
        valid = re.findall(r"[\w-]+", choice[2])
        if not name.startswith("-"):
            return _not_among("command", choice[1], valid)
        return message("config.at", name=name, fault=_not_among("value", choice[1], valid))
    if fault == "expected one argument":
        return message("cli.needs_value", name=name)
    if fault.startswith("ignored explicit argument"):
        return message("cli.takes_no_value", name=name)
    return message("config.at", name=name, fault=fault)


def _not_among(
    kind: Literal["command", "option", "value"], word: str, valid: Iterable[str]
) -> Message:
    # Imported here because it loads the rules, which `--help` has no need of.
    from ascend_softsync.project.names import not_among

    return not_among(kind, word, list(valid))
