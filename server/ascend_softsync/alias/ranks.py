"""Which numbers are ranks, and which tables of pointers hold one window for each rank.

A tiling field or a kernel argument has no type that makes it a rank. It is one if it picks a
card: as the index of a window, as a library call's `pe` argument, or as the slot that a card
writes in another's memory. Names only break a tie between this card's rank and a peer's.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from ascend_softsync.alias import conditions
from ascend_softsync.alias.addresses import (
    DYNAMIC,
    Address,
    Stride,
    Use,
    divides_one_buffer,
    indices,
)
from ascend_softsync.dataflow.name_hints import rank_traits
from ascend_softsync.dataflow.symbolic import CORE, OWN_RANK, RANK, Atom, Sum


@dataclass(frozen=True, slots=True)
class Ranks:
    """What the accesses to one root show."""

    own: frozenset[Atom] = frozenset()  # this card's rank
    others: frozenset[Atom] = frozenset()  # other numbers that pick a card
    per_rank: bool = False  # the root is a table with a window for each rank

    def applied(self, use: Use) -> Use:
        """The use with these ranks marked in its address, and no others."""
        address = use.address.in_window() if self.per_rank else use.address
        owner = None if address.owner is None else self.marked(address.owner)
        offset = self.marked(address.offset)
        if offset is not address.offset or owner is not address.owner:
            address = replace(address, offset=offset, owner=owner)
        return use if address is use.address else replace(use, address=address)

    def marked(self, value: Sum) -> Sum:
        if not (self.own or self.others or value.traits & RANK):
            return value
        return Sum({tuple(map(self._marked, p)): factor for p, factor in value.terms.items()})

    def _marked(self, atom: Atom) -> Atom:
        if atom.kind == "rank":
            return atom
        traits = RANK | OWN_RANK if atom in self.own else RANK if atom in self.others else 0
        arguments = tuple(map(self.marked, atom.arguments))
        return atom.with_traits(atom.own_traits & ~(RANK | OWN_RANK) | traits, arguments)


@dataclass(slots=True)
class Evidence:
    """What a group of accesses to one root says about cards."""

    # The owners and the table's indices. True for one that is the `pe` argument of a transfer.
    cards: dict[Sum, bool] = field(default_factory=dict)
    certain: bool = False  # a library call or a window shows that the root is on several cards
    local: bool = False  # an access names no card, as one to a symmetric address does not
    one_buffer: bool = False  # the table is seen to divide one buffer
    # By stride, the launch constants in the offsets, each with the card that is accessed.
    constants: dict[Stride, set[tuple[Atom, Sum | None]]] = field(default_factory=dict)
    strides: set[Stride] = field(default_factory=set)  # of the other indices in the offsets
    card_strides: set[Stride] = field(default_factory=set)  # of those that also pick the card


def evidence_of(uses: Iterable[Use]) -> Evidence:
    evidence = Evidence()
    for use in uses:
        address, card = use.address, _card(use.address)
        evidence.certain |= address.owner is not None or address.per_rank
        evidence.local |= card is None
        evidence.one_buffer |= divides_one_buffer(address)
        if address.entry is not None:
            evidence.cards.setdefault(address.entry, False)
        if card is not None:
            evidence.cards[card] = evidence.cards.get(card) or use.access.rank is not None
        for atom, stride in indices(address.offset):
            if card is not None and (atom,) in card.terms:
                evidence.card_strides.add(stride)
            elif _is_launch_constant(atom):
                evidence.constants.setdefault(stride, set()).add((atom, card))
            else:
                evidence.strides.add(stride)
    return evidence


def infer(polls: list[Use], writes: list[Evidence]) -> Ranks:
    """The ranks of one root, from the polls of one wait and all the writes that were found."""
    groups = [evidence_of(polls), *writes]
    cards = list(dict.fromkeys(card for group in groups for card in group.cards))
    plain = [atom for card in cards for atom in _plain_numbers(card)]
    rings = {atom for card in cards for atom in _ring_origins(card)}
    per_rank = polls[0].address.entry is not None and _is_per_rank(polls, groups, cards, rings)
    shared = per_rank or any(group.certain for group in groups)
    senders = {atom for poll in polls for atom in _senders(poll, writes, shared)}
    if not shared:
        return Ranks(frozenset(senders))
    # A card finds its neighbours from its own rank, and writes the slot of its own rank.
    own = (rings | senders).intersection(plain)
    if not own and not any(map(_has_library_rank, cards)):
        own = _own_among(plain, groups)
    # Beside a known rank, another such number is more often the number of cards.
    own |= {atom for atom in rings | senders if not own or rank_traits(atom.name)}
    return Ranks(frozenset(own), frozenset(plain) - own, per_rank)


def _is_per_rank(
    polls: list[Use], groups: list[Evidence], cards: list[Sum], rings: set[Atom]
) -> bool:
    """Whether a table of pointers holds windows, rather than queues or buffers of one card."""
    if any(group.certain for group in groups) or any(map(_has_library_rank, cards)):
        return True
    if any(group.one_buffer for group in groups):
        return False
    run_time = [card for card in cards if card.constant is None and not _alternates(card)]
    # A card reaches its own window by a number that is the same on all its cores.
    if rings or (len(run_time) > 1 and any(any(_plain_numbers(card)) for card in run_time)):
        return True
    if polls[0].address.atom.kind != "element" or any(card.traits & CORE for card in cards):
        return False
    return run_time == cards or (len(cards) > 1 and any(map(_has_a_cards_role, polls)))


def _has_a_cards_role(poll: Use) -> bool:
    """Whether the poll is behind a test like `rank == 1`, and the core has no say in it."""
    tests = conditions.path_condition(poll.access.site.guards, poll.calls)
    sides = [found[0].atom for found in map(conditions.equation, tests) if found]
    by_core = any(value.traits & CORE for value in (*tests, poll.address.offset))
    return not by_core and any(atom and _is_launch_constant(atom) for atom in sides)


def _own_among(plain: list[Atom], groups: list[Evidence]) -> set[Atom]:
    """This card's rank among the plain numbers that pick a card. The polled ones come first."""
    if named := {atom for atom in plain if rank_traits(atom.name) & OWN_RANK}:
        return named
    candidates = [atom for atom in plain if not rank_traits(atom.name)]
    # Where this card's memory needs no rank, a rank is most likely another card's.
    if any(group.local or any(group.cards.values()) for group in groups):
        slots = (entry for group in groups[1:] for row in group.constants.values() for entry in row)
        own_slots = {atom for atom, card in slots if card is not None}
        candidates = [atom for atom in candidates if atom in own_slots]
    return set(candidates[:1])


