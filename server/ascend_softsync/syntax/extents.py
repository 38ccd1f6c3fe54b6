"""Finds where a function's body ends, also when a brace is missing or one is too many."""

import re
from functools import lru_cache

from ascend_softsync.syntax.brackets import PARENTHESES, closing

_DEFINITION = (
    r"template\s*<|__aicore__|__global__|[A-Z_]+_DEVICE\b|(?:public|private|protected)\s*:"
    r"|(?:inline|static|constexpr)\s+(?:__aicore__|inline)\b|extern\s+\""
)
_PLAIN_DEFINITION = (
    r"(?!(?:if|else|for|while|do|switch|case|return)\b)(?:namespace|class|struct)\b"
    r"|(?!(?:if|else|for|while|do|switch|case|return)\b)"
    rf"\w[\w:<>,*& \t]{{0,200}}?[\s*&:]~?\w+\s*{PARENTHESES}\s*(?:const\s*)?[{{:]"
)
_INDENT = re.compile(r"[ \t]*")


def indent_at(code: str, offset: int) -> int:
    """The indentation of the line that holds `offset`, or 0 far into a very long line."""
    line = code.rfind("\n", max(offset - 400, 0), offset) + 1
    if not line and offset > 400:
        return 0
    return min(len(_INDENT.match(code, line)[0]), 64)  # type: ignore[index]


@lru_cache
def _outdented(indent: int, pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t]{{0,{indent}}}+(?=\S)(?={pattern})")


def body_end(code: str, opening: int, limit: int, indent: int, surplus: int) -> tuple[int, bool]:
    """The end of the body that opens at `opening`, and whether its braces match.

    `indent` is that of the function's first line. `surplus` is the count of `{` less that of `}` in
    what is left of the file. Indentation decides only where the braces cannot be right.
    """
    pattern = f"{_DEFINITION}|{_PLAIN_DEFINITION}" if surplus else _DEFINITION
    following = _outdented(indent, pattern).search(code, opening, limit) if surplus else None
    bound = following.start() if following else limit
    end = closing(code, opening, bound)
    if not surplus and end > 0:
        following = _outdented(indent, pattern).search(code, opening, end)
        if not following:
            return end, True
        bound, end = following.start(), -1
    if end > 0:
        own = indent_at(code, end - 1)
        if own == indent or "\n" not in code[opening:end] or (own > indent) == (surplus > 0):
            return end, True
    for brace in _outdented(indent, r"\}").finditer(code, opening, bound):
        if brace.end() - brace.start() - 1 == indent:
            return brace.end() + 1, False
        bound = brace.start()
        break
    if end > 0 and end <= bound:
        return end, True
    return opening + len(code[opening:bound].rstrip()), False
