"""Which writes a wait is waiting for, and where in the source each of them is best shown."""

from dataclasses import dataclass, replace

from ascend_softsync import ir
from ascend_softsync.analysis import addresses, buffers, fields, writes
from ascend_softsync.analysis.addresses import Match, Use
from ascend_softsync.analysis.conditions import conditions
from ascend_softsync.analysis.context import Context
from ascend_softsync.analysis.evaluation import flow_of
from ascend_softsync.analysis.flow import Access, Frame, Local, Site, Value, walk
from ascend_softsync.analysis.memo import memoised
from ascend_softsync.analysis.terms import COMPARISONS, LOADED, PARAMETER, RANK, Atom, Number
from ascend_softsync.analysis.waits import Wait, waits_in

_ONE_BLOCK = 128


@dataclass(frozen=True, slots=True, eq=False)
class Pair:
    write: Use
    poll: Use
    match: Match
    site: Site  # the store, or the call to a helper that only stores what it is given


@dataclass(frozen=True, slots=True, eq=False)
class Pairing:
    wait: Wait
    polls: list[Use]
    pairs: list[Pair]
    resets: list[Use]
    rivals: bool = False  # a larger write starts at the flag too, and was taken for payload


@memoised
def pairings_in(context: Context, function: ir.Function) -> list[Pairing]:
    return [_pairing(context, wait) for wait in waits_in(context, function)]


def _pairing(context: Context, wait: Wait) -> Pairing:
    polls = [use for poll in wait.polls for use in addresses.uses(context, wait.flow, poll, True)]
    pairing = _among(context, wait, polls, writes.near(context, polls, far=False))
    if not pairing.pairs:
        pairing = _among(context, wait, polls, writes.near(context, polls, far=True))
    pairs = (
        pairing.pairs
        or _through_one_tensor(context, wait, polls)
        or _of_the_same_kit(context, polls)
    )
    return replace(pairing, pairs=pairs)


def _among(context: Context, wait: Wait, polls: list[Use], candidates: list[Use]) -> Pairing:
    pairs: list[Pair] = []
    resets: dict[Use, None] = {}
    rivals = False
    for poll in polls:
        matches = []
        for write in candidates:
            if (quality := addresses.match(write, poll)) and not _during(write, wait):
                if _is_reset(context, write, poll, wait):
                    resets[write] = None
                else:
                    matches.append((write, quality))
        best = _best(matches, poll)
        rivals = rivals or any(
            quality > Match.LOOSE and (w, quality) not in best for w, quality in matches
        )
        pairs += [Pair(write, poll, quality, _site(write)) for write, quality in best]
    return Pairing(wait, polls, pairs, list(resets), rivals)


def _best(matches: list[tuple[Use, Match]], poll: Use) -> list[tuple[Use, Match]]:
    """Flag and payload often share a root. The closest and smallest writes are the flag."""
    if any(quality > Match.LOOSE for _, quality in matches):
        matches = [(write, quality) for write, quality in matches if quality > Match.LOOSE]
    # Two protocols may take turns in one place, each with its own distance between slots.
    pitch = addresses.pitch(poll.address)
    if pitch and any(addresses.pitch(write.address) == pitch for write, _ in matches):
        matches = [
            (w, q)
            for w, q in matches
            if addresses.pitch(w.address) in (None, pitch) or _written_alike(w, poll)
        ]
    remote = [(write, quality) for write, quality in matches if crosses_cards(write, poll)]
    if remote:
        # A card also fills its own slot among those of the others.
        own = [(w, q) for w, q in matches if (w, q) not in remote and w.address.slots.traits & RANK]
        return ([m for m in remote if is_small(m[0])] or remote) + [
            m for m in own if is_small(m[0])
        ]
    # Beside a counter that each core reads and raises, a constant is its starting value.
    raised = [
        w.address.offset
        for w, _ in matches
        if w.access.value and w.access.value.sum.traits & LOADED
    ]
    matches = [
        (write, quality)
        for write, quality in matches
        if write.address.offset not in raised
        or not write.access.value
        or write.access.value.sum.constant is None
    ]
    plausible = [
        (write, quality)
        for write, quality in matches
        if write.length.constant is not None or write.access.value or write.handles & poll.handles
    ]
    return [(write, quality) for write, quality in matches if is_small(write)] or plausible


