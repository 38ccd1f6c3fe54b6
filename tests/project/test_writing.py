import errno
import itertools
import os
import resource
import signal

import pytest

from ascend_softsync.messages import UserError
from ascend_softsync.project import saving, writing
from ascend_softsync.project.fixing import Fixed
from ascend_softsync.source.text import SourceText
from tests.project.trees import Tree, snapshot, write

OLD = {"a/one.h": b"old one", "b/two.h": b"old two", "b/linked.h": b"old linked"}
NEW = {name: b"new and longer " + data for name, data in OLD.items()} | {"c/made.h": b"made"}


@pytest.fixture
def root(tmp_path):
    write(tmp_path / "project", OLD)
    os.link(tmp_path / "project/b/linked.h", tmp_path / "other name.h")
    return tmp_path / "project"


def replace(root, new=NEW):
    writing.replace_files([writing.Replacement(str(root / n), OLD.get(n), new[n]) for n in new])


def next_run(root):
    with saving.turn_to_write(Tree(root, {}).workspace, [str(root)]) as recovered:
        return recovered


def in_child(action):
    """Returns its exit code: 0, 2 after a UserError, or minus the signal."""
    if (pid := os.fork()) == 0:
        code = 1
        try:
            action()
            code = 0
        except UserError:
            code = 2
        finally:
            os._exit(code)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def killed_at(step, root):
    """Dies just before the given call among those that change the disk."""

    def action():
        calls = itertools.count()

        def fatal(function):
            def call(*arguments):
                if next(calls) == step:
                    os.kill(os.getpid(), signal.SIGKILL)
                return function(*arguments)

            return call

        os.replace, os.fsync, os.remove = map(fatal, (os.replace, os.fsync, os.remove))
        replace(root)

    return in_child(action)


def test_permissions_and_hard_links_stay(root):
    (root / "a/one.h").chmod(0o750)
    os.utime(root / "a/one.h", (1, 1))
    replace(root)
    assert snapshot(root) == NEW
    status = (root / "a/one.h").stat()
    assert status.st_mode & 0o777 == 0o750
    assert status.st_mtime > 1
    assert (root / "b/linked.h").samefile(root.parent / "other name.h")


@pytest.mark.parametrize("step", range(20))
def test_a_kill_leaves_whole_files_and_the_next_run_all_or_nothing(root, step):
    assert killed_at(step, root) == -signal.SIGKILL
    sources = {name: data for name, data in snapshot(root).items() if name in NEW}
    assert all(data in (OLD.get(name), NEW[name]) for name, data in sources.items())
    next_run(root)
    assert snapshot(root) in ((OLD, NEW) if sources == OLD else (NEW,))


JOURNAL_IS_WRITTEN = 11


def test_an_overwrite_that_was_cut_short_is_finished(root):
    killed_at(JOURNAL_IS_WRITTEN, root)
    (root / "b/linked.h").write_bytes(NEW["b/linked.h"][:3] + OLD["b/linked.h"][3:])
    assert len(next_run(root)) == len(NEW)
    assert snapshot(root) == NEW


@pytest.mark.parametrize("name", ["b/two.h", "b/linked.h"])
def test_an_edit_after_the_kill_is_never_overwritten(root, name):
    killed_at(JOURNAL_IS_WRITTEN, root)
    (root / name).write_bytes(b"mine")
    assert next_run(root) == []
    assert snapshot(root)[name] == b"mine"
    assert snapshot(root).keys() == OLD.keys()


def test_no_room_to_stage(root):
    def action():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        replace(root, {**NEW, "b/two.h": b"x" * 2000})

    assert in_child(action) == 2
    assert snapshot(root) == OLD


@pytest.mark.parametrize("step", range(6))
def test_a_full_disk_changes_nothing(root, monkeypatch, step):
    calls = itertools.count()

    def fsync(_):
        if next(calls) == step:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(UserError, match="cannot be written: no space left on device"):
        replace(root)
    assert snapshot(root) == OLD


def test_a_read_only_file_stops_all(root):
    (root / "b/two.h").chmod(0o444)
    with pytest.raises(UserError, match=r"two\.h: the file is read-only"):
        replace(root)
    assert snapshot(root) == OLD


@pytest.mark.parametrize("name", ["b/two.h", "c/made.h"])
def test_a_file_that_changed_before_the_rename_stops_all(root, name):
    write(root, {name: b"mine"})
    with pytest.raises(UserError, match="changed on disk"):
        replace(root)
    assert snapshot(root) == {**OLD, name: b"mine"}


def test_a_file_that_changed_since_it_was_indexed_is_refused(root):
    tree, path = Tree(root, {}), str(root / "a/one.h")
    tree.project("a/one.h").finish_index()
    write(root, {"a/one.h": b"mine, saved while the workers ran"})
    fixed = Fixed({path: SourceText(b"new")}, {path: tree.workspace.text(path)}, 1, {})
    with pytest.raises(UserError, match="changed on disk"):
        saving.save_fixed(tree.workspace, fixed)


def test_a_rename_that_fails_half_way_is_finished_by_the_next_run(root, monkeypatch):
    rename = os.replace

    def refuse(source, target):
        if target.endswith("two.h"):
            raise OSError(errno.EBUSY, "Device or resource busy")
        rename(source, target)

    with monkeypatch.context() as patched, pytest.raises(UserError, match="busy"):
        patched.setattr(os, "replace", refuse)
        replace(root)
    assert len(next_run(root)) == 2
    assert snapshot(root) == NEW
