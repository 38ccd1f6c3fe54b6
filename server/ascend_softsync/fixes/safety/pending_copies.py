"""What is still in flight when a set or a poll begins."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal

from ascend_softsync import ir
from ascend_softsync.alias.call_graph import calls_to
from ascend_softsync.dataflow.effects import Access, Event, Flow, Invoke, Step, exclusive
from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.fixes.points import Point
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised

InFlight = Literal["no", "maybe", "yes"]
Pending = Literal[
    "nothing",  # a drain lies between the data and the flag, or the data is scalar
    "queued",  # the flag follows the data on MTE3
    "racing",  # nothing orders the two, so the hazard may be real
    "unknown",  # the flag is scalar, and code that was not read may have left a copy running
]
_RISK: tuple[InFlight, ...] = ("no", "maybe", "yes")
_DRAINING = ("pipe-wait", "drain", "sync-all", "barrier")
_DEEPEST_CALLER = 3


def _earlier(context: Context, flow: Flow, step: Step) -> Iterator[Step]:
    """The copies, drains and opaque calls that may run before the step, latest first."""
    relevant, order = _copies_and_drains(context, flow.function), flow.positions
    end = bisect_left(relevant, order[step], key=order.__getitem__)
    before = (relevant[position] for position in reversed(range(end)))
    return (other for other in before if not exclusive(other.site, step.site))


@memoised
def _copies_and_drains(context: Context, function: ir.Function) -> list[Step]:
    return [
        step
        for step in flow_of(context, function).order
        if (isinstance(step, Event) and step.api.kind in _DRAINING)
        or (isinstance(step, Access) and step.how == "copy")
        or (isinstance(step, Invoke) and step.body is None)
    ]


def pending_at_set(point: Point) -> Pending:
    writing = in_flight(point, "MTE3", "S")
    if writing == "no":
        return "nothing"
    if isinstance(point.step, Access) and point.step.how == "copy":
        return "queued"
    return "racing" if writing == "yes" else "unknown"


def in_flight(point: Point, pipe: str, into: str = "") -> InFlight:
    """Whether a GM copy on the pipe may not have been waited for, by `into` or by any pipe."""
    return _in_flight(point.context, point.flow, point.step, pipe, into, 0)


def _in_flight(
    context: Context, flow: Flow, step: Step, pipe: str, into: str, depth: int
) -> InFlight:
    kind = {"MTE2": "read", "MTE3": "write"}.get(pipe)
    for before in _earlier(context, flow, step):
        on_every_path = all(guard in step.site.guards for guard in before.site.guards)
        if _drains(before, pipe, into) and on_every_path:
            return "no"
        if isinstance(before, Access) and before.kind == kind and before.how == "copy":
            if not _drained_in_its_arm(flow, before, step, pipe, into):
                return "yes"
        elif isinstance(before, Invoke) and before.body is None and _may_copy(context, before):
            return "maybe"
    if flow.function.kernel:
        return "no"
    callers = calls_to(context, flow.function)
    if not callers.calls or not callers.complete or depth == _DEEPEST_CALLER:
        return "maybe"
    above = (_in_flight(context, c.flow, c.step, pipe, into, depth + 1) for c in callers.calls)
    return max(above, key=_RISK.index)


def _drained_in_its_arm(flow: Flow, copy: Access, end: Step, pipe: str, into: str) -> bool:
    between = takewhile(lambda step: step is not end, flow.starting_at(copy))
    return any(
        _drains(step, pipe, into) and all(guard in copy.site.guards for guard in step.site.guards)
        for step in between
    )


def _may_copy(context: Context, call: Invoke) -> bool:
    """Only a function that binds addresses and calls nothing else of its class is sure not to."""
    callee = call.callee
    calls_others = len(context.methods_reached(callee)) > 1
    copies = any(context.mentions(callee, word) for word in ("DataCopy", "DataCopyPad"))
    return copies or calls_others or not context.mentions(callee, "SetGlobalBuffer")


def _drains(step: Step, pipe: str, into: str) -> bool:
    if not isinstance(step, Event):
        return False
    if step.api.kind == "pipe-wait":
        return step.detail.startswith(f"{pipe}_{into}")
    return step.api.kind in ("sync-all", "barrier") or (
        step.api.kind == "drain" and step.detail == "ALL"
    )
