"""Calls that are not inlined: answered by the callee's summary, or by the arguments alone."""

from typing import Literal

from ascend_softsync import ir
from ascend_softsync.catalog import Api
from ascend_softsync.dataflow import buffers, symbolic
from ascend_softsync.dataflow.effects import (
    Access,
    Define,
    Escape,
    Invoke,
    OpaqueRead,
    Unseen,
    Value,
    Variable,
)
from ascend_softsync.dataflow.interpreter import places, tensors, transfers
from ascend_softsync.dataflow.interpreter.machine import Argument, Machine
from ascend_softsync.dataflow.name_hints import rank_traits
from ascend_softsync.dataflow.summaries import GM_WRITE, SYNC, Summary, summary_of
from ascend_softsync.dataflow.symbolic import ZERO, Atom, of
from ascend_softsync.semantic import types

_COPY = Api("copy", source=1)


def summarised(machine: Machine, node: ir.Expr, step: Invoke, arguments: list[Argument]) -> Value:
    """A call of one of the project's functions."""
    callee, values = step.callee, step.arguments
    summary, cls = summary_of(machine.context, callee), machine.symbols.class_of(callee)
    ctype = machine.symbols.ctype(callee.result, callee.path, cls, callee.template)
    atom = Atom(
        "operation", callee.name, places.address_traits(ctype), tuple(v.sum for v in values), "call"
    )
    result = machine.derive(node, of(atom), ctype, values, callee.name)
    result.uses |= frozenset(c for v in values if v.ctype.space == "ub" for c in buffers.cells(v))
    if machine.polling:
        _record_dependences(machine, node, step, summary, result)
    for position, argument in enumerate(arguments):
        place = argument.place
        is_scalar = isinstance(place, Variable) and place.ctype.kind == "scalar"
        if isinstance(place, Variable) and (is_scalar or machine.polling):
            if not summary.modifies_parameter(position):
                continue
            step.may_advance = True
            if is_scalar:
                moved = argument.value.sum + of(machine.fresh(callee.parameters[position].name))
                places.store(machine, place, Value(moved, place.ctype, result.uses), node)
            else:
                machine.steps.append(Define(step.site, place.path, result, False, certain=False))
    if step.this:
        _forget_members(machine, summary, step.this)
    return result


def _record_dependences(
    machine: Machine, node: ir.Expr, step: Invoke, summary: Summary, result: Value
) -> None:
    """In a loop that may poll: what the result depends on, and what else the call may define."""
    this, names = step.this, summary.members()
    members = [places.field_of(machine, this, name) for name in names] if this else []
    result.uses |= frozenset(member.path for member in members)
    modified = [member for member in members if summary.modifies_member(str(member.path[-1]))]
    step.may_advance = bool(modified) or summary.has(GM_WRITE | SYNC)
    given = [*step.arguments, *(places.load(machine, member, node) for member in members)]
    on_core = [value for value in given if value.ctype.space == "ub"]
    result.uses |= frozenset(cell for value in on_core for cell in buffers.cells(value))
    if summary.reads_gm:
        _may_read(machine, node, summary.function.name, "limit", list(step.arguments), result)
    for member in modified:
        machine.steps.append(Define(step.site, member.path, result, whole=False, certain=False))
    for cell in (cell for value in on_core for cell in buffers.cells(value)):
        machine.steps.append(Define(step.site, cell, result, whole=False, certain=False))


def _forget_members(machine: Machine, summary: Summary, this: Variable) -> None:
    """A member that the callee may assign goes back to what the class binds it to."""
    environment, depth = machine.environment, len(this.path)
    for cell in [c for c in environment if isinstance(c, tuple) and c[:depth] == this.path]:
        if len(cell) > depth and summary.modifies_member(cell[depth]):
            machine.overtaken[cell] = environment.pop(cell)


def _may_read(
    machine: Machine,
    node: ir.Expr,
    name: str,
    cause: Literal["no-body", "no-header", "limit"],
    inputs: list[Value],
    result: Value,
) -> None:
    """Makes the result depend on a read from an address that the inputs determine."""
    site = machine.site(node)
    address = machine.derive(node, of(machine.fresh(name)), types.GM_ADDR, inputs, name)
    read = Access(site, "read", address, "direct")
    machine.steps.append(OpaqueRead(site, read, name, cause))
    result.uses |= {read}


def unknown(
    machine: Machine,
    node: ir.Call,
    name: str,
    arguments: list[Argument],
    receiver: Argument | None = None,
    all_writable: bool = False,
) -> Value:
    """A function with no body in sight: the result and what it may write depend on all inputs."""
    values = [argument.value for argument in arguments]
    if {value.ctype.space for value in values[:2]} == {"gm", "ub"} and not all_writable:
        # Copy helpers put the destination first, as Ascend C does.
        return transfers.copy(machine, node, _COPY, values)
    if tensor := _tensor_to_bind(machine, node, arguments):
        tensors.bind(machine, node, tensor, values[1])
        return Value(ZERO, types.UNKNOWN, node=node, frame=machine.frame, operator=name)
    everything = values + [receiver.value] * bool(receiver) if receiver else values
    traits = rank_traits(name.rpartition("Get")[2]) if not values else 0
    atom = symbolic.bounded(
        Atom("operation", name, traits, tuple(value.sum for value in everything), "call")
    )
    result = machine.derive(node, of(atom), types.UNKNOWN, everything, name)
    on_core = [value for value in values if value.ctype.space == "ub"]
    written = (
        on_core if all_writable else on_core[:1] if on_core and on_core[0] is values[0] else []
    )
    read = on_core if all_writable else on_core[len(written) :]
    result.uses |= frozenset(cell for value in read for cell in buffers.cells(value))
    if machine.polling and not machine.context.catalog.knows(name):
        if any(value.ctype.space == "gm" for value in values):
            _may_read(machine, node, name, "no-body", values, result)
        elif machine.context.missing_headers(machine.frame.function):
            _may_read(machine, node, name, "no-header", values, result)
    for buffer in written:
        held = Value(symbolic.ZERO, types.UNKNOWN, operator=name)
        for step in places.fill(machine, buffer, held, result, node, whole=not all_writable):
            step.certain = not all_writable

    machine.steps += [Escape(machine.site(node), v) for v in values if v.ctype.space == "gm"]
    changed = [argument.value.place for argument in arguments if argument.value.place]
    if machine.is_statement(node) and not on_core:
        machine.steps.append(Unseen(machine.site(node)))
        changed += [
            a.place
            for a in arguments
            if isinstance(a.place, Variable) and a.place.ctype.kind == "scalar"
        ]
    if receiver and isinstance(receiver.place, Variable) and not receiver.value.ctype.is_address:
        changed.append(receiver.place)
    for variable in changed:
        machine.steps.append(Define(machine.site(node), variable.path, result, whole=False))
    return result


def _tensor_to_bind(machine: Machine, node: ir.Call, arguments: list[Argument]) -> Variable | None:
    """The tensor of a statement `Place(tensor, offset)`, if it lies nowhere so far."""
    if len(arguments) != 2 or not machine.is_statement(node):
        return None
    place, tensor, offset = arguments[0].place, arguments[0].value, arguments[1].value
    is_unbound = tensor.sum.atom is not None and tensor.sum.atom.kind == "varying"
    fits = is_unbound and tensor.ctype.space == "ub" and not offset.ctype.is_address
    return place if fits and isinstance(place, Variable) else None
