"""Runs tasks in forked processes, which inherit the index and die with their parent."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ascend_softsync.messages import Message, UserError, message

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Task = TypeVar("Task")
Result = TypeVar("Result")


class Crash(NamedTuple):
    """Stands in for the result of a task that raised, or whose worker died."""

    reason: Message


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run(
    work: Callable[[Task], Result], groups: Sequence[Sequence[Task]], jobs: int
) -> Iterator[tuple[Task, Result | Crash]]:
    """Yields each task with its result, in no fixed order. A group stays with one worker,
    and so do neighbouring groups as far as that leaves no worker idle.
    """
    if jobs > 1 and len(groups) > 1 and hasattr(os, "fork"):
        yield from _run_forked(work, groups, jobs)
    else:
        yield from ((task, _attempt(work, task)) for group in groups for task in group)


def _attempt(work: Callable[[Task], Result], task: Task) -> Result | Crash:
    try:
        return work(task)
    except UserError as error:
        return Crash(error.reason)
    except Exception as error:
        return Crash(message("files.failed", cause=f"{type(error).__name__}: {error}"))


def _run_forked(
    work: Callable[[Task], Result], groups: Sequence[Sequence[Task]], jobs: int
) -> Iterator[tuple[Task, Result | Crash]]:
    from multiprocessing.connection import Pipe, wait

    waiting = {place: deque(group) for place, group in enumerate(filter(None, groups))}
    last: dict[Connection, int] = {}  # the place of each worker's latest group
    pids: dict[Connection, int] = {}
    busy: dict[Connection, deque[Task]] = {}
    # Nothing is ever written here: the pipe closes when this process ends, however it ends.
    lifeline, held = os.pipe()

    def start() -> "Connection":
        ours, theirs = Pipe()
        if (pid := os.fork()) == 0:
            try:
                os.close(held)
                _serve(work, theirs, lifeline)
            finally:
                os._exit(1)
        theirs.close()
        pids[ours] = pid
        return ours

    def assign(worker: "Connection") -> None:
        following = last.get(worker, -1) + 1
        last[worker] = following if following in waiting else _fresh_start(waiting)
        busy[worker] = waiting.pop(last[worker])
        with suppress(OSError):  # a worker that died shows when it is read from
            worker.send(list(busy[worker]))

    try:
        sys.stdout.flush()
        while waiting or busy:
            while waiting and len(busy) < jobs:
                try:
                    idle = [worker for worker in pids if worker not in busy]
                    assign(idle[0] if idle else start())
                except OSError:  # no more processes can be had
                    jobs = len(busy)
            if not busy:
                yield from run(work, list(waiting.values()), 1)
                return
            ready = wait(list(busy))
            for worker in [worker for worker in busy if worker in ready]:
                task = busy[worker].popleft()
                try:
                    result = worker.recv()
                except (EOFError, OSError):
                    result = Crash(_death(os.waitpid(pids.pop(worker), 0)[1]))
                    worker.close()
                    if rest := busy[worker].copy():
                        waiting[last[worker]] = rest
                    busy[worker].clear()
                if not busy[worker]:
                    del busy[worker]
                yield task, result
    finally:
        for worker, pid in pids.items():
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            worker.close()
        os.close(lifeline)
        os.close(held)


def _fresh_start(places: Iterable[int]) -> int:
    """The middle of the longest run, since another worker may be coming up from its start."""
    runs = groupby(enumerate(sorted(places)), key=lambda pair: pair[1] - pair[0])
    longest = max(([place for _, place in run] for _, run in runs), key=len)
    return longest[len(longest) // 2]


def _serve(work: Callable[[Task], Result], parent: "Connection", lifeline: int) -> None:
    def die_with_parent() -> None:
        os.read(lifeline, 1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=die_with_parent, daemon=True).start()
    while True:
        for task in parent.recv():
            parent.send(_attempt(work, task))


def _death(status: int) -> Message:
    code = os.waitstatus_to_exitcode(status)
    how = (signal.strsignal(-code) or str(code)).lower() if code < 0 else f"exit {code}"
    return message("files.worker_died", how=how)
