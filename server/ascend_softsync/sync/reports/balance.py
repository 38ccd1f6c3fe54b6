"""Paths that leave a fuse scope open, or end one that is not open, beyond doubt."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from ascend_softsync import ir
from ascend_softsync.alias.call_graph import Call, calls_to
from ascend_softsync.dataflow.effects import Access, Event, Invoke, Jump, Step, Value
from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.dataflow.symbolic import LOADED, VARYING
from ascend_softsync.semantic import wrappers
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised
from ascend_softsync.sync.reports.fuse_scopes import Fusing, Way, Ways, fusing_of

_DEEPEST_CALLER = 4


@dataclass(frozen=True, slots=True)
class Leak:
    start: Event
    jump: Jump | None  # that passes by the scope's end
    ends: tuple[Event, ...]  # that close it on other paths


@dataclass(frozen=True, slots=True)
class Surplus:
    end: Event
    always: bool


Fault = Leak | Surplus


def faults(context: Context, function: ir.Function) -> list[Fault]:
    """A helper's fault is shown there, and not again in each caller."""
    return _own_faults(context, function) if _is_legible(context, function) else []


def is_sound(context: Context, function: ir.Function) -> bool:
    """Whether the function's scopes are as its author meant them, as far as can be seen."""
    return _is_legible(context, function) and not _own_faults(context, function)


@memoised
def _is_legible(context: Context, function: ir.Function) -> bool:
    if context.body(function).damage:
        return False
    for step in flow_of(context, function).order:
        if isinstance(step, Invoke) and step.callee is not function:
            callee = step.callee
            if not wrappers.may_mark(context, callee):
                continue
            if step.body is None and _moves_scopes(fusing_of(context, callee)):
                return False
            if context.body(callee).damage or _own_faults(context, callee):
                return False
    return True


def _moves_scopes(fusing: Fusing) -> bool:
    return _has_spare_end(fusing) or any(way.open for _, ways in fusing.leaving for way in ways)


def _has_spare_end(fusing: Fusing) -> bool:
    return any(not way.open for ways in fusing.ending.values() for way in ways)


@memoised
def _own_faults(context: Context, function: ir.Function) -> list[Fault]:
    fusing = fusing_of(context, function)
    found: list[Fault] = [*dict.fromkeys(_leaks(fusing)), *_surplus_ends(fusing)]
    return [f for f in found if function.kernel or not _is_for_callers(context, function, f)]


def _leaks(fusing: Fusing) -> Iterator[Leak]:
    for jump, ways in fusing.leaving:
        always = all(way.open for way in ways)
        for way in ways:
            if way.open and (always or _can_happen(way, jump, way.open[-1])):
                start = way.open[-1]
                ends = tuple(end for end, before in fusing.ending.items() if _closes(before, start))
                culprit = jump if always and jump else _skipping(way) or jump
                yield Leak(start, culprit if ends else None, ends)


def _closes(ways: Ways, start: Event) -> bool:
    return any(way.open[-1:] == (start,) for way in ways)


def _skipping(way: Way) -> Jump | None:
    """The jump that left the block in which the scope began."""
    jump, loops = way.skipping, way.open[-1].site.loops
    if jump is None or jump.keyword == "goto":
        return None if way.assumed else jump
    return jump if jump.site.loops and jump.site.loops[-1] in loops else None


def _surplus_ends(fusing: Fusing) -> Iterator[Surplus]:
    for end, ways in fusing.ending.items():
        starts = [way.open[-1] for way in ways if way.open]
        if any(not w.open and (not starts or _can_happen(w, end, starts[0])) for w in ways):
            yield Surplus(end, not starts)


def _can_happen(way: Way, step: Step | None, start: Event) -> bool:
    """Whether the path is real however the tests on it relate to each other."""
    if not way.assumed or step is None:
        return len(way.assumed) <= 1
    shared = {test for test, _ in start.site.guards}
    further = (test for test, _ in step.site.guards if test not in shared)
    return len(way.assumed) == 1 and all(isinstance(step, Jump) and _is_news(t) for t in further)


def _is_news(test: Value) -> bool:
    """What was just read or counted cannot follow from an earlier test. A boolean can."""
    atoms = list(test.sum.atoms(LOADED | VARYING))
    return bool(atoms) and not any(atom.kind == "choice" for atom in atoms)


def _is_for_callers(context: Context, function: ir.Function, fault: Fault) -> bool:
    """A bare wrapper is, and so is whatever a caller is seen to complete."""
    flow, fusing = flow_of(context, function), fusing_of(context, function)
    if isinstance(fault, Leak):
        node = fault.start.site.node
        later = flow.starting_at(fault.start)
        if not fault.ends and not any(isinstance(step, Access) for step in later):
            return True

        own = {end.site.node for end in fusing.ending}
        return _some_caller(context, function, partial(_ends_it, context, node, own), 0)
    earlier = flow.before(fault.end)
    if not any(isinstance(step, Access) or any(fusing.before[step]) for step in earlier):
        return fault.always
    return fault.always and _some_caller(
        context, function, lambda c: not fusing_of(context, c.flow.function).outside(c.step), 0
    )


def _ends_it(context: Context, start: ir.Node, own: set[ir.Node], call: Call) -> bool:
    """Whether the caller has an end to spare for the start, or calls something that has."""
    for end, ways in fusing_of(context, call.flow.function).ending.items():
        spare = (not w.open or (len(w.open) == 1 and w.open[0].site.node is start) for w in ways)
        if end.site.node not in own and any(spare):
            return True
    unread = (s.callee for s in call.flow.order if isinstance(s, Invoke) and s.body is None)
    return any(
        wrappers.may_mark(context, callee) and _has_spare_end(fusing_of(context, callee))
        for callee in unread
    )


def _some_caller(
    context: Context, function: ir.Function, holds: Callable[[Call], bool], depth: int
) -> bool:
    calls = calls_to(context, function).calls if depth < _DEEPEST_CALLER else ()
    above = dict.fromkeys(call.flow.function for call in calls)
    return any(map(holds, calls)) or any(_some_caller(context, f, holds, depth + 1) for f in above)
