"""Turns the text of one function, macro or initialiser into IR, when it is asked for."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from tree_sitter import Node

from ascend_softsync import ir, limits
from ascend_softsync.ir.nodes import Refusal
from ascend_softsync.syntax import trees
from ascend_softsync.syntax.brackets import split
from ascend_softsync.syntax.directives import Directive
from ascend_softsync.syntax.expansion import Expansion, expand
from ascend_softsync.syntax.expressions import number
from ascend_softsync.syntax.lexical import blank
from ascend_softsync.syntax.masking import mask
from ascend_softsync.syntax.repair import repair
from ascend_softsync.syntax.spelling import respelled, to_bytes, view
from ascend_softsync.syntax.statements import Statements
from ascend_softsync.syntax.types import parse_name

_NOT_BRACKETS = bytes(set(range(256)) - set(b"(){}[]"))
_STEPS = bytes.maketrans(b"({[)}]", b"\x01\x01\x01\xff\xff\xff")
_NOT_OPERATORS = bytes(set(range(256)) - set(b"+-*/%&|^~!<>=?.,;{}"))
_OPERATORS = bytes.maketrans(b"-*/%&|^~!<>=?.", b"+" * 14)
_ENDLESS = b"+" * (4 * limits.CHAIN)  # operators with no comma, semicolon or brace between them
_WHOLE = ("_statement", "declaration")  # the kinds of node that are lowered from their own text
_INITIALISER = re.compile(r"\s*([^({]+?)\s*([({]).*([)}])", re.DOTALL)
_STATEMENT = re.compile(r"\s*(?:\{|(?:do|if|for|while|switch|return|break|continue|goto)\b)")


class _Lowered(NamedTuple):
    """One version of a body, and its outermost sound statements by their place in `parsed`."""

    text: str
    parsed: str
    statements: dict[tuple[int, int], ir.Stmt]


@dataclass(slots=True)
class BodyText:
    """All that lowering a body depends on. Offsets count from the function's start."""

    code: bytes  # the whole function, without directives
    opening: int  # the `{`, or the start of a macro's replacement
    types: frozenset[str] = frozenset()
    initialisers: int = -1  # after the `:` of a constructor
    conditionals: tuple[Directive, ...] = ()
    damage: tuple[tuple[int, int], ...] = ()
    pasted: frozenset[str] = frozenset()  # the parameters of the macro that holds it
    indent: int = 0  # that is expected of the closing brace
    macro: bool = False
    macros: tuple[ir.Macro, ...] = field(default=(), compare=False)  # that are expanded
    live: trees.LiveTree | None = field(default=None, compare=False)
    earlier: _Lowered | None = field(default=None, compare=False)  # its last version, if `live`

    def __call__(self) -> ir.Body:
        if len(self.code) > limits.FUNCTION_BYTES:
            return self._refuse("size")
        if _too_deep(self.code):
            return self._refuse("nesting")
        try:
            found = self.macros and expand(view(self.code), self.opening, self.macros)
            body = self._lower_expanded(found) if found else self._lower()
            declarators = self.code.count(b";") + self.code.count(b",")  # at most
            if declarators > limits.VARIABLES and _most_variables(body) > limits.VARIABLES:
                return self._refuse("variables")
            return body if self.code.isascii() else respelled(body)
        except (limits.TooDeepError, RecursionError):
            return self._refuse("nesting")

    def _refuse(self, reason: Refusal) -> ir.Body:
        return ir.Body(ir.Block(self.opening, len(self.code), ()), refused=reason)

    def _lower_expanded(self, expansion: Expansion) -> ir.Body:
        at = expansion.position
        expanded = replace(
            self,
            code=to_bytes(expansion.text),
            conditionals=tuple(
                line._replace(start=at(line.start), end=at(line.end)) for line in self.conditionals
            ),
            damage=tuple((at(start), at(end)) for start, end in self.damage),
            macros=(),
            live=None,
            earlier=None,
        )
        return expansion.restore(expanded())

    def _lower(self) -> ir.Body:
        text, start = view(self.code), self.opening
        first = start if self.initialisers < 0 else self.initialisers
        masked = " " * first + mask("{" + text[first:], self.types)[1:]
        lowering = Statements(text, masked, self.pasted)
        lowering.conditionals = self.conditionals
        if self.macro and not _STATEMENT.match(text, start):
            items = lowering.fragment(start, len(text))
            if items and len(items) == 1:
                result = ir.Jump(start, len(text), "return", items[0])
                return ir.Body(ir.Block(start, len(text), (result,), braced=False))
        initialisers = self._initialisers(lowering)
        body = masked[start:]
        if self.macro:
            body = "{" + body + ("}" if body.rstrip().endswith((";", "}")) else ";}")
        lowering.shift = start - self.macro
        tree = self.live.parse(body) if self.live else trees.parse(body)
        damage = list(self.damage)
        if tree.root_node.has_error:
            repaired = repair(body, tree)
            body, tree = repaired.body, repaired.tree
            damage += [(a + lowering.shift, b + lowering.shift) for a, b in repaired.damage]
        nodes = tree.root_node.named_children
        if len(nodes) == 1 and nodes[0].type == "compound_statement":
            nodes = nodes[0].named_children
        if self.live and not (self.conditionals or self.macro):
            statements = self._changed_statements(lowering, body, nodes)
        else:
            statements, self.earlier = lowering.sequence(nodes, start, len(text)), None
        block = ir.Block(start, len(text), (*initialisers, *statements), braced=not self.macro)
        marks = [ir.Node(*each) for each in damage] + lowering.damage
        if marks or self.macro:  # braces and semicolons were added past the end of the text
            size = len(text)
            for node in (*ir.walk(block), *marks):
                if not 0 <= node.start <= node.end <= size:
                    node.end = min(node.end, size)
                    node.start = max(min(node.start, node.end), 0)
        directives = tuple(ir.Node(line.start, line.end) for line in self.conditionals)
        return ir.Body(block, directives, tuple(sorted(marks, key=lambda node: node.start)))

    def _changed_statements(
        self, lowering: Statements, parsed: str, nodes: list[Node]
    ) -> tuple[ir.Stmt, ...]:
        """Those in front of the edit are taken from the last version."""
        old = self.earlier or _Lowered("", "", {})
        new = _Lowered(lowering.text, parsed, {})
        same = trees.difference(old.text, new.text)[0] - lowering.shift
        same = min(same, trees.difference(old.parsed, parsed)[0])
        statements = []
        for node in nodes:
            place, damaged = node.byte_range, len(lowering.damage)
            kept = old.statements.get(place) if place[1] < same and not node.has_error else None
            statements.append(kept or lowering.statement(node))
            sound = not node.has_error and len(lowering.damage) == damaged
            if sound and node.type.endswith(_WHOLE):
                new.statements[place] = statements[-1]
        self.earlier = new
        return tuple(statements)

    def _initialisers(self, lowering: Statements) -> list[ir.Stmt]:
        if self.initialisers < 0:
            return []
        statements: list[ir.Stmt] = []
        for first, last in split(lowering.text, self.initialisers, self.opening):
            if match := _INITIALISER.match(lowering.text, first, last):
                start, end = match.start(1), match.end()
                items = lowering.fragment(match.end(2), match.start(3)) or ()
                value = (
                    items[0] if len(items) == 1 else ir.Aggregate(match.start(2), end, None, items)
                )
                this = ir.Name(start, start, "this")
                target = ir.Member(start, match.end(1), this, parse_name(match[1])[0], arrow=True)
                statements.append(
                    ir.Evaluate(start, end, ir.Assign(start, end, "=", target, value))
                )
        return statements


