"""What the libraries' functions, methods and types do. The knowledge is in the TOML files."""

import re
import tomllib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase, translate
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ascend_softsync.catalog.model import Api, Kind, LibraryType, Method, Overload
from ascend_softsync.settings import UserApi

__all__ = [
    "Api",
    "Catalog",
    "Kind",
    "LibraryType",
    "Method",
    "is_library_header",
    "library_types",
    "methods",
    "name_pattern",
    "names_of",
    "shortest",
    "vocabulary",
]

_LIBRARIES = ("ascendc", "intrinsics", "pto", "shmem", "reports")
_CONDITIONS = ("arity", "mentions", "equals")
_Table = dict[str, Any]  # as TOML gives it


class _Pattern(NamedTuple):
    name: re.Pattern[str]
    api: Api
    stem: bytes  # text that each matching name holds
    qualifier: str = ""  # the innermost namespace or class that a user's entry gives


class Catalog:
    """The built-in entries, behind those of the user's configuration."""

    def __init__(self, user: Iterable[UserApi] = ()) -> None:
        self._user = [_from_user(entry) for entry in user]
        self._found: dict[tuple[str, str], Api | None] = {}

    def find(self, name: str, qualifier: str = "") -> Api | None:
        """`qualifier` is the namespace or the class at the call, where that is known."""
        if (key := (name, qualifier)) not in self._found:
            self._found[key] = self.configured(name, qualifier) or _find_built_in(name)
        return self._found[key]

    def configured(self, name: str, qualifier: str = "") -> Api | None:
        """The user's entry. A call that names no namespace may mean the one of any."""
        innermost = qualifier.rpartition("::")[2]
        for entry in self._user:
            elsewhere = innermost and entry.qualifier not in ("", innermost)
            if not elsewhere and entry.name.match(name):
                return entry.api
        return None

    def knows(self, name: str) -> bool:
        """Whether the name is a library's, so that the project need not be searched for it."""
        return name in vocabulary().vendor or self.find(name) is not None

    def may_name(self, text: bytes, *kinds: Kind) -> bool:
        """Whether the text may name a function of one of these kinds. It errs only towards yes."""
        return any(self._named_in(text, kinds))

    def may_flush(self, text: bytes) -> bool:
        """Whether the text may name a function that flushes the data cache, if only on the way."""
        configured = (entry.stem for entry in self._user if _flushes(entry.api))
        return any(stem in text for stem in (*_flush_stems(), *configured))

    def may_sync_silently(self, text: bytes) -> bool:
        """Whether the text may call a signal or a barrier that does not report by itself."""
        return not all(api.reports for api in self._named_in(text, ("signal", "barrier")))

    def _named_in(self, text: bytes, kinds: tuple[Kind, ...]) -> Iterator[Api]:
        found = [entry.api for entry in self._user if entry.stem in text]
        found += [api for name, api in _exact_of(kinds) if name in text]
        for stem in _stems(kinds):
            names = set(stem.findall(text))
            found += filter(None, (_find_built_in(name.decode()) for name in names))
        return (form for api in found for form in api.forms if form.kind in kinds)


def name_pattern(configured_name: str) -> re.Pattern[str]:
    """Matches the unqualified names of the functions that an `[[api]]` entry stands for."""
    return re.compile(translate(configured_name.rpartition("::")[2].strip()))


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """Names of types, fields and constants, and the words that kernels use for cards."""

    sizes: dict[str, int]
    floats: frozenset[str]
    vendor: frozenset[str]
    headers: frozenset[str]
    structs: dict[str, list[str]]
    records: dict[str, str]
    constants: dict[str, int]
    own_windows: dict[str, str]
    rank_windows: dict[str, str]
    variables: dict[str, str]
    host_writes: frozenset[str]
    host_waits: frozenset[str]
    host_maps: frozenset[str]
    mix_words: frozenset[str]
    rank_words: frozenset[str]
    peer_words: frozenset[str]
    count_words: frozenset[str]
    flag_words: frozenset[str]


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(**_frozen(_read("vocabulary"), frozenset))


@cache
def library_types() -> dict[str, list[LibraryType]]:
    """By name. Where libraries share one, those with more template arguments come first."""
    found: dict[str, list[LibraryType]] = {}
    for name, entry in _entries("type"):
        found.setdefault(name, []).append(LibraryType(**_frozen(entry)))
    return {name: sorted(each, key=lambda t: -t.least_arguments) for name, each in found.items()}


@cache
def methods(of: str = "") -> dict[str, Method]:
    """The methods of tensors, buffers and queues, and those of the type `of`."""
    found = ((name, Method(**entry)) for name, entry in _entries("method"))
    return {name: method for name, method in found if method.of in ("", "tensor", of)}


