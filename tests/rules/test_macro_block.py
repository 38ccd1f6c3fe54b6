"""The faults of `macro-block` that keep a file from compiling, and their repairs."""

import pytest

from tests.harness import host
from tests.rules.kernels import Kernel

CLEAR = """\
__aicore__ inline void Clear(__gm__ int32_t *flag)
{
    MSTX_SOFT_SYNC_FUSE_SCOPE_START();
    *flag = 0;
    MSTX_SOFT_SYNC_FUSE_SCOPE_END();
}
"""
HEADER = '#include "sanitizer_report.h"\n'
GUARD = "#ifdef __MSTX_DFX_REPORT__\n"
DEFINED = """\
#define MSTX_SOFT_SYNC_FUSE_SCOPE_START() Sanitizer::SanitizerFuseScopeStart()
#define MSTX_SOFT_SYNC_FUSE_SCOPE_END() Sanitizer::SanitizerFuseScopeEnd()
"""
EMPTY = """\
#else
#define MSTX_SOFT_SYNC_FUSE_SCOPE_START()
#define MSTX_SOFT_SYNC_FUSE_SCOPE_END()
#endif
"""
BLOCK = GUARD + HEADER + DEFINED + EMPTY


@pytest.mark.parametrize(
    ("block", "text", "count"),
    [
        ("", "is not defined", 2),
        (GUARD + HEADER + DEFINED + "#endif\n", "only for the sanitizer build", 2),
        (HEADER + GUARD + DEFINED + EMPTY, "is included outside", 1),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_one_fix_mends_both_builds(tmp_path, block, text, count, ending):
    kernel = Kernel(tmp_path, (block + CLEAR).replace("\n", ending), includes="")
    assert [text in d.message.render() for d in kernel.diagnostics()] == [True] * count
    assert kernel.fix("macro-block").safety == "safe"
    assert kernel.rules() == []
    assert kernel.text.count("\n") == kernel.text.count(ending)
    (fixed := tmp_path / "fixed.cpp").write_bytes(kernel.text.encode())
    host.compile_only(fixed)
    host.compile_only(fixed, host.SANITIZER)


def test_guarding_the_include_needs_review_if_code_names_the_sanitizer(tmp_path):
    text = "__aicore__ void F() { Sanitizer::MstxSignalSet record{}; }\n"
    assert Kernel(tmp_path, text, includes=HEADER).fix("macro-block").safety == "review"


def test_an_include_guard_is_no_guard(tmp_path):
    text = f"#ifndef K_H\n#define K_H\n{HEADER}__aicore__ void F() {{}}\n#endif\n"
    assert Kernel(tmp_path, text, includes="").rules() == ["macro-block"]


def test_a_header_may_be_guarded_by_whoever_includes_it(tmp_path):
    others = {"reports.h": HEADER + DEFINED}
    includes = GUARD + '#include "reports.h"\n' + EMPTY
    kernel = Kernel(tmp_path, CLEAR, includes=includes, others=others)
    assert kernel.rules() + kernel.rules("reports.h") == []


def test_a_header_may_lean_on_its_includer_for_the_macros(tmp_path):
    kernel = Kernel(tmp_path, '#include "clear.h"\n', includes=BLOCK, others={"clear.h": CLEAR})
    assert kernel.rules("clear.h") == []
