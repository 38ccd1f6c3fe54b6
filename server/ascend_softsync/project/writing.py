"""Replaces several files so that each stays whole, and an interrupted run can be finished.

Every new text is first staged beside its file. Then a journal names them all, and they are renamed
into place. So with a journal left behind the write can be completed; without one it never began.
"""

import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from typing import NamedTuple

from ascend_softsync.messages import UserError, message
from ascend_softsync.project import files
from ascend_softsync.project.identity import identify, relative

_STAGED = ".softsync-staged"
_JOURNAL = ".softsync-journal"
LEFTOVER_SUFFIXES = (_STAGED, _JOURNAL)


class Replacement(NamedTuple):
    path: str  # real, so that symbolic links to it stay as they are
    old: bytes | None  # what the file must still hold; None if it must not exist
    new: bytes


def replace_files(replacements: Sequence[Replacement]) -> None:
    """Raises UserError. No file has changed then, unless it came after the first rename."""
    if not replacements:
        return
    # Beside a file that exists, which is where the next run's listing will come by.
    folder = os.path.dirname(min(replacements, key=lambda one: one.old is None).path)
    journal = os.path.join(folder, _JOURNAL)
    # Those that are overwritten go first, since only they can still run out of space.
    ordered = sorted(replacements, key=lambda one: not _has_hard_links(one.path))
    staged = [_staged(one.path) for one in ordered]
    try:
        for path, old, new in ordered:
            with _writing(path):
                _stage(path, new, exists=old is not None)
        for path, old, _ in ordered:
            if current(path) != old:
                raise files.fault_in(path, message("files.changed_meanwhile"))
        with _writing(journal):
            _stage(journal, _journal_text(ordered, folder), exists=False)
            os.replace(_staged(journal), journal)
        for path, old, _ in ordered:
            with _writing(path):
                _commit(path, old)
    finally:
        # Only a write that stopped half way leaves something, for `recover`.
        left = list(map(os.path.lexists, staged))
        if left[0] or not any(left):
            _remove([journal, _staged(journal), *staged])


def recover(leftovers: Sequence[str]) -> list[str]:
    """Finishes or clears away what an interrupted run left. Returns the files that it changed."""
    finished = []
    for journal in (path for path in leftovers if os.path.basename(path) == _JOURNAL):
        pending = _pending(journal)
        # The rest of a fix on top of somebody's later edit would be a guess.
        if all(_is_untouched(*entry) for entry in pending):
            for path, _, _ in pending:
                with _writing(path):
                    _commit(path, current(path))
                finished.append(path)
    _remove(leftovers)
    return finished


@contextmanager
def exclusive(folders: Iterable[str]) -> Iterator[None]:
    """Makes runs that write take turns, where the file system has locks."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            for folder in sorted(set(folders)):
                with suppress(OSError):
                    descriptor = os.open(folder, os.O_RDONLY)
                    stack.callback(os.close, descriptor)
                    fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextmanager
def _writing(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise files.fault_in(path, files.system_error("unwritable", error)) from error


def _staged(path: str) -> str:
    """Short whatever the file's name is, which may be as long as names can be."""
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{_digest(os.fsencode(name))[:16]}{_STAGED}")


def _stage(path: str, data: bytes, *, exists: bool) -> None:
    staged = _staged(path)
    status = os.stat(path) if exists else None
    if status and not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise files.fault_in(path, message("files.read_only"))
    os.makedirs(os.path.dirname(path), exist_ok=True)
    _remove([staged])
    with open(staged, "xb") as file:
        if status:
            if sys.platform != "win32":
                with suppress(OSError):  # only root may give a file away
                    os.chown(staged, -1, status.st_gid)
                    os.chown(staged, status.st_uid, -1)
            # Before the write, which then gives the file the new time that build tools look for.
            shutil.copystat(path, staged)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _commit(path: str, old: bytes | None) -> None:
    staged = _staged(path)
    if old is None or not _has_hard_links(path):
        os.replace(staged, path)
        return
    # A rename would part the file from its other names, so it is overwritten in one call.
    with open(staged, "rb") as source:
        new = source.read()
    try:
        _overwrite(path, new)
    except BaseException:
        _overwrite(path, old)
        raise
    os.remove(staged)


def _overwrite(path: str, data: bytes) -> None:
    with open(path, "r+b") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())


def _has_hard_links(path: str) -> bool:
    return os.path.exists(path) and os.stat(path).st_nlink > 1


def _journal_text(replacements: Sequence[Replacement], folder: str) -> bytes:
    entries = [
        {
            "path": relative(path, folder),
            "old": None if old is None else _digest(old),
            "overwritten": old.hex() if old is not None and _has_hard_links(path) else None,
        }
        for path, old, _ in replacements
    ]
    return json.dumps({"version": 1, "files": entries}).encode()


def _pending(journal: str) -> list[tuple[str, str | None, bytes | None]]:
    """Each file that is still staged, its old digest, and its old text if it has hard links."""
    folder = os.path.dirname(journal)
    try:
        entries = [
            (
                identify(os.path.join(folder, entry["path"])),
                entry["old"],
                entry["overwritten"] and bytes.fromhex(entry["overwritten"]),
            )
            for entry in json.loads(files.read(journal)[0])["files"]
        ]
    except (UserError, ValueError, LookupError, TypeError):
        return []
    return [entry for entry in entries if os.path.isfile(_staged(entry[0]))]


def _is_untouched(path: str, digest: str | None, overwritten: bytes | None) -> bool:
    now = current(path)
    if now is None or not overwritten:
        return digest == (None if now is None else _digest(now))
    # An overwrite that was cut short leaves the start of the new text and the rest of the old.
    new = current(_staged(path)) or b""
    pairs = enumerate(zip(now, new, strict=False))
    cut = next((at for at, (a, b) in pairs if a != b), min(len(now), len(new)))
    return now == new or now[cut:] == overwritten[cut:]


def current(path: str) -> bytes | None:
    """None if there is no such file."""
    try:
        return files.read(path)[0] if os.path.lexists(path) else None
    except UserError as error:
        raise files.fault_in(path, error.reason) from error


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def _remove(paths: Iterable[str]) -> None:
    for path in paths:
        with suppress(OSError):
            os.remove(path)
