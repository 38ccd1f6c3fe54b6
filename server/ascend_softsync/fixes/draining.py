"""What is still in flight when a set or a poll begins."""

from collections.abc import Iterator
from typing import Literal

from ascend_softsync.analysis.flow import Access, Event, Invoke, Step
from ascend_softsync.analysis.sets import exclusive
from ascend_softsync.fixes.points import Point

Pending = Literal[
    "nothing",  # a drain lies between the data and the flag, or the data is scalar
    "queued",  # the flag follows the data on MTE3
    "racing",  # nothing orders the two, so the hazard may be real
]


def earlier(point: Point) -> Iterator[Step]:
    """The steps that may run before the point in its function, latest first."""
    order, site = point.flow.order, point.step.site
    return (
        step
        for step in reversed(order[: order.index(point.step)])
        if not exclusive(step.site, site)
    )


def pending_at_set(point: Point) -> Pending:
    step = point.step
    by_dma = isinstance(step, Access) and step.how == "copy"
    for before in earlier(point):
        if _drains(before, "MTE3", "S") and _on_every_path(before, point):
            return "nothing"
        if isinstance(before, Access) and before.kind == "write" and before.how == "copy":
            return "queued" if by_dma else "racing"
        if isinstance(before, Invoke) and before.body is None and by_dma:
            return "queued"
    # The data, if there is any, was written before this function began.
    return "queued" if by_dma and not point.function.kernel else "nothing"


def leans_on_poll(point: Point, pipes: set[str]) -> bool:
    """Whether earlier work on one of the pipes has no drain but those inside the poll."""
    waiting = set(pipes)
    for before in earlier(point):
        waiting -= {pipe for pipe in waiting if _drains(before, pipe, "")}
        if isinstance(before, Access) and before.how == "copy":
            if ("MTE2" if before.kind == "read" else "MTE3") in waiting:
                return True
    return False


def _drains(step: Step, pipe: str, into: str) -> bool:
    if not isinstance(step, Event):
        return False
    if step.api.kind == "pipe-wait":
        return step.detail.startswith(f"{pipe}_{into}")
    return step.api.kind in ("sync-all", "barrier") or (
        step.api.kind == "drain" and step.detail == "ALL"
    )


def _on_every_path(step: Step, point: Point) -> bool:
    return all(guard in point.step.site.guards for guard in step.site.guards)
