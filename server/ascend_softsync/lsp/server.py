"""Which feature answers which message, and when the edited files are checked."""

import asyncio
import gc
import logging
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from inspect import isawaitable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified, JsonRpcException, JsonRpcServerNotInitialized
from pygls.io_ import run_async
from pygls.lsp.server import LanguageServer

from ascend_softsync import __version__
from ascend_softsync.lsp import actions, conformance, diagnostics, kernels, stdio
from ascend_softsync.lsp.commands import Commands
from ascend_softsync.lsp.explanations import Explanations
from ascend_softsync.lsp.hazards import Hazards
from ascend_softsync.lsp.indexing import Indexing
from ascend_softsync.lsp.lifecycle import Lifecycle
from ascend_softsync.lsp.macros import Macros
from ascend_softsync.lsp.navigation import Navigation
from ascend_softsync.lsp.protocols import Protocols
from ascend_softsync.lsp.resolving import Stale
from ascend_softsync.lsp.session import Session
from ascend_softsync.lsp.store import Store
from ascend_softsync.lsp.synchronization import Synchronization
from ascend_softsync.messages import UserError

# Takes its method's parameters. A request's handler returns the result, or an awaitable of it.
Handler = Callable[[Any], object]

# pygls's own handlers of these give way to ours. Its document store splits lines at form feeds,
# it neither hands a command its progress token nor cancels one, and at shutdown it drops the
# requests that came just before.
_REPLACED = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.WORKSPACE_EXECUTE_COMMAND,
    types.SHUTDOWN,
    types.EXIT,
)


def serve(locale: str | None = None) -> int:
    """Serves on standard input and output until told to exit, and returns the exit status.

    `locale` stands in for the client's.
    """
    # pygls logs every refused or cancelled request as an error. `Session.fail` logs the real ones.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    # The reading thread waits this long for the interpreter's lock while a task runs.
    sys.setswitchinterval(0.001)
    server = Server(locale)
    gc.freeze()  # Collections need not walk the modules.
    gc.set_threshold(10_000, 5, 3)  # By default they take a third of a check of the workspace.
    try:
        return asyncio.run(server.run())
    except KeyboardInterrupt:
        return 1
    finally:
        gc.freeze()  # Nor need the last one free the index.


