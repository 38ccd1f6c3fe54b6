"""Turns the lines placed in one function into edits: braces, line breaks and indentation.

Nothing is deleted. A comment marks each pair of braces and each line break that is added, so that
`removal` can restore the text.
"""

import json
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ascend_softsync import ir
from ascend_softsync.diagnostics.model import Edit
from ascend_softsync.fixes.edits.boundaries import Boundaries, parts_near
from ascend_softsync.fixes.edits.directives import PREFIX
from ascend_softsync.fixes.edits.layout import BRACES_ADDED, LINE_SPLIT, NOTE
from ascend_softsync.source.location import Span

Side = Literal["first", "before", "after", "inside", "last"]
"""`first` precedes `before`. `inside` and `last` are just within the braces of a block."""

WIDTH = 120
_SAMPLE = 4096  # bytes of a function that show how it is indented
_COMMENT_WIDTH = 80  # so narrow that no common style reflows it

_PUNCTUATION = re.compile(r"""\"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[()\[\]{}]|, | [-+] | && """)
_FIRST_ARGUMENT = re.compile(r"(?<=[A-Z])\((?!\))")  # of a macro
_CONTINUES = re.compile(rb"(?:else|while)\b")


@dataclass(slots=True)
class _Gap:
    """What is to stand between two tokens of one line."""

    brace: bool = False  # a `{` that stays on the line
    tail: list[str] = field(default_factory=list)  # lines that belong to the left token
    head: list[str] = field(default_factory=list)
    joined: bool = False  # the right token continues the last line, as in `} else`


