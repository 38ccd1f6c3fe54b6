"""Long work as generators, which the server advances one step at a time between messages."""

from collections.abc import Callable, Generator, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

# A step that yields a future sleeps until the client has answered.
Steps = Generator[Future[Any] | None, None, Any]


class Priority(IntEnum):
    OPEN_FILES = 0
    REQUEST = 1
    INDEX = 2
    UNOPENED_FILES = 3


@dataclass(slots=True, eq=False)
class _Task:
    priority: Priority
    steps: Steps
    outcome: Future[Any] = field(default_factory=Future)
    awaits: Future[Any] | None = None

    @property
    def ready(self) -> bool:
        return self.awaits is None or self.awaits.done()


class Tasks:
    def __init__(self, on_failure: Callable[[BaseException], object]) -> None:
        self._tasks: dict[Hashable, _Task] = {}
        self._on_failure = on_failure
        self.running: Hashable = None

    def __contains__(self, name: Hashable) -> bool:
        return name in self._tasks

    def start(self, name: Hashable, priority: Priority, steps: Steps) -> Future[Any]:
        """Replaces the task of that name. The caller deals with a failure."""
        self.cancel(name)
        self._tasks[name] = task = _Task(priority, steps)
        return task.outcome

    def ensure(self, name: Hashable, priority: Priority, steps: Steps) -> None:
        """Starts the task unless one of that name is under way. A failure is shown."""

        def show_failure(outcome: Future[Any]) -> None:
            if not outcome.cancelled() and (error := outcome.exception()):
                self._on_failure(error)

        if name not in self._tasks:
            self.start(name, priority, steps).add_done_callback(show_failure)

    def cancel(self, name: Hashable) -> None:
        if (task := self._tasks.pop(name, None)) is not None:
            if name != self.running:
                task.steps.close()
            task.outcome.cancel()

    def cancel_all(self) -> None:
        for name in list(self._tasks):
            self.cancel(name)

    def step(self) -> bool:
        """Advances the most urgent task. False if none can run."""
        ready = [(name, task) for name, task in self._tasks.items() if task.ready]
        if not ready:
            return False
        name, task = min(ready, key=lambda entry: entry[1].priority)
        # To the back of the line, so that tasks of one priority take turns.
        self._tasks[name] = self._tasks.pop(name)
        self.running = name
        try:
            task.awaits = next(task.steps)
        except Exception as end:
            if not task.outcome.cancelled():
                del self._tasks[name]
                if isinstance(end, StopIteration):
                    task.outcome.set_result(end.value)
                else:
                    task.outcome.set_exception(end)
        finally:
            self.running = None
        return True
