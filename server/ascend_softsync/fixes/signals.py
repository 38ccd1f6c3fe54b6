"""Between cards: the guide's signals where they are right, and tokens everywhere else."""

from collections.abc import Callable, Sequence
from functools import partial

from ascend_softsync.analysis import fields, reports
from ascend_softsync.analysis.addresses import Match
from ascend_softsync.analysis.conditions import Condition, conditions, word_in
from ascend_softsync.analysis.flow import Access, Branch, Jump, Loop, Value, walk
from ascend_softsync.analysis.protocols import Protocol
from ascend_softsync.analysis.sets import crosses_cards
from ascend_softsync.analysis.shapes import reads_many
from ascend_softsync.analysis.terms import COMPARISONS, ONE, RANK, Atom, of
from ascend_softsync.fixes import keys, set_side, slots, values, wait_side
from ascend_softsync.fixes.plan import DRAIN, Plan, macro
from ascend_softsync.fixes.points import Point, SetPoint, WaitPoint, set_points, wait_points
from ascend_softsync.fixes.spelling import Speller, Unspellable, operand

Namer = Callable[[Speller, Access], str]
_OPERATORS = {"==": "EQ", "!=": "NE", ">": "GT", ">=": "GE", "<": "LT", "<=": "LE"}
_RANK_COUNT = of(Atom("name", "rank count"))


class Sides:
    """A protocol's points, and the one way in which they all name its place."""

    def __init__(self, plan: Plan, protocol: Protocol, real_addresses: bool) -> None:
        self.plan, self.protocol = plan, protocol
        pairs = [pair for side in protocol.sets for pair in side.pairs]
        uses = [use for pair in pairs for use in (pair.write, pair.poll)]
        uses = uses or [poll for wait in protocol.waits for poll in wait.pairing.polls]
        self.windows = any(use.address.per_rank for use in uses) and not real_addresses
        self.over_mte = all(use.address.transport in ("", "mte") for use in uses)
        namers: list[Namer] = [keys.pointer]
        if self.windows:
            namers = [partial(keys.window, plan)]
        elif not self.over_mte and not real_addresses:
            namers.insert(0, keys.symmetric)
        for self.namer in namers:  # noqa: B020
            self.sets = [
                p for side in protocol.sets for p in set_points(plan.context, side, self._usable)
            ]
            self.waits = [
                p for side in protocol.waits for p in wait_points(plan.context, side, self._usable)
            ]
            if all(map(self._usable, self.points)):
                break
        self.doubt = self._doubt()
        if self.namer is keys.pointer and not self.over_mte:
            plan.assume("same-address")

    @property
    def points(self) -> list[Point]:
        return [*self.sets, *self.waits]

    def place(self, speller: Speller, access: Access) -> str:
        if self.doubt:
            return self.plan.todo(self.doubt)
        return self.plan.field("place", lambda: self.namer(speller, access))

    def _usable(self, point: Point) -> bool:
        try:
            self.namer(_early(point), access_of(point))
        except Unspellable:
            return False
        return True

    def _doubt(self) -> str:
        """Why no place can be trusted, as the name of a placeholder; empty if it can."""
        if self.protocol.scope != "card":
            return "card-place"
        for wait in self.protocol.waits:
            pairing = wait.pairing
            if len({poll.target for poll in pairing.wait.polls}) > 1:
                return "which-flag"
            answered = {p.poll.calls for p in pairing.pairs if crosses_cards(p.write, p.poll)}
            needed = {poll.calls for poll in pairing.polls if not poll.open}
            if not answered or (() not in answered and needed - answered):
                return "unseen-set"
            if any(p.match < Match.EXACT or p.write.access.how == "posted" for p in pairing.pairs):
                return "flag-word"
        if self.windows and all(map(self._usable, self.points)):
            bases = [keys.base_of(p.context, p.flow, access_of(p).address) for p in self.points]
            if len({(base.address.root, base.address.domain, base.rest) for base in bases}) > 1:
                return "place"
        return ""


def access_of(point: Point) -> Access:
    if isinstance(point, WaitPoint):
        return point.wait.polls[0]
    assert isinstance(point.step, Access)
    return point.step


