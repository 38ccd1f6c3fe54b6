"""A protocol's shape, and with its scope the record that reports it."""

from dataclasses import dataclass

from ascend_softsync.analysis import fields
from ascend_softsync.analysis.addresses import pitch
from ascend_softsync.analysis.callers import calls_to
from ascend_softsync.analysis.context import Context
from ascend_softsync.analysis.flow import Access, Flow, Invoke, Loop, Site, Step, inner, walk
from ascend_softsync.analysis.overview import Shape
from ascend_softsync.analysis.sets import Pairing
from ascend_softsync.analysis.terms import CORE, ONE, OWN_RANK, RANK, VARYING
from ascend_softsync.diagnostics.model import Record, Scope


@dataclass(frozen=True, slots=True)
class Barrier:
    """Whoever sets goes straight on to wait for all the others."""

    flow: Flow  # the innermost function that has both
    arrive: Step
    wait: Step
    counted: bool  # each adds to one counter, rather than filling a slot of its own
    guarded: bool  # under a test of the core's number


def barrier_of(context: Context, pairings: list[Pairing], scope: Scope) -> Barrier | None:
    if len(pairings) != 1 or len({pair.site.node for pair in pairings[0].pairs}) != 1:
        return None
    pairing = pairings[0]
    wait, write = pairing.wait, pairing.pairs[0].write
    everyone = CORE if scope == "core" else OWN_RANK
    counted = write.access.adds and not write.address.slots.traits & everyone
    scanned = write.address.slots.traits & everyone and reads_many(pairing)
    if scope == "unknown" or wait.progress or not (counted or scanned):
        return None
    polled = pairing.pairs[0].poll.address
    if polled.slots.traits & CORE:
        return None
    arrivals = [
        found
        for pair in pairing.pairs
        for found in _climb(context, pair.write.flow, pair.write.step)
    ]
    for flow, waiting in _climb(context, wait.flow, wait.step):
        for other, arrive in arrivals:
            if other is flow and _goes_straight_on(flow, arrive, waiting, scope):
                tests = (fields.expand(context, test.sum) for test, _ in waiting.site.guards)
                return Barrier(
                    flow, arrive, waiting, counted, any(test.traits & CORE for test in tests)
                )
    return None


def reads_many(pairing: Pairing) -> bool:
    """Whether one round looks at more than one slot."""
    step = pairing.wait.step
    for poll in pairing.polls:
        if poll.blocks != ONE or poll.length.constant is None:
            return True
        if isinstance(step, Loop) and poll.access.site.loops[-1] is not step:
            return True
        for pair in pairing.pairs:
            distance, written = pitch(pair.write.address), pair.write.length.constant
            if distance and written and poll.length.constant > max(distance, written):
                return True
    return False


def _climb(context: Context, flow: Flow, step: Step) -> list[tuple[Flow, Step]]:
    """The step, then the calls above it for as long as there is only one and it always gets there."""
    found = [(flow, step)]
    while len(found) < 4 and not step.site.guards:
        callers = calls_to(context, flow.function)
        if len(callers.calls) != 1 or not callers.complete:
            break
        flow, step = callers.calls[0].flow, callers.calls[0].step
        found.append((flow, step))
    return found


def _goes_straight_on(flow: Flow, arrive: Step, wait: Step, scope: Scope) -> bool:
    first, second = flow.order.index(arrive), flow.order.index(wait)
    if first >= second or not _same_paths(arrive.site, wait.site, scope):
        return False
    between = flow.order[first + 1 + len(list(walk(inner(arrive)))) : second]
    return not any(
        (isinstance(step, Invoke) and step.body is None)
        or (
            isinstance(step, Access)
            and step.kind != "flush"
            and step.site.statement is not wait.site.statement
        )
        for step in between
    )


def _same_paths(arrive: Site, wait: Site, scope: Scope) -> bool:
    # Between cards the set goes round the peers in a loop of its own.
    loops = arrive.loops[: len(wait.loops)] if scope == "card" else arrive.loops
    return arrive.guards == wait.guards and loops == wait.loops


def shape_of(pairings: list[Pairing], barrier: Barrier | None) -> Shape:
    pairs = [pair for pairing in pairings for pair in pairing.pairs]
    if barrier:
        return "all-arrive"
    if any(pair.write.access.adds for pair in pairs):
        return "counter"
    if any(reads_many(pairing) and pairing.pairs for pairing in pairings):
        by_all = any(pair.write.address.slots.traits & (CORE | RANK | VARYING) for pair in pairs)
        if by_all:
            return "all-arrive"
    for pair in pairs:
        one_writer = not pair.write.address.slots.traits & CORE and pair.write.address.on_own_card
        if one_writer and pair.poll.address.slots.traits & CORE:
            return "broadcast"
    return "flag"


def records_for(scope: Scope, barrier: Barrier | None) -> tuple[Record, ...]:
    if scope == "core":
        return ("core-barrier",) if barrier else ("core-flag",)
    if scope == "card":
        return ("npu-barrier",) if barrier and barrier.counted else ("signal",)
    return ("signal", "core-flag")
