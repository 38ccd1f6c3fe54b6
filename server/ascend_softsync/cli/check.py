"""`check`: its arguments. `checking` does the work."""

import argparse

from ascend_softsync.cli.commands import Commands
from ascend_softsync.cli.console import Console


def register(commands: Commands) -> None:
    parser = commands.add("check", run, epilog=commands.help("exit-codes"))
    commands.add_project_arguments(parser, ("text", "json", "sarif", "github"))

    def switch(group: argparse._ActionsContainer, name: str) -> None:
        group.add_argument(f"--{name}", action="store_true", help=commands.help(name))

    commands.add_file(parser, "stdin-filename")
    for name in ("force-exclude", "statistics", "fail-on-skipped"):
        switch(parser, name)

    rules = parser.add_argument_group(commands.help("group-rules"))
    # To select nothing would pass every check.
    for name, read in (("select", commands.filled), ("ignore", str)):
        rules.add_argument(
            f"--{name}", action="append", type=read, metavar="RULES", help=commands.help(name)
        )

    fixes = parser.add_argument_group(commands.help("group-fixes"))
    for name in ("fix", "unsafe-fixes", "diff"):
        switch(fixes, name)

    baseline = parser.add_argument_group(commands.help("group-baseline"))
    commands.add_file(baseline, "baseline")
    for name in ("write-baseline", "no-baseline"):
        switch(baseline, name)


def run(arguments: argparse.Namespace, console: Console) -> int:
    from ascend_softsync.cli.checking import Check

    return Check(arguments, console).run()
