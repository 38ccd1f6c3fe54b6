"""Looks names up: classes, fields, methods, free functions, constants and types."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from ascend_softsync import ir, syntax
from ascend_softsync.catalog import vocabulary
from ascend_softsync.semantic import library_types, types
from ascend_softsync.semantic.program import Program
from ascend_softsync.semantic.queries import Memo
from ascend_softsync.semantic.types import CType

_MOST_ALIASES = 8


class Symbols:
    """Its answers depend on outlines alone, so they outlive edits to bodies.

    Whoever asks for a function or a constant comes to depend on its name, and for a field on its
    class and name. Types are part of too much to be followed that way: where one that is in use
    changes, all is dropped.
    """

    def __init__(self, program: Program, memo: Memo) -> None:
        self._program = program
        self._memo = memo
        self._classes: dict[tuple[str, str], ir.Class | None] = {}
        self._aliases: dict[tuple[str, str], ir.Type | None] = {}
        self._member_types: set[str] = set()  # the type names that were looked for in a class
        self._qualifier_macros: set[str] = set()
        self._lineages: dict[ir.Class, list[ir.Class]] = {}
        self._methods: dict[ir.Class, dict[str, list[ir.Function]]] = {}
        self._fields: dict[ir.Class, dict[str, tuple[ir.Class, ir.Variable]]] = {}
        self._named: dict[tuple[str, str], list[ir.Function]] = {}
        self._constants: dict[tuple[str, str], tuple[str, ir.Variable] | None] = {}
        self._ctypes: dict[tuple[ir.Type, str, ir.Class | None, tuple[str, ...]], CType] = {}

    def forget(self, change: ir.Change) -> bool:
        """False if a type that is in use has changed."""
        if names := change.names:
            classes = (key for key in self._classes if key[1] in names)
            aliases = (key for key in self._aliases if key[1] in names)
            if (
                not self._member_types.isdisjoint(change.retyped)
                or not self._qualifier_macros.isdisjoint(names)
                or any(self._classes[key] is not self._find_class(*key) for key in classes)
                or any(self._aliases[key] != self._find_alias(*key) for key in aliases)
            ):
                return False
            self._fields.clear()
            self._named = {k: v for k, v in self._named.items() if k[1] not in names}
            self._constants = {k: v for k, v in self._constants.items() if k[1] not in names}
        owners = {function.owner for function in change.exchanged}
        for cls in [cls for cls in self._methods if cls.name in owners] if owners else ():
            del self._methods[cls]
        for owner in {owner for owner, _ in change.members}:
            heirs = [c for c, line in self._lineages.items() if any(b.name == owner for b in line)]
            self._memo.forget(product(heirs, (name for of, name in change.members if of == owner)))
            self._memo.forget([("fields", owner)])
        self._memo.forget([*names, *change.rearranged, *(("methods", owner) for owner in owners)])
        return True

    def class_named(self, path: str, name: str) -> ir.Class | None:
        if (path, name) not in self._classes:
            self._classes[path, name] = self._find_class(path, name)
        return self._classes[path, name]

    def class_of(self, function: ir.Function) -> ir.Class | None:
        if not function.owner:
            return None
        key = function.path, function.owner
        return self._classes.get(key) or self.class_named(*key)

    def lineage(self, cls: ir.Class) -> list[ir.Class]:
        """The class and its bases, nearest first."""
        if cls not in self._lineages:
            line = [cls]
            for current in line:
                for base in current.bases:
                    name = self._unaliased(base, current.path, None).name
                    found = self.class_named(current.path, name)
                    if found and found not in line and name not in current.template:
                        line.append(found)
            self._lineages[cls] = line
        return self._lineages[cls]

    def field(self, cls: ir.Class, name: str) -> tuple[ir.Class, ir.Variable] | None:
        """The field, and the class of the lineage that declares it."""
        self._memo.depend_on((cls, name))
        if cls not in self._fields:
            self._fields[cls] = {
                field: (current, variable)
                for current in reversed(self.lineage(cls))
                for part in reversed(self._specialisations(current))
                for field, variable in part.fields.items()
            }
        return self._fields[cls].get(name)

    def field_names(self, cls: ir.Class) -> list[str]:
        """Its own, in order."""
        self._memo.depend_on(cls)
        return list(cls.fields)

    def field_types(self, cls: ir.Class) -> dict[str, ir.Type]:
        """Of its own, in order."""
        self._memo.depend_on(("fields", cls.name))
        return {name: field.type for name, field in cls.fields.items()}

    def methods(self, cls: ir.Class) -> dict[str, list[ir.Function]]:
        """The class's own methods by name, wherever they are defined."""
        self._memo.depend_on(("methods", cls.name))
        return self._methods_of(cls)

    def family(self, cls: ir.Class, *, watched: bool = True) -> list[ir.Function]:
        """The methods of the class and of its bases.

        Unless `watched`, the caller must learn in another way of those that come or go.
        """
        tables = map(self.methods if watched else self._methods_of, self.lineage(cls))
        return [method for table in tables for group in table.values() for method in group]

    def methods_among(self, cls: ir.Class, names: frozenset[str]) -> list[ir.Function]:
        """Those of the class and its bases with one of the names. No dependency is recorded."""
        tables = map(self._methods_of, self.lineage(cls))
        return [f for table in tables for name in sorted(table.keys() & names) for f in table[name]]

    def conversions(self, cls: ir.Class) -> list[ir.Function]:
        """`operator bool` and its kin."""
        return [method for method in self.family(cls) if method.name.startswith("operator ")]

    def own_method(self, cls: ir.Class, name: str) -> list[ir.Function]:
        self._memo.depend_on(name)
        return self._methods_of(cls).get(name, [])

    def method(self, cls: ir.Class, name: str) -> list[ir.Function]:
        """Its own, or else those of the nearest base that has any."""
        for current in self.lineage(cls):
            if found := self.own_method(current, name):
                return found
        return []

    def functions(self, path: str, name: str) -> list[ir.Function]:
        """Every definition of that name that `path` can see, methods and macros included."""
        self._memo.depend_on(name)
        if (path, name) not in self._named:
            self._named[path, name] = [
                function
                for outline in self._outlines(path, name)
                for function in outline.names.functions(name)
            ]
        return self._named[path, name]

    def free_functions(self, path: str, name: str, qualifier: str) -> list[ir.Function]:
        found = self.functions(path, name)
        last = qualifier.rpartition("::")[2]
        return [f for f in found if f.owner == last] or [f for f in found if not self.class_of(f)]

    def constant(self, path: str, name: str) -> tuple[str, ir.Variable] | None:
        self._memo.depend_on(name)
        if (path, name) not in self._constants:
            found = (o for o in self._outlines(path, name) if name in o.constants)
            self._constants[path, name] = next(((o.path, o.constants[name]) for o in found), None)
        return self._constants[path, name]

    def global_in_gm(self, path: str, name: str) -> tuple[str, ir.Type] | None:
        """The file and type of a variable that lies in GM itself, and that cores may write."""
        found = self.constant(path, name)
        if found is None or (written := found[1].type).space != "gm":
            return None
        return None if written.pointers or written.const else (found[0], written)

    def ctype(
        self, written: ir.Type, path: str, cls: ir.Class | None, template: tuple[str, ...] = ()
    ) -> CType:
        key = (written, path, cls, template)
        if (ctype := self._ctypes.get(key)) is None:
            self._ctypes[key] = types.UNKNOWN  # ends an alias that names itself
            ctype = self._ctypes[key] = self._ctype(written, path, cls, template)
        return ctype

    def _ctype(
        self, written: ir.Type, path: str, cls: ir.Class | None, template: tuple[str, ...]
    ) -> CType:
        name, known = written.name, vocabulary()
        for macro in written.macros:
            written = self._with_qualifiers_of(macro, written, path)
        if name == "GM_ADDR":
            result = types.GM_ADDR
        elif (entry := library_types.entry_for(written)) and not (
            entry.common_name and self._is_redefined(name, entry.header, path, cls)
        ):
            resolve = partial(self.ctype, path=path, cls=cls, template=template)
            result = library_types.modelled(entry, written, resolve)
        elif name in known.sizes or name == "void":
            result = CType("scalar", name)
        elif name in known.structs:
            result = CType("object", name)
        elif name == "auto" or name in template or (cls and name in cls.template):
            result = CType("unknown", name)
        elif alias := self._alias(name, path, cls):
            result = self.ctype(alias, path, cls, template)
            if not alias.pointers and (alias.space or alias.volatile):
                written = written._replace(
                    space=written.space or alias.space,
                    volatile=written.volatile or alias.volatile,
                )
        elif found := self.class_named(path, name):
            base = next((b for b in found.bases if b.name in types.TENSORS), None)
            own = CType("object", name, cls=found, arguments=written.arguments)
            result = self.ctype(base, found.path, found) if base else own
        else:
            result = CType("unknown", name)
        for level in range(written.pointers):
            space = written.space if level == 0 else None
            result = CType("pointer", "", space, result, written.volatile)
        if written.volatile and result.kind == "pointer" and not result.volatile:
            result = CType("pointer", "", result.space, result.inner, True)
        if written.array and written.space == "ub" and not written.pointers:
            return types.pointer("ub", result)  # the C API declares a buffer as an array
        return CType("array", inner=result) if written.array else result

    def _with_qualifiers_of(self, macro: str, written: ir.Type, path: str) -> ir.Type:
        """After `#define macro __gm__`, in whichever arm of an `#if`."""
        self._qualifier_macros.add(macro)
        for outline in self._outlines(path, macro):
            for definition in (found for found in outline.macros if found.name == macro):
                given = syntax.parse_type(f"{definition.replacement} void *")
                space, volatile = written.space or given.space, written.volatile or given.volatile
                written = written._replace(space=space, volatile=volatile)
        return written

    def _is_redefined(self, name: str, header: str, path: str, cls: ir.Class | None) -> bool:
        """Whether the project gives a library type's name another meaning than `header` does."""
        if found := self.class_named(path, name):
            return not (header and found.path.replace("\\", "/").endswith(header))
        return self._alias(name, path, cls) is not None

    def _alias(self, name: str, path: str, cls: ir.Class | None) -> ir.Type | None:
        for current in self.lineage(cls) if cls else ():
            self._member_types.add(name)
            if name in current.aliases:
                return current.aliases[name]
        if (path, name) not in self._aliases:
            self._aliases[path, name] = self._find_alias(path, name)
        return self._aliases[path, name]

    def _find_alias(self, path: str, name: str) -> ir.Type | None:
        for outline in self._outlines(path, name):
            if name in outline.aliases or name in outline.names.classes:
                return outline.aliases.get(name)
        return None

    def _find_class(self, path: str, name: str) -> ir.Class | None:
        found = (cls for o in self._outlines(path, name) for cls in o.names.classes.get(name, ()))
        return next(found, None)

    def _methods_of(self, cls: ir.Class) -> dict[str, list[ir.Function]]:
        if cls not in self._methods:
            table: dict[str, list[ir.Function]] = {}
            for path in dict.fromkeys([cls.path, *self._program.users(cls.path, cls.name)]):
                if path == cls.path or syntax.defines_method_of(
                    self._program.text(path).data, cls.name
                ):
                    for function in self._program.outline(path).names.owned.get(cls.name, ()):
                        if self.class_of(function) is cls:
                            table.setdefault(function.name, []).append(function)
            self._methods[cls] = table
        return self._methods[cls]

    def _unaliased(self, written: ir.Type, path: str, cls: ir.Class | None) -> ir.Type:
        for _ in range(_MOST_ALIASES):
            written = self._alias(written.name, path, cls) or written
        return written

    def _specialisations(self, cls: ir.Class) -> Sequence[ir.Class]:
        """Specialisations in one file share a name, and so count as one class."""
        return self._program.outline(cls.path).names.classes[cls.name]

    def _outlines(self, path: str, name: str) -> Iterator[ir.Outline]:
        yield self._program.outline(path)
        if name.isidentifier() and name not in vocabulary().vendor:
            for other in self._program.definers(path, name):
                if other != path:
                    yield self._program.outline(other)


def qualified(function: ir.Function) -> str:
    return f"{function.owner}::{function.name}" if function.owner else function.name
