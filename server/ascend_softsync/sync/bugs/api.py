"""All checks of a wait and its sets."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from ascend_softsync import ir
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised
from ascend_softsync.sync.bugs import (
    caches,
    epochs,
    liveness,
    misdirected,
    overtaking,
    replay,
    reuse,
)
from ascend_softsync.sync.bugs.model import Bug
from ascend_softsync.sync.protocols.grouping import WaitSide, wait_sides


def bugs_of(context: Context, waits: Iterable[WaitSide]) -> list[Bug]:
    return distinct(
        bug for side in waits for bug in _bugs_in(context, side.site.function).get(side, ())
    )


def distinct(bugs: Iterable[Bug]) -> list[Bug]:
    """The first of each rule at each site. A set that several waits share is at fault once."""
    found: dict[tuple[str, ir.Node], Bug] = {}
    for bug in bugs:
        found.setdefault((bug.rule, bug.site.node), bug)
    return list(found.values())


@memoised
def _bugs_in(context: Context, function: ir.Function) -> dict[WaitSide, list[Bug]]:
    return {
        side: [replace(bug, scope=side.scope) for bug in _checked(context, side) if bug]
        for side in wait_sides(context, function)
    }


def _checked(context: Context, side: WaitSide) -> Iterator[Bug | None]:
    yield from caches.check(context, side)
    yield from overtaking.check(context, side)
    yield from epochs.check(context, side)
    cases = list(replay.cases(context, side))
    yield from _certain(cases, liveness.never_ends)
    # A reset that is seen to miss is the better explanation of a flag that stays set.
    missed = list(misdirected.check(context, side))
    yield from missed or _certain(cases, partial(reuse.stays_set, others=cases))


def _certain(cases: list[replay.Case], check: Callable[[replay.Case], Bug | None]) -> Iterator[Bug]:
    """Most waits have no bug, and are spared the search for the call stacks of all writes."""
    return (bug for case in cases if (bug := check(case)) and case.writers)
