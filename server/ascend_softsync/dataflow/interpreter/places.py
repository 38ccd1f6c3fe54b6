"""Variables and memory: declaring, loading and storing."""

from ascend_softsync import ir, syntax
from ascend_softsync.catalog import methods, vocabulary
from ascend_softsync.dataflow import buffers
from ascend_softsync.dataflow.effects import (
    THIS,
    Access,
    Define,
    Extent,
    Local,
    Memory,
    Place,
    Value,
    Variable,
)
from ascend_softsync.dataflow.interpreter.machine import Machine
from ascend_softsync.dataflow.name_hints import rank_traits
from ascend_softsync.dataflow.symbolic import (
    ADDRESS,
    BUFFER,
    CORE,
    FIELD,
    LOADED,
    ONE,
    RANK,
    ZERO,
    Atom,
    Sum,
    apply,
    element,
    number,
    of,
    shortened,
)
from ascend_softsync.dataflow.symbolic import store as store_element
from ascend_softsync.semantic import types
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.mutations import path_of
from ascend_softsync.semantic.queries import memoised
from ascend_softsync.semantic.types import CType


def address_traits(ctype: CType) -> int:
    if ctype.space == "ub" or ctype.kind == "buffer":
        return BUFFER
    return ADDRESS if ctype.space == "gm" else 0


def declare(machine: Machine, name: str, ctype: CType, written: ir.Type | None = None) -> Variable:
    scope = machine.frame.scopes[-1]
    # The arms of an `#if` may each declare the same variable.
    if isinstance(known := scope.get(name), Variable) and name:
        return known
    const = bool(written and written.const and not written.pointers)
    local = Local(name, machine.frame, const, bool(written and written.reference))
    variable = scope[name] = Variable((local,), ctype)
    return variable


def field_of(machine: Machine, owner: Variable, name: str, via: Value | None = None) -> Variable:
    cls = owner.ctype.cls or owner.ctype.element.cls
    # A member of a member is told apart by the way to it; any other field only by its class.
    outer = owner.field if owner.path[0] == THIS and owner.ctype.kind == "object" else None
    if (known := machine.fields.get((cls, outer, name))) is None:
        known = machine.fields[cls, outer, name] = _field(machine.context, cls, outer, name)
    ctype, atom = known
    instance = owner.ctype if owner.ctype.cls else owner.ctype.element
    if cls and (ctype.kind == "unknown" or ctype.cls) and any(instance.arguments):
        given = dict(zip(cls.template, instance.arguments, strict=False))
        if given.get(ctype.name):
            bound = machine.ctype(syntax.parse_type(given[ctype.name]))
            ctype = bound if bound.cls or bound.is_address else ctype
            atom = atom.with_traits(atom.own_traits | address_traits(ctype), ())
        else:
            ctype = ctype._replace(arguments=tuple(given.get(a, a) for a in ctype.arguments))
    return Variable((*owner.path, name), ctype, atom, via)


def converted(total: Sum, source: CType, target: CType) -> Sum:
    """A number that becomes a `bool` is 0 or 1."""
    if target.name != "bool" or source.name == "bool" or source.kind != "scalar":
        return total
    return apply("!=", total, ZERO)


@memoised
def _field(
    context: Context, cls: ir.Class | None, outer: Atom | None, name: str
) -> tuple[CType, Atom]:
    found = context.symbols.field(cls, name) if cls else None
    ctype = types.UNKNOWN
    if found:
        cls = found[0]
        ctype = context.symbols.ctype(found[1].type, cls.path, cls)
    if ctype.kind == "unknown" and cls and _bound_as_tensor(context, cls, name):
        ctype = types.tensor("gm")
    atom = Atom(
        "field",
        name,
        FIELD | rank_traits(name) | address_traits(ctype),
        data=(cls, outer),
        identity=f"{id(cls) if cls else ''}{outer.key if outer else ''}",
    )
    return ctype, atom


def _bound_as_tensor(context: Context, cls: ir.Class, name: str) -> bool:
    return any(name in context.fact(f, _tensors_bound) for f in context.assigners(cls, name))


