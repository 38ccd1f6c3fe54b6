"""`workspace/executeCommand`."""

import os
from collections.abc import Callable
from inspect import signature
from itertools import chain
from typing import Any, get_args, get_origin

import cattrs
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from ascend_softsync.lsp import edits, logs, placeholders
from ascend_softsync.lsp.hazards import Hazards
from ascend_softsync.lsp.identity import path_of
from ascend_softsync.lsp.indexing import Indexing
from ascend_softsync.lsp.progress import Bars, Token
from ascend_softsync.lsp.protocols import GO_TO_PEER
from ascend_softsync.lsp.session import Session
from ascend_softsync.lsp.store import Store
from ascend_softsync.lsp.tasks import Steps
from ascend_softsync.messages import UserError, message
from ascend_softsync.project.files import fault_in


class Commands:
    def __init__(
        self, session: Session, store: Store, indexing: Indexing, bars: Bars, hazards: Hazards
    ) -> None:
        self._session = session
        self._store = store
        self._indexing = indexing
        self._bars = bars
        self._hazards = hazards
        # Each takes the request's progress token, then its arguments.
        self.table: dict[str, Callable[..., object]] = {
            "softsync.server.fixAll": self._fix_all,
            "softsync.server.checkWorkspace": self._check_workspace,
            "softsync.server.loadLog": self._load_log,
            "softsync.server.clearLog": self._clear_log,
            GO_TO_PEER: self._go_to_peer,
            placeholders.SHOW: self._show_placeholder,
        }

    def execute(self, params: types.ExecuteCommandParams) -> object:
        if (command := self.table.get(params.command)) is None:
            raise JsonRpcInvalidParams(f"there is no command {params.command}")
        given = params.arguments or ()
        kinds = [parameter.annotation for parameter in signature(command).parameters.values()][1:]
        try:
            if len(given) != len(kinds):
                raise TypeError(f"{len(kinds)} arguments are needed, not {len(given)}")
            arguments = list(map(self._typed, given, kinds))
        except (TypeError, cattrs.BaseValidationError) as error:
            raise JsonRpcInvalidParams(f"{params.command}: {error}") from error
        return command(params.work_done_token, *arguments)

    def _typed(self, value: object, kind: Any) -> object:
        if kind is types.Location:
            return self._session.connection.structure(value, kind)
        if not isinstance(value, get_origin(kind) or kind):
            raise TypeError(f"expected a {kind.__name__}, not {value!r:.60}")
        if get_origin(kind) is list and isinstance(value, list):
            return [self._typed(item, *get_args(kind)) for item in value]
        return value

    def _fix_all(self, _: Token, uri: str) -> Steps:
        session = self._session
        if not session.client.applies_edits:
            raise UserError(message("lsp.cannot-apply"))
        path = session.path(uri)
        if not self._store.may_matter(path):
            return {"files": 0}
        yield from self._indexing.finish()
        if made := edits.against_disk(session, lambda: edits.fix_all(session, path)):
            label = session.say(message("lsp.fix-all"))
            params = types.ApplyWorkspaceEditParams(edits.workspace_edit(session, made), label)
            answer = session.connection.request(types.WORKSPACE_APPLY_EDIT, params)
            yield answer
            if answer.exception() or not answer.result()["applied"]:
                raise UserError(message("lsp.not-applied"))
        return {"files": len(edits.paths_of(made))}

    def _check_workspace(self, token: Token) -> Steps:
        files = findings = 0
        if not self._session.client.watches_files:
            self._session.forget_disk()
        with self._bars.open(message("lsp.checking"), token, measured=False) as bar:
            yield from self._indexing.finish()
            for path in self._session.workspace.matter_steps():
                if path is not None:
                    found = self._store.include(path)
                    # What was not analysed is shown as a diagnostic too, and is never "0 findings".
                    findings += len(found.diagnostics) + len(found.skipped)
                    files += 1
                    bar.count(message("lsp.checked", files=files, findings=findings))
                yield None
        return {"files": files, "findings": findings}

    def _load_log(self, token: Token, uri: str) -> Steps:
        session = self._session
        # A pipe with no writer would block the whole server.
        if os.path.exists(log := path_of(uri)) and not os.path.isfile(log):
            raise fault_in(log, message("files.not_regular"))
        with self._bars.open(message("lsp.reading-log"), token) as bar:
            yield from self._indexing.finish()
            triage = yield from logs.triage_steps(session, log, bar)
        marks = [logs.marks(hazard) for hazard in triage.hazards]
        self._show_now(self._hazards.replace(chain.from_iterable(marks)))
        summary = message("lsp.log-loaded", parts=(triage.summary, *triage.warnings))
        return {
            "hazards": len(marks),
            "unlocated": marks.count([]),
            "message": session.say(summary),
        }

    def _clear_log(self, _: Token) -> None:
        self._show_now(self._hazards.replace([]))

    def _show_now(self, paths: set[str]) -> None:
        for path in sorted(paths):
            self._store.refresh(path)

    def _go_to_peer(self, _: Token, _uri: str, _at: object, places: list[types.Location]) -> Steps:
        session = self._session
        if not places:
            return
        names = [f"{session.name(path_of(p.uri))}:{p.range.start.line + 1}" for p in places]
        if not session.client.shows_documents:
            session.show(message("lsp.peers", places=", ".join(names)), types.MessageType.Info)
            return
        chosen = 0
        if len(places) > 1:
            titles = [f"{number}. {name}" for number, name in enumerate(names, 1)]
            question = types.ShowMessageRequestParams(
                types.MessageType.Info,
                session.say(message("lsp.which-peer")),
                [types.MessageActionItem(title) for title in titles],
            )
            answer = session.connection.request(types.WINDOW_SHOW_MESSAGE_REQUEST, question)
            yield answer
            # A client that cannot ask goes to the first.
            if answer.exception() is None:
                if answer.result() is None:
                    return
                chosen = titles.index(answer.result()["title"])
        self._select(places[chosen])

    def _show_placeholder(self, _: Token, uris: list[str]) -> None:
        if span := placeholders.first(self._session, uris):
            self._select(self._session.location(span))

    def _select(self, place: types.Location) -> None:
        params = types.ShowDocumentParams(place.uri, take_focus=True, selection=place.range)
        self._session.connection.request(types.WINDOW_SHOW_DOCUMENT, params)
