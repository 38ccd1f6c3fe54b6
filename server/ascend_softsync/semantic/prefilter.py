"""Cheap tests on text that say what is worth parsing. They may err only towards yes."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from ascend_softsync import ir, syntax
from ascend_softsync.catalog import Catalog, Kind, names_of, shortest
from ascend_softsync.semantic.types import TENSORS

_LIBRARIES = Catalog()
_GM_TYPES = (b"__gm__", b"GM_ADDR", *(n.encode() for n, space in TENSORS.items() if space == "gm"))
_MARKERS = (b"aicore", b"AscendC::", b"kernel_operator", b"shmem", b"__simt_", b"MSTX_", *_GM_TYPES)
# Patterns that begin with a literal are found many times faster than one with alternatives.
_QUALIFIERS = (re.compile(rb"_DEVICE\s+\w"), re.compile(rb"AICORE\s+\w"))
_HOST_CONTAINER = re.compile(rb"std::(?:vector|string|(?:unordered_)?(?:map|set)|\w+stream)\b")
_REPORTS = (b"MSTX_", b"Sanitizer", b"sanitizer_report", b"softsync-")
_RAW_OPEN_LOOP = re.compile(rb"while ?\((?![\s\\]*+(?:0|false|/))")

# These apply to code without comments, strings and white space.
_SPACE = b" \t\r\n\\"
_OPEN_LOOP = re.compile(rb"while\((?!0\)|false\))")
_GROUP = rb"\((?:[^;(){}&|]++|\((?:[^;(){}&|]++|\(\))*+\))*+\)"
_COUNTED = re.compile(
    rb"for\([^;]*+;"
    rb"(?P<test>(?P<counter>[\w.]++)(?:[+*]\w++)?+(?:[<>]=?+|!=)(?:[^;&|?(]++|%s)*+);"
    rb"(?P<step>(?:[^;(){}?]++|%s)*+)\)" % (_GROUP, _GROUP)
)
_CORE_NUMBERS = "|".join(sorted(names_of("core", "core-count"))).encode()
_NO_READ = re.compile(rb"sizeof\(\w++\)|static_cast<\w++>\(\w[\w.*]*+\)|(?:%s)\(\)" % _CORE_NUMBERS)
_MAY_READ = re.compile(rb"[(\[]|->|(?<!\w)\*")
_MOVES = re.compile(rb"(?:\+\+|--)([\w.]++)|([\w.]++)(?:\+\+|--|(?:[-+*/]|<<|>>)=|=\2\+)")
_RANGE = re.compile(rb"for\((?:[^;()]++|\([^;()]*+\))*+\)")
_ASSIGNED = re.compile(rb"(?:[;{})]|else)(?:this->)?+([\w.]++)(?:[-*/%|&^]?=(?!=)|--)|--(\w++)")
_WORD = re.compile(rb"[\w.]+")
_COMPOUND = (b"if", b"for", b"switch", b"do", b"#")
_EXITS = (b"break", b"return")
_NEAR_DECLARATION = 2000  # bytes in front of a loop
_MOST_INNER_LOOPS = 64  # The body of each is searched, which takes quadratic time.


def is_device_code(data: bytes) -> bool:
    """Whether the text says that it is Ascend C. A header may leave that to its includer."""
    return any(word in data for word in _MARKERS) or any(q.search(data) for q in _QUALIFIERS)


def names_host_container(data: bytes) -> bool:
    """Whether the text names a type that needs a heap, which a core does not have."""
    return _HOST_CONTAINER.search(data) is not None


def names_memory(data: bytes) -> bool:
    """Whether the text names a type of GM, or a library function that polls use."""
    return any(word in data for word in (*_GM_TYPES, *_stems("load", "flush")))


def may_wait(data: bytes, macros: Sequence[ir.Macro] = ()) -> bool:
    """Whether the text may hold a wait, given the macros that hold parts of loops."""
    return may_loop(data, macros) or _LIBRARIES.may_name(data, "wait")


def may_loop(data: bytes, macros: Sequence[ir.Macro] = ()) -> bool:
    """Whether some loop here can end other than by counting."""
    used = [macro for macro in macros if macro.name.encode() in data]
    if not used and b"for" not in data and b"while" not in data and b"goto" not in data:
        return False
    if any(_begins_its_line(data, loop.start()) for loop in _RAW_OPEN_LOOP.finditer(data)):
        return True  # It is seldom in a comment, and this spares each key a scan of the whole text.
    code = syntax.without_comments(data)
    if all(syntax.role_of(macro) == "exit" for macro in syntax.with_inner_macros(used, macros)):
        # It only matters that they may leave a loop, so the far dearer expansion is spared.
        for name in {macro.name for macro in used}:
            code = re.sub(rb"%s\b" % name.encode(), b"break", code)
    elif expanded := syntax.expand(syntax.view(code), 0, macros):
        code = syntax.to_bytes(expanded.text)
    code = code.translate(None, _SPACE)
    if b"goto" in code or _OPEN_LOOP.search(code):
        return True
    start = -1
    while (start := code.find(b"for(", start + 1)) >= 0:
        if not _only_counts(code, start):
            return True
    return False


def _begins_its_line(data: bytes, offset: int) -> bool:
    return data[max(offset - 80, 0) : offset].rstrip(b" \t}").endswith(b"\n")


def may_matter_otherwise(data: bytes) -> bool:
    """Whether device code with no wait can have a finding that no other file's wait leads to."""
    reports = any(word in data for word in _REPORTS)
    return reports or _LIBRARIES.may_sync_silently(data) or may_write_flag(data)


