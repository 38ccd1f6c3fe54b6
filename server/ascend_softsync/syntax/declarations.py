"""Reads a declaration outside functions: an alias, a prototype, fields or globals."""

import re
from functools import lru_cache
from typing import NamedTuple

from ascend_softsync import ir
from ascend_softsync.syntax.bodies import lower_shared
from ascend_softsync.syntax.brackets import split
from ascend_softsync.syntax.directives import has_loop
from ascend_softsync.syntax.signatures import Head, Signature, find_signature, read_head
from ascend_softsync.syntax.types import parse_declarator, parse_type

_USING = re.compile(r"\s*+(?:[A-Z_][A-Z0-9_]*+\s++)*?using\s++(\w++)\s*+=")
_IGNORED = re.compile(
    r"\s*+(?:\Z|(?:using|friend|namespace|static_assert|template|return)\b"
    r"|(?:class|struct|union|enum(?:\s+class)?)\s+\w+\s*(?::[^:]|\Z))"
)
# Half of what a class holds. Without a default argument, nothing of it is kept.
_PROTOTYPE = re.compile(r"(?:__aicore__|inline)\s[\w\s]++\((?!\*)[^=()]*+\)(?:\s*+const)?+\s*+")


class Declaration(NamedTuple):
    damaged: bool = False
    alias: tuple[str, ir.Type] | None = None
    defaults: tuple[Head, Signature] | None = None  # of a prototype with default arguments
    variables: tuple[tuple[int, str, ir.Type, ir.Expr | None], ...] = ()  # each with its offset


def is_damaged(text: str) -> bool:
    """For text outside functions, where only a macro may stand beside declarations."""
    return has_loop(text) or "@" in text or text.count("(") != text.count(")")


def read_declaration(text: str) -> Declaration:
    """`text` runs from its first token up to its semicolon."""
    return (_read_cached if len(text) < 200 else _read)(text)


def _read(whole: str) -> Declaration:
    if _PROTOTYPE.fullmatch(whole):
        return Declaration(is_damaged(whole))
    head = read_head(whole, 0, len(whole))
    text = head.text[head.rest :]
    if alias := _USING.match(text):
        return Declaration(alias=(alias[1], parse_type(text[alias.end() :])))
    if _IGNORED.match(text):
        return Declaration()
    if text.startswith("typedef"):
        declarator = parse_declarator(text)
        return Declaration(alias=(declarator.name, declarator.type))
    if "(" in text and (signature := find_signature(head)):
        has_defaults = "=" in head.text[signature.opening : signature.close]
        return Declaration(is_damaged(whole), defaults=(head, signature) if has_defaults else None)
    variables, specifiers = [], ""
    for first, last in split(text) if "," in text else [(0, len(text))]:
        part = specifiers + text[first:last]
        name, at, kind, value, shared = parse_declarator(part)
        if not name:
            break
        specifiers = specifiers or part[:shared][-400:] + " "
        given = lower_shared(part[value:].strip()) if value >= 0 else None
        variables.append((at, name, kind, given))
    return Declaration(is_damaged(whole), variables=tuple(variables))


# Kernels repeat each other's members, and an edit leaves all declarations but one as they were.
_read_cached = lru_cache(maxsize=4096)(_read)