class Insertions:
    def __init__(self, boundaries: Boundaries) -> None:
        self.boundaries = boundaries
        self.function, self.layout = boundaries.function, boundaries.layout
        self._lines: dict[tuple[ir.Stmt, Side], list[str]] = {}
        self._comments: dict[str, Sequence[str]] = {}
        self._braced: set[ir.Node] = set()
        self._gaps: dict[int, _Gap] = defaultdict(_Gap)  # by the start of the right token
        self._texts: dict[int, str] = defaultdict(str)

    def add(self, stmt: ir.Stmt, side: Side, lines: Sequence[str]) -> None:
        self._lines.setdefault((stmt, side), []).extend(lines)
        if side not in ("inside", "last") and (body := self.boundaries.braceless(stmt)) is not None:
            self._braced.add(body)

    def all_lines(self) -> list[str]:
        return [line for lines in self._lines.values() for line in lines]

    def as_reports(self) -> "Insertions":
        """With a report for each line that is none, so that the placement alone can be checked."""
        twin = Insertions(self.boundaries)
        for (stmt, side), lines in self._lines.items():
            twin.add(stmt, side, [x if x.startswith(PREFIX) else f"{PREFIX}DO();" for x in lines])
        return twin

    def edits(self, comments: Mapping[str, Sequence[str]]) -> list[Edit]:
        """`comments` are written above the first occurrence of the line that is their key."""
        self._comments = dict(comments)
        self._gaps.clear()
        self._texts.clear()
        touched: dict[ir.Node | None, set[ir.Node]] = {}  # by their parents
        for stmt, _ in self._lines:
            for node in (stmt, *self._ancestors(stmt)):
                touched.setdefault(self.boundaries.parent(node), set()).add(node)
        if touched:
            self._visit(self.function.body.block, touched)
        for right, gap in self._gaps.items():
            self._fill(right, gap)
        path = self.function.path
        return [Edit(Span(path, at, at), text) for at, text in sorted(self._texts.items()) if text]

    def _visit(self, node: ir.Node, touched: dict[ir.Node | None, set[ir.Node]]) -> None:
        """Writes in the order of the text, so that insertions at one offset come out right."""
        end = self.boundaries.end(node)
        if node in self._braced:
            self._open(node)
        if lines := self._typeset(node, "first", "before"):
            self._head(self.boundaries.lead(node), lines, with_comments=True)
        if isinstance(node, ir.Block | ir.Case):
            self._spread(node)
        if isinstance(node, ir.Block) and node.braced:
            self._tail(self.boundaries.opening_brace(node) + 1, self._typeset(node, "inside"))
        for child in self.boundaries.in_order(touched.get(node, ())):
            self._visit(child, touched)
        self._head(end - 1, self._typeset(node, "last"), with_comments=False)
        self._tail(end, self._typeset(node, "after"))
        if node in self._braced:
            self._close(node)

    def _typeset(self, node: ir.Node, *sides: Side) -> list[str]:
        if not isinstance(node, ir.Stmt):
            return []
        lines = [line for side in sides for line in self._lines.get((node, side), ())]
        if not lines:
            return []
        indent = self._inner(node) if sides[0] in ("inside", "last") else self._indent(node)
        pieces: list[str] = []
        for line in lines:
            for comment in self._comments.pop(line, ()):
                pieces += _comment(comment, indent)
            pieces += wrapped(line, indent, self._unit)
        return pieces

    def _head(self, offset: int, lines: list[str], *, with_comments: bool) -> None:
        if lines and self.layout.begins_line(offset):
            at = self.layout.above(offset) if with_comments else self.layout.line_start(offset)
            self._texts[at] += "".join(line + self.layout.ending(offset) for line in lines)
        elif lines:
            self._gaps[offset].head += lines

    def _tail(self, offset: int, lines: list[str]) -> None:
        if lines and self.layout.ends_line(offset):
            at = self.layout.line_end(offset)
            self._texts[at] += "".join(self.layout.ending(at) + line for line in lines)
        elif lines:
            self._gaps[self.layout.token_after(offset)].tail += lines

    def _open(self, body: ir.Node) -> None:
        left = self.layout.token_before(self.boundaries.lead(body))
        if self.layout.braces_below:
            self._tail(left, [self._outer(body) + "{"])
        elif self.layout.ends_line(left):
            self._texts[left] += " {"
        else:
            self._gaps[self.boundaries.lead(body)].brace = True
        self._tail(left, [self._indent(body) + BRACES_ADDED])

    def _close(self, body: ir.Node) -> None:
        layout, end, owner = self.layout, self.boundaries.end(body), self.boundaries.parent(body)
        right = layout.token_after(end)
        joins = (
            owner is not None
            and owner.end > body.end
            and _CONTINUES.match(layout.code, right)
            and not layout.braces_below
            and not layout.data[layout.line_end(end) : right].strip()
        )
        if joins and layout.ends_line(end):
            self._texts[right] += "} "
        else:
            self._tail(end, [self._outer(body) + "}"])
            if joins:
                self._gaps[right].joined = True

    def _spread(self, node: ir.Block | ir.Case) -> None:
        """Gives each statement of a one-line body a line of its own."""
        starts = (self.boundaries.lead(stmt) for stmt in node.statements)
        if isinstance(node, ir.Block):
            brace = self.boundaries.opening_brace(node) + 1
            if not node.braced or self.layout.ends_line(brace):
                return
            breaks = [start for start in starts if start >= brace] + [self.boundaries.end(node) - 1]
        elif not (breaks := list(starts)) or self.layout.begins_line(breaks[0]):
            return
        for start in breaks:
            if not self.layout.begins_line(start):
                self._gaps.setdefault(start, _Gap())

    def _fill(self, right: int, gap: _Gap) -> None:
        """Breaks the line before `right`. The blanks there are reused, as nothing is deleted."""
        data, ending = self.layout.data, self.layout.ending(right)
        left = right
        while data[left - 1 : left] in (b" ", b"\t"):
            left -= 1
        old, indent = data[left:right].decode(), self._indent_at(right)
        lines = [*gap.tail, *gap.head]
        closes = self.layout.code[right : right + 1] == b"}" or gap.joined
        marker = indent + self._unit * closes + LINE_SPLIT + f" {json.dumps(old)}" * (old != " ")
        # It follows a `{` that has a line of its own.
        lines.insert(int(bool(lines) and lines[0].endswith("{")), marker)
        text = " {" * gap.brace + "".join(ending + line for line in lines)
        text += " " if gap.joined else ending + indent
        before, blanks, after = text.rpartition(old or "\0")
        if blanks:
            self._texts[left] += before
        self._texts[right] = after + self._texts[right]

    def _indent_at(self, offset: int) -> str:
        """The indentation for a token that comes to start a line."""
        at = offset - self.function.start
        holder: ir.Node = self.function.body.block
        node: ir.Node | None = holder
        while node is not None and holder.start != at:
            inside = (n for n in parts_near(node, at) if at < n.end)
            node = min(inside, key=lambda n: n.start, default=None)
            if node is not None and node.start > at:
                is_led = isinstance(node, ir.Stmt) and self.boundaries.lead(node) == offset
                return self._indent(node if is_led else holder)
            holder = node if isinstance(node, ir.Stmt) else holder
        return self._indent(holder)

    def _indent(self, node: ir.Node) -> str:
        """Of the line on which the node starts once the edits are made."""
        parent, start = self.boundaries.parent(node), self.boundaries.lead(node)
        if parent is None:
            own_line = self.layout.begins_line(start)
            return self.layout.indent(start if own_line else self.function.start)
        if self.layout.begins_line(start) and not isinstance(node, ir.Arms | ir.Label):
            return self.layout.indent(start)
        if node in self._braced:
            return self._indent(parent) + self._unit
        if isinstance(parent, ir.Block | ir.Case | ir.Switch) and isinstance(node, ir.Stmt):
            return self._inner(parent)
        return self._indent(parent)

    def _inner(self, node: ir.Node) -> str:
        """The indentation of the statements in a block, case or switch."""
        for child in ir.children(node):
            plain = isinstance(child, ir.Stmt) and not isinstance(child, ir.Arms | ir.Label)
            if child is not None and plain and self.layout.begins_line(self.boundaries.lead(child)):
                return self._indent(child)
        return self._indent(node) + (
            "" if isinstance(self.boundaries.parent(node), ir.Arms) else self._unit
        )

    def _outer(self, body: ir.Node) -> str:
        return self._indent(self.boundaries.parent(body) or body)

    def _ancestors(self, node: ir.Node) -> Iterator[ir.Node]:
        while (parent := self.boundaries.parent(node)) is not None:
            yield (node := parent)

    @cached_property
    def _unit(self) -> str:
        end = min(self.function.end, self.function.start + _SAMPLE)
        return self.layout.indent_unit(self.function.start, end)


