"""What a member holds when another method, usually `Init`, has bound it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from ascend_softsync import ir, limits
from ascend_softsync.alias.call_graph import calls_to, knows, mentioning, naming_member
from ascend_softsync.dataflow.effects import THIS, Define, Flow, Invoke, Value
from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.dataflow.symbolic import (
    ADDRESS,
    BUFFER,
    CORE,
    FIELD,
    LOADED,
    PARAMETER,
    RANK,
    VARYING,
    Atom,
    Sum,
    choice,
    of,
    substitute,
)
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised, memoised_with_early_cutoff


@dataclass(frozen=True, slots=True, eq=False)
class Binding:
    flow: Flow
    value: Value


class _Exact:
    """A sum for an early cutoff. Sums themselves are equal whatever their atoms' traits."""

    __slots__ = ("sum",)

    def __init__(self, value: Sum) -> None:
        self.sum = value

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Exact) or self.sum != other.sum:
            return False
        ours, theirs = ({(a, a.traits) for a in one.sum.atoms(~0)} for one in (self, other))
        return ours == theirs


class _Bound(NamedTuple):
    """A value that a function gives a member or passes on. It outlives the function's flow."""

    function: ir.Function
    value: _Exact


def _bound_in(flow: Flow, value: Value) -> _Bound:
    return _Bound(flow.function, _Exact(value.sum))


def expand(context: Context, value: Sum) -> Sum:
    """The value with each member replaced by what it was bound to, as far as that is known."""
    return substitute(
        value,
        lambda a: _expansion(context, a, a.traits).value.sum if a.kind == "field" else None,
        FIELD,
    )


def as_last_bound(context: Context, function: ir.Function, value: Sum) -> Sum:
    """Where several phases bind one address member, the binding of the last one to run before."""
    for atom in list(value.summands()):
        if (
            atom.kind == "field"
            and atom.traits & ADDRESS
            and len(_bound_values(context, atom, atom.traits)) > 1
            and (found := last_binding(context, function, atom))
        ):
            bound = found.value.sum
            if not bound.traits & PARAMETER and atom not in bound.atoms(FIELD):
                value = value - of(atom) + bound
    return value


def last_binding(context: Context, function: ir.Function, field: Atom) -> Binding | None:
    """The binding in force when the function begins, if the source leaves only one."""
    found = bindings(context, field)
    if len(found) == 1:
        return found[0]
    return _last_called(context, function, {binding.flow.function: binding for binding in found}, 0)


def _last_called(
    context: Context, function: ir.Function, candidates: dict[ir.Function, Binding], depth: int
) -> Binding | None:
    calls = calls_to(context, function).calls
    if len(calls) != 1 or depth > 2:
        return None
    for step in calls[0].flow.before(calls[0].step):
        if isinstance(step, Invoke) and step.callee in candidates:
            return candidates[step.callee]
    return _last_called(context, calls[0].flow.function, candidates, depth + 1)


def binders(context: Context, value: Sum) -> list[ir.Function]:
    """The functions that the addresses in `value` pass through on their way into members."""
    atoms = (atom for atom in value.atoms(FIELD) if atom.kind == "field")
    return [f for atom in atoms for f in _expansion(context, atom, atom.traits).binders]


def bindings(context: Context, field: Atom) -> list[Binding]:
    return _bindings(context, field, field.traits)


@memoised
def _bindings(context: Context, field: Atom, _traits: int) -> list[Binding]:
    """Atoms are equal whatever their traits, which an edit to the member's type may change."""
    cls, outer = field.data
    if outer is not None:
        top, path = _top(field)
        holder = top.data[0] if top.kind == "field" else None
        return _in_methods(context, holder, path) or bindings(context, _plain(field))
    if cls is None:
        return []
    found = _in_methods(context, cls, (field.name,))
    if found or not (field.traits & ADDRESS or context.symbols.methods(cls)):
        return found
    for function in _outsiders(context, cls, field):
        flow = flow_of(context, function)
        own = context.symbols.class_of(function)
        inherited = (
            flow.exit.get((THIS, field.name))
            if own and cls in context.symbols.lineage(own)
            else None
        )
        stored = ((bound, value) for bound, value in flow.bindings if bound.kind == "field")
        values = [inherited] if inherited else [v for bound, v in stored if _plain(bound) == field]
        found += [Binding(flow, value) for value in values]
    return found