def _senders(poll: Use, writes: list[Evidence], shared: bool) -> Iterator[Atom]:
    """The launch constants that pick a slot on one side, where the other side has an index.

    In a write to `window(peer) + x * 32` for a poll of `window + i * 32`, `x` is the sender's rank.
    """
    terms = list(indices(poll.address.offset))
    constants = {(atom, stride) for atom, stride in terms if _is_launch_constant(atom)}
    scanned = {stride for atom, stride in terms if (atom, stride) not in constants}
    if shared:
        scanned |= {stride for _, stride in indices(poll.length + poll.blocks * poll.stride)}
        scanned |= {((), step) for step in (poll.stride.constant, poll.length.constant) if step}
    # A number of bytes or of elements that is only added is an offset, and no index.
    word = poll.access.address.ctype.element.size
    for stride in (stride for stride in scanned if stride[0] or stride[1] > word):
        filled = any(stride in group.strides for group in writes)
        for atom, card in (entry for group in writes for entry in group.constants.get(stride, ())):
            from_afar = card not in (None, _card(poll.address)) if shared else not filled
            if from_afar and (atom, stride) not in constants:
                yield atom
    for group in writes if shared else ():
        yield from (atom for atom, stride in constants if stride in group.card_strides)


def _card(address: Address) -> Sum | None:
    return address.entry if address.owner is None else address.owner


def _plain_numbers(card: Sum) -> Iterator[Atom]:
    """The card's number, on each path where it is one launch constant with no arithmetic."""
    if (atom := card.atom) is None:
        return
    if atom.kind == "choice":
        for option in atom.arguments:
            yield from _plain_numbers(option)
    elif _is_launch_constant(atom) and (atom.data or not atom.arguments):
        yield atom


def _ring_origins(card: Sum) -> Iterator[Atom]:
    """The `x` of `(x + step) % n`, `x / 8 * 8 + i` or `x ^ 1`, from which a peer is counted."""
    for atom in (atom for product in card.terms for atom in product):
        if atom.kind == "operation" and atom.name in ("/", "^") and atom.data is None:
            first, second = atom.arguments
            found = [a for a in first.summands() if (a,) not in second.terms]
            found = [a for a in found if _is_launch_constant(a) and a.kind != "operation"]
            if len(found) == 1 and not _has_library_rank(first):
                yield from _plain_numbers(Sum({(found[0],): 1}))


def _alternates(index: Sum) -> bool:
    """Whether the index is `i % 2` or `i & 1`, which picks one of two buffers."""
    operations = (atom for atom in index.atoms(DYNAMIC) if atom.kind == "operation")
    return any(
        (atom.name, atom.arguments[-1].constant) in (("/", 2), ("&", 1))
        for atom in operations
        if atom.arguments
    )


def _is_launch_constant(atom: Atom) -> bool:
    """Whether the atom may be one unknown number throughout a launch, as a tiling field is."""
    if atom.kind == "choice":  # such as the same argument of several kernels
        return all(option.atom and _is_launch_constant(option.atom) for option in atom.arguments)
    if atom.kind == "varying":
        return isinstance(atom.data, Atom)  # a member that nothing is seen to assign
    inner = (a for argument in atom.arguments for product in argument.terms for a in product)
    return (
        atom.kind != "rank"
        and not atom.own_traits & DYNAMIC
        and all(map(_is_launch_constant, inner))
    )


def _has_library_rank(value: Sum) -> bool:
    return any(atom.kind == "rank" for atom in value.atoms(RANK))
