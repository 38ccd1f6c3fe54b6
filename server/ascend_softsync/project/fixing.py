"""Applies fixes to buffers, pass after pass, until none is left."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from ascend_softsync.diagnostics.model import Diagnostic, Findings, Fix
from ascend_softsync.messages import UserError, message
from ascend_softsync.source.text import SourceText

# A fix may uncover another, so a few more passes than there were fixes are allowed.
_SPARE_PASSES = 10


class Buffers(Protocol):
    def text(self, path: str) -> SourceText: ...

    def change(self, path: str, data: bytes) -> None: ...


class Fixed(NamedTuple):
    texts: dict[str, SourceText]  # of the files that changed
    originals: dict[str, SourceText]
    applied: int
    left: Mapping[str, Findings]


def automatic_fix(diagnostic: Diagnostic, *, unsafe: bool) -> Fix | None:
    """Only the best fix counts: a safer one further down would settle an open question."""
    allowed = ("safe", "review") if unsafe else ("safe",)
    return next((fix for fix in diagnostic.fixes[:1] if fix.safety in allowed), None)


def fix_to_fixed_point(
    buffers: Buffers,
    check: Callable[[Sequence[str] | None], Mapping[str, Findings]],
    *,
    unsafe: bool,
    only: str | None = None,
) -> Fixed:
    """`check` gives the findings, with fixes, of the wanted files among some, or of all for None.

    With `only`, fixes that edit any other file are left out. Raises UserError if the fixes
    do not come to an end.
    """
    originals: dict[str, SourceText] = {}
    findings, whole = check(None), True
    passes = len(_candidates(findings, unsafe, only)) + _SPARE_PASSES
    applied = 0
    while (candidates := _candidates(findings, unsafe, only)) or not whole:
        if not candidates:
            findings, whole = check(None), True
            continue
        if (passes := passes - 1) < 0:
            raise UserError(message("files.fixes_diverge", path=candidates[0][0]))
        edited: set[str] = set()
        keys: set[str] = set()
        for _, fix in candidates:
            paths = {edit.span.path for edit in fix.edits}
            if fix.key not in keys and edited.isdisjoint(paths):
                keys.add(fix.key)
                edited |= paths
                applied += 1
                for path in sorted(paths):
                    originals.setdefault(path, buffers.text(path))
                    buffers.change(path, _apply(fix, path, buffers.text(path)).data)
        findings, whole = check(sorted(edited.union(path for path, _ in candidates))), False
    texts = {path: buffers.text(path) for path in sorted(originals)}
    texts = {path: text for path, text in texts.items() if text.data != originals[path].data}
    return Fixed(texts, originals, applied, findings)


def _candidates(
    findings: Mapping[str, Findings], unsafe: bool, only: str | None
) -> list[tuple[str, Fix]]:
    return [
        (path, fix)
        for path in sorted(findings)
        for diagnostic in findings[path].diagnostics
        if (fix := automatic_fix(diagnostic, unsafe=unsafe))
        and (only is None or all(edit.span.path == only for edit in fix.edits))
    ]


def _apply(fix: Fix, path: str, text: SourceText) -> SourceText:
    return text.replaced(
        (edit.span.start, edit.span.end, edit.text.encode("utf-8", "surrogateescape"))
        for edit in fix.edits
        if edit.span.path == path
    )
