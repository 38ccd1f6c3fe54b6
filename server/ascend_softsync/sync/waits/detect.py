"""A wait is a loop that can repeat with nothing changed but what GM returns."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from ascend_softsync import ir
from ascend_softsync.alias import points_to
from ascend_softsync.alias.call_graph import calls_to
from ascend_softsync.dataflow import buffers, loops
from ascend_softsync.dataflow.effects import (
    Access,
    Cell,
    Flow,
    Loop,
    OpaqueRead,
    Site,
    Step,
    Value,
    inner,
    walk,
)
from ascend_softsync.dataflow.generic import is_generic, may_poll_generically
from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.dataflow.symbolic import Atom, Sum, of
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised
from ascend_softsync.sync.waits import paths
from ascend_softsync.sync.waits.dependence import Dependence, Exit
from ascend_softsync.sync.waits.induction import (
    changes_the_flag,
    compared_with,
    is_one_sweep,
    may_stand_still,
)


@dataclass(frozen=True, slots=True, eq=False)
class Wait:
    flow: Flow
    step: Loop | Access  # a loop, or a call to a library function that polls
    polls: tuple[Access, ...]
    flushes: tuple[Access, ...] = ()
    exits: tuple[Exit, ...] = ()
    arrivals: tuple[Exit, ...] = ()  # the exits that what is polled decides
    others: tuple[Access, ...] = ()  # GM reads and writes in the loop that are no poll
    progress: bool = False  # it goes on to the next flag when one has come
    dependence: Dependence | None = None
    counters: frozenset[Cell] = frozenset()  # what counts the iterations or the time

    def sources(self, value: Value) -> set[Cell]:
        """What the value is computed from within an iteration."""
        return self.dependence.sources(value.uses) if self.dependence else set()

    def depends(self, value: Value) -> bool:
        """Whether the value depends on what is polled, by data or by control."""
        found = self.dependence.sources(value.uses, control=True) if self.dependence else set()
        return not found.isdisjoint(self.polls)

    @property
    def site(self) -> Site:
        return self.step.site

    @property
    def library(self) -> bool:
        return isinstance(self.step, Access)


def may_have_waits(context: Context, function: ir.Function) -> bool:
    """Errs only towards yes, and does not evaluate the function's callers."""
    if may_poll_generically(context, function) or waits_in(context, function):
        return True
    if not hidden_polls(context, function):
        # Seldom is it needed again, and with all its inlined helpers it may take megabytes.
        context.memo.weaken(flow_of, function)
        context.memo.weaken(finder_of, function)
    return False


@memoised
def suspects(context: Context, path: str) -> list[ir.Function]:
    """The functions of the file that may wait, by their text. Few edits change the list."""
    functions = context.outline(path).functions
    return [f for f in functions if context.may_loop(f) or _may_call_library(context, f)]


def _may_call_library(context: Context, function: ir.Function) -> bool:
    # The host's functions of shmem have the names of the device's.
    return context.fact(function, _names_a_library_wait) and context.may_be_on_device(function)


def _names_a_library_wait(context: Context, function: ir.Function) -> bool:
    return context.catalog.may_name(function.source, "wait")


@memoised
def waits_in(context: Context, function: ir.Function) -> list[Wait]:
    """The function's own waits, in the order of the source."""
    candidates = loops.candidates(context, function)
    if not _may_call_library(context, function) and not candidates:
        return []
    flow = flow_of(context, function)
    found = list(_waits_among(context, flow, flow.order, function))
    missing = set(candidates) - {wait.site.node for wait in found}
    if missing and is_generic(context, function):
        # Only a caller says whether a template's or a macro's argument is in GM, and each call
        # may wait for another flag.
        for call in calls_to(context, function).calls:
            waits = _waits_among(context, call.flow, walk(call.step.body or ()), function)
            found += [wait for wait in waits if wait.site.node in missing]
    return found


@memoised
def hidden_polls(context: Context, function: ir.Function) -> list[tuple[Site, OpaqueRead]]:
    """The function's loops that would be waits if a call that cannot be followed read GM."""
    if not loops.candidates(context, function):
        return []
    finder, found = finder_of(context, function), {}
    waiting = {wait.site.node for wait in waits_in(context, function)}
    for loop in flow_of(context, function).order:
        if not isinstance(loop, Loop) or loop.site.function is not function:
            continue
        if loop.may_poll and loop.site.node not in waiting and (call := finder.hidden_poll(loop)):
            found[loop.site.node] = loop.site, call
    # A call that is inlined knows which of the project's functions a template means.
    generic = found and is_generic(context, function)
    if generic and all(use.step.body is not None for use in calls_to(context, function).calls):
        defined = partial(context.symbols.functions, function.path)
        return [(s, c) for s, c in found.values() if c.cause == "limit" or not defined(c.name)]
    return list(found.values())


