"""JSON-RPC on standard streams. pygls frames and types the messages; the server dispatches them.

pygls's own document store is left out: it splits lines at form feeds and cannot read GBK.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO, TypeVar, cast

from lsprotocol import types
from lsprotocol.converters import get_converter
from pygls import io_
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCProtocol
from pygls.server import JsonRPCServer

from ascend_softsync.lsp.lifetime import exit_soon

Json = dict[str, Any]
RequestId = int | str
T = TypeVar("T")


class Connection:
    def __init__(self, source: BinaryIO, sink: BinaryIO) -> None:
        self._source = source
        self._inbox = _Inbox()
        self._converter = get_converter()
        self._protocol = cast(_Protocol, JsonRPCServer(_Protocol, lambda: self._converter).protocol)
        self._protocol.set_writer(io_.StdoutWriter(sink))

    def start(self) -> None:
        threading.Thread(target=self._read, name="reader", daemon=True).start()

    def receive(self, timeout: float | None) -> Json | None:
        """The next message, or None if none comes in time. The end of input is an `exit`."""
        try:
            return self._inbox.messages.get(timeout=timeout)
        except Empty:
            return None

    def was_cancelled(self, request: RequestId) -> bool:
        """Whether a cancellation is queued behind the request."""
        return request in self._inbox.cancelled

    def forget_cancellation(self, request: RequestId) -> None:
        self._inbox.cancelled.discard(request)

    def parameters(self, method: str, value: object) -> Any:
        """Typed for the protocol's own methods, plain JSON for ours."""
        kind: Any = types.METHOD_TO_TYPES.get(method, (None, None, None))[2]
        return value if kind is None else self.structure(value or {}, kind)

    def structure(self, value: object, kind: type[T]) -> T:
        return self._converter.structure(value, kind)

    def prepare(self, *methods: str) -> None:
        """cattrs builds a type's converter on first use, which would cost a keystroke 50 ms."""
        for method in methods:
            kind: Any = types.METHOD_TO_TYPES[method][2]
            self._converter.get_structure_hook(kind)

    def notify(self, method: str, parameters: object) -> None:
        self._protocol.notify(method, parameters)

    def request(self, method: str, parameters: object = None) -> Future[Any]:
        return self._protocol.send_request(method, parameters)

    def respond(self, request: RequestId, result: object) -> None:
        self._protocol.respond(request, result, None)

    def refuse(self, request: RequestId, code: int, text: str) -> None:
        self._protocol.respond(request, None, types.ResponseError(code=code, message=text))

    def take_response(self, response: Json) -> None:
        self._protocol.take_response(response)

    def _read(self) -> None:
        with suppress(OSError):
            io_.run(
                threading.Event(),
                self._source,
                cast(JsonRPCProtocol, self._inbox),
                error_handler=self._inbox.unreadable,
            )
        self._inbox.messages.put({"method": types.EXIT})
        exit_soon()


class _Inbox:
    """Stands in for the protocol in pygls's read loop, and only queues what it is given."""

    structure_message: Callable[[Json], Json] | None = None

    def __init__(self) -> None:
        self.messages: SimpleQueue[Json] = SimpleQueue()
        self.cancelled: set[RequestId] = set()

    def handle_message(self, message: object) -> None:
        match message:
            case {"method": types.CANCEL_REQUEST, "params": {"id": int() | str() as request}}:
                self.cancelled.add(request)
        if not isinstance(message, dict):
            raise ValueError("a message must be a JSON object")
        self.messages.put(message)

    def unreadable(self, error: Exception, _: type[JsonRpcException]) -> None:
        self.messages.put({"unreadable": error})


class _Protocol(JsonRPCProtocol):
    def get_message_type(self, method: str) -> type[Any] | None:
        return types.METHOD_TO_TYPES.get(method, (None,))[0]

    def respond(self, request: RequestId, result: object, error: Any) -> None:
        self._send_response(request, result, error)

    def take_response(self, response: Json) -> None:
        """Results stay plain JSON: the few that the server reads are small."""
        error = None
        if response.get("error") is not None:
            error = self._converter.structure(response["error"], types.ResponseError)
        self._handle_response(response["id"], response.get("result"), error)
