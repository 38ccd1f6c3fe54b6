"""The one place that rules emit to: it applies severity and suppression, and orders the result."""

from dataclasses import replace

from ascend_softsync.diagnostics import suppression
from ascend_softsync.diagnostics.model import Diagnostic, Findings, Skipped
from ascend_softsync.settings import Settings, Severity
from ascend_softsync.source.text import SourceText


class Engine:
    """Collects the findings of one file."""

    def __init__(
        self, path: str, text: SourceText, settings: Settings, defaults: dict[str, Severity]
    ) -> None:
        self._path, self._text, self._settings, self._defaults = path, text, settings, defaults
        selected = defaults if settings.select is None else settings.select
        self.enabled = frozenset(selected) - frozenset(settings.ignore)
        self._diagnostics: dict[tuple[object, ...], Diagnostic] = {}
        self._skipped: dict[Skipped, None] = {}

    def emit(self, diagnostic: Diagnostic) -> None:
        span = diagnostic.span
        if span.path == self._path:
            self._diagnostics.setdefault((span, diagnostic.rule, diagnostic.message), diagnostic)

    def skip(self, skipped: Skipped) -> None:
        self._skipped[skipped] = None

    def findings(self) -> Findings:
        emitted = list(self._diagnostics.values())
        kept = suppression.apply(
            self._path, self._text, emitted, self.enabled, frozenset(self._defaults)
        )
        ranked = sorted(map(self._with_severity, kept), key=lambda d: (d.span, d.rule))
        return Findings(tuple(ranked), tuple(self._skipped))

    def _with_severity(self, diagnostic: Diagnostic) -> Diagnostic:
        # A rule may lower one finding to a hint, and configuration does not raise that again.
        if diagnostic.severity == "hint" and self._defaults[diagnostic.rule] != "hint":
            return diagnostic
        rule = diagnostic.rule
        return replace(diagnostic, severity=self._settings.severity.get(rule, self._defaults[rule]))
