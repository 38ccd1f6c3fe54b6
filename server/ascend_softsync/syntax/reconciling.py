"""Tells how a file's new outline differs from the old one, and hands on what is the same."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping
from dataclasses import fields
from functools import lru_cache
from typing import TypeVar

from ascend_softsync import ir
from ascend_softsync.syntax.bodies import text_of
from ascend_softsync.syntax.signatures import SignatureText
from ascend_softsync.syntax.trees import LiveTree

_Item = TypeVar("_Item", ir.Function, ir.Class)
_Value = TypeVar("_Value")


def reconcile(old: ir.Outline, new: ir.Outline, live: LiveTree | None) -> ir.Change | None:
    """Puts into `new` the old functions and classes whose heads are as they were.

    None if it cannot tell which names mean something else now.
    """
    change = ir.Change(old.path)
    _reconcile_classes(old, new, change)
    _reconcile_functions(old, new, change, live)
    change.names |= _differing(old.constants, new.constants, _spelling)
    change.names |= _differing(old.aliases, new.aliases, lambda written: written)
    change.names |= _differing(_macros(old), _macros(new), tuple)
    change.names |= {f.owner for f in old.functions} ^ {f.owner for f in new.functions}
    return None if any("*" in f.name and f.origin != "code" for f in change.exchanged) else change


def _reconcile_functions(
    old: ir.Outline, new: ir.Outline, change: ir.Change, live: LiveTree | None
) -> None:
    for position, kept in _matches(old.functions, new.functions, _head):
        fresh, new.functions[position] = new.functions[position], kept
        kept.start, body = fresh.start, text_of(fresh)
        if fresh.source != kept.source or body != kept.lower:
            body.live = live
            change.rewrite(kept, fresh.source, body)
    change.exchanged += set(old.functions).symmetric_difference(new.functions)
    for function in change.exchanged:
        change.names.add(function.name)
        change.words |= function.words


def _reconcile_classes(old: ir.Outline, new: ir.Outline, change: ir.Change) -> None:
    for position, kept in _matches(old.classes, new.classes, _class_head):
        fresh, new.classes[position] = new.classes[position], kept
        differing = _differing(kept.fields, fresh.fields, _spelling)
        change.members.update((kept.name, name) for name in differing)
        change.retyped |= _differing(kept.fields, fresh.fields, lambda field: field.type)
        change.retyped |= _differing(kept.aliases, fresh.aliases, lambda written: written)
        if list(kept.fields) != list(fresh.fields):
            change.rearranged.append(kept)
        kept.fields, kept.aliases = fresh.fields, fresh.aliases
    for cls in set(old.classes).symmetric_difference(new.classes):
        change.names.add(cls.name)
        change.members.update((cls.name, name) for name in cls.fields)
        change.retyped.update(cls.fields, cls.aliases)
    change.names |= change.retyped | {name for _, name in change.members}


def _matches(
    old: list[_Item], new: list[_Item], key: Callable[[_Item], Hashable]
) -> list[tuple[int, _Item]]:
    """Old items, by the position of their like among the new. They stay in order, which counts."""
    places: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for place, item in enumerate(old):
        places[key(item)].append(place)
    found, last = [], -1
    for position, item in enumerate(new):
        alike = places.get(key(item))
        while alike and alike[0] < last:
            alike.popleft()
        if alike:
            last = alike.popleft()
            found.append((position, old[last]))
    return found


def _head(function: ir.Function) -> Hashable:
    body, sign = text_of(function), function.sign
    with_defaults = sign.declared if isinstance(sign, SignatureText) else ()
    return (
        (function.name, function.owner, function.origin),
        (function.kernel, function.device, function.simt),
        (function.source[: body.opening], body.code[: body.opening]),
        tuple(prototype.text for prototype, _ in with_defaults),
    )


def _class_head(cls: ir.Class) -> Hashable:
    return cls.name, cls.bases, cls.template, cls.union


def _macros(outline: ir.Outline) -> dict[str, list[Hashable]]:
    found: dict[str, list[Hashable]] = {}
    for macro in outline.macros:
        found.setdefault(macro.name, []).append((macro.parameters, macro.replacement, macro.guards))
    return found


def _differing(
    old: Mapping[str, _Value], new: Mapping[str, _Value], key: Callable[[_Value], object]
) -> set[str]:
    changed = (name for name in old.keys() & new.keys() if key(old[name]) != key(new[name]))
    return (old.keys() ^ new.keys()).union(changed)


def _spelling(variable: ir.Variable) -> Hashable:
    """All that a declaration says, without its offsets."""
    if variable.value is None:
        return variable.type
    return variable.type, _spelling_of_value(variable.value)


@lru_cache(maxsize=4096)  # most initialisers are shared between the two outlines
def _spelling_of_value(value: ir.Expr) -> Hashable:
    return tuple(map(_attributes, ir.walk(value)))


def _attributes(node: ir.Node) -> Hashable:
    names = (field.name for field in fields(node) if field.name not in ("start", "end"))
    return type(node), *(_without_nodes(getattr(node, name)) for name in names)


def _without_nodes(value: object) -> Hashable:
    if isinstance(value, tuple):
        return tuple(map(_without_nodes, value))
    return ir.Node if isinstance(value, ir.Node) else repr(value)
