"""What a loop's IR says before anything is evaluated: what it modifies, and whether it may poll.

Most loops work through data. A backward slice from their exit tests, over function summaries,
tells them from waits at a fraction of the cost of evaluating their function.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ascend_softsync import ir
from ascend_softsync.catalog import methods
from ascend_softsync.dataflow import summaries
from ascend_softsync.dataflow.summaries import (
    BUFFER_READ,
    CACHED_READ,
    COPY_FROM_GM,
    FLUSH,
    UNCACHED_READ,
    UNKNOWN_CALL,
    Effects,
    summary_of,
)
from ascend_softsync.dataflow.symbolic import COMPARISONS
from ascend_softsync.semantic import flushes
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.expression_types import declarations
from ascend_softsync.semantic.mutations import MUTATING, Mutation, mutations_at, path_of
from ascend_softsync.semantic.queries import Deferred, memoised

_SYNCS = ("cross-core", "sync-all")


@memoised
def candidates(context: Context, function: ir.Function) -> list[ir.Loop]:
    """The function's loops that may poll."""
    if not context.may_loop(function):
        return []
    block = context.body(function).block
    nodes = ir.walk(block) if b"]" in function.source else ir.statements(block)
    return [n for n in nodes if type(n) is ir.Loop and facts_of(context, function, n).may_poll]


def polling_gotos(context: Context, function: ir.Function) -> list[ir.Jump]:
    """The jumps back over a read that sees other cores' writes. Such a loop is not judged."""
    if not context.mentions(function, "goto"):
        return []
    statements = ir.statements(context.body(function).block)
    labels = {label.name: label.start for label in statements if isinstance(label, ir.Label)}
    found = []
    for jump in statements:
        if isinstance(jump, ir.Jump) and (top := labels.get(jump.label, jump.end)) < jump.start:
            repeated = (statement for statement in statements if top <= statement.start < jump.end)
            if _may_have(context, function, repeated, UNCACHED_READ | FLUSH):
                found.append(jump)
    return found


def _may_have(
    context: Context, function: ir.Function, parts: Iterable[ir.Node], effects: int
) -> bool:
    found = summaries.effects_of(context, function, parts)
    return bool(found.flags & effects) or summaries.any_has(context, found.callees, effects)


def facts_of(context: Context, function: ir.Function, loop: ir.Loop) -> "LoopFacts":
    known, on_behalf = _known_facts(context, function)
    if loop not in known:
        with on_behalf():
            known[loop] = LoopFacts(context, function, loop)
    return known[loop]


@memoised
def _known_facts(
    context: Context, function: ir.Function
) -> tuple[dict[ir.Loop, "LoopFacts"], Deferred]:
    """Filled as loops are asked about."""
    context.memo.depend_on(function)
    return {}, context.memo.deferred()


@dataclass(slots=True, eq=False)
class _Guards:
    """The tests that decide whether a statement is reached, as a linked list."""

    test: ir.Expr
    outer: "_Guards | None"
    in_slice: bool = False


class _Write(NamedTuple):
    mutation: Mutation
    node: ir.Node  # the assignment, declaration or call
    guards: _Guards | None


