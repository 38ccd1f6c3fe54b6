"""The number of findings by rule."""

from ascend_softsync.cli.console import Console
from ascend_softsync.cli.formats import json, text
from ascend_softsync.cli.formats.report import Report
from ascend_softsync.diagnostics.model import Diagnostic
from ascend_softsync.messages import message

_COLUMNS = ("count", "rule", "safe", "review")


def write(console: Console, report: Report, output_format: str) -> None:
    by_rule: dict[str, list[Diagnostic]] = {}
    for diagnostic in report.diagnostics:
        by_rule.setdefault(diagnostic.rule, []).append(diagnostic)
    rows = [
        (len(found), rule, _fixable(found, "safe"), _fixable(found, "review"))
        for rule, found in sorted(by_rule.items(), key=lambda item: (-len(item[1]), item[0]))
    ]
    if output_format == "json":
        statistics = [dict(zip(_COLUMNS, row, strict=True)) for row in rows]
        json.write_document(console, report, {"statistics": statistics})
        return
    if rows:
        heading = [console.say(message(f"cli.column_{name}")) for name in _COLUMNS]
        console.table([heading, *(list(map(str, row)) for row in rows)])
    text.write_skipped(console, report)


def _fixable(diagnostics: list[Diagnostic], safety: str) -> int:
    return sum(fix.safety == safety for diagnostic in diagnostics for fix in diagnostic.fixes[:1])