def _early(point: Point) -> Speller:
    """At a loop that is left by a jump, the point of that jump."""
    if isinstance(point, WaitPoint) and point.outer is point.step:
        jumps = [way.jump for way in point.wait.arrivals if way.jump]
        if arrived := _arrived(point) if point.wait.progress or point.wait.others else None:
            jumps = [arrived[1]]
        return point.speller(jumps[0].environment if jumps else None)
    return point.speller()


def plain_signals(plan: Plan, protocol: Protocol) -> None:
    """The guide's macros, with the real address and value."""
    sides = Sides(plan, protocol, real_addresses=True)
    if any(use.address.per_rank for wait in protocol.waits for use in wait.pairing.polls):
        plan.assume("same-address")
    if not is_set_once(sides):
        plan.assume("no-reuse")
    set_side.state_assumptions(plan, sides.sets, sides.waits)
    offset = values.word_offset(sides.waits)
    for point in sides.sets:
        if point.step.reported or point.reports(("signal-set",)):
            continue
        speller, value = point.speller(), values.stored(point) if offset == 0 else None
        value = value or _as_awaited(point, sides.waits)
        text = plan.field("value", partial(_widened, speller, value, point.step))
        report = macro("SIGNAL_SET_REPORT", sides.place(speller, point.step), text)
        set_side.surround(plan, point, [*_drain(plan, point), f"{report};"])
    for wait in sides.waits:
        if not wait.side.coverage.reported:
            wait_side.surround(plan, wait, partial(_plain_wait, sides, wait))


def is_set_once(sides: Sides) -> bool:
    """One constant, written once and never cleared, which ends a wait that is passed once."""
    if len(sides.sets) != 1 or sides.doubt or not all(point.once() for point in sides.points):
        return False
    value = values.stored(sides.sets[0])
    written = value.sum.constant if value else None
    for point in sides.waits:
        wanted = values.expected(point)
        if (
            len(wanted) != 1
            or point.side.pairing.resets
            or values.ends_unset(point)
            or written is None
        ):
            return False
        target = wanted[0][1].sum.constant
        if (
            target is None
            or not 0 < written < 2**31
            or not COMPARISONS[wanted[0][0]](written, target)
        ):
            return False
    types = {access_of(point).address.sort.element for point in sides.points}
    return len(types) == 1 and not types.pop().is_float and values.word_offset(sides.waits) == 0


def _as_awaited(point: SetPoint, waits: Sequence[WaitPoint]) -> Value | None:
    """A value that the buffer probably holds is certain enough if it is the very one awaited."""
    value, targets = (
        point.step.value,
        [t for wait in waits for c, t in values.expected(wait) if c == "=="],
    )
    return value if value and any(value.sum == target.sum for target in targets) else None


def _widened(speller: Speller, value: Value | None, access: Access) -> str:
    if value is None or access.address.sort.element.is_float:
        raise Unspellable
    return values.narrowed(speller.text(value), value, access.address.sort.element)


def _plain_wait(sides: Sides, point: WaitPoint, speller: Speller, _: list[Condition]) -> list[str]:
    plan, wanted, poll = sides.plan, values.expected(point), point.wait.polls[0]
    if len(wanted) != 1 or values.ends_unset(point) or reads_many(point.side.pairing):
        comparison = value = plan.todo("exit-condition")
    else:
        comparison = f"Sanitizer::CompareOp::{_OPERATORS[wanted[0][0]]}"
        value = plan.field("exit-condition", partial(_widened, speller, wanted[0][1], poll))
    report = macro("SIGNAL_WAIT_REPORT", sides.place(speller, poll), comparison, value)
    # The zero that a flag starts with was never reported.
    known = (
        len(wanted) != 1
        or wanted[0][1].sum.constant is not None
        or wanted[0][0] not in ("==", ">=")
    )
    return [report if known else macro("WHEN", f"{operand(value)} != 0", report)]


def _drain(plan: Plan, point: SetPoint) -> list[str]:
    return [DRAIN] if set_side.needs_drain(plan, point) else []


