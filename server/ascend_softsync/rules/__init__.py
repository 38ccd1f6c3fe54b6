"""The rules: one module each, named after it, with a `check(subject)` that yields diagnostics."""

import logging
from importlib import import_module
from pathlib import Path

from ascend_softsync.analysis.session import Analysis
from ascend_softsync.diagnostics.engine import Engine
from ascend_softsync.diagnostics.model import Findings, Skipped
from ascend_softsync.messages import Language, message
from ascend_softsync.rules.subject import Subject
from ascend_softsync.settings import Severity

_log = logging.getLogger(__name__)

_SEVERITIES: dict[str, Severity] = {
    "unreported-wait": "warning",
    "unreported-set": "warning",
    "unpaired-flag-write": "hint",
    "unfilled-placeholder": "error",
    "unbalanced-fuse-scope": "error",
    "report-in-fuse-scope": "error",
    "split-sync-pair": "error",
    "unmatched-report": "error",
    "report-mismatch": "error",
    "wrong-record": "warning",
    "missing-fuse-scope": "warning",
    "overwide-fuse-scope": "warning",
    "missing-drain": "warning",
    "unreported-library-sync": "warning",
    "macro-block": "warning",
    "unused-suppression": "hint",
}
NAMES = tuple(_SEVERITIES)

# The engine itself finds unused suppressions.
_CHECKS = {
    name: import_module(f"{__name__}.{name.replace('-', '_')}").check
    for name in NAMES
    if name != "unused-suppression"
}


def check_file(analysis: Analysis, path: str, *, fixes: bool) -> Findings:
    """Never raises: what could not be analysed comes back as skipped."""
    program = analysis.program
    text = program.text(path)
    engine = Engine(path, text, program.settings, _SEVERITIES)
    subject = Subject(analysis, path, fixes)
    for name, check in _CHECKS.items():
        if name in engine.enabled:
            try:
                for diagnostic in check(subject):
                    engine.emit(diagnostic)
            except Exception as error:  # one rule must not take the others with it
                _log.exception("the rule %s failed in %s", name, path)
                reason = message(
                    "sync.rule-failed", rule=name, error=f"{type(error).__name__}: {error}"
                )
                engine.skip(Skipped(path, reason))
    if program.may_matter(path):
        for skipped in subject.unanalysed():
            engine.skip(skipped)
    return engine.findings()


def default_severity(name: str) -> Severity:
    return _SEVERITIES[name]


def page(name: str, language: Language) -> Path:
    """The rule's Markdown page in the installed package."""
    return Path(__file__).parent / "pages" / language / f"{name}.md"


def explanation(name: str, language: Language) -> str:
    return page(name, language).read_text(encoding="utf-8")
