"""The operating system's errors, which it words in English only."""

import errno

from ascend_softsync.messages import Message, message

_TRANSLATED = frozenset(
    (
        *("ENOENT", "EACCES", "EPERM", "EISDIR", "ENOTDIR", "ELOOP", "ENAMETOOLONG"),
        *("ENOSPC", "EDQUOT", "EROFS", "EIO"),
    )
)


def cause_of(error: OSError) -> Message | str:
    if (name := errno.errorcode.get(error.errno or 0)) in _TRANSLATED:
        return message(f"files.{name}")
    return (error.strerror or str(error)).lower()