class Tokens:
    """A key for each place and round, which is never erased and so cannot be missed."""

    def __init__(self, plan: Plan, protocol: Protocol) -> None:
        self.plan = plan
        self.sides = sides = Sides(plan, protocol, real_addresses=False)
        self.counter = any(point.step.adds for point in sides.sets)
        many = any(reads_many(point.side.pairing) for point in sides.waits if not _arrived(point))
        self.rounds = values.rounds_of(
            sides.sets,
            sides.waits,
            many,
            lambda p: values.expected(p) or _arrived(p) or values.word_tested(p),
        )
        self.toggles = self._toggles() if sides.windows and self.rounds.kind == "fixed" else {}
        self.clash = False  # a side that is reported already uses another key

    def place(self) -> None:
        plan, sides = self.plan, self.sides
        plan.assume("only-writers")
        reused = any(map(set_side.repeats, sides.sets)) or not all(
            point.once() for point in sides.waits
        )
        if self.rounds.kind == "fixed" and reused:
            plan.assume("rounds-alike")
        sets = {point: self._set(point) for point in sides.sets}
        done = [point for point in sides.sets if point.reports(reports.OF_A_SET)]
        self.clash = any(not plan.agree(point.function, sets[point]) for point in done)
        # The library's report of a counter's total can match no set, so a scope drops it.
        answered = [
            w
            for w in sides.waits
            if (w.reports(("token-wait",)) if self.counter else w.side.coverage.reported)
        ]
        for wait in answered:
            if not self.counter:
                self.clash |= not any(r.record == "token-wait" for r in wait.side.coverage.reports)
                self.clash |= not self.clash and not self._agrees(wait)
        for point in sides.sets:
            if point not in done:
                set_side.surround(plan, point, self._set(point))
        for wait in sides.waits:
            if wait not in answered:
                self._place_wait(wait)

    def _agrees(self, point: WaitPoint) -> bool:
        place = self.sides.place(_early(point), point.wait.polls[0])
        return self.plan.agree(point.function, [place])

    def _toggles(self) -> dict[Point, str]:
        try:
            found = {p: keys.toggle(_early(p), access_of(p)) for p in self.sides.points}
        except Unspellable:
            return {}
        names = {point: name for point, name in found.items() if name}
        return names if len(names) == len(found) and len(set(names.values())) == 1 else {}

    def _where(self, speller: Speller, access: Access) -> str:
        return self.plan.todo("existing-key") if self.clash else self.sides.place(speller, access)

    def _set(self, point: SetPoint) -> list[str]:
        plan, speller = self.plan, point.speller()
        place = self._where(speller, point.step)
        if self.counter:
            turn = "aclshmem_my_pe()" if self._counts_ranks() else plan.todo("producer-number")
        elif self.rounds.kind == "value":
            turn = plan.field("round", partial(self.rounds.of_set, point))
        else:
            turn = self.toggles.get(point, "0")
        try:
            filled = slots.filled(point, speller) if not self.sides.doubt else None
            span = (filled.count, filled.stride) if filled else ()
        except Unspellable:
            span = (plan.todo("slot-count"), plan.todo("slot-stride"))
        report = macro("TOKEN_SET_RANGE" if span else "TOKEN_SET", place, *span, turn)
        return [*_drain(plan, point), f"{report};"]

    def _counts_ranks(self) -> bool:
        """Whether every card adds one, once, and the wait is for as many as there are cards."""
        sets, waits = self.sides.sets, self.sides.waits
        if len(sets) != 1 or not sets[0].once() or not sets[0].step.rank:
            return False
        added, context = sets[0].step.value, self.plan.context
        selective = any(
            fields.expand(context, test.sum).traits & RANK for test, _ in sets[0].guards()
        )
        wanted = [
            (c, fields.expand(context, t.sum)) for wait in waits for c, t in values.expected(wait)
        ]
        whole = bool(wanted) and all(
            c in ("==", ">=") and total == _RANK_COUNT for c, total in wanted
        )
        return whole and not selective and (added is None or added.sum == ONE)

    def _place_wait(self, point: WaitPoint) -> None:
        plan, loop = self.plan, point.step
        arrived = _arrived(point) if point.wait.progress or point.wait.others else None
        if not arrived or not isinstance(loop, Loop) or self.rounds.kind != "value":
            wait_side.surround(plan, point, partial(self._wait, point))
            return
        branch, jump, seen = arrived
        speller = point.speller(jump.environment)
        speller.buffers = True
        plan.assume("past-the-tests")
        if not point.side.coverage.scoped and not wait_side.scope_reads_only(
            plan, point, loop, always=True
        ):
            return
        turn = plan.field("round", lambda: self.rounds.of_target(speller, seen))
        report = macro("TOKEN_WAIT", self._where(speller, point.wait.polls[0]), turn)
        plan.placer.after(point.function, branch.site.statement, f"{report};")

    def _wait(self, point: WaitPoint, speller: Speller, ended: list[Condition]) -> list[str]:
        plan, poll = self.plan, point.wait.polls[0]
        working = (point.wait.progress or wait_side.has_other_work(point)) and not ended
        place = plan.todo("each-arrival") if working else self._where(speller, poll)
        if self.counter:
            total = values.expected(point)[0][1] if self._counts_ranks() else None
            count = plan.field("producer-count", lambda: speller.text(total) if total else _fail())
            return [
                macro("FOR_EACH", "mstxRank", "0", count, macro("TOKEN_WAIT", place, "mstxRank"))
            ]
        if self.rounds.kind == "value":
            return [self._wait_for_value(point, speller, ended, place)]
        turn = self.toggles.get(point, "0")
        if values.ends_unset(point) or (
            values.varies(point) and not self.toggles and not self.rounds.known
        ):
            turn = plan.todo("round")
        elif values.varies(point) and any(total.constant is None for total in self.rounds.known):
            plan.assume("never-unset")
        if not reads_many(point.side.pairing) or self.sides.doubt:
            return [macro("TOKEN_WAIT", place, turn)]
        try:
            polled = slots.polled(point, speller)
            if slots.all_awaited(point, polled):
                plan.assume("every-slot")
                return [macro("TOKEN_WAIT_RANGE", place, polled.count, polled.stride, turn)]
            plan.assume("idle-zero")
            return [
                macro(
                    "TOKEN_WAIT_SEEN",
                    speller.pointer(poll.address),
                    place,
                    polled.count,
                    polled.stride,
                    "0",
                    turn,
                )
            ]
        except Unspellable:
            if plan.strict:
                raise
            return [
                macro(
                    "TOKEN_WAIT_RANGE",
                    place,
                    plan.todo("slot-count"),
                    plan.todo("slot-stride"),
                    turn,
                )
            ]

    def _wait_for_value(
        self, point: WaitPoint, speller: Speller, ended: list[Condition], place: str
    ) -> str:
        try:
            if values.ends_unset(point) and all(c == "==" for c, _ in values.expected(point)):
                raise Unspellable
            turn, may_be_zero = self.rounds.of_wait(point, speller, ended)
        except Unspellable:
            return macro("TOKEN_WAIT", place, self.plan.field("round", _fail))
        report = macro("TOKEN_WAIT", place, turn)
        return macro("WHEN", f"{operand(turn)} != 0", report) if may_be_zero else report


def _fail() -> str:
    raise Unspellable


def _arrived(point: WaitPoint) -> tuple[Branch, Jump, Value] | None:
    """In a loop that goes on working: the last `if (not yet) continue;`, and the value it saw."""
    wait = point.wait
    if not isinstance(wait.step, Loop) or len(wait.polls) != 1 or point.outer is not wait.step:
        return None
    if any(condition.only for condition in conditions(wait)):
        return None
    poll, last, seen = wait.polls[0], None, None
    for step in walk(wait.step.body):
        if (
            isinstance(step, Branch)
            and step.site.loops == poll.site.loops
            and not step.site.frame.depth
        ):
            jump = step.then[0] if len(step.then) == 1 and not step.otherwise else None
            if (
                isinstance(jump, Jump)
                and jump.keyword == "continue"
                and (word := word_in(step.test, poll))
            ):
                last, seen = (step, jump), word
    return (*last, seen) if last and seen else None
