"""`map`: every protocol, with its sets and waits."""

import argparse
import os

from ascend_softsync.cli.commands import CLEAN, FAILED, Commands, existing
from ascend_softsync.cli.console import Console
from ascend_softsync.cli.progress import progress_bar
from ascend_softsync.messages import message


def register(commands: Commands) -> None:
    commands.add_project_arguments(commands.add("map", run), ("text", "json", "mermaid"))


def run(arguments: argparse.Namespace, console: Console) -> int:
    from ascend_softsync.cli.formats import protocols
    from ascend_softsync.cli.formats.report import Report
    from ascend_softsync.cli.opening import open_workspace
    from ascend_softsync.project import Overrides
    from ascend_softsync.project.batch import Batch

    paths = list(map(existing, arguments.paths or [os.curdir]))
    config = arguments.config and existing(arguments.config)
    workspace = open_workspace(paths, Overrides(config=config, use_baseline=False))
    with progress_bar(console) as progress:
        batch = Batch(workspace, paths, jobs=arguments.jobs, progress=progress)
        overviews, skipped = batch.overviews()
    if not batch.files:
        console.remark(message("cli.no_files"))
    report = Report(workspace.text, skipped=skipped)
    protocols.WRITERS[arguments.output_format](console, report, overviews)
    return FAILED if report.incomplete else CLEAN
