"""The state of one evaluation, and the forks and joins of its control flow."""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from operator import is_not

from ascend_softsync import ir
from ascend_softsync.catalog import Api
from ascend_softsync.dataflow.effects import (
    NOTHING,
    THIS,
    Branch,
    Cell,
    Environment,
    Frame,
    Guard,
    Local,
    Loop,
    Place,
    Site,
    Step,
    Value,
    Variable,
)
from ascend_softsync.dataflow.symbolic import VARYING, Atom, Sum, choice
from ascend_softsync.semantic import library_types
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.types import CType

_SMALL_ENVIRONMENT = 200  # cells; up to here a plain copy is faster


@dataclass(slots=True)
class Argument:
    place: Place | Value
    value: Value


@dataclass(slots=True)
class Exits:
    """The environments that wait at the target of each kind of jump."""

    returns: list[Environment] = field(default_factory=list)
    breaks: list[Environment] = field(default_factory=list)
    continues: list[Environment] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)


@dataclass(slots=True)
class Live:
    """An object whose destructor is still to run. The lists tell which loop it was made in."""

    variable: Variable
    destructor: ir.Function
    node: ir.Expr
    frame: Frame
    breaks: list[Environment]
    continues: list[Environment]


class Machine(ABC):
    """The interpreter's modules recurse only through the abstract methods, so none imports a
    module that imports it. The package's `Interpreter` binds them.
    """

    def __init__(self, context: Context, function: ir.Function) -> None:
        self.context = context
        self.symbols = context.symbols
        self.root = function
        self.frame = Frame(function)
        if function.owner:
            self.frame.this = Variable(
                (THIS,), CType("object", cls=self.symbols.class_of(function))
            )
        self.environment: dict[Cell, Value] = {}
        self.alive = True  # false after a jump, until paths join
        self.steps: list[Step] = []
        self.statement: ir.Stmt = context.body(function).block
        self.guards: tuple[Guard, ...] = ()
        self.loops: tuple[Loop, ...] = ()
        self.exits = Exits()
        self.live: list[Live] = []
        self.polling = False  # inside a loop that may poll, where every call matters
        self.budget = 0  # bytes of source that the current call may still inline
        self.reserve = 0  # on top of that in a poll, for tiny functions and those that read GM
        self.atomic: Api | None = None  # the DMA atomic mode that is on
        self.reduced: Value | None = None  # the buffer that got the latest reduction
        self.unassigned: dict[Cell, Sum] = {}  # what a field holds on a path that leaves it alone
        self.bindings: list[tuple[Atom, Value]] = []
        self.foreign: set[tuple[ir.Class | None, str]] = set()
        self.constants: dict[ir.Variable, Value | None] = {}
        self.fields: dict[tuple[ir.Class | None, Atom | None, str], tuple[CType, Atom]] = {}
        self.members: dict[tuple[Variable, str], Variable | None] = {}  # by object and name
        self.constant_names: set[str] = set()  # of those
        self.overtaken: dict[Cell, Value] = {}  # members that a later call may have changed
        self._serial = 0
        self._shared: dict[Cell, Value] = {}  # the last snapshot that is a whole copy

    @abstractmethod
    def evaluate(self, node: ir.Expr) -> Value: ...

    @abstractmethod
    def locate(self, node: ir.Expr) -> Place | Value: ...

    @abstractmethod
    def call(self, node: ir.Call) -> Place | Value: ...

    @abstractmethod
    def execute(self, body: ir.Block) -> list[Value]:
        """Runs a function's body to its end, and gives the values that it may return."""

    def derive(
        self, node: ir.Expr, total: Sum, ctype: CType, parts: Sequence[Value], operator: str
    ) -> Value:
        """The result of an operation, which depends on all that its operands depend on."""
        uses = NOTHING
        for part in parts:
            if part.uses:
                uses = uses | part.uses if uses else part.uses
        return Value(total, ctype, uses, node, self.frame, tuple(parts), None, None, operator)

    def advance(self, node: ir.Expr, base: Value, index: Value, sign: int = 1) -> Value:
        """The address `index` elements on from `base`."""
        total = base.sum + index.sum.scaled(sign * base.ctype.element.size)
        return self.derive(node, total, base.ctype, (base, index), "+" if sign > 0 else "-")

    def leave_scope(self) -> None:
        scopes = self.frame.scopes
        for place in scopes.pop().values():
            if isinstance(place, Variable) and len(place.path) == 1:
                local = place.path[0]
                if (
                    isinstance(local, Local)
                    and local.frame is self.frame
                    and not any(place in scope.values() for scope in scopes)
                ):
                    self.environment.pop(place.path, None)

    def snapshot(self) -> Environment:
        """The environment as it is now, for a step to keep.

        A large one is kept as its difference from an earlier copy, or the memory of a long
        function would be quadratic.
        """
        now, shared = self.environment, self._shared
        if len(now) > _SMALL_ENVIRONMENT and shared.keys() <= now.keys():
            changed = list(compress(now, map(is_not, map(shared.get, now), now.values())))
            if len(changed) ** 2 < len(now):
                return ChainMap({cell: now[cell] for cell in changed}, shared)
        self._shared = dict(now)
        return self._shared

    def serial(self) -> int:
        self._serial += 1
        return self._serial

    def fresh(self, name: str, traits: int = VARYING) -> Atom:
        return Atom("varying", name, traits, identity=f"{id(self.root)}.{self.serial()}")

    def site(self, node: ir.Node) -> Site:
        return Site(self.frame, node, self.statement, self.guards, self.loops)

    def is_statement(self, node: ir.Call) -> bool:
        """Whether the call is a whole statement, so that its result is not used."""
        return isinstance(self.statement, ir.Evaluate) and self.statement.expression is node

    def ctype(self, written: ir.Type) -> CType:
        frame, function = self.frame, self.frame.function
        if (alias := frame.aliases.get(written.name)) is not None:
            for level in range(written.pointers):
                alias = CType(
                    "pointer", "", None if level else written.space, alias, written.volatile
                )
            return CType("array", inner=alias) if written.array else alias
        is_plain = frame.aliases and written.arguments and not (written.pointers or written.array)
        if is_plain and (entry := library_types.entry_for(written)) and not entry.common_name:
            return library_types.modelled(entry, written, self.ctype)
        if written.arguments and frame.template:
            arguments = tuple(frame.template.get(text, text) for text in written.arguments)
            written = written._replace(arguments=arguments)
        cls = self.symbols.class_of(function)
        return self.symbols.ctype(written, function.path, cls, function.template)

    def record(self, run: Callable[[], object]) -> list[Step]:
        """The steps that `run` takes."""
        outer, self.steps = self.steps, []
        run()
        steps, self.steps = self.steps, outer
        return steps

    def fork(
        self,
        node: ir.Node,
        test: Value,
        then: Callable[[], object],
        otherwise: Callable[[], object],
    ) -> None:
        known = test.sum.constant
        # Dead code in the function itself is still read: its findings belong to the user.
        if known is not None and self.frame.depth:
            (then if known else otherwise)()
            return
        branch = Branch(self.site(node), test, [], [])
        self.steps.append(branch)
        before, guards, alive, atomic = self.environment, self.guards, self.alive, self.atomic
        ends = []
        for truth, run, steps in ((True, then, branch.then), (False, otherwise, branch.otherwise)):
            self.environment, self.alive = dict(before), alive
            self.guards = (*guards, (test, truth))
            self.atomic, other_mode = atomic, self.atomic
            steps += self.record(run)
            if self.alive:
                ends.append((self.environment, self.guards))
        self.atomic = self.atomic or other_mode
        self.guards = ends[0][1] if len(ends) == 1 else guards
        self.join([environment for environment, _ in ends], fallback=before)

    def join(self, environments: list[Environment], fallback: Environment) -> None:
        self.alive = bool(environments)
        merged = dict(environments[0] if environments else fallback)
        for other in environments[1:]:
            # Few cells differ, and `compress` finds them without a step of Python for each.
            differs = map(is_not, map(merged.get, other), other.values())
            for cell in list(compress(other, differs)):
                mine, value = merged.get(cell), other[cell]
                merged[cell] = either([mine, value]) if mine else self._maybe(cell, value)
            for cell in merged.keys() - other.keys() if len(merged) > len(other) else ():
                merged[cell] = self._maybe(cell, merged[cell])
        self.environment = merged

    def _maybe(self, cell: Cell, value: Value) -> Value:
        unassigned = self.unassigned.get(cell)
        if unassigned is None or (value.operator == "either" and value.parts[-1].sum is unassigned):
            return value
        return either([value, Value(unassigned, value.ctype)])


def either(values: Iterable[Value]) -> Value:
    """One of several values, with no single source."""
    parts = tuple(values)
    first = parts[0]
    if len(parts) == 1:
        return first
    ctype = next((part.ctype for part in parts if part.ctype.space), first.ctype)
    return Value(choice([part.sum for part in parts]), ctype, parts=parts, operator="either")
