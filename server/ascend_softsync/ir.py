"""The small IR that `syntax` produces and everything above it reads.

Offsets inside a function count from the function's start, so an edit elsewhere in the file moves
one number and leaves the body valid. Nodes compare by identity and are never changed once built.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from ascend_softsync.source.location import Span


class Type(NamedTuple):
    """A type as written. Aliases and `GM_ADDR` are left for the analysis to resolve."""

    name: str  # the last component: `GlobalTensor`, `uint32_t`, `unsigned long`, `auto`
    arguments: tuple[str, ...] = ()  # template arguments, as text
    pointers: int = 0
    array: bool = False
    reference: bool = False
    const: bool = False  # `const` or `constexpr` in front of the declarator
    volatile: bool = False
    space: Literal["gm", "ub"] | None = None  # `__gm__`; `__ubuf__` and other on-core memory


@dataclass(slots=True, eq=False)
class Node:
    start: int
    end: int


@dataclass(slots=True, eq=False)
class Expr(Node):
    """Parentheses have no node: they lie inside the parent's span and outside the child's."""


@dataclass(slots=True, eq=False)
class Name(Expr):
    name: str  # the last component; `this` too
    qualifier: str = ""  # `AscendC` in `AscendC::Sum`, `A::B` in `A<T>::B::f`; no template parts
    template: tuple[str, ...] = ()  # template arguments, as text


@dataclass(slots=True, eq=False)
class Constant(Expr):
    value: int | float | None  # true is 1, nullptr 0; None for a string


@dataclass(slots=True, eq=False)
class Member(Expr):
    owner: Expr
    name: str
    arrow: bool = False
    template: tuple[str, ...] = ()


@dataclass(slots=True, eq=False)
class Index(Expr):
    owner: Expr
    index: Expr


@dataclass(slots=True, eq=False)
class Call(Expr):
    callee: Expr
    arguments: tuple[Expr, ...]


@dataclass(slots=True, eq=False)
class Unary(Expr):
    operator: str  # * & ! - + ~
    operand: Expr


@dataclass(slots=True, eq=False)
class Binary(Expr):
    operator: str  # the comma too; `and`, `or` and `not_eq` are given as symbols
    left: Expr
    right: Expr


@dataclass(slots=True, eq=False)
class Assign(Expr):
    """`++x` and `x++` are `x += 1`; the 1 has an empty span."""

    operator: str  # = += -= and so on
    target: Expr
    value: Expr
    postfix: bool = False


@dataclass(slots=True, eq=False)
class Ternary(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(slots=True, eq=False)
class Cast(Expr):
    """`(T)x`, `static_cast<T>(x)` and its kin, and `T(x)` for a built-in or `stdint.h` T."""

    type: Type
    operand: Expr


@dataclass(slots=True, eq=False)
class SizeOf(Expr):
    type: Type  # `sizeof(x)` gives a type named x


@dataclass(slots=True, eq=False)
class Aggregate(Expr):
    """`{a, b}`, `T{a, b}`, `{.x = a}`, or the `(a, b)` of `T v(a, b);`."""

    type: Type | None
    items: tuple[Expr, ...]
    designators: tuple[str, ...] = ()  # empty, or one per item


@dataclass(slots=True, eq=False)
class Lambda(Expr):
    parameters: tuple[Variable, ...]
    body: Block


@dataclass(slots=True, eq=False)
class Opaque(Expr):
    """Any other expression, with the expressions found inside it."""

    parts: tuple[Expr, ...] = ()


@dataclass(slots=True, eq=False)
class Variable(Node):
    """A local, parameter, field or global. The span covers its name."""

    name: str  # empty for an unnamed parameter
    type: Type
    value: Expr | None = None  # the initialiser or default argument


@dataclass(slots=True, eq=False)
class Stmt(Node):
    """The span runs from the first token, masked qualifiers included, through the `;` or `}`."""


@dataclass(slots=True, eq=False)
class Block(Stmt):
    statements: tuple[Stmt, ...]  # the empty statement is a Block with none and no braces
    braced: bool = True


@dataclass(slots=True, eq=False)
class Declare(Stmt):
    variables: tuple[Variable, ...]


@dataclass(slots=True, eq=False)
class Alias(Stmt):
    """`using name = type;` or a typedef."""

    name: str
    type: Type


@dataclass(slots=True, eq=False)
class Evaluate(Stmt):
    expression: Expr


@dataclass(slots=True, eq=False)
class If(Stmt):
    condition: Expr
    then: Stmt
    otherwise: Stmt | None = None
    init: Stmt | None = None  # `if (T x = f())` has a Declare here and a Name as its condition


@dataclass(slots=True, eq=False)
class Loop(Stmt):
    keyword: Literal["while", "do", "for"]
    header_end: int  # after the `)`, or after the word `do`
    condition: Expr | None  # a range-for has an Opaque of its range, and its variable in `init`
    body: Stmt
    init: Stmt | None = None
    step: Expr | None = None


@dataclass(slots=True, eq=False)
class Case(Stmt):
    value: Expr | None  # None for `default`
    statements: tuple[Stmt, ...]


@dataclass(slots=True, eq=False)
class Switch(Stmt):
    value: Expr
    cases: tuple[Case, ...]


@dataclass(slots=True, eq=False)
class Arms(Stmt):
    """An `#if` whose arms hold whole statements of one block. It opens no C++ scope.

    The span runs from the `#if` through the `#endif`. Other `#if` lines are only listed in
    `Body.directives`, and the text of their arms is lowered as if they were not there.
    """

    arms: tuple[Block, ...]  # not braced; without an `#else` the last one is empty
    conditions: tuple[str, ...]  # the directive line of each arm; empty for an implied `#else`


@dataclass(slots=True, eq=False)
class Jump(Stmt):
    keyword: Literal["return", "break", "continue", "goto"]
    value: Expr | None = None
    label: str = ""


@dataclass(slots=True, eq=False)
class Label(Stmt):
    name: str
    statement: Stmt


@dataclass(frozen=True, slots=True)
class Body:
    block: Block  # a constructor's initialisers come first, as assignments to `this->field`
    directives: tuple[Node, ...] = ()  # every #if, #elif, #else and #endif line in the function
    damage: tuple[Node, ...] = ()  # what did not parse; the block holds what could be saved
    refused: Literal["nesting", "size"] | None = None  # past a limit; the block is then empty


class Signature(NamedTuple):
    parameters: tuple[Variable, ...]  # a macro's have the type `auto`
    result: Type


WORDS_ONLY = re.sub(rb"\W", b" ", bytes(range(256)))  # for `bytes.translate`


def words_in(text: bytes) -> frozenset[str]:
    return frozenset(text.translate(WORDS_ONLY).decode().split())


@dataclass(slots=True, eq=False)
class Function:
    """A definition. It keeps its identity while edits move it or change only its body.

    A `#define` whose replacement is statements or an expression is a function too, and so is a
    definition inside a `#define`. Pasted parts of such a name are written `*`: `wait_*_until`.
    """

    path: str
    name: str  # `operator()`; a constructor has its class's name
    owner: str  # the class, or the last qualifier of an out-of-class definition, or empty
    sign: Callable[[], Signature]
    start: int  # in the file, at the template header if there is one
    source: bytes  # the text from `start` to the end, with comments and strings blanked
    lower: Callable[[], Body]
    template: tuple[str, ...] = ()  # the names of its own template parameters
    kernel: bool = False  # `__global__`, or a macro that stands for it
    device: bool = False  # `__aicore__` or the like, or a qualifier macro that may stand for it
    simt: bool = False
    origin: Literal["code", "macro", "generated"] = "code"
    _signature: Signature | None = None
    _body: Body | None = None
    _words: frozenset[str] | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.source)

    @property
    def parameters(self) -> tuple[Variable, ...]:
        return (self._signature or self._signed()).parameters

    @property
    def result(self) -> Type:
        return (self._signature or self._signed()).result

    def _signed(self) -> Signature:
        """Read on first use, which for most functions never comes."""
        self._signature = self.sign()
        return self._signature

    @property
    def body(self) -> Body:
        """Lowered on first use. The body of an expression macro is one `return`."""
        if self._body is None:
            self._body = self.lower()
        return self._body

    @property
    def words(self) -> frozenset[str]:
        if self._words is None:
            self._words = words_in(self.source)
        return self._words

    def holds(self, word: str) -> bool:
        """Most functions are ruled out without their words being listed."""
        return (self._words is not None or word.encode() in self.source) and word in self.words

    def rewrite(self, source: bytes, lower: Callable[[], Body]) -> None:
        self.source, self.lower, self._body, self._words = source, lower, None, None

    def span(self, node: Node) -> Span:
        return Span(self.path, self.start + node.start, self.start + node.end)

    def text(self, node: Node) -> str:
        """The node's source on one line, without comments."""
        return " ".join(self.source[node.start : node.end].decode("utf-8", "replace").split())


