"""Path conditions: what the branches in front of an access say about its address and its peers."""

from collections.abc import Iterable, Iterator

from ascend_softsync import ir
from ascend_softsync.alias.call_graph import Call
from ascend_softsync.dataflow.effects import Access, Cell, Define, Flow, Guard, Step, Value
from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.dataflow.symbolic import ADDRESS, LOADED, VARYING, Sum, choice
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised

# The tests that are known to hold or to fail.
PathCondition = dict[Sum, bool]


def path_condition(guards: Iterable[Guard], calls: Iterable[Call]) -> PathCondition:
    """The guards, and those of the calls that lead to them, in the outermost caller's terms."""
    tests = [(test.sum, truth) for test, truth in guards]
    for call in calls:
        tests = [(call.translate(test), truth) for test, truth in tests]
        tests += [(test.sum, truth) for test, truth in call.step.site.guards]
    return {test: truth for test, truth in tests if not test.traits & (VARYING | LOADED)}


def contradictions(one: PathCondition, other: PathCondition) -> Iterator[Sum]:
    """The tests of `one` that rule `other` out, if both see the same values."""
    known = {found[0]: found[1] for test in other if other[test] and (found := equation(test))}
    for test, truth in one.items():
        found = equation(test) if truth else None
        if other.get(test, truth) != truth or (found and known.get(found[0], found[1]) != found[1]):
            yield test


def equation(test: Sum) -> tuple[Sum, Sum] | None:
    """The two sides of `x == constant`."""
    atom = test.atom
    if atom is None or atom.kind != "operation" or atom.name != "==":
        return None
    left, right = atom.arguments
    return (left, right) if right.constant is not None else None


def feasible(
    context: Context, flow: Flow, access: Access, calls: tuple[Call, ...], target: Sum
) -> Sum:
    """The access's address, without the values that a pointer cannot have on this path.

    A kernel often picks a flag by the core's role, and later picks the code by the same test.
    """
    if not any(atom.kind == "choice" and atom.traits & ADDRESS for atom in target.summands()):
        return target
    step: Step = calls[-1].step if calls else access
    function = (calls[-1].flow if calls else flow).function
    holding = path_condition(access.site.guards, calls)
    for value in calls[-1].step.arguments if calls else (access.address,):
        pointer = _assigned_on_branches(value)
        if pointer is None or pointer.cell is None:
            continue
        choices = {atom for atom in pointer.sum.summands() if atom.kind == "choice"}
        if choices and choices <= set(target.summands()):
            values = _reaching_definitions(context, function, pointer.cell, step, holding)
            target = target - pointer.sum + choice(values) if values else target
    return target


def _assigned_on_branches(address: Value) -> Value | None:
    """The variable at the base of the address that has a different value on each branch."""
    current: Value | None = address
    while current is not None:
        if current.source is not None and current.source.operator == "either":
            return current if isinstance(current.cell, tuple) else None
        current = current.source or (current.parts[0] if current.parts else None)
    return None


def _reaching_definitions(
    context: Context, function: ir.Function, cell: Cell, step: Step, holding: PathCondition
) -> list[Sum]:
    """Empty unless one of the assignments is sure to have run, so that the list is whole."""
    at, values = flow_of(context, function).positions.get(step, 0), []
    for position, define in reversed(_assignments(context, function).get(cell, [])):
        loops = define.site.loops
        if position > at:
            if loops and loops[0] in step.site.loops:
                return []  # a later assignment comes round again
            continue
        guards = path_condition(define.site.guards, ())
        if not any(contradictions(guards, holding)):
            values.append(define.value.sum)
            certain = all(_is_implied(guard, step, holding) for guard in define.site.guards)
            if certain and set(loops) <= set(step.site.loops):
                return values
    return []


def _is_implied(guard: Guard, step: Step, holding: PathCondition) -> bool:
    test, truth = guard
    if guard in step.site.guards or holding.get(test.sum) == truth:
        return True
    return not truth and any(contradictions({test.sum: True}, holding))


@memoised
def _assignments(context: Context, function: ir.Function) -> dict[Cell, list[tuple[int, Define]]]:
    found: dict[Cell, list[tuple[int, Define]]] = {}
    for position, step in enumerate(flow_of(context, function).order):
        if isinstance(step, Define) and step.whole and step.value.sum.traits & ADDRESS:
            found.setdefault(step.cell, []).append((position, step))
    return found
