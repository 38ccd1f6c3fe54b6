"""The main loop: which feature answers which message, and what runs next."""

import gc
from collections.abc import Callable, Generator
from concurrent.futures import Future
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from ascend_softsync.lsp.actions import Actions, Stale
from ascend_softsync.lsp.commands import Commands
from ascend_softsync.lsp.connection import Connection, Json, RequestId
from ascend_softsync.lsp.explanations import Explanations
from ascend_softsync.lsp.hazards import Hazards
from ascend_softsync.lsp.indexing import Indexing
from ascend_softsync.lsp.lifecycle import Lifecycle
from ascend_softsync.lsp.progress import Bars
from ascend_softsync.lsp.protocols import Protocols
from ascend_softsync.lsp.session import Session
from ascend_softsync.lsp.store import Store
from ascend_softsync.lsp.synchronization import Synchronization
from ascend_softsync.lsp.tasks import Priority
from ascend_softsync.messages import UserError

# A request's handler returns its result, or the steps of a task that ends with it.
Handler = Callable[[Any], object]


class Server:
    def __init__(self, connection: Connection, locale: str | None) -> None:
        self._connection = connection
        self._session = session = Session(connection)
        bars = Bars(session)
        indexing = Indexing(session, bars)
        hazards = Hazards(session)
        self._store = store = Store(session, hazards, indexing)
        sync = Synchronization(session, store, indexing)
        commands = Commands(session, store, indexing, bars, hazards)
        self._lifecycle = Lifecycle(session, store, indexing, sync, list(commands.table), locale)
        actions = Actions(session, store, indexing, hazards)
        explanations = Explanations(session, store)
        protocols = Protocols(session, store, indexing)
        self._requests: dict[str, Handler] = {
            types.INITIALIZE: self._lifecycle.initialize,
            types.SHUTDOWN: self._lifecycle.shutdown,
            types.TEXT_DOCUMENT_DIAGNOSTIC: store.pull,
            types.TEXT_DOCUMENT_HOVER: explanations.hover,
            types.TEXT_DOCUMENT_CODE_ACTION: actions.offer,
            types.CODE_ACTION_RESOLVE: actions.resolve,
            types.TEXT_DOCUMENT_CODE_LENS: protocols.lenses,
            types.WORKSPACE_EXECUTE_COMMAND: commands.execute,
            "softsync/explain": explanations.explain,
            "softsync/protocols": protocols.list_all,
        }
        self._notifications: dict[str, Handler] = {
            types.INITIALIZED: self._lifecycle.initialized,
            types.CANCEL_REQUEST: self._cancel,
            types.TEXT_DOCUMENT_DID_OPEN: sync.did_open,
            types.TEXT_DOCUMENT_DID_CHANGE: sync.did_change,
            types.TEXT_DOCUMENT_DID_SAVE: sync.did_save,
            types.TEXT_DOCUMENT_DID_CLOSE: sync.did_close,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: sync.did_change_watched_files,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: sync.did_change_folders,
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: self._lifecycle.did_change_configuration,
            types.WINDOW_WORK_DONE_PROGRESS_CANCEL: bars.cancel,
        }

    def run(self) -> int:
        self._connection.start()
        busy = False
        while True:
            incoming = self._connection.receive(0 if busy else None)
            if incoming is not None and incoming.get("method") == types.EXIT:
                return 0 if self._lifecycle.shut_down else 1
            busy = True
            try:
                if incoming is not None:
                    self._handle(incoming)
                else:
                    busy = self._work()
            except Exception as error:
                self._session.fail(error)

    def _work(self) -> bool:
        """Runs only when no message waits, which is how queued edits come to be checked once."""
        if self._lifecycle.shut_down:
            return False
        return self._publish_edited() or self._session.tasks.step()

    def _publish_edited(self) -> bool:
        # A collection that falls due happens just afterwards, between two keystrokes.
        gc.disable()
        try:
            return self._store.publish_edited()
        finally:
            gc.enable()

    def _handle(self, incoming: Json) -> None:
        match incoming:
            case {"id": request, "method": method}:
                self._answer(request, str(method), incoming.get("params"))
            case {"method": method}:
                running = self._lifecycle.started and not self._lifecycle.shut_down
                if running and (handler := self._notifications.get(method)):
                    handler(self._connection.parameters(method, incoming.get("params")))
            case {"id": _}:
                self._connection.take_response(incoming)
            case {"unreadable": Exception() as error}:
                raise error

    def _answer(self, request: RequestId, method: str, raw: object) -> None:
        if refusal := self._refusal(request, method):
            self._connection.refuse(request, *refusal)
            return
        outcome: Future[Any] = Future()
        try:
            parameters = self._parameters(method, raw)
            # Squiggles first: they need the analysis that the request needs anyway.
            while method != types.SHUTDOWN and self._publish_edited():
                pass
            result = self._requests[method](parameters)
        except Exception as error:
            outcome.set_exception(error)
        else:
            if isinstance(result, Generator):
                outcome = self._session.tasks.start(("request", request), Priority.REQUEST, result)
            else:
                outcome.set_result(result)
        outcome.add_done_callback(partial(self._respond, request))

    def _refusal(self, request: RequestId, method: str) -> tuple[int, str] | None:
        if self._connection.was_cancelled(request):
            return types.LSPErrorCodes.RequestCancelled, "cancelled"
        if method not in self._requests:
            return types.ErrorCodes.MethodNotFound, f"there is no method {method}"
        if not self._lifecycle.started and method != types.INITIALIZE:
            return types.ErrorCodes.ServerNotInitialized, "the server is not initialized"
        if self._lifecycle.shut_down or (self._lifecycle.started and method == types.INITIALIZE):
            return types.ErrorCodes.InvalidRequest, f"it is too late for {method}"
        return None

    def _parameters(self, method: str, raw: object) -> object:
        try:
            return self._connection.parameters(method, raw)
        except Exception as error:
            raise JsonRpcInvalidParams(f"{method}: {error}") from error

    def _respond(self, request: RequestId, outcome: Future[Any]) -> None:
        session, refuse = self._session, partial(self._connection.refuse, request)
        if outcome.cancelled():
            refuse(types.LSPErrorCodes.RequestCancelled, "cancelled")
            return
        match outcome.exception():
            case None:
                self._connection.respond(request, outcome.result())
            case Stale(reason=reason):
                # Clients pass over this code in silence, and the user did ask for something.
                session.show(reason)
                refuse(types.LSPErrorCodes.ContentModified, session.say(reason))
            case UserError(reason=reason):
                refuse(types.LSPErrorCodes.RequestFailed, session.say(reason))
            case JsonRpcException(code=code, message=text):
                refuse(code, text)
            case error:
                refuse(types.ErrorCodes.InternalError, session.say(session.fail(error)))

    def _cancel(self, params: types.CancelParams) -> None:
        self._connection.forget_cancellation(params.id)
        self._session.tasks.cancel(("request", params.id))
