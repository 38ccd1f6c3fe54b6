"""Caches that know what they were computed from, so that an edit drops only what it affects."""

from __future__ import annotations

import inspect
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial, wraps
from typing import Concatenate, ParamSpec, Protocol, TypeVar

_P = ParamSpec("_P")
_R = TypeVar("_R")


Key = object  # an input such as a function or a word, or a query with its arguments
Deferred = Callable[[], AbstractContextManager[None]]


class Memo:
    """Inputs are bodies, words and declared names. A result is an input to whoever asks for it."""

    def __init__(self) -> None:
        self._results: dict[Key, object] = {}
        self._weak: dict[Key, weakref.ref[object]] = {}
        self._dependents: defaultdict[Key, set[Key]] = defaultdict(set)
        self._running: list[Key] = []
        self._with_cutoff: dict[Key, Callable[[], object]] = {}  # how to compute each again
        self._maybe_stale: dict[Key, tuple[Callable[[], object], object]] = {}  # and the old result

    def depend_on(self, source: Key) -> None:
        if self._running:
            self._dependents[source].add(self._running[-1])

    def get(self, key: Key, compute: Callable[[], _R]) -> _R:
        if self._running:
            self._dependents[key].add(self._running[-1])
        elif self._maybe_stale:
            self._revalidate()
        if key not in self._results:
            kept = self._weak[key]() if key in self._weak else None
            self._running.append(key)
            try:
                self._results[key] = compute() if kept is None else kept
            finally:
                self._running.pop()
        return self._results[key]  # type: ignore[return-value]

    def get_with_early_cutoff(self, key: Key, compute: Callable[[], _R]) -> _R:
        """As `get`, for a result that edits seldom change. While it is equal, its users stay."""
        result = self.get(key, compute)
        self._with_cutoff[key] = compute
        return result

    def deferred(self) -> Deferred:
        """For a result that fills itself lazily: what is read in the block counts as its input."""
        return partial(self._on_behalf_of, self._running[-1])

    @contextmanager
    def _on_behalf_of(self, key: Key) -> Iterator[None]:
        self._running.append(key)
        try:
            yield
        finally:
            self._running.pop()

    def weaken(self, query: Callable[..., object], *arguments: object) -> None:
        """Keeps a memoised query's result only while something else refers to it."""
        if (key := (inspect.unwrap(query), *arguments)) in self._results:
            self._weak[key] = weakref.ref(self._results.pop(key))

    def forget(self, sources: Iterable[Key]) -> None:
        stale = list(sources)
        while stale:
            source = stale.pop()
            old = self._results.pop(source, None)
            self._weak.pop(source, None)
            if compute := self._with_cutoff.pop(source, None):
                # If it was computed anew while it was in doubt, its users may hold either result.
                if self._maybe_stale.setdefault(source, (compute, old))[1] == old:
                    continue
            elif source in self._maybe_stale:
                continue  # a second one of its inputs has changed
            stale += self._dependents.pop(source, ())

    def _revalidate(self) -> None:
        """Recomputes the results that may be stale, and drops the users of those that differ."""
        with self._on_behalf_of(None):  # keeps `get` from coming back here
            while self._maybe_stale:
                key, (compute, old) = self._maybe_stale.popitem()
                users = self._dependents.get(key, ())
                if self._results.keys().isdisjoint(users) and self._weak.keys().isdisjoint(users):
                    continue  # no user is left to be spared
                same = False
                with suppress(Exception):  # it is raised again for whoever needs the result
                    same = self.get_with_early_cutoff(key, compute) == old
                if not same:
                    self.forget(self._dependents.pop(key, ()))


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
        memo, key = owner.memo, (function, *args)
        # What `get` does for a result that is at hand, which is the usual case.
        if memo._running and (result := memo._results.get(key)) is not None:
            memo._dependents[key].add(memo._running[-1])
            return result  # type: ignore[return-value]
        return memo.get(key, partial(function, owner, *args, **kwargs))

    return cached


def memoised_with_early_cutoff(
    function: Callable[Concatenate[_Owner, _P], _R],
) -> Callable[Concatenate[_Owner, _P], _R]:
    """As `memoised`, for a result that edits seldom change. While it is equal, its users stay."""

    @wraps(function)
    def cached(owner: _Owner, /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        compute = partial(function, owner, *args, **kwargs)
        return owner.memo.get_with_early_cutoff((function, *args), compute)

    return cached
