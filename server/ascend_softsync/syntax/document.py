"""One file's outline, kept up to date as its text changes."""

from ascend_softsync import ir
from ascend_softsync.messages import UserError, message
from ascend_softsync.syntax import limits
from ascend_softsync.syntax.directives import preprocess
from ascend_softsync.syntax.lexical import blank
from ascend_softsync.syntax.macros import add_meaning, read_macro
from ascend_softsync.syntax.outline import Scanner
from ascend_softsync.syntax.search import INCLUDE
from ascend_softsync.syntax.trees import LiveTree


class Document:
    """Raises `UserError` past the size limit. Any other text has an outline."""

    def __init__(self, path: str, data: bytes, *, incremental: bool = False) -> None:
        self.path = path
        self._live = LiveTree() if incremental else None
        self._data = data
        self.outline = _read(path, data)

    def update(self, data: bytes) -> ir.BodyChange | None:
        """None if more than bodies changed: `outline` is then a new one."""
        self.outline, self._data = _read(self.path, data), data
        return None


def _read(path: str, data: bytes) -> ir.Outline:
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
    replacements: dict[str, str] = {}
    for macro in outline.macros:
        if macro.parameters is None:
            replacements[macro.name] = f"{replacements.get(macro.name, '')} {macro.replacement}"[
                :400
            ]
    Scanner(outline, source, preprocessed, replacements).scan()
    for macro in outline.macros:
        add_meaning(outline, macro, source[macro.start : macro.end], replacements)
    outline.functions.sort(key=lambda function: function.start)
    return outline
