"""What the analysis may ask about the files of a project. `project` supplies the answers."""

from collections.abc import Sequence
from typing import Protocol

from ascend_softsync.ir import Macro, Outline
from ascend_softsync.messages import Message
from ascend_softsync.settings import Settings
from ascend_softsync.source.text import SourceText


class Program(Protocol):
    """Answers depend on the files alone, never on what was asked before.

    A file's *closure* is the file and all that it includes, at any depth. Its *relatives* are the
    closures of the files whose closure holds it: all that shares a translation unit with it.
    """

    @property
    def settings(self) -> Settings: ...

    def text(self, path: str) -> SourceText:
        """Empty for a file that is missing or cannot be read."""

    def outline(self, path: str) -> Outline:
        """Parses on first use. Empty for a file that cannot be analysed."""

    def closure(self, path: str) -> Sequence[str]:
        """Nearest first, starting with `path`."""

    def relatives(self, path: str) -> Sequence[str]:
        """Nearest first, starting with `path`."""

    def neighbours(self, path: str) -> Sequence[str]:
        """The files that nothing includes, and that have a header in common with a relative."""

    def definers(self, path: str, name: str) -> Sequence[str]:
        """The files that may define `name` for code in `path`, nearest first.

        They come from the closure. If none there may, as in a header that leans on its includer,
        they come from the nearest relatives. A file that only uses the name is best left out,
        since each is parsed. A definition inside a `#define` with a pasted name counts.
        """

    def users(self, path: str, name: str) -> Sequence[str]:
        """The relatives of `path`, itself first, whose text holds the word `name`."""

    def seeds(self, path: str) -> Sequence[str]:
        """The relatives of `path`, itself included, for which `Analysis.has_waits` holds."""

    def loop_macros(self, path: str) -> Sequence[Macro]:
        """The macros of the closure that `syntax.loop_macros` finds, nearest first."""

    def unread_includes(self, path: str) -> Sequence[tuple[str, Message | None]]:
        """Those that lead to an unreadable header, with the reason, and those not found."""

    def may_matter(self, path: str) -> bool:
        """Whether the file's own text calls for a check."""

    def editable(self, path: str) -> bool:
        """False for a file outside the project, such as a toolkit header."""

    def include_spelling(self, path: str, header: str) -> str:
        """What `path` must write between the quotes to include `header`."""
