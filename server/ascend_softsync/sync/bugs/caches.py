"""Flags that go through a core's data cache, which the hardware does not keep coherent."""

from collections.abc import Iterable, Iterator
from itertools import chain

from ascend_softsync import ir
from ascend_softsync.alias import addresses, points_to
from ascend_softsync.dataflow.effects import (
    Access,
    Flow,
    Invoke,
    Site,
    Step,
    Unseen,
    exclusive,
    inner,
    walk,
)
from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.dataflow.symbolic import CORE, CORE_INDEX, OWN_RANK, Atom, Sum
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised
from ascend_softsync.sync.bugs.executions import (
    Execution,
    entered,
    executions,
    is_opaque,
    of_uses,
    of_wait,
)
from ascend_softsync.sync.bugs.model import Arguments, Bug
from ascend_softsync.sync.protocols.grouping import WaitSide, flag_name
from ascend_softsync.sync.sets.pairing import Pair

CACHE_LINE = 64  # bytes, on every chip


def check(context: Context, side: WaitSide) -> Iterator[Bug]:
    wait = side.pairing.wait
    flag = flag_name(wait.polls[0].address)
    if all(map(is_cached, wait.polls)) and not any(
        _refreshed(context, side, p) for p in wait.polls
    ):
        poll = wait.polls[0]
        notes = [("cached-read", poll.site)]
        notes += [("other-line", flush.site) for flush in wait.flushes[:1]]
        text = "stale-poll-elsewhere" if wait.flushes else "stale-poll"
        yield Bug("stale-poll", text, side.site, {"flag": flag}, tuple(notes), culprit=poll)
    for pair in side.pairing.pairs:
        if pair.match < addresses.Match.COVERS:
            continue
        waiting = (("wait", side.site),)
        arguments: Arguments = {"flag": flag, "wait": side.site}
        if is_cached(pair.write.access) and _stays_in_cache(context, pair):
            yield Bug(
                "unflushed-set", "unflushed-set", pair.site, arguments, waiting, pair.write.step
            )
        if found := _crowded(context, side, pair):
            rule, text, numbers = found
            yield Bug(rule, text, pair.site, arguments | numbers, waiting)


def is_cached(access: Access) -> bool:
    """`volatile` makes the compiler repeat a load, which the cache then answers."""
    scalar = access.api.cached if access.api else access.how in ("plain", "direct")
    # The threads of SIMT code have a cache of their own, with other rules.
    simt = any(site.function.simt for site in access.site.chain())
    return scalar and not simt and not is_volatile_global(access)


def is_volatile_global(access: Access) -> bool:
    """CANN's own operators sync on such variables with no flush, so nothing is proven of them."""
    address = access.address
    return address.ctype.volatile and any(a.data == "global" for a in address.sum.summands())


def _refreshed(context: Context, side: WaitSide, poll: Access) -> bool:
    steps = walk(inner(side.pairing.wait.step))
    return any(_may_flush(context, step, poll.address.sum, side.site) for step in steps)


def _stays_in_cache(context: Context, pair: Pair) -> bool:
    """Whether on some call stack, known all the way out to the kernel, nothing flushes the set."""
    write = pair.write
    if write.open or _flushed_after(context, write.flow, write.step, write.access.address.sum):
        return False
    for execution in executions(context, write.flow, write.step, write.calls):
        address, flushed = write.access.address.sum, False
        for call in execution.calls:
            address = call.translate(address)
            flushed = flushed or _flushed_after(context, call.flow, call.step, address)
        simt = any(site.function.simt for site in execution.sites)
        if not flushed and not simt and execution.top.function.kernel:
            return True
    return False


def _flushed_after(context: Context, flow: Flow, step: Step, address: Sum) -> bool:
    site, position = step.site, flow.positions
    # The next iteration of a loop around the set comes later too.
    again = flow.order[position[site.loops[0]] : position[step]] if site.loops else []
    return any(
        _may_flush(context, other, address, site)
        for other in chain(flow.after(step), again)
        if not exclusive(site, other.site) and not _on_fewer_cores(context, other.site, site)
    )


def _on_fewer_cores(context: Context, flush: Site, write: Site) -> bool:
    """Whether only one core runs the flush, and any number of cores run the write."""
    return _by_one_core(context, flush) and not any(
        points_to.expand(context, test.sum).traits & CORE for test, _ in write.guards
    )


def _by_one_core(context: Context, site: Site) -> bool:
    tests = ((points_to.expand(context, test.sum), truth) for test, truth in site.guards)
    return any(_picks_one(test, truth, CORE) for test, truth in tests)


