"""Resets that miss their flag: they clear it on the wrong card, or clear the word beside it."""

from collections.abc import Iterator
from itertools import takewhile

from ascend_softsync.alias import addresses
from ascend_softsync.alias.addresses import Use
from ascend_softsync.dataflow.effects import Access, Step, exclusive
from ascend_softsync.dataflow.symbolic import PARAMETER
from ascend_softsync.semantic.context import Context
from ascend_softsync.sync.bugs.awaited import Awaited, awaited
from ascend_softsync.sync.bugs.executions import Execution
from ascend_softsync.sync.bugs.model import Arguments, Bug
from ascend_softsync.sync.protocols.grouping import WaitSide, flag_name
from ascend_softsync.sync.sets.resets import written_value
from ascend_softsync.sync.waits.detect import finder_of

_SMALLEST_COPY = 32  # bytes; where the slots' distance is unknown, a nearer word is in the slot


def check(context: Context, side: WaitSide) -> Iterator[Bug]:
    if side.pairing.pairs and (wanted := awaited(side.pairing.wait)):
        yield from filter(None, (_missed(context, side, wanted, p) for p in side.pairing.polls))


def _missed(context: Context, side: WaitSide, wanted: Awaited, poll: Use) -> Bug | None:
    """Looks at the waiter's next write, in the function where `poll` has its address."""
    wait = side.pairing.wait
    waiter = Execution(context, wait.flow, wait.step, poll.calls)
    target = waiter.resolve(wanted.target).constant
    if target is None or wanted.accepts(0, target) or not (clear := _clear_after(waiter, poll)):
        return None
    ours, theirs = clear.address, poll.address
    if ours.entry is not None and theirs.owner is not None:
        ours = ours.in_window()
    if ours.entry != theirs.entry:
        return None
    apart = (ours.offset - theirs.offset - wanted.offset).constant
    if apart is None:
        return None
    # A card that is a parameter may be the own one at every call.
    remote = theirs.owner and not theirs.on_own_card and not theirs.owner.traits & PARAMETER
    same_card = ours.owner == theirs.owner or (ours.on_own_card and theirs.on_own_card)
    if apart == 0 and ours.on_own_card and remote:
        text = "reset-own-card"
    elif same_card and not poll.open and _is_beside(side, clear, poll, apart, wanted.word.size):
        text = "reset-other-word"
    else:
        return None
    waiting = waiter.sites[-1]
    flag = flag_name(poll.access.address)
    arguments: Arguments = {"flag": flag, "wait": waiting, "apart": abs(int(apart))}
    return Bug("stale-flag", text, clear.access.site.chain()[-1], arguments, (("wait", waiting),))


def _clear_after(waiter: Execution, poll: Use) -> Use | None:
    """The only write to the polled memory up to the next wait, if it is of a zero."""
    context, (flow, step) = waiter.context, waiter.levels[-1]
    finder = finder_of(context, flow.function)
    later = flow.after(step)
    outside = (s for s in later if not _inside(s, step) and not exclusive(step.site, s.site))
    writes = [
        use
        for access in takewhile(lambda s: not finder.wait(s), outside)
        if isinstance(access, Access) and access.kind == "write" and not access.adds
        if access.site.loops == step.site.loops
        for use in addresses.uses(context, flow, access, False)[:1]
        if addresses.same_root(use.address, poll.address)
    ]
    return writes[0] if len(writes) == 1 and written_value(context, writes[0]) == 0 else None


def _is_beside(side: WaitSide, clear: Use, poll: Use, apart: float, size: int) -> bool:
    """Whether it clears a word of the slot that nothing else writes, and the flag has no reset."""
    length, node = clear.length.constant, clear.access.site.node
    if length is None or clear.blocks.constant != 1 or -length < apart < size:
        return False
    others = [use for use in side.pairing.same_root if use.access.site.node is not node]
    return (
        abs(apart) < (addresses.pitch(poll.address) or _SMALLEST_COPY)
        and not any(use in side.pairing.resets for use in others)
        and all(use.address.constant != clear.address.constant for use in others)
    )


def _inside(step: Step, outer: Step) -> bool:
    return outer in step.site.loops or outer.site in step.site.chain()
