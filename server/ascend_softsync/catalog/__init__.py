"""What the vendor's, shmem's and the sanitizer's APIs do. The knowledge is in the TOML files."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cache
from pathlib import Path
from typing import Any, Literal

from ascend_softsync.settings import UserApi

Kind = Literal[
    "copy",  # from `source` to `address`; the types give the direction
    "load",
    "store",
    "atomic",  # reads and writes
    "cas",
    "flush",
    "signal",  # a store or an add, as the `operation` argument says
    "wait",  # the library polls `address`
    "barrier",  # the library's own barrier
    "sync-all",
    "cross-core",  # any other sync between cores that the sanitizer sees by itself
    "drain",  # waits for one pipe, or all
    "pipe-set",
    "pipe-wait",
    "atomic-on",
    "atomic-off",
    "fill",  # a buffer gets one value
    "reduce",  # a buffer gets what its `source` holds; other buffers are scratch
    "gather",  # the same, as a second buffer selects
    "own-rank",
    "rank-count",
    "core",
    "core-count",
    "clock",
    "translate",  # the same symmetric address on another card
    "window",
    "launch",  # runs the function given as its template argument
    "pure",
    "abort",
    "scope-start",
    "scope-end",
    "report",
    "report-struct",
    "address-of",
    "when",
    "for-each",
    "todo",
    "kernel-type",
]


@dataclass(frozen=True, slots=True)
class Api:
    """Numbers are argument positions; negative ones count from the end."""

    kind: Kind
    address: int = 0
    offset: int | None = None  # bytes added to the address
    source: int | None = None
    value: int | None = None
    count: int | None = None
    count_by_arity: dict[str, int] = field(default_factory=dict)
    unit: int | None = None  # bytes per count; the element's size if absent
    rank: int | Literal["after-count"] | None = None
    remote: Literal["address", "source"] = "address"  # which side `rank` applies to
    transport: Literal["mte", "nic", "any", "other"] = "mte"  # other: not shmem's
    operation: int | None = None
    adds: bool = False
    tests: bool = False  # a load that gives whether `operation` holds of the word and `value`
    views: bool = False  # its tensors are a tile library's, which have no `GetPhyAddr`
    reports: bool = False
    drains: bool = False
    record: str = ""  # what a report reports, or which window
    fields: tuple[str, ...] = ()  # a report's arguments, by the name of their struct field


class Catalog:
    def __init__(self, user: Iterable[UserApi] = ()) -> None:
        exact, patterns = _built_in()
        self._user = [(re.compile(translate(api.name)), _from_user(api)) for api in user]
        self._patterns = patterns
        self._exact = exact
        self._known: dict[str, Api | None] = {}

    def find(self, name: str) -> Api | None:
        if name not in self._known:
            self._known[name] = (
                _first(self._user, name) or self._exact.get(name) or _first(self._patterns, name)
            )
        return self._known[name]

    def knows(self, name: str) -> bool:
        """Whether the name is a library's, so that the project need not be searched for it."""
        return name in vocabulary().vendor or self.find(name) is not None


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """Names of types, fields and constants, and the words that kernels use for cards."""

    sizes: dict[str, int]
    floats: frozenset[str]
    vendor: frozenset[str]
    structs: dict[str, list[str]]
    records: dict[str, str]
    constants: dict[str, int]
    own_windows: dict[str, str]
    rank_windows: dict[str, str]
    buffers: frozenset[str]
    rank_words: frozenset[str]
    peer_words: frozenset[str]
    count_words: frozenset[str]
    window_words: frozenset[str]
    flag_words: frozenset[str]


@cache
def vocabulary() -> Vocabulary:
    data = _read("vocabulary")
    data |= {key: frozenset(words) for key, words in data.items() if isinstance(words, list)}
    return Vocabulary(**data)


def names_of(*kinds: Kind) -> frozenset[str]:
    """The built-in names of these kinds, without those that are given as patterns."""
    return frozenset(name for name, api in _built_in()[0].items() if api.kind in kinds)


def _first(patterns: list[tuple[re.Pattern[str], Api]], name: str) -> Api | None:
    return next((api for pattern, api in patterns if pattern.match(name)), None)


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def _built_in() -> tuple[dict[str, Api], list[tuple[re.Pattern[str], Api]]]:
    exact, patterns = {}, []
    for library in ("ascendc", "shmem", "reports"):
        data = _read(library)
        for entry in data["api"]:
            names = entry.pop("names")
            api = Api(**{**entry, "fields": tuple(entry.get("fields", ()))})
            if prefix := data.get("prefix"):
                patterns.append((re.compile(f"{prefix}(?:{'|'.join(names)})$"), api))
            else:
                exact.update(dict.fromkeys(names, api))
    return exact, patterns


def _from_user(api: UserApi) -> Api:
    shared: dict[str, Any] = {
        "rank": api.rank,
        "drains": api.drains,
        "reports": api.reports,
        "transport": "other",
    }
    if api.waits is not None:
        return Api("wait", api.waits, **shared)
    if api.reads is not None and api.writes is not None and api.reads == api.writes:
        return Api("atomic", api.writes, value=api.value, **shared)
    if api.writes is not None:
        return Api(
            "store", api.writes, value=api.reads if api.value is None else api.value, **shared
        )
    if api.reads is not None and api.into is not None:
        return Api("copy", api.into, source=api.reads, remote="source", **shared)
    if api.reads is not None:
        return Api("load", api.reads, **shared)
    if api.flushes is not None:
        return Api("flush", api.flushes, **shared)
    return Api("barrier" if api.reports else "pure", **shared)
