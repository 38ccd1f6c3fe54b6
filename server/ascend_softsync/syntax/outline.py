"""Finds what a file defines by its braces and semicolons, without looking into bodies."""

import re
from bisect import bisect_left
from dataclasses import dataclass, replace

from ascend_softsync import ir, limits
from ascend_softsync.syntax.bodies import BodyText, lower_value
from ascend_softsync.syntax.brackets import closing, nested, split
from ascend_softsync.syntax.declarations import is_damaged, read_declaration
from ascend_softsync.syntax.directives import CONDITIONALS, Preprocessed
from ascend_softsync.syntax.extents import Extents, indent_at
from ascend_softsync.syntax.signatures import (
    Declared,
    Head,
    Signature,
    SignatureText,
    find_signature,
    name_and_owner,
    read_head,
    read_qualifiers,
)
from ascend_softsync.syntax.spelling import to_bytes
from ascend_softsync.syntax.types import (
    join_pasted,
    parse_declarator,
    parse_name,
    parse_type,
    star_pasted,
)

_STOP = re.compile(r"[;{}]")
_TRANSPARENT = re.compile(r'\bnamespace\b[\w\s:]*\Z|\bextern\s*"\s*"\s*\Z')
_CLASS = re.compile(r"\s*+(?:\w++\s++)*?(class|struct|union|enum)\b(?:\s+(?:class|struct)\b)?")
_BASES = re.compile(r"(?<!:):(?!:)")
_ACCESS = re.compile(r"\b(?:public|private|protected|virtual|final)\b")
_RESUMES = re.compile(r"\(|\b(?:class|struct|enum|namespace)\b")
# A header in the middle of a declaration begins the next one: the text before it is half typed.
_LATE_TEMPLATE = re.compile(r"\n[ \t]*+template\s*+<")
_ENUMERATOR = re.compile(r"\s*(\w+)\s*(=)?")
_NEXT = re.compile(r"\s*+(.?)", re.DOTALL)
_OPERAND = re.compile(nested(r"\{", r"\}", r"[^{};]++", 4) + r"\s*+[,)>.]")
_MOST_OVERLOADS = 64
_INT = ir.Type("int", const=True)


@dataclass(frozen=True, slots=True)
class _Scope:
    owner: ir.Class | None = None
    types: frozenset[str] = frozenset()
    typedef: bool = False


