"""Rewrites a body into C++ that tree-sitter reads rightly, without moving a byte.

The lowering takes shapes from the tree and spellings from the original text, so a mask only has
to have the right grammar: a name with its template arguments becomes one long identifier, a
memory qualifier becomes `const`, and a cast becomes `~`, which binds as tightly.
"""

import re
from collections.abc import Callable

from ascend_softsync.syntax.brackets import PARENTHESES, nested, spaces
from ascend_softsync.syntax.types import is_evident, join_pasted, without_attributes

_MACRO = r"(?:_Pragma|_*+[A-Z][A-Z0-9_]*+)"
BARE_CONDITION = re.compile(r"if\s++(?:constexpr\s++)?+(?!constexpr\b)([^\W\d]\w++)(\s*\()?")

# Each pattern begins with a literal, which `re` finds many times faster than a class or `\b`.
_LAUNCH = re.compile(r"<<<[^;<]*?(?:<[^;<]*?){0,4}>>>(?=\s*\()")
_QUALIFIER = re.compile(
    r"__(?<!\w__)(?!asm|volatile|attribute|func|typeof|extension|alignof)[a-z][a-z0-9_]*__\b"
    r"(?=\s*([\w*&:>,)])?)"
)
# `GLOBAL int32_t *` or `int32_t GLOBAL *`, where the macro stands for a qualifier.
_QUALIFIER_MACRO = re.compile(
    r"[A-Z](?<!\w[A-Z])[A-Z0-9_]++(?= ++(?:(?:const|volatile) ++)*+[\w:]++ *+\*)"
    r"|[A-Z](?<=_t [A-Z])[A-Z0-9_]++(?= *+\*)"
)
_TEMPLATE_KEYWORD = re.compile(r"template(?<=[.>:\s]template)(?=\s+\w)")
_IN_ANGLES = rf"[^<>(){{}};&|=]++|<<|<=|[=!]=|&&(?=\s*+[>,.])|&(?!&)|\|(?!\|)|{PARENTHESES}"
_ANGLES = re.compile(
    "<(?:(?<=\\w<)|(?<=\\w <)(?! )|(?<=_cast <))(?![<=])"
    + nested("", "(?<!-)>", _IN_ANGLES + "|" + nested("<", ">", _IN_ANGLES, 4), 1)
    + r"(?![>=])(?=\s*(.?))",
    re.DOTALL,
)
_CALL_OPERATOR = re.compile(r"operator\s*\(\s*\)(?=\s*[<(])")
_CAST = re.compile(r"\(\s*+((?:\w+::)*+([^\W\d]\w*+))\s*+\)(?=\s*+([-+*&(]))(?!\s*(?:&&|->|.=))")
_ELEMENT_OPERAND = re.compile(r"\( *+([^\W\d]\w*+)(?=(?:\[[^][()]*+\])++ *+\)\s*+[-+*&])")
_BEFORE_CAST = re.compile(r"(?:[^\w\s\]]|\b(?:return|else|case)|^)\s*\Z")
# A template parameter of a class that a macro or another file declares.
_LIKELY_CAST = re.compile(r"(?:[TU]|[A-Z]\w*(?:Type|_T|_TYPE)|DTYPE_\w+)\)[-*&][^\W\d]")
_ELEMENT = re.compile(rf"{PARENTHESES}(?=\s*+=(?!=))")
_ELEMENT_END = re.compile(r"\)\s*+=(?!=)")  # far faster to find
_ELEMENT_OWNER = re.compile(r"(?:^|[;{}):]|\belse)\s*+(?!(?:if|while|for)\b)\w++\Z")
_MEMBER_POINTER = re.compile(r"\*(?:(?<=->\*)|(?<=[a-z_)]\.\*))")
_MACRO_STATEMENT = re.compile(
    rf"([;{{}}):\n])[ \t]*+({_MACRO})\b(?:[ \t]*+({PARENTHESES}))?+"
    r"(?=(\s*+)(?!and\b|or\b)([A-Za-z_{}]))"
)
_ASSEMBLY = re.compile(rf"asm(?:__)?(?:\s+(?:__)?volatile(?:__)?)?\s*({PARENTHESES})")
_WORD = re.compile(r"\w")
_STRINGIFY = re.compile(r"##+|(#\s*+\w++)")


