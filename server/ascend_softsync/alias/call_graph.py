"""Who calls a function."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice

from ascend_softsync import ir, limits, syntax
from ascend_softsync.dataflow.effects import THIS, Flow, Invoke
from ascend_softsync.dataflow.interpreter import flow_of
from ascend_softsync.dataflow.symbolic import (
    FIELD,
    PARAMETER,
    ZERO,
    Atom,
    Sum,
    number,
    of,
    substitute,
)
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.expression_types import declarations
from ascend_softsync.semantic.queries import memoised

# With more candidates than this, a method's name is too common to say anything by itself.
_FEW = 4
_SELECTED = re.compile(rb"(?:\.|->|::)\s*+(\w++)")


@dataclass(frozen=True, slots=True, eq=False)
class Call:
    flow: Flow
    step: Invoke
    callee: ir.Function  # the step's, or the definition that another `#if` arm has in its place

    def translate(self, value: Sum) -> Sum:
        """A value of the callee's, in the terms of the caller."""
        step = self.step

        def replace(atom: Atom) -> Sum | None:
            if atom.kind == "parameter" and atom.data[0] is self.callee:
                position: int = atom.data[1]
                return step.arguments[position].sum if position < len(step.arguments) else None
            if atom.kind == "field" and step.this and step.environment and atom.data[1] is None:
                held = step.environment.get((*step.this.path, atom.name))
                return (
                    held.sum
                    if held and (held.ctype.is_address or step.this.path != (THIS,))
                    else None
                )
            return None

        if step.template:
            value = _instantiated(value, step.template)
        return substitute(value, replace, PARAMETER | FIELD)


def _instantiated(value: Sum, template: dict[str, str]) -> Sum:
    """With the template's constants named as an inlined call names them."""
    total = ZERO
    for product, factor in value.terms.items():
        term = number(factor)
        for atom in product:
            given = template.get(atom.name) if atom.kind == "name" else None
            if given and given.isdigit():
                term *= number(int(given))
            else:
                term *= of(Atom("name", given, atom.own_traits) if given else atom)
        total += term
    return total


@dataclass(frozen=True, slots=True)
class Callers:
    calls: tuple[Call, ...] = ()
    complete: bool = True  # false if there were too many to read


@memoised
def calls_to(context: Context, function: ir.Function) -> Callers:
    # A call to a library's function is answered by the catalog, even where its source is at hand.
    api = None if function.owner else context.catalog.find(function.name)
    is_entry = function.kernel or (function.name == "main" and not function.owner)
    if is_entry or function.origin == "generated" or (api and not api.common_name):
        return Callers()
    candidates = _candidates(context, function)
    calls = [
        call
        for caller in candidates[: limits.CALLERS]
        if _may_call(context, caller, function)
        for call in _calls_in(context, caller).get(function, ())
    ]
    return Callers(tuple(calls), len(candidates) <= limits.CALLERS)


def _may_call(context: Context, caller: ir.Function, callee: ir.Function) -> bool:
    """Judged without the caller's flow. Many classes have an `Init`."""
    name = callee.name
    if not name.isidentifier() or name == callee.owner or not context.symbols.class_of(callee):
        return True
    meant = _methods_meant(context, caller, name)
    return meant is None or any(callee in definitions(context, method) for method in meant)


@memoised
def _methods_meant(context: Context, caller: ir.Function, name: str) -> set[ir.Function] | None:
    """Those that the caller may mean by the name. None unless the written types tell."""
    body, declared, found = context.body(caller), declarations(context, caller), set()
    for node in ir.walk(body.block):
        if type(node) is ir.Lambda or (type(node) is ir.Name and node.name == name):
            return None
        if type(node) is ir.Member and node.name == name:
            cls = declared.exact_class(node.owner) if not node.arrow else None
            if not (methods := context.symbols.method(cls, name) if cls else None):
                return None
            found.update(methods)
    return found or None


@memoised
def _calls_in(context: Context, caller: ir.Function) -> dict[ir.Function, list[Call]]:
    """By callee."""
    flow = flow_of(context, caller)
    calls: dict[ir.Function, list[Call]] = {}
    for step in flow.order:
        if isinstance(step, Invoke) and step.site.function is caller:
            for callee in definitions(context, step.callee):
                calls.setdefault(callee, []).append(Call(flow, step, callee))
    return calls


@memoised
def definitions(context: Context, function: ir.Function) -> list[ir.Function]:
    """The function, and the others of its file with the same signature, as `#if` arms have them."""

    def signature(other: ir.Function) -> tuple[object, ...]:
        return other.owner, other.origin, other.template, [p.type for p in other.parameters]

    namesakes = context.outline(function.path).names.functions(function.name)
    others = (other for other in namesakes if other is not function and other.origin == "code")
    return [function, *(other for other in others if signature(other) == signature(function))]


def _candidates(context: Context, function: ir.Function) -> list[ir.Function]:
    """At most one more than will be read."""
    cls = context.symbols.class_of(function)
    word = function.name if function.name.isidentifier() else function.owner
    found = mentioning(context, function.path, word) if word else []
    if word != function.name and cls:
        found = [*found, *context.symbols.family(cls)]
    callers = (
        caller
        for caller in dict.fromkeys(found)
        if caller is not function
        and context.may_be_on_device(caller)
        and (caller.name != word or context.fact(caller, _names_itself))
    )
    first = list(islice(callers, _FEW + 1))
    every: Iterable[ir.Function] = chain(first, callers)
    if cls and len(first) > _FEW:
        every = (caller for caller in every if knows(context, caller, cls))
    return list(islice(every, limits.CALLERS + 1))


def mentioning(context: Context, path: str, word: str) -> list[ir.Function]:
    """The functions that hold the word, among all that share a translation unit with `path`."""
    context.memo.depend_on(("word", word))
    return [f for user in context.program.users(path, word) for f in context.holding(user, word)]


def naming_member(context: Context, cls: ir.Class, name: str) -> list[ir.Function]:
    """Those that mention the name, but for the free functions in which it is only a local's."""
    return [
        function
        for function in mentioning(context, cls.path, name)
        if function.owner or function.origin != "code" or name in context.fact(function, _selected)
    ]


def _selected(_: Context, function: ir.Function) -> frozenset[str]:
    """The names that follow a `.`, a `->` or a `::`."""
    return ir.words_in(b" ".join(_SELECTED.findall(function.source)))


def _names_itself(_: Context, function: ir.Function) -> bool:
    return len(list(syntax.places_of(function.source, function.name.encode()))) > 1


def knows(context: Context, caller: ir.Function, cls: ir.Class) -> bool:
    """Whether the caller can have an object of the class in hand."""
    symbols = context.symbols
    own = symbols.class_of(caller)
    if own and cls in symbols.lineage(own):
        return True
    if not own and (caller.kernel or caller.origin != "code" or caller.template):
        return True
    context.memo.depend_on(("word", cls.name))
    return cls.name.encode() in context.program.text(caller.path).data
