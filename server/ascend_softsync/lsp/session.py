"""What all features share: the client, its documents, the workspace, and the way between them."""

import os
import re
import sys
import traceback
from collections.abc import Iterable

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ascend_softsync.lsp.client import Client, Options
from ascend_softsync.lsp.documents import Document, Documents
from ascend_softsync.lsp.identity import Spellings, is_file, path_of
from ascend_softsync.lsp.tasks import Tasks
from ascend_softsync.messages import Language, Message, UserError, message
from ascend_softsync.project import Workspace
from ascend_softsync.source.location import Span
from ascend_softsync.source.text import SourceText

# VS Code makes a link of this in a plain notification, and one to `command:` runs the command.
_LINK = re.compile(r"\]\((?=(?:https?|command|file):)", re.IGNORECASE)

# Bytes of source whose parses are kept for closed files. Each costs about 40 bytes of memory.
_PARSE_BUDGET = 1_400_000


class Session:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self.client = Client()
        self.language: Language = self.client.language(Options())
        self.documents = Documents()
        self.spellings = Spellings()
        self.tasks = Tasks(self.fail)
        self.folders: list[str] = []
        self.revision = 0  # counts the changes to buffers, disk and folders
        self._workspace = Workspace(wait_for_index=False, parse_budget=_PARSE_BUDGET)
        self._opened: set[str] = set()  # the buffers that the workspace has
        self._pending: set[str] = set()  # the buffers whose last change it lacks
        self._shown: set[str] = set()

    @property
    def workspace(self) -> Workspace:
        """Edits reach it only now, so that a burst of them costs one parse."""
        while self._pending:
            path = self._pending.pop()
            if (document := self.documents.current(path)) is None:
                if path in self._opened:
                    self._opened.remove(path)
                    self._workspace.close(path)
            elif path in self._opened:
                self._workspace.change(path, document.text.data)
            else:
                self._opened.add(path)
                self._workspace.open(path, document.text.data)
        return self._workspace

    def forget_disk(self) -> None:
        self._workspace = Workspace(self.folders, wait_for_index=False, parse_budget=_PARSE_BUDGET)
        self._pending |= self._opened
        self._opened = set()
        self.revision += 1

    def buffer_changed(self, path: str) -> None:
        self._pending.add(path)
        self.revision += 1

    def disk_changed(self, paths: Iterable[str]) -> None:
        self.workspace.disk_changed(paths)
        self.revision += 1

    def folders_changed(self) -> None:
        self.workspace.set_folders(self.folders)
        self.revision += 1

    def source_folders(self) -> list[str]:
        """The workspace folders or, with none, the folders of the open files."""
        beside_open = {os.path.dirname(path) for path in self.documents.paths() if is_file(path)}
        return self.folders or sorted(beside_open)

    def document(self, uri: str) -> Document | None:
        """The open document that a request is about."""
        document = self.documents.find(uri)
        if document is not None and self.documents.current(document.path) is not document:
            self.documents.make_current(document)
            self.buffer_changed(document.path)
        return document

    def path(self, uri: str) -> str:
        return document.path if (document := self.document(uri)) else path_of(uri)

    def uri(self, path: str) -> str:
        document = self.documents.current(path)
        return document.uri if document else self.spellings.uri(path)

    def text(self, path: str) -> SourceText:
        document = self.documents.current(path)
        return document.text if document else self.workspace.text(path)

    def offset(self, path: str, position: types.Position) -> int:
        text = self.documents.current(path) or self.workspace.text(path)
        return text.offset(position.line, position.character, self.client.unit)

    def range(self, span: Span) -> types.Range:
        text = self.documents.current(span.path) or self.workspace.text(span.path)
        unit = self.client.unit
        start, end = text.position(span.start, unit), text.position(span.end, unit)
        return types.Range(start=types.Position(*start), end=types.Position(*end))

    def location(self, span: Span) -> types.Location:
        return types.Location(uri=self.uri(span.path), range=self.range(span))

    def file_and_line(self, span: Span) -> str:
        """`kernel.h:12`, for running text."""
        return f"{self.name(span.path)}:{self.text(span.path).line_of(span.start) + 1}"

    def name(self, path: str) -> str:
        return path.replace("\\", "/").rpartition("/")[2]

    def names(self, paths: Iterable[str]) -> str:
        return ", ".join(map(self.name, paths))

    def say(self, text: Message) -> str:
        return _LINK.sub("] (", text.render(self.language))

    def show(self, text: Message, kind: types.MessageType = types.MessageType.Warning) -> None:
        params = types.ShowMessageParams(type=kind, message=f"softsync: {self.say(text)}")
        self.server.window_show_message(params)

    def show_once(self, text: Message, kind: types.MessageType = types.MessageType.Error) -> None:
        """For what would otherwise pop up at every keystroke."""
        if (said := self.say(text)) not in self._shown:
            self._shown.add(said)
            self.show(text, kind)

    def fail(self, error: Exception) -> Message:
        """Logs and shows a failure, and returns the reason."""
        if isinstance(error, UserError):
            self.show_once(error.reason)
            return error.reason
        trace = "".join(traceback.format_exception(error))
        print(trace, end="", file=sys.stderr)
        params = types.LogMessageParams(type=types.MessageType.Error, message=trace)
        self.server.window_log_message(params)
        reason = message("lsp.failure", error=f"{type(error).__name__}: {error}"[:200])
        self.show_once(reason)
        return reason

    def tell_extension(self, method: str, parameters: dict[str, str]) -> None:
        if self.client.is_extension:
            self.server.protocol.notify(method, parameters)
