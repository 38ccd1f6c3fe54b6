"""The fixes for a protocol, best first. Each covers all its sides."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from ascend_softsync import ir
from ascend_softsync.dataflow.effects import Site
from ascend_softsync.dataflow.symbolic import VARYING
from ascend_softsync.diagnostics.model import Fix
from ascend_softsync.fixes.edits.placement import CannotPlace
from ascend_softsync.fixes.plan import Draft, Plan, PlannedReport, shortened
from ascend_softsync.fixes.points import set_points, wait_points
from ascend_softsync.fixes.recipes import barriers, set_side, signals, sync_all, wait_side
from ascend_softsync.fixes.recipes.core_flags import CoreFlags
from ascend_softsync.fixes.recipes.endpoints import Endpoints
from ascend_softsync.fixes.recipes.tokens import Tokens
from ascend_softsync.messages import Message, message
from ascend_softsync.semantic.context import ANY_TEXT, Context
from ascend_softsync.semantic.queries import memoised
from ascend_softsync.semantic.symbols import qualified
from ascend_softsync.sync.bugs.caches import is_volatile_global
from ascend_softsync.sync.protocols.grouping import Protocol, WaitSide

Recipe = Callable[[Plan, Protocol], None]
_Result = TypeVar("_Result")
_ORDER = {"safe": 0, "review": 0, "template": 1, "scopes-only": 2}


@dataclass(frozen=True, slots=True)
class Offer:
    fixes: tuple[Fix, ...] = ()  # best first
    missing_facts: tuple[Message, ...] = ()  # why none of them is complete


def offer(context: Context, protocol: Protocol, path: str) -> Offer:
    """For the protocol's findings in the file `path`."""
    drafts, missing = _once_per_edit(context, protocol, _drafts)
    return Offer(tuple(draft.offered_in(path) for draft in drafts), missing)


def expected_reports(context: Context, protocol: Protocol) -> list[tuple[PlannedReport, ...]]:
    """For each complete fix, best first: its reports, had the protocol none yet."""
    return _once_per_edit(context, protocol, _expected_reports)


def _once_per_edit(
    context: Context, protocol: Protocol, compute: Callable[[Context, Protocol], _Result]
) -> _Result:
    """Each file with a side of the protocol asks for the same result."""

    def anew() -> _Result:
        context.memo.depend_on(ANY_TEXT)
        return compute(context, _without_library_pairs(protocol))

    # A frozenset keeps its hash, which each query on the way asks for.
    waits = frozenset(wait.site.location() for wait in protocol.waits)
    return context.memo.get((compute, waits), anew)


def _drafts(context: Context, protocol: Protocol) -> tuple[list[Draft], tuple[Message, ...]]:
    """The fixes, best first, and the facts that the best one lacks."""
    drafts: list[Draft] = []
    missing: list[tuple[Message, ...]] = []
    identity = _identity(context, protocol)
    for name, recipe in _recipes(context, protocol, from_scratch=False):
        # The real address and value are a second choice, never the only complete one.
        second = name == "signal" and bool(drafts)
        if second and drafts[0].fix.safety == "template":
            continue
        title = message(f"fix.{name}{'-instead' * second}", flag=shortened(protocol.flag))
        try:
            plan = _planned(context, recipe, protocol)
            draft = plan.draft(f"{name}:{identity}", title, name == "scopes")
        except CannotPlace as refusal:
            missing.append((refusal.reason,))
            continue
        if draft and not (draft.fix.safety == "template" and (second or name == "scopes")):
            drafts.append(draft)
            missing.append(tuple(message("fix.unknown", question=one) for one in plan.blanks))
    # What the NIC delivers is not in racecheck's trace, so there is nothing for a report to clear.
    unseen = any(side.access.how == "posted" for side in protocol.sets)
    order = _ORDER | {"scopes-only": -1} if unseen else _ORDER
    drafts.sort(key=lambda draft: order[draft.fix.safety])
    complete = any(draft.fix.safety in ("safe", "review") for draft in drafts)
    return drafts, () if complete else next(filter(None, missing), ())


def _expected_reports(context: Context, protocol: Protocol) -> list[tuple[PlannedReport, ...]]:
    found = []
    for _, recipe in _recipes(context, protocol, from_scratch=True)[:-1]:
        try:
            plan = _planned(context, recipe, protocol, from_scratch=True)
        except CannotPlace:
            continue
        if not plan.blanks:
            found.append(tuple(plan.reports))
    return found


