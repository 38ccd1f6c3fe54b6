"""A progress bar for the running task. Its cancel button cancels the task."""

from collections.abc import Hashable
from concurrent.futures import Future
from itertools import count
from typing import Any, Self

from lsprotocol import types

from ascend_softsync.lsp.session import Session
from ascend_softsync.messages import Message

Token = types.ProgressToken | None

_numbers = count(1)


class Bars:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.tasks: dict[types.ProgressToken, Hashable] = {}

    def open(self, title: Message, token: Token = None, *, measured: bool = True) -> "Bar":
        """`token` is the one that the client sent with its request, if it did."""
        return Bar(self, title, token, measured)

    def cancel(self, params: types.WorkDoneProgressCancelParams) -> None:
        if params.token in self.tasks:
            self.session.tasks.cancel(self.tasks[params.token])


class Bar:
    def __init__(self, bars: Bars, title: Message, token: Token, measured: bool) -> None:
        self._bars = bars
        self._title = bars.session.say(title)
        self._given = token is not None
        self._token = f"softsync/{next(_numbers)}" if token is None else token
        self._measured = measured
        self._percentage = 0
        self._begun = self._ended = False

    def __enter__(self) -> Self:
        session = self._bars.session
        self._bars.tasks[self._token] = session.tasks.running
        if self._given:
            self._begin()
        elif session.client.shows_progress:
            # The work does not wait for the answer.
            params = types.WorkDoneProgressCreateParams(self._token)
            created = session.connection.request(types.WINDOW_WORK_DONE_PROGRESS_CREATE, params)
            created.add_done_callback(self._created)
        return self

    def __exit__(self, *_: object) -> None:
        del self._bars.tasks[self._token]
        self._ended = True
        if self._begun:
            self._send(types.WorkDoneProgressEnd())

    def report(self, done: int, total: int) -> None:
        percentage = min(100 * done // total, 100) if total else 0
        if self._begun and percentage > self._percentage:
            self._percentage = percentage
            self._send(types.WorkDoneProgressReport(percentage=percentage))

    def count(self, text: Message) -> None:
        """For work whose total is not known."""
        if self._begun:
            self._send(types.WorkDoneProgressReport(message=self._bars.session.say(text)))

    def _created(self, answer: Future[Any]) -> None:
        if answer.exception() is None:
            self._begin()
            if self._ended:
                self._send(types.WorkDoneProgressEnd())

    def _begin(self) -> None:
        self._begun = True
        percentage = 0 if self._measured else None
        self._send(
            types.WorkDoneProgressBegin(self._title, cancellable=True, percentage=percentage)
        )

    def _send(self, value: object) -> None:
        params = types.ProgressParams(self._token, value)
        self._bars.session.connection.notify(types.PROGRESS, params)
