"""Preprocessor lines, and the choice of the `#if` arms that are read."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ascend_softsync.syntax.brackets import blanked, spaces

CONDITIONALS = frozenset({"if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif"})
_DIRECTIVE = re.compile(r"#[ \t]*(\w*)[^\n\\]*+(?:\\(?:[ \t]*+\n)?[^\n\\]*+)*+")
_CONTINUATION = re.compile(r"\\(?=[ \t]*+\n)")
_LOOP = re.compile(r"\b(?:while|for|goto)\b")
_MACRO_CALL = re.compile(r"\s*[A-Z_][A-Z0-9_]*\s*\(")
_NEVER = re.compile(r"#(?:el)?if ?\(?(?:0|false)\)?")
_GUARDS_KEPT = 64


class Directive(NamedTuple):
    keyword: str
    start: int
    end: int
    line: str = ""  # of a conditional, on one line
    guards: tuple[str, ...] = ()


@dataclass(slots=True)
class Preprocessed:
    code: str  # without directives and dropped arms
    directives: list[Directive] = field(default_factory=list)  # but for those under `#if 0`
    lost: list[tuple[int, int]] = field(default_factory=list)  # dropped arms that hold a loop
    paired: bool = True  # each `#if` has its `#endif`, and the other way round


def join_lines(text: str) -> str:
    return _CONTINUATION.sub(spaces, text) if "\\" in text else text


def preprocess(text: str) -> Preprocessed:
    """Every arm is kept, except under `#if 0` and where the arms cannot follow each other."""
    found = _find(text)
    result = Preprocessed(join_lines(blanked(text, (line[1:3] for line in found))))
    groups: list[list[Directive]] = []
    guards: list[tuple[str, ...]] = [()]
    dropped: list[tuple[int, int]] = []
    dead = 0  # the depth of the `#if 0` that is being skipped
    for directive in found:
        keyword = directive.keyword
        if keyword not in CONDITIONALS:
            if not dead:
                result.directives.append(directive._replace(guards=guards[-1]))
            continue
        result.directives.append(directive)
        if keyword.startswith("if"):
            groups.append([])
        elif not groups:
            result.paired = False
            continue
        else:
            guards.pop()
        group = groups[-1]
        if dead == len(groups):
            dropped.append((group[-1].end, directive.start))
            dead = 0
        group.append(directive)
        if keyword == "endif":
            groups.pop()
            if not dead and len(group) > 2 and len(groups) < _GUARDS_KEPT:
                dropped += _rival_arms(result, group)
            continue
        earlier = (f"!{line.line}" for line in group[:-1][:_GUARDS_KEPT])
        own = () if keyword == "else" else (directive.line,)
        guards.append((*guards[-1], *earlier, *own)[: 2 * _GUARDS_KEPT])
        if not dead and _NEVER.fullmatch(directive.line):
            dead = len(groups)
    result.paired &= not groups
    result.code = blanked(result.code, dropped)
    return result


def _find(text: str) -> list[Directive]:
    found, position = [], 0
    while match := _DIRECTIVE.search(text, position):
        start, end = match.span()
        if not text[text.rfind("\n", position, start) + 1 : start].strip():
            line = ""
            if match[1] in CONDITIONALS:
                line = "#" + " ".join(join_lines(match[0][1:]).split())
            found.append(Directive(match[1], start, start + len(match[0].rstrip()), line))
        position = end
    return found


def _rival_arms(result: Preprocessed, group: list[Directive]) -> list[tuple[int, int]]:
    """All arms but the first, if they open the same bracket or are parts of one statement."""
    code = result.code
    arms = [
        (line.end, after.start)
        for line, after in zip(group, group[1:], strict=False)
        if not _NEVER.fullmatch(line.line) and code[line.end : after.start].strip()
    ]
    if len(arms) < 2:
        return []
    texts = [code[start:end] for start, end in arms]
    balanced = all(t.count("{") == t.count("}") and t.count("(") == t.count(")") for t in texts)
    if balanced and any(t.rstrip()[-1] in ";}:" or _MACRO_CALL.match(t) for t in texts):
        return []
    result.lost += [arm for arm in arms[1:] if _LOOP.search(code, *arm)]
    return arms[1:]
