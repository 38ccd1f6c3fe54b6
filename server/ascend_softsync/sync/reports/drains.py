"""DMA writes that a report is meant to publish, and that nothing recorded has waited for."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from ascend_softsync import ir
from ascend_softsync.dataflow.effects import Access, Event, Invoke, Report, Step, Unseen, exclusive
from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised
from ascend_softsync.sync.reports import balance, coverage
from ascend_softsync.sync.reports.fuse_scopes import fusing_of
from ascend_softsync.sync.reports.regions import meet_here
from ascend_softsync.sync.reports.targets import given

# Each of these waits for all pipes on its way.
_SYNCS = ("sync-all", "cross-core", "barrier")


@dataclass(frozen=True, slots=True, eq=False)
class Undrained:
    publisher: Report | Access  # a library's set reports itself
    payload: Access
    flag: Access
    hidden: Event | None  # a drain in front of the flag, which a scope hides

    @property
    def flag_follows_on_pipe(self) -> bool:
        return self.flag.how == "copy"


@memoised
def undrained_in(context: Context, function: ir.Function) -> list[Undrained]:
    """One for each payload, at the first report that misses it."""
    flow, fusing = flow_of(context, function), fusing_of(context, function)
    found: dict[Access, Undrained] = {}
    has_copied = False
    for step in flow.order:
        has_copied |= isinstance(step, Access) and is_in_flight(step)
        if not has_copied:
            continue
        if isinstance(step, Report | Access) and _publishes(step) and fusing.outside(step):
            so_far = chain([step], flow.before(step))
            earlier = (s for s in so_far if not exclusive(s.site, step.site))
            one = _look_back(context, function, step, earlier)
            if one and meet_here(one.payload, step):
                found.setdefault(one.payload, one)
    return list(found.values()) if found and balance.is_sound(context, function) else []


def _publishes(step: Report | Access) -> bool:
    if isinstance(step, Report):
        return step.record in coverage.OF_A_SET and not coverage.is_drain(step)
    return step.kind == "write" and step.reported


def _look_back(
    context: Context, function: ir.Function, publisher: Report | Access, earlier: Iterator[Step]
) -> Undrained | None:
    """A drain on any path will do, and so will whatever might be one."""
    fusing = fusing_of(context, function)
    recorded, real = Waited(), Waited()
    flag: Access | None = None
    hidden: Event | None = None
    for step in earlier:
        inside = fusing.inside(step)
        if isinstance(step, Access) and step.kind == "write":
            if flag and not inside and is_in_flight(step):
                return Undrained(publisher, step, flag, hidden)
            flag = flag or step
        if isinstance(step, Event):
            if not inside and recorded.drains(step):
                return None
            if flag and hidden is None and real.drains(step):
                hidden = step
        elif not inside and may_drain(context, step):
            return None
    return None


class Waited:
    """The pipes that the scalar pipe has waited for, as seen from a later step."""

    def __init__(self) -> None:
        self._pipes = {"S"}

    def drains(self, event: Event) -> bool:
        kind = event.api.kind
        if kind == "pipe-wait":
            source, _, target = event.detail.partition("_")
            if target in self._pipes:
                self._pipes.add(source)
            # A queue hands out a buffer only when the copy out of it is over.
            queued = len(self._pipes) > 1 and "AllocTensor" in event.site.function.words
            return queued or not target or "MTE3" in self._pipes
        return kind in _SYNCS or (kind == "drain" and event.detail in ("ALL", ""))


def may_drain(context: Context, step: Step) -> bool:
    match step:
        case Report():
            return step.record == "drain" or bool(given(context, step, "pipeBarrierAll").terms)
        case Invoke(body=None) | Unseen():
            return True
    return False


def is_in_flight(access: Access) -> bool:
    """A copy out on MTE3 that is still running when the call returns."""
    return (
        access.kind == "write" and access.how == "copy" and bool(access.api and access.api.queued)
    )
