"""Caches each file's text and parse. An open buffer takes the place of the file on disk."""

from collections import OrderedDict
from contextlib import suppress
from typing import NamedTuple

from ascend_softsync import syntax
from ascend_softsync.ir import Change, Macro, Outline
from ascend_softsync.messages import Message, UserError, message
from ascend_softsync.project import files
from ascend_softsync.project.identity import is_uri
from ascend_softsync.semantic import prefilter
from ascend_softsync.source.encoding import decode
from ascend_softsync.source.text import SourceText

# For texts that are neither open nor parsed.
_TEXT_BUDGET = 24 << 20

_EMPTY = SourceText(b"")

NO_CHANGE = Change("")


class Facts(NamedTuple):
    """All that the index keeps of a file. The prefilter classifies it, without a parse."""

    includes: tuple[str, ...] = ()  # as written
    device: bool = False  # it looks like Ascend C
    may_wait: bool = False
    may_matter: bool = False  # it may have a finding even if no other file's wait leads to it
    fault: Message | None = None  # why it cannot be read
    stamp: files.Stamp | None = None  # of the file when it was read; None for a buffer
    classified: bool = True  # if not, only its includes and macros are known
    macros: tuple[Macro, ...] = ()  # that hold a part of a loop


class Store:
    def __init__(self) -> None:
        self.buffers: dict[str, SourceText] = {}
        self._texts: OrderedDict[str, SourceText] = OrderedDict()
        self._text_bytes = 0
        # A parse holds on to its text, so that the two agree even if the disk changes unnoticed.
        self._documents: dict[str, tuple[syntax.Document, SourceText]] = {}
        self.parsed_bytes = 0  # of the files that are not open
        self._counted: dict[str, int] = {}  # each one's share of that
        self._refusals: dict[str, Message] = {}

    def text(self, path: str) -> SourceText:
        """Empty for a file that cannot be read."""
        if (text := self._held(path)) is not None:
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

    def facts(self, path: str, user_waits: tuple[bytes, ...], *, classify: bool) -> Facts:
        """Reads the file each time, and keeps nothing."""
        try:
            data, stamp = (self.buffers[path].data, None) if path in self.buffers else _load(path)
        except UserError as error:
            return Facts(fault=error.reason)
        includes = tuple(dict.fromkeys(syntax.include_targets(data)))
        facts = Facts(includes, stamp=stamp, classified=classify, macros=syntax.loop_macros(data))
        if not classify:
            return facts
        configured = any(name in data for name in user_waits)
        if not (configured or prefilter.is_device_code(data)):
            return facts
        may_wait = configured or prefilter.may_wait(data, facts.macros)
        may_matter = may_wait or prefilter.may_matter_otherwise(data)
        return facts._replace(device=True, may_wait=may_wait, may_matter=may_matter)

    def outline(self, path: str) -> Outline:
        """Empty for a file that the parser refuses."""
        if parsed := self._documents.get(path):
            return parsed[0].outline
        if path not in self._refusals:
            text = self.text(path)
            try:
                # Incremental parsing costs nothing before an edit, and any file may be opened.
                document = syntax.Document(path, text.data, incremental=True)
            except UserError as error:
                self._refusals[path] = error.reason
            else:
                self._keep(path, document, text)
                return document.outline
        return Outline(path)

    def refusal(self, path: str) -> Message | None:
        """Why the parser refuses the file, if it does."""
        self.outline(path)
        return self._refusals.get(path)

    def edit(self, path: str, data: bytes) -> Change | None:
        """Sets a buffer's text. Returns what changed, if that is known."""
        old = self._held(path)
        if old is not None and old.data == data:
            self.buffers[path] = old
            self._count(path)
            return NO_CHANGE
        # Taken out first: a document whose update failed must not stay behind.
        parsed = self._documents.get(path)
        self._forget(path)
        text = self.buffers[path] = SourceText(data)
        if parsed is None:
            return None
        try:
            change = parsed[0].update(data)
        except UserError:
            return None
        self._keep(path, parsed[0], text)
        return change

    def reload(self, path: str) -> Change | None:
        """Goes back to the disk, from a buffer too. Returns as `edit` does."""
        if (old := self._held(path)) is not None:
            with suppress(UserError):
                if _load(path)[0] == old.data:
                    self.buffers.pop(path, None)
                    self._count(path)
                    return NO_CHANGE
        self._forget(path)
        return None

    def cached(self) -> set[str]:
        return {*self._texts, *self._documents, *self._refusals}

    def drop_parses(self) -> None:
        """Of the files that are not open. Every analysis must go with them."""
        self._documents = {p: kept for p, kept in self._documents.items() if p in self.buffers}
        self._counted, self.parsed_bytes = {}, 0

    def _keep(self, path: str, document: syntax.Document, text: SourceText) -> None:
        self._documents[path] = document, text
        self._count(path)

    def _count(self, path: str) -> None:
        """Keeps `parsed_bytes` true after the file was parsed, dropped, opened or closed."""
        self.parsed_bytes -= self._counted.pop(path, 0)
        if path in self._documents and path not in self.buffers:
            self._counted[path] = len(self._documents[path][1].data)
            self.parsed_bytes += self._counted[path]

    def _held(self, path: str) -> SourceText | None:
        if (text := self.buffers.get(path)) is not None:
            return text
        if parsed := self._documents.get(path):
            return parsed[1]
        if (text := self._texts.get(path)) is not None:
            self._texts.move_to_end(path)
        return text

    def _forget(self, path: str) -> None:
        self._text_bytes -= len(self._texts.pop(path, _EMPTY).data)
        self._documents.pop(path, None)
        self._count(path)
        self._refusals.pop(path, None)
        self.buffers.pop(path, None)


def _load(path: str) -> tuple[bytes, files.Stamp]:
    if is_uri(path):
        raise UserError(message("files.no_file"))
    raw, stamp = files.read(path)
    return decode(raw)[0], stamp
