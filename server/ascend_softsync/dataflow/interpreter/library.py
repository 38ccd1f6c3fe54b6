"""Calls to catalogued functions. Those that touch GM are in `transfers`."""

import re
from functools import partial

from ascend_softsync import ir
from ascend_softsync.catalog import Api, vocabulary
from ascend_softsync.dataflow import buffers, symbolic
from ascend_softsync.dataflow.effects import (
    Define,
    Event,
    Jump,
    Memory,
    Report,
    Unseen,
    Value,
    Variable,
)
from ascend_softsync.dataflow.interpreter import pipes, places, tensors, transfers, windows
from ascend_softsync.dataflow.interpreter.machine import Machine
from ascend_softsync.dataflow.interpreter.transfers import argument
from ascend_softsync.dataflow.symbolic import ZERO, Atom, Sum, of
from ascend_softsync.semantic import types
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised

CLOCK = "clock"
_OWN_RANK = of(Atom("rank", "rank", symbolic.OWN_RANK | symbolic.RANK))
_ACCESSES = ("load", "store", "atomic", "cas", "signal", "wait")
_DRAIN = Api("drain")
_WORD = re.compile(r"\w+")


def call(machine: Machine, node: ir.Call, api: Api, name: str, template: tuple[str, ...]) -> Value:
    if api.kind in ("when", "for-each"):
        return _control(machine, node, api)
    values = [machine.evaluate(given) for given in node.arguments]
    if api.overloads:
        numbers = [value.sum.constant for value in values]
        api = api.for_call(numbers, partial(_names_in, machine, values, template))
    for position, operand in enumerate(api.operands[: len(values)]):
        given = values[position]
        is_view = operand == "view"
        values[position] = tensors.as_view(machine, given) if is_view else tensors.as_tile(given)

    if api.may_drain:
        machine.steps.append(Unseen(machine.site(node)))
    if api.drains:
        _wait_for_pipes(machine, node, api, name)
    result = _result(machine, node, api, name, values)
    if result is None:
        _act(machine, node, api, name, template, values)
        total = ZERO
        if not machine.is_statement(node):  # nearly all are, and spelling the result out is dear
            label = f"{name}<{','.join(template)}>" if template else name
            total = of(Atom("operation", label, 0, tuple(value.sum for value in values), "call"))
        result = machine.derive(node, total, types.UNKNOWN, values, name)
    if api.blocking:
        _wait_for_pipes(machine, node, api, name)
    return result


def variable(machine: Machine, node: ir.Name) -> Value | None:
    """A variable of the compiler's, such as `block_idx`."""
    function = vocabulary().variables.get(node.name)
    api = machine.context.catalog.find(function) if function else None
    total = _identity(machine, api, node.name) if api else None
    return Value(total, types.INTEGER, node=node, frame=machine.frame) if total else None


def _names_in(machine: Machine, values: list[Value], template: tuple[str, ...]) -> set[str]:
    """The names among a call's template arguments, and those that its arguments come from."""
    names = set(_WORD.findall(" ".join(template)))
    bound = machine.frame.template
    names.update(_WORD.findall(" ".join(bound[name] for name in names if name in bound)))
    for given in values:
        if atom := given.sum.atom:
            names.update(_WORD.findall(atom.name))
        value: Value | None = given
        while value is not None:
            if isinstance(value.node, ir.Name):
                names.add(value.node.name)
            value = value.source
    return names


def _wait_for_pipes(machine: Machine, node: ir.Call, api: Api, name: str) -> None:
    machine.steps.append(Event(machine.site(node), _DRAIN, name, "ALL"))
    if api.flushes:
        transfers.flush(machine, node, api, [])


def _result(
    machine: Machine, node: ir.Call, api: Api, name: str, values: list[Value]
) -> Value | None:
    """None for a call whose result says nothing, and for one with too few arguments."""

    def result(total: Sum, ctype: types.CType = types.INTEGER) -> Value:
        return machine.derive(node, total, ctype, values, name)

    if total := _identity(machine, api, name):
        return result(total)
    match api.kind, values:
        case "copy", _ if len(values) > max(api.address, api.source or 0):
            return transfers.copy(machine, node, api, values)
        case kind, _ if kind in _ACCESSES and argument(values, api.address):
            return transfers.access(machine, node, api, values)
        case "window", [rank, *_]:
            return result(windows.window(api.record, rank), types.GM_ADDR)
        case "translate", [address, rank]:
            return result(address.sum + symbolic.owner(rank.sum, api.transport), types.GM_ADDR)
        case "address-of", [address, *_]:
            return result(address.sum, types.INTEGER if api.integer else address.ctype)
        case "accumulator", _ if total_at := machine.reduced:
            return places.load(machine, Memory(total_at, total_at.ctype.element), node)
        case "clock", _:
            now = result(of(machine.fresh(name)))
            now.uses = frozenset((CLOCK,))
            machine.steps.append(Define(machine.site(node), CLOCK, now, whole=False))
            return now
    return None


def _identity(machine: Machine, api: Api, name: str) -> Sum | None:
    """Which core or card this is, or how many there are."""
    context = machine.context
    match api.kind, api.index:
        case "own-rank", _:
            return _OWN_RANK
        case "rank-count", _:
            return symbolic.RANK_COUNT
        case "core-count", _:
            return symbolic.CORE_COUNT
        case "core", "core":
            return of(symbolic.CORE_INDEX)
        case "core", "block" | "core-or-block" if not _may_be_mixed(context, machine.root.path):
            return of(symbolic.CORE_INDEX)
        case "core", "block":
            return of(symbolic.BLOCK_INDEX)
        case "core", "sub-block":
            return of(symbolic.SUB_BLOCK)
        case "core", _:
            return of(Atom("core", name, symbolic.CORE))
    return None


