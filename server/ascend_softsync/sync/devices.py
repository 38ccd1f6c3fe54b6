"""Waits for a NIC or the host. They are no soft syncs, since no kernel could report the write.

That no set was found is not enough, as the set may lie in code that is out of sight. The code must
also show who writes instead: by the layout of a hardware queue, or by the host's own write.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ascend_softsync import ir
from ascend_softsync.alias.addresses import Use
from ascend_softsync.catalog import vocabulary
from ascend_softsync.dataflow.effects import Access, Loop, Value, inner, tested_or_stored
from ascend_softsync.dataflow.symbolic import Atom, Sum
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.queries import memoised
from ascend_softsync.source.location import Span
from ascend_softsync.sync.protocols.grouping import WaitSide
from ascend_softsync.sync.waits.detect import Wait


@dataclass(frozen=True, slots=True)
class Evidence:
    writer: Literal["nic", "host"]
    reason: Literal["owner-bit", "doorbell", "host-write", "host-memory"]
    function: ir.Function
    node: ir.Node

    @property
    def span(self) -> Span:
        """Not stored, since the evidence outlives edits that move its function."""
        return self.function.span(self.node)


class _QueueAddress(NamedTuple):
    """An address that is read from a struct in GM, as a driver describes a queue to a kernel."""

    descriptor: Sum  # the struct's address
    field: str
    ring_index: Value | None  # `i`, if `i % depth` or `i & mask` picks an entry


def evidence(context: Context, side: WaitSide) -> Evidence | None:
    """Why a device or the host ends the wait. None if a kernel may, or if the user reports it."""
    pairing = side.pairing
    if pairing.pairs or side.coverage.reported or pairing.wait.library:
        return None
    return _of_hardware_queue(pairing.wait) or _of_host(context, pairing.polls)


def _of_hardware_queue(wait: Wait) -> Evidence | None:
    polled = _queue_address(wait.polls[0].address)
    if polled is None:
        return None
    if polled.ring_index and (test := _owner_bit_test(wait, polled.ring_index)):
        return Evidence("nic", "owner-bit", *test)
    later = wait.flow.starting_at(wait.step)
    writes = [
        (step, found)
        for step in later
        if isinstance(step, Access) and step.kind == "write"
        if (found := _queue_address(step.address)) and found.descriptor == polled.descriptor
    ]
    # The loop polls an entry of the ring, or else waits for room to write one.
    indices = [found.ring_index for found in (polled, *(f for _, f in writes)) if found.ring_index]
    for write, found in writes:
        is_register = found.field != polled.field and not found.ring_index
        if is_register and write.value and any(_made_from(write.value, i) for i in indices):
            return Evidence("nic", "doorbell", write.site.function, write.site.node)
    return None


def _queue_address(address: Value) -> _QueueAddress | None:
    base, offsets = address, []
    while not isinstance(base.cell, Access):
        if base.source:
            base = base.source
        elif base.parts and base.operator in ("+", ".", "cast", "bind", ""):
            base, *rest = base.parts
            offsets += rest
        else:
            return None
    field = base.cell.address
    if field.operator != "." or not isinstance(field.node, ir.Member):
        return None
    wraps = (value for value in _operands(offsets) if value.operator in ("%", "&"))
    index = next((wrap.parts[0] for wrap in wraps if len(wrap.parts) == 2), None)
    return _QueueAddress(field.parts[0].sum, field.node.name, index)


def _owner_bit_test(wait: Wait, index: Value) -> tuple[ir.Function, ir.Node] | None:
    """Where the loop takes a bit of the ring's index, which tells one lap from the next."""
    loop = wait.step
    assert isinstance(loop, Loop)
    in_address = set(_operands([wait.polls[0].address]))
    tested = [*tested_or_stored(inner(loop)), *filter(None, [loop.test])]
    for value in _operands(tested):
        is_bit = value.operator == "&" and value not in in_address and _made_from(value, index)
        if is_bit and value.frame and value.node:
            return value.frame.function, value.node
    return None


def _operands(values: Iterable[Value]) -> Iterator[Value]:
    """The values and all that they are computed from, as far back as the reads of memory."""
    pending, seen = list(values), set()
    while pending:
        if (value := pending.pop()) not in seen:
            seen.add(value)
            yield value
            if value.operator != "load":
                pending += (*value.parts, *filter(None, [value.source]))


def _made_from(value: Value, index: Value) -> bool:
    return not set(index.sum.summands()).isdisjoint(_atoms(value.sum))


def _atoms(total: Sum) -> Iterator[Atom]:
    for product in total.terms:
        for atom in product:
            yield atom
            for argument in atom.arguments:
                yield from _atoms(argument)


def _of_host(context: Context, polls: list[Use]) -> Evidence | None:
    """Only if the host writes the flag for every kernel that polls it."""
    found = []
    for poll in polls:
        root = poll.address.atom
        if not poll.open:
            is_argument = root.kind == "parameter" and root.data[0].kernel
            found.append(_host_write(context, *root.data) if is_argument else None)
    return found[0] if found and all(found) else None


@memoised
def _host_write(context: Context, kernel: ir.Function, position: int) -> Evidence | None:
    """From a host function that launches the kernel, what it does with the argument there."""
    known = vocabulary()
    for path in context.program.users(kernel.path, kernel.name):
        for host in context.holding(path, kernel.name):
            if host.kernel:
                continue
            nodes = ir.walk(context.body(host).block)
            calls = [(_callee(node), node) for node in nodes if isinstance(node, ir.Call)]
            for turn, (name, launch) in enumerate(calls):
                if name != kernel.name or position >= len(launch.arguments):
                    continue
                buffer = _variable(launch.arguments[position])
                for name, call in calls[:turn]:
                    if name in known.host_maps and buffer in map(_variable, call.arguments):
                        return Evidence("host", "host-memory", host, call)
                for name, call in calls[turn:]:
                    if name in known.host_waits:
                        break
                    if name in known.host_writes and buffer in map(_variable, call.arguments[:1]):
                        return Evidence("host", "host-write", host, call)
    return None


def _callee(call: ir.Call) -> str:
    return call.callee.name if isinstance(call.callee, ir.Name) else ""


def _variable(node: ir.Expr) -> str | ir.Expr:
    """The variable in `(T *)buffer + 8` or `&buffer`. Any other expression equals only itself."""
    match node:
        case ir.Cast(operand=rest) | ir.Unary(operator="&", operand=rest) | ir.Binary(left=rest):
            return _variable(rest)
        case ir.Name(name=name) if not name.isupper():
            return name
    return node