def _waits_among(
    context: Context, flow: Flow, steps: Iterable[Step], function: ir.Function
) -> Iterator[Wait]:
    """The waits among the flow's steps that stand in the function's text."""
    finder, seen = finder_of(context, flow.function), set()
    for step in steps:
        if isinstance(step, Loop | Access) and step.site.function is function:
            wait = finder.wait(step) if step.site.node not in seen else None
            if wait:
                seen.add(step.site.node)
                yield wait


@memoised
def finder_of(context: Context, function: ir.Function) -> "Finder":
    return Finder(context, flow_of(context, function))


class Finder:
    """Judges the loops of one flow, those of inlined helpers too, each when first asked."""

    def __init__(self, context: Context, flow: Flow) -> None:
        self._context, self._flow = context, flow
        self._on_behalf = context.memo.deferred()
        self._judged: dict[Step, Wait | None] = {}

    def wait(self, step: Step) -> Wait | None:
        if isinstance(step, Access):
            return Wait(self._flow, step, (step,)) if step.kind == "wait" else None
        if not isinstance(step, Loop) or not step.may_poll:
            return None
        if step not in self._judged:
            with self._on_behalf():
                self._judged[step] = self._judge(step)
        return self._judged[step]

    def hidden_poll(self, loop: Loop) -> OpaqueRead | None:
        """The call that would make a wait of the loop, if it read GM."""
        if not any(isinstance(step, OpaqueRead) for step in walk(inner(loop))):
            return None
        iteration = Dependence(loop, self._is_wait, with_opaque_reads=True)
        wait = self._wait_in(loop, iteration, self._is_wait)
        calls = iteration.opaque_reads
        return next((call for call in calls if call.read in wait.polls), None) if wait else None

    def _is_wait(self, loop: Loop) -> bool:
        return self.wait(loop) is not None

    def _holds_a_wait(self, loop: Loop) -> bool:
        return any(isinstance(step, Loop) and self._is_wait(step) for step in walk(inner(loop)))

    def _judge(self, loop: Loop) -> Wait | None:
        if found := self._wait_in(loop, Dependence(loop, self._is_wait), self._is_wait):
            return found
        # A loop may go on waiting for more than an inner wait does, on what that one has read.
        if self._holds_a_wait(loop):
            return self._wait_in(loop, Dependence(loop, _never), _never, around_a_wait=True)
        return None

    def _wait_in(
        self,
        loop: Loop,
        iteration: Dependence,
        is_wait: Callable[[Loop], bool],
        around_a_wait: bool = False,
    ) -> Wait | None:
        reads = _own_reads(loop, iteration, is_wait)
        deciding = self._deciding(iteration) if reads else set()
        if not (polls := [read for read in reads if read in deciding]):
            return None
        flushes = [access for access in iteration.accesses if access.kind == "flush"]
        uncached = [poll for poll in polls if poll.how != "plain" or _flushed(poll, flushes)]
        updates = iteration.updates()
        addressing = iteration.addressing()
        moving = addressing | compared_with(iteration, polls)
        if not uncached and not _spins_on_the_cache(iteration, polls, moving, deciding):
            return None
        advances = [
            update
            for update in updates
            if update.cell in moving and not may_stand_still(update, loop, iteration, uncached)
        ]
        if is_one_sweep(loop, iteration):
            return None
        # Wrapping around to the start advances as well.
        advancing = {advance.cell for advance in advances}
        advances += [d for d in iteration.defines if d.cell in advancing and not d.value.uses]
        work = [a for a in iteration.accesses if changes_the_flag(a, polls, iteration)]
        if around_a_wait:
            work = [a for a in iteration.accesses if a.kind != "flush" and a not in polls]
            variables = {cell for cell in iteration.carried & moving if isinstance(cell, tuple)}
            advances += [define for define in iteration.defines if define.cell in variables]
        amounts = {cell for step in advances if step.delta for cell in step.delta.uses}

        def may_skip(nested: Loop) -> bool:
            """A read that only tells whether an inner wait is needed is that wait's business."""
            tested = iteration.sources_in_iteration(nested.entry.uses if nested.entry else ())
            return not tested.isdisjoint(uncached) and not self._holds_a_wait(nested)

        rules = paths.Rules(
            frozenset(uncached or polls),
            frozenset(advances),
            frozenset(work),
            frozenset(iteration.sources(iteration.tested | amounts)),
            is_wait,
            may_skip,
        )
        if not (idle := paths.idle_polls(loop, rules)):
            return None
        # A read that only feeds the address of another is a look-up, not the flag.
        feeding = iteration.sources(cell for poll in idle for cell in poll.address.uses)
        idle_polls = [poll for poll in polls if poll in idle]
        flags = [poll for poll in idle_polls if poll not in feeding] or idle_polls
        return Wait(
            self._flow,
            loop,
            tuple(flags),
            tuple(flushes),
            tuple(iteration.exits),
            tuple(way for way in iteration.exits if _decided_by(way, flags, iteration)),
            tuple(a for a in iteration.accesses if a.kind != "flush" and a not in flags),
            any(update.cell in addressing for update in updates),
            iteration,
            frozenset(update.cell for update in updates if update.cell in deciding),
        )

    def _deciding(self, iteration: Dependence) -> set[Cell]:
        """What the exits depend on, where a buffer may be filled under another name."""
        deciding = iteration.deciding()
        unfilled = [c for c in deciding if isinstance(c, Atom) and c not in iteration.changed]
        filled = [c for c in iteration.changed if isinstance(c, Atom)] if unfilled else []
        unused = [cell for cell in filled if not iteration.is_used(cell)]
        has_poll = any(isinstance(cell, Access) for cell in deciding)
        for cell in unfilled if filled else ():
            places = self._resolved(cell)
            aliases = [other for other in filled if _overlap(places, self._resolved(other))]
            # A pointer of unknown origin may well name the buffer that nothing else reads.
            is_unplaced = all(place.kind != "buffer" for place in places)
            for other in aliases or (unused if is_unplaced and not has_poll else ()):
                iteration.link(cell, other)
        return iteration.deciding() if filled else deciding

    def _resolved(self, cell: Atom) -> list[Atom]:
        return buffers.cells_of(points_to.expand(self._context, of(cell))) or [cell]


