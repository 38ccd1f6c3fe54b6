"""A step together with one call stack that leads to it: under which tests, and in which loops."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from ascend_softsync import ir
from ascend_softsync.alias import points_to
from ascend_softsync.alias.addresses import Use
from ascend_softsync.alias.call_graph import Call, calls_to
from ascend_softsync.dataflow.effects import (
    Define,
    Event,
    Flow,
    Invoke,
    Jump,
    Loop,
    Site,
    Step,
    Unseen,
    exclusive,
    inner,
    walk,
)
from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.dataflow.symbolic import VARYING, ZERO, Atom, Sum
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised
from ascend_softsync.sync.sets.pairing import Pairing

_MOST_STACKS = 16
_DEEPEST_STACK = 8
# The data that a flag announces is written shortly before it, and read shortly after the wait.
NEAR_STEPS = 400

Test = tuple[Sum, bool]  # a condition, and how it comes out


@dataclass(frozen=True, slots=True, eq=False)
class Repetition:
    """A loop around the step."""

    loop: Loop
    entry: Sum | None  # the test before the first iteration
    test: Sum | None  # the test after each
    strides: dict[Atom, Sum]  # of the counters that every iteration moves by one amount
    may_leave: bool  # by `break` or `return`


@dataclass(frozen=True, eq=False)
class Execution:
    context: Context
    flow: Flow
    step: Step
    calls: tuple[Call, ...] = ()  # innermost first

    @property
    def levels(self) -> list[tuple[Flow, Step]]:
        """The step in its flow, then each call in the flow that makes it."""
        return [(self.flow, self.step), *((call.flow, call.step) for call in self.calls)]

    @property
    def top(self) -> Flow:
        return self.levels[-1][0]

    @cached_property
    def sites(self) -> list[Site]:
        """The step, then every call on the way out, inlined or not."""
        return [site for _, step in self.levels for site in step.site.chain()]

    def resolve(self, value: Sum, level: int = 0) -> Sum:
        """A value of that level's flow, with the callers' arguments and the members filled in."""
        for call in self.calls[level:]:
            value = call.translate(value)
        return points_to.expand(self.context, value)

    @cached_property
    def guards(self) -> list[Test]:
        """The tests that hold at the step."""
        return [
            (self.resolve(test.sum, level), truth)
            for level, (_, step) in enumerate(self.levels)
            for test, truth in step.site.guards
        ]

    @cached_property
    def skips(self) -> list[list[Test]]:
        """For each earlier jump past the step, the further tests under which it is taken."""
        return [
            [
                (self.resolve(test.sum, level), truth)
                for test, truth in jump.site.guards
                if (test, truth) not in step.site.guards
            ]
            for level, (flow, step) in enumerate(self.levels)
            for jump in jumps_before(self.context, flow, step)
            if _passes(jump, step)
        ]

    @cached_property
    def repetitions(self) -> list[Repetition]:
        """Outermost first."""
        return [
            self._repetition(loop, level)
            for level, (_, step) in reversed(list(enumerate(self.levels)))
            for loop in step.site.loops
            if loop.test is None or loop.test.sum.constant != 0  # `do { } while (0)`
        ]

    def _repetition(self, loop: Loop, level: int) -> Repetition:
        entry, test = (self.resolve(v.sum, level) if v else None for v in (loop.entry, loop.test))
        strides, may_leave = _shape(loop)
        resolved = {counter: self.resolve(stride, level) for counter, stride in strides.items()}
        return Repetition(loop, entry, test, resolved, may_leave)

    @property
    def on_one_kind_of_core(self) -> bool:
        """In a MIX kernel, `GetBlockIdx` of the vector cores runs to twice `GetBlockNum`."""
        return _states_one_kind_of_core(self.context, self.top.function)

    def neighbours(self, later: bool) -> Iterator[Execution]:
        """The steps that may run soon after this one, or shortly before it, nearest first."""
        for level, (flow, step) in enumerate(self.levels):
            at = flow.positions[step]
            inside = sum(1 for _ in walk(inner(step)))
            start = at + inside + 1 if later else max(at - NEAR_STEPS, 0)
            steps = flow.order[start : start + NEAR_STEPS] if later else flow.order[start:at][::-1]
            possible = (other for other in steps if not exclusive(step.site, other.site))
            yield from entered(self.context, flow, possible, self.calls[level:], later)
            if len(steps) == NEAR_STEPS:
                return

    def before(self, other: Execution) -> bool | None:
        """Whether the text runs this one first. None if no run has both, or nothing tells."""
        for ours, theirs in zip(self.sites[::-1], other.sites[::-1], strict=False):
            if ours.function is not theirs.function or exclusive(ours, theirs):
                return None
            if ours.node is not theirs.node:
                return ours.node.end <= theirs.node.end
        return None


def entered(
    context: Context,
    flow: Flow,
    steps: Iterable[Step],
    calls: tuple[Call, ...],
    forward: bool = True,
) -> Iterator[Execution]:
    """The steps, with those of the callee in place of each call that was not inlined.

    A call that is left in the result is one that could not be entered.
    """
    for step in steps:
        if isinstance(step, Invoke) and step.body is None and _can_enter(step, calls):
            callee = flow_of(context, step.callee)
            order = callee.order if forward else callee.order[::-1]
            yield from entered(
                context, callee, order, (Call(flow, step, step.callee), *calls), forward
            )
        elif not isinstance(step, Define):
            yield Execution(context, flow, step, calls)


def is_opaque(step: Step) -> bool:
    """Whether a step that `entered` gives is a call that may do anything."""
    return isinstance(step, Unseen) or (isinstance(step, Invoke) and step.body is None)


def _can_enter(step: Invoke, calls: tuple[Call, ...]) -> bool:
    body = step.callee.body
    recursive = any(call.step.callee is step.callee for call in calls)
    return len(calls) < _DEEPEST_STACK and not (recursive or body.damage or body.refused)


def executions(
    context: Context, flow: Flow, step: Step, calls: tuple[Call, ...] = ()
) -> list[Execution]:
    """One for each call stack, as far out as callers are known. None if there are too many."""
    found: list[Execution] = []
    pending = [calls]
    for stack in pending:
        above = calls_to(context, (stack[-1].flow if stack else flow).function)
        if not above.complete or len(stack) > _DEEPEST_STACK or len(pending) > 4 * _MOST_STACKS:
            return []
        pending += [(*stack, call) for call in above.calls]
        if not above.calls:
            found.append(Execution(context, flow, step, stack))
    return found if len(found) <= _MOST_STACKS else []


def of_wait(context: Context, pairing: Pairing) -> dict[Execution, Use] | None:
    """The executions of the wait as a whole, each with what it polls. None if too many."""
    return of_uses(context, pairing.polls, pairing.wait.step)


def of_uses(
    context: Context, uses: Iterable[Use], step: Step | None = None
) -> dict[Execution, Use] | None:
    """The executions of those uses whose address no caller has a say in. None if too many."""
    found: dict[tuple[object, ...], tuple[Execution, Use]] = {}
    # An inlined access is found in its helper's flow too. The caller's flow knows more about it.
    for use in sorted((use for use in uses if not use.open), key=lambda use: len(use.calls)):
        stacks = executions(context, use.flow, step or use.step, use.calls)
        if not stacks:
            return None
        for one in stacks:
            nodes = (site.node for site in one.sites)
            found.setdefault((use.address.owner, use.address.offset, *nodes), (one, use))
    return dict(found.values())


def jumps_before(context: Context, flow: Flow, step: Step) -> Iterator[Jump]:
    position = flow.positions
    return (jump for jump in _jumps(context, flow.function) if position[jump] < position[step])


@memoised
def _states_one_kind_of_core(context: Context, function: ir.Function) -> bool:
    events = (step for step in flow_of(context, function).order if isinstance(step, Event))
    stated = [event.detail for event in events if event.api.kind == "kernel-type"]
    return bool(stated) and all(name.endswith("_ONLY") for name in stated)


@memoised
def _jumps(context: Context, function: ir.Function) -> list[Jump]:
    return [step for step in flow_of(context, function).order if isinstance(step, Jump)]


def _passes(jump: Jump, step: Step) -> bool:
    """Whether the jump can take a core past the step, in a way that its guards do not tell."""
    site = step.site
    if exclusive(jump.site, site):
        return False
    if jump.keyword in ("break", "continue"):
        return bool(jump.site.loops) and jump.site.loops[-1] in site.loops
    return jump.keyword != "abort" and any(s.frame is jump.site.frame for s in site.chain())


def _shape(loop: Loop) -> tuple[dict[Atom, Sum], bool]:
    steps = list(walk(inner(loop)))
    jumps = [step for step in steps if isinstance(step, Jump)]
    own = {jump.keyword for jump in jumps if jump.site.loops[-1] is loop}
    always = loop.tail if "continue" in own else inner(loop)
    strides = {}
    for counter, cell in loop.counters.items():
        changes = [step for step in steps if isinstance(step, Define) and step.cell == cell]
        if len(changes) == 1 and (change := changes[0]) in always:
            old = (part.sum for part in change.value.parts if part.cell == cell)
            stride = change.value.sum - next(old, ZERO)
            if counter not in stride.atoms(VARYING):
                strides[counter] = stride
    leaves = (j.keyword in ("return", "goto") and j.site.frame is loop.site.frame for j in jumps)
    return strides, "break" in own or any(leaves)
