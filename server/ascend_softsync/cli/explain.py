"""`explain`: a rule's page, or the list of rules."""

import argparse

from ascend_softsync.cli.commands import CLEAN, Commands
from ascend_softsync.cli.console import Console
from ascend_softsync.messages import message


def register(commands: Commands) -> None:
    parser = commands.add("explain", run)
    parser.add_argument("rule", nargs="?", metavar="RULE", help=commands.help("rule"))


def run(arguments: argparse.Namespace, console: Console) -> int:
    from ascend_softsync import rules
    from ascend_softsync.project.names import rule_named

    if arguments.rule is None:
        heading = [console.say(message(f"cli.column_{name}")) for name in ("rule", "severity")]
        console.table([heading, *([name, rules.default_severity(name)] for name in rules.NAMES)])
    else:
        console.line(rules.explanation(rule_named(arguments.rule), console.language).rstrip())
    return CLEAN