def _picks_one(test: Sum, truth: bool, traits: int) -> bool:
    """Whether it is `core == constant`, or the like for a rank."""
    atom = test.atom
    if atom is None or atom.kind != "operation" or atom.name != ("==" if truth else "!="):
        return False
    difference = atom.arguments[0] - atom.arguments[1]
    return any(p and p[0].own_traits & traits and len(p) == 1 for p in difference.terms)


def _may_flush(context: Context, step: Step, address: Sum, at: Site) -> bool:
    match step:
        case Access(kind="flush"):
            return step.whole or not _misses(context, step, address, at)
        case Invoke(body=None):
            return _may_flush_anything(context, step.callee)
    return isinstance(step, Unseen)


@memoised
def _may_flush_anything(context: Context, function: ir.Function) -> bool:
    flow = flow_of(context, function)
    return bool(function.body.damage or function.body.refused) or any(
        is_opaque(one.step) or (isinstance(one.step, Access) and one.step.kind == "flush")
        for one in entered(context, flow, flow.order, ())
    )


def _misses(context: Context, flush: Access, address: Sum, at: Site) -> bool:
    """Whether the flush is proven to be of another cache line than the address's."""
    ours, theirs = (points_to.expand(context, a) for a in (address, flush.address.sum))
    apart = ours - theirs
    reach = flush.extent.length.constant if flush.extent else CACHE_LINE
    if reach is None:
        return False
    if (distance := apart.constant) is not None:
        return distance <= -CACHE_LINE or distance >= max(reach, CACHE_LINE)
    if _are_two_arguments(ours, theirs):
        return True
    # The flush names the first slot, and the access that of each core or iteration.
    indices = {CORE_INDEX, *(counter for loop in at.loops for counter in loop.counters)}
    return reach <= CACHE_LINE and all(
        len(product) == 1
        and product[0] in indices
        and product not in theirs.terms
        and factor >= CACHE_LINE
        for product, factor in apart.terms.items()
    )


def _are_two_arguments(ours: Sum, theirs: Sum) -> bool:
    roots = [[address.atom for address in addresses.split(value)] for value in (ours, theirs)]
    return (
        all(len(found) == 1 and _is_argument(found[0]) for found in roots) and roots[0] != roots[1]
    )


def _is_argument(atom: Atom) -> bool:
    return atom.kind == "parameter" and bool(atom.data[0].kernel)


def _crowded(context: Context, side: WaitSide, pair: Pair) -> tuple[str, str, Arguments] | None:
    """The rule, the text and its numbers, if one writer's slot reaches into the next writer's."""
    write, access = pair.write, pair.write.access
    remote = not write.address.on_own_card
    steps = [
        (abs(factor), product[0].own_traits & (CORE | OWN_RANK))
        for product, factor in write.address.offset.terms.items()
        if len(product) == 1
        and (product[0] == CORE_INDEX or (remote and product[0].own_traits & OWN_RANK))
    ]
    sized = access.address.ctype.element.kind == "scalar"
    if len(steps) != 1 or not sized or write.open or access.adds:
        return None
    (pitch, traits), length = steps[0], write.length.constant
    # Where the writer's number also enters in another way, the slots may be further apart.
    if sum(any(a.traits & traits for a in p) for p in write.address.offset.terms) > 1:
        return None
    if traits == CORE and remote and write.address.owner and write.address.owner.traits & CORE:
        return None
    writers = "cores" if traits == CORE else "cards"
    if is_cached(access) and pitch < CACHE_LINE:
        found = "shared-cache-line", f"shared-line-{writers}"
    elif access.how == "copy" and length is not None and pitch < length:
        found = "overlapping-flags", f"overlap-{writers}"
    else:
        return None
    stacks, waiters = of_uses(context, [write]), of_wait(context, side.pairing)
    if (
        not stacks
        or waiters is None
        or not any(_concurrent(one, waiters, traits) for one in stacks)
    ):
        return None
    return *found, {"pitch": int(pitch), "length": int(length or 0)}


def _concurrent(writer: Execution, waiters: Iterable[Execution], traits: int) -> bool:
    """Whether neighbours can write at one time: no test picks some, and they take no turns."""
    simt = any(site.function.simt for site in writer.sites)
    picks = any(
        _picks_one(test, truth, traits) or any(a.name == "/" for a in test.atoms(traits))
        for test, truth in writer.guards
    )
    return not simt and not picks and not any(waiter.before(writer) for waiter in waiters)
