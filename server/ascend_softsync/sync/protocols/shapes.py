"""A protocol's shape, and with its scope the record that reports it."""

from dataclasses import dataclass

from ascend_softsync.alias.addresses import pitch
from ascend_softsync.alias.call_graph import calls_to
from ascend_softsync.dataflow.effects import Access, Flow, Invoke, Loop, Site, Step, inner, walk
from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.dataflow.symbolic import CORE, ONE, OWN_RANK, RANK, VARYING
from ascend_softsync.diagnostics.model import Record, Scope
from ascend_softsync.semantic.context import Context
from ascend_softsync.sync.overview import Shape
from ascend_softsync.sync.sets.pairing import Pairing


@dataclass(frozen=True, slots=True)
class Barrier:
    """Whoever sets goes straight on to wait for all the others."""

    counted: bool  # each adds to one counter, rather than filling a slot of its own


def barrier_of(context: Context, pairings: list[Pairing], scope: Scope) -> Barrier | None:
    if len(pairings) != 1 or len({pair.site.node for pair in pairings[0].pairs}) != 1:
        return None
    pairing = pairings[0]
    wait, pair = pairing.wait, pairing.pairs[0]
    everyone = CORE if scope == "core" else OWN_RANK
    own_slot = (pair.write.address.slots - pair.poll.address.slots).traits & everyone
    counted = pair.write.access.adds and not own_slot
    if scope == "unknown" or wait.progress or not (counted or (own_slot and reads_many(pairing))):
        return None
    if pair.poll.address.slots.traits & CORE:
        return None
    flow = flow_of(context, pair.site.function)
    steps = (
        s
        for s in flow.order
        if isinstance(s, Invoke) or (isinstance(s, Access) and s.kind == "write")
    )
    arrivals: list[tuple[Flow, Step]] = [(flow, s) for s in steps if s.site.node is pair.site.node]
    del arrivals[1:]
    waitings: list[tuple[Flow, Step]] = [(wait.flow, wait.step)]
    # The two may be in helpers of their own. Then every caller must have them side by side.
    for ours in (arrivals, _calls_of(context, arrivals)):
        for theirs in (waitings, _calls_of(context, waitings)):
            together = zip(ours, theirs, strict=False)
            if (
                ours
                and len(ours) == len(theirs)
                and all(a is b and _goes_straight_on(a, x, y, scope) for (a, x), (b, y) in together)
            ):
                return Barrier(counted)
    return None


def reads_many(pairing: Pairing) -> bool:
    """Whether one round looks at more than one slot."""
    step, longest = pairing.wait.step, 0.0
    for poll in pairing.polls:
        if poll.blocks != ONE or poll.length.constant is None:
            return True
        if isinstance(step, Loop) and poll.access.site.loops[-1] is not step:
            return True
        longest = max(longest, poll.length.constant)
    return any(
        (written := write.length.constant)
        and longest > written
        and longest > (pitch(write.address) or longest)
        for write in {pair.write for pair in pairing.pairs}
    )


def _calls_of(context: Context, steps: list[tuple[Flow, Step]]) -> list[tuple[Flow, Step]]:
    """All calls to the step's function, if each of them is sure to get to the step."""
    if not steps or steps[0][1].site.guards or steps[0][1].site.loops:
        return []
    callers = calls_to(context, steps[0][0].function)
    return [(call.flow, call.step) for call in callers.calls] if callers.complete else []


def _goes_straight_on(flow: Flow, arrive: Step, wait: Step, scope: Scope) -> bool:
    first, second = flow.positions[arrive], flow.positions[wait]
    if first >= second or not _same_paths(arrive.site, wait.site, scope):
        return False
    # Inside a helper too, nothing may follow the set or come before the poll.
    setting, waiting = list(walk(inner(arrive))), list(walk(inner(wait)))
    writes = [
        i for i, step in enumerate(setting) if isinstance(step, Access) and step.kind == "write"
    ]
    polls = [i for i, step in enumerate(waiting) if isinstance(step, Loop)]
    between = flow.order[first + 1 + (writes[-1] + 1 if writes else 0) : second]
    if isinstance(wait, Invoke):
        if not polls:
            return False
        between += [
            s
            for s in waiting[: polls[0]]
            if s.site.statement is not waiting[polls[0]].site.statement
        ]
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
