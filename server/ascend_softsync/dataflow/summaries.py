"""Function summaries: what a call may do, read from the IR and the written types.

A summary is far cheaper than an effect trace. It answers for a call that is not inlined, and tells
which loops and functions need no evaluation. It errs only towards "may".
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ascend_softsync import ir
from ascend_softsync.catalog import Api, library_types, methods, vocabulary
from ascend_softsync.dataflow.symbolic import COMPARISONS
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.expression_types import declarations
from ascend_softsync.semantic.mutations import path_of
from ascend_softsync.semantic.queries import memoised, memoised_with_early_cutoff
from ascend_softsync.semantic.types import CType

CACHED_READ = 1  # of GM, through the data cache
UNCACHED_READ = 2  # of GM, which sees what other cores write
BUFFER_READ = 4  # of on-core memory
GM_WRITE = 8
FLUSH = 16
SYNC = 32  # with other cores, by the hardware or a library
UNKNOWN_CALL = 64  # of a function that neither the project nor the catalog has
COPY_FROM_GM = 128  # into on-core memory
GM_READ = CACHED_READ | UNCACHED_READ | COPY_FROM_GM
ANY_READ = CACHED_READ | UNCACHED_READ | BUFFER_READ  # of a scalar

_EFFECTS_OF_KIND = {
    "load": UNCACHED_READ,
    "wait": UNCACHED_READ | SYNC,
    "atomic": UNCACHED_READ | GM_WRITE,
    "cas": UNCACHED_READ | GM_WRITE,
    "store": GM_WRITE,
    "signal": GM_WRITE,
    "flush": FLUSH,
    "gather": BUFFER_READ,
    "accumulator": BUFFER_READ,
    "barrier": SYNC,
    "sync-all": SYNC,
    "cross-core": SYNC,
}

_TESTING = frozenset({ir.If, ir.Loop, ir.Unary, ir.Binary, ir.Cast})


@dataclass(frozen=True, slots=True)
class Summary:
    """Of a function with all that it calls. Each part is computed when it is first asked for."""

    context: Context
    function: ir.Function

    def has(self, effects: int) -> bool:
        """Whether it may have one of the effects."""
        return _has(self.context, self.function, effects)

    @property
    def reads_gm(self) -> bool:
        return self.has(GM_READ)

    @property
    def writes_gm(self) -> bool:
        return self.has(GM_WRITE)

    def modifies_member(self, name: str) -> bool:
        return _modifies_member(self.context, self.function, name)

    def modifies_parameter(self, position: int) -> bool:
        return self.context.may_assign_parameter(self.function, position)

    def members(self) -> list[str]:
        """The members of its object that it uses. Its result may depend on these and no others."""
        context, cls = self.context, self.context.symbols.class_of(self.function)
        reached = context.methods_reached(self.function)
        names = {name for method in reached for name in own_effects(context, method).outer}
        return sorted(name for name in names if cls and context.symbols.field(cls, name))


def summary_of(context: Context, function: ir.Function) -> Summary:
    return Summary(context, function)


@memoised_with_early_cutoff
def _has(context: Context, function: ir.Function, effects: int) -> bool:
    return any_has(context, (function,), effects)


@memoised_with_early_cutoff
def _modifies_member(context: Context, function: ir.Function, name: str) -> bool:
    return any(context.may_assign(method, name) for method in context.methods_reached(function))


@dataclass(slots=True)
class Effects:
    """What some code does itself, without its callees."""

    flags: int = 0
    callees: dict[ir.Function, None] = field(default_factory=dict)
    own: set[str] = field(default_factory=set)  # the parameters and locals that it uses
    outer: set[str] = field(default_factory=set)  # all other names: members, fields and globals
    compared: set[str] = field(default_factory=set)
    incremented: set[str] = field(default_factory=set)  # by `+=`, `--` and the like


@memoised
def own_effects(context: Context, function: ir.Function) -> Effects:
    """Of the whole body, as a caller sees it."""
    body = context.body(function)
    found = effects_of(context, function, [body.block])
    if body.damage or body.refused:
        found.flags |= ANY_READ | GM_WRITE
    private = found.own - found.outer
    found.compared -= private
    found.incremented -= private
    found.own = set()
    return found


def effects_of(context: Context, function: ir.Function, parts: Iterable[ir.Node]) -> Effects:
    reader = _Reader(context, function)
    for part in parts:
        reader.converted(part)
        for node in ir.walk(part):
            reader.visit(node)
    return reader.found


def reachable(
    context: Context, functions: Iterable[ir.Function], seen: set[ir.Function]
) -> Iterator[Effects]:
    """Of the functions and all that they call, nearest first, but for those already `seen`."""
    pending = list(functions)
    for function in pending:
        if function not in seen:
            seen.add(function)
            found = own_effects(context, function)
            yield found
            pending += found.callees


def any_has(context: Context, functions: Iterable[ir.Function], effects: int) -> bool:
    return any(found.flags & effects for found in reachable(context, functions, set()))


class _Reader:
    """Visits nodes in the order of `ir.walk`, so that a parent can say how a child is used."""

    def __init__(self, context: Context, function: ir.Function) -> None:
        self._context, self._symbols, self._function = context, context.symbols, function
        self._declared = declarations(context, function)
        self._ctype = self._declared.ctype_of
        self._statement: ir.Node | None = None  # an expression whose value is not used
        self._callee: ir.Node | None = None
        self._target: ir.Node | None = None  # of the latest assignment
        self._target_is_read = False
        self.found = Effects()

    def visit(self, node: ir.Node) -> None:
        found = self.found
        if type(node) is ir.Name:
            self._name(node)
        elif type(node) is ir.Binary:
            if node.operator in COMPARISONS:
                found.compared.update(path_of(node.left)[-1:], path_of(node.right)[-1:])
        elif type(node) is ir.Member:
            if node is self._callee:
                return
            if node is not self._target or self._target_is_read:
                found.outer.add(node.name)
            if node.arrow and not _is_this(node.owner):
                self._access(node, self._ctype(node.owner))
        elif type(node) is ir.Call:
            self._call(node)
        elif type(node) is ir.Index:
            if (holder := self._ctype(node.owner)).kind != "tensor":
                self._access(node, holder)
        elif type(node) is ir.Evaluate:
            self._statement = node.expression
            if type(node.expression) is ir.Name:  # a macro without parameters
                self._add_callees(self._functions(node.expression.name))
        elif type(node) is ir.Assign:
            self._target, self._target_is_read = node.target, node.operator != "="
            while type(self._target) is ir.Member and not self._target.arrow:
                if type(self._target.owner) not in (ir.Index, ir.Unary):
                    break
                self._target = self._target.owner
            if self._target_is_read:
                found.incremented.update(path_of(node.target)[-1:])
        elif type(node) is ir.Variable:
            self._variable(node)
        elif type(node) is ir.Unary and node.operator == "*" and not _is_this(node.operand):
            self._access(node, self._ctype(node.operand))
        if type(node) in _TESTING:
            for operand in ir.children(node):
                self.converted(operand)

    def _name(self, node: ir.Name) -> None:
        found, name = self.found, node.name
        if name in self._declared.variables:
            found.own.add(name)
            for variable in self._declared.variables[name][:1]:
                if variable.type.reference and (variable.type.volatile or variable.type.space):
                    self._access(node, CType("unknown"))
        elif node is not self._callee:
            is_new = name not in found.outer
            found.outer.add(name)
            if self._declared.is_variable(name):
                return
            if shared := self._declared.global_in_gm(name):
                if not shared[1].array:
                    self._access(node, CType("pointer", space="gm", volatile=shared[1].volatile))
            elif is_new and self._is_mutable_global(node):
                found.flags |= BUFFER_READ

    def converted(self, node: ir.Node | None) -> None:
        """An object that is used as a number stands for what its conversion operator returns."""
        if isinstance(node, ir.Name | ir.Member) and (cls := self._ctype(node).cls):
            self._add_callees(self._symbols.conversions(cls))

    def _is_mutable_global(self, node: ir.Name) -> bool:
        """Any function could store what it has read in one, as in a buffer."""
        name, function = node.name, self._function
        if name.isupper() or name == "this" or node.qualifier or name in function.template:
            return False
        found = self._symbols.constant(function.path, name)
        return found is not None and not found[1].type.const

    def _variable(self, node: ir.Variable) -> None:
        value, written = node.value, node.type
        if isinstance(value, ir.Aggregate) and not written.array:
            self._add_callees(self._functions(written.name))
        elif isinstance(value, ir.Call) and path_of(value.callee) == (written.name,):
            self._statement = value  # a constructor

    def _call(self, call: ir.Call) -> None:
        callee = self._callee = call.callee
        if isinstance(callee, ir.Lambda):
            return
        if isinstance(callee, ir.Member):
            self._method(call, callee)
        elif isinstance(callee, ir.Name) and (
            callee.qualifier or not self._declared.is_variable(callee.name)
        ):
            self._named(call, callee)
        else:
            self._callee = None
            self._call_operator(call, self._ctype(callee))

    def _call_operator(self, call: ir.Call, callee: CType) -> None:
        if callee.cls:
            self._add_callees(self._symbols.method(callee.cls, "operator()"))
        else:
            self._access(call, callee)
            self.found.flags |= 0 if callee.kind == "tensor" else GM_WRITE

    def _method(self, call: ir.Call, callee: ir.Member) -> None:
        name, is_own = callee.name, _is_this(callee.owner)
        receiver = self._ctype(callee.owner)
        cls = self._declared.cls if is_own else receiver.cls or receiver.element.cls
        known = methods().get(name)
        if cls and (found := self._symbols.method(cls, name)):
            self._add_callees(found)
        elif cls and self._symbols.field(cls, name):
            self._callee = None
            self._call_operator(call, self._ctype(callee))
        elif known and known.kind == "get":
            self._access(call, receiver)
        elif known and known.kind == "set":
            self.found.flags |= 0 if receiver.space == "ub" else GM_WRITE
        elif known and (known.kind == "inert" or callee.template or receiver.kind != "unknown"):
            return
        elif api := self._context.catalog.configured(name):
            self._library(call, api)
        elif receiver.kind not in ("tensor", "buffer"):
            self._resolved(call, [f for f in self._functions(name) if f.owner])

    def _named(self, call: ir.Call, callee: ir.Name) -> None:
        name, cls = callee.name, self._declared.cls
        api = self._context.catalog.find(name, callee.qualifier)
        own = self._symbols.method(cls, name) if cls else []
        if api:
            self._library(call, api)
            self._add_callees(own)
            if api.common_name and not callee.template:
                self._add_callees(self._functions(name))
            if api.kind == "launch" and callee.template:
                target = callee.template[0].partition("<")[0].rpartition("::")[2].strip()
                self._resolved(call, self._functions(target))
        else:
            self._resolved(call, own if own and not callee.qualifier else self._functions(name))

    def _resolved(self, call: ir.Call, callees: list[ir.Function]) -> None:
        """A function with no body in sight may do anything with the memory that it is given."""
        self._add_callees(callees)
        if callees:
            return
        spaces = {self._ctype(given).space for given in call.arguments}
        gives = call is not self._statement or any(type(a) is ir.Unary for a in call.arguments)
        if "gm" in spaces:
            gives = gives or any(self._is_local_scalar(given) for given in call.arguments)
            self.found.flags |= COPY_FROM_GM | GM_WRITE | (UNCACHED_READ if gives else 0)
        if "ub" in spaces and gives:
            self.found.flags |= BUFFER_READ
        name = path_of(call.callee)[-1:]
        if name and not _is_built_in(name[0]) and not self._context.catalog.knows(name[0]):
            self.found.flags |= UNKNOWN_CALL

    def _library(self, call: ir.Call, api: Api) -> None:
        def may_be_gm(position: int) -> bool:
            if position < len(api.operands):
                return api.operands[position] == "view"
            given = call.arguments[position : position + 1]
            return bool(given) and self._ctype(given[0]).space != "ub"

        for form in api.forms:
            flags = _EFFECTS_OF_KIND.get(form.kind, 0) | (FLUSH if form.flushes else 0)
            if form.kind == "copy" and may_be_gm(form.source or 0):
                flags |= COPY_FROM_GM
            if form.kind in ("copy", "fill") and may_be_gm(form.address):
                flags |= GM_WRITE
            self.found.flags |= flags

    def _access(self, node: ir.Node, holder: CType) -> None:
        """Notes the use of an element of a tensor, a pointer or an array."""
        if holder.cls:
            self._add_callees(self._symbols.method(holder.cls, "operator[]"))
            self._add_callees(self._symbols.method(holder.cls, "operator*"))
            return
        if not (read := self._kind_of_read(node, holder)):
            return
        if node is self._target and read != BUFFER_READ:
            self.found.flags |= GM_WRITE
        if node is not self._target or self._target_is_read:
            self.found.flags |= read

    def _kind_of_read(self, node: ir.Node, holder: CType) -> int:
        function, cls = self._function, self._declared.cls
        if holder.space:
            gm = UNCACHED_READ if holder.volatile else CACHED_READ
            return gm if holder.space == "gm" else BUFFER_READ
        if holder.volatile or (cls and holder.name in cls.template):
            return ANY_READ
        if holder.kind == "pointer":
            # Only SIMT code and a template's argument can leave the memory space unsaid.
            generic = holder.element.name in function.template and type(node) is not ir.Member
            return ANY_READ if generic else CACHED_READ * (function.kernel or function.simt)
        if holder.kind != "unknown":
            return 0
        operand = next(filter(None, ir.children(node)), node)
        if isinstance(operand, ir.Member) and type(node) is ir.Call:
            operand = operand.owner if operand.name in methods() else operand
        path = path_of(operand) if isinstance(operand, ir.Expr) else ()
        if not path or (len(path) == 1 and path[0] in self._declared.variables):
            return ANY_READ  # its type is deduced
        # The type of this member is not in sight, so only a tensor's methods tell that it is one.
        return CACHED_READ | BUFFER_READ if type(node) is ir.Call else 0

    def _is_local_scalar(self, node: ir.Expr) -> bool:
        """Whether a callee could assign it through a reference."""
        variables = self._declared.variables.get(node.name, ()) if type(node) is ir.Name else ()
        return any(not v.type.const for v in variables) and self._ctype(node).kind == "scalar"

    def _functions(self, name: str) -> list[ir.Function]:
        return [] if _is_built_in(name) else self._symbols.functions(self._function.path, name)

    def _add_callees(self, functions: Iterable[ir.Function]) -> None:
        self.found.callees.update(dict.fromkeys(functions))


def _is_this(node: ir.Expr) -> bool:
    return type(node) is ir.Name and node.name == "this"


def _is_built_in(name: str) -> bool:
    """Whether it names one of the language's or a library's types."""
    known = vocabulary()
    return name in known.sizes or name in known.structs or name in library_types()