def _comment(text: str, indent: str) -> list[str]:
    room = max(_COMMENT_WIDTH - len((indent + NOTE).expandtabs(4)), 30)
    # A backslash at the end of a comment would swallow the next line.
    lines = textwrap.wrap(text.replace("\\", "/"), room, break_long_words=False)
    return [indent + NOTE + line for line in lines]


def wrapped(line: str, indent: str, unit: str) -> list[str]:
    """Breaks a long call between arguments, or else between terms, as far out as it can."""
    breaks: list[tuple[float, int]] = []
    depth = 0
    for match in _PUNCTUATION.finditer(line):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if match[0] == ", " or _FIRST_ARGUMENT.match(line, match.start()):
            breaks.append((depth, match.end()))
        elif match[0].startswith(" "):
            breaks.append((depth + 0.5, match.end()))
    pieces, done, prefix = [], 0, indent
    while len((prefix + line[done:]).expandtabs(4)) > WIDTH:
        room = done + WIDTH - len(prefix.expandtabs(4))
        if not (later := [(cost, at) for cost, at in breaks if at > done]):
            break
        fitting = [(cost, at) for cost, at in later if len(line[:at].rstrip()) <= room]
        cost, at = min(fitting, key=lambda item: (item[0], -item[1]), default=later[0])
        pieces.append(prefix + line[done:at].rstrip())
        done, prefix = at, indent + unit * int(cost)
    return [*pieces, prefix + line[done:]]
