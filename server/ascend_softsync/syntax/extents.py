"""Finds where a function's body ends, also when a brace is missing or one is too many."""

import re
from functools import lru_cache

from ascend_softsync.syntax.brackets import PARENTHESES, closing

# Lines that no body holds at the indentation of its own function.
_SURE = (
    r"template\s*<|__aicore__|__global__|[A-Z_]+_DEVICE\b"
    r"|(?:inline|static|constexpr)\s+(?:__aicore__|inline)\b|extern\s+\""
)
_LIKELY = (
    rf"{_SURE}|(?:namespace|class|struct|public|private|protected)\b"
    r"|(?!(?:if|else|for|while|do|switch|case|return)\b)"
    rf"\w[\w:<>,*& \t]{{0,200}}?[\s*&:]~?\w++\s*+{PARENTHESES}\s*+(?:const\s*+)?[{{:]"
)
_INDENT = re.compile(r"[ \t]*")
_LONG_LINE = 400


def indent_at(code: str, offset: int) -> int:
    """The indentation of the line that holds `offset`, or 0 far into a very long line."""
    line = code.rfind("\n", max(offset - _LONG_LINE, 0), offset) + 1
    if not line and offset > _LONG_LINE:
        return 0
    return min(len(_INDENT.match(code, line)[0]), 32)  # type: ignore[index]


@lru_cache
def _outdented(indent: int, pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t]{{0,{indent}}}+(?=\S)(?={pattern})")


class Extents:
    """The ends of the bodies of one text, asked for in order.

    Braces decide. Indentation has a say only where the braces cannot be right.
    """

    def __init__(self, code: str) -> None:
        self.code = code
        self.surplus = code.count("{") - code.count("}")  # that no body accounts for yet
        self.sound = not self.surplus  # no end had to be guessed
        self._next: dict[int, int] = {}

    def body_end(self, opening: int, indent: int) -> tuple[int, bool]:
        """The end, and whether the braces match. `indent` is that expected of the `}`."""
        code = self.code
        if not self.surplus:
            end = closing(code, opening)
            if end > 0 and not _outdented(indent, _SURE).search(code, opening, end):
                return end, True
        self.sound = False
        bound = self._next_definition(opening, indent)
        end = closing(code, opening, bound)
        if end > 0:
            own = indent_at(code, end - 1)
            one_line = code.find("\n", opening, end) < 0
            if own == indent or one_line or (own > indent) == (self.surplus > 0):
                return end, True
        if brace := _outdented(indent, r"\}").search(code, opening, bound):
            # A brace further left closes the class or namespace, and the function has none.
            bound = brace.end() + 1 if len(brace[0]) - 1 == indent else brace.start()
        elif end > 0:
            return end, True
        end = opening + len(code[opening:bound].rstrip())
        self.surplus -= code.count("{", opening, end) - code.count("}", opening, end)
        return end, False

    def _next_definition(self, offset: int, indent: int) -> int:
        if self._next.get(indent, 0) <= offset:
            match = _outdented(indent, _LIKELY).search(self.code, offset)
            self._next[indent] = match.start() if match else len(self.code)
        return self._next[indent]
