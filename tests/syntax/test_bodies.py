import pytest

from ascend_softsync import ir
from ascend_softsync.syntax import parse_expression, parse_type
from tests.syntax.showing import function, loops, outline, show, show_type

EXPRESSIONS = {
    "reinterpret_cast<volatile __gm__ T*>(a)": "cast[volatile gm T*](a)",
    "(__ubuf__ uint8_t *)p + 1": "(cast[ub uint8_t*](p) + 1)",
    "(T __gm__ volatile *)p": "cast[volatile gm T*](p)",
    "static_cast <int>(y) + f <A>(z)": "(cast[int](y) + f<A>(z))",
    "(P)(a)[1] + (P)*p * 2": "(cast[P](a[1]) + (cast[P]((*p)) * 2))",
    "(GM_ADDR)(x) + y": "(cast[GM_ADDR](x) + y)",
    "(uint64_t)&x + (int32_t)-x": "(cast[uint64_t]((&x)) + cast[int32_t]((-x)))",
    "(n) - 1 + (a) * (b) + ((m) & k)": "(((n - 1) + (a * b)) + (m & k))",
    "(Foo)(a) + (fn)(a)": "(cast[Foo](a) + fn(a))",
    "sizeof(P) * n - sizeof y": "((sizeof[P] * n) - sizeof[y])",
    "uint32_t(a) + Foo(b)": "(cast[uint32_t](a) + Foo(b))",
    "o.M<true>(x)": "o.M<true>(x)",
    "o->template M<A, B<C>>(x)": "o->M<A|B<C>>(x)",
    "A<T>::B::template f<3>(x)": "A::B::f<3>(x)",
    "(*this)(i)": "(*this)(i)",
    "op.operator()<T>(i)": "op.operator()<T>(i)",
    "(o->*f)(x)": "o->f(x)",
    "a<b && *p>c": "((a < b) && ((*p) > c))",
    "a < b ? c > d : -1": "Ternary<(a < b), (c > d), (-1)>",
    "not a and b": "((!a) && b)",
    "T{1, 2}": "T{1, 2}",
    "f('a', '\\0', 0x10u, 1'000, 010, 1.5f, true, nullptr)": "f(97, 0, 16, 1000, 8, 1.5, 1, 0)",
    'f("a;{", R"x(")x")': "f(None, None)",
    "[&](__gm__ T* p) __aicore__ { return *p; }": "Lambda<{return<(*p)>}>",
    "k<<<n, nullptr, s>>>(a, b)": "k(a, b)",
}

STATEMENTS = {
    "volatile __gm__ T *p = a, q[2];": "let p: volatile gm T* = a, q: volatile gm T[];",
    "Type v(a, b);": "let v: Type = {a, b};",
    "Type<A> v(a[1], b * c), w(3);": "let v: Type<A> = {a[1], (b * c)}, w: Type<A> = {3};",
    "LocalTensor<T>x = b.Get<T>();": "let x: LocalTensor<T> = b.Get<T>();",
    "const auto& r = x; unsigned long z;": "let r: const auto& = x; let z: unsigned long;",
    "auto [a, b] = f();": "let a: auto = Opaque<f()>, b: auto = Opaque<f()>;",
    "using U = __gm__ int*; typedef A<B> V;": "using U = gm int*; using V = A<B>;",
    "t(i) = 0; t(a * b) = 1; o.t(i) = 3;": "(t(i) = 0); (t((a * b)) = 1); (o.t(i) = 3);",
    "i++; --j;": "(i += 1); (j -= 1);",
    "if ASCEND_IS_AIV { a(); } else if ASCEND_IS_AIC{ b(); }": (
        "If<-, ASCEND_IS_AIV, {a();}, If<-, ASCEND_IS_AIC, {b();}, ->>"
    ),
    "if TILING_KEY_IS(1) { a(); }": "If<-, TILING_KEY_IS(1), {a();}, ->",
    "if (int v = f()) g();": "If<let v: int = f();, v, g();, ->",
    "while (int v = f()) g();": "while<let v: int;, (v = f()), -, g();>",
    "for (auto &x : xs) g();": "for<let x: auto&;, Opaque<xs>, -, g();>",
    "for (i = 0; i<n; i++) ;": "for<(i = 0);, (i < n), (i += 1), {}>",
    "do { x(); } while (*p);": "do<-, (*p), -, {x();}>",
    "switch (x) { case 1: break; default: b(); }": "Switch<x, Case<1, break<->>, Case<-, b();>>",
    "again: x(); goto again;": "Label<x();> goto<->",
    "ONE(a)\nwhile (x) {}\nBARE\ny = 1;\nLAST(b)": (
        "ONE(a); while<-, x, -, {}> BARE; (y = 1); LAST(b);"
    ),
    "if (c) { ONE(a) }": "If<-, c, {ONE(a);}, ->",
    "__VEC_SCOPE__ { a(); }": "{a();}",
    "RUN(int, A<B>, x + 1, , 2);": "RUN(int, A<B>, (x + 1), 2);",
    "RUN(c, log(); while (*p) {});": "RUN(c, Lambda<{log(); while<-, (*p), -, {}>}>());",
    "a();\n#if A\nb();\n#elif B\nc();\n#endif\nd();": "a(); Arms<{b();}, {c();}, {}> d();",
    "#if A\nif (a) {\n#else\nif (b) {\n#endif\nc(); }": "If<-, a, {c();}, ->",
    "x =\n#if A\n1\n#else\n2\n#endif\n;": "(x = 1);",
    "#if 0\ndon't {\n#else\nb();\n#endif": "Arms<{}, {b();}>",
}