def may_write_flag(data: bytes) -> bool:
    """Whether the text may hold a scalar write that reaches other cores at once."""
    scalar_add = (adds := data.count(b"AtomicAdd")) > 0 and adds > data.count(b"SetAtomicAdd")
    return scalar_add or any(word in data for word in (b"volatile", *_stems("store", "flush")))


@cache
def _stems(*kinds: Kind) -> list[bytes]:
    return shortest([name.encode() for name in names_of(*kinds)])


def _only_counts(code: bytes, start: int) -> bool:
    """Whether the `for` at `start` has no way out, and only its step modifies its header."""
    counted = _COUNTED.match(code, start)
    if not (header := counted or _RANGE.match(code, start)):
        return False
    body = code[header.end() : _end_of_statement(code, header.end())]
    if any(word in body for word in _EXITS) or body.count(b"for(") > _MOST_INNER_LOOPS:
        return False
    if counted is None:
        return True
    counter, step = counted["counter"], counted["step"]
    if not _always_moves(counter, step):
        return False
    amounts = set(_WORD.findall(step)) - {counter}
    if any(_may_be_filled(amount, code, start, body) for amount in amounts):
        return False
    assigned = {first or second for first, second in _ASSIGNED.findall(b";" + body)}
    return assigned.isdisjoint(_WORD.findall(counted["test"] + b" " + step))


def _may_be_filled(name: bytes, code: bytes, loop: int, body: bytes) -> bool:
    """Whether it looks like an out-parameter: an argument that starts as a literal or as none."""
    if name.isupper() or name.isdigit() or (name + b"," not in body and name + b")" not in body):
        return False
    start = rb"(?:int|_t|bool|auto)%s(?:=?\{?(?:\d\w*+|false)?\}?)[;,]" % re.escape(name)
    return re.search(start, code[max(loop - _NEAR_DECLARATION, 0) : loop + 80]) is not None


@lru_cache(maxsize=1024)
def _always_moves(counter: bytes, step: bytes) -> bool:
    """An amount that is read from memory may stay zero until a flag comes."""
    step = _NO_READ.sub(b"1", step.replace(b"this->", b""))
    moves = filter(None, map(_MOVES.match, step.split(b",")))
    return not _MAY_READ.search(step) and any(counter in move.groups() for move in moves)


def _end_of_statement(code: bytes, start: int) -> int:
    """For a compound statement without braces, it is the end of the block around it."""
    braced = code.startswith(b"{", start)
    if not braced and not code.startswith(_COMPOUND, start):
        return code.find(b";", start) + 1 or len(code)
    end, depth = start + braced, 1
    while depth and (close := code.find(b"}", end)) >= 0:
        depth += code.count(b"{", end, close) - 1
        end = close + 1
    return len(code) if depth else end