def _written_alike(write: Use, poll: Use) -> bool:
    ours, theirs = write.access, poll.access
    same_size = ours.address.sort.element.size == theirs.address.sort.element.size
    return same_size and (ours.how == "copy") == (theirs.how == "copy")


def is_small(write: Use) -> bool:
    length = write.length.constant
    return length is not None and length <= _ONE_BLOCK


def crosses_cards(write: Use, poll: Use) -> bool:
    ours, theirs = write.address, poll.address
    if ours.on_own_card and theirs.on_own_card:
        return False
    return ours.owner != theirs.owner or ours.transport != "window" or not theirs.on_own_card


def _during(write: Use, wait: Wait) -> bool:
    """A CAS that a lock spins on is its poll, not its release."""
    atomics = (poll for poll in wait.polls if poll.how in ("cas", "atomic"))
    return any(write.access.site.node is poll.site.node for poll in atomics)


def _is_reset(context: Context, write: Use, poll: Use, wait: Wait) -> bool:
    access = write.access
    value = written_value(context, write)
    if value == 0 and not access.adds:
        return not _ends_on_zero(wait)
    if value is not None and not access.adds and _never_ends(context, wait, value, access):
        return True
    if value is not None or access.rank or crosses_cards(write, poll) or access.adds:
        return False
    # Nobody waits for what the waiter itself writes over the slot that it has just seen.
    mine = write.address.offset == poll.address.offset and write.address.owner == poll.address.owner
    return mine and _follows(write, poll, wait)


def _follows(write: Use, poll: Use, wait: Wait) -> bool:
    ours = [*write.access.site.chain(), *(call.step.site for call in write.calls)]
    theirs = [*wait.site.chain(), *(call.step.site for call in poll.calls)]
    for site in ours:
        for other in theirs:
            if site.function is other.function:
                return site.node.start >= other.node.end and not exclusive(site, other)
    return False


def exclusive(one: Site, other: Site) -> bool:
    """Whether the two lie in opposite arms of one branch."""
    truths = {test.node or test.sum: truth for test, truth in one.guards}
    return any(truths.get(test.node or test.sum, truth) != truth for test, truth in other.guards)


def written_value(context: Context, write: Use) -> Number | None:
    """The number that is written, if every caller and every method agrees on it."""
    access = write.access
    values = [access.value] if access.value else _staged_elsewhere(context, write)
    known = set()
    for value in values:
        total = value.sum
        for call in write.calls:
            total = call.translate(total)
        known.add(fields.expand(context, total).constant)
    return known.pop() if len(known) == 1 else None


def _staged_elsewhere(context: Context, write: Use) -> list[Value]:
    """What other methods leave in a member buffer that this one copies out untouched."""
    access = write.access
    cells = buffers.cells(access.source) if access.source and access.how == "copy" else []
    cls = context.symbols.class_of(write.flow.function)
    if (
        len(cells) != 1
        or not cls
        or cells[0].kind != "field"
        or cells[0] in (access.environment or {})
    ):
        return []
    found = []
    for method in context.symbols.family(cls):
        if context.mentions(method, cells[0].name):
            flow = flow_of(context, method)
            bound = flow.exit.get(("this", cells[0].name))
            cell: Atom = (buffers.cells(bound) or cells)[0] if bound else cells[0]
            if (held := flow.exit.get(cell)) is not None:
                while held.operator == "either":
                    held = held.parts[0]
                found.append(held.parts[1] if held.operator in ("fill", "store") else None)
    return [value for value in found if value] if all(found) else []


def _ends_on_zero(wait: Wait) -> bool:
    """Whether the wait is for a lock to be free or a count to run down."""
    for poll in wait.polls:
        if poll.kind == "wait":
            return poll.comparison in ("==", "<=") and bool(poll.value and not poll.value.sum.terms)
        if poll.how == "cas" or (poll.how == "atomic" and not poll.api.adds if poll.api else False):
            return True
    return any(c.comparison in ("==", "<=") and not c.target.sum.terms for c in conditions(wait))


