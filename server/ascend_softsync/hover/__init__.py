"""What to say about the code under the pointer. Away from sync code that is clangd's job."""

from collections.abc import Iterable

from ascend_softsync.analysis.overview import Overview
from ascend_softsync.analysis.program import Program
from ascend_softsync.hover.model import Hover, Link, Paragraph
from ascend_softsync.hover.protocol import protocol_at, summary
from ascend_softsync.hover.terms import term_at
from ascend_softsync.hover.words import is_code

__all__ = ["Hover", "Link", "Paragraph", "hover_at", "summary"]


def hover_at(
    program: Program, overviews: Iterable[Overview], path: str, offset: int
) -> Hover | None:
    if not is_code(program, path, offset):
        return None
    term = term_at(program, path, offset)
    protocol = protocol_at(overviews, path, offset)
    if term and protocol:
        return Hover(term.span, term.paragraphs + protocol.paragraphs)
    return term or protocol
