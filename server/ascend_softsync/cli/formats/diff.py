"""A unified diff that `git apply` and `patch -p1` take."""

import os
import re
from collections.abc import Iterator

from ascend_softsync.cli.console import Console, harmless
from ascend_softsync.source.differences import changed_lines
from ascend_softsync.source.encoding import UTF8, Encoding, encode

_CONTEXT = 3  # unchanged lines on each side of a change
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_NEEDS_QUOTES = re.compile(rb'[\x00-\x1f"\\\x7f]')
_STYLES = {"+": "added", "-": "removed", "@": "note"}


def write(console: Console, name: str, old: bytes | None, new: bytes, encoding: Encoding) -> None:
    """`old` is None for a new file, and `new` is empty for a deleted one.

    Both texts are UTF-8; `encoding` is the file's.
    """
    for_eyes = console.out.isatty() or console.is_colored(console.out)
    # No patch can hold UTF-16.
    if for_eyes or encoding.codec.startswith("utf-16"):
        encoding = UTF8
    before = _LINE.findall(b"" if old is None else encode(old, encoding))
    lines = list(_hunks(before, _LINE.findall(encode(new, encoding))))
    if lines:
        lines[:0] = [
            b"--- %s\n" % (b"/dev/null" if old is None else _header(f"a/{name}")),
            b"+++ %s\n" % (_header(f"b/{name}") if new else b"/dev/null"),
        ]
    patch = b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines
    )
    if not for_eyes:
        console.raw(patch)
        return
    for line in patch.decode("utf-8", "surrogateescape").split("\n")[:-1]:
        shown = "\t".join(map(harmless, line.removesuffix("\r").split("\t")))
        style = _STYLES.get(line[:1])
        console.line(console.paint(shown, style) if style else shown)


def _hunks(before: list[bytes], after: list[bytes]) -> Iterator[bytes]:
    groups: list[list[tuple[range, range]]] = []
    for gone, come in changed_lines(before, after):
        if not groups or gone.start - groups[-1][-1][0].stop > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append((gone, come))
    for group in groups:
        first, last = group[0], group[-1]
        lead, tail = min(first[0].start, _CONTEXT), min(len(before) - last[0].stop, _CONTEXT)
        old, new = (range(first[n].start - lead, last[n].stop + tail) for n in (0, 1))
        yield b"@@ -%s +%s @@\n" % (_extent(old), _extent(new))
        done = old.start
        for gone, come in group:
            yield from (b" " + line for line in before[done : gone.start])
            yield from (b"-" + before[at] for at in gone)
            yield from (b"+" + after[at] for at in come)
            done = gone.stop
        yield from (b" " + line for line in before[done : old.stop])


def _extent(lines: range) -> bytes:
    """Counted from 1. An empty range is named by the line in front of it."""
    first = lines.start + bool(lines)
    return b"%d" % first if len(lines) == 1 else b"%d,%d" % (first, len(lines))


def _header(name: str) -> bytes:
    """Spelt as git spells a name with unusual characters."""
    raw = os.fsencode(name)
    if _NEEDS_QUOTES.search(raw):
        return b'"%s"' % _NEEDS_QUOTES.sub(lambda match: b"\\%03o" % match[0][0], raw)
    return raw + b"\t" if b" " in raw else raw