def text_of(function: ir.Function) -> BodyText:
    assert isinstance(function.lower, BodyText)
    return function.lower


def head_of(function: ir.Function) -> bytes:
    """Its text in front of the body, and in front of a constructor's initialisers."""
    text = text_of(function)
    return function.source[: text.opening if text.initialisers < 0 else text.initialisers]


def use_macros(function: ir.Function, macros: tuple[ir.Macro, ...]) -> None:
    """Has the body lowered with these macros expanded. They may come from other files."""
    if isinstance(text := function.lower, BodyText) and text.macros != macros:
        text.macros = macros
        function.rewrite(function.source, text)


def _most_variables(body: ir.Body) -> int:
    """The largest number that one block declares."""
    blocks = (node for node in ir.statements(body.block) if type(node) is ir.Block)
    return max(sum(len(s.variables) for s in b.statements if type(s) is ir.Declare) for b in blocks)


def _too_deep(code: bytes) -> bool:
    """Tells before the parser runs, which is slow on thousands of brackets or operators."""
    if len(code) > len(_ENDLESS) and _ENDLESS in code.translate(_OPERATORS, _NOT_OPERATORS):
        return True
    steps = code.translate(_STEPS, _NOT_BRACKETS)
    return len(steps) > limits.NESTING < max(accumulate(memoryview(steps).cast("b")))


def lower_value(text: str, start: int = 0) -> ir.Expr:
    """The initialiser or default argument that is `text[start:]`. `Opaque` if it does not parse."""
    value = text[start:].strip()
    start = text.find(value, start)
    end = start + len(value)
    if value[:1].isdigit() and (constant := number(value)) is not None:
        return ir.Constant(start, end, constant)
    if value.isidentifier() and value not in ("true", "false", "nullptr", "NULL"):
        return ir.Name(start, end, value)
    if len(value) <= limits.DECLARATION_BYTES and not _too_deep(to_bytes(value)):
        try:
            return Statements(text, " " * start + mask(value)).initialiser(start, end)
        except (limits.TooDeepError, RecursionError):
            pass
    return ir.Opaque(start, end)


def lower_shared(text: str) -> ir.Expr:
    """The same for a field or a constant. All that are spelt alike share their nodes."""
    return (_lower_cached if len(text) < 100 else lower_value)(text)


_lower_cached = lru_cache(maxsize=4096)(lower_value)


@lru_cache(maxsize=1024)
def parse_expression(text: str) -> ir.Expr | None:
    """None unless the text is one expression. Offsets count from its start."""
    value = lower_value(view(blank(text.encode("utf-8", "replace"))))
    return None if isinstance(value, ir.Opaque) and not value.parts else respelled(value)
