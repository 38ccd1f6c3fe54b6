"""Whatever is done to the lines of a fixture, no rule fails and a fresh analysis agrees."""

import random
import re

import pytest

from tests.fixes.memory import apply
from tests.rules.kernels import Kernel
from tests.verifier import FIXTURES

EDITS = 6
KERNELS = sorted(p for p in FIXTURES.glob("rules/*.cpp") if not p.name.startswith("macro_block"))
_STATEMENT = re.compile(r" +[^/{}]*;$")


def mutated(lines, chance):
    """Drops, doubles or swaps statements."""
    one, other = chance.sample([i for i, line in enumerate(lines) if _STATEMENT.match(line)], 2)
    lines = list(lines)
    lines[one], lines[other] = chance.choice(
        [("", lines[other]), (lines[other], lines[other]), (lines[other], lines[one])]
    )
    return lines


def summary(kernel):
    diagnostics = kernel.diagnostics()
    for fix in (fix for diagnostic in diagnostics for fix in diagnostic.fixes):
        assert apply(fix.edits, kernel.workspace.text)
    texts = [(d.message.render("en"), d.message.render("zh")) for d in diagnostics]
    return [(d.rule, d.span.start, [fix.title for fix in d.fixes]) for d in diagnostics], texts


@pytest.mark.parametrize("path", KERNELS, ids=lambda path: path.stem)
def test_edits(path, tmp_path):
    chance, lines = random.Random(path.name), path.read_text(encoding="utf-8").split("\n")
    typed = Kernel(tmp_path, "\n".join(lines), includes="")
    for _ in range(EDITS):
        lines = mutated(lines, chance)
        typed.workspace.change(typed.path, "\n".join(lines).encode())
        found = summary(typed)
    assert found == summary(Kernel(tmp_path, "\n".join(lines), includes=""))
