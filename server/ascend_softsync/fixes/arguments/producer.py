"""Which core sets the word that a wait polls. A wait that names another never completes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from ascend_softsync.alias import points_to
from ascend_softsync.dataflow.effects import Value
from ascend_softsync.dataflow.symbolic import (
    CORE,
    CORE_INDEX,
    LOADED,
    ONE,
    SLOT,
    ZERO,
    Sum,
    of,
    substitute,
)
from ascend_softsync.fixes.arguments import flag_value
from ascend_softsync.fixes.cpp.cores import core_names
from ascend_softsync.fixes.cpp.parentheses import plus
from ascend_softsync.fixes.cpp.render import Speller, Unspellable, subvalues
from ascend_softsync.fixes.plan import Plan
from ascend_softsync.fixes.points import Point, SetPoint, WaitPoint
from ascend_softsync.fixes.reentry import is_jumped_to
from ascend_softsync.fixes.safety import counters, uniformity
from ascend_softsync.sync.protocols.producers import depends_on_the_build
from ascend_softsync.sync.sets.pairing import Pair
from ascend_softsync.sync.waits.exit_conditions import Comparison, alternatives


def known_of_core(point: Point) -> list[tuple[str, Value]]:
    """Each `core == value` and `core != value` that holds wherever the point is reached."""
    found = []
    for comparison, left, right in _certain(point):
        for one, other in ((left, right), (right, left)):
            mine, theirs = (points_to.expand(point.context, side.sum) for side in (one, other))
            if comparison in ("==", "!=") and mine == of(CORE_INDEX) and not theirs.traits & SLOT:
                # A `bool` made of the core's index is 1 on many cores.
                if any(value.ctype.name == "bool" for value in subvalues(one)):
                    return []
                found.append((comparison, other))
    return found


def _certain(point: Point) -> Iterator[Comparison]:
    sites = [link for site in point.ancestry() or [point.step.site] for link in site.chain()]
    bypassed = any(is_jumped_to(point.context, site) for site in sites)
    for test, truth in () if bypassed else point.guards():
        reasons = list(alternatives(test, truth))
        if len(reasons) == 1 and not depends_on_the_build(point.context, test):
            yield from reasons[0]


def only_core(point: Point) -> Value | None:
    """`k`, where the point is reached only under `core == k`."""
    return next((value for comparison, value in known_of_core(point) if comparison == "=="), None)


def of_wait(plan: Plan, point: WaitPoint, speller: Speller, sets: Sequence[SetPoint]) -> str:
    """From a guard on the sets, or else from the awaited value or the polled slot."""
    pairs = set(point.side.pairing.pairs)
    mine = [one for one in sets if not pairs.isdisjoint(one.pairs)]
    guards = [guard for one in mine if (guard := only_core(one))]
    if not guards or len(guards) < len(mine) or len({guard.sum for guard in guards}) > 1:
        return _of_turn(point, speller, mine) or of_slot(point, speller)
    text = speller.text(guards[0])
    uniformity.assume_shared(plan, point, guards[0], text)
    return text


def _of_turn(point: WaitPoint, speller: Speller, sets: Sequence[SetPoint]) -> str | None:
    """Where the cores take turns on one word, and each leaves its own index plus one in it."""
    values = {
        points_to.expand(point.context, value.sum) if (value := flag_value.stored(one)) else None
        for one in sets
    }
    wanted = flag_value.expected(point)
    if values != {of(CORE_INDEX) + ONE} or [comparison for comparison, _ in wanted] != ["=="]:
        return None
    return plus(speller.text(wanted[0][1]), -1)


def of_slot(point: WaitPoint, speller: Speller) -> str:
    """Where each core sets a slot of its own: the index for which that is the polled slot."""
    indices = (
        (value.sum, partial(speller.text, value))
        for value in subvalues(point.access.address)
        if value.sum.constant is None and not (value.ctype.is_address or value.sum.traits & LOADED)
    )
    own = core_names(point.context, point.function).index
    pairs = [pair for pair in point.side.pairing.pairs if _is_at(pair, point)]
    # A helper's own parameters say nothing, where its callers are known.
    pairs = [pair for pair in pairs if not pair.poll.open] or pairs
    for index, spell in ((ZERO, partial(str)), *indices, (of(CORE_INDEX), partial(str, own))):
        shifts = {_shift(point, pair, index) for pair in pairs}
        if len(shifts) == 1 and (shift := shifts.pop()) is not None:
            with suppress(Unspellable):
                return plus(spell(), shift)
    raise Unspellable


def _is_at(pair: Pair, point: WaitPoint) -> bool:
    """Whether the pair's poll is made by way of the point, and not by another caller."""
    nodes = {link.node for link in point.step.site.chain()[1:]}
    calls = pair.poll.calls
    through = {link.node for link in pair.poll.access.site.chain()}
    return not calls or nodes <= through | {call.step.site.node for call in calls}


def _shift(point: WaitPoint, pair: Pair, index: Sum) -> int | None:
    """What must be added to the index to give the core whose slot is polled."""
    for call in pair.poll.calls:
        index = call.translate(index)
    written = pair.write.address.offset
    pitch = counters.coefficient(written, CORE_INDEX)
    rest = written - pitch * of(CORE_INDEX)
    if not pitch.terms or (rest.traits | pitch.traits) & CORE or pitch.traits & SLOT:
        return None
    if any(
        depends_on_the_build(point.context, use.access.address) for use in (pair.write, pair.poll)
    ):
        return None
    theirs = substitute(written, {CORE_INDEX: points_to.expand(point.context, index)}.get, CORE)
    apart = pair.poll.address.offset - theirs
    # A producer's and a consumer's own loops may each count the same rows of slots.
    loops = {p: f for p, f in apart.terms.items() if len(p) == 1 and p[0].kind == "varying"}
    rows = [factor for factor in loops.values() if factor > (pitch.constant or factor)]
    if len(loops) == 2 and rows and not sum(loops.values()):
        apart -= Sum({product: apart.terms[product] for product in loops})
    term, size = next(iter(pitch.terms.items()))
    shift = apart.terms.get(term, 0) / size
    if shift % 1 or apart != (pitch.scaled(shift) if shift else ZERO):
        return None
    # Among slots for each core and iteration, a long step is one to another iteration.
    strides = [abs(f) for p, f in rest.terms.items() if len(p) == 1 and p[0].traits & SLOT]
    return None if any(abs(shift * size) >= stride for stride in strides) else int(shift)
