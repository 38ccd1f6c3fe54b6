"""Includes, and the other answers that the analysis gets."""

import json
import os

import pytest

from tests.project.trees import WAIT, Tree, write


def including(*targets):
    return "".join(f'#include "{target}"\n' for target in targets)


@pytest.mark.parametrize(
    ("target", "others", "found"),
    [
        ("h.h", ["a/b/h.h", "a/h.h"], "a/b/h.h"),
        ("../h.h", ["a/b/h.h", "a/h.h"], "a/h.h"),
        ("..\\\\h.h", ["a/b/h.h", "a/h.h"], "a/h.h"),
        ("lib/h.h", ["x/lib/h.h", "a/mylib/h.h"], "x/lib/h.h"),
        ("h.h", ["x/h.h", "a/c/d/h.h"], "a/c/d/h.h"),
        ("h.h", ["a/c/d/h.h", "a/e/h.h"], "a/e/h.h"),
        ("h.h", ["a/c/d/h.h", "a/e/h.h", "a/b2/x/h.h", "a.b/h.h", "h.h"], "a/e/h.h"),
        ("../op/h.h", ["op/op_kernel/h.h", "a/h.h"], "op/op_kernel/h.h"),
        ("table.def", ["a/b/table.def"], "a/b/table.def"),
        ("k.cpp", ["x/k.cpp"], "x/k.cpp"),
        ("sys/h.h", ["a/h.h"], None),
        ("kernel_operator.h", ["a/b/kernel_operator.h"], None),
    ],
)
def test_resolution(tmp_path, target, others, found):
    tree = Tree(tmp_path, {"a/b/k.cpp": including(target), **dict.fromkeys(others, "")})
    assert tree.ask("closure", "a/b/k.cpp")[1:] == ([found] if found else [])


def test_configured_folders_come_before_the_nearest_copy(tmp_path, monkeypatch):
    write(tmp_path, {"kit/h.h": ""})
    monkeypatch.setenv("KIT", str(tmp_path / "kit"))
    files = {"softsync.toml": 'include-paths = ["$KIT"]', "k.cpp": including("h.h"), "x/h.h": ""}
    tree = Tree(tmp_path / "project", files)
    header = str(tmp_path / "kit/h.h")
    assert tree.ask("closure", "k.cpp") == ["k.cpp", header]
    assert not tree.project("k.cpp").editable(header)


@pytest.mark.parametrize(
    "command",
    [
        {"command": 'cc -DA=\\"b\\" -I"../far away" -c k.cpp'},
        {"command": "cc '-I../far away' -c k.cpp"},
        {"arguments": ["cc", "-isystem", "../far away"]},
    ],
)
def test_compile_commands_serve_the_source_and_its_headers(tmp_path, command):
    entry = {"directory": str(tmp_path / "build"), "file": "../op/k.cpp", **command}
    files = {"op/k.cpp": including("h.h"), "op/own.h": including("h.h"), "op/near/h.h": ""}
    tree = Tree(tmp_path, {**files, "far away/h.h": ""})
    assert tree.ask("closure", "op/k.cpp")[1] == "op/near/h.h"
    tree.save({"build/compile_commands.json": json.dumps([7, entry])})
    assert tree.ask("closure", "op/k.cpp")[1] == "far away/h.h"
    assert tree.ask("closure", "op/own.h")[1] == "far away/h.h"
    tree.save({"build/compile_commands.json": '[{"half'})
    assert tree.ask("closure", "op/k.cpp")[1] == "op/near/h.h"


def test_a_linked_header_has_one_identity(tmp_path):
    tree = Tree(tmp_path, {"a/k.cpp": including("alias.h", "real.h"), "b/real.h": "", "c/x.h": ""})
    os.symlink("../b/real.h", tree / "c/alias.h")
    assert tree.ask("closure", "a/k.cpp") == ["a/k.cpp", "b/real.h"]


def test_cycles_end_and_the_nearest_come_first(tmp_path):
    files = {
        "a.h": including("b.h", "c.h"),
        "b.h": including("d.h", "a.h"),
        "c.h": including("c.h"),
    }
    tree = Tree(tmp_path, {**files, "d.h": including("b.h")})
    assert tree.ask("closure", "a.h") == ["a.h", "b.h", "c.h", "d.h"]
    assert tree.ask("relatives", "c.h") == ["c.h", "a.h", "b.h", "d.h"]


def test_copies_of_a_header_stay_apart(tmp_path):
    files = {"kernel/k.cpp": including("sync.h") + "void f() { Wait(p); }", "inc/sync.h": WAIT}
    tree = Tree(tmp_path, {f"{op}/{name}": text for op in "ab" for name, text in files.items()})
    assert tree.ask("definers", "b/kernel/k.cpp", "Wait") == ["b/inc/sync.h"]
    assert tree.ask("users", "a/inc/sync.h", "Wait") == ["a/inc/sync.h", "a/kernel/k.cpp"]
    assert tree.ask("seeds", "b/kernel/k.cpp") == ["b/inc/sync.h"]


def test_a_header_that_leans_on_its_includer(tmp_path):
    files = {
        "lean.h": "void g() { Wait(p); }",
        "k.cpp": including("sync.h", "lean.h"),
        "outer.cpp": including("other.h", "k.cpp"),
        **dict.fromkeys(["sync.h", "other.h", "unrelated.h"], WAIT),
    }
    tree = Tree(tmp_path, files)
    assert tree.ask("definers", "lean.h", "Wait") == ["sync.h"]
    assert tree.ask("definers", "lean.h", "Missing") == []


def test_a_pasted_name_has_a_definer(tmp_path):
    macro = "#define WAITER(T) __aicore__ void wait_##T##_until(T *p) { while (*p) {} }\n"
    tree = Tree(tmp_path, {"k.cpp": including("gen.h"), "gen.h": macro})
    assert tree.ask("definers", "k.cpp", "wait_int_until") == ["gen.h"]


def test_users_hold_the_whole_word(tmp_path):
    uses = {"a.cpp": "WaitAll(); ReWait();", "b.cpp": "x.Wait();"}
    tree = Tree(tmp_path, {"sync.h": WAIT, **{n: including("sync.h") + t for n, t in uses.items()}})
    assert tree.ask("users", "sync.h", "Wait") == ["sync.h", "b.cpp"]


def test_an_excluded_file_can_be_included_but_is_no_user(tmp_path):
    files = {
        "softsync.toml": 'exclude = ["vendor/", "tests/"]',
        ".gitignore": "out/",
        "vendor/sync.h": WAIT,
        **dict.fromkeys(["k.cpp", "tests/t.cpp", "out/g.cpp"], including("sync.h") + "Wait();"),
    }
    tree = Tree(tmp_path, files)
    assert tree.ask("users", "vendor/sync.h", "Wait") == ["vendor/sync.h", "k.cpp"]
    editable = tree.project("k.cpp").editable
    assert [name for name in list(files)[2:] if editable(tree / name)] == ["k.cpp"]


def test_include_spelling(tmp_path):
    config = 'include-paths = ["inc"]'
    tree = Tree(tmp_path, {"softsync.toml": config, "a/k.cpp": "", "b/k.cpp": "", "b/m.h": ""})
    spelling = tree.project("a/k.cpp").include_spelling
    assert spelling(tree / "a/k.cpp", tree / "common/m.h") == "../common/m.h"
    assert spelling(tree / "a/k.cpp", tree / "inc/m.h") == "m.h"
    assert spelling(tree / "b/k.cpp", tree / "inc/m.h") == "../inc/m.h"
