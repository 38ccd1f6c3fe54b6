"""A hover as plain data, in no language and no markup."""

from dataclasses import dataclass

from ascend_softsync.messages import Message
from ascend_softsync.source.location import Span


@dataclass(frozen=True, slots=True)
class Link:
    span: Span
    text: Message


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: Message
    links: tuple[Link, ...] = ()
    heading: bool = False


@dataclass(frozen=True, slots=True)
class Hover:
    span: Span
    paragraphs: tuple[Paragraph, ...]