def _own_reads(loop: Loop, iteration: Dependence, is_wait: Callable[[Loop], bool]) -> list[Access]:
    """Without the reads of a helper that waits by itself, or that loops on its own cursor."""
    nested = [
        step
        for step in walk(inner(loop))
        if isinstance(step, Loop) and step.may_poll and step.site.frame is not loop.site.frame
    ]
    looping = {step.site.frame for step in nested}
    waiting = {step.site.frame for step in nested if is_wait(step)}
    writes = (a for a in iteration.accesses if a.kind == "write" and a.site.frame in looping)
    cursors = {(write.site.frame, write.target) for write in writes}
    return [
        read
        for read in iteration.accesses
        if read.kind == "read"
        and read.site.frame not in waiting
        and not (cursors and (read.site.frame, read.target) in cursors)
    ]


def _never(_: Loop) -> bool:
    return False


def _spins_on_the_cache(
    iteration: Dependence, polls: list[Access], moving: set[Cell], deciding: set[Cell]
) -> bool:
    """Reads that the cache answers make a wait only of a loop that does nothing but test one word.

    It may count its tries.
    """
    updated = {update.cell for update in iteration.updates()}
    if len({poll.target for poll in polls}) > 1 or not updated.isdisjoint(moving):
        return False
    only_polls = len(iteration.accesses) == len(polls)
    only_counts = not any(isinstance(cell, Atom) for cell in iteration.changed)
    return updated.isdisjoint(deciding) or (only_polls and only_counts and len(updated) == 1)


def _overlap(these: list[Atom], those: list[Atom]) -> bool:
    def parts(cell: Atom) -> tuple[Sum, ...]:
        return cell.arguments if cell.kind == "buffer" else (of(cell), of(cell))

    return any(
        a[0] == b[0] and (a[1] == b[1] or not a[1].terms or not b[1].terms)
        for a in map(parts, these)
        for b in map(parts, those)
    )


def _flushed(poll: Access, flushes: list[Access]) -> bool:
    roots = set(poll.address.sum.summands())
    # A flush of the whole cache names no particular address.
    return any(
        roots & set(f.address.sum.summands()) or not f.address.ctype.is_address or f.whole
        for f in flushes
    )


def _decided_by(way: Exit, polls: list[Access], iteration: Dependence) -> bool:
    return bool(way.tests) and not iteration.sources(way.tests[-1].uses, True).isdisjoint(polls)
