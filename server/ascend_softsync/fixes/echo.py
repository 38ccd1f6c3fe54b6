"""Echoes each `SyncAll` with a core barrier: racecheck's pass between cards forgets the real one."""

from ascend_softsync import ir
from ascend_softsync.analysis.callers import calls_to
from ascend_softsync.analysis.context import Context
from ascend_softsync.analysis.evaluation import flow_of
from ascend_softsync.analysis.flow import Event, Flow, Invoke, Report
from ascend_softsync.analysis.fusing import fusing_of
from ascend_softsync.analysis.protocols import Protocol
from ascend_softsync.fixes.placement import CannotPlace, Placer
from ascend_softsync.fixes.plan import Plan, macro

_ECHO = (
    macro(
        "CROSS_CORE_BARRIER_REPORT_EX",
        "AscendC::GetBlockNum() * AscendC::GetTaskRation()",
        "true",
        "false",
    )
    + ";"
)
_MOST_FUNCTIONS = 400


def place(plan: Plan, protocol: Protocol) -> None:
    """Cores meet through different calls, and half an echo stalls: so all of them, or none."""
    context = plan.context
    functions = _kernel_around(context, [side.site.function for side in protocol.sides])
    found = [
        (flow, step)
        for flow in (flow_of(context, f) for f in functions or () if context.mentions(f, "SyncAll"))
        for step in flow.order
        if isinstance(step, Event)
        and step.api.kind == "sync-all"
        and step.site.function is flow.function
    ]
    if any(
        step.arguments
        or step.detail not in ("", "true")
        or fusing_of(context, flow.function).inside(step)
        for flow, step in found
    ):
        return
    silent = {step.site.statement: flow.function for flow, step in found if not _echoed(flow, step)}
    try:
        for placer in (Placer(context.program), plan.placer):
            for statement, function in silent.items():
                placer.after(function, statement, _ECHO)
    except CannotPlace:
        return
    if silent:
        plan.assume("sync-all")


def _kernel_around(context: Context, functions: list[ir.Function]) -> list[ir.Function] | None:
    """The classes of these functions, or the callers of free ones, and all that those call."""
    found = list(dict.fromkeys(functions))
    for function in found:
        if cls := context.symbols.class_of(function):
            more = context.symbols.family(cls)
        else:
            more = [call.flow.function for call in calls_to(context, function).calls]
        found += [other for other in dict.fromkeys(more) if other not in found]
        if len(found) > _MOST_FUNCTIONS:
            return None
    for function in found:
        callees = (
            step.callee for step in flow_of(context, function).order if isinstance(step, Invoke)
        )
        found += [callee for callee in dict.fromkeys(callees) if callee not in found]
        if len(found) > _MOST_FUNCTIONS:
            return None
    return found


def _echoed(flow: Flow, sync: Event) -> bool:
    later = flow.order[flow.order.index(sync) + 1 :]
    following = next((step for step in later if isinstance(step, Report | Event)), None)
    return isinstance(following, Report) and following.record == "core-barrier"