@dataclass(slots=True, eq=False)
class Class:
    path: str
    name: str
    bases: tuple[Type, ...]
    fields: dict[str, Variable]  # in order; static ones too. Their offsets mean nothing.
    aliases: dict[str, Type]
    template: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Macro:
    name: str
    parameters: tuple[str, ...] | None
    replacement: str  # on one line, without comments
    start: int  # of the whole `#define`, in the file
    end: int
    guards: tuple[str, ...] = ()  # enclosing arms: `#ifdef X`, or `!#ifdef X` for its `#else`


@dataclass(frozen=True, slots=True)
class Include:
    target: str
    start: int
    end: int
    guards: tuple[str, ...] = ()


@dataclass(slots=True, eq=False)
class Outline:
    """What one file defines. Namespaces are dropped; nested classes stand beside the others."""

    path: str
    functions: list[Function] = field(default_factory=list)  # in the order of the file
    classes: list[Class] = field(default_factory=list)
    constants: dict[str, Variable] = field(default_factory=dict)  # globals and enumerators
    aliases: dict[str, Type] = field(default_factory=dict)
    macros: list[Macro] = field(default_factory=list)  # one that is a number is a constant too
    includes: list[Include] = field(default_factory=list)
    damage: list[tuple[int, int]] = field(default_factory=list)  # unparsed text outside functions
    _names: Names | None = None

    @property
    def names(self) -> Names:
        """For a finished outline. An edit that changes a name makes a new one."""
        if self._names is None:
            self._names = Names(self)
        return self._names


