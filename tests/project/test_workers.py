import os
import signal
import subprocess
import sys

import pytest

from ascend_softsync.project import Workspace, workers
from ascend_softsync.project.batch import Batch
from tests.project.trees import TWO_FILES, WAIT, Tree, write


def test_no_result_depends_on_the_number_of_workers(tmp_path):
    files = {f"{n}/{name}": text for n in range(4) for name, text in TWO_FILES.items()}
    write(tmp_path, {**files, **{f"host/{n}.cpp": "" for n in range(300)}, "bad.h": b"\0"})

    def results(jobs):
        batch = Batch(Workspace([str(tmp_path)]), [str(tmp_path)], jobs=jobs)
        return list(batch.check(fixes=True).items()), batch.overviews()

    alone = results(1)
    assert sum(len(found.diagnostics) for _, found in alone[0]) == 8
    assert len(alone[1][0]) == 4
    assert results(2) == results(5) == alone


def test_a_seed_outside_the_paths_counts(tmp_path):
    tree = Tree(tmp_path, {**TWO_FILES, "other/k.h": WAIT})
    found = Batch(tree.workspace, [tree / "op/bell.h"]).check()
    assert tree.names(found) == ["op/bell.h"]
    assert [diagnostic.rule for diagnostic in found[tree / "op/bell.h"].diagnostics] == [
        "unreported-set"
    ]


def test_a_dead_worker_costs_one_file(tmp_path, monkeypatch):
    tree = Tree(tmp_path, dict.fromkeys(["a/1.h", "a/2.h", "a/3.h", "b/4.h"], WAIT))
    check, parent = Workspace.check, os.getpid()

    def crash(self, path, **options):
        if path.endswith("2.h") and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return check(self, path, **options)

    monkeypatch.setattr(Workspace, "check", crash)
    found = Batch(tree.workspace, [str(tmp_path)], jobs=2).check()
    assert [len(findings.diagnostics) for findings in found.values()] == [1, 0, 1, 1]
    [skipped] = found[tree / "a/2.h"].skipped
    assert skipped.reason.render() == "the process that analysed it died (killed)"


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_task_that_raises_spares_the_rest(jobs):
    results = dict(workers.run(lambda n: 6 // n, [[1, 0, 2], [3]], jobs))
    assert "ZeroDivisionError" in results.pop(0).reason.render()
    assert results == {1: 6, 2: 3, 3: 2}


def test_the_work_is_done_even_if_no_process_can_be_had(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert dict(workers.run(abs, [[-1], [-2]], 2)) == {-1: 1, -2: 2}


def test_workers_die_with_their_parent():
    program = """
import os
from ascend_softsync.project import workers
def spin(_):
    os.write(1, b"spinning\\n")
    while True: pass
list(workers.run(spin, [[1], [2]], 2))
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        assert [parent.stdout.readline() for _ in range(2)] == [b"spinning\n"] * 2
        parent.kill()
        # The output ends only when both workers have let go of it.
        parent.communicate(timeout=30)
