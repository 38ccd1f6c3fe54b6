"""Questions about a file that are answered without parsing it."""

import re
from collections.abc import Iterator
from fnmatch import translate
from functools import lru_cache

from ascend_softsync.syntax.brackets import nested
from ascend_softsync.syntax.types import parse_type

INCLUDE = re.compile(rb'#[ \t]*include(?:_next)?[ \t]*["<]([^"<>\r\n]++)[">]')

_WINDOW = 240  # how far back the context of a name is read
_SHORT_WORD = 4  # such a word is part of so many others that a pattern of its own pays
_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
# Brackets are counted only where no comment, escape or directive could mislead.
_ARGUMENTS = nested(r"\(", r"\)", r"""[^()"'/#;]++|/(?![/*])|"[^"\\\n]*+\"""", 4)
_ANGLES = nested("<", ">", r"[^<>\"'/#;{}]++", 3)
_USED = re.compile(
    rf"""\s*+(?:{_ANGLES}\s*+)?+
    (?: {_ARGUMENTS}\s*+(?:[;,)\].?+*|^%<>!]|[=-][^>]|&&)  # a call, or a mere declaration
      | [.?+*&|^%>!\]-] | :: | == | <[<= ]                 # an operand, a qualifier, a type
      | (?!final\b|alignas\b|__\w+)[a-z_]\w*+\s*+[;=(]     # the type of a variable
    )""".encode(),
    re.VERBOSE,
)
_INSTANCE = re.compile(rf"\s*+{_ANGLES}".encode())
_TEMPLATE_PARAMETER = re.compile(rb"\s*+[,>=]")
_DEFINED = re.compile(rf"\s*+{_ARGUMENTS}\s*+(?:const\s*+)?\{{".encode())
_OPERAND = (b".", b"->", b"=", b"[", b"+", b"-", b"%", b"|", b"^", b"!", b"?", b"<", b" return")
_QUOTED = re.compile(rb"""[^"'/\\]*+"[^"/]*+\Z""")
_UNSURE = re.compile(rb"[/#\"'\\]")
_PASTE = re.compile(rb"(?:[\s\\]*+##[\s\\]*+\w++)++(?=\s*+(?:<[^;()]*>\s*)?[({:])")
_METHOD = re.compile(rb"\s*(?:<[^;{}]*>\s*)?::\s*[~\w]+\s*\(")
_WORD = re.compile(rb"\w++")
_PARAMETERS = re.compile(rb"define\s+\w+\(([^()]*)")


def include_targets(data: bytes) -> list[str]:
    """What the file includes, under any condition."""
    targets = []
    for match in INCLUDE.finditer(data):
        start = match.start()
        if start and data[start - 1] != 10:
            before = _line_before(data, start).strip()
            if before and not before.endswith(b"*/"):
                continue
        targets.append(match[1].decode("utf-8", "replace"))
    return targets


def places_of(data: bytes, word: bytes) -> Iterator[int]:
    """Where it stands as a whole word."""
    if 0 < len(word) <= _SHORT_WORD:
        yield from map(re.Match.start, _whole_word(word).finditer(data))
        return
    start = data.find(word) if word else -1
    while start >= 0:
        end = start + len(word)
        if not (start and data[start - 1] in _WORD_BYTES) and not (
            end < len(data) and data[end] in _WORD_BYTES
        ):
            yield start
        start = data.find(word, end)


@lru_cache(maxsize=1024)
def _whole_word(word: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"%s(?<!\w%s)(?!\w)" % (re.escape(word), re.escape(word)))


def defines_method_of(data: bytes, owner: str) -> bool:
    """Whether the file may define a method outside its class."""
    word = owner.encode()
    return any(_METHOD.match(data, start + len(word)) for start in places_of(data, word))


def template_arguments(data: bytes, name: str) -> Iterator[tuple[str, ...]]:
    """Those of each `name<...>` that is a type, and not the qualifier of a method's definition."""
    word = name.encode()
    for start in places_of(data, word):
        found = _INSTANCE.match(data, start + len(word))
        if found and not _METHOD.match(data, start + len(word)):
            yield parse_type(name + found[0].decode(errors="replace")).arguments


def may_define(data: bytes, name: str, pasted: frozenset[str] | None = None) -> bool:
    """False only if the file's outline has nothing of this name.

    Whoever asks about many names can keep the file's `pasted_names`, and so halve the time.
    """
    if not name.isidentifier():  # an operator, a destructor, or a name with pasted parts
        return all(part.encode() in data for part in re.findall(r"\w+", name))
    word = name.encode()
    for start in places_of(data, word):
        if not _only_used(data, start, start + len(word)):
            return True
    patterns = pasted_names(data) if pasted is None else pasted
    return bool(patterns) and _any_of(patterns).match(name) is not None


@lru_cache(maxsize=256)
def _any_of(patterns: frozenset[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)))


def _line_before(data: bytes, offset: int) -> bytes:
    return data[max(offset - _WINDOW, 0) : offset].rpartition(b"\n")[2].rpartition(b"\r")[2]


def _only_used(data: bytes, start: int, end: int) -> bool:
    line = _line_before(data, start).rstrip()
    if b"//" in line and b'"' not in line and b"*/" not in line:
        return True
    if _QUOTED.match(line) or (line.endswith(b"::") and line.lstrip().startswith(b"using ")):
        return True
    if line.endswith((b"typename", b"class")) and _TEMPLATE_PARAMETER.match(data, end):
        return True
    if line.endswith(b"define") or b"typedef" in line or _DEFINED.match(data, end):
        return False
    if line.endswith(_OPERAND) or _USED.match(data, end):
        return True
    if _UNSURE.search(line) or line.endswith((b"*", b"&")):
        return False
    # An argument or a parameter; a macro's argument is no definition of the outline either.
    statement = line.rpartition(b";")[2].rpartition(b"{")[2]
    return statement.count(b"(") > statement.count(b")")


def pasted_names(data: bytes) -> frozenset[str]:
    """Patterns for the functions and classes that `##` may name."""
    patterns = set()
    parameters: list[bytes] = []
    position = 0
    while (at := data.find(b"##", position)) >= 0:
        if (define := data.rfind(b"define", position, at)) >= 0 and (
            header := _PARAMETERS.match(data, define)
        ):
            parameters = _WORD.findall(header[1])
        first = _WORD.match(data[max(at - _WINDOW, 0) : at].rstrip(b" \t\r\n\\")[::-1])
        rest = _PASTE.match(data, at, at + 4 * _WINDOW)
        position = rest.end() if rest else at + 2
        if first and rest:
            parts = [first[0][::-1], *_WORD.findall(rest[0])]
            patterns.add(b"".join(b"*" if part in parameters else part for part in parts).decode())
    return frozenset(patterns)
