"""Evaluates a function on symbolic values, once through each statement, and records its flow."""

from ascend_softsync import ir
from ascend_softsync.dataflow.effects import Flow, Value, walk
from ascend_softsync.dataflow.interpreter import calls, expressions, places, statements, templates
from ascend_softsync.dataflow.interpreter.machine import Machine
from ascend_softsync.dataflow.name_hints import rank_traits
from ascend_softsync.dataflow.symbolic import PARAMETER, Atom, of
from ascend_softsync.semantic.context import Context
from ascend_softsync.semantic.instances import common_arguments
from ascend_softsync.semantic.queries import memoised


class Interpreter(Machine):
    evaluate = expressions.evaluate
    locate = expressions.locate
    call = calls.call
    execute = statements.run_body


@memoised
def flow_of(context: Context, function: ir.Function) -> Flow:
    machine = Interpreter(context, function)
    if (this := machine.frame.this) and (cls := this.ctype.cls) and cls.template:
        this.ctype = this.ctype._replace(arguments=common_arguments(context, cls))
        machine.frame.aliases |= templates.of_class(machine, this.ctype)
    for position, parameter in enumerate(function.parameters):
        ctype = machine.ctype(parameter.type)
        if function.kernel and ctype.kind == "pointer" and ctype.element.kind == "scalar":
            # A SIMT kernel may leave `__gm__` out.
            ctype = ctype._replace(space="gm")
        traits = rank_traits(parameter.name) | places.address_traits(ctype)
        atom = Atom(
            "parameter",
            parameter.name,
            traits if function.kernel else traits | PARAMETER,
            data=(function, position),
            identity=id(function),
        )
        variable = places.declare(machine, parameter.name, ctype, parameter.type)
        machine.environment[variable.path] = Value(of(atom), ctype)
    machine.execute(machine.context.body(function).block)
    steps = machine.frame.steps = machine.steps
    machine.frame.flow = Flow(
        function,
        machine.frame,
        steps,
        list(walk(steps)),
        machine.overtaken | machine.environment,
        machine.bindings,
        machine.foreign,
    )
    return machine.frame.flow
