"""What a path through a loop has learnt from the tests and the assignments on it."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from ascend_softsync import limits
from ascend_softsync.dataflow.effects import Access, Cell, Value
from ascend_softsync.dataflow.symbolic import COMPARISONS, MIRRORED, NEGATED, Number, Sum

# A set of facts, with one bit for each. Thousands of paths are copied and compared.
Facts = int

_SIGNS = {"==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}


class _Element(NamedTuple):
    cell: Cell
    address: Sum


class _Term:
    """What two values share only if they are equal."""

    def __init__(self, cell: Hashable) -> None:
        self.cell = cell  # a store to it ends all facts about the term
        self.values: dict[Number, Facts] = {}  # the fact that it is this number


class Knowledge:
    """Gives a bit to each fact: that a term has a value, or that a difference lacks a sign."""

    def __init__(self) -> None:
        self.signs: Facts = 0  # all facts of the second kind
        self._count = 0
        self._terms: dict[Hashable, _Term] = {}
        self._term_of: dict[Value, _Term] = {}
        self._ruled_out: dict[tuple[_Term, _Term], dict[int, Facts]] = {}  # by sign
        self._about: defaultdict[Hashable, Facts] = defaultdict(int)

    def constant(self, facts: Facts, value: Value) -> Number | None:
        for number, fact in self._term(value).values.items():
            if facts & fact:
                return number
        if value.operator in ("+", "-") and len(value.parts) == 2 and value.cell is None:
            left, right = (self.constant(facts, part) for part in value.parts)
            if left is not None and right is not None:
                return left + right if value.operator == "+" else left - right
        return None if value.operator == "{}" else value.sum.constant  # `{0}` fills an array

    def knows(self, facts: Facts, cell: Cell) -> bool:
        return any(facts & fact for fact in self._named(cell).values.values())

    def stored(self, facts: Facts, cell: Cell, number: Number | None) -> Facts:
        """After the cell was given the number, or something unknown."""
        facts &= ~self._about[cell]
        return facts if number is None else facts | self._is(self._named(cell), number)

    def assume(self, facts: Facts, test: Value, truth: bool) -> list[Facts]:
        """With what the test's outcome teaches; nothing if the outcome is impossible."""
        operator, parts = test.operator if test.cell is None else "", test.parts
        if operator in ("cast", "="):
            return self.assume(facts, parts[0], truth)
        if operator == "!":
            return self.assume(facts, parts[0], not truth)
        if operator in ("&&", "||"):
            going_on = self.assume(facts, parts[0], operator == "&&")
            second = [new for one in going_on for new in self.assume(one, parts[1], truth)]
            if truth == (operator == "&&"):
                return second
            return (self.assume(facts, parts[0], truth) + second)[: limits.PATHS_PER_ITERATION]
        if operator in COMPARISONS:
            left, right = self._side(facts, parts[0]), self._side(facts, parts[1])
            return self._compare(facts, operator if truth else NEGATED[operator], left, right)
        one = self._side(facts, test)
        if truth and test.ctype.name == "bool" and isinstance(one, _Term):
            return self._compare(facts, "==", one, 1)
        return self._compare(facts, "!=" if truth else "==", one, 0)

    def _side(self, facts: Facts, value: Value) -> _Term | Number:
        number = self.constant(facts, value)
        return self._term(value) if number is None else number

    def _compare(
        self, facts: Facts, operator: str, left: _Term | Number, right: _Term | Number
    ) -> list[Facts]:
        if not isinstance(left, _Term):
            if not isinstance(right, _Term):
                return [facts] if COMPARISONS[operator](left, right) else []
            return self._compare(facts, MIRRORED[operator], right, left)
        ruled_out = self._signs(left, right if isinstance(right, _Term) else self._named(right))
        for sign in (-1, 0, 1):
            if sign not in _SIGNS[operator]:
                facts |= ruled_out[sign]
        if facts & ruled_out[-1] and facts & ruled_out[0] and facts & ruled_out[1]:
            return []
        if operator == "==" and not isinstance(right, _Term):
            facts |= self._is(left, right)
        return [facts]

    def _signs(self, left: _Term, right: _Term) -> dict[int, Facts]:
        """The facts that `left - right` is not negative, not zero and not positive."""
        if (left, right) not in self._ruled_out:
            found = {sign: self._fact(left, right) for sign in (-1, 0, 1)}
            if left is right:
                found[1] = found[-1]
            self._ruled_out[left, right] = found
            self._ruled_out[right, left] = {-sign: fact for sign, fact in found.items()}
            self.signs |= found[-1] | found[0] | found[1]
        return self._ruled_out[left, right]

    def _is(self, term: _Term, number: Number) -> Facts:
        if number not in term.values:
            term.values[number] = self._fact(term)
        return term.values[number]

    def _fact(self, *terms: _Term) -> Facts:
        fact, self._count = 1 << self._count, self._count + 1
        for term in terms:
            self._about[term.cell] |= fact
        return fact

    def _term(self, value: Value) -> _Term:
        if value not in self._term_of:
            self._term_of[value] = self._named(_identity(value))
        return self._term_of[value]

    def _named(self, identity: Hashable) -> _Term:
        if identity not in self._terms:
            self._terms[identity] = _Term(identity.cell if type(identity) is _Element else identity)
        return self._terms[identity]


def _identity(value: Value) -> Hashable:
    while value.operator in ("cast", "="):
        value = value.parts[0]
    if value.operator == "load" and value.parts:
        if not isinstance(value.cell, Access):
            return _Element(value.cell, value.parts[0].sum)
        # Only a read that the cache answers gives the same again.
        return _Element("gm", value.parts[0].sum) if value.cell.how == "plain" else value
    return value.cell if value.cell is not None else value.sum