class Server(LanguageServer):
    protocol: conformance.Protocol

    def __init__(self, locale: str | None) -> None:
        super().__init__(
            "ascend-softsync",
            __version__,
            protocol_cls=conformance.Protocol,
            converter_factory=conformance.converter,
        )
        for method in _REPLACED:
            del self.protocol.fm.builtin_features[method]
        self._session = session = Session(self)
        indexing = Indexing(session)
        hazards = Hazards(session)
        self._store = store = Store(session, hazards, indexing)
        sync = Synchronization(session, store, indexing)
        self._lifecycle = lifecycle = Lifecycle(session, store, indexing, sync, locale)
        offers = actions.Actions(session, store, indexing, hazards)
        commands = Commands(session, store, indexing, hazards)
        explanations = Explanations(session, store)
        protocols = Protocols(session, store, indexing)
        self._navigation = Navigation(session, store, indexing)
        self._macros = Macros(session, store)
        self._exit = asyncio.Event()

        self.feature(types.INITIALIZE)(lambda params: self._initialize(params))
        self.feature(types.EXIT)(lambda _: self._exit.set())
        self._request(types.SHUTDOWN, lifecycle.shutdown)
        self._notification(types.INITIALIZED, lifecycle.initialized)
        self._notification(types.WORKSPACE_DID_CHANGE_CONFIGURATION, lifecycle.configure)
        self._notification(types.TEXT_DOCUMENT_DID_OPEN, sync.did_open)
        self._notification(types.TEXT_DOCUMENT_DID_CHANGE, sync.did_change)
        self._notification(types.TEXT_DOCUMENT_DID_SAVE, sync.did_save)
        self._notification(types.TEXT_DOCUMENT_DID_CLOSE, sync.did_close)
        self._notification(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, sync.did_change_watched_files)
        self._notification(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, sync.did_change_folders)
        self._request(types.TEXT_DOCUMENT_HOVER, explanations.hover)
        self._request(types.TEXT_DOCUMENT_CODE_LENS, protocols.lenses)
        self._request(types.TEXT_DOCUMENT_COMPLETION, self._macros.completions)
        kinds = types.CodeActionOptions(actions.KINDS, resolve_provider=True)
        self._request(types.TEXT_DOCUMENT_CODE_ACTION, offers.offer, kinds)
        self._request(types.CODE_ACTION_RESOLVE, offers.resolve)
        self._request(types.WORKSPACE_EXECUTE_COMMAND, commands.execute)
        self._request("softsync/explain", explanations.explain)
        self._request("softsync/protocols", protocols.list_all)
        self._request("softsync/kernels", partial(kernels.list_all, session))
        for name in commands.table:
            self.command(name)(lambda: None)  # only for the list in the capabilities

    async def run(self) -> int:
        """pygls's `start_io` reads one line per thread switch, so it never sees a burst whole."""
        self.protocol.set_writer(stdio.Output())

        async def read() -> None:
            source = stdio.Input(self._on_input)
            with suppress(asyncio.IncompleteReadError):
                await run_async(
                    threading.Event(), source, self.protocol, error_handler=self.protocol.refuse
                )
            self._exit.set()

        reading = asyncio.create_task(read())
        await self._exit.wait()
        await self._session.tasks.pause()  # for the answers to the requests that came before
        reading.cancel()
        return 0 if self._lifecycle.shut_down else 1

    def _initialize(self, params: types.InitializeParams) -> None:
        """Adds the features that depend on the client, before pygls lists the capabilities."""
        if self._lifecycle.started:
            raise JsonRpcException("the server is initialized", types.ErrorCodes.InvalidRequest)
        self._lifecycle.initialize(params)
        if not self._session.client.asks_one_server:
            navigation, macros = self._navigation, self._macros
            self._request(types.TEXT_DOCUMENT_DEFINITION, navigation.definition)
            self._request(types.TEXT_DOCUMENT_REFERENCES, navigation.references)
            self._request(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, navigation.highlights)
            triggers = types.SignatureHelpOptions(trigger_characters=["(", ","])
            self._request(types.TEXT_DOCUMENT_SIGNATURE_HELP, macros.signature, triggers)
            self._request(types.TEXT_DOCUMENT_INLAY_HINT, macros.hints)
        if self._session.client.pulls:
            options = types.DiagnosticOptions(
                inter_file_dependencies=True,
                workspace_diagnostics=False,
                identifier=diagnostics.SOURCE,
            )
            self._request(types.TEXT_DOCUMENT_DIAGNOSTIC, self._store.pull, options)

    def _on_input(self) -> None:
        """Holds the background work until pygls has handled the input and the edits are checked."""
        self._session.tasks.idle.clear()
        asyncio.get_running_loop().call_soon(self._check_edited)

    def _check_edited(self) -> None:
        # A collection that falls due happens just afterwards, between two keystrokes.
        gc.disable()
        try:
            if not self._lifecycle.shut_down:
                self._store.publish_edited()
        except Exception as error:
            self._session.fail(error)
        finally:
            gc.enable()
            self._session.tasks.idle.set()

    def _notification(self, method: str, handler: Handler) -> None:
        @self.feature(method)
        def handle(params: Any) -> None:
            try:
                if self._lifecycle.started and not self._lifecycle.shut_down:
                    handler(params)
            except Exception as error:
                self._session.fail(error)

    def _request(self, method: str, handler: Handler, options: object = None) -> None:
        """A request is a task. It starts after the edits that came with it have been checked,
        and not at all if its cancellation came with it too.
        """
        session = self._session

        @self.feature(method, options)
        async def answer(params: Any) -> object:
            if not self._lifecycle.started:
                raise JsonRpcServerNotInitialized()
            if self._lifecycle.shut_down:
                raise JsonRpcException("the server is shut down", types.ErrorCodes.InvalidRequest)
            try:
                result = handler(params)
                return await result if isawaitable(result) else result
            except Stale as error:
                # Clients pass over this code in silence, and the user did ask for something.
                session.show(error.reason)
                raise JsonRpcContentModified(session.say(error.reason)) from error
            except UserError as error:
                failed = types.LSPErrorCodes.RequestFailed
                raise JsonRpcException(session.say(error.reason), failed) from error
            except JsonRpcException:
                raise
            except Exception as error:
                raise JsonRpcException(session.say(session.fail(error))) from error
