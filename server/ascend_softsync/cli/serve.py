"""`serve`: the language server."""

import argparse

from ascend_softsync.cli.commands import Commands
from ascend_softsync.cli.console import Console


def register(commands: Commands) -> None:
    parser = commands.add("serve", run)
    parser.add_argument("--stdio", action="store_true", help=commands.help("stdio"))
    # vscode-languageclient may add this. The server learns the same from `initialize`.
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)


def run(arguments: argparse.Namespace, console: Console) -> int:
    from ascend_softsync.lsp import serve

    return serve(console.language if "lang" in arguments else None)
