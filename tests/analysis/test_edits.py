"""An edit redoes only what it affects, and the findings are those of a fresh start."""

import random
import re
import shutil
from pathlib import Path

import pytest

from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.project import Workspace
from ascend_softsync.project.identity import is_source
from tests.analysis.kernels import SINGLE_FILES, check, code_of, every_kernel, opened
from tests.verifier import projects

KERNEL = """\
constexpr int32_t SLOT = 8;
using Word = int32_t;
struct Pair { __gm__ int32_t* first; __gm__ int32_t* second; };
class Ring {
public:
    __aicore__ inline void Init(GM_ADDR a, GM_ADDR b)
    {
        Pair pair{(__gm__ int32_t*)a, (__gm__ int32_t*)b};
        flag_ = pair.first;
        other_ = (__gm__ int32_t*)a;
    }
    __aicore__ inline void Wait() { while (Read(flag_ + SLOT) != 1) {} }
    __aicore__ inline void Set() { WriteGmByPassDCache<Word>(other_ + 8, 1); }
    __aicore__ inline int32_t Read(__gm__ Word* p) { return ReadGmByPassDCache<Word>(p); }
    __aicore__ inline void Idle() { spare_ = 1; }
private:
    __gm__ int32_t* flag_;
    __gm__ int32_t* other_;
    int32_t spare_;
};
"""
BOTH = ["unreported-wait", "unreported-set"]
ALONE = ["unreported-wait", "unpaired-flag-write"]
SECOND_SET = "__aicore__ inline void Again() { WriteGmByPassDCache<Word>(flag_ + 8, 1); }\nprivate:"


def editing(folder, text):
    workspace, path = opened(folder, text)
    workspace.open(path, text.encode())
    workspace.check(path)
    return workspace, path


@pytest.mark.parametrize(
    ("old", "new", "rules", "kept"),
    [
        ("SLOT = 8", "SLOT = 8000", ALONE, True),
        ("private:", SECOND_SET, [*BOTH, "unreported-set"], True),
        ("int32_t Read(", "int32_t Peek(", ["not-analysed", "unpaired-flag-write"], True),
        ("Read(__gm__ Word* p)", "Read()", ["not-analysed", "unpaired-flag-write"], True),
        ("first; __gm__ int32_t* second", "second; __gm__ int32_t* first", ALONE, True),
        ("int32_t spare_;", "int32_t spare_; int32_t unused_;", BOTH, True),
        ("__gm__ int32_t* other_", "__gm__ int64_t* other_", ALONE, True),
        ("Word = int32_t", "Word = uint32_t", BOTH, False),
    ],
)
def test_a_declaration_is_edited(tmp_path, old, new, rules, kept):
    workspace, path = editing(tmp_path, KERNEL)
    analysis, before = workspace.analysis(path), workspace.check(path)
    assert [found.rule for found in before.diagnostics] == BOTH
    workspace.change(path, KERNEL.replace(old, new).encode())
    assert [found.rule for found in workspace.check(path).diagnostics] == rules
    assert (workspace.analysis(path) is analysis) == kept
    workspace.change(path, KERNEL.encode())
    assert workspace.check(path) == before


def test_what_does_not_use_a_declaration_is_not_evaluated_again(tmp_path):
    workspace, path = editing(tmp_path, KERNEL)
    analysis = workspace.analysis(path)
    flows = {f: flow_of(analysis, f) for f in analysis.outline(path).functions}
    edited = KERNEL.replace("SLOT = 8", "SLOT = 9").replace("private:", SECOND_SET)
    workspace.change(path, edited.encode())
    assert [f.name for f, flow in flows.items() if flow_of(analysis, f) is not flow] == ["Wait"]


def test_a_member_of_the_same_name_in_another_class_is_left_alone(tmp_path):
    twin = KERNEL[KERNEL.index("class Ring") :].replace("Ring", "Twin")
    workspace, path = editing(tmp_path, KERNEL + twin)
    analysis = workspace.analysis(path)
    flows = {f: flow_of(analysis, f) for f in analysis.outline(path).functions}
    workspace.change(path, (KERNEL.replace("int32_t* other_", "int64_t* other_") + twin).encode())
    redone = [(f.owner, f.name) for f, flow in flows.items() if flow_of(analysis, f) is not flow]
    assert redone == [("Ring", "Init"), ("Ring", "Set")]


def test_the_first_flush_in_a_header_makes_a_wait_of_a_loop_that_calls_it(tmp_path):
    helper = "__aicore__ inline void Refresh(__gm__ int32_t* p) { Nothing(); }"
    header = tmp_path.resolve() / "refresh.h"
    header.write_text(helper)
    workspace, path = editing(
        tmp_path,
        """#include "refresh.h"
        __aicore__ inline void Wait(__gm__ int32_t* flag) {
            for (int32_t at = 0; at < 8;) { Refresh(flag + at); if (flag[at] == 1) at += 1; }
        }""",
    )
    workspace.open(str(header), helper.encode())
    assert workspace.check(path).diagnostics == ()
    workspace.change(str(header), helper.replace("Nothing()", "dcci(p, 0)").encode())
    assert [found.rule for found in workspace.check(path).diagnostics] == ["unreported-wait"]


