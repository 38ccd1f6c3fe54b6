"""One file's outline, kept up to date as its text changes."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import blake2b

from ascend_softsync import ir
from ascend_softsync.messages import UserError, message
from ascend_softsync.syntax import limits
from ascend_softsync.syntax.bodies import BodyText
from ascend_softsync.syntax.directives import CONDITIONALS, Preprocessed, preprocess
from ascend_softsync.syntax.extents import Extents
from ascend_softsync.syntax.lexical import BROKEN, blank
from ascend_softsync.syntax.macros import add_meaning, read_macro
from ascend_softsync.syntax.outline import Scanner
from ascend_softsync.syntax.search import INCLUDE
from ascend_softsync.syntax.trees import LiveTree, difference

_INSIDE_A_BODY = CONDITIONALS | {"pragma"}


class Document:
    """Raises `UserError` past the size limit. Any other text has an outline.

    An incremental document keeps the tree of the body that was edited last. No other tree outlives
    the lowering of its body.
    """

    def __init__(self, path: str, data: bytes, *, incremental: bool = False) -> None:
        self.path = path
        self._live = LiveTree() if incremental else None
        self._data = data
        self._reading = _read(path, data)

    @property
    def outline(self) -> ir.Outline:
        return self._reading.outline

    def update(self, data: bytes) -> ir.BodyChange | None:
        """None if more than bodies changed: `outline` is then a new one."""
        if data == self._data:
            return ir.BodyChange((), frozenset())
        change = self._update_one_body(data) or self._update_all(data)
        self._data = data
        return change

    def _update_one_body(self, data: bytes) -> ir.BodyChange | None:
        """Reads only the edited function, if nothing outside it can have changed its meaning."""
        if not self._reading.sound or len(data) > limits.FILE_BYTES:
            return None
        start, old_end, new_end = difference(self._data, data)
        functions, shift = self.outline.functions, new_end - old_end
        index = bisect_right(functions, start, key=lambda function: function.start) - 1
        if index < 0 or (function := functions[index]).origin != "code":
            return None
        old = _body_text(function)
        if old.damage or start <= function.start + old.opening or old_end >= function.end:
            return None
        raw = data[function.start : function.end + shift]
        source = blank(raw)
        # A quote this near the end could pair with one that follows the function.
        if BROKEN in source or b"'" in raw[-10:]:
            return None
        text = _self_contained(source)
        if text is None or (b"#" in function.source and not _self_contained(function.source)):
            return None
        extents = Extents(text.code)
        if extents.body_end(old.opening, old.indent)[0] != len(source) or not extents.sound:
            return None
        conditionals = tuple(line for line in text.directives if line.keyword in CONDITIONALS)
        new = replace(old, code=text.code.encode("latin-1"), conditionals=conditionals)
        if shift:
            self._shift(index + 1, old_end, shift)
        return self._rewrite([(function, source, new)])

    def _shift(self, index: int, offset: int, shift: int) -> None:
        outline = self.outline
        for function in outline.functions[index:]:
            function.start += shift
        outline.macros = [
            replace(m, start=m.start + shift, end=m.end + shift) if m.start > offset else m
            for m in outline.macros
        ]
        outline.includes = [
            replace(i, start=i.start + shift, end=i.end + shift) if i.start > offset else i
            for i in outline.includes
        ]

    def _update_all(self, data: bytes) -> ir.BodyChange | None:
        """Reads the file anew, and keeps the old objects if the difference lies in bodies."""
        old, self._reading = self._reading, _read(self.path, data)
        if old.shape != self._reading.shape:
            return None
        kept, fresh = old.outline, self._reading.outline
        self._reading.outline = kept
        kept.macros, kept.includes, kept.damage = fresh.macros, fresh.includes, fresh.damage
        pairs = list(zip(kept.functions, fresh.functions, strict=True))
        for function, new in pairs:
            function.start = new.start
        return self._rewrite((function, new.source, _body_text(new)) for function, new in pairs)

    def _rewrite(self, bodies: Iterable[tuple[ir.Function, bytes, BodyText]]) -> ir.BodyChange:
        changed: list[ir.Function] = []
        words: set[str] = set()
        for function, source, body in bodies:
            if source != function.source or body != function.lower:
                before, body.live = function.words, self._live
                function.rewrite(source, body)
                changed.append(function)
                words |= before ^ function.words
        return ir.BodyChange(tuple(changed), frozenset(words))


def _body_text(function: ir.Function) -> BodyText:
    assert isinstance(function.lower, BodyText)
    return function.lower


def _self_contained(source: bytes) -> Preprocessed | None:
    """A function's text, unless its directives reach outside it."""
    text = preprocess(source.decode("latin-1"))
    local = all(line.keyword in _INSIDE_A_BODY for line in text.directives)
    return text if local and text.paired and not text.lost else None


@dataclass(slots=True)
class _Reading:
    outline: ir.Outline
    shape: bytes  # a digest of all but the bodies and the offsets
    sound: bool  # all braces, comments and `#if`s are closed, and the outline has no damage


def _read(path: str, data: bytes) -> _Reading:
    if len(data) > limits.FILE_BYTES:
        raise UserError(message("source.too-large", size=len(data), limit=limits.FILE_BYTES))
    source = blank(data)
    text = source.decode("latin-1")
    preprocessed = preprocess(text)
    outline = ir.Outline(path)
    for line in preprocessed.directives:
        if line.keyword == "define" and (macro := read_macro(text, line)):
            outline.macros.append(macro)
        elif line.keyword.startswith("include") and (match := INCLUDE.match(data, line.start)):
            target = match[1].decode("utf-8", "replace")
            outline.includes.append(ir.Include(target, line.start, match.end(), line.guards))
    replacements: dict[str, str] = {}  # of all definitions of a name, for the qualifiers in them
    for macro in outline.macros:
        if macro.parameters is None:
            known = replacements.get(macro.name, "")
            replacements[macro.name] = f"{known} {macro.replacement}"[:400]
    scanner = Scanner(outline, source, preprocessed, replacements)
    scanner.scan()
    for macro in outline.macros:
        add_meaning(outline, macro, source[macro.start : macro.end], replacements)
    outline.functions.sort(key=lambda function: function.start)
    sound = scanner.extents.sound and preprocessed.paired and BROKEN not in source
    return _Reading(outline, _shape(outline, preprocessed.code), sound and not outline.damage)


def _shape(outline: ir.Outline, code: str) -> bytes:
    parts: list[object] = [(m.name, m.parameters, m.replacement, m.guards) for m in outline.macros]
    parts += [(include.target, include.guards) for include in outline.includes]
    done = 0
    for function in outline.functions:
        parts.append(function.source[: _body_text(function).opening])
        if function.origin == "code":
            parts.append(" ".join(code[done : function.start].split()))
            parts.append(code[function.start : function.start + _body_text(function).opening])
            done = function.end
    parts.append(" ".join(code[done:].split()))
    return blake2b(repr(parts).encode(), digest_size=16).digest()
