"""Rewrites a body into C++ that tree-sitter reads rightly, without moving a byte.

The lowering takes shapes from the tree and spellings from the original text, so a mask only has
to have the right grammar: a name with its template arguments becomes one long identifier, a
memory qualifier becomes `const`, and a cast becomes `~`, which binds as tightly.
"""

import re
from collections.abc import Callable

from ascend_softsync.syntax.brackets import PARENTHESES, nested, spaces
from ascend_softsync.syntax.types import ATTRIBUTE, is_evident, join_pasted

_MACRO = r"(?:_*[A-Z][A-Z0-9_]{2,}+|_Pragma)"
BARE_CONDITION = re.compile(r"if\s++(?:constexpr\s++)?+(?!constexpr\b)([A-Za-z_]\w*+)(\s*\()?")

# Each pattern begins with a literal, which `re` finds many times faster than a class or `\b`.
_LAUNCH = re.compile(r"<<<[^;<]*?(?:<[^;<]*?){0,4}>>>(?=\s*\()")
_QUALIFIER = re.compile(
    r"__(?<!\w__)(?!asm|volatile|attribute|func|typeof|extension|alignof)[a-z][a-z0-9_]*__\b"
    r"(?=\s*([\w*&:>,)])?)"
)
_TEMPLATE_KEYWORD = re.compile(r"template(?<=[.>:\s]template)(?=\s+\w)")
_IN_ANGLES = rf"[^<>(){{}};&|=]++|<<|<=|[=!]=|&(?!&\s*[\w(!])|\|(?!\|)|{PARENTHESES}"
_ANGLES = re.compile(
    "<(?:(?<=\\w<)|(?<=\\w <)(?! )|(?<=_cast <))(?![<=])"
    + nested("", "(?<!-)>", _IN_ANGLES + "|" + nested("<", ">", _IN_ANGLES, 4), 1)
    + r"(?![>=])(?=\s*(.?))",
    re.DOTALL,
)
_CALL_OPERATOR = re.compile(r"operator\s*\(\s*\)(?=\s*<)")
_CAST = re.compile(r"\(\s*+((?:\w+::)*+([A-Za-z_]\w*+))\s*+\)(?=\s*+([-+*&(]))(?!\s*(?:&&|->|.=))")
_BEFORE_CAST = re.compile(r"(?:[^\w\s\]]|\b(?:return|else|case)|^)\s*\Z")
_MACRO_STATEMENT = re.compile(
    rf"([;{{}}):\n])[ \t]*+({_MACRO})\b(?:[ \t]*+({PARENTHESES}))?+"
    r"(?=(\s*+)(?!and\b|or\b)([A-Za-z_{}]))"
)
_ASSEMBLY = re.compile(rf"asm(?:__)?(?:\s+(?:__)?volatile(?:__)?)?\s*({PARENTHESES})")
_STRINGIFY = re.compile(r"#+")


def mask(code: str, types: frozenset[str] = frozenset()) -> str:
    """`types` are the template parameters in scope."""
    if "#" in code:
        code = _STRINGIFY.sub(spaces, join_pasted(code))
    for sign, pattern, replace in _PASSES:
        if sign in code:
            code = pattern.sub(replace, code)
    code = _CAST.sub(lambda match: _cast(match, types), code)
    return _end_macro_statements(code)


def _qualifier(match: re.Match[str]) -> str:
    in_type = match[1] and not match.string[: match.start()][-8:].rstrip().endswith((")", "]"))
    return ("const" if in_type else "").ljust(len(match[0]))


def _angles(match: re.Match[str]) -> str:
    text, following = match[0], match[1]
    if following.isdigit() or ("?" in text and following != "("):
        return text
    last = " " if re.match(r"\w", match.string[match.end() : match.end() + 1]) else "_"
    # After a space the arguments cannot join the name; the lowering looks past the name for them.
    return " " * len(text) if match.string[match.start() - 1] == " " else last.rjust(len(text), "_")


def _bare_condition(match: re.Match[str]) -> str:
    before = match.string[match.start() - 1 : match.start()]
    if before.isalnum() or before == "_":
        return match[0]
    return "if" + ("(" if match[2] else "(0)").rjust(len(match[0]) - 2)[: len(match[0]) - 2]


def _cast(match: re.Match[str], types: frozenset[str]) -> str:
    name, start = match[2], match.start()
    if not (name in types or is_evident(name) or (match[3] == "(" and name[0].isupper())):
        return match[0]
    if not _BEFORE_CAST.search(match.string[max(start - 80, 0) : start]):
        return match[0]
    return "~".ljust(len(match[0]))


def _assembly(match: re.Match[str]) -> str:
    return match[0][: match.start(1) - match.start()] + '(""'.ljust(len(match[1]) - 1) + ")"


def _end_macro_statements(code: str) -> str:
    """Gives `MACRO(x)` and `MACRO` the semicolon that their replacement holds."""
    pieces, done, position = [], 0, 0
    while match := _MACRO_STATEMENT.search(code, position):
        name, arguments, gap, following = match.group(2, 3, 4, 5)
        start, end = match.start(2), match.end()
        position = match.end(2)
        before = code[max(start - 200, 0) : start].rstrip()[-1:]
        if start < done or (following == "}" and before not in ";}"):
            continue  # perhaps the last item of an initialiser
        if name == "_Pragma" or (following == "{" and not arguments and name.startswith("__")):
            pieces += [code[done:start], " " * (end - start)]
            done = end
        elif gap and (arguments or "\n" in gap) and before in ";{}):e" and not is_evident(name):
            pieces += [code[done:end], ";"]
            done = end + 1
            position = max(end - 1, position)
    return "".join([*pieces, code[done:]])


_PASSES: list[tuple[str, re.Pattern[str], Callable[[re.Match[str]], str]]] = [
    ("<<<", _LAUNCH, spaces),
    ("", ATTRIBUTE, spaces),
    ("__", _QUALIFIER, _qualifier),
    ("template", _TEMPLATE_KEYWORD, spaces),
    ("operator", _CALL_OPERATOR, lambda match: "_" * len(match[0])),
    ("<", _ANGLES, _angles),
    ("if", BARE_CONDITION, _bare_condition),
    ("asm", _ASSEMBLY, lambda match: _assembly(match) if len(match[1]) > 3 else match[0]),
]
