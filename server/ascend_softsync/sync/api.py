"""The analysis as its users see it: the protocols that have a side in a file."""

import logging
from dataclasses import dataclass, field, replace

from ascend_softsync import ir
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised
from ascend_softsync.sync import devices, explanation
from ascend_softsync.sync.bugs.api import bugs_of, distinct
from ascend_softsync.sync.bugs.barriers import skipped_around
from ascend_softsync.sync.bugs.model import Bug
from ascend_softsync.sync.overview import Overview
from ascend_softsync.sync.protocols import grouping
from ascend_softsync.sync.protocols.grouping import Protocol, WaitSide
from ascend_softsync.sync.waits.detect import may_have_waits, suspects

_log = logging.getLogger(__name__)


class Analysis(Context):
    """Keeps what it has derived until `forget` says otherwise. Make a new one to drop it all."""

    def protocols(self, path: str) -> list[Protocol]:
        """The protocols with a set or a wait in the file."""
        waits = [side for seed in self.program.seeds(path) for side in _waits_of(self, seed).sides]
        return [
            protocol
            for protocol in grouping.group(self, _reaching(waits, path))
            if any(side.site.function.path == path for side in protocol.sides)
        ]

    def device_polls(self, path: str) -> list[tuple[Protocol, devices.Evidence]]:
        """The file's waits for a NIC or the host, each as a protocol with nothing to report."""
        polls = _waits_of(self, path).device_polls if path in self.program.seeds(path) else []
        return [(replace(grouping.group(self, [side])[0], records=()), why) for side, why in polls]

    def has_waits(self, path: str) -> bool:
        """Whether the file may have a wait, or a function that cannot be judged. It is cheap."""
        try:
            return _may_have_waits(self, path)
        except Exception:  # `failures` says what went wrong, and where
            return True

    def failures(self, path: str) -> list[tuple[ir.Function, str]]:
        """The functions of the file in which the analysis itself went wrong, and how."""
        return _waits_of(self, path).failures if path in self.program.seeds(path) else []

    def touched(self, path: str) -> list[str]:
        """The files that hold a side or a bug of this file's waits."""
        sides = {other for side in _waits_of(self, path).sides for other in _paths(side)}
        return sorted(sides | {bug.site.function.path for bug in _bugs_from(self, path)})

    def bugs(self, path: str) -> list[Bug]:
        """The broken syncs that show in the file."""
        found = (bug for seed in self.program.seeds(path) for bug in _bugs_from(self, seed))
        return distinct(bug for bug in found if bug.site.function.path == path)

    def overviews(self, path: str) -> list[Overview]:
        return [explanation.overview(protocol) for protocol in self.protocols(path)]


def _paths(side: WaitSide) -> set[str]:
    return {side.site.function.path, *(pair.site.function.path for pair in side.pairing.pairs)}


def _reaching(waits: list[WaitSide], path: str) -> list[WaitSide]:
    """The waits that have a side in the file, and those that share a set with them."""
    found = [wait for wait in waits if path in _paths(wait)]
    by_set: dict[ir.Node, list[WaitSide]] = {}
    for wait in waits:
        for pair in wait.pairing.pairs:
            by_set.setdefault(pair.site.node, []).append(wait)
    seen = set(found)
    for wait in found:
        sharing = (w for pair in wait.pairing.pairs for w in by_set.pop(pair.site.node, ()))
        found += (joined := [other for other in dict.fromkeys(sharing) if other not in seen])
        seen.update(joined)
    return found


@memoised
def _bugs_from(context: Context, path: str) -> list[Bug]:
    sides = _waits_of(context, path).sides
    return [*bugs_of(context, sides), *skipped_around(context, (s.site.function for s in sides))]


@memoised
def _may_have_waits(context: Context, path: str) -> bool:
    return any(may_have_waits(context, f) for f in suspects(context, path))


@dataclass(slots=True)
class _Waits:
    sides: list[WaitSide] = field(default_factory=list)
    device_polls: list[tuple[WaitSide, devices.Evidence]] = field(default_factory=list)
    failures: list[tuple[ir.Function, str]] = field(default_factory=list)


@memoised
def _waits_of(context: Context, path: str) -> _Waits:
    found = _Waits()
    for function in suspects(context, path):
        try:
            for side in grouping.wait_sides(context, function):
                if evidence := devices.evidence(context, side):
                    found.device_polls.append((side, evidence))
                else:
                    found.sides.append(side)
        except Exception as error:  # one function must not take the others with it
            _log.exception("the analysis of %s in %s failed", function.name, path)
            found.failures.append((function, f"{type(error).__name__}: {error}"))
    return found
