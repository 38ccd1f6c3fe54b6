"""The epoch: a number that tells one use of a flag from the others, equal at set and wait.

The macros call it `round`. With the flag's address it makes the key of a report, so it is a blank
unless the source shows that no key is used twice in a launch.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal

from ascend_softsync.alias import points_to
from ascend_softsync.alias.addresses import Match
from ascend_softsync.dataflow.effects import Value
from ascend_softsync.dataflow.symbolic import CORE, LOADED, RANK, VARYING, of
from ascend_softsync.fixes.arguments import (
    flag_type,
    flag_value,
    initial_value,
    iteration,
    running_total,
    scans,
    thresholds,
)
from ascend_softsync.fixes.cpp.parentheses import operand
from ascend_softsync.fixes.cpp.render import Speller, Unspellable
from ascend_softsync.fixes.plan import SINGLE_USE, Plan
from ascend_softsync.fixes.points import Point, SetPoint, WaitPoint
from ascend_softsync.fixes.safety import counters, uniformity, unique_keys
from ascend_softsync.fixes.safety.unique_keys import Key, keys_of
from ascend_softsync.sync.protocols.shapes import reads_many
from ascend_softsync.sync.sets.resets import written_value
from ascend_softsync.sync.waits.exit_conditions import Condition, conditions

Kind = Literal[
    "single",  # each word is set once in a launch
    "value",  # what the set writes
    "iteration",  # the counter of the loop that repeats set, wait and reset
    "unknown",
]


class Epochs:
    """With `consuming`, a wait uses its set's record up, so no wait may repeat a key either.

    `sees` says whether a wait has the flag's value at hand.
    """

    def __init__(
        self,
        plan: Plan,
        sets: Sequence[SetPoint],
        waits: Sequence[WaitPoint],
        *,
        consuming: bool,
        sees: Callable[[WaitPoint], object],
    ) -> None:
        self._plan, self._sets, self._waits = plan, sets, waits
        self._consuming, self._sees = consuming, sees
        self._offset = flag_value.word_offset(waits)
        self._values = {point: value for point in sets if (value := self._stored(point))}
        self._counts: dict[Point, iteration.Count] = {}
        self._word = flag_type.word_of(plan.context, (*sets, *waits)[0].access)
        self.slot_is_assumed_unique = False
        self.has_one_adder = running_total.has_one_adder(sets, waits, within_card=consuming)
        self.has_many_adders = any(point.step.adds for point in sets) and not self.has_one_adder
        self.kind = self._choose()

    def of_set(self, point: SetPoint) -> str:
        def spell() -> str:
            if self.kind != "value":
                return self._without_value(point, point.speller())
            return self.of_value(point.speller(), self._values[point])

        return self._plan.shared_field("round", spell)

    def of_wait(
        self, point: WaitPoint, speller: Speller, ended: Sequence[Condition]
    ) -> tuple[str, str]:
        """The epoch, and a test that a set has written it; empty where that is certain."""
        guard = ""

        def spell() -> str:
            nonlocal guard
            exact = all(comparison == "==" for comparison, _ in flag_value.expected(point))
            if initial_value.ends(point) and (exact or self.kind != "value" or self._consuming):
                raise Unspellable
            if self.kind != "value":
                return self._without_value(point, speller)
            epoch, guard = self._awaited(point, speller, ended)
            return epoch

        epoch = self._plan.shared_field("round", spell)
        return epoch, guard and self._unless_zero_is_set(guard)

    def await_other_keys(self, one: WaitPoint, other: WaitPoint) -> bool:
        ours, theirs = self._awaited_keys[one], self._awaited_keys[other]
        return ours is not None and theirs is not None and unique_keys.are_unique(ours + theirs)

    @cached_property
    def _awaited_keys(self) -> dict[WaitPoint, list[unique_keys.Key] | None]:
        epoch = self._epoch_at if self.kind == "value" else lambda _: None
        return {point: keys_of([point], epoch) for point in self._waits}

    def of_value(self, speller: Speller, value: Value) -> str:
        return self._narrowed(speller.text(value), value)

    # Which kind

    def _choose(self) -> Kind:
        shared = self._word_has_other_values()
        # A value also differs between launches, which matters only to the check between cards.
        working = any(point.wait.progress for point in self._waits)
        prefers_value = working or (not self._consuming and not self._are_constant())
        if prefers_value and self._by_value():
            return "value"
        if not shared and self._are_unique(lambda _: None) and not self._target_moves():
            return "single"
        if not prefers_value and self._by_value():
            return "value"
        if self._sets:
            self._counts = (
                iteration.counts(self._sets, self._waits, adding=self.has_one_adder) or {}
            )
        if not shared and self._counts and self._counts_are_unique():
            return "iteration"
        self.slot_is_assumed_unique = not shared and self._each_slot_is_awaited_once()
        return "single" if self.slot_is_assumed_unique else "unknown"

    def _stored(self, point: SetPoint) -> Value | None:
        return None if self._offset is None else flag_value.stored(point, self._offset)

    def _epoch_at(self, point: Point) -> Value | None:
        if isinstance(point, SetPoint):
            return self._stored(point)
        wanted = flag_value.expected(point) if isinstance(point, WaitPoint) else []
        return wanted[0][1] if wanted else None

    def _are_constant(self) -> bool:
        values = self._values.values()
        return all(points_to.expand(self._plan.context, v.sum).constant is not None for v in values)

    def _word_has_other_values(self) -> bool:
        """Whether a set of another protocol writes this word too, as 2 does after 1."""
        own = {pair.write.access.site.node for point in self._sets for pair in point.pairs}
        return any(
            pair.match == Match.EXACT
            and pair.write.access.site.node not in own
            and written_value(self._plan.context, pair.write)
            for point in self._waits
            for pair in point.side.pairing.writes
        )

    def _by_value(self) -> bool:
        context, waits = self._plan.context, self._waits
        if not self._sets or len(self._values) < len(self._sets) or not all(map(self._sees, waits)):
            return False
        accesses = [*(p.step for p in self._sets), *(poll for p in waits for poll in p.wait.polls)]
        words = {(w.size, w.is_float) for w in (flag_type.word_of(context, a) for a in accesses)}
        readings = (c.reading for point in waits for c in conditions(point.wait))
        if len(words) > 1 or not all(flag_type.is_whole(one, self._word) for one in readings):
            return False
        # A wait that sums several slots does not see their values one by one.
        if any(reads_many(p.side.pairing) and not self._sees_each_slot(p) for p in waits):
            return False
        # A byte or a half-word starts again from zero in a long loop.
        narrow = self._word.kind == "scalar" and self._word.size < 4
        if narrow and not self._are_unique(lambda _: None):
            return self._are_constant() and self._are_unique(self._epoch_at)
        return self._are_unique(self._epoch_at)

    def _sees_each_slot(self, point: WaitPoint) -> bool:
        return point.wait.progress or bool(point.wait.others) or bool(scans.slot_test(point.wait))

    def _are_unique(self, epoch: Callable[[Point], Value | None]) -> bool:
        written = keys_of(self._sets, epoch)
        if written is None:
            return False
        # A wrapper also writes the zero of a reset. No wait is reported for that.
        live = [key for key in written if not self._is_reset(key)]
        # Waits that share a set are told apart by their consumer number, so each counts alone.
        awaited = [keys_of([point], epoch) for point in self._waits] if self._consuming else []
        return all(keys is not None and unique_keys.are_unique(keys) for keys in (live, *awaited))

    def _is_reset(self, key: Key) -> bool:
        return key.written is not None and not key.epoch.terms

    def _counts_are_unique(self) -> bool:
        def counter(point: Point) -> Value | None:
            # In a caller's flow, the inlined loop has a counter of its own.
            for count in self._counts.values():
                cell = count.loop.counters[count.counter]
                for loop in point.step.site.loops:
                    same = (c for c in loop.counters if c.name == count.counter.name)
                    if loop.site.node is count.loop.site.node and (atom := next(same, None)):
                        return Value(of(atom), self._word, cell=cell)
            return None

        return self._are_unique(counter)

    def _target_moves(self) -> bool:
        """Whether one word is awaited for several values, so that it must be set several times."""
        for point in self._waits:
            awaited = keys_of([point], self._epoch_at) or []
            if any(key.epoch.traits & VARYING for key in awaited):
                return not unique_keys.are_unique(keys_of([point], lambda _: None) or awaited)
        return False

    def _each_slot_is_awaited_once(self) -> bool:
        """Whether data picks the slots that are set, while the waits go through each just once."""
        written, awaited = (keys_of(side, lambda _: None) for side in (self._sets, self._waits))
        if not written or not awaited or not unique_keys.are_unique(awaited):
            return False
        return all(
            len(keys) == len({key.execution.lifted(key.target) for key in keys})
            and all(_picks_a_slot(key, len(keys) > 1) for key in keys)
            for keys in unique_keys.doubtful(written)
        )

    # How it is spelled

    def _without_value(self, point: Point, speller: Speller) -> str:
        if self.kind == "unknown":
            raise Unspellable
        return SINGLE_USE if self.kind == "single" else self._counts[point].text(speller)

    def _awaited(
        self, point: WaitPoint, speller: Speller, ended: Sequence[Condition]
    ) -> tuple[str, str]:
        options = flag_value.expected(point)
        target = thresholds.written_target(point, self._sets, self._stored)
        if options and all(comparison == "==" for comparison, _ in options):
            target = target or (options[0][1] if len(options) == 1 else None)
        elif not self._consuming:
            try:
                return self._seen(point, speller, ended, target)
            except Unspellable:
                # Behind the loop the buffer can be read again, which is better than the target.
                if not speller.buffers and point.access.how == "copy":
                    raise
        if target is None:
            if self._consuming:
                raise Unspellable
            return self._seen(point, speller, ended, None)
        if any(comparison != "==" for comparison, _ in options):
            uniformity.assume_shared(self._plan, point, target, speller.text(target))
        epoch = self.of_value(speller, target)
        return epoch, _written_test(point, epoch)

    def _seen(
        self, point: WaitPoint, speller: Speller, ended: Sequence[Condition], target: Value | None
    ) -> tuple[str, str]:
        words = [c.reading.value for c in ended] or list(
            filter(None, [flag_value.word_tested(point)])
        )
        seen = {self._narrowed(speller.last(word), word) for word in words}
        if len(seen) != 1:
            raise Unspellable
        epoch = seen.pop()
        tested = bool(ended) and all(c.comparison == "!=" and not c.target.sum.terms for c in ended)
        sure = tested or (target is not None and not _written_test(point, epoch))
        return epoch, "" if sure else f"{operand(epoch)} != 0"

    def seen_in_passing(self, speller: Speller, word: Value) -> tuple[str, str]:
        """As `of_wait`, for the value that a loop which goes on working has just read."""
        guard = ""

        def spell() -> str:
            nonlocal guard
            if self.kind not in ("value", "single"):
                raise Unspellable
            seen = self.of_value(speller, word)
            guard = f"{operand(seen)} != 0"
            return seen if self.kind == "value" else SINGLE_USE

        epoch = self._plan.shared_field("round", spell)
        return epoch, guard and self._unless_zero_is_set(guard)

    def _unless_zero_is_set(self, guard: str) -> str:
        """The guard takes zero for the flag's initial value. It may also be a value that is set."""
        if self._zero == "awaited":
            return self._plan.todo("was-set")
        if self._zero == "possible":
            self._plan.assume("never-zero")
        return guard

    @cached_property
    def _zero(self) -> Literal["never", "possible", "awaited"]:
        """Whether a set may write zero over another value, and a wait be for just that."""
        if self._are_unique(lambda _: None):
            return "never"
        written = keys_of(self._sets, self._epoch_at) or []
        awaited = keys_of(self._waits, self._epoch_at) or []
        series = [counters.progression(key.execution, key.epoch) for key in written]
        falling = any(one and any(step < 0 for step in one.steps) for one in series)
        reset = any(map(self._is_reset, written)) and any(map(self._is_reset, awaited))
        if falling or reset:
            return "awaited"
        starts = (one.start.constant if one else None for one in series)
        return "never" if all(start is not None and start >= 0 for start in starts) else "possible"

    def _narrowed(self, text: str, value: Value) -> str:
        if flag_type.may_be_cut(value, self._word):
            self._plan.assume("fits", value=text)
        return flag_type.narrowed(text, value, self._word)


def _picks_a_slot(key: Key, by_core_too: bool) -> bool:
    traits = VARYING | LOADED | (CORE | RANK if by_core_too else 0)
    return bool(key.execution.lifted(key.target).traits & traits)


def _written_test(point: WaitPoint, epoch: str) -> str:
    """A test that the flag's initial zero does not meet the target; empty if it cannot."""
    open_ = {
        comparison
        for comparison, target in flag_value.expected(point)
        if comparison in ("==", ">=")
        and not uniformity.is_positive(point, target)
        and not (comparison == "==" and points_to.expand(point.context, target.sum).constant)
    }
    return f"{operand(epoch)} {'>' if open_ == {'>='} else '!='} 0" if open_ else ""
