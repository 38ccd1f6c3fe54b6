"""Finds the GM writes that share a root with a poll, by following the root through the program.

An address travels as an argument, in a member, or as the result of a method. So the search starts
at the functions that the polled address came through, and goes on to their callees, to the users
of the members that they bind, and to the other methods of their classes.
"""

from dataclasses import dataclass, field, replace

from ascend_softsync import ir, limits
from ascend_softsync.alias import addresses, points_to, ranks
from ascend_softsync.alias.addresses import Address, Use
from ascend_softsync.alias.call_graph import calls_to, definitions
from ascend_softsync.alias.overlap import WriteIndex
from ascend_softsync.dataflow.effects import Access, Escape, Extent, Invoke, Site, Value
from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.dataflow.summaries import summary_of
from ascend_softsync.dataflow.symbolic import ADDRESS, FIELD, ONE, OWNER, PARAMETER, ZERO, Atom, of
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised, memoised_with_early_cutoff


@dataclass(slots=True, eq=False)
class Writers:
    """The code that one function, or one class, lets write to one root."""

    functions: dict[ir.Function, None] = field(default_factory=dict)
    writes: list[Use] = field(default_factory=list)
    # The calls without a body that are given the root, by the offset that they are given.
    escapes: dict[Address, list[Site]] = field(default_factory=dict)
    complete: bool = True  # no limit was reached, and each write's address has a known origin
    evidence: ranks.Evidence = field(default_factory=ranks.Evidence)
    _indices: dict[ranks.Ranks, WriteIndex] = field(default_factory=dict)

    def index(self, known: ranks.Ranks) -> WriteIndex:
        """The writes with these ranks marked, in the order of `writes`."""
        if known not in self._indices:
            self._indices[known] = WriteIndex([known.applied(write) for write in self.writes])
        return self._indices[known]


@dataclass(slots=True)
class _Effects:
    """What one function does with addresses, by their roots."""

    writes: dict[str, list[Use]] = field(default_factory=dict)
    callees: dict[str, list[ir.Function]] = field(default_factory=dict)
    members: dict[str, list[Atom]] = field(default_factory=dict)  # that it binds
    escapes: dict[str, list[tuple[Address, Site]]] = field(default_factory=dict)
    resolved: bool = True  # each write goes to an argument, a window or a table's entry


def writers(context: Context, polls: list[Use]) -> list[Writers]:
    """All that may write to the root that these polls share. A write may be in several groups."""
    root = polls[0].address.root
    starts: dict[ir.Function, None] = {}
    classes: dict[tuple[str, str], None] = {}
    for poll in polls:
        passed_through = _passed_through(context, poll)
        starts.update(dict.fromkeys(reversed(passed_through)))
        top = poll.top.function
        if poll.address.atom.kind != "parameter" or top.owner:
            # Any method can reach a member or a window, and so can whoever holds the object.
            holders = [call.flow.function for call in calls_to(context, top).calls]
            methods = [function for function in passed_through if function.owner]
            classes.update(dict.fromkeys((f.path, f.owner) for f in (top, *holders, *methods)))
            classes.update(dict.fromkeys((cls.path, cls.name) for cls in _classes_of(poll)))
    found = [_from_class(context, path, owner, root) for path, owner in classes]
    for function in starts:
        if not any(function in group.functions for group in found):
            found.append(_from_function(context, function, root))
    return found


def _classes_of(poll: Use) -> list[ir.Class]:
    """The classes whose members hold the polled address, or the table that it is read from."""
    target = poll.access.target
    for call in poll.calls:
        target = call.translate(target)
    members = (atom for atom in target.atoms(FIELD) if atom.kind == "field")
    return [atom.data[0] for atom in members if atom.traits & ADDRESS and atom.data[0]]


def _passed_through(context: Context, poll: Use) -> list[ir.Function]:
    """The functions that the polled address came through."""
    functions = [poll.flow.function, *(call.flow.function for call in poll.calls)]
    target = poll.access.target
    functions += points_to.binders(context, target)
    for call in poll.calls:
        target = call.translate(target)
        functions += points_to.binders(context, target)
    return functions


@memoised
def _from_function(context: Context, function: ir.Function, root: str) -> Writers:
    return _followed(context, [function], root)


@memoised
def _from_class(context: Context, path: str, owner: str, root: str) -> Writers:
    return _followed(context, _users_by_root(context, path, owner).get(root, []), root)


