"""The expressions and statements of a body, and the ways to go through them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal, NamedTuple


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
    macros: tuple[str, ...] = ()  # further words, each of which may stand for a qualifier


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


Refusal = Literal["nesting", "size", "variables"]


@dataclass(frozen=True, slots=True)
class Body:
    block: Block  # a constructor's initialisers come first, as assignments to `this->field`
    directives: tuple[Node, ...] = ()  # every #if, #elif, #else and #endif line in the function
    damage: tuple[Node, ...] = ()  # what did not parse; the block holds what could be saved
    refused: Refusal | None = None  # past a limit; the block is then empty
    expanded: Mapping[Node, str] = field(default_factory=dict)  # the text of what macros made


def children(node: Node) -> tuple[Node | None, ...]:
    """The nodes directly inside `node`."""
    return _CHILDREN.get(type(node), _no_children)(node)


def walk(node: Node) -> Iterator[Node]:
    """The node and all inside it, parents first."""
    stack: list[Node | None] = [node]
    while stack:
        current = stack.pop()
        if type(current) is Name:  # half of all nodes
            yield current
        elif current is not None:
            yield current
            if inside := _CHILDREN.get(type(current)):
                stack += inside(current)[::-1]


def statements(statement: Stmt) -> list[Stmt]:
    """It and all inside it, outermost first. Those in lambdas are left out, which is far faster."""
    found = [statement]
    for current in found:
        if type(current) is Block:
            found += current.statements
        elif type(current) is not Evaluate and type(current) is not Declare:
            found += [child for child in children(current) if isinstance(child, Stmt)]
    return found


def _no_children(_: Node) -> tuple[()]:
    return ()


_CHILDREN: dict[type, Callable[..., tuple[Node | None, ...]]] = {
    Member: lambda n: (n.owner,),
    Index: attrgetter("owner", "index"),
    Call: lambda n: (n.callee, *n.arguments),
    Unary: lambda n: (n.operand,),
    Binary: attrgetter("left", "right"),
    Assign: attrgetter("target", "value"),
    Ternary: attrgetter("condition", "then", "otherwise"),
    Cast: lambda n: (n.operand,),
    Aggregate: attrgetter("items"),
    Lambda: lambda n: (n.body,),
    Opaque: attrgetter("parts"),
    Variable: lambda n: (n.value,),
    Block: attrgetter("statements"),
    Declare: attrgetter("variables"),
    Evaluate: lambda n: (n.expression,),
    If: attrgetter("init", "condition", "then", "otherwise"),
    Loop: attrgetter("init", "condition", "step", "body"),
    Case: lambda n: (n.value, *n.statements),
    Switch: lambda n: (n.value, *n.cases),
    Arms: attrgetter("arms"),
    Jump: lambda n: (n.value,),
    Label: lambda n: (n.statement,),
}
