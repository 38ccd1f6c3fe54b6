"""Which writes a wait is waiting for."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ascend_softsync import ir
from ascend_softsync.alias import addresses, overlap, ranks
from ascend_softsync.alias.addresses import Match, Use
from ascend_softsync.dataflow.effects import Site
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised
from ascend_softsync.sync.sets import exclusion, may_alias, search
from ascend_softsync.sync.sets.ranking import closest, crosses_cards, is_small
from ascend_softsync.sync.sets.resets import is_reset
from ascend_softsync.sync.sets.set_sites import site_of
from ascend_softsync.sync.waits.detect import Wait, waits_in


@dataclass(frozen=True, slots=True, eq=False)
class Pair:
    write: Use
    poll: Use
    match: Match
    site: Site  # the store, or the call to a helper that only stores what it is given


@dataclass(slots=True, eq=False)
class Pairing:
    wait: Wait
    polls: list[Use] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)  # the sets
    resets: list[Use] = field(default_factory=list)
    beside_payload: bool = False  # a larger write starts at the flag too, and was taken for payload
    # Every write that may reach the flag, whatever its value: sets, resets and payload.
    writes: list[Pair] = field(default_factory=list)
    # The calls without a body that are given the flag's address, and so may set it unseen.
    escapes: list[Site] = field(default_factory=list)
    # True only if no code of the launch that the analysis has not seen can write the flag.
    complete: bool = True
    indices: list[overlap.WriteIndex] = field(default_factory=list)  # of all that was searched

    @property
    def same_root(self) -> Iterator[Use]:
        """Every write to the buffer that the flag lies in, wherever in it."""
        return (write for index in self.indices for write in index.writes)


@memoised
def pairings_in(context: Context, function: ir.Function) -> list[Pairing]:
    return [_pairing(context, wait, polls) for wait, polls in _polls_in(context, function)]


@memoised
def _polls_in(context: Context, function: ir.Function) -> list[tuple[Wait, list[Use]]]:
    """Cached apart, since an edit to a writer leaves them as they are."""
    return [
        (
            wait,
            [use for poll in wait.polls for use in addresses.uses(context, wait.flow, poll, True)],
        )
        for wait in waits_in(context, function)
    ]


def _pairing(context: Context, wait: Wait, polls: list[Use]) -> Pairing:
    pairing = Pairing(wait, complete=any(not poll.open for poll in polls))
    by_root: dict[str, list[Use]] = {}
    for poll in polls:
        by_root.setdefault(poll.address.root, []).append(poll)
    for same_root in by_root.values():
        _pair_in_root(context, pairing, same_root)
    pairing.pairs = _without_staging(pairing.pairs)
    if not pairing.pairs:
        pairing.pairs = [
            Pair(write, poll, Match.LOOSE, site_of(write))
            for poll in pairing.polls
            for write in may_alias.writes(context, wait, poll)
            if not _is_the_poll(write, wait) and not is_reset(context, write, poll, wait)
        ]
        pairing.writes += pairing.pairs
    pairing.resets = list(dict.fromkeys(pairing.resets))
    return pairing


def _pair_in_root(context: Context, pairing: Pairing, polls: list[Use]) -> None:
    groups = search.writers(context, polls)
    known = ranks.infer(polls, [group.evidence for group in groups])
    indices = [group.index(known) for group in groups]
    pairing.indices += indices
    for poll in map(known.applied, polls):
        pairing.polls.append(poll)
        near = {
            group.writes[position]: index.writes[position]
            for group, index in zip(groups, indices, strict=True)
            for position in sorted(index.near(poll))
        }
        _pair_poll(context, pairing, poll, list(near.values()), known)
        if not poll.open:
            pairing.complete &= _is_traceable(poll) and all(
                group.complete and not group.escapes for group in groups
            )
    pairing.escapes += [
        site for group in groups for poll in polls for site in group.escapes.get(poll.address, ())
    ]


def _pair_poll(
    context: Context, pairing: Pairing, poll: Use, near: list[Use], known: ranks.Ranks
) -> None:
    wait = pairing.wait
    matches = {
        write: quality
        for write in near
        if (quality := overlap.match(write, poll))
        and not _is_the_poll(write, wait)
        # An address of this card in a work request is what the NIC reads.
        and not (write.access.how == "posted" and write.address.on_own_card)
    }
    resets = {write for write in matches if is_reset(context, write, poll, wait)}
    others = [write for write in matches if write not in resets]
    excluded = exclusion.excluded(context, poll, others, known)
    pairs = {
        write: Pair(write, poll, quality, site_of(write))
        for write, quality in matches.items()
        if write not in excluded
    }
    candidates = {write: matches[write] for write in others if write not in excluded}
    sets = closest(candidates, poll)
    pairing.writes += pairs.values()
    pairing.resets += [write for write in matches if write in resets]
    pairing.pairs += [pairs[write] for write in sets]
    pairing.beside_payload |= any(
        candidates[write] > Match.LOOSE for write in candidates.keys() - sets
    )


def _without_staging(pairs: list[Pair]) -> list[Pair]:
    """Where other cards set the flag, a bulk write on this card prepares what it sends to them."""
    remote = {(p.poll.access, p.poll.calls) for p in pairs if crosses_cards(p.write, p.poll)}
    return [
        p
        for p in pairs
        if (p.poll.access, p.poll.calls) not in remote
        or is_small(p.write)
        or crosses_cards(p.write, p.poll)
    ]


def _is_traceable(poll: Use) -> bool:
    """Whether all code of the launch must get at the flag the way that the search follows."""
    root = poll.address.atom
    return root.kind == "window" or (root.kind == "parameter" and root.data[0].kernel)


def _is_the_poll(write: Use, wait: Wait) -> bool:
    """A compare-and-swap that a lock spins on is its poll, not its release."""
    atomics = (poll for poll in wait.polls if poll.how in ("cas", "atomic"))
    chain = [*write.access.site.chain(), *(call.step.site for call in write.calls)]
    return any(
        all(
            ours.node is theirs.node for ours, theirs in zip(chain, poll.site.chain(), strict=False)
        )
        for poll in atomics
    )
