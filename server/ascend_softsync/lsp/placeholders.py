"""Leads the user from a template that was just applied to the fields that it leaves open."""

import re
from collections.abc import Sequence

from lsprotocol import types

from ascend_softsync.diagnostics.model import Edit
from ascend_softsync.lsp.session import Session
from ascend_softsync.messages import message
from ascend_softsync.source.location import Span

SHOW = "softsync.server.showPlaceholder"
_EXTENSION_COMMAND = "softsync.nextPlaceholder"

# A directive is matched only to be passed over: the macro block defines the placeholder.
_PLACEHOLDER = re.compile(
    rb"^[ \t]*#.*|(MSTX_SOFT_SYNC_TODO\((?:[^()\n]|\([^()\n]*\))*\))", re.MULTILINE
)


def command(session: Session, uri: str, edits: Sequence[Edit]) -> types.Command | None:
    """What the client is to run after the edits, starting in the file `uri`."""
    paths = {edit.span.path for edit in edits if _first(edit.text.encode())}
    if not paths or not (session.client.is_extension or session.client.shows_documents):
        return None
    uris = sorted(map(session.uri, paths), key=lambda other: (other != uri, other))
    name = _EXTENSION_COMMAND if session.client.is_extension else SHOW
    return types.Command(session.say(message("lsp.next-placeholder")), name, arguments=[uris])


def first(session: Session, uris: Sequence[str]) -> Span | None:
    for path in map(session.path, uris):
        if match := _first(session.text(path).data):
            return Span(path, *match.span())
    return None


def _first(data: bytes) -> re.Match[bytes] | None:
    return next((match for match in _PLACEHOLDER.finditer(data) if match[1]), None)
