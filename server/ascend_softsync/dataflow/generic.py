"""Functions whose loops can be judged only at their calls, where their types are known."""

from ascend_softsync import ir
from ascend_softsync.catalog import methods
from ascend_softsync.dataflow import loops
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.mutations import path_of
from ascend_softsync.semantic.queries import memoised_with_early_cutoff


@memoised_with_early_cutoff
def may_poll_generically(context: Context, function: ir.Function) -> bool:
    return bool(loops.candidates(context, function)) and is_generic(context, function)


def is_generic(context: Context, function: ir.Function) -> bool:
    """Whether a loop that may poll reads through something that only a caller gives a type."""
    if any(_names_shared_memory(p.type) for p in function.parameters):
        return True  # the word that it names is known only at a call
    cls = context.symbols.class_of(function)
    templates = (*function.template, *(cls.template if cls else ()))
    types = (*templates, "auto")
    names = {p.name for p in function.parameters if p.type.name in types and not p.type.space}
    if function.origin == "macro":
        return bool(names)
    names.update(templates)
    fields = context.symbols.field_types(cls) if cls and cls.template else {}
    names.update(name for name, written in fields.items() if written.name in templates)
    if not names:
        return False
    for node in ir.walk(context.body(function).block):
        if isinstance(node, ir.Variable) and node.type.name in types:
            parts = ir.walk(node.value) if node.value else ()
            used = {node.type.name, *(part.name for part in parts if isinstance(part, ir.Name))}
            names |= {node.name} if used & names else set()
    nodes = (node for loop in loops.candidates(context, function) for node in ir.walk(loop))
    return any(_read_through(context, node) in names for node in nodes)


def _names_shared_memory(written: ir.Type) -> bool:
    """Whether a parameter of this type is a reference to memory that others may write."""
    if not written.reference or written.pointers:
        return False
    return written.volatile or written.space == "gm"


def _read_through(context: Context, node: ir.Node) -> str:
    """The pointer, tensor, object or policy class that the expression may read GM through."""
    holder: ir.Expr | None = None
    match node:
        case ir.Unary(operator="*", operand=holder) | ir.Index(owner=holder):
            pass
        case ir.Call(callee=ir.Member(owner=owner, name=name)):
            known = methods().get(name)
            holder = owner if known is None or known.kind == "get" else None
        case ir.Call(callee=ir.Name(name=name, qualifier=qualifier), arguments=arguments):
            api = context.catalog.find(name)
            if not api or api.kind != "copy" or len(arguments) <= (api.source or 0):
                return qualifier or name
            holder = arguments[api.source or 0]
    return "".join(path_of(holder)[:1]) if holder else ""
