"""A function's flow: what it does, step by step, with its helpers inlined.

Every later stage reads flows rather than the IR. Values keep the expression they came from, so
that a fix can spell them again.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ascend_softsync import ir
from ascend_softsync.catalog import Api
from ascend_softsync.dataflow.symbolic import Atom, Number, Sum, owner
from ascend_softsync.semantic.types import CType
from ascend_softsync.source.location import CallSite, Location, Span

# What a value can be read from: a variable's `Path`, a whole on-core buffer (its root `Atom`),
# or a GM read (its `Access`).
Cell = Hashable
Path = tuple[Hashable, ...]  # a `Local` or THIS, then field names
THIS = "this"
NOTHING: frozenset[Cell] = frozenset()


@dataclass(slots=True, eq=False)
class Local:
    name: str
    frame: Frame
    const: bool = False
    reference: bool = False  # a reference parameter of the function itself


@dataclass(slots=True, eq=False)
class Value:
    sum: Sum
    ctype: CType
    uses: frozenset[Cell] = NOTHING
    node: ir.Expr | None = None
    frame: Frame | None = None
    parts: tuple[Value, ...] = ()  # the operands; an inlined call's arguments
    cell: Cell | None = None  # the variable, buffer or read that it was taken from
    source: Value | None = None  # what that cell was given, if there is one answer
    operator: str = ""  # of an operation, or the name of the function called
    place: Variable | None = None  # what `&x` or `this` points to


@dataclass(slots=True, eq=False)
class Variable:
    path: Path
    ctype: CType
    field: Atom | None = None  # what it holds if nothing here has assigned it
    owner: Value | None = None  # the expression in front of the dot
    index: Value | None = None  # for an element of an array
    uses: frozenset[Cell] | None = None  # of a value that is loaded from it; all those share one


@dataclass(slots=True, eq=False)
class Memory:
    address: Value
    ctype: CType
    field: str = ""
    struct_id: int | str = ""  # tells the field from its namesakes in other structs


Place = Variable | Memory


@dataclass(slots=True, eq=False)
class Frame:
    """One activation of a function, a macro or a lambda."""

    function: ir.Function
    caller: Site | None = None
    this: Variable | None = None
    scopes: list[dict[str, Place]] = field(default_factory=lambda: [{}])
    aliases: dict[str, CType] = field(default_factory=dict)
    template: dict[str, str] = field(default_factory=dict)
    constants: dict[str, Number] = field(default_factory=dict)  # of those template arguments
    depth: int = 0
    steps: list[Step] = field(default_factory=list)
    flow: Flow | None = None  # of the outermost frame; so whoever holds a step holds its flow


Guard = tuple[Value, bool]


@dataclass(slots=True, eq=False)
class Site:
    frame: Frame
    node: ir.Node
    statement: ir.Stmt
    guards: tuple[Guard, ...] = ()  # tests known to hold here, the callers' included
    loops: tuple[Loop, ...] = ()  # around it, outermost first, the callers' included

    @property
    def function(self) -> ir.Function:
        return self.frame.function

    @property
    def span(self) -> Span:
        node = self.node
        if isinstance(node, ir.Loop):
            node = ir.Node(node.start, node.header_end)
        return self.function.span(node)

    def is_optional(self) -> bool:
        """Whether the statement can run without this expression, as `a && f()` can."""
        for node in ir.walk(self.statement):
            if isinstance(node, ir.Ternary):
                optional = [node.then, node.otherwise]
            elif isinstance(node, ir.Binary) and node.operator in ("&&", "||"):
                optional = [node.right]
            else:
                continue
            if any(self.node in ir.walk(part) for part in optional):
                return True
        return False

    def chain(self) -> list[Site]:
        """This site, then the calls that lead to it."""
        sites = [self]
        while caller := sites[-1].frame.caller:
            sites.append(caller)
        return sites

    def location(self) -> Location:
        caller = self.frame.caller
        return CallSite(self.span, caller.location()) if caller else self.span


Environment = Mapping[Cell, Value]


@dataclass(slots=True, eq=False)
class Step:
    site: Site


@dataclass(slots=True, eq=False)
class Define(Step):
    cell: Cell
    value: Value
    whole: bool = True  # false where only an element changes
    delta: Value | None = None  # for `x += delta`
    certain: bool = True  # false where an unknown call merely could have written the cell


@dataclass(slots=True, eq=False)
class Extent:
    """What a copy covers: `blocks` pieces of `length` bytes each, `stride` bytes apart."""

    length: Sum
    blocks: Sum
    stride: Sum
    count: Value | None = None  # the count argument, or the parameter object
    fields: dict[str, Value] = field(default_factory=dict)  # of a parameter object
    unit: int = 1  # bytes per unit of `blockLen`


@dataclass(slots=True, eq=False)
class Access(Step):
    kind: Literal["read", "write", "flush", "wait"]  # wait: the library polls
    address: Value
    how: Literal["plain", "direct", "copy", "atomic", "cas", "posted"] = "plain"
    extent: Extent | None = None
    value: Value | None = None  # what is written if that is one scalar, or what is awaited
    source: Value | None = None  # the other end of a copy; what a CAS expects
    rank: Value | None = None  # the card argument of a library call
    api: Api | None = None
    adds: bool = False
    whole: bool = False  # a flush of the whole cache
    reported: bool = False  # the library reports it
    comparison: str = ""  # of a library wait
    environment: Environment | None = None  # in force at a write
    posted_by: Access | None = None

    @property
    def target(self) -> Sum:
        """The address, moved to the card that a library call names."""
        if self.rank is None:
            return self.address.sum
        return self.address.sum + owner(self.rank.sum, self.api.transport if self.api else "mte")


@dataclass(slots=True, eq=False)
class Branch(Step):
    test: Value
    then: list[Step]
    otherwise: list[Step]


@dataclass(slots=True, eq=False)
class Loop(Step):
    """One round is `body`, then `tail`, then `test`. `entry` is the test before the first."""

    entry: Value | None = None
    body: list[Step] = field(default_factory=list)
    tail: list[Step] = field(default_factory=list)
    test: Value | None = None
    before: Environment = field(default_factory=dict)
    after: Environment = field(default_factory=dict)
    may_poll: bool = False  # by its syntax
    counters: dict[Atom, Cell] = field(default_factory=dict)  # stands for how far a cell has moved


@dataclass(slots=True, eq=False)
class Invoke(Step):
    """A call to a function of the project. `body` is None if it was not inlined."""

    callee: ir.Function
    arguments: tuple[Value, ...]
    frame: Frame | None = None
    body: list[Step] | None = None
    this: Variable | None = None
    environment: Environment | None = None  # in force at the call
    template: dict[str, str] | None = None  # the arguments that are spelt out, by parameter
    may_advance: bool = True  # if not inlined: it may sync, write GM or modify a variable


@dataclass(slots=True, eq=False)
class Cases(Step):
    """The body of a `switch`, which a `break` leaves."""

    body: list[Step]


@dataclass(slots=True, eq=False)
class Jump(Step):
    keyword: Literal["return", "break", "continue", "goto", "abort"]
    environment: Environment | None = None


@dataclass(slots=True, eq=False)
class Event(Step):
    """A catalogued call that touches no flag: a sync, a drain, a fuse scope's edge."""

    api: Api
    name: str
    detail: str = ""  # the pipe or the pair of pipes (`PIPE_ALL`, `MTE3_S`); a template argument
    arguments: tuple[Value, ...] = ()