def _never_ends(context: Context, wait: Wait, value: Number, write: Access) -> bool:
    """Whether the wait is for other constants. Bits written as one type and read as another may do."""
    poll = wait.polls[0]
    if wait.library:
        tests = [(poll.comparison, poll.value)] if poll.comparison and poll.value else []
    else:
        found = conditions(wait)
        plain = all(
            any(c.way is way and not c.reading.offset.terms for c in found) for way in wait.arrivals
        )
        tests = [(c.comparison, c.target) for c in found] if plain else []
    if not tests or write.address.sort.element != poll.address.sort.element:
        return False
    wanted = [
        (comparison, fields.expand(context, target.sum).constant) for comparison, target in tests
    ]
    return all(t is not None and not COMPARISONS[c](value, t) for c, t in wanted)


def _through_one_tensor(context: Context, wait: Wait, polls: list[Use]) -> list[Pair]:
    """With no common root, a write through the variable that is then polled."""
    flow, pairs = wait.flow, []
    for poll in polls[:1]:
        variable = _variable(poll.access.address)
        for step in flow.order:
            if step is wait.step:
                break
            if (
                isinstance(step, Access)
                and step.kind == "write"
                and _variable(step.address) == variable
            ):
                for write in addresses.uses(context, flow, step, False)[:1]:
                    rebound = not addresses.same_root(write.address, poll.address)
                    if (
                        variable
                        and rebound
                        and is_small(write)
                        and written_value(context, write) != 0
                    ):
                        pairs.append(Pair(write, poll, Match.NONE, _site(write)))
    return pairs


def _of_the_same_kit(context: Context, polls: list[Use]) -> list[Pair]:
    """A header of wait helpers that nothing here calls has its set helpers beside them."""
    if len(polls) != 1 or not _left_to_callers(polls[0]):
        return []
    poll, pairs = polls[0], []
    for function in context.program.outline(poll.flow.function.path).functions:
        if function.owner != poll.flow.function.owner or waits_in(context, function):
            continue
        flow = flow_of(context, function)
        accesses = [
            step for step in flow.order if isinstance(step, Access) and step.kind != "flush"
        ]
        if len(accesses) == 1 and accesses[0].kind == "write" and (value := accesses[0].value):
            site = accesses[0].site
            if value.sum.traits & PARAMETER and not _only_passes_on(site.frame, accesses[0]):
                found = addresses.uses(context, flow, accesses[0], False)
                pairs += [Pair(w, poll, Match.NONE, site) for w in found[:1] if _left_to_callers(w)]
    return pairs


def _left_to_callers(use: Use) -> bool:
    root = use.address.atom
    return not use.open and root.kind == "parameter" and bool(root.traits & PARAMETER)


def _variable(address: Value) -> object:
    while address.cell is None and address.parts:
        address = address.parts[0]
    return address.cell


def _site(write: Use) -> Site:
    access = write.access
    site = access.site
    if access.how == "posted":
        return write.calls[0].step.site if write.calls else site.chain()[-1]
    while site.frame.caller and _only_passes_on(site.frame, access):
        site = site.frame.caller
    if not site.frame.caller and write.calls and _only_passes_on(site.frame, access):
        return write.calls[0].step.site
    return site


def _only_passes_on(frame: Frame, access: Access) -> bool:
    """Whether a helper is given both the address and the data, and so could be moving anything."""
    if frame.function.origin == "macro":
        return True
    given = access.source if access.how == "copy" else access.value
    if (
        given is None
        or not _from_parameter(access.address, frame)
        or not _from_parameter(given, frame)
    ):
        return False
    if access.how == "copy" and access.value and _within(access.value.frame, frame):
        return False
    return all(
        step.how == "copy"
        if step.kind == "read"
        else step.kind == "write" and step.target == access.target
        for step in walk(frame.steps)
        if isinstance(step, Access)
    )


def _within(inner: Frame | None, outer: Frame) -> bool:
    while inner is not None and inner is not outer:
        inner = inner.caller.frame if inner.caller else None
    return inner is outer


def _from_parameter(value: Value, frame: Frame) -> bool:
    """Whether the value, or the base of the address, is one that the frame's caller passed."""
    names = {parameter.name for parameter in frame.function.parameters}
    current: Value | None = value
    while current is not None:
        if current.frame is frame and isinstance(current.node, ir.Name):
            if current.node.name in names:
                return True
            if not isinstance(current.cell, tuple) or not isinstance(current.cell[0], Local):
                return False
        if current.frame is not None and current.frame.depth < frame.depth:
            return True
        current = current.source or (current.parts[0] if current.parts else None)
    return False
