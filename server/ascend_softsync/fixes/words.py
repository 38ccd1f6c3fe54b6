"""The type of a flag's word, and a value as that word holds it."""

from ascend_softsync import ir
from ascend_softsync.analysis.conditions import Reading
from ascend_softsync.analysis.context import Context
from ascend_softsync.analysis.flow import Access, Value
from ascend_softsync.analysis.sorts import UNKNOWN, Sort
from ascend_softsync.catalog import vocabulary
from ascend_softsync.fixes.spelling import is_field, operand


def word_of(context: Context, access: Access) -> Sort:
    return _pointee(context, access.address)


def _pointee(context: Context, address: Value) -> Sort:
    """The address of a field has the sort of its struct's address."""
    if not is_field(address) or not isinstance(address.node, ir.Member):
        return address.sort.element
    cls = _pointee(context, address.parts[0]).cls
    found = context.symbols.field(cls, address.node.name) if cls else None
    return context.symbols.sort(found[1].type, found[0].path, found[0]) if found else UNKNOWN


def narrowed(text: str, value: Value, word: Sort) -> str:
    """The value as the flag holds it, so that both sides widen its bits in the same way."""
    if _fits(value, word) or word.size == 8 or word.name not in vocabulary().sizes:
        return text
    return f"({word.name}){operand(text)}"


def may_be_cut(value: Value, word: Sort) -> bool:
    """Whether a word of unknown type may hold another number than the one that it was given."""
    return word.name not in vocabulary().sizes and not _fits(value, word)


def is_whole(reading: Reading) -> bool:
    """Whether no narrower variable or cast lies between the word and its test."""
    current: Value | None = reading.value
    while current is not None and current is not reading.load:
        if current.sort.kind == "scalar" and current.sort.size < reading.load.sort.size:
            return False
        current = current.parts[0] if current.operator in ("cast", "=") else current.source
    return True


def _fits(value: Value, word: Sort) -> bool:
    known = value.sum.constant
    small = known is not None and 0 <= known < 2 ** (8 * word.size - 1)
    return small or value.sort.name == word.name
