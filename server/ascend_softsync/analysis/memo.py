"""Caches that know what they were computed from, so that an edit drops only what it affects."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

_P = ParamSpec("_P")
_R = TypeVar("_R")


class Memo:
    """Inputs are function bodies and words. Results are inputs to whatever asks for them."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}
        self._dependents: defaultdict[Hashable, set[Hashable]] = defaultdict(set)
        self._running: list[Hashable] = []

    def depend_on(self, source: Hashable) -> None:
        if self._running:
            self._dependents[source].add(self._running[-1])

    def get(self, key: Hashable, compute: Callable[[], _R]) -> _R:
        self.depend_on(key)
        if key not in self._results:
            self._running.append(key)
            try:
                self._results[key] = compute()
            finally:
                self._running.pop()
        result: _R = self._results[key]
        return result

    def later(self) -> Callable[[Callable[[], _R]], _R]:
        """Lets the result being computed fill itself later, with what it then reads counted."""
        key = self._running[-1]

        def run(compute: Callable[[], _R]) -> _R:
            self._running.append(key)
            try:
                return compute()
            finally:
                self._running.pop()

        return run

    def forget(self, sources: Iterable[Hashable]) -> None:
        stale = list(sources)
        while stale:
            source = stale.pop()
            self._results.pop(source, None)
            stale += self._dependents.pop(source, ())


class _HasMemo(Protocol):
    @property
    def memo(self) -> Memo: ...


_Owner = TypeVar("_Owner", bound=_HasMemo)


def memoised(
    function: Callable[Concatenate[_Owner, _P], _R],
) -> Callable[Concatenate[_Owner, _P], _R]:
    """Caches in the memo of the first argument. The others must outlive edits to a body."""

    @wraps(function)
    def cached(owner: _Owner, /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        return owner.memo.get((function, *args), lambda: function(owner, *args, **kwargs))

    return cached