@memoised_with_early_cutoff
def _bound_values(context: Context, field: Atom, _traits: int) -> list[_Bound]:
    return [_bound_in(binding.flow, binding.value) for binding in bindings(context, field)]


@memoised_with_early_cutoff
def _arguments(context: Context, function: ir.Function, position: int) -> list[_Bound]:
    calls = (c for c in calls_to(context, function).calls if position < len(c.step.arguments))
    return [_bound_in(call.flow, call.step.arguments[position]) for call in calls]


@memoised
def users(context: Context, field: Atom) -> list[ir.Function]:
    """The functions that may read the member."""
    cls = field.data[0] if field.kind == "field" else None
    if cls is None:
        return []
    found = naming_member(context, cls, field.name)
    return [function for function in found if knows(context, function, cls)]


def _outsiders(context: Context, cls: ir.Class, field: Atom) -> list[ir.Function]:
    """Derived classes and other users that assign the member or build the object in braces."""
    naming = naming_member(context, cls, field.name)
    found = [function for function in naming if context.may_assign(function, field.name)]
    if field.traits & ADDRESS and not context.symbols.own_method(cls, cls.name):
        found += [f for f in mentioning(context, cls.path, cls.name) if f.owner != cls.name]
        found += _assigners_of_objects(context, cls)
    return list(dict.fromkeys(found))[: limits.OUTSIDE_BINDERS]


def _assigners_of_objects(context: Context, cls: ir.Class) -> list[ir.Function]:
    """The methods that assign a member which is an object of the class."""
    paths = context.program.users(cls.path, cls.name)
    return [
        method
        for holder in (holder for path in paths for holder in context.outline(path).classes)
        for name, written in context.symbols.field_types(holder).items()
        if written.name == cls.name
        for method in context.assigners(holder, name)
    ]


def _in_methods(context: Context, cls: ir.Class | None, path: tuple[str, ...]) -> list[Binding]:
    flows = [flow_of(context, method) for method in context.assigners(cls, path[0])] if cls else []
    found = [Binding(flow, value) for flow in flows if (value := flow.exit.get((THIS, *path)))]
    # A constructor's constant is a default, which `Init` replaces before the member is used.
    later = [b for b in found if not _is_default(b)]
    atom_names = (atom.name for b in later for atom in b.value.sum.atoms(FIELD))
    return found if not later or path[-1] in atom_names else later


def _is_default(binding: Binding) -> bool:
    function = binding.flow.function
    return function.name == function.owner and binding.value.sum.constant is not None


def _top(field: Atom) -> tuple[Atom, tuple[str, ...]]:
    path = [field.name]
    while field.kind == "field" and field.data[1] is not None:
        field = field.data[1]
        path.append(field.name)
    return field, tuple(reversed(path))


def _plain(field: Atom) -> Atom:
    cls = field.data[0]
    return Atom(
        "field", field.name, field.own_traits, data=(cls, None), identity=id(cls) if cls else ""
    )


class _Expansion(NamedTuple):
    value: _Exact
    binders: tuple[ir.Function, ...]


@memoised_with_early_cutoff
def _expansion(context: Context, field: Atom, _traits: int) -> _Expansion:
    expander = _Expander(context)
    value = expander.field(field)
    return _Expansion(_Exact(value), tuple(expander.binders))