@memoised
def _may_be_mixed(context: Context, path: str) -> bool:
    """Whether the file may be part of a kernel that is said to have two vector cores a block."""
    words = vocabulary().mix_words
    for word in words:
        context.memo.depend_on(("word", word))
    program = context.program
    return program.settings.kernel_type == "mix" or any(program.users(path, w) for w in words)


def _act(
    machine: Machine,
    node: ir.Call,
    api: Api,
    name: str,
    template: tuple[str, ...],
    values: list[Value],
) -> None:
    site = machine.site(node)
    match api.kind:
        case "flush":
            transfers.flush(machine, node, api, values)
        case "fill" if values and values[0].ctype.space == "gm":
            transfers.fill(machine, node, api, values)
        case "fill" | "reduce" | "gather" | "compute":
            _compute(machine, node, api, values)
        case "bind":
            _bind(machine, node, argument(values, api.value), template)
        case "report":
            fields = dict(zip(api.fields, values, strict=False))
            machine.steps.append(Report(site, api.record, fields))
        case "report-struct":
            struct = values[0].ctype.name if values else ""
            if record := vocabulary().records.get(struct):
                fields = _unknown_fields(machine, values[0], struct)
                fields |= places.fields(machine, values[0], struct)
                machine.steps.append(Report(site, record, fields))
        case "abort":
            machine.steps.append(Jump(site, "abort"))
        case "pipe-sync":
            between, event = _detail(machine, node, api, template), tuple(values[:1])
            halves = Api("pipe-set"), Api("pipe-wait")
            machine.steps += [Event(site, half, name, between, event) for half in halves]
        case kind if kind not in ("pure", "accumulator"):
            if kind in ("atomic-on", "atomic-off"):
                machine.atomic = api if kind == "atomic-on" else None
            detail = _detail(machine, node, api, template)
            machine.steps.append(Event(site, api, name, detail, tuple(values)))


def _bind(
    machine: Machine, node: ir.Call, address: Value | None, template: tuple[str, ...]
) -> None:
    if address is None and template:
        address = Value(tensors.template_argument(machine, template[0]), types.INTEGER)
    if address and node.arguments:
        place = machine.locate(node.arguments[0])
        if isinstance(place, Variable):
            tensors.bind(machine, node, place, address)


def _unknown_fields(machine: Machine, value: Value, struct: str) -> dict[str, Value]:
    """Only a record that is seen to be built in braces has defaults in its other fields."""
    origin = value
    while origin.source and not isinstance(origin.source.cell, tuple):
        origin = origin.source
    if origin.operator == "{}":
        return {}
    names = vocabulary().structs[struct]
    return {name: Value(of(machine.fresh(name)), types.UNKNOWN) for name in names}


def _detail(machine: Machine, node: ir.Call, api: Api, template: tuple[str, ...]) -> str:
    frame = machine.frame
    if api.kind == "kernel-type" and node.arguments:
        return frame.function.text(node.arguments[-1])
    if api.kind not in ("drain", "pipe-set", "pipe-wait", "pipe-sync"):
        return ",".join(template)
    texts = [frame.template.get(text, text) for text in template]
    texts = texts or [frame.function.text(given) for given in node.arguments[:2]]
    return api.pipes or pipes.named(*texts)


def _control(machine: Machine, node: ir.Call, api: Api) -> Value:
    """The macros that put a report under a condition or in a loop."""
    arguments = node.arguments
    name = arguments[0].name if arguments and isinstance(arguments[0], ir.Name) else ""
    if api.kind == "when" and len(arguments) == 2:
        test = machine.evaluate(arguments[0])
        machine.fork(node, test, partial(machine.evaluate, arguments[1]), lambda: None)
    elif len(arguments) == 4:
        index = machine.evaluate(arguments[1]).sum + of(machine.fresh(name))
        machine.frame.scopes.append({})
        variable = places.declare(machine, name, types.INTEGER)
        places.store(machine, variable, Value(index, types.INTEGER), node)
        machine.evaluate(arguments[3])
        machine.frame.scopes.pop()
        del machine.environment[variable.path]
    return Value(ZERO, types.UNKNOWN)


def _compute(machine: Machine, node: ir.Call, api: Api, values: list[Value]) -> None:
    """An operation of the vector or the cube unit, which fills its first argument."""
    if api.kind == "compute" and any(value.ctype.space == "gm" for value in values):
        # A collective operation between cards: what it writes there is not modelled.
        machine.steps.append(Unseen(machine.site(node)))
        return
    if len(values) < 2:
        return
    target, source = values[0], argument(values, api.value) or values[1]
    held = Value(ZERO, target.ctype.element, parts=(target, source), operator=api.kind)
    cause = machine.derive(node, source.sum, source.ctype, values[1:], api.kind)
    if api.kind != "fill":
        inputs = {"reduce": [source], "gather": values[1:3]}.get(api.kind, values[1:])
        if api.kind == "gather":
            inputs = [value for value in inputs if value.ctype.space == "ub"]
        cause.sum = of(machine.fresh("reduce"))
        cause.uses = frozenset(c for value in inputs for c in (*buffers.cells(value), *value.uses))
    places.fill(machine, target, held, cause, node, whole=True)
    if api.kind == "reduce" and target.ctype.space != "gm":
        machine.reduced = target
    if api.kind == "gather" and isinstance((count := values[api.count or -1]).cell, tuple):
        places.store(machine, Variable(count.cell, count.ctype), cause, node)
