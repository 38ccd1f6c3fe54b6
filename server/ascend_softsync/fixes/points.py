"""Where a set's or a wait's report can stand: in its own function, or at the calls above it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import combinations
from typing import Self

from ascend_softsync import ir
from ascend_softsync.alias.addresses import Use
from ascend_softsync.alias.call_graph import calls_to
from ascend_softsync.dataflow.effects import (
    Access,
    Define,
    Environment,
    Flow,
    Guard,
    Invoke,
    Loop,
    Report,
    Site,
    Step,
    Value,
    exclusive,
    walk,
)
from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.dataflow.symbolic import ZERO
from ascend_softsync.fixes.cpp.render import Speller
from ascend_softsync.fixes.executions import Execution, executions, parting, steps_by_chain
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.types import UNKNOWN
from ascend_softsync.sync.protocols.grouping import SetSide, WaitSide
from ascend_softsync.sync.reports import coverage
from ascend_softsync.sync.sets.pairing import Pair
from ascend_softsync.sync.waits.detect import Wait, finder_of

_MOST_CALLS = 12


@dataclass(frozen=True, slots=True, eq=False)
class Point:
    """A set or a wait, as seen from the function whose text gets the report."""

    context: Context
    flow: Flow
    step: Step

    @property
    def site(self) -> Site:
        """The step itself, or the call that it is inlined into."""
        return self.step.site.chain()[-1]

    @property
    def function(self) -> ir.Function:
        return self.flow.function

    @property
    def access(self) -> Access:
        """The set's write, or the wait's first poll."""
        assert isinstance(self.step, Access)
        return self.step

    @property
    def position(self) -> int:
        """Of the step in the flow's order."""
        return self.flow.positions[self.step]

    def within(self, execution: Execution) -> Self | None:
        """The same point in the flow of one of its executions."""
        return replace(self, flow=execution.flow, step=execution.step)

    @property
    def outer(self) -> Step:
        """The step of `site`."""
        site = self.site
        if site.node is self.step.site.node:
            return self.step
        return next(s for s in self.earlier() if isinstance(s, Invoke) and s.site is site)

    def earlier(self) -> Iterator[Step]:
        """The steps before this one in the flow's order, latest first."""
        return self.flow.before(self.step)

    def speller(self, environment: Environment | None = None) -> Speller:
        """Spells values for the position behind the statement, unless given another state."""
        if environment is None:
            step = self.outer
            environment = step.after if isinstance(step, Loop) else self._behind(step)
        return Speller(self.context, self.flow, environment)

    def _behind(self, step: Step) -> Environment:
        """The variables at the step, without those that the rest of its statement changes."""
        environment = dict(getattr(step, "environment", None) or {})
        statement = self.site.statement
        for later in self.flow.starting_at(step):
            if later.site.chain()[-1].statement is not statement:
                break
            if isinstance(later, Define) and isinstance(later.cell, tuple):
                environment[later.cell] = Value(ZERO, UNKNOWN)
        return environment

    def reports(self, records: tuple[str, ...]) -> list[Report]:
        return coverage.following(self.context, self.flow, self.step, records)

    def ancestry(self) -> list[Site] | None:
        """This site and the calls above it; None if the function has several call sites."""
        sites, function = [self.step.site], self.function
        while len(sites) < _MOST_CALLS and (calls := calls_to(self.context, function).calls):
            # A kernel often has one call for each data type, of which one runs.
            if len(calls) > 1:
                pairs = combinations(calls, 2)
                apart = all(
                    a.flow is not b.flow or exclusive(a.step.site, b.step.site) for a, b in pairs
                )
                at_top = all(
                    call.flow.function.kernel and not call.step.site.loops for call in calls
                )
                return sites if apart and at_top else None
            sites.append(calls[0].step.site)
            function = calls[0].flow.function
        return sites

    def guards(self) -> list[Guard]:
        return [guard for site in self.ancestry() or [self.step.site] for guard in site.guards]

    def executions(self) -> list[Execution] | None:
        return executions(self.context, self.flow, self.step)

    def once(self) -> bool:
        """Whether a core gets here at most once in a launch."""
        found = None if self.step.site.loops else self.executions()
        return (
            found is not None
            and not any(one.loops or one.repeats_unseen for one in found)
            and all(parting(one, other) for one, other in combinations(found, 2))
        )


