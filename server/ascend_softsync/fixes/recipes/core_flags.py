"""On one card: a set for each consumer, and a wait that must name its producer."""

from functools import cached_property, partial

from ascend_softsync.alias.addresses import pitch as pitch_of
from ascend_softsync.dataflow.effects import Access, exclusive
from ascend_softsync.dataflow.symbolic import CORE, CORE_INDEX, ONE, SUB_BLOCK, Number
from ascend_softsync.fixes.arguments import (
    core_counter,
    flag_value,
    initial_value,
    producer,
    scans,
    slots,
)
from ascend_softsync.fixes.arguments.producer import only_core
from ascend_softsync.fixes.arguments.scans import SLOT_INDEX
from ascend_softsync.fixes.cpp.cores import core_names
from ascend_softsync.fixes.cpp.parentheses import as_integer, operand
from ascend_softsync.fixes.cpp.render import Speller, Unspellable
from ascend_softsync.fixes.plan import Plan, byte_count, flag, macro
from ascend_softsync.fixes.points import SetPoint, WaitPoint
from ascend_softsync.fixes.recipes import set_side, wait_side
from ascend_softsync.fixes.recipes.endpoints import Endpoints
from ascend_softsync.fixes.safety.kernel_type import core_kind, kernel_type
from ascend_softsync.sync.protocols.grouping import Protocol
from ascend_softsync.sync.protocols.shapes import reads_many
from ascend_softsync.sync.waits.exit_conditions import Condition

_EACH_CORE = "mstxCore"