class LoopFacts:
    def __init__(self, context: Context, function: ir.Function, loop: ir.Loop) -> None:
        self._context, self._function, self._loop = context, function, loop
        self._nodes: list[ir.Node] = []  # of one iteration, without its statements
        self._writes: dict[str, list[_Write]] = {}  # by each name on their paths
        self._calls: dict[ir.Call, _Guards | None] = {}
        self._locals: set[str] = set()
        self._exits: list[_Guards | None] = []
        if loop.condition:
            self._expression(loop.condition, None)
        self._expression(loop.step, self._statement(loop.body, None, breaks_out=True))
        self.may_poll = context.may_loop(function) and self._may_poll()

    def modified(self) -> list[ir.Expr]:
        """What an iteration may assign, itself or through a reference.

        It is not cached, since it depends on the callees and whoever asks must learn of that.
        """
        found: list[ir.Expr] = []
        for write in dict.fromkeys(w[:2] for group in self._writes.values() for w in group):
            mutation, node = write
            if isinstance(node, ir.Assign):
                found.append(node.target)
            elif isinstance(node, ir.Unary):
                found.append(node.operand)
            elif isinstance(node, ir.Variable) and node.value and mutation.path != (node.name,):
                found.append(node.value)
            elif isinstance(node, ir.Call) and mutation.callee and self._happens(mutation):
                found.append(node.arguments[mutation.position])
        return found

    def call_may_modify(self, name: str) -> bool:
        """Whether the loop calls something that may assign a member or a captured variable."""
        writes = self._writes.get(name, ())
        if any(type(write.node) is ir.Call and not write.mutation.callee for write in writes):
            return True
        if self._calls_a_local and self._context.may_assign(self._function, name):
            return True
        callees = (callee for call in self._calls for callee in self._sharing_names(call))
        return any(summary_of(self._context, callee).modifies_member(name) for callee in callees)

    def _statement(self, node: ir.Stmt, guards: _Guards | None, breaks_out: bool) -> _Guards | None:
        """Gives the guards of what follows: a test in front of a jump decides that too."""
        if isinstance(node, ir.Jump):
            self._expression(node.value, guards)
            if node.keyword != "continue" and (breaks_out or node.keyword != "break"):
                self._exits.append(guards)
            return _Guards(ir.Constant(0, 0, 1), guards)
        if isinstance(node, ir.Evaluate) and isinstance(name := node.expression, ir.Name):
            self._calls[ir.Call(name.start, name.end, name, ())] = guards  # a macro
        inner = guards
        breaks_out = breaks_out and not isinstance(node, ir.Loop | ir.Switch)
        jumps = False
        for child in ir.children(node):
            if isinstance(child, ir.Stmt):
                after = self._statement(child, inner, breaks_out)
                jumps, inner = jumps or after is not inner, after
            elif child is not None:
                self._expression(child, inner)
                if isinstance(child, ir.Expr) and not isinstance(node, ir.Evaluate):
                    inner = _Guards(child, inner)
        return inner if jumps else guards

    def _expression(self, root: ir.Node | None, guards: _Guards | None) -> None:
        for node in ir.walk(root) if root else ():
            self._nodes.append(node)
            if type(node) is ir.Ternary:
                guards = _Guards(node.condition, guards)
            elif type(node) in MUTATING:
                found = mutations_at(node)
                if type(node) is ir.Call:
                    self._calls[node] = guards
                elif type(node) is ir.Variable:
                    self._locals.add(node.name)
                    found.append(Mutation((node.name,)))
                for mutation in found:
                    for name in mutation.path:
                        self._writes.setdefault(name, []).append(_Write(mutation, node, guards))

    def _happens(self, mutation: Mutation) -> bool:
        return self._context.may_happen(self._function, mutation)

    @cached_property
    def _calls_a_local(self) -> bool:
        """Whether it may call a lambda, which can modify whatever it has captured."""
        return any(map(self._is_of_a_local, self._calls))

    def _is_of_a_local(self, call: ir.Call) -> bool:
        if not isinstance(call.callee, ir.Name) or b"]" not in self._function.source:
            return False
        variables = declarations(self._context, self._function).variables
        return any(v.type.name == "auto" for v in variables.get(call.callee.name, ()))

    def _sharing_names(self, call: ir.Call) -> list[ir.Function]:
        """The methods of the same object that the call may mean."""
        cls, path = self._context.symbols.class_of(self._function), path_of(call.callee)
        return self._context.symbols.method(cls, path[0]) if cls and len(path) == 1 else []

    def _may_poll(self) -> bool:
        """Whether an exit may depend on GM that an iteration reads anew. Errs only towards yes."""
        if self._always_syncs():
            return False
        tests = [test for guards in self._exits for test in _tests(guards)]
        tests += filter(None, [self._loop.condition])
        deciding = [*self._undecided(tests), *self._strides]
        if not deciding or self._always_advances_an_address():
            return False
        flags, counted = self._slice(deciding)
        if flags & UNCACHED_READ:
            return True
        if flags & BUFFER_READ and self._iteration_has(COPY_FROM_GM | UNCACHED_READ):
            return True
        if counted or not self._counters.isdisjoint(self._advancing):
            # A read that the cache answers makes a wait only where nothing moves the loop on.
            return bool(flags & CACHED_READ) and self._iteration_flushes()
        unseen = flags & UNKNOWN_CALL and self._context.missing_headers(self._function)
        return bool(flags & CACHED_READ or unseen)

    def _undecided(self, tests: Iterable[ir.Node]) -> Iterator[ir.Node]:
        """The comparisons in the tests, but for those with a variable that always advances.

        Were one of those to depend on a read, each iteration would be waiting for something else.
        """
        pending, seen = list(tests), set(self._advancing)
        for test in pending:
            if isinstance(test, ir.Binary) and test.operator in ("&&", "||"):
                pending += test.left, test.right
            elif isinstance(test, ir.Unary) and test.operator == "!":
                pending.append(test.operand)
            elif not _is_computed_from(test, self._advancing):
                yield test
            else:  # A read may still decide whether its bound is assigned.
                names = {n.name for n in ir.walk(test) if isinstance(n, ir.Name | ir.Member)}
                writes = (w for name in names - seen for w in self._writes.get(name, ()))
                pending += [
                    t for w in writes if type(w.node) is ir.Assign for t in _tests(w.guards)
                ]
                seen |= names

    def _iteration_has(self, effects: int) -> bool:
        parts = filter(None, (self._loop.condition, self._loop.step, self._loop.body))
        return _may_have(self._context, self._function, parts, effects)

    def _iteration_flushes(self) -> bool:
        return flushes.in_reach(self._context, self._function.path) and self._iteration_has(FLUSH)

    def _slice(self, pending: list[ir.Node]) -> tuple[int, bool]:
        """The effects of all that the tests depend on, and whether a counter is among that."""
        context, function = self._context, self._function
        total, counters = Effects(), set[str]()
        visited: set[ir.Node] = set()
        summarised: set[ir.Function] = set()
        followed: set[str] = set()
        calls = dict(self._calls)
        while pending := [node for node in dict.fromkeys(pending) if node not in visited]:
            visited.update(pending)
            own = summaries.effects_of(context, function, pending)
            total.flags |= own.flags
            total.own |= own.own
            total.outer |= own.outer
            total.compared |= own.compared
            counters |= (own.own | own.outer) & self._counters
            for theirs in summaries.reachable(context, own.callees, summarised):
                if total.flags & UNCACHED_READ:
                    break
                total.flags |= theirs.flags
                total.outer |= theirs.outer
                total.compared |= theirs.compared
                total.incremented |= theirs.incremented
            if total.flags & UNCACHED_READ:
                break
            names = self._with_aliases(total.own | total.outer) - followed
            followed |= names
            pending = [node for name in names for node in self._dependencies(name)]
            if visited.issuperset(pending):  # Callees are looked up last, as that parses headers.
                for call in [c for c in calls if self._may_modify(c, followed, total.outer)]:
                    pending += [call, *self._undecided(_tests(calls.pop(call)))]
        counters |= (self._counters | total.incremented) & total.compared
        return total.flags, bool(counters)

    def _dependencies(self, name: str) -> Iterator[ir.Node]:
        """The variable's data and control dependencies, but for what a callee does to a member."""
        for mutation, node, guards in self._writes.get(name, ()):
            is_end = name in (mutation.path[0], mutation.path[-1])
            if is_end and type(node) is not ir.Unary and self._happens(mutation):
                yield node
                yield from self._undecided(_tests(guards))

    def _with_aliases(self, names: set[str]) -> set[str]:
        """What is stored through a reference or a pointer lands in the variable behind it."""
        aliases = declarations(self._context, self._function).aliases
        return names.union(*(aliases[name] for name in names & aliases.keys()))

    def _may_modify(self, call: ir.Call, names: set[str], members: set[str]) -> bool:
        """Whether the call may modify one of the names in a way that the loop does not spell."""
        context, function = self._context, self._function
        for given in call.arguments:
            if isinstance(given, ir.Unary) and not names.isdisjoint(path_of(given.operand)):
                return given.operator == "&"
            if not names.isdisjoint(path := path_of(given)[-1:]):
                ctype = declarations(context, function).ctype_of(given)
                is_alias = (
                    path[0] in declarations(context, function).aliases and ctype.kind != "scalar"
                )
                if is_alias or (ctype.kind in ("pointer", "array") and not ctype.space):
                    return True
        if self._is_of_a_local(call):
            return True
        if own := self._sharing_names(call):
            reached = (other for method in own for other in context.methods_reached(method))
            return any(context.may_assign_last(method, members) for method in reached)
        if isinstance(call.callee, ir.Name) and not context.catalog.knows(call.callee.name):
            found = context.symbols.functions(function.path, call.callee.name)
            return any(f.origin == "macro" and context.may_assign_last(f, names) for f in found)
        return False

    @cached_property
    def _assignments(self) -> list[ir.Assign]:
        return [node for node in self._nodes if type(node) is ir.Assign]

    @cached_property
    def _counters(self) -> set[str]:
        """What outlives an iteration and is only ever incremented, but for counts of retries."""
        targets = [(a.operator, n) for a in self._assignments for n in path_of(a.target)[-1:]]
        found = {name for operator, name in targets if operator != "="} - self._locals
        found -= {name for operator, name in targets if operator == "="}
        uses = Counter(node.name for node in self._nodes if isinstance(node, ir.Name | ir.Member))
        uses.subtract(name for _, name in targets)
        for node in self._nodes:
            if type(node) is ir.Binary and node.operator in COMPARISONS:
                sides = node.left, node.right
                if all(isinstance(side, ir.Name | ir.Constant | ir.Assign) for side in sides):
                    uses.subtract(side.name for side in sides if isinstance(side, ir.Name))
        by_one = all(
            isinstance(a.value, ir.Constant) for a in self._assignments if a.operator != "="
        )
        return {name for name in found if uses[name] > 0 or not by_one or len(self._calls) > 2}

    @cached_property
    def _unconditional(self) -> list[ir.Node]:
        """The expressions that no iteration gets past without evaluating."""
        loop, found = self._loop, list[ir.Node]()
        for statement in loop.body.statements if isinstance(loop.body, ir.Block) else (loop.body,):
            if isinstance(statement, ir.Evaluate):
                found.append(statement.expression)
            elif any(_is_continue(inner) for inner in ir.statements(statement)):
                break
        return [*found, *(ir.walk(loop.step) if loop.step else ())]

    def _always_syncs(self) -> bool:
        calls = (node for node in self._unconditional if isinstance(node, ir.Call))
        names = (call.callee.name for call in calls if isinstance(call.callee, ir.Name))
        return any(api and api.kind in _SYNCS for api in map(self._context.catalog.find, names))

    @cached_property
    def _increments(self) -> dict[str, ir.Expr]:
        """The variables that each iteration increments and none assigns, with the amounts."""
        assigned = Counter(name for a in self._assignments for name in path_of(a.target)[:1])
        return {
            node.target.name: node.value
            for node in self._unconditional
            if isinstance(node, ir.Assign)
            and node.operator in ("+=", "-=")
            and isinstance(node.target, ir.Name)
            and assigned[node.target.name] == 1
            and node.target.name not in self._locals
        }

    @cached_property
    def _strides(self) -> list[ir.Expr]:
        """The amounts that a poll might make zero."""
        return [amount for amount in self._increments.values() if self._varies(amount)]

    @cached_property
    def _advancing(self) -> set[str]:
        """The incremented variables, and the locals that are initialised from them."""
        found = set(self._increments)
        assigned = {name for a in self._assignments for name in path_of(a.target)[:1]}
        for node in self._nodes if found else ():
            if type(node) is ir.Variable and node.value and node.name not in assigned:
                found |= {node.name} if _is_computed_from(node.value, found) else set()
        return found

    def _varies(self, amount: ir.Expr) -> bool:
        for node in ir.walk(amount):
            writes = self._writes.get(node.name, ()) if isinstance(node, ir.Name) else ()
            if isinstance(node, ir.Call | ir.Index | ir.Unary) or any(
                self._happens(write.mutation) for write in writes
            ):
                return True
        return False

    def _always_advances_an_address(self) -> bool:
        if not self._advancing or self._strides:
            return False
        ctype_of = declarations(self._context, self._function).ctype_of
        return any(
            _is_computed_from(index, self._advancing) and ctype_of(holder).space == "gm"
            for holder, index in self._subscripts()
        )

    def _subscripts(self) -> Iterator[tuple[ir.Expr, ir.Expr]]:
        yield from ((node.owner, node.index) for node in self._nodes if type(node) is ir.Index)
        for call in self._calls:
            if isinstance(call.callee, ir.Member) and call.arguments:
                known = methods().get(call.callee.name)
                if known and known.kind in ("get", "set"):
                    yield call.callee.owner, call.arguments[0]
            elif len(call.arguments) == 1:
                yield call.callee, call.arguments[0]


def _tests(guards: _Guards | None) -> Iterator[ir.Node]:
    """Those that the slice does not hold yet. It takes them."""
    while guards and not guards.in_slice:
        guards.in_slice = True
        yield guards.test
        guards = guards.outer


def _is_continue(statement: ir.Stmt) -> bool:
    return isinstance(statement, ir.Jump) and statement.keyword == "continue"


def _is_computed_from(root: ir.Node, names: set[str]) -> bool:
    """Whether a name is an operand or a subscript. A function may ignore its argument."""
    pending: list[ir.Node | None] = [root] if names else []
    for node in pending:
        if type(node) is ir.Name and node.name in names:
            return True
        if type(node) is ir.Call:
            known = methods().get(node.callee.name) if type(node.callee) is ir.Member else None
            pending += node.arguments if known and known.kind == "get" else ()
        elif type(node) is ir.Binary and node.operator in ("&&", "||", ","):
            continue
        elif node is not None and type(node) not in (ir.Ternary, ir.Lambda):
            pending += ir.children(node)
    return False