class Scanner:
    """Adds the definitions in a file, or in the replacement of one macro, to an outline."""

    def __init__(
        self,
        outline: ir.Outline,
        source: bytes,
        text: Preprocessed,
        macros: dict[str, str],
        base: int = 0,
        pasted: frozenset[str] | None = None,
    ) -> None:
        self.outline, self.source, self.macros = outline, source, macros
        self.base, self.pasted = base, pasted  # for a macro: its offset and its parameters
        self.spelling, self.code = text.code, join_pasted(text.code)
        self.conditionals = [line for line in text.directives if line.keyword in CONDITIONALS]
        self.lines = [line.start for line in self.conditionals]
        self.lost = sorted(text.lost)
        self.extents = Extents(self.code)
        self.scopes = [_Scope()]
        self.defaults: dict[tuple[str, str], Declared] = {}  # by name and owner

    def scan(self) -> None:
        code = self.code
        start = position = 0
        while match := _STOP.search(code, position):
            stop, position = match.span()
            if match[0] == "{" and (operand := _OPERAND.match(code, stop)):
                position = operand.end()  # `f(T x = {})`, or `a{1},` in a constructor
                continue
            if match[0] == "{":
                position, finished = self._open(start, stop)
                if not finished:
                    continue
            elif match[0] == ";":
                self._declaration(start, stop)
            else:
                self._leftover(start, stop)
                position = self._close(stop)
            start = position
        self._leftover(start, len(code))
        self.outline.damage = sorted([*self.outline.damage, *self.lost])

    def _damage(self, start: int, end: int) -> None:
        if self.pasted is None:
            self.outline.damage.append((start, end))

    def _leftover(self, start: int, end: int) -> None:
        """Text that declares nothing. Only a macro may stand there."""
        if is_damaged(text := self.code[start:end]):
            self._damage(end - len(text.lstrip()), start + len(text.rstrip()))

    def _open(self, start: int, brace: int) -> tuple[int, bool]:
        """Where to go on after a `{`, and whether its declaration is over by then."""
        code = self.code
        if brace - start > limits.DECLARATION_BYTES:
            kept = brace - len(code[start:brace].lstrip()[-limits.DECLARATION_BYTES :])
            self._leftover(start, kept)
            start = kept
        broken = code.rfind("@", start, brace) + 1
        if broken and _RESUMES.search(code, broken, brace):
            self._leftover(start, broken)
            start = broken
        head = read_head(code, start, brace)
        if late := _LATE_TEMPLATE.search(head.text, head.rest):
            self._leftover(start, head.start + late.start())
            start = head.start + late.start()
            head = read_head(code, start, brace)
        text, scope = head.text, self.scopes[-1]
        if ("namespace" in text or "extern" in text) and _TRANSPARENT.search(text):
            self._leftover(start, brace)
            self.scopes.append(_Scope(None, scope.types))
            return brace + 1, True
        signature = find_signature(head)
        if signature is None and (kind := _CLASS.match(text, head.rest)):
            declared = text[kind.end() :]
            if "=" not in declared.partition("<")[0]:
                if kind[1] == "enum":
                    return self._enumerators(brace), True
                self._class(head, kind.end(), kind[1] == "union")
                return brace + 1, True
        last = text.rstrip()[-1:]
        if signature and signature.close > 0 and (signature.initialisers < 0 or last in ")}."):
            return self._function(head, signature, brace), True
        close = closing(code, brace, min(brace + limits.FUNCTION_BYTES, len(code)))
        following = _NEXT.match(code, max(close, brace))[1]  # type: ignore[index]
        if (
            close > 0
            and following in (";", ",", "(", ")", "{")
            and not (signature and following == ";")
        ):
            # Each round reads the declaration from its start, so their number is bounded.
            return close, text.count("{") > 256 or len(text) > limits.DECLARATION_BYTES // 2
        return self._unclear(head, signature, brace), True

    def _unclear(self, head: Head, signature: Signature | None, brace: int) -> int:
        """Braces after text that is half typed, or that only a macro makes sense of."""
        line = brace
        for _ in range(16):  # a whole signature may follow the broken text
            if (line := self.code.rfind("\n", head.start, line)) < 0:
                break
            later = read_head(self.code, line, brace)
            found = find_signature(later)
            if found and found.close > 0 and found.name[0] > 0:
                self._damage(head.start, line)
                return self._function(later, found, brace)
        if signature:
            return self._function(head, signature, brace)
        indent = indent_at(self.code, head.start)
        end, _ = self.extents.body_end(brace, indent)
        if ";" in self.code[brace:end]:
            self._damage(head.start, end)
        return end

    def _close(self, brace: int) -> int:
        if len(self.scopes) == 1:
            self._damage(brace, brace + 1)
            return brace + 1
        scope = self.scopes.pop()
        if scope.owner is None or not (stop := _STOP.search(self.code, brace + 1)):
            return brace + 1
        declarators = self.code[brace + 1 : stop.start()]
        if stop[0] != ";" or "(" in declarators.replace("__attribute__((", ""):
            return brace + 1
        name = parse_declarator(f"_ {declarators.partition(',')[0]}").name
        outer = self.scopes[-1].owner
        if name and not scope.owner.name:
            scope.owner.name = name if scope.typedef else f"{name}.type"
        if name and scope.typedef and name != scope.owner.name:
            self._aliases()[name] = ir.Type(scope.owner.name)
        elif name and not scope.typedef:
            self._variables()[name] = ir.Variable(0, 0, name, ir.Type(scope.owner.name))
        elif outer and not scope.owner.name:
            outer.fields.update(scope.owner.fields)
        if not scope.owner.name and self.outline.classes[-1] is scope.owner:
            self.outline.classes.pop()
        return stop.end()

    def _aliases(self) -> dict[str, ir.Type]:
        return (self.scopes[-1].owner or self.outline).aliases

    def _variables(self) -> dict[str, ir.Variable]:
        owner = self.scopes[-1].owner
        return owner.fields if owner else self.outline.constants

    def _class(self, head: Head, start: int, union: bool) -> None:
        text = _ACCESS.sub("", head.text[start:])
        colon = _BASES.search(text)
        name = parse_name(text[: colon.start()] if colon else text)[0]
        ranges = split(text, colon.end()) if colon else []
        bases = tuple(parse_type(text[first:last]) for first, last in ranges)
        template = head.templates[-1] if head.templates else ()
        found = ir.Class(self.outline.path, name, bases, {}, {}, template, union)
        self.outline.classes.append(found)
        types = self.scopes[-1].types | head.types if len(self.scopes) < 64 else head.types
        self.scopes.append(_Scope(found, types, "typedef" in head.text[:start]))

    def _enumerators(self, brace: int) -> int:
        stop = _STOP.search(self.code, brace + 1)
        end = stop.start() if stop else len(self.code)
        previous: ir.Variable | None = None
        for first, last in split(self.code, brace + 1, end):
            text = self.code[first:last].strip()
            if not (match := _ENUMERATOR.match(text)):
                continue
            value: ir.Expr = ir.Constant(0, 0, 0)
            if match[2]:
                value = lower_value(text, match.end())
            elif previous and isinstance(previous.value, ir.Constant):
                value = ir.Constant(0, 0, (previous.value.value or 0) + 1)
            elif previous:
                value = ir.Binary(0, 0, "+", ir.Name(0, 0, previous.name), ir.Constant(0, 0, 1))
            previous = ir.Variable(0, match.end(1), match[1], _INT, value)
            self.outline.constants[match[1]] = previous
        return stop.end() if stop else end

    def _declaration(self, start: int, end: int) -> None:
        if end - start > limits.DECLARATION_BYTES:
            return
        text = self.code[start:end].lstrip()
        found = read_declaration(text)
        if found.damaged:
            self._leftover(start, end)
        if found.alias:
            self._aliases()[found.alias[0]] = found.alias[1]
        if found.defaults:
            head, signature = found.defaults
            identity = self._identity(replace(head, start=end - len(text) + head.start), signature)
            earlier = self.defaults.get(identity, ())[:_MOST_OVERLOADS]
            self.defaults[identity] = found.defaults, *earlier
        for at, name, kind, given in found.variables:
            self._variables()[name] = ir.Variable(at, at + len(name), name, kind, given)

    def _identity(self, head: Head, signature: Signature) -> tuple[str, str]:
        spelling = self.spelling[head.start + signature.name[0] : head.start + signature.name[1]]
        name, owner = name_and_owner(
            star_pasted(spelling, self.pasted) if self.pasted else spelling
        )
        scope = self.scopes[-1].owner
        return name, owner or (scope.name if scope and "friend " not in head.text else "")

    def _function(self, head: Head, signature: Signature, brace: int) -> int:
        code, start = self.code, head.start
        alone = not head.text.rpartition("\n")[2].strip()
        indent = indent_at(code, brace if alone else start)
        end, matched = self.extents.body_end(brace, indent)
        damage = [(a - start, b - start) for a, b in self._take_lost(start, end)]
        if not matched:
            damage.append((end - start - 1, end - start))
        if signature.close < 0 or "@" in head.text:
            damage.append((signature.opening, brace - start))
        name, owner = self._identity(head, signature)
        source = self.source[start:end]
        plain = to_bytes(self.spelling[start:end])
        first, last = bisect_left(self.lines, start), bisect_left(self.lines, end)
        body = BodyText(
            source if plain == source else plain,
            brace - start,
            self.scopes[-1].types | head.types,
            signature.initialisers,
            tuple(
                line._replace(start=line.start - start, end=line.end - start)
                for line in self.conditionals[first:last]
            ),
            tuple(damage),
            self.pasted or frozenset(),
            indent,
        )
        # In `template <class T> void A<T>::f()` the header is the class's.
        qualifier = head.text[signature.name[0] : signature.name[1]].rpartition("::")[0]
        own = head.templates[-1] if len(head.templates) > ("<" in qualifier) else ()
        self.outline.functions.append(
            ir.Function(
                self.outline.path,
                name,
                owner,
                SignatureText(head, signature, self.defaults.get((name, owner), ())),
                self.base + start,
                source,
                body,
                own,
                *read_qualifiers(code[start + head.rest : start + signature.name[0]], self.macros),
                "code" if self.pasted is None else "generated",
            )
        )
        return end

    def _take_lost(self, start: int, end: int) -> list[tuple[int, int]]:
        inside = slice(bisect_left(self.lost, (start, 0)), bisect_left(self.lost, (end, 0)))
        taken, self.lost[inside] = self.lost[inside], []
        return taken