@dataclass(frozen=True, slots=True, eq=False)
class SetPoint(Point):
    step: Access
    pairs: tuple[Pair, ...]


@dataclass(frozen=True, slots=True, eq=False)
class WaitPoint(Point):
    wait: Wait
    side: WaitSide

    @property
    def access(self) -> Access:
        return self.wait.polls[0]

    def within(self, execution: Execution) -> Self | None:
        """None if a caller's arguments keep the loop from being a wait."""
        if execution.step is self.step:
            return self
        wait = finder_of(self.context, execution.flow.function).wait(execution.step)
        return replace(self, flow=execution.flow, step=wait.step, wait=wait) if wait else None


def all_set_points(
    context: Context, sides: Iterable[SetSide], usable: Callable[[Point], bool]
) -> list[SetPoint]:
    """Leaves out a call whose callee gets a report, which a scope around it would drop."""
    points = [point for side in sides for point in set_points(context, side, usable)]
    kept = {point.site.node: point for point in points}
    for point in points:
        below = (site.node for site in point.step.site.chain()[:-1])
        if (node := next((node for node in below if node in kept), None)) is not None:
            kept[node] = replace(kept[node], pairs=(*kept[node].pairs, *point.pairs))
            kept.pop(point.site.node, None)
    return list(kept.values())


def set_points(context: Context, side: SetSide, usable: Callable[[Point], bool]) -> list[SetPoint]:
    """For each way to the set, the innermost usable point; or else the set itself."""
    found: dict[ir.Node, tuple[SetPoint, list[Pair]]] = {}
    has_other_uses = cache(partial(_has_other_uses, context, side))

    def will_do(point: SetPoint) -> bool:
        # Nothing can follow a write in a `return` or a condition, but its call may have room.
        return isinstance(point.site.statement, ir.Evaluate | ir.Declare) and usable(point)

    @cache
    def points_for(write: Use, site: Site) -> list[SetPoint]:
        levels = list(_levels(context, write, site))
        shared = len(levels) > 1 and has_other_uses()
        fit = [p for p in levels[shared:] if p is levels[0] or _only_sets(p, levels[0])]
        if point := next(filter(will_do, fit), None):
            return [point]
        return (_set_at_calls(fit[-1], will_do, 2) if fit else []) or levels[:1]

    for pair in side.pairs:
        for point in points_for(pair.write, pair.site):
            found.setdefault(point.site.node, (point, []))[1].append(pair)
    return [replace(point, pairs=tuple(pairs)) for point, pairs in found.values()]


def _set_at_calls(
    point: SetPoint, usable: Callable[[SetPoint], bool], levels: int
) -> list[SetPoint]:
    """Every call to the point's function, if all of them will do."""
    context, found = point.context, []
    callers = calls_to(context, point.function)
    if not levels or not callers.complete or len(callers.calls) > _MOST_CALLS:
        return []
    nodes = tuple(site.node for site in point.step.site.chain())
    for call in callers.calls:
        chain = (*nodes, call.step.site.node)
        step = steps_by_chain(context, call.flow.function).get(("write", chain))
        if not isinstance(step, Access):
            return []
        lifted = SetPoint(context, call.flow, step, ())
        if not _only_sets(lifted, point):
            return []
        if not (
            points := [lifted] if usable(lifted) else _set_at_calls(lifted, usable, levels - 1)
        ):
            return []
        found += points
    return found


