"""The four kinds of location, after MLIR. Each of them comes down to one primary span."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """Byte offsets into the UTF-8 text of a file; the end is exclusive.

    `path` is a file's identity: its absolute real path, or the URI of a buffer with no file.
    """

    path: str
    start: int
    end: int

    def holds(self, offset: int) -> bool:
        return self.start <= offset <= self.end


@dataclass(frozen=True, slots=True)
class CallSite:
    """Something inside a helper, reached from the call at `caller`."""

    callee: "Location"
    caller: "Location"


@dataclass(frozen=True, slots=True)
class Fused:
    """Several places that make one thing, such as the loop, read and flush of a poll."""

    parts: tuple["Location", ...]


@dataclass(frozen=True, slots=True)
class Named:
    """A place together with the name of what it is about, such as a flag."""

    name: str
    child: "Location"


Location = Span | CallSite | Fused | Named


def primary(location: Location) -> Span:
    """The span to underline: the innermost callee, or the first of fused parts."""
    match location:
        case Span():
            return location
        case CallSite(callee=child) | Named(child=child):
            return primary(child)
        case Fused(parts):
            return primary(parts[0])


def callers(location: Location) -> list[Span]:
    """The calls that lead to the primary span, innermost first."""
    match location:
        case Span():
            return []
        case CallSite(callee, caller):
            return [*callers(callee), primary(caller), *callers(caller)]
        case Named(child=child):
            return callers(child)
        case Fused(parts):
            return callers(parts[0])
