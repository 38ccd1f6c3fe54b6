"""The core's index and the number of cores, in the API that the kernel has."""

import re
from dataclasses import dataclass

from ascend_softsync import ir
from ascend_softsync.semantic.context import Context

# PTO has a `GlobalTensor` too, with more than one template argument.
_USE = re.compile(rb'kernel_operator\.h[">]|AscendC(?:::|;)|GetBlockIdx\(|GlobalTensor<[^,<>]*>')
_COMMENT = re.compile(rb"//|/\*|^\s*\*\s|#\s*define", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class CoreNames:
    index: str  # among the cores of its kind, as the sanitizer counts
    blocks: str
    per_block: str


_ASCEND_C = CoreNames(
    "AscendC::GetBlockIdx()", "AscendC::GetBlockNum()", "AscendC::GetTaskRation()"
)
# The compiler declares these, so they need no header.
_BUILT_IN = CoreNames(
    "get_block_idx() * get_subblockdim() + get_subblockid()",
    "get_block_num()",
    "get_subblockdim()",
)


def core_names(context: Context, function: ir.Function) -> CoreNames:
    return _ASCEND_C if _has_ascend_c(context, function) else _BUILT_IN


def _has_ascend_c(context: Context, function: ir.Function) -> bool:
    """Whether the file includes Ascend C ahead of the function, or could not compile without it."""
    data = context.program.text(function.path).data
    return any(
        not _COMMENT.search(data, data.rfind(b"\n", 0, use.start()) + 1, use.start())
        for use in _USE.finditer(data, 0, function.end)
    )