@pytest.mark.parametrize("name", ["device_poll", "device_send_queue", "device_host_write"])
def test_the_evidence_for_a_device_poll_moves_with_its_function(name, tmp_path):
    code = code_of(Path(__file__).parents[1] / f"catalog/kernels/{name}.cpp")
    workspace, path = editing(tmp_path, code)
    assert "device-poll" in [found.rule for found in workspace.check(path).diagnostics]
    workspace.change(path, f"\n\n{code}".encode())
    assert workspace.check(path) == check(tmp_path, f"\n\n{code}")


def test_a_parameter_that_stops_being_const_is_noticed_by_a_loop_that_passes_it(tmp_path):
    code = code_of(next(p for p in SINGLE_FILES if p.stem == "shadowed_names_member_tensor"))
    edited = code.replace("const Dst &to, const Src &from", "Dst &to, Src &from")
    workspace, path = editing(tmp_path, code)
    workspace.change(path, edited.encode())
    assert workspace.check(path, fixes=True) == check(tmp_path, edited, fixes=True)


def _changed(dice, text):
    """With a line, a word or a number changed, mostly outside the bodies."""
    lines = text.split("\n")
    weights = [1 if line.startswith(" " * 5) else 4 * bool(line) for line in lines]
    at, other = dice.choices(range(len(lines)), weights, k=2)
    words = re.findall(r"\w+", lines[at]) or [" "]
    match dice.randrange(6):
        case 0:
            del lines[at]
        case 1:
            lines.insert(at, lines[other][: dice.choice([dice.randrange(60), None])])
        case 2:
            lines[at], lines[other] = lines[other], lines[at]
        case 3:
            lines[at] = lines[at].replace(dice.choice(words), dice.choice(re.findall(r"\w+", text)))
        case 4:
            lines[at] = lines[at].replace(dice.choice(words), "other", 1)
        case _:
            lines[at] = re.sub(r"\b\d+", dice.choice(["0", "4096"]), lines[at])
    return "\n".join(lines)


@pytest.mark.parametrize("project", projects(), ids=lambda path: path.stem)
def test_after_edits_anywhere_the_findings_are_those_of_a_fresh_start(project, tmp_path):
    dice, root = random.Random(project.name), tmp_path.resolve() / "project"
    root.mkdir()
    if project.is_dir():
        shutil.copytree(project, root, dirs_exist_ok=True)
    else:
        shutil.copy(project, root)
    originals = {str(p): code_of(p) for p in sorted(root.rglob("*")) if is_source(str(p))}
    texts = dict(originals)

    def started():
        workspace = Workspace([str(root)])
        for path, text in texts.items():
            workspace.open(path, text.encode())
        return workspace

    def findings(workspace):
        return [workspace.check(path, fixes=True) for path in texts]

    findings(workspace := started())
    for _ in range(6):
        path = dice.choice(list(texts))
        texts[path] = _changed(dice, dice.choice([texts[path], originals[path]]))
        workspace.change(path, texts[path].encode())
        assert findings(workspace) == findings(started()), texts[path]


@every_kernel
def test_after_edits_in_bodies_the_findings_are_those_of_a_fresh_start(kernel, tmp_path):
    """Whole statements move about, so that the text parses and only bodies change."""
    dice, lines = random.Random(kernel.name), code_of(kernel).split("\n")
    workspace, path = editing(tmp_path, "\n".join(lines))
    for _ in range(6):
        statements = [n for n, line in enumerate(lines) if re.fullmatch(r" {4,}\S.*;\s*", line)]
        lines[dice.choice(statements)] = dice.choice([lines[dice.choice(statements)], "    {};"])
        workspace.change(path, "\n".join(lines).encode())
        assert workspace.check(path) == check(tmp_path, "\n".join(lines)), "\n".join(lines)


def test_a_new_local_that_hides_a_member_is_noticed(tmp_path):
    code = code_of(next(path for path in SINGLE_FILES if path.stem == "aliased_buffers"))
    code = code.replace("TBuf<> buffer_", "TBuf<> buffer_, spare_")
    code = code.replace("words_ = bytes_", "words_ = spare_.Get<int32_t>(); words_ = bytes_")
    workspace, path = opened(tmp_path, code)
    workspace.open(path, code.encode())
    assert [d.rule for d in workspace.check(path).diagnostics] == ["unreported-wait"]
    hidden = code.replace("words_ = bytes_", "LocalTensor<int32_t> words_; words_ = bytes_")
    workspace.change(path, hidden.encode())
    assert workspace.check(path).diagnostics == ()
