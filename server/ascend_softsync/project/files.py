"""Reads files from the disk, with errors that name the cause."""

import os
import stat
from typing import NamedTuple

from ascend_softsync.messages import Message, UserError, message
from ascend_softsync.messages.system import cause_of

# Far past what the parser accepts in any encoding. It keeps a huge file out of memory.
MAX_READ_BYTES = 32 << 20


class Stamp(NamedTuple):
    """Differs once a file has been written or replaced."""

    modified: int
    size: int
    inode: int


def stamp_of(status: os.stat_result) -> Stamp:
    return Stamp(status.st_mtime_ns, status.st_size, status.st_ino)


def read(path: str, limit: int = MAX_READ_BYTES) -> tuple[bytes, Stamp]:
    """Raises UserError, whose message does not repeat the path."""
    try:
        status = os.stat(path)
        # Opening a pipe or a device could block for ever.
        if not stat.S_ISREG(status.st_mode):
            raise UserError(message("files.not_regular"))
        if status.st_size > limit:
            raise UserError(message("files.too_large", size=status.st_size, limit=limit))
        with open(path, "rb", buffering=0) as file:
            return file.read(), stamp_of(status)
    except OSError as error:
        raise UserError(system_error("unreadable", error)) from error


def system_error(key: str, error: OSError) -> Message:
    return message(f"files.{key}", cause=cause_of(error))


def fault_in(path: str, reason: Message) -> UserError:
    return UserError(message("files.fault", path=path, reason=reason))
