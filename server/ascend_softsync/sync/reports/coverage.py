"""Whether a set or a wait is reported: in its function, or in every one of its callers."""

from dataclasses import dataclass
from itertools import pairwise

from ascend_softsync import ir
from ascend_softsync.alias.call_graph import calls_to
from ascend_softsync.dataflow.effects import (
    Access,
    Event,
    Flow,
    Invoke,
    Report,
    Site,
    Step,
    exclusive,
    inner,
    walk,
)
from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.dataflow.symbolic import ONE
from ascend_softsync.semantic import wrappers
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised
from ascend_softsync.sync.overview import State
from ascend_softsync.sync.reports.fuse_scopes import fusing_of
from ascend_softsync.sync.waits.detect import finder_of

BARRIERS = ("core-barrier", "npu-barrier")
OF_A_SET = ("signal-set", "token-set", "core-set", *BARRIERS)
OF_A_WAIT = ("signal-wait", "token-wait", "core-wait", *BARRIERS)
_DEEPEST_CALLER = 4


@dataclass(frozen=True, slots=True)
class Coverage:
    scoped: bool = False
    reported: bool = False
    reports: tuple[Report, ...] = ()  # those found, also where only some callers have one
    silent_callers: tuple[Site, ...] = ()  # that do not report, where others do

    @property
    def state(self) -> State:
        return "reported" if self.reported else "scoped" if self.scoped else "unreported"


def coverage_of(
    context: Context, flow: Flow, step: Step, accesses: tuple[Access, ...], records: tuple[str, ...]
) -> Coverage:
    """`step` is the loop or the write, and `accesses` are what touches the flag in it."""
    found = Coverage()
    if wrappers.in_reach(context, flow.function.path):
        found = _coverage(context, flow, step, accesses, records, 0)
    if any(access.reported for access in accesses):
        return Coverage(True, True, found.reports)
    return found


def _coverage(
    context: Context,
    flow: Flow,
    step: Step,
    accesses: tuple[Step, ...],
    records: tuple[str, ...],
    depth: int,
) -> Coverage:
    scoped = False
    reports: tuple[Report, ...] = ()
    if _has_reports(context, flow.function):
        fusing = fusing_of(context, flow.function)
        scoped = all(fusing.inside(access) for access in accesses)
        reports = tuple(following(context, flow, step, records))
    if reports or depth == _DEEPEST_CALLER:
        return Coverage(scoped, bool(reports), reports)
    callers = calls_to(context, flow.function)
    above = [
        _coverage(context, c.flow, c.step, (c.step,), records, depth + 1) for c in callers.calls
    ]
    every = bool(above) and callers.complete
    found = tuple(report for one in above for report in one.reports)
    silent = [
        site
        for call, one in zip(callers.calls, above, strict=True)
        if found and not one.reported
        for site in one.silent_callers or (call.step.site,)
    ]
    return Coverage(
        scoped or (every and all(one.scoped for one in above)),
        every and all(one.reported for one in above),
        found,
        tuple(silent),
    )


@memoised
def _has_reports(context: Context, function: ir.Function) -> bool:
    return any(
        isinstance(step, Report) or (isinstance(step, Event) and step.api.kind == "scope-start")
        for step in flow_of(context, function).order
    )


def is_drain(report: Report) -> bool:
    """A barrier of one core orders no two cores, so it reports no sync."""
    count = report.fields.get("usedCoreNum")
    alone = report.record == "core-barrier" and count is not None and count.sum == ONE
    return alone or report.record == "drain"


def unclaimed_after(context: Context, flow: Flow, write: Step, records: tuple[str, ...]) -> bool:
    """Whether such a report comes at any distance after a write, and belongs to no later one."""
    pending: list[Report] = []
    for later in flow.order[: flow.positions[write] : -1]:
        if isinstance(later, Report) and later.record in records and not is_drain(later):
            pending += [later] * (not exclusive(write.site, later.site))
        elif pending and isinstance(later, Access) and _is_scoped_write(context, flow, later):
            own = following(context, flow, later, OF_A_SET)
            pending = [report for report in pending if report not in own]
    return bool(pending)


def _is_scoped_write(context: Context, flow: Flow, access: Access) -> bool:
    return access.kind == "write" and fusing_of(context, flow.function).inside(access)


def following(context: Context, flow: Flow, step: Step, records: tuple[str, ...]) -> list[Report]:
    """The reports that belong to a step: those in it and after it, up to the next sync."""
    fusing, finder = fusing_of(context, flow.function), finder_of(context, flow.function)
    inside = list(walk(inner(step)))
    found = [
        s
        for before, s in pairwise([step, *inside])
        if isinstance(s, Report) and s.record in records and not isinstance(step, Invoke)
        if not (isinstance(before, Event) and before.api.kind == "sync-all")  # its echo
    ]
    scopes = {start for path in fusing.before.get(step, ()) for start in path}
    for later in flow.starting_at(step, 1 + len(inside)):
        if not isinstance(later, Report | Event | Access) and not finder.wait(later):
            continue
        if exclusive(step.site, later.site):
            continue
        if isinstance(later, Report):
            # A report that a scope drops is a rule of its own, unless it is another sync's.
            if later.record in records and not (fusing.inside(later) and _is_others(later, step)):
                found.append(later)
        elif any(scopes.intersection(path) for path in fusing.before.get(later, ())):
            continue
        elif isinstance(later, Event):
            if later.api.kind in ("scope-start", "sync-all", "barrier") and not _wraps(later, step):
                break
        elif finder.wait(later) or (
            isinstance(later, Access) and later.kind == "write" and records is OF_A_SET
        ):
            break
    return [report for report in found if not is_drain(report)]


def _is_others(report: Report, step: Step) -> bool:
    """Whether it comes from a helper that touches memory, rather than from a mere wrapper."""
    frames = (s.frame for s in report.site.chain() if s.frame.depth > step.site.frame.depth)
    return any(isinstance(s, Access) for frame in frames for s in walk(frame.steps))


def _wraps(event: Event, step: Step) -> bool:
    """A macro's argument is evaluated ahead of the macro, though it runs inside."""
    sites = event.site.chain()
    return any(
        callee.function.origin == "macro" and caller.statement is step.site.statement
        for callee, caller in pairwise(sites)
    )
