"""Messages are keys with arguments until a front end renders them in a language.

The texts are in `texts/*.toml`, each with its English and Chinese side by side. The key
`wait.polls` is the table `[polls]` of `texts/wait.toml`.
"""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

Language = Literal["en", "zh"]

TEXTS = Path(__file__).parent / "texts"


@dataclass(frozen=True, slots=True)
class Message:
    key: str
    arguments: tuple[tuple[str, "Argument"], ...] = ()

    def render(self, language: Language = "en", escape: Callable[[str], str] = str) -> str:
        """`escape` is applied to string arguments, which may be the user's text."""

        def show(value: Argument) -> str:
            if isinstance(value, Message):
                return value.render(language, escape)
            if isinstance(value, tuple):
                return _SEPARATOR[language].join(map(show, value))
            return escape(str(value))

        area, _, name = self.key.partition(".")
        template = _texts(area)[name][language]
        return template.format_map({key: show(value) for key, value in self.arguments})


Argument = str | int | Message | tuple[Message, ...]

_SEPARATOR = {"en": "; ", "zh": "；"}


def message(key: str, /, **arguments: Argument) -> Message:
    return Message(key, tuple(arguments.items()))


def all_in(area: str) -> list[Message]:
    return [Message(f"{area}.{name}") for name in _texts(area)]


def language_of(locale: str | None) -> Language:
    """The language for a locale such as `zh-cn` or `zh_CN.UTF-8`."""
    return "zh" if locale and locale.lower().startswith("zh") else "en"


class UserError(Exception):
    """A fault in the input or the surroundings, with a message that names the cause."""

    def __init__(self, reason: Message) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return self.reason.render()


@cache
def _texts(area: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((TEXTS / f"{area}.toml").read_text(encoding="utf-8"))