def mask(code: str, types: frozenset[str] = frozenset()) -> str:
    """`types` are the template parameters in scope."""
    if "#" in code:
        code = _STRINGIFY.sub(_stringified, join_pasted(code))
    code = without_attributes(code)
    for sign, pattern, replace in _PASSES:
        if sign in code if isinstance(sign, str) else sign.search(code):
            code = pattern.sub(replace, code)
    code = _ELEMENT_OPERAND.sub(_not_a_cast, code) if "])" in code else code
    code = _CAST.sub(lambda match: _cast(match, types), code)
    return _end_macro_statements(code)


def _stringified(match: re.Match[str]) -> str:
    return '"'.ljust(len(match[0]) - 1) + '"' if match[1] else spaces(match)


def _before(match: re.Match[str], length: int) -> str:
    return match.string[max(match.start() - length, 0) : match.start()].rstrip()


def _qualifier(match: re.Match[str]) -> str:
    in_type = match[1] and not _before(match, 8).endswith((")", "]"))
    return ("const" if in_type else "").ljust(len(match[0]))


def _qualifier_macro(match: re.Match[str]) -> str:
    """A short name is blanked. The lowering reads the type from the original text."""
    return "const".ljust(len(match[0])) if len(match[0]) >= len("const") else spaces(match)


def _angles(match: re.Match[str]) -> str:
    text, following = match[0], match[1]
    if following.isdigit() or ("?" in text and following != "("):
        return text
    last = " " if _WORD.match(match.string, match.end()) else "_"
    # After a space the arguments cannot join the name; the lowering looks past the name for them.
    return " " * len(text) if match.string[match.start() - 1] == " " else last.rjust(len(text), "_")


def _bare_condition(match: re.Match[str]) -> str:
    before = match.string[match.start() - 1 : match.start()]
    if before.isalnum() or before == "_":
        return match[0]
    return "if" + ("(" if match[2] else "(0)").rjust(len(match[0]) - 2)


def _cast(match: re.Match[str], types: frozenset[str]) -> str:
    """The grammar cannot tell `(T)-x` from `(n)-x`, and may take either for the other."""
    name, following = match[2], match[3]
    if not _BEFORE_CAST.search(_before(match, 200)[-8:]):
        return match[0]
    if name in types or is_evident(name) or (following == "(" and name[0].isupper()):
        return "~".ljust(len(match[0]))
    if _LIKELY_CAST.match(match.string, match.start(2)):
        return "~".ljust(len(match[0]))
    return match[0].replace(match[1], "0" * len(match[1]), 1)


def _not_a_cast(match: re.Match[str]) -> str:
    """The grammar reads `(table[i]) + x` as a cast to an array type, but not `(00000[i]) + x`."""
    return match[0].replace(match[1], "0" * len(match[1]))


def _element(match: re.Match[str]) -> str:
    """The grammar reads `tensor(i) = x` as a declaration, and `tensor[i] = x` rightly."""
    if not _ELEMENT_OWNER.search(_before(match, 200).rpartition("\n")[2]):
        return match[0]
    return f"[{match[0][1:-1]}]"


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
        if len(name) < 3 and not arguments:
            continue  # a type on a line of its own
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


# Each runs only where its sign is in the text.
_PASSES: list[tuple[str | re.Pattern[str], re.Pattern[str], Callable[[re.Match[str]], str]]] = [
    ("<<<", _LAUNCH, spaces),
    ("__", _QUALIFIER, _qualifier),
    ("*", _QUALIFIER_MACRO, _qualifier_macro),
    ("template", _TEMPLATE_KEYWORD, spaces),
    ("operator", _CALL_OPERATOR, lambda match: "_" * len(match[0])),
    ("<", _ANGLES, _angles),
    ("*", _MEMBER_POINTER, spaces),
    (_ELEMENT_END, _ELEMENT, _element),
    ("if", BARE_CONDITION, _bare_condition),
    ("asm", _ASSEMBLY, lambda match: _assembly(match) if len(match[1]) > 3 else match[0]),
]
