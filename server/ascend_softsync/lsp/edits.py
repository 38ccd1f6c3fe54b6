"""Edits in the protocol's terms, and the checks that keep a stale one from being applied."""

import os
from collections.abc import Callable, Mapping, Sequence
from itertools import count

from lsprotocol import types

from ascend_softsync.diagnostics.model import Edit
from ascend_softsync.lsp import blanks
from ascend_softsync.lsp.identity import is_file
from ascend_softsync.lsp.session import Session
from ascend_softsync.messages import Message, UserError, message
from ascend_softsync.project import files, writing
from ascend_softsync.source.differences import changes
from ascend_softsync.source.encoding import decode
from ascend_softsync.source.location import Span
from ascend_softsync.source.text import SourceText


def leading_to(session: Session, texts: Mapping[str, SourceText]) -> list[Edit]:
    """Edits of whole lines that give the files these texts, so that cursors and folds stay put."""
    return [
        Edit(Span(changed, start, end), text.decode("utf-8", "replace"))
        for changed, new in texts.items()
        for start, end, text in changes(session.text(changed).data, new.data)
    ]


def paths_of(edits: Sequence[Edit]) -> list[str]:
    return list(dict.fromkeys(edit.span.path for edit in edits))


def against_disk(session: Session, compute: Callable[[], Sequence[Edit]]) -> Sequence[Edit]:
    """Computes again while a closed file that it edits has changed without the client's notice."""
    for _ in range(3):
        edits = compute()
        stale = [path for path in _closed(session, edits) if not _matches_disk(session, path)]
        if not stale:
            return edits
        session.disk_changed(stale)
    raise UserError(message("lsp.keeps-changing", files=session.names(stale)))


def obstacle(session: Session, edits: Sequence[Edit]) -> Message | None:
    """Why this client cannot apply the edits."""
    if not session.client.creates_files and (missing := _missing(session, edits)):
        return message("lsp.cannot-create", path=missing[0])
    return None


def _warn_of_encodings(session: Session, edits: Sequence[Edit]) -> None:
    """The editor loads a closed file in its default encoding, and would save that reading."""
    for path in _closed(session, edits):
        try:
            _read(path).decode()
        except UnicodeDecodeError:
            if not _read(path).startswith((b"\xff\xfe", b"\xfe\xff")):
                text = message("lsp.not-utf-8", file=session.name(path))
                session.show_once(text, types.MessageType.Warning)


def workspace_edit(session: Session, edits: Sequence[Edit]) -> types.WorkspaceEdit:
    if reason := obstacle(session, edits):
        raise UserError(reason)
    _warn_of_encodings(session, edits)
    by_path: dict[str, list[types.TextEdit]] = {path: [] for path in paths_of(edits)}
    for edit in sorted(edits, key=lambda edit: edit.span):
        by_path[edit.span.path].append(types.TextEdit(session.range(edit.span), edit.text))
    missing = _missing(session, edits)
    if not session.client.document_changes and not missing:
        return types.WorkspaceEdit(changes={session.uri(p): made for p, made in by_path.items()})
    steps: list[types.CreateFile | types.TextDocumentEdit | types.DeleteFile] = [
        types.CreateFile(uri=session.uri(path)) for path in missing
    ]
    for path, made in by_path.items():
        version = document.version if (document := session.documents.current(path)) else None
        target = types.OptionalVersionedTextDocumentIdentifier(session.uri(path), version)
        if session.client.deletes_files and _empties(session, path, edits):
            steps.append(types.DeleteFile(uri=target.uri))
        elif session.client.snippet_edits:
            numbers = count(1)
            pieces = [piece for edit in made for piece in blanks.as_tab_stops(edit, numbers)]
            steps.append(types.TextDocumentEdit(target, pieces))
        else:
            steps.append(types.TextDocumentEdit(target, made))
    return types.WorkspaceEdit(document_changes=steps)


def _empties(session: Session, path: str, edits: Sequence[Edit]) -> bool:
    """Only a macro header that has lost its last user is ever emptied."""
    whole = Span(path, 0, len(session.text(path).data))
    return is_file(path) and Edit(whole, "") in edits


def _closed(session: Session, edits: Sequence[Edit]) -> list[str]:
    return [p for p in paths_of(edits) if is_file(p) and session.documents.current(p) is None]


def _missing(session: Session, edits: Sequence[Edit]) -> list[str]:
    return [path for path in _closed(session, edits) if not os.path.exists(path)]


def _matches_disk(session: Session, path: str) -> bool:
    raw = _read(path)
    try:
        return decode(raw)[0] == session.text(path).data
    except UserError as error:
        raise files.fault_in(path, error.reason) from error


def _read(path: str) -> bytes:
    """Raises UserError, with the path."""
    return writing.current(path) or b""
