"""The tests that spare a loop its evaluation never reject a wait."""

import pytest

from ascend_softsync.dataflow.loops import LoopFacts
from ascend_softsync.semantic import prefilter
from tests.analysis.kernels import MARKED, SINGLE_FILES, check
from tests.analysis.test_hidden_waits import KERNEL, WAITS

TEXTS = {path.stem: path.read_text(errors="replace") for path in (*SINGLE_FILES, *MARKED)}
TEXTS |= {name: KERNEL.format(top=top, body=body) for name, (top, body) in WAITS.items()}


@pytest.mark.parametrize("name", TEXTS)
def test_the_findings_are_the_same_without_the_prefilter(name, tmp_path, monkeypatch):
    def findings():
        return [(d.rule, d.span, d.scope) for d in check(tmp_path, TEXTS[name]).diagnostics]

    filtered = findings()
    for test in ("is_device_code", "may_loop", "may_matter_otherwise"):
        monkeypatch.setattr(prefilter, test, lambda *_: True)
    monkeypatch.setattr(LoopFacts, "_may_poll", lambda _: True)
    assert findings() == filtered


@pytest.mark.parametrize(
    "code",
    [
        "for (int i = 0; i < n; ++i) { out[i] = 1; /* break */ }",
        'for (uint32_t i{0}; i != Count(); i += step) Log("while (1)");',
        "for (int i = 1; i + STEP <= (tail ? n : n - 1); i *= 2) Work(i);",
        "for (int i = 0; i < n; i = i + static_cast<int>(blockDim.x) * this->rows) Work(i);",
        "for (int i = GetBlockIdx(), k = 0; i < n; ++k, i += AscendC::GetBlockNum()) Work(i);",
        "#define ONCE(x) do { x; \\\n} while ( 0 )\n// Go on\n// while (ready)",
        "for (auto &tile : tiles) { tile.Clear(); } return;",
        "do { Work(); } while (0);",
    ],
)
def test_a_loop_that_only_counts_is_not_parsed(code):
    assert not prefilter.may_loop(code.encode())
