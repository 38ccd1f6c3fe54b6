"""For each time that a core waits in a sample launch, the writes that reach its word."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from ascend_softsync import ir
from ascend_softsync.alias import addresses
from ascend_softsync.alias.addresses import Use
from ascend_softsync.dataflow.effects import Site
from ascend_softsync.dataflow.symbolic import ZERO, Number, Sum
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.types import CType
from ascend_softsync.sync.bugs.awaited import Awaited, awaited, stored
from ascend_softsync.sync.bugs.executions import Execution, of_uses, of_wait
from ascend_softsync.sync.bugs.launches import (
    Instance,
    Launch,
    Sampler,
    Undecided,
    evaluate,
    may_be_sampled,
)
from ascend_softsync.sync.bugs.model import Arguments, Bug
from ascend_softsync.sync.protocols.grouping import WaitSide, flag_name
from ascend_softsync.sync.sets.set_sites import site_of

# A buffer with more writes than this holds payload of all kinds, and no proof would come of it.
_MOST_WRITES = 64


@dataclass(frozen=True, eq=False)
class Writer:
    execution: Execution
    use: Use
    word: CType  # that the wait reads
    near: bool  # by its form it may reach the flag; the others count only where they can be placed

    @cached_property
    def value(self) -> Sum | None:
        return stored(self.execution, self.use, self.word)


@dataclass(frozen=True, slots=True)
class Store:
    """One write of a sample launch. What is unknown is None."""

    writer: Writer
    card: Number | None
    start: Number | None
    end: Number | None
    value: Number | None
    once: bool  # false if it stands for an unknown number of writes


@dataclass(frozen=True, slots=True)
class Reading:
    """One wait of a sample launch."""

    start: Number
    target: Number
    stores: list[Store]
    between: str  # `cores` or `cards`
    arguments: Arguments  # for a message: how many of those there are, which waits, and for what


@dataclass(frozen=True, eq=False)
class Case:
    """One call stack of a wait, with all that writes to the same memory."""

    side: WaitSide
    wanted: Awaited
    waiter: Execution
    poll: Use
    near: list[Writer]
    target: Sum

    @property
    def sets(self) -> list[Writer]:
        return [writer for writer in self.near if writer.value != ZERO]

    @cached_property
    def writers(self) -> list[Writer] | None:
        """The near ones and all others. None if some cannot be placed: no bug is then certain."""
        writes = _placed(of_uses(self.waiter.context, self.side.pairing.same_root))
        return None if writes is None else _writers(self.side, self.wanted, self.poll, writes)

    def bug(self, rule: str, text: str, note: str, writer: Writer, arguments: Arguments) -> Bug:
        """At the wait. The writer's line is the argument, and has the note, of the name `note`."""
        site, shown, calls = site_of(writer.use), self.side.site, self.poll.calls
        notes: list[tuple[str, Site]] = [(note, site)]
        # A helper that waits for other flags too is not at fault itself.
        if calls and len({poll.calls[0] for poll in self.side.pairing.polls if poll.calls}) > 1:
            shown = calls[0].step.site
            notes.append(("wait", self.side.site))
        flag = flag_name(self.poll.access.address)
        return Bug(rule, text, shown, {"flag": flag, note: site, **arguments}, tuple(notes))

    def in_every_launch(self, judge: Callable[[Reading], Bug | None]) -> Bug | None:
        """What `judge` finds in the first launch, if it finds something in each that waits."""
        if not may_be_sampled([self.target, self._offset(self.poll)], self.waiter):
            return None
        near = self.near
        uses = [self.poll, *(writer.use for writer in near)]
        owners = [use.address.owner for use in uses if use.address.owner is not None]
        values = [self.target, *map(self._offset, uses), *owners, *(use.length for use in uses)]
        values += [writer.value for writer in near if writer.value is not None]
        sampler = Sampler([self.waiter, *(w.execution for w in near)], values, bool(owners))
        found = None
        try:
            for launch in sampler.launches(self._literal(near)):
                if not (passes := list(sampler.certain(self.waiter, launch))):
                    continue
                # The near writes usually acquit the wait, and are far fewer.
                memory = _Memory(self._stores(near, sampler, launch))
                failure = self._failure(passes, launch, memory, judge)
                if failure and self.writers and len(near) < len(self.writers):
                    memory = _Memory(self._stores(self.writers, sampler, launch))
                    failure = self._failure(passes, launch, memory, judge)
                if not failure:
                    return None
                found = found or failure
        except Undecided:
            return None
        return found

    def _failure(
        self,
        passes: list[Instance],
        launch: Launch,
        memory: "_Memory",
        judge: Callable[[Reading], Bug | None],
    ) -> Bug | None:
        def first(some: Iterable[Instance]) -> Bug | None:
            readings = (self._reading(one, launch, memory) for one in some if one.certain)
            return next(filter(None, map(judge, filter(None, readings))), None)

        if failure := first(one for one in passes if not one.assumed):
            return failure
        # An unknown test may be of the rank, so the wait must fail whichever card gets there.
        by_card: dict[int, list[Instance]] = defaultdict(list)
        for one in (one for one in passes if one.assumed):
            by_card[one.card].append(one)
        for some in by_card.values():
            if not (found := first(some)):
                return None
            failure = failure or found
        return failure

    def _literal(self, near: list[Writer]) -> Number:
        """The largest slot or count that the code spells out."""
        places = [self.poll.address, *(writer.use.address for writer in near)]
        pitch = min(filter(None, map(addresses.pitch, places)), default=None)
        apart = max(abs(self.poll.address.constant - place.constant) for place in places)
        counts = self.target.terms.values() if any(w.use.access.adds for w in near) else ()
        return max([apart // pitch if pitch else 0, *map(abs, counts)])

    def _offset(self, use: Use) -> Sum:
        """Without the terms that only say where the flag lies."""
        return use.address.offset - self.poll.address.anchors

    def _stores(self, writers: list[Writer], sampler: Sampler, launch: Launch) -> Iterator[Store]:
        for writer in writers:
            use = writer.use
            offset, reach = self._offset(use), use.length + (use.blocks * use.stride - use.stride)
            for one in sampler.possible(writer.execution, launch):
                start, length = evaluate(offset, one.numbers), evaluate(reach, one.numbers)
                if writer.near or None not in (start, length):
                    end = None if start is None or length is None else start + length
                    value = None if writer.value is None else evaluate(writer.value, one.numbers)
                    yield Store(writer, _card(use, one), start, end, value, one.once)

    def _reading(self, one: Instance, launch: Launch, memory: "_Memory") -> Reading | None:
        wanted, card = self.wanted, _card(self.poll, one)
        start = evaluate(self._offset(self.poll) + wanted.offset, one.numbers)
        target = evaluate(self.target, one.numbers)
        # An unwritten flag holds zero.
        if card is None or start is None or target is None or wanted.accepts(0, target):
            return None
        by_card = launch.cards > 1
        arguments: Arguments = {
            "size": launch.cards if by_card else launch.cores,
            "who": one.card if by_card else one.core,
            "byte": int(start - self.poll.address.constant),
            "wanted": wanted.describe(target),
        }
        stores = memory.covering(card, start, wanted.word.size)
        return Reading(start, target, stores, "cards" if by_card else "cores", arguments)


def cases(context: Context, side: WaitSide) -> Iterator[Case]:
    """None unless all writes to the flag are in sight, and one of them is a set."""
    pairing, nodes = side.pairing, _near_nodes(side)
    if not pairing.complete or not nodes or not (wanted := awaited(pairing.wait)):
        return
    if _has_too_many_writes(pairing.same_root):
        return
    writes = (use for use in pairing.same_root if use.access.site.node in nodes)
    waiters, near = _placed(of_wait(context, pairing)), _placed(of_uses(context, writes))
    if waiters is None or near is None:
        return
    for waiter, poll in waiters.items():
        writers = _writers(side, wanted, poll, near)
        case = Case(side, wanted, waiter, poll, writers, waiter.resolve(wanted.target))
        dead = any(
            test.constant is not None and bool(test.terms) != truth for test, truth in waiter.guards
        )
        if case.sets and not dead:
            yield case


def _has_too_many_writes(uses: Iterable[Use]) -> bool:
    """It stops counting at the limit, since each wait on one buffer asks."""
    seen = set()
    for use in uses:
        if not use.open:
            seen.add(use.access)
            if len(seen) > _MOST_WRITES:
                return True
    return False


def _near_nodes(side: WaitSide) -> set[ir.Node]:
    return {pair.write.access.site.node for pair in side.pairing.writes}


def _placed(found: dict[Execution, Use] | None) -> dict[Execution, Use] | None:
    # An entry of a table that is not known to be per card may be any card's buffer.
    unplaced = found is None or any(use.address.entry is not None for use in found.values())
    return None if unplaced else found


def _writers(
    side: WaitSide, wanted: Awaited, poll: Use, writes: dict[Execution, Use]
) -> list[Writer]:
    near = _near_nodes(side)
    return [
        Writer(execution, use, wanted.word, use.access.site.node in near)
        for execution, use in writes.items()
        if addresses.same_root(use.address, poll.address)
    ]


def _card(use: Use, one: Instance) -> Number | None:
    owner = use.address.owner
    return one.card if owner is None else evaluate(owner, one.numbers)


class _Memory:
    """The writes of one launch. Those of a word or so are found by their address."""

    _BLOCK = 32

    def __init__(self, stores: Iterable[Store]) -> None:
        self._small: dict[tuple[Number, Number], list[Store]] = defaultdict(list)
        self._other: list[Store] = []
        self._unread = iter(stores)  # most waits cannot be evaluated, and never ask for them

    def _add(self, store: Store) -> None:
        card, start, end = store.card, store.start, store.end
        if card is None or start is None or end is None or end - start > self._BLOCK:
            self._other.append(store)
        else:
            self._small[card, start // self._BLOCK].append(store)

    def covering(self, card: Number, start: Number, size: int) -> list[Store]:
        for store in self._unread:
            self._add(store)
        block = start // self._BLOCK
        near = (s for at in (block - 1, block, block + 1) for s in self._small.get((card, at), ()))
        return [
            store
            for store in (*near, *self._other)
            if store.card in (card, None)
            and (store.start is None or store.start < start + size)
            and (store.end is None or store.end > start)
        ]
