"""A fuse scope's edge splits SetFlag from WaitFlag, or the two ends of an atomic mode."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from ascend_softsync.dataflow.effects import Event, Flow, exclusive
from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.diagnostics.model import Diagnostic
from ascend_softsync.fixes.repairs.of_scopes import move_edge
from ascend_softsync.rules.emitting import diagnostic, note, say
from ascend_softsync.rules.subject import Subject
from ascend_softsync.sync.reports.fuse_scopes import Fusing, fusing_of
from ascend_softsync.sync.reports.regions import Region, meet_here, regions_in, shown

SEVERITY = "error"

_OPENERS = ("pipe-set", "atomic-on")


def check(subject: Subject) -> Iterator[Diagnostic]:
    analysis = subject.analysis
    for function in subject.reported.functions:
        flow, fusing = flow_of(analysis, function), fusing_of(analysis, function)
        for region in regions_in(analysis, function):
            for hidden, seen in _split(region, flow, fusing):
                if meet_here(region.start, hidden, seen):
                    yield diagnostic(
                        "split-sync-pair",
                        hidden,
                        say(f"split-{hidden.api.kind}", hidden=hidden.name, seen=seen.name),
                        [
                            note("peer", "note-other-half", seen.site),
                            note("evidence", "note-start", shown(region.start)),
                        ],
                        move_edge(analysis, region, hidden) if subject.wants_fixes else (),
                    )


def _split(region: Region, flow: Flow, fusing: Fusing) -> Iterator[tuple[Event, Event]]:
    """Each half inside the scope, with its partner outside."""
    inside: defaultdict[Hashable, list[Event]] = defaultdict(list)
    for step in region.steps:
        if isinstance(step, Event) and (key := _pair(step)):
            inside[key].append(step)
    for key, halves in inside.items():
        first, last = halves[0], halves[-1]
        takes, leaves = first.api.kind not in _OPENERS, last.api.kind in _OPENERS
        # A pipelined loop takes one flag and leaves another, so what is recorded still pairs up.
        if takes == leaves:
            continue
        half = first if takes else last
        around = flow.before(half) if takes else flow.after(half)
        others = (s for s in around if isinstance(s, Event) and _pair(s) == key)
        partner = next((s for s in others if not exclusive(s.site, half.site)), None)
        if partner and (partner.api.kind in _OPENERS) == takes and fusing.outside(partner):
            yield half, partner


def _pair(event: Event) -> Hashable:
    """What the two halves have in common; None for any other event."""
    if event.api.kind in ("atomic-on", "atomic-off"):
        return "atomic"
    if event.api.kind in ("pipe-set", "pipe-wait") and event.detail and event.arguments:
        return event.detail, event.arguments[-1].sum
    return None
