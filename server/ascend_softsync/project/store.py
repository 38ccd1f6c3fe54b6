"""What depends on one text alone: the text, its parse and a few facts. Buffers win over the disk."""

from collections import OrderedDict
from typing import NamedTuple

from ascend_softsync import syntax
from ascend_softsync.analysis import triggers
from ascend_softsync.ir import BodyChange, Outline
from ascend_softsync.messages import Message, UserError, message
from ascend_softsync.project import files
from ascend_softsync.project.identity import is_uri
from ascend_softsync.source.encoding import decode
from ascend_softsync.source.text import SourceText

# For texts that are neither open nor parsed.
_TEXT_BUDGET = 24 << 20

_EMPTY = SourceText(b"")


class Facts(NamedTuple):
    """All that the index keeps of a file."""

    includes: tuple[str, ...] = ()  # as written
    device: bool = False
    may_wait: bool = False
    may_matter: bool = False
    fault: Message | None = None  # why it cannot be read
    stamp: files.Stamp | None = None  # of the file when it was read; None for a buffer


class Store:
    def __init__(self) -> None:
        self.buffers: dict[str, SourceText] = {}
        self.parsed_bytes = 0  # of the files that are not open
        self._texts: OrderedDict[str, SourceText] = OrderedDict()
        self._text_bytes = 0
        # A parse holds on to its text, so that the two agree even if the disk changes unnoticed.
        self._documents: dict[str, tuple[syntax.Document, SourceText]] = {}
        self._refusals: dict[str, Message] = {}

    def text(self, path: str) -> SourceText:
        """Empty for a file that cannot be read."""
        if (text := self.buffers.get(path)) is not None:
            return text
        if parsed := self._documents.get(path):
            return parsed[1]
        if (text := self._texts.get(path)) is not None:
            self._texts.move_to_end(path)
            return text
        try:
            text = SourceText(_load(path)[0])
        except UserError:
            text = _EMPTY
        self._texts[path] = text
        self._text_bytes += len(text.data)
        while self._text_bytes > _TEXT_BUDGET:
            self._text_bytes -= len(self._texts.popitem(last=False)[1].data)
        return text

    def facts(self, path: str, user_waits: tuple[bytes, ...]) -> Facts:
        """Reads the file each time, and keeps nothing."""
        try:
            data, stamp = (self.buffers[path].data, None) if path in self.buffers else _load(path)
        except UserError as error:
            return Facts(fault=error.reason)
        includes = tuple(dict.fromkeys(syntax.include_targets(data)))
        if not (triggers.is_device_code(data) or any(name in data for name in user_waits)):
            return Facts(includes, stamp=stamp)
        may_wait = triggers.may_wait(data, user_waits)
        may_matter = may_wait or triggers.may_matter(data, user_waits)
        return Facts(includes, True, may_wait, may_matter, None, stamp)

    def outline(self, path: str) -> Outline:
        """Empty for a file that the parser refuses."""
        if parsed := self._documents.get(path):
            return parsed[0].outline
        if path not in self._refusals:
            text = self.text(path)
            try:
                document = syntax.Document(path, text.data, incremental=path in self.buffers)
            except UserError as error:
                self._refusals[path] = error.reason
            else:
                self._documents[path] = document, text
                self.parsed_bytes += 0 if path in self.buffers else len(text.data)
                return document.outline
        return Outline(path)

    def refusal(self, path: str) -> Message | None:
        """Why the parser refuses the file, if it does."""
        self.outline(path)
        return self._refusals.get(path)

    def edit(self, path: str, data: bytes) -> BodyChange | None:
        """Sets a buffer's text. Returns what changed, if that is only bodies of functions."""
        if path not in self.buffers or path not in self._documents:
            self.forget(path)
            self.buffers[path] = SourceText(data)
            return None
        text = self.buffers[path] = SourceText(data)
        # Taken out first: a document whose update failed must not stay behind.
        document, _ = self._documents.pop(path)
        try:
            change = document.update(data)
        except UserError:
            return None
        self._documents[path] = document, text
        return change

    def forget(self, path: str) -> None:
        """Drops all that is known of the file, its buffer too."""
        if (parsed := self._documents.pop(path, None)) and path not in self.buffers:
            self.parsed_bytes -= len(parsed[1].data)
        self._text_bytes -= len(self._texts.pop(path, _EMPTY).data)
        self._refusals.pop(path, None)
        self.buffers.pop(path, None)

    def cached(self) -> set[str]:
        return {*self._texts, *self._documents, *self._refusals}

    def drop_parses(self) -> None:
        """Of the files that are not open. Every analysis must go with them."""
        self._documents = {p: kept for p, kept in self._documents.items() if p in self.buffers}
        self.parsed_bytes = 0


def _load(path: str) -> tuple[bytes, files.Stamp]:
    if is_uri(path):
        raise UserError(message("files.no_file"))
    raw, stamp = files.read(path)
    return decode(raw)[0], stamp
