"""The texts that the client has open."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable

from lsprotocol import types

from ascend_softsync.lsp.identity import name_of, path_of
from ascend_softsync.source.text import SourceText, Unit

_SURROGATE = re.compile("[\ud800-\udfff]")


class Document:
    """`text` and offsets leave out a BOM, as the workspace does; positions count it."""

    def __init__(self, item: types.TextDocumentItem) -> None:
        self.uri = item.uri  # as the client spelled it on opening
        self.path = path_of(item.uri)
        self.version = item.version
        self._hold(SourceText(_encode(item.text)))

    def offset(self, line: int, column: int, unit: Unit) -> int:
        return max(self._whole.offset(line, column, unit) - self._margin, 0)

    def position(self, offset: int, unit: Unit) -> tuple[int, int]:
        return self._whole.position(offset + self._margin, unit)

    def apply(self, changes: Iterable[types.TextDocumentContentChangeEvent], unit: Unit) -> None:
        text = self._whole
        for change in changes:
            data = _encode(change.text)
            if isinstance(change, types.TextDocumentContentChangePartial):
                edges = change.range.start, change.range.end
                start, end = sorted(text.offset(at.line, at.character, unit) for at in edges)
                text = text.edited(start, end, data)
            else:
                text = SourceText(data)
        self._hold(text)

    def _hold(self, whole: SourceText) -> None:
        self._whole = whole
        self._margin = len(BOM_UTF8) if whole.data.startswith(BOM_UTF8) else 0
        self.text = SourceText(whole.data[self._margin :]) if self._margin else whole


class Documents:
    """A file can be open twice, through a link. The document used last then stands for it."""

    def __init__(self) -> None:
        self._by_name: dict[str, Document] = {}
        self._by_path: dict[str, list[Document]] = {}

    def paths(self) -> list[str]:
        return list(self._by_path)

    def find(self, uri: str) -> Document | None:
        return self._by_name.get(name_of(uri))

    def all_of(self, path: str) -> list[Document]:
        return self._by_path.get(path, [])

    def current(self, path: str) -> Document | None:
        return documents[-1] if (documents := self._by_path.get(path)) else None

    def open(self, item: types.TextDocumentItem) -> Document:
        self.close(item.uri)
        document = Document(item)
        self._by_name[name_of(item.uri)] = document
        self._by_path.setdefault(document.path, []).append(document)
        return document

    def make_current(self, document: Document) -> None:
        self._by_path[document.path].sort(key=lambda other: other is document)

    def close(self, uri: str) -> Document | None:
        if (document := self._by_name.pop(name_of(uri), None)) is not None:
            self._by_path[document.path].remove(document)
            if not self._by_path[document.path]:
                del self._by_path[document.path]
        return document


def _encode(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        # Half a surrogate pair is one column wide, and so is its replacement.
        return _SURROGATE.sub("\ufffd", text).encode()
