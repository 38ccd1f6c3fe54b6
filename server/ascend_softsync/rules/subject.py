"""The file that the rules look at, with what several of them need."""

from collections.abc import Iterator
from functools import cached_property

from ascend_softsync import ir
from ascend_softsync.analysis import triggers
from ascend_softsync.analysis.protocols import Protocol
from ascend_softsync.analysis.session import Analysis
from ascend_softsync.analysis.symbols import qualified
from ascend_softsync.diagnostics.model import Fix, Skipped
from ascend_softsync.fixes import offers
from ascend_softsync.messages import message
from ascend_softsync.rules.reported import Reported
from ascend_softsync.source.location import Span


class Subject:
    def __init__(self, analysis: Analysis, path: str, wants_fixes: bool) -> None:
        self.analysis, self.path = analysis, path
        self.wants_fixes = wants_fixes  # false on a keystroke, where only squiggles are needed
        self.text = analysis.program.text(path)
        self._fixes: dict[Protocol, tuple[Fix, ...]] = {}

    @property
    def functions(self) -> list[ir.Function]:
        return self.analysis.program.outline(self.path).functions

    @cached_property
    def protocols(self) -> list[Protocol]:
        return self.analysis.protocols(self.path)

    @cached_property
    def reported(self) -> Reported:
        return Reported(self.analysis, self.path, self.protocols)

    def fixes(self, protocol: Protocol) -> tuple[Fix, ...]:
        if not self.wants_fixes:
            return ()
        if protocol not in self._fixes:
            self._fixes[protocol] = tuple(offers.for_protocol(self.analysis, protocol))
        return self._fixes[protocol]

    def unanalysed(self) -> Iterator[Skipped]:
        """The parts of the file in which a wait could hide."""
        path = self.path
        for function, error in self.analysis.failures(path):
            reason = message("sync.failed", function=qualified(function), error=error)
            yield Skipped(path, reason, Span(path, function.start, function.start))
        for function in self.functions:
            if self.analysis.may_loop(function):
                body, name = function.body, qualified(function)
                if body.refused:
                    reason = message(f"sync.refused-{body.refused}", function=name)
                    yield Skipped(path, reason, Span(path, function.start, function.start))
                elif body.damage:
                    reason = message("sync.damaged", function=name)
                    yield Skipped(path, reason, function.span(body.damage[0]))
        for start, end in self.analysis.program.outline(path).damage:
            if triggers.may_loop_on_memory(self.text.data[start:end]):
                yield Skipped(path, message("sync.unparsed"), Span(path, start, end))
