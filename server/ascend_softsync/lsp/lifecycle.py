"""The handshake, and the settings that the client sends then and later."""

from concurrent.futures import Future
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import cattrs
from lsprotocol import types

from ascend_softsync import __version__
from ascend_softsync.lsp import actions, diagnostics
from ascend_softsync.lsp.client import SECTION, Client, Options
from ascend_softsync.lsp.indexing import Indexing
from ascend_softsync.lsp.lifetime import exit_with
from ascend_softsync.lsp.session import Session
from ascend_softsync.lsp.store import Store
from ascend_softsync.lsp.synchronization import Synchronization
from ascend_softsync.messages import message


class Lifecycle:
    def __init__(
        self,
        session: Session,
        store: Store,
        indexing: Indexing,
        synchronization: Synchronization,
        commands: list[str],
        locale: str | None,
    ) -> None:
        self._session = session
        self._store = store
        self._indexing = indexing
        self._synchronization = synchronization
        self._commands = commands
        self._locale = locale
        self._options = Options()
        self.started = self.shut_down = False

    def initialize(self, params: types.InitializeParams) -> types.InitializeResult:
        session = self._session
        exit_with(params.process_id)
        params.locale = self._locale or params.locale
        session.language = Client(locale=params.locale).language(self._options)
        self._read_options(params.initialization_options)
        session.client = Client.of(params, self._options)
        session.language = session.client.language(self._options)
        root = params.root_uri or (params.root_path and Path(params.root_path).absolute().as_uri())
        folders = [folder.uri for folder in params.workspace_folders or ()]
        self._synchronization.add_folders(folders or ([root] if root else []))
        self.started = True
        info = types.ServerInfo("ascend-softsync", __version__)
        return types.InitializeResult(self._capabilities(), info)

    def initialized(self, _: object) -> None:
        self._indexing.announce()
        self._session.connection.prepare(types.TEXT_DOCUMENT_DID_CHANGE)

    def shutdown(self, _: object) -> None:
        self.shut_down = True
        self._session.tasks.cancel_all()

    def did_change_configuration(self, params: types.DidChangeConfigurationParams) -> None:
        def answered(answer: Future[Any]) -> None:
            if answer.exception() is None and answer.result():
                self._configure(answer.result()[0])

        if params.settings:
            self._configure(params.settings)
        elif self._session.client.gives_configuration:
            asked = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
            connection = self._session.connection
            connection.request(types.WORKSPACE_CONFIGURATION, asked).add_done_callback(answered)

    def _configure(self, settings: object) -> None:
        session = self._session
        self._read_options(settings)
        session.language = session.client.language(self._options)
        self._indexing.announce()
        self._store.surroundings_changed()

    def _read_options(self, settings: object) -> None:
        """A bad value gives a message and leaves the old one. Other keys are the client's own."""
        if isinstance(settings, dict):
            settings = settings.get(SECTION, settings)
        if not isinstance(settings, dict):
            return
        for option in fields(Options):
            if (value := settings.get(option.name)) is not None:
                try:
                    valid = getattr(cattrs.structure({option.name: value}, Options), option.name)
                except cattrs.BaseValidationError:
                    self._session.show(message("lsp.bad-option", key=option.name, value=str(value)))
                else:
                    self._options = replace(self._options, **{option.name: valid})

    def _capabilities(self) -> types.ServerCapabilities:
        client = self._session.client
        pull = types.DiagnosticOptions(
            identifier=diagnostics.SOURCE, inter_file_dependencies=True, workspace_diagnostics=False
        )
        return types.ServerCapabilities(
            position_encoding=client.unit,
            text_document_sync=types.TextDocumentSyncOptions(
                open_close=True, change=types.TextDocumentSyncKind.Incremental, save=True
            ),
            diagnostic_provider=pull if client.pulls else None,
            hover_provider=True,
            code_action_provider=types.CodeActionOptions(actions.KINDS, resolve_provider=True),
            code_lens_provider=types.CodeLensOptions(),
            execute_command_provider=types.ExecuteCommandOptions(
                self._commands, work_done_progress=True
            ),
            workspace=types.WorkspaceOptions(
                types.WorkspaceFoldersServerCapabilities(supported=True, change_notifications=True)
            ),
        )