def is_library_header(name: str) -> bool:
    """Whether an include names a header of the toolkit, of a catalogued library or of C++."""
    return "." not in name or any(fnmatchcase(name, pattern) for pattern in vocabulary().headers)


def names_of(*kinds: Kind) -> frozenset[str]:
    """The built-in names of these kinds, without those that are given as patterns."""
    return frozenset(name.decode() for name, _ in _exact_of(kinds))


@cache
def _exact_of(kinds: tuple[Kind, ...]) -> list[tuple[bytes, Api]]:
    named = _functions()[0].items()
    return [(n.encode(), api) for n, api in named if any(f.kind in kinds for f in api.forms)]


@cache
def _stems(kinds: tuple[Kind, ...] = ()) -> list[re.Pattern[bytes]]:
    """These find the names that a pattern of one of the kinds, or else of any, may match."""
    stems = {p.stem for p in _functions()[1] if not kinds or p.api.kind in kinds}
    return [re.compile(stem + rb"\w+") for stem in stems]


@cache
def _flush_stems() -> list[bytes]:
    exact, patterns = _functions()
    names = {name.encode() for name, api in exact.items() if _flushes(api)}
    return shortest(names | {pattern.stem for pattern in patterns if _flushes(pattern.api)})


def _flushes(api: Api) -> bool:
    return any(form.kind == "flush" or form.flushes for form in api.forms)


def shortest(names: Collection[bytes]) -> list[bytes]:
    """Without those that hold another, which a search for the other finds too."""
    return [name for name in names if not any(o != name and o in name for o in names)]


@lru_cache(maxsize=8192)
def _find_built_in(name: str) -> Api | None:
    exact, patterns = _functions()
    if name in exact or not any(stem.search(name.encode()) for stem in _stems()):
        return exact.get(name)
    for pattern in patterns:
        if match := pattern.name.fullmatch(name):
            groups = match.groupdict()
            unit = 1 if groups.get("bytes") else int(groups.get("bits") or 0) // 8
            return replace(pattern.api, unit=unit) if unit else pattern.api
    return None


@cache
def _read(name: str) -> _Table:
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))


def _entries(table: str) -> Iterator[tuple[str, _Table]]:
    for library in _LIBRARIES:
        for entry in _read(library).get(table, ()):
            yield from ((name, _without(entry, "names")) for name in entry["names"])


def _frozen(entry: _Table, collection: type = tuple) -> _Table:
    return {key: collection(v) if isinstance(v, list) else v for key, v in entry.items()}


def _without(entry: _Table, *keys: str) -> _Table:
    return {key: value for key, value in entry.items() if key not in keys}


@cache
def _functions() -> tuple[dict[str, Api], list[_Pattern]]:
    exact, patterns = {}, []
    for library in map(_read, _LIBRARIES):
        for entry in library["api"]:
            api = _api(_without(entry, "names", "patterns"))
            exact.update(dict.fromkeys(entry.get("names", ()), api))
            for pattern in entry.get("patterns", ()):
                name = re.compile(f"{library['prefix']}(?:{pattern})")
                patterns.append(_Pattern(name, api, library["stem"].encode()))
    return exact, patterns


def _api(entry: _Table) -> Api:
    """An overload has its entry's keys, but for those that it gives itself."""
    shared = _without(entry, "overloads")
    overloads = [
        Overload(
            _api(shared | _without(form, *_CONDITIONS)),
            **_frozen({key: form[key] for key in _CONDITIONS if key in form}),
        )
        for form in entry.get("overloads", ())
    ]
    return Api(**_frozen(shared), overloads=tuple(overloads))


def _from_user(entry: UserApi) -> _Pattern:
    scope, _, name = (part.strip() for part in entry.name.rpartition("::"))
    api = replace(
        _effect(entry),
        rank=entry.rank,
        drains=entry.drains,
        reports=entry.reports,
        transport="other",
        common_name=bool(scope),
    )
    stem = max(name.split("*"), key=len).encode()
    qualifier = "" if "*" in scope else scope.rpartition("::")[2].partition("<")[0]
    return _Pattern(name_pattern(name), api, stem, qualifier)


def _effect(entry: UserApi) -> Api:
    if entry.waits is not None:
        return Api("wait", address=entry.waits)
    if entry.writes is not None and entry.reads == entry.writes:
        return Api("atomic", address=entry.writes, value=entry.value)
    if entry.writes is not None:
        value = entry.reads if entry.value is None else entry.value
        return Api("store", address=entry.writes, value=value)
    if entry.reads is not None and entry.into is not None:
        return Api("copy", address=entry.into, source=entry.reads, remote="source")
    if entry.reads is not None:
        return Api("load", address=entry.reads)
    if entry.flushes is not None:
        return Api("flush", address=entry.flushes)
    return Api("barrier" if entry.reports else "pure")
