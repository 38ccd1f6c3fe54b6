"""Where a statement really begins, and whether macros let anything be put around it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from ascend_softsync import ir
from ascend_softsync.fixes.edits.expansion import Expander, closing
from ascend_softsync.fixes.edits.layout import TURNS, CannotPlace, layout_of
from ascend_softsync.messages import message
from ascend_softsync.semantic.program import Program

_NAME_AT_END = re.compile(rb"\w+\Z")
_NAME = re.compile(rb"\w*")
# What may be a macro at the start of a statement.
_CALL = re.compile(rb"(?:[;{})]|\belse)\s*+([A-Za-z_]\w*+)(?=\s*\(|(?<=[A-Z0-9_]))")
_CUT_AT_START = re.compile(rb"(?<=\w)\w")
_CUT_AT_END = re.compile(rb"(?<![;}])[\w);]")
_LONGEST_NAME = 200


class Boundaries:
    """Of the statements of one function. Offsets count from the start of the file."""

    def __init__(self, program: Program, function: ir.Function) -> None:
        self.function, self.layout = function, layout_of(program.text(function.path))
        self._expander = Expander(program, function.path)

    def parent(self, node: ir.Node) -> ir.Node | None:
        if node not in (parents := _parents(self.function.body.block)):
            raise ValueError(f"the statement is not in the body of {self.function.name}")
        return parents[node].node

    def in_order(self, siblings: Iterable[ir.Node]) -> list[ir.Node]:
        parents = _parents(self.function.body.block)
        return sorted(siblings, key=lambda node: parents[node].position)

    def start(self, node: ir.Node) -> int:
        return self.function.start + node.start

    def end(self, node: ir.Node) -> int:
        return self.function.start + node.end

    def braceless(self, stmt: ir.Node) -> ir.Node | None:
        """The body without braces that `stmt` is, under any labels."""
        while isinstance(parent := self.parent(stmt), ir.Label):
            stmt = parent
        return stmt if isinstance(parent, ir.If | ir.Loop) else None

    def opening_brace(self, block: ir.Stmt) -> int:
        """A constructor's block may start at its initialisers, which may have braces too."""
        start = self.start(block)
        if self.code[start : start + 1] == b"{":
            return start
        match = re.compile(rb"[)}]\s*\{").search(self.code, start)
        return match.end() - 1 if match else start

    @cached_property
    def code(self) -> bytes:
        """The file without comments, and without directives unless the function is in one."""
        if self.function.origin == "code":
            return self.layout.code
        return re.sub(rb"\\(?=\r?\n)", b" ", self.layout.uncommented)

    def lead(self, stmt: ir.Node) -> int:
        """The statement's start, with any `_Pragma` or attribute that a macro puts in front."""
        start = self.start(stmt)
        while (call := self._call_before(start)) and all(map(_is_prefix, self._builds(*call))):
            start = call[0]
        return start

    def check(self, stmt: ir.Stmt) -> None:
        """Raises CannotPlace unless statements can stand directly before and after this one."""
        layout, start = self.layout, self.lead(stmt)
        word = _word(self.code, self.start(stmt))
        in_macro = isinstance(stmt, ir.Jump) and word != stmt.keyword
        # A part of an expansion has a span that cuts through the macro's name or arguments.
        end = self.end(stmt)
        cuts = _CUT_AT_START.match(self.code, self.start(stmt)) or _CUT_AT_END.match(self.code, end)
        if in_macro or cuts:
            before = _NAME_AT_END.search(self.code, self.start(stmt) - 1, self.start(stmt))
            name = _word(self.code, before.start() if before else self.start(stmt))
            raise CannotPlace(message("placement.macro", name=name))
        block = self.function.body.block
        if block.braced and self.start(stmt) < self.opening_brace(block):
            raise CannotPlace(message("placement.not-a-statement"))
        if (body := self.braceless(stmt)) is not None:
            start = layout.token_before(self.lead(body))
        elif (call := self._call_before(start)) and not all(map(_is_whole, self._builds(*call))):
            raise CannotPlace(message("placement.macro", name=_word(self.code, call[0])))
        if not layout.compiled_together(start, self.end(stmt)) or self._follows_broken_arm(stmt):
            raise CannotPlace(message("placement.preprocessor"))

    def check_inside(self, block: ir.Stmt) -> None:
        """Raises CannotPlace unless statements can stand just within the block's braces."""
        brace, end = self.opening_brace(block), self.end(block)
        if brace >= end or self.code[brace : brace + 1] + self.code[end - 1 : end] != b"{}":
            raise CannotPlace(message("placement.macro", name=_word(self.code, self.start(block))))
        if not self.layout.compiled_together(brace, end):
            raise CannotPlace(message("placement.preprocessor"))

    def check_no_hidden_exit(self, start: int, end: int) -> None:
        """Raises CannotPlace if a macro in the range can leave it, and so skip a scope's end."""
        for name in dict.fromkeys(_CALL.findall(b";" + self.code[start:end])):
            if self._expander.definitions(name.decode()):
                builds = self._expander.builds(name + b"()")
                if any({"return", "goto"}.intersection(words) for words in builds):
                    raise CannotPlace(message("placement.macro", name=name.decode()))

    def _call_before(self, offset: int) -> tuple[int, int] | None:
        """The `NAME` or `NAME(...)` that ends just before the offset."""
        code, floor = self.code, self.start(self.function.body.block)
        end = at = _end_of_text(code, floor, offset)
        if code[at - 1 : at] == b")":
            depth = 0
            while at > floor and (depth := depth + (code[at - 1] == 41) - (code[at - 1] == 40)):
                at -= 1
            at = _end_of_text(code, floor, at - 1)
        name = _NAME.match(code[max(floor, at - _LONGEST_NAME) : at][::-1])
        return (at - name.end(), end) if name and name[0] else None

    def _builds(self, start: int, end: int) -> list[list[str]]:
        return self._expander.builds(self.code[start:end])

    def _follows_broken_arm(self, stmt: ir.Stmt) -> bool:
        """Whether an `#else` just above belongs to an `#if` whose arms are not whole statements.

        In the other arm, the statement may then be the body of a branch or loop.
        """
        layout, start, parent = self.layout, self.start(stmt), self.parent(stmt)
        gap = layout.directives_in(layout.token_before(start), start)
        turns = [directive for directive in gap if directive.word in TURNS]
        if not turns or (parent is not None and isinstance(self.parent(parent), ir.Arms)):
            return False
        siblings = parent.statements if isinstance(parent, ir.Block | ir.Case) else ()
        if stmt in siblings[1:] and isinstance(siblings[siblings.index(stmt) - 1], ir.Arms):
            return False
        return layout.compiled_together(turns[-1].end, start)


