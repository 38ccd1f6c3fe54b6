"""Reports each `SyncAll` as a core barrier too, since the check between cards forgets it."""

from ascend_softsync import ir
from ascend_softsync.alias.call_graph import calls_to
from ascend_softsync.dataflow.effects import Event, Flow, Invoke, Report
from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.dataflow.symbolic import CORE, FIELD
from ascend_softsync.fixes.cpp.cores import core_names
from ascend_softsync.fixes.edits.placement import CannotPlace, Placer
from ascend_softsync.fixes.plan import Plan, macro
from ascend_softsync.semantic.context import ANY_TEXT, Context
from ascend_softsync.semantic.queries import memoised
from ascend_softsync.sync.protocols.grouping import Protocol
from ascend_softsync.sync.reports.fuse_scopes import fusing_of

_MOST_FUNCTIONS = 400


def place(plan: Plan, protocol: Protocol) -> None:
    """All of them or none: cores meet through different calls, and half a barrier stalls."""
    context = plan.context
    found = _in_launch(context, *dict.fromkeys(side.site.function for side in protocol.sides))
    if any(
        step.arguments
        or not _stands_alone(step)
        or step.detail not in ("", "true")
        or fusing_of(context, flow.function).inside(step)
        for flow, step in found
    ):
        return
    for flow, step in found:
        plan.record(flow.function, step.site.statement, [_barrier(context, flow.function)])
    silent = {
        step.site.statement: flow.function for flow, step in found if not is_reported(flow, step)
    }
    try:
        for placer in (Placer(context.program), plan.placer):
            for statement, function in silent.items():
                placer.after(function, statement, _barrier(context, function))
    except CannotPlace:
        return
    if silent:
        plan.assume("sync-all")


@memoised
def _in_launch(context: Context, *functions: ir.Function) -> list[tuple[Flow, Event]]:
    """The `SyncAll` calls of the kernels that run these functions."""
    context.memo.depend_on(ANY_TEXT)
    reached = _kernel_around(context, list(functions)) or ()
    return [
        (flow, step)
        for flow in (flow_of(context, f) for f in reached if context.mentions(f, "SyncAll"))
        for step in flow.order
        if isinstance(step, Event)
        and step.api.kind == "sync-all"
        and step.site.function is flow.function
    ]


def _barrier(context: Context, function: ir.Function) -> str:
    names = core_names(context, function)
    cores = f"{names.blocks} * {names.per_block}"
    return f"{macro('CROSS_CORE_BARRIER_REPORT_EX', cores, 'true', 'false')};"


def _stands_alone(sync: Event) -> bool:
    """Whether what follows the statement runs once for each time that the call does."""
    statement = sync.site.statement
    return isinstance(statement, ir.Evaluate) and statement.expression is sync.site.node


def _kernel_around(context: Context, functions: list[ir.Function]) -> list[ir.Function] | None:
    """The code that runs in one launch with these functions, as far as it may hold a `SyncAll`."""
    files = {path for one in functions for path in context.program.users(one.path, "SyncAll")}
    found = dict.fromkeys(functions)
    callers = list(found) if files else []
    for function in callers:
        if cls := context.symbols.class_of(function):
            found.update(dict.fromkeys(context.symbols.family(cls)))
        for call in calls_to(context, function).calls:
            if (caller := call.flow.function) not in callers:
                callers.append(caller)
            # The other arms of a kernel are other launches.
            for step in _calls_in(context, caller):
                new = step.callee.path in files and step.callee not in found
                if new and not _other_launch(step, call.step):
                    found[step.callee] = None
    pending = [function for function in found if function in functions or not function.kernel]
    for function in pending:
        if function.path in files and len(pending) <= _MOST_FUNCTIONS:
            callees = dict.fromkeys(step.callee for step in _calls_in(context, function))
            pending += [callee for callee in callees if callee not in pending]
    return list(dict.fromkeys([*callers, *pending])) if len(pending) <= _MOST_FUNCTIONS else None


@memoised
def _calls_in(context: Context, function: ir.Function) -> list[Invoke]:
    return [step for step in flow_of(context, function).order if isinstance(step, Invoke)]


def _other_launch(step: Invoke, ours: Invoke) -> bool:
    """Whether a test that is the same on every core parts the two calls."""
    truths = dict(ours.site.guards)
    parting = [test for test, truth in step.site.guards if truths.get(test, truth) != truth]
    return any(not test.sum.traits & (CORE | FIELD) for test in parting)


def is_reported(flow: Flow, sync: Event) -> bool:
    following = next((step for step in flow.after(sync) if isinstance(step, Report | Event)), None)
    return isinstance(following, Report) and following.record == "core-barrier"
