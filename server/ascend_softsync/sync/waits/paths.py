"""Walks the paths through one iteration of a loop, to find one on which nothing has moved on."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ascend_softsync import ir, limits
from ascend_softsync.dataflow.effects import (
    Access,
    Branch,
    Cases,
    Cell,
    Define,
    Event,
    Invoke,
    Jump,
    Loop,
    OpaqueRead,
    Step,
    Value,
)
from ascend_softsync.dataflow.symbolic import COMPARISONS, Number
from ascend_softsync.sync.waits.knowledge import Facts, Knowledge

_SYNCS = ("sync-all", "cross-core", "barrier")


@dataclass(frozen=True, slots=True)
class Rules:
    polls: frozenset[Access]
    advances: frozenset[Define]  # the updates that move the loop on
    work: frozenset[Access]  # with one of these, an iteration is not idle
    tested: frozenset[Cell]  # the only cells whose values are worth knowing
    waits: Callable[[Loop], bool]
    may_skip: Callable[[Loop], bool]  # whether an inner loop can run no iteration at all


class _Path(NamedTuple):
    facts: Facts = 0
    moved: frozenset[tuple[Cell, Number]] = frozenset()
    seen: frozenset[Access] = frozenset()


_Paths = list[_Path]
_Jumps = defaultdict[str, _Paths]


def idle_polls(loop: Loop, rules: Rules) -> set[Access]:
    """The polls on paths that repeat without moving on."""
    walk = _Walk(rules)
    start = walk.assume([_Path()], loop.test, True) if loop.test else [_Path()]
    jumps: _Jumps = defaultdict(list)
    paths = walk.run(loop.body, walk.without_signs(start), jumps)
    paths = walk.run(loop.tail, paths + jumps["continue"], jumps)
    idle = [path for path in paths if not path.moved]
    repeating = walk.assume(idle, loop.test, True) if loop.test else idle
    return {poll for path in repeating for poll in path.seen}


class _Walk:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._polling_calls = {poll.site.node for poll in rules.polls}
        self._knowledge = Knowledge()

    def assume(self, paths: _Paths, test: Value, truth: bool) -> _Paths:
        return [
            _Path(facts, path.moved, path.seen)
            for path in paths
            for facts in self._knowledge.assume(path.facts, test, truth)
        ]

    def without_signs(self, paths: _Paths) -> _Paths:
        return [path._replace(facts=path.facts & ~self._knowledge.signs) for path in paths]

    def run(self, steps: list[Step], paths: _Paths, jumps: _Jumps) -> _Paths:
        for step in steps:
            if not paths:
                break
            paths = self._step(step, paths, jumps)
        return paths

    def _step(self, step: Step, paths: _Paths, jumps: _Jumps) -> _Paths:
        rules = self._rules
        match step:
            case Define():
                if step in rules.advances:
                    paths = list(self._advance(step, paths))
                return self._define(step, paths) if step.cell in rules.tested else paths
            case Access() if step.kind == "wait" or step in rules.work:
                return []
            case Access() if step in rules.polls:
                return [path._replace(seen=path.seen | {step}) for path in paths]
            case OpaqueRead() if step.read in rules.polls:
                return self._step(step.read, paths, jumps)
            case Event() if step.api.kind in _SYNCS:
                return []
            case Branch(test=test):
                then = self.run(step.then, self.assume(paths, test, True), jumps)
                return self._merged(
                    then + self.run(step.otherwise, self.assume(paths, test, False), jumps)
                )
            case Loop():
                return self._loop(step, paths, jumps)
            case Cases(body=body):
                return self._caught(body, paths, jumps, ("break",))
            case Invoke(body=list(body)):
                return self._caught(body, paths, jumps, ("return", "goto"))
            case Invoke(may_advance=True) if step.site.node not in self._polling_calls:
                return []
            case Jump(keyword=keyword):
                jumps[keyword] += paths
                return []
        return paths

    def _caught(
        self, steps: list[Step], paths: _Paths, jumps: _Jumps, keywords: Iterable[str]
    ) -> _Paths:
        inner: _Jumps = defaultdict(list)
        paths = self.run(steps, paths, inner)
        for keyword in keywords:
            paths = paths + inner.pop(keyword, [])
        for keyword, passing in inner.items():
            jumps[keyword] += passing
        return self._merged(paths)

    def _loop(self, loop: Loop, paths: _Paths, jumps: _Jumps) -> _Paths:
        if self._rules.waits(loop):
            return []
        skipped = []
        if loop.entry:
            skipped = self.assume(paths, loop.entry, False) if self._rules.may_skip(loop) else []
            paths = self.assume(paths, loop.entry, True)
        inner: _Jumps = defaultdict(list)
        paths = self.run(loop.body, paths, inner)
        paths = self.run(loop.tail, paths + inner.pop("continue", []), inner)
        assert isinstance(loop.site.node, ir.Loop)
        condition = loop.site.node.condition
        if condition is None or (isinstance(condition, ir.Constant) and condition.value):
            paths = []
        # Further iterations would change these again.
        counted = {s.cell for s in loop.tail if isinstance(s, Define)} & {*loop.counters.values()}
        ended = [self._forget(path, counted) for path in paths]
        ended += inner.pop("break", [])
        for keyword, passing in inner.items():
            jumps[keyword] += passing
        return self._merged(skipped + ended)

    def _forget(self, path: _Path, cells: set[Cell]) -> _Path:
        facts, knowledge = path.facts, self._knowledge
        for cell in [cell for cell in cells if knowledge.knows(facts, cell)]:
            facts = knowledge.stored(facts, cell, None)
        return path._replace(facts=facts)

    def _advance(self, step: Define, paths: _Paths) -> Iterator[_Path]:
        for path in paths:
            amount = self._knowledge.constant(path.facts, step.delta) if step.delta else None
            if amount is not None:
                moved = dict(path.moved)
                amount = -amount if step.value.operator == "-" else amount
                moved[step.cell] = moved.get(step.cell, 0) + amount
                yield path._replace(moved=frozenset(item for item in moved.items() if item[1]))

    def _define(self, step: Define, paths: _Paths) -> _Paths:
        value, knowledge, found = step.value, self._knowledge, []
        is_test = value.operator in COMPARISONS or value.operator in ("!", "&&", "||")
        is_kept = step.whole and not isinstance(value.cell, Access)
        for before, moved, seen in paths:
            results = [(before, knowledge.constant(before, value))]
            if is_test and results[0][1] is None:
                results = [
                    (facts, int(truth))
                    for truth in (True, False)
                    for facts in knowledge.assume(before, value, truth)
                ]
            for facts, number in results:
                facts = knowledge.stored(facts, step.cell, number if is_kept else None)
                found.append(_Path(facts, moved, seen))
        return found

    def _merged(self, paths: _Paths) -> _Paths:
        distinct = list(dict.fromkeys(paths))
        if len(distinct) > limits.PATHS_PER_ITERATION:
            distinct = list(dict.fromkeys(self.without_signs(distinct)))
            # The likeliest to be idle come first.
            distinct.sort(key=lambda path: (bool(path.moved), -len(path.seen)))
        return distinct[: limits.PATHS_PER_ITERATION]
