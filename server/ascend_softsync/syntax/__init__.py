"""From the text of an Ascend C file to the IR, as `docs/development/parsing.md` describes."""

from ascend_softsync.syntax.bodies import head_of, parse_expression, use_macros
from ascend_softsync.syntax.document import Document
from ascend_softsync.syntax.expansion import expand, role_of, with_inner_macros
from ascend_softsync.syntax.lexical import comments, without_comments
from ascend_softsync.syntax.macros import loop_macros
from ascend_softsync.syntax.search import (
    defines_method_of,
    include_targets,
    may_define,
    pasted_names,
    places_of,
    template_arguments,
)
from ascend_softsync.syntax.spelling import to_bytes, view
from ascend_softsync.syntax.types import parse_type

__all__ = [
    "Document",
    "comments",
    "defines_method_of",
    "expand",
    "head_of",
    "include_targets",
    "loop_macros",
    "may_define",
    "parse_expression",
    "parse_type",
    "pasted_names",
    "places_of",
    "role_of",
    "template_arguments",
    "to_bytes",
    "use_macros",
    "view",
    "with_inner_macros",
    "without_comments",
]
