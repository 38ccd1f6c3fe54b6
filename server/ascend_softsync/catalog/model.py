"""The entries of the catalog: functions, methods and types. The TOML keys are the field names."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "copy",  # from `source` to `address`; the types give the direction
    "load",
    "store",
    "atomic",  # reads and writes
    "cas",
    "flush",  # writes back and invalidates lines of the data cache
    "signal",  # a store or an add that is meant for a waiter
    "wait",  # the library polls `address`
    "barrier",  # the library's own barrier, made of flags in GM
    "sync-all",
    "cross-core",  # any other sync between cores that the sanitizer sees by itself
    "drain",  # waits for one pipe, or all
    "pipe-set",
    "pipe-wait",
    "pipe-sync",  # a `pipe-set` and its `pipe-wait`
    "atomic-on",
    "atomic-off",
    "fill",  # a buffer, or a range of GM, gets one value
    "reduce",  # a buffer gets what its `source` holds; other buffers are scratch
    "gather",  # the same, as a second buffer selects
    "accumulator",  # gives the result of the latest `reduce`, from a register
    "compute",  # the first buffer gets something made from all other arguments
    "bind",  # points a tile or a view at the address in `value`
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
    """What a function does. Numbers are argument positions; negative ones count from the end."""

    kind: Kind
    overloads: tuple[Overload, ...] = ()  # the first that fits a call stands in for this entry
    common_name: bool = False  # a function of the project with this name goes first

    # Where it reads or writes.
    address: int = 0
    offset: int | None = None  # bytes added to the address
    source: int | None = None  # of a copy; the expected value of a CAS
    indices: int | None = None  # a tile that picks the elements of a gather or a scatter
    operands: tuple[Literal["view", "tile"], ...] = ()  # PTO's, whatever type is written for them
    rank: int | None = None  # the card
    remote: Literal["address", "source"] = "address"  # which side `rank` applies to
    transport: Literal["mte", "nic", "any", "other"] = "mte"  # other: not shmem's
    scope: Literal["core", "card"] | None = None  # where the function serves only one of them

    # How much.
    count: int | None = None  # a number of units, a parameter struct, or a barrier's cores
    unit: int | None = None  # in bytes; the element's size if absent
    struct_unit: int = 32  # the bytes in which a parameter struct counts lengths and gaps
    blocks: int | None = None  # how many pieces of `count` units
    strides: tuple[int, int] | None = None  # in units, at `address` and at `source`
    whole: bool = False  # a flush of the whole cache

    # What it writes or waits for.
    value: int | None = None
    constant: int | None = None  # the value itself, where no argument gives it
    adds: bool = False
    negates: bool = False  # with `adds`, a subtraction
    wraps_at: int | None = None  # the word goes back to 0 once it has reached this argument
    combines: Literal["&", "|", "^"] | None = None  # the value with what the word held
    operation: int | None = None  # the comparison, numbered as the sanitizer's `CompareOp`
    comparison: str = ""  # the comparison itself, where no argument gives it
    tests: bool = False  # a load whose result is that of the comparison

    # Pipes and the data cache.
    drains: bool = False  # it first waits for all pipes
    may_drain: bool = False  # it first waits for pipes that the call does not name
    blocking: bool = False  # it waits for all pipes before it returns
    queued: bool = False  # a copy that is still running on its MTE pipe when the call returns
    flushes: bool = False  # it flushes the whole cache after it has waited for the pipes
    cached: bool = False  # it goes through the data cache, as a plain access does
    pipes: str = ""  # `ALL` or `MTE3_S`, where no argument names them

    # Which index a `core` call gives. `block` is shared by the two vector cores of a MIX block.
    index: Literal["core", "block", "core-or-block", "sub-block", "other"] = "other"

    reports: bool = False  # the library tells the sanitizer by itself
    integer: bool = False  # an `address-of` that gives a number, not a pointer
    record: str = ""  # what a report reports, or which window
    fields: tuple[str, ...] = ()  # a report's arguments, by the name of their struct field

    @property
    def forms(self) -> tuple[Api, ...]:
        return (self, *(overload.api for overload in self.overloads))

    def for_call(self, numbers: Sequence[float | None], names: Callable[[], set[str]]) -> Api:
        """`numbers` has each argument's value, if known; `names` gives the call's enumerators."""
        return next((o.api for o in self.overloads if o.fits(numbers, names)), self)


@dataclass(frozen=True, slots=True)
class Overload:
    """A form of a function that differs from its entry. All conditions that are given must hold."""

    api: Api
    arity: tuple[int, ...] = ()
    mentions: str = ""  # enumerators among the arguments or the template arguments
    equals: tuple[int, int] | None = None  # a position, and the number there

    def fits(self, numbers: Sequence[float | None], names: Callable[[], set[str]]) -> bool:
        if self.equals and dict(enumerate(numbers)).get(self.equals[0]) != self.equals[1]:
            return False
        return (not self.arity or len(numbers) in self.arity) and (
            not self.mentions or names().issuperset(self.mentions.split())
        )


MethodKind = Literal[
    "get",  # gives an element
    "set",  # stores its second argument in an element
    "address",  # a pointer to GM, but an integer for an on-core tensor
    "pointer",
    "reinterpret",
    "bind",  # points the tensor at GM
    "bind-descriptor",  # points the tensor at the on-core address that a struct holds
    "hand-out",  # a buffer or a queue gives a tensor, or binds the one that it is given
    "hand-out-at",  # the same, at the byte offset in its last argument
    "pipe-set",  # between the pipes that the object's template arguments name
    "pipe-wait",
    "inert",  # touches no memory that a kernel shares
]


@dataclass(frozen=True, slots=True)
class Method:
    kind: MethodKind
    of: str = ""  # the type, or `tensor` for any tensor; without it the name alone decides


@dataclass(frozen=True, slots=True)
class LibraryType:
    """Numbers are positions of template arguments, apart from `address`."""

    kind: Literal["tensor", "buffer", "object"]  # a buffer hands out on-core tensors
    space: Literal["gm", "ub"] | None = None
    least_arguments: int = 0  # with fewer template arguments, the name means something else
    common_name: bool = False  # a type of the project with this name goes first
    header: str = ""  # the end of the path at which such a definition is the library's own
    element: int | str = 0  # or the element type itself
    shape: int | None = None  # a type whose own arguments are the dimensions
    dimensions: tuple[int | str, ...] = ()  # or these positions and literal texts
    address: int | None = None  # the constructor's argument that says where the tensor lies
