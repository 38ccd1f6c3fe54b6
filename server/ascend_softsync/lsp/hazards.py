"""The hazards of a racecheck log as diagnostics. They follow their lines through later edits."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from lsprotocol import types

from ascend_softsync.lsp import diagnostics
from ascend_softsync.lsp.logs import Mark
from ascend_softsync.lsp.session import Session
from ascend_softsync.source.differences import changes, moved
from ascend_softsync.source.location import Span

SOURCE = "racecheck"


@dataclass(slots=True)
class _Tracked:
    data: bytes  # the text when it was last looked at
    offsets: dict[int, int]  # from the text at loading into `data`


class Hazards:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._marks: dict[str, list[Mark]] = {}
        self._tracked: dict[str, _Tracked] = {}

    def replace(self, marks: Iterable[Mark], texts: Mapping[str, bytes]) -> set[str]:
        """The marks' spans lie in `texts`. Returns the files whose diagnostics change."""
        before = set(self._marks)
        self._marks = {}
        self._tracked = {path: _Tracked(data, {}) for path, data in texts.items()}
        for mark in marks:
            self._marks.setdefault(mark.span.path, []).append(mark)
            for span in mark.spans:
                self._tracked[span.path].offsets |= {span.start: span.start, span.end: span.end}
        return before | set(self._marks)

    def diagnostics(self, path: str) -> list[types.Diagnostic]:
        if path not in self._marks or not self._session.text(path).data:  # deleted
            return []
        return [self._diagnostic(mark) for mark in self._marks[path]]

    def mentions(self, path: str) -> set[str]:
        return {span.path for mark in self._marks.get(path, ()) for span in mark.spans}

    def syncs_behind(self, lines: Span) -> Iterator[tuple[Span, types.Diagnostic]]:
        """The sides of the protocols that explain the hazards on these lines."""
        for mark in self._marks.get(lines.path, ()):
            if mark.sync and lines.holds(self._now(mark.span).start):
                shown = self._diagnostic(mark)
                yield from ((self._now(side), shown) for side in mark.sync)

    def _diagnostic(self, mark: Mark) -> types.Diagnostic:
        span, notes = self._now(mark.span), [(self._now(at), note) for at, note in mark.notes]
        return diagnostics.compose(
            self._session, span, mark.code, mark.severity, mark.text, notes, SOURCE
        )

    def _now(self, span: Span) -> Span:
        tracked, data = self._tracked[span.path], self._session.text(span.path).data
        if data != tracked.data:
            made = changes(tracked.data, data)
            tracked.offsets = {old: moved(last, made) for old, last in tracked.offsets.items()}
        tracked.data = data
        return Span(span.path, tracked.offsets[span.start], tracked.offsets[span.end])
