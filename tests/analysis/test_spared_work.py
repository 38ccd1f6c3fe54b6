"""What cannot matter to a wait is neither evaluated nor parsed."""

import pytest

from ascend_softsync.alias.call_graph import calls_to, naming_member
from ascend_softsync.dataflow.interpreter import Interpreter
from ascend_softsync.sync.waits.detect import suspects
from tests.analysis.kernels import check, opened

CLASSES = """
struct Base { __aicore__ inline void Init(GM_ADDR a) {} };
struct Ring : Base {
    __aicore__ inline Ring(GM_ADDR a) {}
    __aicore__ inline void Init(GM_ADDR a) {}
};
struct Other { __aicore__ inline void Init(GM_ADDR a) {} };
"""


@pytest.fixture
def evaluated(monkeypatch):
    """The names of the functions whose flows were computed."""
    names, start = [], Interpreter.__init__

    def noting(machine, context, function):
        names.append(function.name)
        start(machine, context, function)

    monkeypatch.setattr(Interpreter, "__init__", noting)
    return names


@pytest.mark.parametrize(
    ("callee", "caller", "calls"),
    [
        ("Init", "(GM_ADDR a) { Other one; one.Init(a); }", False),
        ("Init", "(GM_ADDR a) { Ring one(a); one.Init(a); }", True),
        ("Init", "(GM_ADDR a) { Other one; { Ring one(a); one.Init(a); } }", True),
        ("Init", "(GM_ADDR a) { Ring one(a); Base &same = one; same.Init(a); }", True),
        ("Init", "(GM_ADDR a) { Ring one(a); Base *same = &one; same->Init(a); }", True),
        ("Init", "() { { using T = Ring; T t(0); t.Init(0); } { using T = Other; } }", True),
        ("Ring", "(GM_ADDR a) { Ring one(a); }", True),
    ],
)
def test_only_a_function_that_may_call_a_method_is_evaluated_as_its_caller(
    callee, caller, calls, evaluated, tmp_path
):
    workspace, path = opened(tmp_path, f"{CLASSES}__aicore__ inline void Run{caller}")
    analysis = workspace.analysis(path)
    (method,) = [f for f in analysis.outline(path).names.owned["Ring"] if f.name == callee]
    callers = [call.flow.function.name for call in calls_to(analysis, method).calls]
    assert callers == evaluated == ["Run"] * calls


def test_a_local_of_a_members_name_does_not_make_its_function_a_user(tmp_path):
    workspace, path = opened(
        tmp_path,
        """struct Queue { GM_ADDR base; __aicore__ void Clear() { *base = 0; } };
        template <class T> __aicore__ void Push(T &queue) { *queue . base = 1; }
        template <class T> __aicore__ T Power(T base) { return base * base; }""",
    )
    analysis = workspace.analysis(path)
    users = naming_member(analysis, analysis.symbols.class_named(path, "Queue"), "base")
    assert [function.name for function in users] == ["Clear", "Push"]


@pytest.mark.parametrize(("given", "count"), [("const std::vector<T> &all", 0), ("T *all", 1)])
def test_a_template_that_takes_a_standard_container_is_the_hosts(given, count, tmp_path):
    code = f"template <class T> void Until({given}) {{ while (all[0] != 1) {{ std::cout << 1; }} }}"
    workspace, path = opened(tmp_path, code, "compare.h")
    assert len(suspects(workspace.analysis(path), path)) == count


@pytest.mark.parametrize("entry", ["", "__global__ __aicore__ void other() {}"])
def test_a_flush_in_a_file_that_is_compiled_apart_counts(entry, tmp_path):
    (tmp_path / "cache.h").write_text("struct Cache { __aicore__ void Refresh(GM_ADDR p); };")
    (tmp_path / "cache.cpp").write_text(
        f'#include "cache.h"\n__aicore__ void Cache::Refresh(GM_ADDR p) {{ dcci(p, 0); }}\n{entry}'
    )
    code = """#include "cache.h"
    __aicore__ void Wait(Cache &cache, GM_ADDR flag) {
        for (int at = 0; at < 8;) { cache.Refresh(flag + at); if (flag[at] == 1) at += 1; }
    }"""
    assert [found.rule for found in check(tmp_path, code).diagnostics] == ["unreported-wait"]
