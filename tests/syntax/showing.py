"""Short spellings of the IR, to compare with."""

import dataclasses

from ascend_softsync import ir
from ascend_softsync.syntax import Document


def outline(text):
    return Document("/k.h", text.encode()).outline


def function(body):
    (found,) = outline(f"template <class P> void f() {{\n{body}\n}}").functions
    return found


def show_type(kind):
    words = ["const"] * kind.const + ["volatile"] * kind.volatile + [kind.space] * bool(kind.space)
    suffix = "*" * kind.pointers + "&" * kind.reference + "[]" * kind.array
    return " ".join([*words, kind.name + _angles(kind.arguments) + suffix])


def _angles(arguments):
    return f"<{'|'.join(arguments)}>" if arguments else ""


def _list(nodes, between=", "):
    return between.join(map(show, nodes))


def show(node):
    match node:
        case None:
            return "-"
        case ir.Name():
            return f"{node.qualifier}::" * bool(node.qualifier) + node.name + _angles(node.template)
        case ir.Constant():
            return str(node.value)
        case ir.Member():
            access = "->" if node.arrow else "."
            return f"{show(node.owner)}{access}{node.name}{_angles(node.template)}"
        case ir.Index():
            return f"{show(node.owner)}[{show(node.index)}]"
        case ir.Call():
            return f"{show(node.callee)}({_list(node.arguments)})"
        case ir.Unary():
            return f"({node.operator}{show(node.operand)})"
        case ir.Binary():
            return f"({show(node.left)} {node.operator} {show(node.right)})"
        case ir.Assign():
            return f"({show(node.target)} {node.operator} {show(node.value)})"
        case ir.Cast():
            return f"cast[{show_type(node.type)}]({show(node.operand)})"
        case ir.SizeOf():
            return f"sizeof[{show_type(node.type)}]"
        case ir.Aggregate():
            return f"{show_type(node.type) if node.type else ''}{{{_list(node.items)}}}"
        case ir.Variable():
            return f"{node.name}: {show_type(node.type)}" + f" = {show(node.value)}" * bool(
                node.value
            )
        case ir.Declare():
            return f"let {_list(node.variables)};"
        case ir.Alias():
            return f"using {node.name} = {show_type(node.type)};"
        case ir.Evaluate():
            return f"{show(node.expression)};"
        case ir.Block():
            return f"{{{_list(node.statements, ' ')}}}"
        case ir.Loop() | ir.Jump():
            return f"{node.keyword}<{_list(ir.children(node))}>"
    return f"{type(node).__name__}<{_list(ir.children(node))}>"


def dump(value):
    """Everything about an outline or a part of one, offsets and bodies included."""
    if isinstance(value, ir.Outline):
        # Nothing reads the spans of fields and globals, and an edit around them may leave them be.
        classes = [(c.name, c.bases, c.aliases, _list(c.fields.values())) for c in value.classes]
        rest = (value.aliases, value.macros, value.includes, value.damage)
        return dump(value.functions), classes, _list(value.constants.values()), rest
    if isinstance(value, list | tuple):
        return [dump(item) for item in value]
    if isinstance(value, ir.Node | ir.Body | ir.Function):
        names = [field.name for field in dataclasses.fields(value)]
        lazy = {"lower": ["body"], "sign": ["parameters", "result"]}
        names = [each for name in names if name[0] != "_" for each in lazy.get(name, [name])]
        return type(value).__name__, [dump(getattr(value, name)) for name in names]
    return value


def loops(function):
    return [node for node in ir.walk(function.body.block) if isinstance(node, ir.Loop)]
