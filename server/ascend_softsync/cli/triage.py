"""`triage`: the hazards of a racecheck log, each with a verdict and advice."""

import argparse
import os

from ascend_softsync.cli.commands import CLEAN, FAILED, FINDINGS, Commands, existing, standard_input
from ascend_softsync.cli.console import Console
from ascend_softsync.cli.progress import progress_bar

_MEGABYTE = 1 << 20


def register(commands: Commands) -> None:
    parser = commands.add("triage", run, epilog=commands.help("triage-epilog"))
    parser.add_argument("log", metavar="LOG", help=commands.help("triage-log"))
    parser.add_argument("paths", nargs="*", metavar="PATH", help=commands.help("triage-paths"))
    parser.add_argument(
        "--output-format",
        choices=("text", "json"),
        default="text",
        help=commands.help("output-format"),
    )
    commands.add_file(parser, "config")


def run(arguments: argparse.Namespace, console: Console) -> int:
    from ascend_softsync.cli.formats import hazards
    from ascend_softsync.cli.formats.report import Report
    from ascend_softsync.cli.opening import open_workspace
    from ascend_softsync.project import Overrides

    if arguments.log != "-":
        existing(arguments.log)
    paths = list(map(existing, arguments.paths or [os.curdir]))
    config = arguments.config and existing(arguments.config)
    workspace = open_workspace(paths, Overrides(config=config, use_baseline=False))
    log = standard_input() if arguments.log == "-" else arguments.log
    with progress_bar(console) as show:
        triage = workspace.triage(
            log,
            lambda done, size: show("reading", done // _MEGABYTE, (size or done) // _MEGABYTE),
            paths,
        )
    hazards.WRITERS[arguments.output_format](console, Report(workspace.text), triage)
    return FINDINGS if triage.hazards else CLEAN if triage.complete else FAILED