def _planned(
    context: Context, recipe: Recipe, protocol: Protocol, *, from_scratch: bool = False
) -> Plan:
    plan = Plan(context, from_scratch=from_scratch)
    recipe(plan, protocol)
    if left_open := plan.one_sided_blanks():
        plan = Plan(context, from_scratch=from_scratch, left_open=left_open)
        recipe(plan, protocol)
    if any(is_volatile_global(side.pairing.wait.polls[0]) for side in protocol.waits):
        plan.assume("coherent-global", flag=protocol.flag)
    if protocol.scope == "card" and recipe is not _scopes_only:
        sync_all.place(plan, protocol)
    return plan


def _without_library_pairs(protocol: Protocol) -> Protocol:
    """Without the waits at which the library reports both sides by itself."""

    def by_library(wait: WaitSide) -> bool:
        accesses = [*wait.pairing.wait.polls, *(pair.write.access for pair in wait.pairing.pairs)]
        return all(access.reported for access in accesses)

    waits = [wait for wait in protocol.waits if not by_library(wait)] or protocol.waits
    sets = [side for side in protocol.sets if any(wait in waits for wait in side.waits)]
    return replace(protocol, waits=waits, sets=sets)


def _recipes(context: Context, protocol: Protocol, from_scratch: bool) -> list[tuple[str, Recipe]]:
    recipes: list[tuple[str, Recipe]] = []
    for record in protocol.records:
        if record == "signal" or (record == "npu-barrier" and not _goes_round(protocol)):
            recipes += _signal_recipes(context, protocol, from_scratch)
        elif record == "core-flag":
            recipes.append((record, lambda plan, protocol: CoreFlags(plan, protocol).place()))
        else:
            recipes.append((record, barriers.place))
    return [*recipes, ("scopes", _scopes_only)]


def _goes_round(protocol: Protocol) -> bool:
    """Whether a card adds to many counters. One that only tells its neighbour is in no barrier."""
    cards = (pair.write.address.owner for side in protocol.sets for pair in side.pairs)
    return any(card is not None and card.traits & VARYING for card in cards)


def _signal_recipes(
    context: Context, protocol: Protocol, from_scratch: bool
) -> list[tuple[str, Recipe]]:
    plain: tuple[str, Recipe] = ("signal", signals.plain_signals)
    tokens: tuple[str, Recipe] = (
        "tokens",
        lambda plan, protocol: Tokens(plan, protocol).place(),
    )
    existing = {report.record for side in protocol.sides for report in side.coverage.reports}
    if from_scratch:
        existing.clear()
    if any(side.access.adds for side in protocol.sets):
        return [tokens]
    # The other side has chosen already, be it by hand or inside the library.
    if existing & {"signal-set", "signal-wait"} or any(
        w.pairing.wait.polls[0].reported for w in protocol.waits
    ):
        return [plain]
    ends = Endpoints(Plan(context), protocol, "card-pointer")
    on_heap = ends.over_mte and not any(
        u.address.per_rank for w in protocol.waits for u in w.pairing.polls
    )
    if on_heap and not existing and signals.is_set_once(ends):
        return [plain]
    return [tokens, plain] if on_heap and not existing else [tokens]


def _scopes_only(plan: Plan, protocol: Protocol) -> None:
    for side in protocol.sets:
        if not side.coverage.scoped and side.access.how != "posted":
            for point in set_points(plan.context, side, lambda _: True):
                set_side.surround(plan, point, [])
    for wait in protocol.waits:
        if not wait.coverage.scoped:
            for waiting in wait_points(plan.context, wait, lambda _: True):
                wait_side.surround(plan, waiting, None)


def _identity(context: Context, protocol: Protocol) -> str:
    """Its first wait, named in a way that edits elsewhere leave alone."""
    # A generic helper's loop is a wait of its own at each call.
    chain = protocol.waits[0].site.chain()
    return ":".join([chain[0].function.path, *(_named(context, site) for site in chain)])


def _named(context: Context, site: Site) -> str:
    """Its function, its text, and how many with that text come before it."""
    earlier = _namesakes_before(context, site.function).get(site.node, 0)
    return f"{qualified(site.function)}:{_heading(site.function, site.node)}:{earlier}"


@memoised
def _namesakes_before(context: Context, function: ir.Function) -> dict[ir.Node, int]:
    seen: Counter[str] = Counter()
    found: dict[ir.Node, int] = {}
    for node in ir.walk(context.body(function).block):
        if isinstance(node, ir.Loop | ir.Call):
            found[node] = seen[text := _heading(function, node)]
            seen[text] += 1
    return found


def _heading(function: ir.Function, node: ir.Node) -> str:
    return function.text(
        ir.Node(node.start, node.header_end) if isinstance(node, ir.Loop) else node
    )
