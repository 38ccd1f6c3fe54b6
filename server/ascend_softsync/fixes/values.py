"""What a set writes and what a wait expects, and from those the round that names one use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from ascend_softsync.analysis import buffers, fields
from ascend_softsync.analysis.conditions import Condition, conditions, outcome, word_in
from ascend_softsync.analysis.flow import Define, Value, inner, walk
from ascend_softsync.analysis.sorts import Sort
from ascend_softsync.analysis.terms import (
    COMPARISONS,
    LOADED,
    PARAMETER,
    VARYING,
    Number,
    Sum,
    number,
)
from ascend_softsync.catalog import vocabulary
from ascend_softsync.fixes.points import SetPoint, WaitPoint
from ascend_softsync.fixes.spelling import Speller, Unspellable, operand


def stored(point: SetPoint, offset: Number = 0) -> Value | None:
    """The scalar that the set certainly puts `offset` bytes into the flag."""
    access = point.step
    if access.adds or access.how in ("atomic", "cas"):
        return None
    if access.how != "copy":
        return access.value if offset == 0 else None
    cells = buffers.cells(access.source) if access.source else []
    if len(cells) != 1 or access.source is None:
        return None
    found = buffers.content_at(
        (access.environment or {}).get(cells[0]), access.source.sum + number(offset)
    )
    if found is None or not found[1]:
        return None
    # A later pass of a loop may find the buffer changed.
    if loops := access.site.loops:
        steps = list(walk(inner(loops[0])))
        changes = [
            i for i, step in enumerate(steps) if isinstance(step, Define) and step.cell == cells[0]
        ]
        if changes and changes[0] > steps.index(access):
            return None
    return found[0]


def expected(point: WaitPoint) -> list[tuple[str, Value]]:
    """The comparisons with which the flag ends the wait, if they are all that does."""
    wait = point.wait
    if wait.library:
        call = wait.polls[0]
        return [(call.comparison, call.value)] if call.comparison and call.value else []
    found = conditions(wait)
    plain = all(
        any(c.way is way for c in found) for way in wait.exits if outcome(wait, way) != "gave-up"
    )
    return [(c.comparison, c.target) for c in found] if plain else []


def word_tested(point: WaitPoint) -> Value | None:
    """The flag's word, where the one way out tests it in some other way, such as bit by bit."""
    wait = point.wait
    if len(wait.arrivals) != 1 or len(wait.polls) != 1 or wait.progress:
        return None
    return word_in(wait.arrivals[0].tests[-1], wait.polls[0])


def word_offset(waits: Sequence[WaitPoint]) -> Number | None:
    """Where in the copied block the tested word lies, if that is the same for all."""
    offsets = {c.reading.offset.constant for point in waits for c in conditions(point.wait)}
    return offsets.pop() if len(offsets) == 1 else 0 if not offsets else None


@dataclass(frozen=True, slots=True)
class Rounds:
    """`value`: each use of the flag is named by what is written. `fixed`: all are named alike."""

    kind: Literal["value", "fixed"]
    values: dict[SetPoint, Value]
    element: Sort
    known: frozenset[Sum]  # the values written, expanded

    def of_set(self, point: SetPoint) -> str:
        return self._narrowed(point.speller().text(self.values[point]), self.values[point])

    def matching(self, point: WaitPoint) -> Value | None:
        """The wait's own target, if a set writes that same expression."""
        # A set that skips rounds need not write the very number that `>=` asks for.
        guards = (
            fields.expand(p.context, test.sum)
            for p in self.values
            for test, _ in p.step.site.guards
        )
        allowed = (
            ("==",) if any(test.traits & (VARYING | LOADED) for test in guards) else ("==", ">=")
        )
        options = [target for comparison, target in expected(point) if comparison in allowed]
        sums = ((target, fields.expand(point.context, target.sum)) for target in options)
        return next((target for target, total in sums if total in self.known and total.terms), None)

    def of_wait(
        self, point: WaitPoint, speller: Speller, ended: list[Condition]
    ) -> tuple[str, bool]:
        """The round, and whether it may be the zero that nobody wrote."""
        options, same = expected(point), self.matching(point)
        if not options and (word := word_tested(point)):
            return self._narrowed(speller.last(word), word), True
        exact = all(comparison == "==" for comparison, _ in options)
        if exact and (same or len(options) == 1):
            target = same or options[0][1]
            return self._narrowed(
                speller.text(target), target
            ), same is None and not target.sum.constant
        try:
            seen = {self._narrowed(speller.last(c.reading.value), c.reading.value) for c in ended}
            if len(seen) != 1:
                raise Unspellable
            return seen.pop(), same is None and not all(
                c.comparison == "!=" and not c.target.sum.terms for c in ended
            )
        except Unspellable:
            if same is None or (
                not speller.buffers and not all(c.reading.poll.how != "copy" for c in ended)
            ):
                raise
            return self._narrowed(speller.text(same), same), self.may_start_at_zero(point)

    def may_start_at_zero(self, point: WaitPoint) -> bool:
        """Whether `>=` may be asked for zero, which it grants before any set."""
        targets = [target.sum for comparison, target in expected(point) if comparison == ">="]
        return self.kind == "value" and any(total.terms.get((), 0) < 1 for total in targets)

    def of_target(self, speller: Speller, target: Value) -> str:
        return self._narrowed(speller.text(target), target)

    def _narrowed(self, text: str, value: Value) -> str:
        return narrowed(text, value, self.element)


def narrowed(text: str, value: Value, element: Sort) -> str:
    """The value as the flag holds it, so that both sides widen its bits in the same way."""
    known = value.sum.constant
    fits = known is not None and 0 <= known < 2 ** (8 * element.size - 1)
    if (
        fits
        or value.sort.name == element.name
        or element.size == 8
        or element.name not in vocabulary().sizes
    ):
        return text
    return f"({element.name}){operand(text)}"


def rounds_of(
    sets: Sequence[SetPoint],
    waits: Sequence[WaitPoint],
    many: bool,
    sees: Callable[[WaitPoint], object] = expected,
) -> Rounds:
    """`many` is whether a wait reads several slots, whose values it does not see one by one."""
    offset = word_offset(waits)
    found = {point: stored(point, offset) if offset is not None else None for point in sets}
    values = {point: value for point, value in found.items() if value}
    elements = [p.step.address.sort.element for p in sets]
    elements += [poll.address.sort.element for p in waits for poll in p.wait.polls]
    alike = len({(element.size, element.is_float) for element in elements}) == 1
    known = frozenset(fields.expand(p.context, value.sum) for p, value in values.items())
    by_value = len(values) == len(sets) and alike and not many and all(map(sees, waits))
    # One constant names nothing, nor do several that a wait does not tell apart.
    constant = all(total.constant is not None for total in known)
    if constant and (len(known) == 1 or not all(map(expected, waits))):
        by_value = False
    return Rounds("value" if by_value and sets else "fixed", values, elements[0], known)


def ends_unset(point: WaitPoint) -> bool:
    """Whether a flag that is still zero may end the wait, with no set to match."""
    for comparison, target in expected(point):
        total = fields.expand(point.context, target.sum)
        if total.constant is not None and COMPARISONS[comparison](0, total.constant):
            return True
    return False


def varies(point: WaitPoint) -> bool:
    """Whether the wait expects something else from one time to the next."""
    totals = (fields.expand(point.context, target.sum) for _, target in expected(point))
    return not point.once() and any(
        total.traits & (VARYING | PARAMETER | LOADED) for total in totals
    )
