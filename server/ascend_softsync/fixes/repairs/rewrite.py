"""What every repair of an existing report is made of: moving a statement, rewriting an argument."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import ParamSpec

from ascend_softsync import ir
from ascend_softsync.dataflow.effects import (
    Access,
    Branch,
    Define,
    Event,
    Invoke,
    Jump,
    Loop,
    Report,
    Site,
    Step,
    Value,
    walk,
)
from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.diagnostics.model import Edit, Fix, Safety
from ascend_softsync.fixes.cpp.parentheses import as_integer
from ascend_softsync.fixes.cpp.render import Unspellable
from ascend_softsync.fixes.edits.layout import layout_of
from ascend_softsync.fixes.edits.placement import CannotPlace, Placer
from ascend_softsync.messages import Argument, message
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.symbols import qualified
from ascend_softsync.source.location import Span
from ascend_softsync.sync.reports.regions import shown

_P = ParamSpec("_P")
_NO_EFFECT = ("core", "core-count", "own-rank", "rank-count", "translate")


def repair(make: Callable[_P, Fix]) -> Callable[_P, tuple[Fix, ...]]:
    """A repair that the text does not allow is not offered."""

    @wraps(make)
    def attempt(*args: _P.args, **kwargs: _P.kwargs) -> tuple[Fix, ...]:
        try:
            return (make(*args, **kwargs),)
        except (CannotPlace, Unspellable):
            return ()

    return attempt


def fix(name: str, site: Site, safety: Safety, edits: Iterable[Edit], /, **words: Argument) -> Fix:
    """`name` picks the texts, and with the statement at `site` it makes the key."""
    function, statement = site.function, site.statement
    text = function.text(statement)
    twins = [
        node
        for node in ir.walk(function.body.block)
        if type(node) is type(statement) and function.text(node) == text
    ]
    key = f"{name}:{function.path}:{qualified(function)}:{text}:{twins.index(statement)}"
    ordered = tuple(sorted(edits, key=lambda edit: edit.span))
    assumed = (message(f"reports.assume-{name}"),) if safety == "review" else ()
    return Fix(key, message(f"reports.fix-{name}", **words), safety, ordered, assumed)


def bare_statement(step: Report | Event) -> ir.Stmt:
    """The statement that does this step and nothing else, be it through a wrapper."""
    site = shown(step)
    statement = site.statement
    whole = isinstance(statement, ir.Evaluate) and not any(
        isinstance(node, ir.Assign) for node in ir.walk(statement)
    )
    own = walk(s for s in walk(site.frame.steps) if s.site.statement is statement)
    acts = {s for s in own if not _is_inert(s)}
    if not whole or acts != {step}:
        raise CannotPlace("the statement does more than that")
    return statement


def _is_inert(step: Step) -> bool:
    if isinstance(step, Invoke):
        return step.body is not None
    return isinstance(step, Define | Loop | Jump | Branch)


def siblings(function: ir.Function, *statements: ir.Stmt) -> tuple[ir.Stmt, ...]:
    """The statements of the one block that has all of these."""
    for node in ir.walk(function.body.block):
        if isinstance(node, ir.Block | ir.Case) and set(statements) <= set(node.statements):
            return node.statements
    raise CannotPlace("the statements stand in different blocks")


def insertions(placer: Placer, function: ir.Function) -> list[Edit]:
    """For lines that the function has already, which need no macro block."""
    edits = (edit for edit in placer.edits() if edit.span.path == function.path)
    return [edit for edit in edits if function.start < edit.span.start <= function.end]


class Mover:
    """Moves whole statements within a function."""

    def __init__(self, context: Context, function: ir.Function) -> None:
        self._function = function
        self._placer = Placer(context.program)
        self._layout = layout_of(context.program.text(function.path))
        self._removals: list[Edit] = []

    def before(self, anchor: ir.Stmt, moved: ir.Stmt) -> None:
        self._placer.before(self._function, anchor, self._take(moved, anchor))

    def after(self, anchor: ir.Stmt, moved: ir.Stmt) -> None:
        self._placer.after(self._function, anchor, self._take(moved, anchor))

    def edits(self) -> list[Edit]:
        return [*insertions(self._placer, self._function), *self._removals]

    def _take(self, moved: ir.Stmt, anchor: ir.Stmt) -> str:
        function, layout = self._function, self._layout
        span = function.span(moved)
        start, end, target = span.start, span.end, function.start + anchor.start
        siblings(function, moved)
        text = layout.data[start:end]
        if not layout.compiled_together(min(start, target), max(start, target)):
            raise CannotPlace("the two places stand in different arms of an #if")
        if b"//" in text or b'"' in text:
            raise CannotPlace("the statement cannot be written on one line")
        line_start, line_end = layout.line_start(start), layout.line_end(end)
        rest = layout.data[end:line_end]
        if not layout.data[line_start:start].strip() and not rest.strip():
            start, end = line_start, line_end + len(layout.ending(line_end))
        else:
            end += len(rest) - len(rest.lstrip())
        self._removals.append(Edit(Span(function.path, start, end), ""))
        return " ".join(text.decode("utf-8", "surrogateescape").split())


def rewrite(context: Context, report: Report, name: str, text: str) -> Edit:
    """Replaces a field where the function itself gives it, be it to a wrapper or to a struct."""
    site = shown(report)
    function = site.function
    if function.origin != "code" or not context.program.editable(function.path):
        raise CannotPlace("the report is not in the project's own code")
    value: Value | None = report.fields.get(name)
    while value is not None:
        node = value.node
        if node is not None and value.frame is site.frame:
            in_call = site.node.start <= node.start and node.end <= site.node.end
            if in_call or (site is report.site and _is_only_report_of(report, node)):
                cast = name == "addr" and value.ctype.kind != "pointer"
                return Edit(function.span(node), as_integer(text) if cast else text)
            break
        value = value.parts[0] if value.operator == "cast" else value.source
    raise CannotPlace("the field is not given here")


def _is_only_report_of(report: Report, node: ir.Node) -> bool:
    """Whether no other report comes after the field was set, and so could share the struct."""
    others = (s for s in walk(report.site.frame.steps) if isinstance(s, Report) and s is not report)
    return not any(s.record == report.record and shown(s).node.start > node.start for s in others)


def has_no_effect(context: Context, expression: ir.Node) -> bool:
    """Whether evaluating it once more changes nothing."""
    for part in ir.walk(expression):
        called = part.callee if isinstance(part, ir.Call) else None
        api = context.catalog.find(called.name) if isinstance(called, ir.Name) else None
        if isinstance(part, ir.Assign) or (called and not (api and api.kind in _NO_EFFECT)):
            return False
    return True


def is_stable(values: Iterable[Value], steps: Iterable[Step]) -> bool:
    """Whether the steps leave alone all that the values are read from."""
    uses = {cell for value in values for cell in value.uses}
    return not any(isinstance(step, Define) and step.cell in uses for step in steps)


def between(context: Context, first: Step, last: Step) -> list[Step]:
    flow = flow_of(context, shown(first).function)
    return flow.order[flow.positions[first] + 1 : flow.positions[last]]


def require_same_meaning(context: Context, report: Report, passed: list[Step]) -> None:
    """The report's arguments must not change over the steps that it is moved past."""
    site = shown(report)
    order = flow_of(context, site.function).order
    call = next((s for s in order if isinstance(s, Invoke) and s.site is site), None)
    others = [step for step in passed if shown(step).statement is not site.statement]
    values = call.arguments if call else report.fields.values()
    # A struct may be refilled or go out of scope, and a call may change any member.
    struct = any(value.node is None for value in values) and not call
    if not is_stable(values, others) or any(
        (struct and isinstance(step, Define | Access))
        or (isinstance(step, Invoke) and step.body is None)
        or (isinstance(step, Jump) and step.site is shown(step))
        for step in others
    ):
        raise CannotPlace("the report would mean something else there")