@pytest.mark.parametrize("source", EXPRESSIONS)
def test_expression(source):
    body = function(f"x = {source};").body
    assert show(body.block.statements[0].expression.value) == EXPRESSIONS[source]
    assert not body.damage


@pytest.mark.parametrize("source", STATEMENTS)
def test_statements(source):
    body = function(source).body
    assert show(body.block) == f"{{{STATEMENTS[source]}}}"
    assert not body.damage


@pytest.mark.parametrize(
    "statement",
    [
        "__gm__ T* p = q;",
        "[[maybe_unused]] int x;",
        "__VEC_SCOPE__ { a(); }",
        "MACRO(a)",
        "enum class E { A, B };",
        "struct S { int x; };",
        "do { a(); } while (b);",
        "if ASCEND_IS_AIV { a(); }",
        "#ifdef A\na();\n#endif",
    ],
)
def test_a_span_covers_its_whole_statement(statement):
    found = function(f"before(); /* 等待 */\n{statement}\nafter();")
    node = found.body.block.statements[1]
    assert found.source[node.start : node.end].decode() == statement


def test_spans_of_expressions_and_headers():
    found = function("while ((a.Get<T>(1) + (P)*p) != (n)) {}")
    (loop,) = loops(found)
    assert found.source[loop.start : loop.header_end] == b"while ((a.Get<T>(1) + (P)*p) != (n))"
    assert [found.text(node) for node in ir.walk(loop.condition)] == [
        *("(a.Get<T>(1) + (P)*p) != (n)", "a.Get<T>(1) + (P)*p", "a.Get<T>(1)", "a.Get<T>"),
        *("a", "1", "(P)*p", "*p", "p", "n"),
    ]


def test_arms_keep_their_conditions_and_every_directive_is_listed():
    found = function("#ifdef A\na();\n#endif\nf(1,\n#if B\n2,\n#endif\n3);")
    assert found.body.block.statements[0].conditions == ("#ifdef A", "")
    assert list(map(found.text, found.body.directives)) == ["#ifdef A", "#endif", "#if B", "#endif"]


def test_designators():
    (variable,) = function("S s{.a = 1, .b = 2};").body.block.statements[0].variables
    assert variable.value.designators == ("a", "b")


def test_a_constructor_assigns_its_initialisers_first():
    (found,) = outline("struct A { A(int x) : a_{x}, b_(x, 1), c_{} { f(); } };").functions
    assert show(found.body.block) == (
        "{(this->a_ = x); (this->b_ = {x, 1}); (this->c_ = {}); f();}"
    )


def test_parse_expression():
    assert show(parse_expression("N * sizeof(T) /* bytes */")) == "(N * sizeof[T])"
    assert [parse_expression(text) for text in ("", "a +", "a; b", "a}; _={b")] == [None] * 4


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("const AscendC::GlobalTensor<A<b, c>, 2> &", "const GlobalTensor<A<b, c>|2>&"),
        ("__gm__ volatile uint32_t **", "volatile gm uint32_t**"),
        ("typename A<T>::Element", "Element"),
        ("unsigned long", "unsigned long"),
        ("T * const", "T*"),
        ("decltype(a * b)", "auto"),
    ],
)
def test_parse_type(text, shown):
    assert show_type(parse_type(text)) == shown