def _only_sets(point: SetPoint, innermost: SetPoint) -> bool:
    """Whether the call always makes the set, and a scope around it hides no other write or wait."""

    def hidden(one: Point) -> int:
        wait = finder_of(one.context, one.function).wait
        steps = walk([one.outer])
        return sum(bool(wait(s)) or (isinstance(s, Access) and s.kind == "write") for s in steps)

    own, call = point.step.site, point.site
    certain = own.guards == call.guards and own.loops == call.loops
    return certain and hidden(point) <= hidden(innermost)


def _has_other_uses(context: Context, side: SetSide) -> bool:
    """Whether some call to the set's function writes something else, which a scope would hide."""
    writes = [pair.write for pair in side.pairs] + [
        r for wait in side.waits for r in wait.pairing.resets
    ]
    if any(write.flow.function is side.site.function and not write.calls for write in writes):
        return False
    ours = {
        site.node
        for w in writes
        for site in (*w.step.site.chain(), *(c.step.site for c in w.calls))
    }
    return any(
        call.step.site.node not in ours for call in calls_to(context, side.site.function).calls
    )


def _levels(context: Context, write: Use, start_site: Site) -> Iterator[SetPoint]:
    """The write as each function on its call path sees it, from the set's own function outwards."""
    chain = [*write.step.site.chain(), *(call.step.site for call in write.calls)]
    start = next(position for position, site in enumerate(chain) if site.node is start_site.node)
    given = False
    for end in range(start, len(chain)):
        function, nodes = chain[end].function, tuple(site.node for site in chain[: end + 1])
        if isinstance(step := steps_by_chain(context, function).get(("write", nodes)), Access):
            given = True
            yield SetPoint(context, flow_of(context, function), step, ())
    if not given:
        yield SetPoint(context, write.flow, write.step, ())


def wait_points(
    context: Context, side: WaitSide, usable: Callable[[Point], bool]
) -> list[WaitPoint]:
    """The loop if it is usable, or else every call to it if they all are; or else the loop."""
    wait = side.pairing.wait
    own = WaitPoint(context, wait.flow, wait.step, wait, side)
    if usable(own) and not (_rereads(wait) and _at_calls(own, usable, 1)):
        return [own]
    return _at_calls(own, usable, 2) or [own]


def _at_calls(point: WaitPoint, usable: Callable[[Point], bool], levels: int) -> list[WaitPoint]:
    context, found = point.context, []
    callers = calls_to(context, point.function)
    if (
        not levels
        or not callers.complete
        or len(callers.calls) > _MOST_CALLS
        or not _only_waits(point)
    ):
        return []
    for call in callers.calls:
        inlined = (s for s in walk(call.step.body or ()) if s.site.node is point.step.site.node)
        wait = next(filter(None, map(finder_of(context, call.flow.function).wait, inlined)), None)
        if wait is None or not isinstance(call.step.site.statement, ir.Evaluate | ir.Declare):
            return []
        lifted = WaitPoint(context, call.flow, wait.step, wait, point.side)
        if not (points := [lifted] if usable(lifted) else _at_calls(lifted, usable, levels - 1)):
            return []
        found += points
    return found


def _only_waits(point: WaitPoint) -> bool:
    """Whether a scope around a call to the function would hide nothing but the flag."""
    flag = {poll.target for poll in point.wait.polls}
    if point.step.site.loops or point.step.site.guards:
        return False
    cleared = {reset.access.site.node for reset in point.side.pairing.resets}
    resets = [step for step in point.flow.order if step.site.node in cleared]
    return all(
        step.kind == "flush" or (step.target in flag and (step.kind != "write" or step in resets))
        for step in point.flow.order
        if isinstance(step, Access)
    )


def _rereads(wait: Wait) -> bool:
    """A `return *flag` reads the flag too late for a scope inside the function."""
    leaving = {way.site.statement for way in wait.exits if way.jump}
    return any(access.site.statement in leaving for access in (*wait.polls, *wait.others))