class Names:
    """An outline's definitions by name, so that a large file is not searched for each."""

    def __init__(self, outline: Outline) -> None:
        self._functions: dict[str, list[Function]] = {}
        self._pasted = [f for f in outline.functions if f.origin == "generated" and "*" in f.name]
        self.owned: dict[str, list[Function]] = {}  # by owner; free functions have the empty one
        self.classes: dict[str, list[Class]] = {}
        self._others = {*outline.constants, *outline.aliases, *(m.name for m in outline.macros)}
        for function in outline.functions:
            self._functions.setdefault(function.name, []).append(function)
            self.owned.setdefault(function.owner, []).append(function)
        for cls in outline.classes:
            self.classes.setdefault(cls.name, []).append(cls)
            self._others.update(cls.fields, cls.aliases)

    def functions(self, name: str) -> list[Function]:
        """Those of that name, and those that a macro may have given it by pasting."""
        own = self._functions.get(name, [])
        pasted = [
            function
            for function in self._pasted
            if len(function.name.replace("*", "")) >= 3 and fnmatchcase(name, function.name)
        ]
        return sorted({*own, *pasted}, key=lambda f: f.start) if pasted else own

    def defines(self, name: str) -> bool:
        tables = self._others, self.classes, self.owned
        return any(name in table for table in tables) or bool(self.functions(name))


@dataclass(slots=True, eq=False)
class Change:
    """What an edit did to an outline. All else is as it was, but for its offset."""

    path: str
    rewritten: list[Function] = field(default_factory=list)  # with a new body
    exchanged: list[Function] = field(default_factory=list)  # came or went; a new head is both
    words: set[str] = field(default_factory=set)  # appeared in or vanished from a function or all
    names: set[str] = field(default_factory=set)  # are declared otherwise, newly, or no longer
    retyped: set[str] = field(default_factory=set)  # of those, members that differ in their type
    rearranged: list[Class] = field(default_factory=list)  # with other fields, or another order

    def rewrite(self, function: Function, source: bytes, lower: Callable[[], Body]) -> None:
        before = function.words
        function.rewrite(source, lower)
        self.rewritten.append(function)
        self.words |= before ^ function.words


def children(node: Node) -> tuple[Node | None, ...]:
    """The nodes directly inside `node`."""
    return _CHILDREN.get(type(node), _no_children)(node)


def walk(node: Node) -> Iterator[Node]:
    """The node and all inside it, parents first."""
    stack: list[Node | None] = [node]
    while stack:
        if (current := stack.pop()) is not None:
            yield current
            if inside := _CHILDREN.get(type(current)):
                stack += inside(current)[::-1]


def statements(statement: Stmt) -> list[Stmt]:
    """It and all inside it, outermost first. Those in lambdas are left out, which is far faster."""
    found = [statement]
    for current in found:
        if type(current) is not Evaluate and type(current) is not Declare:
            found += [child for child in children(current) if isinstance(child, Stmt)]
    return found


def _no_children(_: Node) -> tuple[()]:
    return ()


_CHILDREN: dict[type, Callable[..., tuple[Node | None, ...]]] = {
    Member: lambda n: (n.owner,),
    Index: lambda n: (n.owner, n.index),
    Call: lambda n: (n.callee, *n.arguments),
    Unary: lambda n: (n.operand,),
    Binary: lambda n: (n.left, n.right),
    Assign: lambda n: (n.target, n.value),
    Ternary: lambda n: (n.condition, n.then, n.otherwise),
    Cast: lambda n: (n.operand,),
    Aggregate: lambda n: n.items,
    Lambda: lambda n: (n.body,),
    Opaque: lambda n: n.parts,
    Variable: lambda n: (n.value,),
    Block: lambda n: n.statements,
    Declare: lambda n: n.variables,
    Evaluate: lambda n: (n.expression,),
    If: lambda n: (n.init, n.condition, n.then, n.otherwise),
    Loop: lambda n: (n.init, n.condition, n.step, n.body),
    Case: lambda n: (n.value, *n.statements),
    Switch: lambda n: (n.value, *n.cases),
    Arms: lambda n: n.arms,
    Jump: lambda n: (n.value,),
    Label: lambda n: (n.statement,),
}
