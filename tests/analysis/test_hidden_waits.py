"""A wait is found however it is spelled, and a loop that cannot be judged says so."""

import pytest

from tests.analysis.kernels import check, opened

KERNEL = """\
{top}
__global__ __aicore__ void kernel(__gm__ int32_t *flag, GM_ADDR work, int32_t n)
{{
    GlobalTensor<int32_t> gm;
    gm.SetGlobalBuffer(flag);
    TBuf<> buffer;
    LocalTensor<int32_t> ub = buffer.Get<int32_t>();
    {body}
}}
"""
READ = "ReadGmByPassDCache(flag)"
FILLER = "".join(f"    int32_t filler{n} = {n} * 2 + 1;\n" for n in range(150))
POLICIES = """
struct Direct { static __aicore__ int Load(__gm__ int *p) { return ReadGmByPassDCache(p); } };
struct Never { static __aicore__ int Load(__gm__ int *p) { return 1; } };
template <class Policy> struct Gate {
    __aicore__ void Pass(__gm__ int *p) { while (Policy::Load(p) != 1) {} }
};
template <class Policy> struct Door {
    Policy policy;
    __aicore__ void Pass(__gm__ int *p) { while (policy.Load(p) != 1) {} }
};
template <class Pointer> struct Holder {
    Pointer word;
    __aicore__ void Pass() { while (*word != 1) {} }
};
"""
WAITS = {
    "comment": ("", f"for (int i = 0; i < 99; ++i) {{ /* try [i] */ if ({READ}) break; }}"),
    "local log": (
        "",
        f"int log[9]; for (int i = 0; i < 9; ++i) {{ log[i] = 1; if ({READ}) break; }}",
    ),
    "bound lowered": ("", f"for (int i = 0; i < n; ++i) {{ if ({READ}) n = 0; }}"),
    "read in the step": ("", f"for (int i = 0; i < 1; i += {READ}) {{}}"),
    "helper in the step": (
        "struct Gate { __gm__ int *p; __aicore__ int Got() { return ReadGmByPassDCache(p); }\n"
        "__aicore__ void Pass() { for (int i = 0; i < 1; i += Got()) {} } };",
        "",
    ),
    "test in the step": (
        "__aicore__ void Peek(__gm__ int *p, int &seen) { seen = ReadGmByPassDCache(p); }",
        "int seen = 0; for (int i = 0; i < n; i += (seen == 1)) { Peek(flag + i, seen); }",
    ),
    "step from an out-parameter": (
        "__aicore__ void Peek(__gm__ int *p, int &got) { got = ReadGmByPassDCache(p); }",
        "int got = 0; for (int i = 0; i < 1; i += got) { Peek(flag, got); }",
    ),
    "step gathered": ("", f"int got = 0; for (int i = 0; i < n; i += got) {{ got |= {READ}; }}"),
    "counter's name ends in the bound's": ("", f"for (int spin = 0; n > {READ}; spin++) {{}}"),
    "steps back": (
        "",
        "for (int i = 0; i < n; ++i) { if (!ReadGmByPassDCache(flag + i)) i -= 1; }",
    ),
    "stride": ("", f"int got = 0; for (int i = 0; i < n; i += got) {{ got = {READ} - i; }}"),
    "toggle": ("", "int i = 0; while (!ReadGmByPassDCache(flag + i * 16)) { i ^= 1; }"),
    "bounded and cached": ("", "for (int i = 0; i < 99; ++i) { if (*flag == 1) break; }"),
    "large helper": (
        f"__aicore__ void Fetch(LocalTensor<int> ub, GlobalTensor<int> gm) {{\n{FILLER}"
        "DataCopy(ub, gm, 8); }",
        "do { Fetch(ub, gm); } while (ub.GetValue(0) != 1);",
    ),
    "large back-off": (
        f"__aicore__ void Pause() {{\n{FILLER}}}",
        f"while ({READ} != 1) {{ Pause(); }}",
    ),
    "library class in the project": (
        "template <class T> class GlobalTensor { public: T *p; T GetValue(int i); };",
        "do { DataCopy(ub, gm, 8); } while (ub.GetValue(0) != 1);",
    ),
    "one offset": (
        "",
        "LocalTensor<int> in, out; Place(in, 256); Place(out, 256);"
        "do { DataCopy(in, gm, 8); } while (out.GetValue(0) != 1);",
    ),
    "buffer under two names": (
        "__aicore__ void Await(LocalTensor<int> ub, __ubuf__ int *raw, GlobalTensor<int> gm) "
        "{ do { DataCopy(ub, gm, 8); } while (*raw != 1); }",
        "",
    ),
    "subscript operator": (
        "struct Words { __gm__ int *p; "
        "__aicore__ int operator[](int i) { return ReadGmByPassDCache(p + i); } };",
        "Words words{flag}; while (words[0] != 1) {}",
    ),
    "refreshing macro": (
        f"#define refresh seen = {READ}",
        "int seen = 0; while (!seen) { refresh; }",
    ),
    "wrapped loop macro": (
        "#define SPIN(c) do { while (!(c)) { } } while (0)",
        f"SPIN({READ} == 1);",
    ),
    "macro in a macro": (
        "#define FOREVER for (;;)\n#define SPIN(c) FOREVER { if (c) break; }",
        f"SPIN({READ} == 1);",
    ),
    "tail macro": ("#define UNTIL(c) while (!(c))", f"do {{ }} UNTIL({READ} == 1);"),
    "returning macro": (
        "#define LEAVE_IF(c) do { if (c) { return; } } while (0)",
        f"for (int i = 0; i < 9; ++i) {{ LEAVE_IF({READ} == 1); }}",
    ),
    "short qualifier": (
        "#define GM __gm__",
        "GM volatile int32_t *p = (GM volatile int32_t *)work; while (*p != 1) {}",
    ),
    "one policy": (POLICIES, "Gate<Direct> gate; gate.Pass(flag);"),
    "two policies": (POLICIES, "Gate<Never> a; Gate<Direct> b; a.Pass(flag); b.Pass(flag);"),
    "policy member": (POLICIES, "Door<Direct> door; door.Pass(flag);"),
    "pointer argument": (POLICIES, "Holder<volatile __gm__ int *> h{flag}; h.Pass();"),
    "constant argument": (
        "template <bool real> __aicore__ int Peek(__gm__ int *flag) "
        f"{{ if constexpr (real) return {READ}; else return 1; }}",
        "while (Peek<true>(flag) != 1) {} while (Peek<false>(flag) != 1) {}",
    ),
    "ring with a sweep": (
        "",
        "int done = 0, next = 0; while (done < n) { for (int k = 0; k < n; ++k) { int at = next;"
        "next = next + 1 == n ? 0 : next + 1; if (ReadGmByPassDCache(flag + at)) ++done; } }",
    ),
}