class _Expander:
    """Expands from one member on. Nothing partial is kept, since a cycle may have cut it short."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._open: list[Atom] = []
        self._done: dict[Atom, Sum] = {}
        self.binders: dict[ir.Function, None] = {}

    def field(self, field: Atom) -> Sum:
        if field not in self._done:
            if field in self._open or len(self._open) >= limits.MEMBER_DEPTH:
                return of(field)
            self._open.append(field)
            found = _bound_values(self._context, field, field.traits)
            values = [self._binding(field, one) for one in found]
            self._open.pop()
            # `p += n` in one method says nothing about where `p` starts.
            bound = [value for value in values if field not in value.summands()]
            if field.traits & (ADDRESS | BUFFER):
                bound = [value for value in bound if value.terms]
            elif len(bound) < len(values) or self._overridden(field, bound):
                bound = [_varying(field)]
            self._done[field] = choice(bound) if bound else self._unbound(field)
        return self._done[field]

    def _overridden(self, field: Atom, bound: list[Sum]) -> bool:
        """Whether code outside the class assigns a member that holds a core's or card's number."""
        cls, context = field.data[0], self._context
        if not cls or not context.assigners(cls, field.name):
            return False
        if not any(value.traits & (CORE | RANK) for value in bound):
            return False
        return bool(_assigned_from_outside(context, cls, field.name))

    def _unbound(self, field: Atom) -> Sum:
        cls = field.data[0]
        # A scalar of a class with code is filled through a reference; plain data is the host's.
        if (
            cls
            and not field.traits & (ADDRESS | BUFFER)
            and (len(methods := self._context.symbols.methods(cls)) > 3 or "operator()" in methods)
        ):
            found = self._context.symbols.field(cls, field.name)
            if found and not found[1].type.array:
                return _varying(field, unassigned=True)
        if cls and not field.traits & (ADDRESS | BUFFER):
            assigned = _assigned_from_outside(self._context, cls, field.name)
            self._open.append(field)
            traits = [self._sum(one.value.sum, 0).traits for one in assigned]
            self._open.pop()
            if any(found & (CORE | VARYING | LOADED) for found in traits):
                return _varying(field, CORE if any(found & CORE for found in traits) else 0)
        return of(_plain(field))

    def _binding(self, field: Atom, bound: _Bound) -> Sum:
        value = self._sum(bound.value.sum, 0)
        if value.traits & ADDRESS or field.traits & ADDRESS:
            self.binders[bound.function] = None
        return value

    def _sum(self, value: Sum, depth: int) -> Sum:
        def replace(atom: Atom) -> Sum | None:
            if atom.kind == "field":
                return self.field(atom)
            if atom.kind == "choice" and self._open:
                rest = [o for o in atom.arguments if o.atom != self._open[-1]]
                if 0 < len(rest) < len(atom.arguments):
                    return choice(self._sum(option, depth) for option in rest)
            if atom.kind == "parameter" and atom.traits & PARAMETER:
                return self._parameter(atom, depth)
            return None

        return substitute(value, replace, FIELD | PARAMETER)

    def _parameter(self, atom: Atom, depth: int) -> Sum:
        function = atom.data[0]
        passed = _arguments(self._context, *atom.data) if depth < limits.ARGUMENT_DEPTH else []
        if atom.traits & ADDRESS:
            self.binders.update(dict.fromkeys(one.function for one in passed))
        values = [self._sum(one.value.sum, depth + 1) for one in passed]
        if atom.traits & ADDRESS:
            values = [value for value in values if value.terms]
        if values and _says_more(value := choice(values)):
            return value
        return of(
            Atom("parameter", atom.name, atom.own_traits & ~PARAMETER, (), atom.data, id(function))
        )


@memoised_with_early_cutoff
def _assigned_from_outside(context: Context, cls: ir.Class, name: str) -> list[_Bound]:
    """The values that device code gives the member as `object.name = value`."""
    values = []
    for function in naming_member(context, cls, name):
        if _may_build(context, function, cls) and context.may_assign(function, name):
            flow = flow_of(context, function)
            steps = flow.order if (cls, name) in flow.foreign else ()
            defines = (step for step in steps if isinstance(step, Define))
            own = (d for d in defines if isinstance(d.cell, tuple) and d.cell[-1] == name)
            values += [_bound_in(flow, define.value) for define in own]
    return values


def _may_build(context: Context, function: ir.Function, cls: ir.Class) -> bool:
    """Whether the function is device code that can have an object of the class in hand."""
    if not (function.device or function.kernel):
        return False
    own = context.symbols.class_of(function)
    return context.mentions(function, cls.name) or bool(own and _has_member(context, own, cls.name))


@memoised_with_early_cutoff
def _has_member(context: Context, cls: ir.Class, type_name: str) -> bool:
    return any(written.name == type_name for written in context.symbols.field_types(cls).values())


def _says_more(argument: Sum) -> bool:
    """Whether what callers pass is worth more than the parameter, which is at least one number."""
    return bool(argument.traits & (ADDRESS | BUFFER | CORE)) or not argument.traits & VARYING


def _varying(field: Atom, traits: int = 0, unassigned: bool = False) -> Sum:
    """An unknown value of the member. One that nothing is seen to assign is the atom's `data`."""
    traits, data = traits | field.own_traits & ~FIELD | VARYING, field if unassigned else None
    return of(Atom("varying", field.name, traits, (), data, field.key))
