import pytest

from ascend_softsync.syntax import comments, include_targets, may_define
from tests.syntax.showing import loops, outline, show, show_type

SOURCE = """\
#ifndef K_H
#include "a/b.h" // why
#ifdef X
#  include <c.h>
#else
#define DEV __aicore__ inline
#endif
#define N 32
#define BYTES (N * 4)
#define FLAG_PTR __gm__ int32_t *
#define AT(p, i) (*((p) + (i)))
#define SPIN(p) \\
    do { /* spin */ \\
        while (*(p) == 0) {} \\
    } while (0)
#define GENERATE(NAME, T) \\
    DEV void wait_##NAME##_until(__gm__ T* p) { \\
        while (read_##NAME(p)) {} \\
    }
GENERATE(int32, int32_t)
namespace a::b {
using Flag = __gm__ uint32_t*;
typedef struct { int x, *y; } Pair;
enum class Mode : uint8_t { IDLE, BUSY = 4, DONE, FAR = N, NEXT };
constexpr uint32_t SLOTS = N / 2, TABLE[] = {1, 2};
constexpr auto TRAIT = []() { return 1; }();
template <typename T, int K = (1 > 0)>
class Sync final : public Base<T>, private Other {
public:
    using Tensor = GlobalTensor<T>;
    struct Inner { int depth = 1; } inner_;
    __aicore__ inline Sync() {}
    ~Sync() {}
    DEV void Wait(int slot, bool flush = true);
    template <class U> DEV auto operator()(U u, Shape s = {}) const -> __gm__ U* { return u; }
    bool operator<(const Sync&) const { return false; }
private:
    GlobalTensor<T> flags_, data_;
    static constexpr int STRIDE{8};
};
template <typename T, int K>
DEV void Sync<T, K>::Wait(int slot, bool flush) {}
template <> struct Sync<half, 0> { CATLASS_DEVICE static void Run() {} };
}
extern "C" {
__global__ __launch_bounds__(64) [aicore] void entry(GM_ADDR ws, int (&a)[2]) {}
__simt_vf__ inline void lane() {}
void host(void) {}
}
#endif
"""
OUTLINE = outline(SOURCE)
FUNCTIONS = {function.name: function for function in OUTLINE.functions}


def test_functions():
    assert [(f.owner, f.name, f.origin) for f in OUTLINE.functions] == [
        ("", "AT", "macro"),
        ("", "SPIN", "macro"),
        ("", "wait_*_until", "generated"),
        *(("Sync", name, "code") for name in ("Sync", "~Sync", "operator()", "operator<")),
        *(("Sync", name, "code") for name in ("Wait", "Run")),
        *(("", name, "code") for name in ("entry", "lane", "host")),
    ]
    assert not OUTLINE.damage
    assert not any(function.body.damage for function in OUTLINE.functions)


def test_qualifiers():
    def names(attribute):
        return [f.name for f in OUTLINE.functions if getattr(f, attribute)]

    assert names("kernel") == ["entry"]
    assert names("simt") == ["lane"]
    assert names("device") == ["wait_*_until", "Sync", "operator()", "Wait", "Run", "entry", "lane"]


def test_signatures():
    call, wait, entry = FUNCTIONS["operator()"], FUNCTIONS["Wait"], FUNCTIONS["entry"]
    assert (call.template, show_type(call.result)) == (("U",), "gm U*")
    assert list(map(show, call.parameters)) == ["u: U", "s: Shape = {}"]
    assert (wait.template, show_type(wait.result)) == ((), "void")
    assert list(map(show, wait.parameters)) == ["slot: int", "flush: bool = 1"]
    assert wait.source.startswith(b"template <typename T, int K>")
    assert list(map(show, entry.parameters)) == ["ws: GM_ADDR", "a: int&[]"]
    assert list(map(entry.text, entry.parameters)) == ["ws", "a"]
    assert FUNCTIONS["host"].parameters == ()


def test_classes():
    pair, sync, inner, special = OUTLINE.classes
    assert (pair.name, list(map(show, pair.fields.values()))) == ("Pair", ["x: int", "y: int*"])
    assert (sync.template, list(map(show_type, sync.bases))) == (("T", "K"), ["Base<T>", "Other"])
    assert list(map(show, sync.fields.values())) == [
        "inner_: Inner",
        "flags_: GlobalTensor<T>",
        "data_: GlobalTensor<T>",
        "STRIDE: const int = {8}",
    ]
    assert show_type(sync.aliases["Tensor"]) == "GlobalTensor<T>"
    assert (inner.name, special.name) == ("Inner", "Sync")


