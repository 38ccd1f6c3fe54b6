"""Questions about a file that are answered without parsing it."""

import re
from functools import lru_cache

INCLUDE = re.compile(rb'#[ \t]*include(?:_next)?[ \t]*["<]([^">\r\n]+)[">]')


def include_targets(data: bytes) -> list[str]:
    """What the file includes, under any condition."""
    return [
        match[1].decode("utf-8", "replace")
        for match in INCLUDE.finditer(data)
        if not data[max(match.start() - 200, 0) : match.start()].rpartition(b"\n")[2].strip()
    ]


def may_define(data: bytes, name: str) -> bool:
    """False only if the file's outline has nothing of this name."""
    return b"##" in data or _word(name).search(data) is not None


@lru_cache(maxsize=4096)
def _word(name: str) -> re.Pattern[bytes]:
    word = re.escape("operator" if name.startswith("operator") else name).encode()
    return re.compile(word + rb"\b")