class CoreFlags:
    def __init__(self, plan: Plan, protocol: Protocol) -> None:
        self.plan, self.protocol = plan, protocol
        self.ends = Endpoints(plan, protocol, "core-pointer")
        self.epochs = self.ends.epochs(consuming=True, sees=flag_value.expected)
        self.sets, self.waits = self.ends.sets, self.ends.waits
        types = {kernel_type(point) for point in self.ends.points}
        plan.mix = None if len(types) != 1 or None in types else types == {"mix"}
        self.clash = False  # a side that is reported already uses another id

    def place(self) -> None:
        plan = self.plan
        set_side.state_assumptions(plan, self.sets, self.waits)
        done = [point for point in self.sets if plan.has_report(point)]
        reported = [point for point in self.waits if plan.has_report(point)]
        self.clash = not all(
            plan.agree(point.function, self._set(point)) for point in done
        ) or not all(
            plan.agree(p.function, wait_side.lines_after(plan, p, partial(self._wait, p)))
            for p in reported
        )
        for point in self.sets:
            if point not in done:
                set_side.surround(plan, point, self._set(point))
        for wait in self.waits:
            if wait not in reported:
                wait_side.surround(plan, wait, partial(self._wait, wait))

    def _address(self, speller: Speller, access: Access) -> str:
        return self.plan.todo("existing-key") if self.clash else self.ends.address(speller, access)

    def _set(self, point: SetPoint) -> list[str]:
        plan, speller = self.plan, point.speller()
        address, epoch = self._address(speller, point.step), self.epochs.of_set(point)
        drains = flag(set_side.needs_drain(plan, point))

        def report(address: str, consumer: str) -> str:
            event = macro("EVENT_ID", address, epoch, consumer)
            return macro("CROSS_CORE_SET_FLAG_REPORT", event, drains)

        pitch = self._pitch_of_consumers(point)
        if pitch:
            address = f"{as_integer(address)} + {_EACH_CORE} * {byte_count(pitch)}"
        elif self._fills_several(point, speller):
            address = self.ends.unknown_address()
        if not self._index_names_each_wait:
            return [f"{report(address, plan.todo('consumer'))};"]
        consumers = set(self._constant_cores.values())
        if len(consumers) == 1 and (consumer := consumers.pop()) is not None and not pitch:
            return [f"{report(address, str(consumer))};"]
        blocks = core_names(plan.context, point.function).blocks
        count = blocks if plan.mix is False else f"2 * {blocks}"
        return [f"{macro('FOR_EACH', _EACH_CORE, '0', count, report(address, _EACH_CORE))};"]

    def _pitch_of_consumers(self, point: SetPoint) -> Number | None:
        """The slot distance, where one write fills a slot for each consumer in turn."""
        apart = {pair.poll.address.offset - pair.write.address.offset for pair in point.pairs}
        difference = apart.pop()
        if (
            not apart
            and list(difference.terms) == [(CORE_INDEX,)]
            and not point.pairs[0].write.address.slots.traits & CORE
            and point.pairs[0].write.length != point.pairs[0].poll.length
        ):
            return difference.terms[CORE_INDEX,]
        return None

    def _fills_several(self, point: SetPoint, speller: Speller) -> bool:
        try:
            return not self.ends.doubt and slots.filled(point, speller) is not None
        except Unspellable:
            return True

    def _wait(self, point: WaitPoint, speller: Speller, ended: list[Condition]) -> list[str]:
        plan = self.plan
        if self.epochs.has_many_adders:
            report = self._report(point, speller, ended, None, _EACH_CORE)
            return [
                core_counter.for_each_adder(plan, self.sets, point, speller, _EACH_CORE, report)
            ]
        if point.wait.progress:
            setter = self._producer(point, speller)
            report = self._report(point, speller, ended, self.ends.unknown_address(), setter)
            return [macro("WHEN", plan.todo("each-arrival"), report)]
        if (each := scans.slot_test(point.wait)) and not each.stride:
            with scans.scanning(point, speller):
                report = self._report(point, speller, ended, None, self._producer(point, speller))
                return [wait_side.for_each_slot(plan, speller, each, report)]
        if reads_many(point.side.pairing):
            return [self._range(point, speller, ended)]
        return [self._report(point, speller, ended, None, self._producer(point, speller))]

    def _range(self, point: WaitPoint, speller: Speller, ended: list[Condition]) -> str:
        """For a poll that copies the slots of consecutive cores."""
        plan, extent, each = self.plan, point.access.extent, scans.slot_test(point.wait)
        pitch = pitch_of(self.sets[0].pairs[0].write.address) if self.sets else None
        try:
            first = producer.of_slot(point, speller)
            setter = SLOT_INDEX if first == "0" else f"{SLOT_INDEX} + {operand(first)}"
            if each and each.stride == pitch:
                with scans.scanning(point, speller):
                    report = self._slot(point, speller, ended, byte_count(each.stride), setter)
                    return wait_side.for_each_slot(plan, speller, each, report)
            polled = slots.polled(point, speller)
            stride = extent.stride.constant if extent and extent.blocks != ONE else None
            if not slots.all_awaited(point, polled) or stride not in (None, pitch):
                raise Unspellable
        except Unspellable:
            if plan.strict:
                raise
            address, setter = self.ends.unknown_address(), plan.todo("producer")
            report = self._report(point, speller, ended, address, setter)
            return macro("FOR_EACH", SLOT_INDEX, "0", plan.todo("slot-count"), report)
        if not slots.is_full_total(point, polled, [flag_value.stored(one) for one in self.sets]):
            plan.assume("every-slot")
        report = self._slot(point, speller, ended, polled.stride, setter)
        return macro("FOR_EACH", SLOT_INDEX, "0", polled.count, report)

    def _slot(
        self, point: WaitPoint, speller: Speller, ended: list[Condition], stride: str, setter: str
    ) -> str:
        start = as_integer(self._address(speller, point.access))
        return self._report(point, speller, ended, f"{start} + {SLOT_INDEX} * {stride}", setter)

    def _producer(self, point: WaitPoint, speller: Speller) -> str:
        if self._producers_kind is None:
            return ""
        return self.plan.field(
            "producer", partial(producer.of_wait, self.plan, point, speller, self.sets)
        )

    @cached_property
    def _producers_kind(self) -> str | None:
        kinds = {core_kind(one, one.step) for one in self.sets}
        return kinds.pop() if len(kinds) == 1 and self.protocol.scope == "core" else None

    def _is_first_vector_core(self, point: WaitPoint, setter: str) -> bool:
        """That core has slot 0 in every type of kernel, so the type need not be known."""
        tests = (test.sum for one in self.sets for test, _ in one.guards())
        return (
            self.plan.mix is None
            and setter == "0"
            and self._producers_kind == core_kind(point, point.access) == "aiv"
            and not any(SUB_BLOCK in test.atoms(CORE) for test in tests)
        )

    def _report(
        self,
        point: WaitPoint,
        speller: Speller,
        ended: list[Condition],
        address: str | None,
        setter: str,
    ) -> str:
        """The wait for one word from one core. Without an address it is the polled one."""
        plan, alone = self.plan, self._index_names_each_wait
        epoch, guard = self.epochs.of_wait(point, speller, ended)
        consumer = (
            core_names(plan.context, point.function).index if alone else plan.todo("consumer")
        )
        event = macro("EVENT_ID", address or self._address(speller, point.access), epoch, consumer)
        if self._is_first_vector_core(point, setter):
            peer = setter
        elif kind := self._producers_kind:
            peer = macro(f"{kind.upper()}_SLOT", setter)
        else:
            peer = plan.todo("producer-slot" if plan.mix is not None else "producer-kind")
        report = macro("CROSS_CORE_WAIT_FLAG_REPORT", event, peer)
        if self.epochs.kind == "value":
            return macro("WHEN", guard, report) if guard else report
        summed = reads_many(point.side.pairing) and not scans.slot_test(point.wait)
        if summed or self.epochs.has_many_adders:
            return report
        return initial_value.guarded(plan, point, speller, report)

    @cached_property
    def _constant_cores(self) -> dict[WaitPoint, Number | None]:
        """For each wait, the one core that runs it."""
        guards = {point: only_core(point) for point in self.waits}
        return {point: only.sum.constant if only else None for point, only in guards.items()}

    @cached_property
    def _index_names_each_wait(self) -> bool:
        return all(map(self._alone, self.waits))

    def _alone(self, point: WaitPoint) -> bool:
        """Whether the core's index names this wait alone. Two waits cannot share one set."""
        if self.plan.mix and core_kind(point, point.access) is None:
            return False
        mine = {pair.site.node for pair in point.side.pairing.pairs}
        return all(
            other is point
            or mine.isdisjoint(pair.site.node for pair in other.side.pairing.pairs)
            or self._take_other_sets(point, other)
            for other in self.waits
        )

    def _take_other_sets(self, point: WaitPoint, other: WaitPoint) -> bool:
        cores = self._constant_cores[point], self._constant_cores[other]
        if None not in cores and cores[0] != cores[1]:
            return True
        apart = other.flow is point.flow and exclusive(point.step.site, other.step.site)
        return apart or self.epochs.await_other_keys(point, other)
