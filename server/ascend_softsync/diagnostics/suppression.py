"""`// NOLINT(softsync-RULE)` and its kin, as clang-tidy's users write them.

Only names with our prefix count. A bare `NOLINT` or `NOLINT(*)` was written for another tool, and
must not hide a sync from the sanitizer unnoticed.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, lru_cache

from ascend_softsync import syntax
from ascend_softsync.diagnostics.model import Diagnostic, Edit
from ascend_softsync.messages import message
from ascend_softsync.source.location import Span
from ascend_softsync.source.text import SourceText

RULE = "unused-suppression"

_PREFIX = "softsync-"
_DIRECTIVE = re.compile(rb"\bNOLINT(NEXTLINE|BEGIN|END)?[ \t]?\(([^()\r\n]*)\)")
_NAME = re.compile(rb"(?<![\w*-])softsync-[\w*-]*")
_INDENT = re.compile(rb"[ \t]*")
_LINE_END = re.compile(rb"\r\n|\n|\r")


@dataclass(slots=True)
class _Suppression:
    pattern: str  # without the prefix
    span: Span
    lines: range | None  # None for a BEGIN or END that lacks its partner
    used: bool = False


def apply(
    path: str,
    text: SourceText,
    diagnostics: Iterable[Diagnostic],
    enabled: frozenset[str],
    known: frozenset[str],
) -> list[Diagnostic]:
    """Drops the suppressed diagnostics, and adds one for each suppression that drops nothing.

    `enabled` holds the rules that ran: the suppressions of the others cannot be judged.
    """
    if b"NOLINT" not in text.data or _PREFIX.encode() not in text.data:
        return list(diagnostics)
    suppressions = list(_suppressions(path, text))

    @cache
    def of_rule(rule: str) -> list[_Suppression]:
        # A wildcard would always be in use if it could hide the finding about itself.
        matches = str.__eq__ if rule == RULE else fnmatchcase
        return [one for one in suppressions if matches(rule, one.pattern)]

    def survives(diagnostic: Diagnostic) -> bool:
        line = text.line_of(diagnostic.span.start)
        matching = [
            suppression
            for suppression in of_rule(diagnostic.rule)
            if diagnostic.span.path == path and line in (suppression.lines or ())
        ]
        for suppression in matching:
            suppression.used = True
        return not matching

    kept = list(filter(survives, diagnostics))
    if RULE in enabled:
        # Those of this very rule come last, once it is known whether they hid anything.
        for suppression in sorted(suppressions, key=lambda one: one.pattern == RULE):
            unused = _unused(suppression, enabled, known)
            if unused and (suppression.pattern == RULE or survives(unused)):
                kept.append(unused)
    return kept


def suppress_edit(text: SourceText, diagnostic: Diagnostic) -> Edit:
    """Extends a directive that already covers the line, or else adds one above it."""
    path, name = diagnostic.span.path, _PREFIX + diagnostic.rule
    line = text.line_of(diagnostic.span.start)
    start, end = text.line_bounds(line)

    def insert(offset: int, new: str) -> Edit:
        return Edit(Span(path, offset, offset), new)

    covering = {(None, line), (b"NEXTLINE", line - 1)}
    for directive in _directives(text):
        if (directive[1], text.line_of(directive.start())) in covering:
            return insert(directive.end(2), f", {name}" if directive[2].strip() else name)
    above = text.data[slice(*text.line_bounds(line - 1))] if line else b""
    comments = list(syntax.comments(text.data))
    # A new line would end a macro, land in a comment, or take the place that `above` points at.
    if (
        above.rstrip().endswith(b"\\")
        or b"NOLINTNEXTLINE" in above
        or any(first < start < last for first, last in comments)
    ):
        at = diagnostic.span.start
        if any(first < at < last for first, last in comments):
            return insert(text.data.rfind(b"NOLINT", 0, at), f"NOLINT({name}) ")
        return insert(at, f"/* NOLINT({name}) */ ")
    indent = _INDENT.match(text.data, start)
    ending = _LINE_END.match(text.data, end) or _LINE_END.search(text.data)
    return insert(
        start,
        f"{indent[0].decode() if indent else ''}// NOLINTNEXTLINE({name})"
        + (ending[0].decode() if ending else "\n"),
    )


def _directives(text: SourceText) -> Iterator[re.Match[bytes]]:
    for start, end in syntax.comments(text.data):
        yield from _DIRECTIVE.finditer(text.data, start, end)


def _suppressions(path: str, text: SourceText) -> Iterator[_Suppression]:
    begun: dict[str, list[_Suppression]] = {}
    for directive in _directives(text):
        line = text.line_of(directive.start())
        for name in _NAME.finditer(text.data, *directive.span(2)):
            pattern, span = name[0].decode().removeprefix(_PREFIX), Span(path, *name.span())
            match directive[1]:
                case b"BEGIN":
                    begun.setdefault(pattern, []).append(_Suppression(pattern, span, None))
                case b"END" if begun.get(pattern):
                    first = begun[pattern].pop().span
                    yield _Suppression(pattern, first, range(text.line_of(first.start), line + 1))
                case b"END":
                    yield _Suppression(pattern, span, None)
                case b"NEXTLINE":
                    yield _Suppression(pattern, span, range(line + 1, line + 2))
                case _:
                    yield _Suppression(pattern, span, range(line, line + 1))
    for unended in begun.values():
        yield from unended


def _unused(
    suppression: _Suppression, enabled: frozenset[str], known: frozenset[str]
) -> Diagnostic | None:
    name = _PREFIX + suppression.pattern
    rules = {rule for rule in known if fnmatchcase(rule, suppression.pattern)}
    if suppression.used:
        return None
    if not rules:
        near = _PREFIX + _nearest(suppression.pattern, known)
        reason = message("suppression.unknown", name=name, near=near)
    elif suppression.lines is None:
        reason = message("suppression.unpaired", name=name)
    elif rules <= enabled:
        reason = message("suppression.unused", name=name)
    else:
        return None
    return Diagnostic(RULE, reason, suppression.span, severity="hint")


@lru_cache(maxsize=64)
def _nearest(name: str, known: frozenset[str]) -> str:
    from difflib import get_close_matches

    return "".join(get_close_matches(name, sorted(known), n=1, cutoff=0))
