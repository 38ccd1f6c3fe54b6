"""Opens the workspace that a command's paths lie in."""

import atexit
import gc
import os
from collections.abc import Sequence

from ascend_softsync.project import Overrides, Workspace
from ascend_softsync.project.identity import identify

# One run has more memory to spend than a server, and parsing a header twice costs time.
_PARSE_BUDGET = 24 << 20


def open_workspace(paths: Sequence[str], overrides: Overrides) -> Workspace:
    """`paths` are identities. A folder outside the working directory is a project of its own."""
    # Nearly all that a run allocates lives on, so frequent collections would find nothing.
    gc.set_threshold(1_500_000, 2, 20)
    atexit.register(gc.freeze)  # Nor need the last one free it all.
    folders = [identify(os.curdir), *filter(os.path.isdir, paths)]
    return Workspace(folders, overrides, parse_budget=_PARSE_BUDGET)
