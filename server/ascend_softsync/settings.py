"""What `softsync.toml` can say. Keys are these field names with `-` for `_`."""

from dataclasses import dataclass, field
from typing import Literal

Severity = Literal["error", "warning", "info", "hint"]


@dataclass(frozen=True, slots=True)
class UserApi:
    """A function outside the project. Positions count its arguments from 0."""

    name: str  # `*` matches any run of characters
    reads: int | None = None  # the GM address it reads
    into: int | None = None  # the buffer that receives the read; the result if absent
    writes: int | None = None  # the GM address it writes
    value: int | None = None  # the value or buffer that it writes
    flushes: int | None = None  # the GM address whose cache line it flushes
    waits: int | None = None  # the GM address it waits on
    rank: int | None = None  # the card that the address belongs to
    drains: bool = False  # it waits for all pipes
    reports: bool = False  # it reports its own write or wait


@dataclass(frozen=True, slots=True)
class Settings:
    select: tuple[str, ...] | None = None  # rule names; all of them if absent
    ignore: tuple[str, ...] = ()
    severity: dict[str, Severity] = field(default_factory=dict)
    include: tuple[str, ...] = ()  # gitignore patterns; every source file if empty
    exclude: tuple[str, ...] = ()
    include_paths: tuple[str, ...] = ()  # absolute once loaded, as are the next two
    macro_header: str | None = None
    baseline: str | None = None
    kernel_type: Literal["aiv", "aic", "mix"] | None = None
    api: tuple[UserApi, ...] = ()
