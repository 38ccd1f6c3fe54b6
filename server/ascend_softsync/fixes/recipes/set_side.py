"""Puts the fuse scope and the reports at a set."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from ascend_softsync import ir
from ascend_softsync.dataflow import buffers
from ascend_softsync.dataflow.effects import Access, Event, Invoke, walk
from ascend_softsync.dataflow.symbolic import ONE
from ascend_softsync.fixes.edits.placement import CannotPlace
from ascend_softsync.fixes.plan import DRAIN, END, START, Plan, macro
from ascend_softsync.fixes.points import Point, SetPoint, WaitPoint
from ascend_softsync.fixes.safety import pending_copies
from ascend_softsync.messages import message
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised
from ascend_softsync.sync.reports.fuse_scopes import fusing_of
from ascend_softsync.sync.sets.ranking import is_small

_WORD = 8
_BLOCK = 32


def carries_payload(point: SetPoint) -> bool:
    """Whether the write holds data beside the flag, which a scope would hide from racecheck."""
    access = point.step
    if access.api and access.api.kind == "signal":
        return access.api.address > 0  # a put that signals
    if access.how != "copy" or access.source is None:
        return False
    write = point.pairs[0].write
    if access.source.ctype.space == "gm":
        return (write.length.constant or _WORD + 1) > _WORD
    cells = buffers.cells(access.source)
    held = (access.environment or {}).get(cells[0]) if cells else None
    if held is not None and held.operator == "fill":
        return False
    pending = [held] if held else []
    for value in pending:
        if (
            value.operator == "store"
            and value.parts[0].sum != access.source.sum
            and value.parts[1].sum.constant is None
        ):
            return True
        pending += (
            value.parts if value.operator == "either" else [value.source] if value.source else []
        )
    return not is_small(write)


def is_inside_payload(point: SetPoint) -> bool:
    """Whether one copy of several blocks brings data and flag, which may then land in any order."""
    write, api = point.pairs[0].write, point.step.api
    one_block = write.blocks == ONE and (write.length.constant or _BLOCK + 1) <= _BLOCK
    return not one_block and not (api and api.kind == "signal") and carries_payload(point)


def needs_drain(plan: Plan, point: SetPoint) -> bool:
    """Whether the report must first wait for the pipes, as the real code does in its own way."""
    if point.step.reported:
        return False
    queued = pending_copies.pending_at_set(point) == "queued" or carries_payload(point)
    before, after = _hidden_drains(point)
    if queued or (after and not before):
        plan.assume("drain")
    return queued or before or after


def state_assumptions(plan: Plan, sets: Sequence[SetPoint], waits: Sequence[WaitPoint]) -> None:
    """The sets shown are surely all only within one kernel's own text, with no other write."""
    in_kernel = all(point.function.kernel for point in (*sets, *waits))
    if not in_kernel or any(point.side.pairing.beside_payload for point in waits):
        plan.assume("only-writers")


def _hidden_drains(point: SetPoint) -> tuple[bool, bool]:
    """Whether the helper has an all-pipe barrier before the write, and one after it."""
    call = point.outer
    steps = list(walk(call.body or ())) if isinstance(call, Invoke) else []
    write = steps.index(point.step) if steps else 0
    drains = [isinstance(s, Event) and s.api.kind == "drain" and s.detail == "ALL" for s in steps]
    return any(drains[:write]), any(drains[write:])


def surround(plan: Plan, point: SetPoint, lines: Sequence[str]) -> None:
    function, statement = point.function, point.site.statement
    if point.step.site.function.simt:
        raise CannotPlace(message("fix.simt"))
    if not isinstance(statement, ir.Evaluate | ir.Declare):
        raise CannotPlace(message("fix.larger-statement"))
    if point.site.is_optional():
        lines = [
            line if line == DRAIN else f"{macro('WHEN', plan.todo('written'), line[:-1])};"
            for line in lines
        ]
    plan.record(function, statement, lines)
    if plan.has_scope(function, point.step):
        if lines:
            plan.placer.after(function, closing(point), *lines)
    elif point.step.reported or carries_payload(point) or _reports_inside(point):
        if lines:
            plan.placer.after(function, _with_flush(point), *lines)
    else:
        plan.placer.before(function, statement, START)
        plan.placer.after(function, _with_flush(point), END, *_with_library_drain(point, lines))


def _with_library_drain(point: SetPoint, lines: Sequence[str]) -> Sequence[str]:
    """The scope hides the wait for all pipes that a library makes around its write."""
    api = point.step.api
    if api is None or DRAIN in lines:
        return lines
    return [DRAIN, *lines] if api.drains else [*lines, DRAIN] if api.blocking else lines


def closing(point: Point) -> ir.Stmt:
    """The statement that ends the scope that the point is in already."""
    fusing, site = fusing_of(point.context, point.function), point.site
    for step in point.flow.starting_at(point.step):
        if isinstance(step, Event) and step.api.kind == "scope-end":
            outer = step.site.chain()[-1]
            if (
                all(len(path) == 1 for path in fusing.before[step])
                and outer.loops == site.loops
                and outer.guards[: len(site.guards)] == site.guards
            ):
                return outer.statement
    raise CannotPlace(message("fix.scope-end"))


def _reports_inside(point: SetPoint) -> bool:
    call = point.outer
    steps = walk(call.body or ()) if isinstance(call, Invoke) else ()
    return any(isinstance(s, Access) and s.reported for s in steps)


def _with_flush(point: SetPoint) -> ir.Stmt:
    """The flag's flush belongs in the scope too, where it is the very next statement."""
    statement = point.site.statement
    following = _next_statements(point.context, point.function).get(statement)
    if not isinstance(following, ir.Evaluate):
        return statement
    later = point.flow.starting_at(point.step)
    near = takewhile(lambda s: s.site.chain()[-1].statement in (statement, following), later)
    inside = [
        s
        for s in near
        if s.site.chain()[-1].statement is following and isinstance(s, Access | Event)
    ]
    roots = set(point.step.address.sum.summands())
    flushes = [
        s
        for s in inside
        if isinstance(s, Access) and s.kind == "flush" and roots & set(s.address.sum.summands())
    ]
    return following if flushes and flushes == inside else statement


@memoised
def _next_statements(context: Context, function: ir.Function) -> dict[ir.Stmt, ir.Stmt]:
    nodes = ir.walk(context.body(function).block)
    blocks = (node.statements for node in nodes if isinstance(node, ir.Block | ir.Case))
    return {one: other for block in blocks for one, other in pairwise(block)}


def drain_lines(plan: Plan, point: SetPoint) -> list[str]:
    return [DRAIN] if needs_drain(plan, point) else []
