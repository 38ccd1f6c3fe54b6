"""What a file defines, and what an edit does to that."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from ascend_softsync.ir.nodes import Body, Node, Type, Variable
from ascend_softsync.source.location import Span


class Signature(NamedTuple):
    parameters: tuple[Variable, ...]  # a macro's have the type `auto`
    result: Type


WORDS_ONLY = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256)))  # for `bytes.translate`


def words_in(text: bytes) -> frozenset[str]:
    return frozenset(text.translate(WORDS_ONLY).decode(errors="replace").split())


@dataclass(slots=True, eq=False)
class Function:
    """A definition. It keeps its identity while edits move it or change only its body.

    A `#define` whose replacement is statements or an expression is a function too, and so is a
    definition inside a `#define`. Pasted parts of such a name are written `*`: `wait_*_until`.
    """

    path: str
    name: str  # `operator()`; a constructor has its class's name
    owner: str  # the class, or the last qualifier of an out-of-class definition, or empty
    sign: Callable[[], Signature]
    start: int  # in the file, at the template header if there is one
    source: bytes  # the text from `start` to the end, with comments and strings blanked
    lower: Callable[[], Body]
    template: tuple[str, ...] = ()  # the names of its own template parameters
    kernel: bool = False  # `__global__`, or a macro that stands for it
    device: bool = False  # `__aicore__` or the like, or a qualifier macro that may stand for it
    simt: bool = False
    origin: Literal["code", "macro", "generated"] = "code"
    _signature: Signature | None = None
    _body: Body | None = None
    _words: frozenset[str] | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.source)

    @property
    def parameters(self) -> tuple[Variable, ...]:
        return (self._signature or self._signed()).parameters

    @property
    def result(self) -> Type:
        return (self._signature or self._signed()).result

    def _signed(self) -> Signature:
        """Read on first use, which for most functions never comes."""
        self._signature = self.sign()
        return self._signature

    @property
    def body(self) -> Body:
        """Lowered on first use. The body of an expression macro is one `return`."""
        if self._body is None:
            self._body = self.lower()
        return self._body

    @property
    def words(self) -> frozenset[str]:
        if self._words is None:
            self._words = words_in(self.source)
        return self._words

    def holds(self, word: str) -> bool:
        """Most functions are ruled out without their words being listed."""
        return (self._words is not None or word.encode() in self.source) and word in self.words

    def rewrite(self, source: bytes, lower: Callable[[], Body]) -> None:
        self.source, self.lower, self._body, self._words = source, lower, None, None

    def span(self, node: Node) -> Span:
        return Span(self.path, self.start + node.start, self.start + node.end)

    def text(self, node: Node) -> str:
        """The node's source on one line, without comments."""
        if self._body and node in self._body.expanded:
            return self._body.expanded[node]
        return " ".join(self.source[node.start : node.end].decode("utf-8", "replace").split())


@dataclass(slots=True, eq=False)
class Class:
    path: str
    name: str
    bases: tuple[Type, ...]
    fields: dict[str, Variable]  # in order; static ones too. Their offsets mean nothing.
    aliases: dict[str, Type]
    template: tuple[str, ...] = ()
    union: bool = False


@dataclass(frozen=True, slots=True)
class Macro:
    name: str
    parameters: tuple[str, ...] | None
    replacement: str  # on one line, without comments
    start: int  # of the whole `#define`, in the file
    end: int
    guards: tuple[str, ...] = ()  # enclosing arms: `#ifdef X`, or `!#ifdef X` for its `#else`


@dataclass(frozen=True, slots=True)
class Include:
    target: str
    start: int
    end: int
    guards: tuple[str, ...] = ()


@dataclass(slots=True, eq=False)
class Outline:
    """What one file defines. Namespaces are dropped; nested classes stand beside the others."""

    path: str
    functions: list[Function] = field(default_factory=list)  # in the order of the file
    classes: list[Class] = field(default_factory=list)
    constants: dict[str, Variable] = field(default_factory=dict)  # globals and enumerators
    aliases: dict[str, Type] = field(default_factory=dict)
    macros: list[Macro] = field(default_factory=list)  # one that is a number is a constant too
    includes: list[Include] = field(default_factory=list)
    damage: list[tuple[int, int]] = field(default_factory=list)  # unparsed text outside functions
    _names: Names | None = None

    @property
    def names(self) -> Names:
        """For a finished outline. An edit that changes a name makes a new one."""
        if self._names is None:
            self._names = Names(self)
        return self._names


class Names:
    """An outline's definitions by name, so that a large file is not searched for each."""

    def __init__(self, outline: Outline) -> None:
        self._functions: dict[str, list[Function]] = {}
        pasted = (f for f in outline.functions if f.origin == "generated" and "*" in f.name)
        self._pasted = [f for f in pasted if len(f.name.replace("*", "")) >= 3]
        self.owned: dict[str, list[Function]] = {}  # by owner; free functions have the empty one
        self.classes: dict[str, list[Class]] = {}
        self._others = {*outline.constants, *outline.aliases, *(m.name for m in outline.macros)}
        for function in outline.functions:
            self._functions.setdefault(function.name, []).append(function)
            self.owned.setdefault(function.owner, []).append(function)
        for cls in outline.classes:
            self.classes.setdefault(cls.name, []).append(cls)
            self._others.update(cls.fields, cls.aliases)

    def functions(self, name: str) -> list[Function]:
        """Those of that name, and those that a macro may have given it by pasting."""
        own = self._functions.get(name, [])
        pasted = self._pasted and [f for f in self._pasted if fnmatchcase(name, f.name)]
        return sorted({*own, *pasted}, key=lambda f: f.start) if pasted else own

    def defines(self, name: str) -> bool:
        """A file with only methods of a class does not define the class."""
        return name in self._others or name in self.classes or bool(self.functions(name))


@dataclass(slots=True, eq=False)
class Change:
    """What an edit did to an outline. All else is as it was, but for its offset."""

    path: str
    rewritten: list[Function] = field(default_factory=list)  # with a new body
    exchanged: list[Function] = field(default_factory=list)  # came or went; a new head is both
    words: set[str] = field(default_factory=set)  # appeared in or vanished from a function or all
    names: set[str] = field(default_factory=set)  # are declared otherwise, newly, or no longer
    members: set[tuple[str, str]] = field(default_factory=set)  # the fields among those, by class
    retyped: set[str] = field(default_factory=set)  # the members that differ in their type
    rearranged: list[Class] = field(default_factory=list)  # with other fields, or another order

    def rewrite(self, function: Function, source: bytes, lower: Callable[[], Body]) -> None:
        before = function.words
        function.rewrite(source, lower)
        self.rewritten.append(function)
        self.words |= before ^ function.words
