import random

import pytest

from ascend_softsync.syntax import Document
from tests.syntax.showing import dump, loops, outline
from tests.syntax.test_outline import SOURCE as DEFINITIONS

KERNEL = """\
#include "a.h"
class Sync {
public:
    __aicore__ inline void First(__gm__ int* p)
    {
        HERE
        while (*p != 1) {}
    }

    /* The second. */
    void Second(__gm__ int* p) {
#ifdef A
        while (*p != 2) {}
#endif
        THERE
    }
private:
    int count_;
};

__aicore__ inline void third(__gm__ int* p)
{
    do { p[0] = 'x'; } while (*p != 3);
    YONDER
}

/* The last. */
void last(int* p)
{
    while (*p != 4) {}
}
#define LATE (N + 1)
#include "b.h"
"""
PLACES = {"HERE": "First", "THERE": "Second", "YONDER": "third"}


def kernel(place="", typed=""):
    text = KERNEL
    for each in sorted(PLACES, key=len, reverse=True):
        text = text.replace(each, typed if each == place else "step();")
    return text


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "typed", ["if (a) {", "}", "f(a,", "x = ", "x.", 's = "abc', "/* abc", "if (a {", "a[", "for ("]
)
def test_half_typed_code_harms_no_other_function(place, typed):
    found = outline(kernel(place, typed))
    assert [(f.owner, f.name) for f in found.functions] == [
        *(("Sync", "First"), ("Sync", "Second"), ("", "third"), ("", "last"))
    ]
    assert list(found.classes[0].fields) == ["count_"]
    assert [f.name for f in found.functions if f.body.damage] == [PLACES[place]]
    assert [len(loops(function)) for function in found.functions] == [1] * 4


@pytest.mark.parametrize("typed", ["void g(int a", "void g(int a)", "template <", "int x =", '"'])
def test_a_half_typed_declaration_hides_no_function(typed):
    found = outline(kernel().replace("/* The last. */", typed))
    assert (found.functions[3].name, len(loops(found.functions[3]))) == ("last", 1)


def test_a_loop_that_is_not_lowered_is_marked():
    rival = "void f() {\n#if A\nif (a) {\n#else\nwhile (*p) {\n#endif\n}\n}"
    local = "void f() { struct S { void g() { while (*p) {} } }; }"
    assert all(outline(text).functions[0].body.damage for text in (rival, local))
    assert outline("BEGIN_KERNEL\n{ while (*p) { a(); } }").damage


@pytest.mark.parametrize(("typed", "words"), [("go();", {"go", "step"}), ("step(); {", set())])
def test_an_edit_in_a_body_keeps_every_function(typed, words):
    document = Document("/k.h", kernel().encode(), incremental=True)
    before = [(function, function.body) for function in document.outline.functions]
    change = document.update(kernel("THERE", typed).encode())
    assert (change.rewritten, change.words) == ([before[1][0]], words)
    assert document.outline.functions == [function for function, _ in before]
    assert [function.body is body for function, body in before] == [True, False, True, True]
    assert dump(document.outline) == dump(outline(kernel("THERE", typed)))


@pytest.mark.parametrize(
    ("old", "new", "names", "retyped", "exchanged"),
    [
        ("int count_", "long count_", {"count_"}, {"count_"}, []),
        ("int count_", "int count_ = 1", {"count_"}, set(), []),
        ("int count_;", "int count_; using N = int;", {"N"}, {"N"}, []),
        ("last(int", "last(long", {"last"}, set(), ["last", "last"]),
        ("+ 1", "+ 2", {"LATE"}, set(), []),
        ("/* The last. */", "int n = -1; void g() {}", {"g", "n"}, set(), ["g"]),
        ("/* The last. */", "/* Gone. */", set(), set(), []),
        ("class Sync {", "class Sync : Base {", {"Sync", "count_"}, {"count_"}, []),
    ],
)
def test_an_edit_elsewhere_names_what_is_declared_otherwise(old, new, names, retyped, exchanged):
    document = Document("/k.h", kernel().encode(), incremental=True)
    before = list(document.outline.functions)
    change = document.update(kernel().replace(old, new).encode())
    assert (change.names, change.retyped, change.rewritten) == (names, retyped, [])
    assert [function.name for function in change.exchanged] == exchanged
    assert set(before) ^ set(document.outline.functions) == set(change.exchanged)


@pytest.mark.parametrize(("old", "new"), [("int", "long"), ("MAKE(T)", "MAKE(U)")])
def test_a_pasted_name_could_be_any(old, new):
    text = "#define MAKE(T) __aicore__ inline void wait_##T(int a) {}\n"
    assert Document("/k.h", text.encode()).update(text.replace(old, new).encode()) is None


@pytest.mark.parametrize("typed", ["te", "x = f(a,", "inline void g("])
def test_half_typed_text_is_no_part_of_the_template_after_it(typed):
    text = "template <class T>\nclass A { T t; };\n"
    document = Document("/k.h", text.encode())
    assert document.update(f"{typed}\n{text}".encode()).names == set()
    assert [(cls.name, cls.template) for cls in document.outline.classes] == [("A", ("T",))]


PIECES = [*"{}()[];,<>'\"\\#\n =x", "/*", "*/", "//", "\n#if A\n", "\n#else\n", "\n#endif\n"]
PIECES += ["while (*q) {}", "y = (T)*p;", "\n#define Z 1\n", "\nvoid h() {\n", 'R"(', "等"]


@pytest.mark.parametrize("seed", range(12))
def test_after_any_edits_the_result_is_that_of_a_fresh_document(seed):
    rng = random.Random(seed)
    original = (kernel() + DEFINITIONS * (seed % 4 == 0)).encode()
    data = original
    document = Document("/k.h", data, incremental=seed % 3 > 0)
    for _ in range(30):
        start = rng.randrange(len(data))
        edited = data[:start] + rng.choice(PIECES).encode() + data[start + rng.choice([0, 0, 3]) :]
        data = original if rng.random() < 0.25 else edited
        document.update(data)
        assert dump(document.outline) == dump(Document("/k.h", data).outline), data


def test_recovery_goes_by_the_indentation_of_a_brace_on_its_own_line():
    text = "void f()\n    {\n        if (a) {\n    }\n\n    void g()\n    {\n    }\n"
    assert [(f.name, bool(f.body.damage)) for f in outline(text).functions] == [
        ("f", True),
        ("g", False),
    ]
