"""Flags that still hold the awaited value when they are used again."""

from dataclasses import replace
from functools import partial
from itertools import combinations

from ascend_softsync.dataflow.effects import Site
from ascend_softsync.dataflow.symbolic import CORE, OWN_RANK, PARAMETER, ZERO, Sum
from ascend_softsync.sync.bugs.executions import Execution, Repetition
from ascend_softsync.sync.bugs.launches import evaluate, is_uniform, leaves
from ascend_softsync.sync.bugs.model import Bug
from ascend_softsync.sync.bugs.replay import Case, Reading, Writer

_RULE = "stale-flag"


def stays_set(case: Case, others: list[Case]) -> Bug | None:
    """`others` are all call stacks of the same wait."""
    resets = [writer for writer in case.near if writer.value == ZERO]
    if not resets:
        return _never_reset(case, others)
    if case.target.constant is None:
        return None
    return case.in_every_launch(partial(_slot_left_out, case, resets[0]))


def _slot_left_out(case: Case, reset: Writer, reading: Reading) -> Bug | None:
    """The code resets the flag, and so means to use it again, but not this slot of it."""
    sets = [
        store
        for store in reading.stores
        if store.value is not None and store.start == reading.start
        if case.wanted.accepts(store.value, reading.target)
    ]
    if not sets or len(sets) < len(reading.stores):
        return None
    return case.bug(_RULE, f"slot-not-reset-{reading.between}", "reset", reset, reading.arguments)


def _never_reset(case: Case, others: list[Case]) -> Bug | None:
    """The flag is set and awaited again and again with one value, and nothing else is written."""
    sets, values = case.sets, {writer.value for writer in case.sets}
    adds = all(writer.use.access.adds for writer in sets)
    value = values.pop()
    if values or value is None or any(other.target != case.target for other in others):
        return None
    if not _ends_the_wait(case, value, adds):
        return None
    waits = {one.waiter: [one.target, one.waiter.resolve(one.poll.access.target)] for one in others}
    writes = {w.execution: [value, w.execution.resolve(w.use.access.target)] for w in sets}
    waits_again, sets_again = _repeated(waits), _repeated(writes)
    # Additions in a loop before two waits, say, may be the parts of one count.
    if not waits_again or not sets_again or (adds and waits_again[0] != sets_again[0]):
        return None
    kind, again = waits_again
    text = "counter-not-reset" if adds else "not-reset"
    bug = case.bug(_RULE, text, "set", sets[0], {"again": again})
    return replace(bug, notes=(*bug.notes, (kind, again)))


def _ends_the_wait(case: Case, value: Sum, adds: bool) -> bool:
    if adds:
        return case.wanted.comparison in ("==", ">=", ">") and (value.constant or 0) > 0
    difference = (value - case.target).constant
    return difference is not None and case.wanted.accepts(difference, 0)


def _repeated(stacks: dict[Execution, list[Sum]]) -> tuple[str, Site] | None:
    """A loop or a second call by which one core does the step again with the same values."""
    for one, values in stacks.items():
        loops = one.repetitions
        for depth, loop in enumerate(loops):
            if _repeats(loop) and _same_in_each(one, values, loops[depth + 1 :]):
                return "loop", loop.loop.site
    for (one, values), (other, others) in combinations(stacks.items(), 2):
        order = one.before(other)
        alike = (
            values == others
            and one.guards == other.guards
            and _same_in_each(one, values, one.repetitions)
        )
        if order is not None and alike:
            first, second = (one, other) if order else (other, one)
            nodes = {site.node for site in first.sites}
            return "second-call", next(s for s in second.sites[::-1] if s.node not in nodes)
    return None


def _repeats(loop: Repetition) -> bool:
    first = dict.fromkeys(loop.strides, 0)
    return loop.test is None or (evaluate(loop.test, dict(first)) != 0 and not loop.may_leave)


def _same_in_each(one: Execution, values: list[Sum], inside: list[Repetition]) -> bool:
    """Whether the values and tests depend only on the core, the launch and inner loops."""
    bounds = [test for loop in inside for test in (loop.entry, loop.test) if test is not None]
    counters = {counter for loop in inside for counter in loop.strides}
    pending = [*values, *bounds, *(test for test, _ in one.guards)]
    pending += [test for skip in one.skips for test, _ in skip]
    for atom in leaves(pending):
        if atom.kind in ("owner", "window") or (atom.kind == "element" and atom.name == "[]"):
            pending += atom.arguments
        elif atom.traits & PARAMETER or not (
            atom in counters or is_uniform(atom) or atom.own_traits & (CORE | OWN_RANK)
        ):
            return False
    return True