def _followed(context: Context, starts: list[ir.Function], root: str) -> Writers:
    found = Writers(dict.fromkeys(starts))
    pending, most = list(starts), len(starts) + limits.SEARCHED_FUNCTIONS
    for function in pending:
        effects = _effects(context, function)
        found.writes += effects.writes.get(root, ())
        found.complete &= effects.resolved
        for address, site in effects.escapes.get(root, ()):
            found.escapes.setdefault(address, []).append(site)
        # A method may only keep the address in a member, for others to write through.
        callees = effects.callees.get(root, ())
        following = [callee for callee in callees if callee.owner or _may_write(context, callee)]
        if any(write.open for write in effects.writes.get(root, ())):
            following += [call.flow.function for call in calls_to(context, function).calls]
        for member in effects.members.get(root, ()):
            following += [f for f in points_to.users(context, member) if _may_write(context, f)]
        for other in following:
            if other not in found.functions:
                if len(pending) == most:
                    found.complete = False
                    break
                found.functions[other] = None
                pending.append(other)
    found.evidence = ranks.evidence_of(found.writes)
    return found


def _may_write(context: Context, function: ir.Function) -> bool:
    """Judged by the function's summary, which is far cheaper than its flow."""
    return context.may_be_on_device(function) and summary_of(context, function).writes_gm


@memoised
def _users_by_root(context: Context, path: str, owner: str) -> dict[str, list[ir.Function]]:
    """The methods of a class, or the free functions of a file, that write or pass on each root."""
    cls = context.symbols.class_named(path, owner) if owner else None
    family = context.symbols.family(cls) if cls else context.outline(path).names.owned[owner]
    found: dict[str, list[ir.Function]] = {}
    for function in family:
        for root in _roots(context, function):
            found.setdefault(root, []).append(function)
    return found


def _may_bind_an_object(context: Context, method: ir.Function) -> bool:
    """Whether it may put an address into a member object, whose own methods then write there."""
    symbols, cls = context.symbols, context.symbols.class_of(method)
    names = method.words.intersection(symbols.field_names(cls)) if cls else ()
    fields = (symbols.field(cls, name) for name in sorted(names) if cls)
    context.memo.depend_on(method)
    return any(
        symbols.ctype(field.type, owner.path, owner).cls and context.may_assign(method, field.name)
        for owner, field in filter(None, fields)
    )


@memoised_with_early_cutoff
def _roots(context: Context, function: ir.Function) -> list[str]:
    if not (_may_write(context, function) or _may_bind_an_object(context, function)):
        return []
    effects = _effects(context, function)
    return list({**effects.writes, **effects.callees, **effects.members, **effects.escapes})


@memoised
def _effects(context: Context, function: ir.Function) -> _Effects:
    def places(value: Value) -> list[Address]:
        return addresses.split(points_to.expand(context, value.sum))

    flow, effects = flow_of(context, function), _Effects()
    for position, step in enumerate(flow.order):
        if isinstance(step, Access) and step.kind == "write":
            for use in _written_at(context, function, position):
                effects.writes.setdefault(use.address.root, []).append(use)
                effects.resolved &= use.address.atom.kind in ("parameter", "window", "element")
        elif isinstance(step, Invoke):
            pointers = [value for value in step.arguments if value.ctype.space == "gm"]
            callees = definitions(context, step.callee) if pointers else []
            # An inlined callee's steps are among this flow's own.
            if callees := callees if step.body is None else callees[1:]:
                for address in (address for value in pointers for address in places(value)):
                    effects.callees.setdefault(address.root, []).extend(callees)
        elif isinstance(step, Escape):
            for address in places(step.address):
                effects.escapes.setdefault(address.root, []).append((address, step.site))
    for member, value in flow.bindings:
        bound = addresses.split(points_to.expand(context, of(member)))
        for root in {address.root for address in (*places(value), *bound)}:
            effects.members.setdefault(root, []).append(member)
    return effects


@memoised
def _written_at(context: Context, function: ir.Function, position: int) -> list[Use]:
    """Cached by the step, since an edit that binds a member anew leaves most writes as they are."""
    flow = flow_of(context, function)
    step = flow.order[position]
    assert isinstance(step, Access)
    return [
        use
        for access in (step, *_posted(step))
        for use in addresses.uses(context, flow, access, through_inlined=False)
        if access is step or use.address.owner is not None or use.address.entry is not None
    ]


def _posted(store: Access) -> list[Access]:
    """Storing another card's address in a work queue has the NIC write there."""
    value = store.value
    if value is None or store.how != "plain" or not value.sum.traits & ADDRESS:
        return []
    if not value.sum.traits & (OWNER | PARAMETER):
        return []
    return [
        replace(
            store,
            address=value,
            how="posted",
            value=None,
            extent=Extent(ONE, ONE, ZERO),
            posted_by=store,
        )
    ]