def _tensors_bound(context: Context, function: ir.Function) -> frozenset[str]:
    calls = (node for node in ir.walk(context.lowered(function).block) if type(node) is ir.Call)
    called = (call.callee for call in calls if type(call.callee) is ir.Member)
    binding = (m for m in called if (entry := methods().get(m.name)) and entry.kind == "bind")
    return frozenset(name for method in binding for name in path_of(method.owner)[-1:])


def load(machine: Machine, place: Place | Value, node: ir.Expr) -> Value:
    if isinstance(place, Value):
        return place
    if isinstance(place, Variable):
        return load_variable(machine, place, node)
    return _load_memory(machine, place, node)


def load_variable(machine: Machine, variable: Variable, node: ir.Expr) -> Value:
    path = variable.path
    held = machine.environment.get(path)
    total = held.sum if held else of(variable.field) if variable.field else ZERO
    if (uses := variable.uses) is None:
        is_whole = len(path) == 1 or path[0] == THIS
        uses = variable.uses = frozenset((path,) if is_whole else (path, path[:1]))
    if variable.index is None:
        ctype = variable.ctype
        if held and ctype.kind != "scalar":
            ctype = types.declared(ctype, held.ctype)
        if machine.polling and ctype.cls and len(path) == 1 and path[0] != THIS:
            # A struct that is copied or returned takes its fields along.
            uses |= {
                cell for name in ctype.cls.fields if (cell := (*path, name)) in machine.environment
            }
        value = Value(total, ctype, uses, node, machine.frame, (), path, held)
        if held:
            value.place = held.place
        if variable.owner:
            value.parts = (variable.owner,)
        return value
    table = variable.owner
    assert table is not None
    like = Atom("element", "[]", address_traits(variable.ctype), data="")
    total = element(total, variable.index.sum, like)
    uses |= variable.index.uses
    return Value(
        total, variable.ctype, uses, node, machine.frame, (table, variable.index), operator="[]"
    )


def _load_memory(machine: Machine, memory: Memory, node: ir.Expr) -> Value:
    address, ctype = memory.address, memory.ctype
    value = Value(ZERO, ctype, address.uses, node, machine.frame, (address,), operator="load")
    if address.operator == "+" and address.node is node:
        table, index = address.parts
        arguments = (table.sum, index.sum)
    else:
        arguments = (address.sum, ZERO)
    holds_address = ctype.is_address or ctype.size == 8 or ctype.kind == "unknown"
    if not memory.field and not (holds_address and address.ctype.space == "gm"):
        indexed = (arguments[0].traits | arguments[1].traits) & (CORE | RANK)
        value.sum = of(machine.fresh("loaded", LOADED | indexed | address_traits(ctype)))
    elif memory.field:
        traits = rank_traits(memory.field) | address_traits(ctype)
        value.sum = of(Atom("name", memory.field, traits, identity=memory.struct_id))
        if address.operator == "." and (ctype.space == "gm" or ctype.name == "uint64_t"):
            value.sum = of_entry(value.sum, ctype, address.parts[0])
    else:
        data = f"{id(machine.root)}.{machine.serial()}"
        value.sum = of(Atom("element", "*", LOADED | address_traits(ctype), arguments, data, data))
    if address.ctype.space == "gm":
        read = Access(machine.site(node), "read", address, extent=scalar_extent(ctype))
        if address.ctype.volatile:
            read.how = "direct"
        machine.steps.append(read)
        value.cell, value.uses = read, frozenset((read,))
    elif cells := buffers.cells(address):
        value.uses |= frozenset(cells)
        value.cell, value.source = cells[0], machine.environment.get(cells[0])
    return value


def of_entry(field: Sum, ctype: CType, entry: Value) -> Sum:
    """The address in `table[index].field`, as an entry of a table of that field."""
    if not isinstance(entry.node, ir.Index) or len(entry.parts) != 2:
        return field
    index = entry.parts[1].sum
    if index.constant is not None:
        return field
    return of(Atom("element", ".", address_traits(ctype), (field, index), ""))


def scalar_extent(ctype: CType) -> Extent:
    return Extent(number(ctype.size), ONE, ZERO)


