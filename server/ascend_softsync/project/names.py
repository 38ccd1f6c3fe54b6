"""Names that users type, and the message for a misspelt one."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Literal

from ascend_softsync import rules
from ascend_softsync.messages import Message, UserError, message


def not_among(
    kind: Literal["key", "value", "rule", "command", "option"], name: str, valid: Sequence[str]
) -> Message:
    """Offers the nearest valid name, or all of them if none is near."""
    what = message(f"config.noun_{kind}")
    if near := get_close_matches(name.lower().replace("_", "-"), valid, n=1):
        return message("config.unknown_near", what=what, name=name, near=near[0])
    return message("config.unknown", what=what, name=name, valid=", ".join(valid))


def rule_named(word: str) -> str:
    """The rule that a word on a command line means. Raises UserError."""
    if (name := word.strip().removeprefix("softsync-")) not in rules.NAMES:
        raise UserError(not_among("rule", word, rules.NAMES))
    return name