def rules_of(findings):
    return [found.rule for found in findings.diagnostics]


@pytest.mark.parametrize("name", WAITS)
def test_the_wait_is_found_once(tmp_path, name):
    top, body = WAITS[name]
    rules = rules_of(check(tmp_path, KERNEL.format(top=top, body=body)))
    assert rules.count("unreported-wait") == 1


@pytest.mark.parametrize(
    ("top", "body", "cause"),
    [
        ("", "while (!Ready(flag)) {}", "no-body"),
        ("", "int v = 0; while (v != 1) { Fetch(&v, flag); }", "no-body"),
        ("", "for (int i = 0; i < 99; ++i) { if (vendor::test(gm)) break; }", "no-body"),
        ('#include "comm.h"', "Channel channel; while (!channel.Done()) {}", "no-header"),
        ("", f"again: if ({READ} != 1) goto again;", "goto"),
        (
            f"__aicore__ int Peek(__gm__ int *flag) {{\n{FILLER * 12} return {READ}; }}",
            "while (Peek(flag) != 1) {}",
            "limit",
        ),
        ("", "for (int i = 0; i < n; ++i) { if (Check(flag + i)) break; }", None),
        ("", "int at = 0; while (Check(flag, at)) { at += 8; }", None),
        ('#include "lib/matmul_intf.h"', "Matmul mm; while (mm.Iterate()) {}", None),
        ('#include "comm.h"', "Matmul mm; while (mm.Iterate()) { mm.GetTensorC(gm); }", None),
        ("", "while (!Ready(flag)) {} // NOLINT(softsync-not-analysed)", None),
    ],
)
def test_a_loop_that_cannot_be_judged_says_why(tmp_path, top, body, cause):
    found = check(tmp_path, KERNEL.format(top=top, body=body)).diagnostics
    assert [d.message.key for d in found] == ([f"unanalysed.{cause}"] if cause else [])


@pytest.mark.parametrize(
    ("header", "source", "holder"),
    [
        ("#define FOREVER for (;;)", f"FOREVER {{ if ({READ}) break; }}", "kernel.cpp"),
        ("#define SPIN(c) while (!(c))", f"SPIN({READ});", "kernel.cpp"),
        (
            "#define BREAK_IF(c) \\\r\n  if (c) /* done */ break",
            f"for (int i = 0; i < 9; ++i) {{ BREAK_IF({READ}); }}",
            "kernel.cpp",
        ),
        ("template <class P> void Spin(P p) { while (*p != 1) {} }", "Spin(flag);", "part.h"),
        ("inline void Gate::Pass() { while (*word != 1) {} }", "", "part.h"),
    ],
)
def test_a_header_holds_a_part(tmp_path, header, source, holder):
    (tmp_path / "part.h").write_text(header)
    top = 'struct Gate { volatile __gm__ int *word; void Pass(); };\n#include "part.h"'
    workspace, path = opened(tmp_path, KERNEL.format(top=top, body=source))
    found = workspace.check(path.replace("kernel.cpp", holder))
    assert rules_of(found).count("unreported-wait") == 1


def test_an_edit_to_a_headers_macro_reaches_its_user(tmp_path):
    (tmp_path / "part.h").write_text("#define SPIN(c) (void)(c)")
    text = KERNEL.format(top='#include "part.h"', body=f"SPIN({READ}); while (n) --n;")
    workspace, path = opened(tmp_path, text)
    header = path.replace("kernel.cpp", "part.h")
    assert rules_of(workspace.check(path)) == []
    workspace.open(header, b"#define SPIN(c) while (!(c))")
    assert rules_of(workspace.check(path)) == ["unreported-wait"]


def test_names_may_be_chinese(tmp_path):
    text = """
    struct 通道 {
        __gm__ int *标志;
        __aicore__ void 发送(int 内容) { WriteGmByPassDCache(标志, 内容); }
        __aicore__ void 等待(int 内容) { while (ReadGmByPassDCache(标志) != 内容) {} }
    };
    """
    found = [d for d in check(tmp_path, text).diagnostics if d.rule.startswith("unreported")]
    assert [d.function for d in found] == ["通道::发送", "通道::等待"]
    assert all("`标志`" in d.message.render() for d in found)