def test_constants_and_aliases():
    assert {name: show(v.value) for name, v in OUTLINE.constants.items()} == {
        **{"IDLE": "0", "BUSY": "4", "DONE": "5", "FAR": "N", "NEXT": "(FAR + 1)"},
        **{"SLOTS": "(N / 2)", "TABLE": "{1, 2}", "TRAIT": "Lambda<{return<1>}>()"},
        **{"N": "32", "BYTES": "(N * 4)"},
    }
    aliases = {name: show_type(kind) for name, kind in OUTLINE.aliases.items()}
    assert aliases == {"Flag": "gm uint32_t*", "FLAG_PTR": "gm int32_t*"}


def test_macros_are_lowered_at_their_place_in_the_file():
    assert show(FUNCTIONS["AT"].body.block) == "{return<(*(p + i))>}"
    for name, text in (
        ("SPIN", "while (*(p) == 0) {}"),
        ("wait_*_until", "while (read_##NAME(p)) {}"),
    ):
        span = FUNCTIONS[name].span(loops(FUNCTIONS[name])[-1])
        assert SOURCE[span.start : span.end] == text
    assert show(loops(FUNCTIONS["wait_*_until"])[0].condition) == "read_*(p)"


def test_directives_know_their_guards():
    assert [(i.target, i.guards) for i in OUTLINE.includes] == [
        ("a/b.h", ("#ifndef K_H",)),
        ("c.h", ("#ifndef K_H", "#ifdef X")),
    ]
    first = OUTLINE.macros[0]
    assert (first.replacement, first.guards) == ("__aicore__ inline", ("#ifndef K_H", "!#ifdef X"))
    assert SOURCE[first.start : first.end] == "#define DEV __aicore__ inline"


@pytest.mark.parametrize(
    "before",
    [
        "REGISTER(a, b)\n",
        "BARE\nREGISTER(a)\n",
        "TEMPLATE_HEADER\n",
        "#if A\nvoid f(long x)\n#else\n",
    ],
)
def test_a_function_after_macros(before):
    after = "\n#endif\n" if "#if" in before else " "
    (found,) = outline(f"{before}void f(int x){after}{{ while (x) {{}} }}").functions
    assert (found.name, len(found.parameters), len(loops(found))) == ("f", 1, 1)


def test_declarations_that_only_look_like_functions():
    found = outline(
        "template <class T> struct A<T, if_t<is<decltype(T{}.get())>::value>> {\n"
        "    void (*caller)(int){nullptr};\n"
        "    void run() {}\n"
        "};\n"
        "#define DECLARE(T) LIB_DEVICE void put_##T(T x)\n"
        "#define PARAMETERS GM_ADDR a, GM_ADDR b\n"
    )
    assert ([(f.owner, f.name) for f in found.functions], found.damage) == ([("A", "run")], [])


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_line_ends_change_nothing(ending):
    other = outline(SOURCE.replace("\n", ending))
    assert [show(f.body.block) for f in other.functions] == [
        show(f.body.block) for f in OUTLINE.functions
    ]


def test_comments():
    data = b'a; // one \\\n two\r\n"/* no */" \'"\' /* three\n*/ b'
    assert [data[start:end] for start, end in comments(data)] == [
        b"// one \\\n two",
        b"/* three\n*/",
    ]


def test_include_targets():
    assert include_targets(SOURCE.encode() + b'// #include "no.h"\n') == ["a/b.h", "c.h"]


def test_may_define_says_yes_to_all_that_is_defined():
    names = {*FUNCTIONS, *OUTLINE.constants, *OUTLINE.aliases, "wait_int32_until"}
    names |= {each.name for each in (*OUTLINE.classes, *OUTLINE.macros)}
    assert [name for name in names if not may_define(SOURCE.encode(), name)] == []


@pytest.mark.parametrize(
    "text",
    [
        "Name(a, g(b));",
        "x.Name = 1;",
        "if (Name<T>(a)) {",
        "void Name(int x);",
        "y = Name;",
        "f(a, Name, b);",
        "// Name is it",
        'log("Name failed");',
        "using A::Name;",
        "Name::value",
        "Name local;",
        "int OtherName() {}",
        "#define G(T) void put_##T() {}",
    ],
)
def test_may_define_says_no_to_uses(text):
    assert not may_define(text.encode(), "Name")
