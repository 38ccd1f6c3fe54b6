"""Reads the text in front of a `{` or `;` outside functions."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import starmap
from typing import NamedTuple

from ascend_softsync import ir
from ascend_softsync.syntax.bodies import lower_value
from ascend_softsync.syntax.brackets import PARENTHESES, closing, split
from ascend_softsync.syntax.spelling import respelled
from ascend_softsync.syntax.types import (
    parse_declarator,
    parse_name,
    parse_type,
    without_attributes,
)

_AFTER_PARAMETERS = r"(?:const|noexcept|override|final|try|volatile)\b"
# Access labels, and calls of macros that need no semicolon.
_PREAMBLE = re.compile(
    r"(?:\s++|(?:public|private|protected)\s*+:"
    rf"|(?!LAUNCH_BOUND)(?:_*[A-Z][A-Z0-9_]*+|_Pragma)\s*+{PARENTHESES}"
    rf"(?=\s*+(?!{_AFTER_PARAMETERS})[A-Za-z_~]))*+"
)
_GOES_ON = re.compile(rf"\s*+(?!{_AFTER_PARAMETERS})[^\W\d]")
_NEXT_SIGNATURE = re.compile(rf" *+\n\s*+(?!{_AFTER_PARAMETERS}|requires|throw)[a-z_][^(]*+\(")
_TEMPLATE = re.compile(r"\s*+(?:[A-Z_][A-Z0-9_]*+\s++)*?template\s*+(?=<)")
_TEMPLATE_PARAMETER = re.compile(r"\s*(typename|class|template)?[^=]*?(\w+)\s*(?:=|$)")
_LANDMARK = re.compile(r"[<(=[]|operator\b(?<!\woperator)\s*(?:\(\s*\)|[^(]*)")
_NOT_A_NAME = re.compile(r"(?:decltype|sizeof|noexcept|requires|__[a-z_]+__)\s*\Z")
_WORD_BACKWARD = re.compile(r"\s*+(\w++)(?:\s*+~)?+\s*+(?:(::)\s*+)?+")
_COLON = re.compile(r"(?<!:):(?!:)")
_STATEMENT_WORDS = frozenset({"if", "for", "while", "switch", "return", "do", "else", "catch"})


@dataclass(slots=True)
class Head:
    """A declaration up to its `{` or `;`. Offsets count from `start`."""

    start: int
    text: str  # without attributes
    rest: int = 0  # after the template headers
    templates: tuple[tuple[str, ...], ...] = ()
    types: frozenset[str] = frozenset()  # the template parameters that are types


class Signature(NamedTuple):
    name: tuple[int, int]  # with its qualifier
    opening: int
    close: int  # after the `)`; -1 if there is none
    initialisers: int  # after the `:` of a constructor, or -1


Declared = tuple[tuple[Head, Signature], ...]  # the latest first


def read_head(code: str, start: int, end: int) -> Head:
    start += len(_PREAMBLE.match(code, start, end)[0])  # type: ignore[index]
    text = code[start:end]
    head = Head(start, without_attributes(text))
    text = head.text
    if "template" not in text:
        return head
    while (header := _TEMPLATE.match(text, head.rest)) and (
        close := closing(text, header.end())
    ) > 0:
        found = [
            match
            for first, last in split(text, header.end() + 1, close - 1)
            if (match := _TEMPLATE_PARAMETER.match(text, first, last))
        ]
        head.templates += (tuple(match[2] for match in found),)
        head.types |= {match[2] for match in found if match[1]}
        head.rest = close
    return head


def find_signature(head: Head) -> Signature | None:
    """None unless the head declares a function."""
    return (_signature_cached if len(head.text) < 1000 else _signature_in)(head.text, head.rest)


def _signature_in(text: str, position: int) -> Signature | None:
    angles: dict[int, int] = {}
    operator = -1
    while match := _LANDMARK.search(text, position):
        token, at, position = match[0], match.start(), match.end()
        if token in ("=", "["):
            return None
        if token == "<":
            if (position := closing(text, at)) < 0:
                return None
            angles[position] = at
        elif token != "(":
            operator = at
        elif operator < 0 and _NOT_A_NAME.search(text, max(at - 24, 0), at):
            if (position := closing(text, at)) < 0:
                return None
        else:
            start = _name_start(text, operator + len("operator") if operator >= 0 else at, angles)
            if (
                start == at
                or text.startswith("*", position)
                or text[start:at].strip() in _STATEMENT_WORDS
            ):
                return None
            close = closing(text, at)
            after = _GOES_ON if text[start:at].isupper() else _NEXT_SIGNATURE
            if close > 0 and after.match(text, close):
                position = close  # a macro, or a signature that has no body yet
                continue
            colon = _COLON.search(text, close) if close > 0 else None
            return Signature((start, at), at, close, colon.end() if colon else -1)
    return None


_signature_cached = lru_cache(maxsize=1024)(_signature_in)  # for a file that is being edited


def _name_start(text: str, end: int, angles: dict[int, int]) -> int:
    """Walks back over `A<T>::B::f<U>`."""
    backward, start = text[:end][::-1], end
    position = len(text[:end].rstrip())
    while word := _WORD_BACKWARD.match(backward, end - angles.get(position, position)):
        start = end - word.end(1) - ("~" in word[0])
        if not word[2]:
            break
        position = end - word.end()
    return start


def name_and_owner(text: str) -> tuple[str, str]:
    name, qualifier, _ = parse_name(text)
    return name, qualifier.rpartition("::")[2]


@dataclass(frozen=True, slots=True)
class SignatureText:
    """All that a function's signature depends on. A call reads it."""

    head: Head
    signature: Signature
    declared: Declared

    def __call__(self) -> ir.Signature:
        return _read_signature(self.head, self.signature, self.declared)


