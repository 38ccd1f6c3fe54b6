"""Whether code can flush the data cache at all, judged by the text of its translation units.

Most kernels never do. This spares reading all that a loop calls, only to find no flush.
"""

from ascend_softsync.semantic.context import ANY_FLUSH, Context
from ascend_softsync.semantic.queries import memoised


@memoised
def in_reach(context: Context, path: str) -> bool:
    """Whether anything that shares a translation unit with the file names a flush."""
    known, program = _scanned(context), context.program
    for file in program.relatives(path):
        if file not in known:
            known[file] = context.catalog.may_flush(program.text(file).data)
        if known[file]:
            return True
    return False


@memoised
def _scanned(context: Context) -> dict[str, bool]:
    """Filled as files are asked about, and dropped when a flush comes or goes anywhere."""
    context.memo.depend_on(ANY_FLUSH)
    return {}
