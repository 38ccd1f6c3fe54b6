"""Further masks for a body that does not parse. They cost reparses, so no other body gets them."""

import re
from dataclasses import dataclass, field

from tree_sitter import Node, Tree

from ascend_softsync.syntax import trees
from ascend_softsync.syntax.brackets import PARENTHESES, blanked, split

_MACRO_CALL = re.compile(rf"\b_*[A-Z][A-Z0-9_]*+\s*+({PARENTHESES})")
_LOOP_KEYWORD = re.compile(r"\b(?:while|for|do)\b")
_LOOPS = frozenset({"while_statement", "do_statement", "for_statement", "for_range_loop"})
_LINE = re.compile(r"[^\n]+")
_NOT_BRACES = re.compile(r"[^{}]+")
_STATEMENT_START = re.compile(r"\s*+(?:(?:while|for|do|if|switch|return|break|continue)\b|\})")
_HEADER = re.compile(r"[\s}]*+(?:if|else|for|while|do|switch|case|default)\b")
_PUNCTUATION = re.compile(r"[(){};]|\bfor\s*\(")
_ROUNDS = 3


@dataclass(slots=True)
class Repair:
    body: str
    tree: Tree
    damage: list[tuple[int, int]] = field(default_factory=list)

    def reparse(self, body: str) -> None:
        if body != self.body:
            self.body, self.tree = body, trees.parse(body)

    def errors(self) -> list[tuple[int, int]]:
        return [(node.start_byte, node.end_byte) for node in trees.errors(self.tree.root_node)]


def repair(body: str, tree: Tree) -> Repair:
    """The best tree to be had, and the ranges that did not parse."""
    result = Repair(body, tree)
    result.reparse(_hide_macro_arguments(body, tree.root_node))
    if (missing := body.count("{") - body.count("}")) > 0:
        result.damage.append((len(body) - 1, len(body)))
        result.reparse(result.body + "}" * missing)
    # Half a statement can swallow the loops after it. Rather than them, lose its line.
    trial = Repair(result.body, result.tree, result.damage)
    found, lost = _loops(trial)
    for attempt in range(_ROUNDS):
        if not lost:
            break
        lines = _lines_of(trial.body, trial.errors()[:1] if attempt else _unfinished(trial.body))
        parts = (m.span() for line in lines for m in _NOT_BRACES.finditer(trial.body, *line))
        trial = Repair(trial.body, trial.tree, trial.damage + lines)
        trial.reparse(blanked(trial.body, parts))
        if (counts := _loops(trial))[0] > found:
            result, (found, lost) = trial, counts
    result.damage = result.damage + [
        (start, end)
        for start, end in result.errors()
        if not _is_macro_call(result.body, start, end)
    ]
    return result


def _hide_macro_arguments(body: str, root: Node) -> str:
    """A macro takes types and statements too. Each argument of such a call becomes a string."""
    errors = [(node.start_byte, node.end_byte) for node in trees.errors(root)][::-1]
    pieces, done = [], 0
    for call in _MACRO_CALL.finditer(body):
        while errors and errors[-1][1] < call.start():
            errors.pop()
        if not errors:
            break
        if errors[-1][0] > call.end():
            continue
        arguments = []
        for start, end in split(body, call.start(1) + 1, call.end() - 1):
            argument = body[start:end]
            if len(core := argument.strip()) > 1:
                argument = argument.replace(core, '"'.ljust(len(core) - 1) + '"', 1)
            arguments.append(argument)
        # An empty argument goes with its comma.
        inside = re.sub(r"(?:^|,)(?=\s*+(?:,|\Z))", lambda m: " " * len(m[0]), ",".join(arguments))
        pieces += [body[done : call.start(1) + 1], inside]
        done = call.end() - 1
    return "".join([*pieces, body[done:]])


def _is_macro_call(body: str, start: int, end: int) -> bool:
    """Whether an error is only a semicolon that is missing, and may be part of a macro."""
    before = body[max(start - 1000, 0) : start].replace("{", ";").replace("}", ";")
    statement = (before.rpartition(";")[2] + body[start:end]).strip()
    return bool(_MACRO_CALL.fullmatch(statement) or re.fullmatch(r"[A-Z_][A-Z0-9_]{2,}", statement))


def _loops(repair: Repair) -> tuple[int, int]:
    """How many of the loop keywords are part of a loop, and how many are lost."""
    root = repair.tree.root_node
    nodes = [
        root.named_descendant_for_byte_range(*keyword.span())
        for keyword in _LOOP_KEYWORD.finditer(repair.body)
    ]
    found = sum(node is not None and node.type in _LOOPS for node in nodes)
    return found, len(nodes) - found


def _unfinished(body: str) -> list[tuple[int, int]]:
    """Places that look half typed: an open parenthesis, or a line that breaks off."""
    places, stack = [], []
    for token in _PUNCTUATION.finditer(body):
        if token[0][-1] in "({":
            stack.append(token)
            continue
        while token[0] != ")" and stack and stack[-1][0] == "(":
            places.append(stack.pop().span())
        if token[0] != ";" and stack and (stack[-1][0] == "{") == (token[0] == "}"):
            stack.pop()
    for line in _LINE.finditer(body):
        last = line[0].rstrip()[-1:]
        broken_off = last not in ";{}:" and not _HEADER.match(line[0])
        if "@" in line[0] or (broken_off and _STATEMENT_START.match(body, line.end())):
            places.append(line.span())
    return places


def _lines_of(body: str, places: list[tuple[int, int]]) -> list[tuple[int, int]]:
    lines: list[tuple[int, int]] = []
    for start, _ in sorted(places):
        if not lines or start > lines[-1][1]:
            end = body.find("\n", start)
            lines.append((body.rfind("\n", 0, start) + 1, len(body) if end < 0 else end))
    return lines
