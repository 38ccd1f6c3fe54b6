"""What a loop's syntax says, before anything is evaluated: what it changes, and if it can poll."""

from collections.abc import Iterator

from ascend_softsync import ir
from ascend_softsync.analysis.context import Context

_NO_MEMORY = ("pure", "core", "core-count", "own-rank", "rank-count", "clock")


def changed(context: Context, function: ir.Function, loop: ir.Loop) -> list[ir.Expr]:
    """The expressions that a round of the loop may assign, itself or through a reference."""
    return [target for target, _ in _changes(context, function, loop)]


def may_poll(context: Context, function: ir.Function, loop: ir.Loop) -> bool:
    """Whether an exit may depend on memory that a round reads. Errs only towards yes."""
    tests = list(_exit_tests(loop.body, leaves=True))
    counter = _counter(loop)
    changes = list(_changes(context, function, loop))
    if counter and sum(_root_name(target) == counter for target, _ in changes) == 1:
        if not tests:
            return False
    elif loop.condition:
        tests.append(loop.condition)

    controls = _controls(loop.body)
    seen: set[str] = set()
    while tests:
        for node in ir.walk(tests.pop()):
            if _reads_memory(context, node):
                return True
            if isinstance(node, ir.Name | ir.Member) and node.name not in seen:
                seen.add(node.name)
                if changed_by_method(context, function, loop, node.name):
                    return True
                for target, cause in changes:
                    if _root_name(target) == node.name:
                        tests += [cause, *(t for t, arm in controls if _inside(target, arm))]
                        tests += [t for t, arm in controls if _jumps(arm) and t.end < target.start]
                tests += _initialisers(loop.body, node.name)
    return False


def _round(loop: ir.Loop) -> Iterator[ir.Node]:
    for part in (loop.condition, loop.step, loop.body):
        if part:
            yield from ir.walk(part)


def _changes(
    context: Context, function: ir.Function, loop: ir.Loop
) -> Iterator[tuple[ir.Expr, ir.Expr]]:
    for node in _round(loop):
        if isinstance(node, ir.Assign):
            yield node.target, node.value
        elif isinstance(node, ir.Call):
            for position, argument in enumerate(node.arguments):
                if isinstance(argument, ir.Unary) and argument.operator == "&":
                    yield argument.operand, node
                elif isinstance(argument, ir.Name | ir.Member) and _takes_reference(
                    context, function, node, position
                ):
                    yield argument, node


def _takes_reference(context: Context, function: ir.Function, call: ir.Call, position: int) -> bool:
    if not isinstance(call.callee, ir.Name | ir.Member):
        return False
    name, symbols = call.callee.name, context.symbols
    cls = symbols.class_of(function)
    callees = symbols.method(cls, name) if cls else []
    if not callees and not context.catalog.find(name) and name not in ("GetValue", "SetValue"):
        callees = symbols.functions(function.path, name)
    for callee in callees:
        if position < len(callee.parameters):
            written = callee.parameters[position].type
            if callee.origin == "macro":
                return context.may_assign(callee, callee.parameters[position].name)
            if written.reference and not written.const:
                return True
    return False


def _counter(loop: ir.Loop) -> str | None:
    """The variable of `for (...; i < n; i += k)`."""
    test = loop.condition
    if isinstance(test, ir.Opaque):
        return None
    if loop.step and isinstance(test, ir.Binary) and test.operator in ("<", "<=", ">", ">=", "!="):
        stepped = (n for n in ir.walk(loop.step) if isinstance(n, ir.Assign) and n.operator != "=")
        for assign in stepped:
            plain = not any(isinstance(n, ir.Call | ir.Ternary) for n in ir.walk(assign.value))
            if (
                plain
                and isinstance(test.left, ir.Name)
                and _root_name(assign.target) == test.left.name
            ):
                return test.left.name
    return None


def _exit_tests(node: ir.Node, leaves: bool) -> Iterator[ir.Expr]:
    """The tests in front of a jump out of the loop. `leaves` is whether `break` is such a jump."""
    if isinstance(node, ir.Loop | ir.Switch):
        leaves = False
    if isinstance(node, ir.If | ir.Switch | ir.Loop):
        jumps = ("return", "goto", "break", "continue") if leaves else ("return", "goto")
        test = node.value if isinstance(node, ir.Switch) else node.condition
        if test and any(isinstance(n, ir.Jump) and n.keyword in jumps for n in ir.walk(node)):
            yield test
    for child in ir.children(node):
        if isinstance(child, ir.Stmt):
            yield from _exit_tests(child, leaves)


def _controls(body: ir.Stmt) -> list[tuple[ir.Expr, ir.Node]]:
    tests = (
        (node.value if isinstance(node, ir.Switch) else node.condition, node)
        for node in ir.walk(body)
        if isinstance(node, ir.If | ir.Loop | ir.Switch | ir.Ternary)
    )
    return [(test, node) for test, node in tests if test]


def _initialisers(body: ir.Stmt, name: str) -> list[ir.Expr]:
    variables = (node for node in ir.walk(body) if isinstance(node, ir.Variable))
    return [variable.value for variable in variables if variable.name == name and variable.value]


def _reads_memory(context: Context, node: ir.Node) -> bool:
    match node:
        case ir.Call(callee=ir.Name(name=name)):
            api = context.catalog.find(name)
            return not (api and api.kind in _NO_MEMORY)
        case ir.Call() | ir.Index() | ir.Unary(operator="*"):
            return True
        case ir.Member(arrow=True, owner=owner):
            return not (isinstance(owner, ir.Name) and owner.name == "this")
    return False


def changed_by_method(context: Context, function: ir.Function, loop: ir.Loop, name: str) -> bool:
    """Whether the loop calls something that may assign a member or a captured variable."""
    calls = [node.callee for node in _round(loop) if isinstance(node, ir.Call)]
    if any(isinstance(call, ir.Member) and _root_name(call.owner) == name for call in calls):
        return True
    names = {call.name for call in calls if isinstance(call, ir.Name | ir.Member)}
    if b"[&" in function.source and any(context.may_assign(function, n) for n in names):
        return True
    cls = context.symbols.class_of(function)
    if not cls or not context.symbols.field(cls, name):
        return False
    methods = context.symbols.family(cls)
    reached = [method for method in methods if method.name in names]
    for method in reached:
        if context.may_assign(method, name):
            return True
        context.memo.depend_on(method)
        reached += [m for m in methods if m.name in method.words and m not in reached]
    return False


def _root_name(target: ir.Expr) -> str:
    while True:
        match target:
            case ir.Name(name=name) | ir.Member(owner=ir.Name(name="this"), name=name):
                return name
            case ir.Member(owner=inner) | ir.Index(owner=inner) | ir.Unary(operand=inner):
                target = inner
            case _:
                return ""


def _inside(node: ir.Node, outer: ir.Node) -> bool:
    return outer.start <= node.start < outer.end


def _jumps(node: ir.Node) -> bool:
    return any(isinstance(inner, ir.Jump) for inner in ir.walk(node))