def store(
    machine: Machine, place: Place, value: Value, node: ir.Node, delta: Value | None = None
) -> None:
    if isinstance(place, Variable):
        _store_variable(machine, place, value, node, delta)
    elif place.address.ctype.space == "gm":
        write(machine, Access(machine.site(node), "write", place.address, value=value), place.ctype)
    else:
        held = Value(ZERO, place.ctype, parts=(place.address, value), operator="store")
        fill(machine, place.address, held, value, node, whole=False, delta=delta)


def write(machine: Machine, access: Access, ctype: CType) -> None:
    access.extent = access.extent or scalar_extent(ctype)
    access.environment = machine.snapshot()
    machine.steps.append(access)


def fill(
    machine: Machine,
    buffer: Value,
    held: Value,
    cause: Value,
    node: ir.Node,
    whole: bool,
    delta: Value | None = None,
) -> list[Define]:
    """An on-core buffer now holds `held`, computed from `cause`."""
    steps = []
    for cell in buffers.cells(buffer):
        held.source = machine.environment.get(cell) if not whole else None
        machine.environment[cell] = held
        steps.append(Define(machine.site(node), cell, cause, whole, delta))
    machine.steps += steps
    return steps


def _store_variable(
    machine: Machine, variable: Variable, value: Value, node: ir.Node, delta: Value | None
) -> None:
    path, environment = variable.path, machine.environment
    if variable.field:
        machine.unassigned[path] = of(variable.field)
        if not machine.frame.depth and variable.field.kind == "field" and path[:-1] != (THIS,):
            machine.foreign.add((variable.field.data[0], variable.field.name))
        if value.sum.traits & ADDRESS or value.ctype.space == "gm":
            machine.bindings.append((variable.field, value))
    if variable.index is None:
        ctype = types.declared(variable.ctype, value.ctype)
        total = shortened(converted(value.sum, value.ctype, ctype))
        environment[path] = Value(total, ctype, source=value, place=value.place)
        if value.operator == "{}" and isinstance(value.node, ir.Aggregate):
            _store_fields(machine, Variable(path, ctype, variable.field), value, node)
    else:
        before = environment.get(path)
        table = store_element(before.sum if before else None, variable.index.sum, value.sum)
        parts = (variable.index, value)
        environment[path] = Value(
            table, CType("array", inner=variable.ctype), parts=parts, operator="{}"
        )
    machine.steps.append(Define(machine.site(node), path, value, variable.index is None, delta))
    holder = variable.owner if variable.index is None else None
    if holder and (holder.ctype.name == "union" or (holder.ctype.cls and holder.ctype.cls.union)):
        # The union's other members now depend on the value, and are no longer what they were.
        for cell in [c for c in environment if isinstance(c, tuple) and c[:-1] == path[:-1]]:
            if cell != path:
                del environment[cell]
        machine.steps.append(Define(machine.site(node), path[:-1], value, whole=False))


def _store_fields(machine: Machine, variable: Variable, value: Value, node: ir.Node) -> None:
    """Spreads a braced initialiser over the fields or elements that it gives."""
    ctype = variable.ctype
    if ctype.kind == "array":
        table = None
        for position, item in enumerate(value.parts):
            table = store_element(table, number(position), item.sum)
        machine.environment[variable.path] = Value(table or ZERO, ctype)
        return
    for name, item in zip(field_names(machine, value, ctype), value.parts, strict=False):
        _store_variable(machine, field_of(machine, variable, name), item, node, None)


def field_names(machine: Machine, value: Value, ctype: CType) -> list[str]:
    """The fields that the items of a braced initialiser go to."""
    if isinstance(value.node, ir.Aggregate) and value.node.designators:
        return list(value.node.designators)
    known = vocabulary().structs.get(ctype.name)
    return known or (machine.symbols.field_names(ctype.cls) if ctype.cls else [])


def fields(machine: Machine, value: Value, struct: str) -> dict[str, Value]:
    """The known fields of a catalogued struct, be it a variable or a braced temporary."""
    if value.operator == "{}":
        names = field_names(machine, value, CType("object", struct))
        return dict(zip(names, value.parts, strict=False))
    if not isinstance(value.cell, tuple):
        return {}
    held = {n: machine.environment.get((*value.cell, n)) for n in vocabulary().structs[struct]}
    return {
        name: Value(v.sum, v.ctype, frame=value.frame, cell=(*value.cell, name), source=v)
        for name, v in held.items()
        if v
    }
