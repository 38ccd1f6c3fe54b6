"""Calls to a library's signals and barriers, which are syncs whether or not a wait is in sight."""

from dataclasses import replace

from ascend_softsync import ir
from ascend_softsync.dataflow.effects import Access, Event, Step
from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.semantic import wrappers
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised
from ascend_softsync.sync.reports.coverage import (
    BARRIERS,
    OF_A_SET,
    Coverage,
    coverage_of,
)
from ascend_softsync.sync.reports.fuse_scopes import fusing_of


@memoised
def signalling(context: Context, path: str) -> list[ir.Function]:
    """The functions of the file that may make such a call. The library's own are not among them."""
    if not context.catalog.may_sync_silently(context.text(path)):
        return []
    return [f for f in context.outline(path).functions if _may_signal(context, f)]


@memoised
def _may_signal(context: Context, function: ir.Function) -> bool:
    context.memo.depend_on(function)
    return (
        context.catalog.may_sync_silently(function.source)
        and context.may_be_on_device(function)
        and not wrappers.is_catalogued(context, function)
    )


def is_silent_barrier(step: Step) -> bool:
    return isinstance(step, Event) and step.api.kind == "barrier" and not step.api.reports


@memoised
def silent_in(context: Context, function: ir.Function) -> list[tuple[Step, Coverage]]:
    """The function's own calls that neither the library nor the user reports."""
    flow = flow_of(context, function)
    found: list[tuple[Step, Coverage]] = []
    for step in flow.order:
        if not isinstance(step, Access | Event) or step.site.function is not function:
            continue
        if isinstance(step, Access) and step.api and step.api.kind == "signal":
            coverage = coverage_of(context, flow, step, (step,), OF_A_SET)
        elif is_silent_barrier(step):
            coverage = coverage_of(context, flow, step, (), BARRIERS)
            coverage = replace(coverage, scoped=fusing_of(context, function).inside(step))
        else:
            continue
        if not coverage.reported:
            found.append((step, coverage))
    return found