def _read_signature(head: Head, signature: Signature, declared: Declared) -> ir.Signature:
    """With the default arguments of an earlier declaration. Their spans are empty."""
    parameters = _parameters(head, signature)
    for others in starmap(_parameters, declared):
        if len(others) == len(parameters):
            for variable in others:
                for node in ir.walk(variable.value) if variable.value else ():
                    node.start = node.end = 0
            for own, other in zip(parameters, others, strict=True):
                own.value = own.value or other.value
            break
    found = ir.Signature(parameters, _result(head, signature))
    return found if head.text.isascii() else respelled(found)


def _parameters(head: Head, signature: Signature) -> tuple[ir.Variable, ...]:
    text = head.text
    end = signature.close - 1 if signature.close > 0 else len(text)
    if text[signature.opening + 1 : end].strip() in ("", "void"):
        return ()
    parameters = []
    for first, last in split(text, signature.opening + 1, end):
        part = text[first:last].lstrip()
        first = last - len(part)
        name, at, kind, value, _ = parse_declarator(part)
        default = lower_value(text[:last], first + value) if value >= 0 else None
        parameters.append(ir.Variable(first + at, first + at + len(name), name, kind, default))
    return tuple(parameters)


def _result(head: Head, signature: Signature) -> ir.Type:
    if signature.close > 0 and signature.initialisers < 0:
        _, arrow, trailing = head.text[signature.close :].partition("->")
        if arrow:
            return parse_type(re.sub(r"\b(?:override|final)\b", "", trailing))
    return _result_type(head.text[head.rest : signature.name[0]])


def _result_type(text: str) -> ir.Type:
    written = parse_type(_QUALIFIER_MACRO.sub("", text))
    return written._replace(macros=parse_type(text).macros) if written.pointers else written


_QUALIFIER_MACRO = re.compile(
    r"\b(?=[A-Z_]*?(?:DEVICE|INLINE|AICORE|GLOBAL|KERNEL|HOST))[A-Z_]++\b"
)
_KERNEL = re.compile(r"_GLOBAL(?:_VECTOR|_CUBE|_AI[CV]|_MIX)?\b|\bGLOBAL\b|_KERNEL\b")
_DEVICE = re.compile(r"aicore|__aiv__|__aic__|__vector__|__cube__|__sim[td]_|__device__")
_DEVICE_MACRO = re.compile(r"DEVICE|AICORE|INLINE")
_UPPER_WORD = re.compile(r"\b_*[A-Z][A-Z0-9_]{2,}\b")


def read_qualifiers(prefix: str, macros: dict[str, str]) -> tuple[bool, bool, bool]:
    """Whether the text before a function's name makes it a kernel, device code, SIMT code."""
    prefix = _UPPER_WORD.sub(lambda word: macros.get(word[0], word[0]), prefix)
    unknown = " ".join(_UPPER_WORD.findall(prefix))
    kernel = "__global__" in prefix or _KERNEL.search(unknown) is not None
    simt = "__simt_" in prefix or "SIMT" in unknown
    device = kernel or simt or bool(_DEVICE.search(prefix) or _DEVICE_MACRO.search(unknown))
    return kernel, device, simt
