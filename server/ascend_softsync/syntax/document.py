"""One file's outline, kept up to date as its text changes."""

from bisect import bisect_right
from dataclasses import dataclass, replace

from ascend_softsync import ir, limits
from ascend_softsync.messages import UserError, message
from ascend_softsync.syntax.bodies import text_of
from ascend_softsync.syntax.directives import CONDITIONALS, Preprocessed, preprocess
from ascend_softsync.syntax.extents import Extents
from ascend_softsync.syntax.lexical import BROKEN, blank
from ascend_softsync.syntax.macros import add_meaning, read_macro
from ascend_softsync.syntax.outline import Scanner
from ascend_softsync.syntax.reconciling import reconcile
from ascend_softsync.syntax.search import INCLUDE
from ascend_softsync.syntax.spelling import respelled, to_bytes, view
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

    def update(self, data: bytes) -> ir.Change | None:
        """None if anything may have changed. `outline` may be a new one in either case."""
        if data == self._data:
            return ir.Change(self.path)
        change = self._update_one_body(data) or self._update_all(data)
        self._data = data
        return change

    def _update_one_body(self, data: bytes) -> ir.Change | None:
        """Reads only the edited function, if nothing outside it can have changed its meaning."""
        if not self._reading.sound or len(data) > limits.FILE_BYTES:
            return None
        start, old_end, new_end = difference(self._data, data)
        functions, shift = self.outline.functions, new_end - old_end
        index = bisect_right(functions, start, key=lambda function: function.start) - 1
        if index < 0 or (function := functions[index]).origin != "code":
            return None
        old = text_of(function)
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
        new = replace(old, code=to_bytes(text.code), conditionals=conditionals)
        if shift:
            self._shift(index + 1, old_end, shift)
        new.live, change = self._live, ir.Change(self.path)
        if source != function.source or new != old:
            change.rewrite(function, source, new)
        return change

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

    def _update_all(self, data: bytes) -> ir.Change | None:
        old, self._reading = self.outline, _read(self.path, data)
        if change := reconcile(old, self.outline, self._live):
            change.words |= _differing_words(self._data, data)
        return change


def _differing_words(old: bytes, new: bytes) -> frozenset[str]:
    """Those that came to the edited lines, or went from them."""
    start, old_end, new_end = difference(old, new)
    start = old.rfind(b"\n", 0, start) + 1
    rest = len(old[old_end:].partition(b"\n")[0])
    return ir.words_in(old[start : old_end + rest]) ^ ir.words_in(new[start : new_end + rest])


def _self_contained(source: bytes) -> Preprocessed | None:
    """A function's text, unless its directives reach outside it."""
    text = preprocess(view(source))
    local = all(line.keyword in _INSIDE_A_BODY for line in text.directives)
    return text if local and text.paired and not text.lost else None


@dataclass(slots=True)
class _Reading:
    outline: ir.Outline
    sound: bool  # all braces, comments and `#if`s are closed, and the outline has no damage


def _read(path: str, data: bytes) -> _Reading:
    if len(data) > limits.FILE_BYTES:
        raise UserError(message("source.too-large", size=len(data), limit=limits.FILE_BYTES))
    source = blank(data)
    text = view(source)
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
    if not source.isascii():
        respelled(outline)
    sound = scanner.extents.sound and preprocessed.paired and BROKEN not in source
    return _Reading(outline, sound and not outline.damage)
