"""Whether code can flush the data cache at all, judged by the text that it may be built with.

Most kernels never do. This spares reading all that a loop calls, only to find no flush.
"""

import re
from collections.abc import Iterable

from ascend_softsync.semantic import prefilter
from ascend_softsync.semantic.context import ANY_FLUSH, Context
from ascend_softsync.semantic.queries import memoised, memoised_with_early_cutoff

_METHOD_DEFINITION = re.compile(rb"::\s*+~?\w++\s*+\([^;{}]*+\{")


@memoised
def in_reach(context: Context, path: str) -> bool:
    """Whether the file's translation units name a flush, or one that may be linked with them."""
    program = context.program
    if _any_flushes(context, program.relatives(path)):
        return True
    libraries = (unit for unit in program.neighbours(path) if _may_be_library(context, unit))
    return any(_any_flushes(context, program.closure(unit)) for unit in libraries)


@memoised_with_early_cutoff
def _may_be_library(context: Context, path: str) -> bool:
    """Whether it may define what a header only declares. Most hold nothing but a kernel's entry."""
    data = context.text(path)
    is_entry = b"__global__" in data and not _METHOD_DEFINITION.search(data)
    return not is_entry and prefilter.is_device_code(data)


def _any_flushes(context: Context, paths: Iterable[str]) -> bool:
    known = _scanned(context)
    for path in paths:
        if path not in known:
            known[path] = context.catalog.may_flush(context.program.text(path).data)
        if known[path]:
            return True
    return False


@memoised
def _scanned(context: Context) -> dict[str, bool]:
    """Filled as files are asked about, and dropped when a flush comes or goes anywhere."""
    context.memo.depend_on(ANY_FLUSH)
    return {}