@dataclass(slots=True, eq=False)
class Unseen(Step):
    """A statement that calls a function with no body in sight. It might drain a pipe."""


@dataclass(slots=True, eq=False)
class OpaqueRead(Step):
    """A call in a loop that may read GM, and whose code is unknown or past a limit.

    Values depend on `read` as on a real one. It makes no wait, but shows where one could hide.
    """

    read: Access
    name: str
    cause: Literal["no-body", "no-header", "limit"]


@dataclass(slots=True, eq=False)
class Escape(Step):
    """A GM address is given to a function with no body in sight, which may write there."""

    address: Value


@dataclass(slots=True, eq=False)
class Report(Step):
    """`record` is one of those in the catalog. A field that is absent has its default."""

    record: str
    fields: dict[str, Value]


@dataclass(eq=False)
class Flow:
    function: ir.Function
    frame: Frame
    steps: list[Step]
    order: list[Step]  # all steps at any depth, each before those inside it
    exit: Environment
    bindings: list[tuple[Atom, Value]]  # addresses stored in a field of any object
    foreign: set[tuple[ir.Class | None, str]]  # the members of other objects that it assigns itself

    @cached_property
    def positions(self) -> dict[Step, int]:
        """Where each step stands in `order`."""
        return {step: position for position, step in enumerate(self.order)}

    def starting_at(self, step: Step, skipped: int = 0) -> Iterator[Step]:
        """The step and all after it, without a copy of the list."""
        return map(self.order.__getitem__, range(self.positions[step] + skipped, len(self.order)))

    def after(self, step: Step) -> Iterator[Step]:
        """Beginning with those inside it."""
        return self.starting_at(step, 1)

    def before(self, step: Step) -> Iterator[Step]:
        """Latest first."""
        return map(self.order.__getitem__, reversed(range(self.positions[step])))


def inner(step: Step) -> list[Step]:
    """The steps directly inside `step`."""
    if type(step) is Branch:
        return step.then + step.otherwise
    if type(step) is Loop:
        return step.body + step.tail
    return (step.body or []) if type(step) is Invoke or type(step) is Cases else []


def walk(steps: Iterable[Step]) -> Iterator[Step]:
    stack = list(steps)[::-1]
    while stack:
        step = stack.pop()
        yield step
        if type(step) is not Define and (inside := inner(step)):
            stack += inside[::-1]


def tested_or_stored(steps: Iterable[Step]) -> list[Value]:
    """The values that these steps, and those inside them, branch on or give to a variable."""
    return [
        step.test if isinstance(step, Branch) else step.value
        for step in walk(steps)
        if isinstance(step, Branch | Define)
    ]


def exclusive(one: Site, other: Site) -> bool:
    """Whether the two lie in opposite arms of one branch."""
    truths = {test.node or test.sum: truth for test, truth in one.guards}
    return any(truths.get(test.node or test.sum, truth) != truth for test, truth in other.guards)