class _Parent(NamedTuple):
    node: ir.Node | None
    position: int  # of the child among its parts


@lru_cache(maxsize=32)  # every fix in a function asks
def _parents(block: ir.Block) -> dict[ir.Node, _Parent]:
    found: dict[ir.Node, _Parent] = {block: _Parent(None, 0)}
    for node in ir.walk(block):
        for position, part in enumerate(parts(node)):
            # An initialiser belongs to the declaration.
            found.setdefault(part, _Parent(node, position))
    return found


def parts(node: ir.Node) -> list[ir.Node]:
    """The children, with each variable's initialiser, which lies outside the variable's span."""
    found = [child for child in ir.children(node) if child]
    return found + [c.value for c in found if isinstance(c, ir.Variable) and c.value]


def parts_near(node: ir.Node, offset: int) -> Sequence[ir.Node]:
    """Of a block's statements, only those that hold the offset and the next. Else all parts."""
    if not isinstance(node, ir.Block):
        return parts(node)
    first = bisect_right(node.statements, offset, key=lambda stmt: stmt.end)
    last = bisect_right(node.statements, offset, first, key=lambda stmt: stmt.start)
    return node.statements[first : last + 1]


def _end_of_text(code: bytes, start: int, end: int) -> int:
    while end > start and code[end - 1 : end].isspace():
        end -= 1
    return max(start, end)


def _word(code: bytes, offset: int) -> str:
    match = _NAME.match(code, offset)
    return match[0].decode() if match else ""


def _is_prefix(words: list[str]) -> bool:
    """Whether the tokens are nothing but pragmas and attributes."""
    at = 0
    while at < len(words):
        if words[at] not in ("_Pragma", "__attribute__", "["):
            return False
        at = closing(words, at + (words[at] != "["))
    return True


def _is_whole(words: list[str]) -> bool:
    """Whether a new statement begins after the tokens."""
    return not words or words[-1] in (";", "{", "}")
