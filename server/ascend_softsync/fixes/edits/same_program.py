"""Checks that edits leave the same statements under the same conditions without the sanitizer."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence

from ascend_softsync import ir
from ascend_softsync.diagnostics.model import Edit
from ascend_softsync.fixes.edits.boundaries import parts_near
from ascend_softsync.fixes.edits.expansion import Expander, closing
from ascend_softsync.fixes.edits.layout import CannotPlace, Layout, layout_of
from ascend_softsync.messages import message
from ascend_softsync.semantic.program import Program
from ascend_softsync.source.text import SourceText

Shape = list["str | Shape"]
"""Statements in order, each as its tokens with the statements that it governs nested."""


def verify(program: Program, function: ir.Function, edits: Sequence[Edit]) -> None:
    """For edits within the function. Raises CannotPlace.

    Only the statements around the edits are compared, so the cost is not that of the function.
    """
    layout, expander = layout_of(program.text(function.path)), Expander(program, function.path)
    regions: dict[tuple[int, int], list[Edit]] = defaultdict(list)
    start = end = -1
    for region, edit in sorted(
        ((_region(function, edit), edit) for edit in edits), key=lambda found: found[0][0]
    ):
        together = regions.pop((start, end)) if region[0] <= end else []
        start, end = (start, max(end, region[1])) if together else region
        regions[start, end] = [*together, edit]
    for (start, end), inside in regions.items():
        old = SourceText(layout.data[start:end])
        new = old.replaced(
            (e.span.start - start, e.span.end - start, e.text.encode("utf-8", "surrogateescape"))
            for e in inside
        )
        before, after = (_shapes(expander, text.data) for text in (old, new))
        # Without the reports in them, the edited lines may tell fewer or more builds apart.
        if any(shape not in before for shape in after) or any(s not in after for s in before):
            raise CannotPlace(message("placement.changes-program", name=function.name))


def _shapes(expander: Expander, code: bytes) -> list[Shape]:
    return [_Parser(words).rest() for words in expander.builds(Layout(code).uncommented)]


def _region(function: ir.Function, edit: Edit) -> tuple[int, int]:
    """Whole statements of the innermost block that holds the edit, with one more on each side."""
    start, end = edit.span.start - function.start, edit.span.end - function.start
    block = function.body.block
    inner: ir.Node | None = block
    while inner is not None:
        braces = function.source[inner.start : inner.start + 1] == b"{"
        if isinstance(inner, ir.Block) and inner.braced and braces:
            block = inner
        inner = next((n for n in parts_near(inner, start) if n.start < start and end < n.end), None)
    statements = block.statements
    first = bisect_left(statements, start, key=lambda stmt: stmt.end) - 1
    last = bisect_right(statements, end, key=lambda stmt: stmt.start) + 1
    # A macro with no semicolon may govern what follows it.
    while first > 0 and not _is_closed(function, statements[first - 1]):
        first -= 1
    while last < len(statements) and not _is_closed(function, statements[last - 1]):
        last += 1
    low = statements[first - 1].end if first > 0 else block.start
    high = statements[last - 1].end if last < len(statements) else block.end
    return (
        min(function.start + low, edit.span.start),
        max(function.start + high, edit.span.end),
    )


def _is_closed(function: ir.Function, stmt: ir.Stmt) -> bool:
    return function.source[stmt.end - 1 : stmt.end] in (b";", b"}")


class _Parser:
    """Knows only how statements nest. Braces and empty statements leave no trace."""

    def __init__(self, words: list[str]) -> None:
        self._words, self._at = words, 0

    def rest(self) -> Shape:
        shape = self._until_brace()
        while self._at < len(self._words):  # a brace that closes what began earlier
            shape += ["}", *self._until_brace()]
        return shape

    def _peek(self, ahead: int = 0) -> str:
        at = self._at + ahead
        return self._words[at] if at < len(self._words) else "}"

    def _take(self) -> Shape:
        """One token, or a bracket with all inside it."""
        if self._peek() == "}":
            return []
        start, self._at = self._at, closing(self._words, self._at)
        inside = self._words[start + 1 : self._at - 1]
        if "{" in self._words[start : self._at]:  # a lambda or a block holds statements
            return [self._words[start], _Parser(inside).rest()]
        return list(self._words[start : self._at])

    def _until_brace(self) -> Shape:
        shape: Shape = []
        while self._peek() != "}":
            shape += self._statement()
        self._at += 1
        return shape

    def _statement(self) -> Shape:
        word = self._peek()
        if word == "}":
            return []
        if word in (";", "{"):
            self._at += 1
            return self._until_brace() if word == "{" else []
        if word in ("case", "default") or self._peek(1) == ":":
            return [self._through(":"), *self._statement()]
        if word.startswith("#") or word == "_Pragma":
            # A pragma is for the very next token.
            pragma = self._take() + (self._take() if word == "_Pragma" else [])
            return [[*pragma, self._peek()], *self._statement()]
        if word == "do":
            return [[*self._take(), self._statement(), self._through(";")]]
        if word == "else":
            return [[*self._take(), self._statement()]]
        head = self._take()
        if word in ("if", "for", "while", "switch"):
            head += self._take() if self._peek() == "constexpr" else []
            # `if ASCEND_IS_AIV` has its parentheses in a macro of the toolkit.
            head += self._take() if self._peek() != "(" else []
        head += self._take() if self._peek() == "(" else []
        if word not in ("if", "for", "while", "switch") and not self._opens_body():
            return [head + self._through(";")]
        head.append(self._statement())
        if word not in ("for", "while", "switch") and self._peek() == "else":
            head += [*self._take(), self._statement()]
        return [head]

    def _opens_body(self) -> bool:
        """Whether a block follows what can only be a macro with no known definition."""
        if self._peek() != "{":
            return False
        following = closing(self._words, self._at) - self._at
        return self._peek(following) not in (";", ",", ".", "(")

    def _through(self, last: str) -> Shape:
        shape: Shape = []
        while self._peek() not in (last, "}"):
            shape += self._take()
        self._at += self._peek() == last
        return shape
