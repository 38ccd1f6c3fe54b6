"""The types of a function's expressions, as far as they are written down. Nothing is evaluated."""

from functools import cached_property

from ascend_softsync import ir
from ascend_softsync.catalog import methods
from ascend_softsync.semantic import types
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.mutations import path_of
from ascend_softsync.semantic.queries import memoised
from ascend_softsync.semantic.types import UNKNOWN, CType


@memoised
def declarations(context: Context, function: ir.Function) -> "Declarations":
    return Declarations(context, function)


class Declarations:
    def __init__(self, context: Context, function: ir.Function) -> None:
        self._symbols, self._function = context.symbols, function
        self.cls = context.symbols.class_of(function)
        self.variables: dict[str, list[ir.Variable]] = {}  # without those of lambdas
        self._types: dict[str, ir.Type] = {}
        self._deducing: set[ir.Variable] = set()
        found = list(function.parameters)
        for statement in ir.statements(context.body(function).block):
            if isinstance(statement, ir.Declare):
                found += statement.variables
            elif isinstance(statement, ir.Alias):
                self._types[statement.name] = statement.type
        for variable in found:
            self.variables.setdefault(variable.name, []).append(variable)

    @cached_property
    def aliases(self) -> dict[str, set[str]]:
        """Links each local reference or pointer with the variable behind it, both ways."""
        found: dict[str, set[str]] = {}
        for variable in (one for group in self.variables.values() for one in group):
            value, path = variable.value, tuple[str, ...]()
            if isinstance(value, ir.Unary) and value.operator == "&":
                path = path_of(value.operand)
            elif value and variable.type.reference and not variable.type.const:
                path = path_of(value)
            for name in path:
                found.setdefault(name, set()).add(variable.name)
                found.setdefault(variable.name, set()).add(name)
        return found

    def is_variable(self, name: str) -> bool:
        """Whether it is a parameter, a local or a member."""
        return name in self.variables or bool(self.cls and self._symbols.field(self.cls, name))

    def global_in_gm(self, name: str) -> tuple[str, ir.Type] | None:
        hidden = name == "this" or name in self._function.template or self.is_variable(name)
        return None if hidden else self._symbols.global_in_gm(self._function.path, name)

    def ctype_of(self, node: ir.Expr) -> CType:
        match node:
            case ir.Name(name=name) if variables := self.variables.get(name):
                if len(variables) == 1:
                    return self._declared(variables[0])
                ctypes = {self._declared(variable) for variable in variables[:8]}
                return ctypes.pop() if len(ctypes) == 1 else UNKNOWN
            case ir.Name(name=name) if found := self.global_in_gm(name):
                path, written = found
                decayed = written._replace(pointers=int(written.array), array=False)
                return self._symbols.ctype(decayed, path, None)
            case ir.Name(name=name) | ir.Member(owner=ir.Name(name="this"), name=name):
                return self._field(self.cls, name)
            case ir.Member(owner=owner, name=name):
                outer = self.ctype_of(owner)
                return self._field(outer.cls or outer.element.cls, name)
            case ir.Index(owner=owner) | ir.Unary(operator="*", operand=owner):
                outer = self.ctype_of(owner)
                return outer if outer.kind == "tensor" else outer.element
            case ir.Binary(operator="+" | "-", left=left):
                return self.ctype_of(left)
            case ir.Cast(type=written, operand=operand):
                ctype = self._ctype(written)
                inherits = ctype.kind == "pointer" and not ctype.space
                return types.declared(ctype, self.ctype_of(operand)) if inherits else ctype
            case ir.Constant():
                return types.INTEGER
            case ir.Call(callee=ir.Member(name=name, template=template)) if template:
                known = methods().get(name)
                if known and known.kind.startswith("hand-out"):
                    return types.tensor("ub")
            case ir.Call(callee=ir.Name(name=name)) if not self.is_variable(name):
                callees = self._symbols.method(self.cls, name) if self.cls else []
                ctypes = {self._result(f) for f in callees}
                return ctypes.pop() if len(ctypes) == 1 else UNKNOWN
        return UNKNOWN

    def exact_class(self, node: ir.Expr) -> ir.Class | None:
        """The class of an object that is named directly, so that it cannot be of a derived one."""
        if type(node) is not ir.Name or node.qualifier:
            return None
        member = self._symbols.field(self.cls, node.name) if self.cls else None
        if variables := self.variables.get(node.name):
            ctypes = {self._ctype(variable.type) for variable in variables}
            # A local alias may mean another type in each block.
            unsure = any(v.type.reference or v.type.name in self._types for v in variables)
            classes = {ctype.cls for ctype in ctypes}
            return classes.pop() if len(classes) == 1 and not (member or unsure) else None
        return self._field(self.cls, node.name).cls

    def _declared(self, variable: ir.Variable) -> CType:
        written = self._ctype(variable.type)
        is_open = written.kind == "unknown" or (written.kind == "pointer" and not written.space)
        if not is_open or variable.value is None or variable in self._deducing:
            return written
        if len(self._deducing) > 8:
            return UNKNOWN
        self._deducing.add(variable)
        given = self.ctype_of(variable.value)
        self._deducing.remove(variable)
        return UNKNOWN if given.kind == "unknown" else types.declared(written, given)

    def _ctype(self, written: ir.Type) -> CType:
        function = self._function
        if written.name in self._types:
            if written.pointers or written.array:
                return UNKNOWN
            written = self._types[written.name]
        return self._symbols.ctype(written, function.path, self.cls, function.template)

    def _result(self, callee: ir.Function) -> CType:
        cls = self._symbols.class_of(callee)
        return self._symbols.ctype(callee.result, callee.path, cls, callee.template)

    def _field(self, cls: ir.Class | None, name: str) -> CType:
        found = self._symbols.field(cls, name) if cls else None
        return self._symbols.ctype(found[1].type, found[0].path, found[0]) if found else UNKNOWN


def variable_names(context: Context, function: ir.Function) -> set[str]:
    """Of its parameters and locals, those of lambdas too."""
    nodes = (*function.parameters, *ir.walk(context.lowered(function).block))
    return {node.name for node in nodes if isinstance(node, ir.Variable)}
