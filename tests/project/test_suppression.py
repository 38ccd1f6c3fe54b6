import re

import pytest

from ascend_softsync.diagnostics import suppression
from ascend_softsync.diagnostics.model import Diagnostic
from ascend_softsync.messages import message
from ascend_softsync.source.location import Span
from ascend_softsync.source.text import SourceText

UNUSED = "unused-suppression"
KNOWN = frozenset({"unreported-wait", "unreported-set", UNUSED})


def findings(source, enabled=KNOWN):
    """Each `while` is a wait."""
    text = SourceText(source.encode())
    waits = [
        Diagnostic("unreported-wait", message("cli.clean"), Span("k.h", *match.span()))
        for match in re.finditer(b"while", text.data)
    ]
    return suppression.apply("k.h", text, waits, enabled, KNOWN)


@pytest.mark.parametrize(
    "source",
    [
        "while (x) {} // NOLINT(softsync-unreported-wait)",
        "/* NOLINT(softsync-unreported-wait) */ while (x) {}",
        "// 原因 NOLINTNEXTLINE(bugprone-x, softsync-unreported-wait): why\r\nwhile (x) {}",
        "while (x) {} // NOLINT(softsync-*)",
        "// NOLINTBEGIN(softsync-unreported-*)\nwhile\nwhile\n// NOLINTEND(softsync-unreported-*)",
        "x; // NOLINT(softsync-unreported-set, softsync-unused-suppression)",
    ],
)
def test_suppressed(source):
    assert findings(source) == []


@pytest.mark.parametrize(
    "source",
    [
        "while (x) {} // NOLINT",
        "while (x) {} // NOLINT(*)",
        "while (x) {} // NOLINT(unreported-wait, my-softsync-unreported-wait)",
        'while (x) { s = "// NOLINT(softsync-unreported-wait)"; }',
    ],
)
def test_not_ours(source):
    assert [diagnostic.rule for diagnostic in findings(source)] == ["unreported-wait"]


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("// NOLINTNEXTLINE(softsync-unreported-wait)\n\nwhile", "suppresses nothing here"),
        ("while // NOLINT(softsync-unreported-set)", "suppresses nothing here"),
        ("while\n// NOLINT(softsync-*)", "suppresses nothing here"),
        ("while // NOLINT(softsync-unreported-wiat)", "nearest is `softsync-unreported-wait`"),
        ("// NOLINTBEGIN(softsync-unreported-wait)\nwhile", "must both name it"),
    ],
)
def test_unused(source, said):
    wait, unused = findings(source)
    assert (wait.rule, unused.rule) == ("unreported-wait", UNUSED)
    assert said in unused.message.render()
    assert source[unused.span.start : unused.span.end] == re.search(r"\((.*)\)", source)[1]


def test_a_rule_that_did_not_run_is_not_judged():
    source = "x; // NOLINT(softsync-unreported-set)"
    assert findings(source, KNOWN - {"unreported-set"}) == []
    assert findings(source, KNOWN - {UNUSED}) == []


@pytest.mark.parametrize(
    "marked",
    [
        "a;\r\n«\t// NOLINTNEXTLINE(@)\r\n»\twhile (x) {}",
        "«// NOLINTNEXTLINE(@)\n»while (x) {}",
        "// NOLINTNEXTLINE(other«, @»)\nwhile (x) {}",
        "while (x) {} // NOLINT(other«, @»)",
        "// NOLINTNEXTLINE\n«/* NOLINT(@) */ »while (x) {}",
        "#define POLL \\\n  «/* NOLINT(@) */ »while (x) {} \\\n  f();",
        "/* a\n b */ «/* NOLINT(@) */ »while (x) {}",
        "x; // NOLINT(softsync-unreported-set«, softsync-unused-suppression»)",
        "«// NOLINTNEXTLINE(softsync-unused-suppression)\n»// NOLINTNEXTLINE(softsync-x)\n",
    ],
)
def test_the_edit_suppresses(marked):
    marked = marked.replace("@", "softsync-unreported-wait")
    before, after = re.sub("«[^»]*»", "", marked), re.sub("[«»]", "", marked)
    [diagnostic] = findings(before)
    edit = suppression.suppress_edit(SourceText(before.encode()), diagnostic)
    assert before[: edit.span.start] + edit.text + before[edit.span.end :] == after
    assert findings(after) == []
