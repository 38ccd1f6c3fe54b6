"""What every stage of the analysis shares."""

from collections import Counter
from collections.abc import Callable
from typing import TypeVar

from ascend_softsync import ir, syntax
from ascend_softsync.catalog import Catalog, is_library_header
from ascend_softsync.semantic import prefilter
from ascend_softsync.semantic.mutations import Mutation, mutations_in
from ascend_softsync.semantic.program import Program
from ascend_softsync.semantic.queries import Memo, memoised
from ascend_softsync.semantic.symbols import Symbols

# A file that is searched for more words than this gets an index, or the time would be quadratic.
_PLAIN_SEARCHES = 16

# Small results about a function stay behind when it goes. After this many, all is made anew.
_MOST_EXCHANGES = 1000

# What a result that holds offsets into a file depends on.
ANY_TEXT = ("text",)
# What a result depends on that holds while no name of a flush comes or goes.
ANY_FLUSH = ("flush",)

_Fact = TypeVar("_Fact")
_Reader = Callable[["Context", ir.Function], _Fact]


class Context:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.memo = Memo()
        self.symbols = Symbols(program, self.memo)
        self.catalog = Catalog(program.settings.api)
        self._exchanges = 0
        self._mutations: dict[ir.Function, dict[str, set[Mutation]]] = {}
        self._macros: dict[ir.Function, tuple[ir.Macro, ...]] = {}
        self._asking: set[tuple[ir.Function, int]] = set()  # ends recursion through callees
        self._facts: dict[ir.Function, dict[_Reader[object], object]] = {}
        self._searches: Counter[str] = Counter()
        self._holders: dict[str, dict[str, list[ir.Function]]] = {}  # by file and word

    def forget(self, change: ir.Change) -> bool:
        """Drops what an edit outdates. False if that cannot be told: the context is then spent."""
        self._exchanges += len(change.exchanged)
        if self._exchanges > _MOST_EXCHANGES or not self.symbols.forget(change):
            return False
        stale: list[object] = [ANY_TEXT, ("text", change.path)]
        stale += [*change.rewritten, *change.exchanged]
        stale += [("word", word) for word in change.words]
        stale += [ANY_FLUSH] if self.catalog.may_flush(" ".join(change.words).encode()) else []
        if change.rewritten or change.exchanged:
            del self._searches[change.path]
            self._holders.pop(change.path, None)
        for function in (*change.rewritten, *change.exchanged):
            self._macros.pop(function, None)
        maybe_stale = list(change.rewritten)
        for function in change.rewritten:
            if (old := self._mutations.pop(function, None)) is not None:
                new = self._mutations_of(function)
                stale += [("assigned", n) for n in old.keys() | new if old.get(n) != new.get(n)]
        for function in change.exchanged:
            stale += [("functions", change.path)]
            stale += [("assigned", name) for name in function.words]
            stale += [(function, read) for read in self._facts.pop(function, ())]
            self._mutations.pop(function, None)
        if names := {function.name for function in change.exchanged}:
            maybe_stale += [other for other in self._facts if not names.isdisjoint(other.words)]
        for function in maybe_stale:
            facts = self._facts.get(function, {})
            for read, fact in facts.items():
                facts[read] = read(self, function)
                stale += [(function, read)] if facts[read] != fact else []
        self.memo.forget(stale)
        return True

    def text(self, path: str) -> bytes:
        """For a result that any edit to the file may change."""
        self.memo.depend_on(("text", path))
        return self.program.text(path).data

    def outline(self, path: str) -> ir.Outline:
        """For a result that depends on which functions the file has."""
        self.memo.depend_on(("functions", path))
        return self.program.outline(path)

    def fact(self, function: ir.Function, read: _Reader[_Fact]) -> _Fact:
        """Something small about a function's text. Its users outlive edits that keep it."""
        self.memo.depend_on((function, read))
        facts = self._facts.setdefault(function, {})
        if read not in facts:
            facts[read] = read(self, function)
        return facts[read]  # type: ignore[return-value]

    def body(self, function: ir.Function) -> ir.Body:
        self.memo.depend_on(function)
        return self.lowered(function)

    def lowered(self, function: ir.Function) -> ir.Body:
        """The body, for a reader that learns of edits in another way."""
        syntax.use_macros(function, self.loop_macros(function))
        return function.body

    def loop_macros(self, function: ir.Function) -> tuple[ir.Macro, ...]:
        """The macros with a part of a loop that the function uses."""
        if function not in self._macros:
            visible = self.program.loop_macros(function.path)
            used = [m for m in visible if function.holds(m.name) and m.name != function.name]
            self._macros[function] = syntax.with_inner_macros(used, visible) if used else ()
        return self._macros[function]

    @memoised
    def missing_headers(self, function: ir.Function) -> list[str]:
        """The includes above a device function that were not found, but for a library's."""
        unread = self.program.unread_includes(function.path) if function.device else ()
        return [name for name, fault in unread if not fault and not is_library_header(name)]

    def may_loop(self, function: ir.Function) -> bool:
        """Whether the function has a loop that could be a wait, judged by its text."""
        return self.fact(function, _may_loop) and self.may_be_on_device(function)

    @memoised
    def methods_reached(self, method: ir.Function) -> list[ir.Function]:
        """The method, and those of its class that it may lead to."""
        reached, seen = [method], {method}
        for current in reached:
            new = [other for other in self.fact(current, _methods_named) if other not in seen]
            reached += new
            seen.update(new)
        return reached

    def mentions(self, function: ir.Function, word: str) -> bool:
        self.memo.depend_on(("word", word))
        return function.holds(word)

    def holding(self, path: str, word: str) -> list[ir.Function]:
        """The functions of the file that mention the word."""
        self.memo.depend_on(("word", word))
        functions = self.program.outline(path).functions
        self._searches[path] += 1
        if self._searches[path] <= _PLAIN_SEARCHES:
            return [function for function in functions if function.holds(word)]
        if path not in self._holders:
            index = self._holders[path] = {}
            for function in functions:
                for held in function.words:
                    index.setdefault(held, []).append(function)
        return self._holders[path].get(word, [])

    def may_assign(self, function: ir.Function, name: str) -> bool:
        """Whether the function's own code may modify the variable or a part of it."""
        self.memo.depend_on(("assigned", name))
        if not self.mentions(function, name):
            return False
        found = self._mutations_of(function).get(name, ())
        return any(not m.callee for m in found) or any(self.may_happen(function, m) for m in found)

    def may_assign_last(self, function: ir.Function, names: set[str]) -> bool:
        """Whether it may modify one of the names itself: `a.b = 0` modifies `b`, and not `a`."""
        found = {} if names.isdisjoint(function.words) else self._mutations_of(function)
        self.memo.depend_on(function)
        return any(
            mutation.path[-1] == name and self.may_happen(function, mutation)
            for name in names & found.keys()
            for mutation in found[name]
        )

    def may_happen(self, function: ir.Function, mutation: Mutation) -> bool:
        """False for an argument that no function of that name modifies."""
        name, position = mutation.callee, mutation.position
        if not name:
            return True
        cls = self.symbols.class_of(function)
        callees = self.symbols.method(cls, name) if cls else []
        if not callees and self.catalog.knows(name):
            api = self.catalog.find(name)
            return api is not None and (api.kind, position > 0) in (
                ("gather", True),
                ("bind", False),
            )
        callees = callees or self.symbols.functions(function.path, name)
        return any(self.may_assign_parameter(callee, position) for callee in callees)

    def may_assign_parameter(self, function: ir.Function, position: int) -> bool:
        """Whether a call may modify the variable that it is given at this position."""
        if position >= len(function.parameters) or (function, position) in self._asking:
            return False
        parameter = function.parameters[position]
        if function.origin != "macro" and (parameter.type.const or not parameter.type.reference):
            return False
        self._asking.add((function, position))
        try:
            return self.may_assign(function, parameter.name)
        finally:
            self._asking.remove((function, position))

    @memoised
    def assigners(self, cls: ir.Class, name: str) -> list[ir.Function]:
        """The methods of the class and its bases that may modify the member."""
        self.memo.depend_on(("assigned", name))
        return [f for f in self.symbols.family(cls, watched=False) if self.may_assign(f, name)]

    def _mutations_of(self, function: ir.Function) -> dict[str, set[Mutation]]:
        if function not in self._mutations:
            self._mutations[function] = mutations_in(function, self.lowered(function))
        return self._mutations[function]

    @memoised
    def may_be_on_device(self, function: ir.Function) -> bool:
        """Without `__aicore__` or the like it is the host's, unless it handles GM."""
        if function.device or function.kernel or function.origin != "code":
            return True
        if self.fact(function, _names_memory):
            return True
        if prefilter.names_host_container(syntax.head_of(function)):
            return False
        if prefilter.is_device_code(self.program.text(function.path).data):
            return False
        # A header that names nothing of Ascend C leaves its types to its includer.
        if function.template:
            return True
        symbols, cls = self.symbols, self.symbols.class_of(function)
        ctypes = [symbols.ctype(p.type, function.path, cls) for p in function.parameters]
        holders = filter(None, (cls, *(ctype.cls or ctype.element.cls for ctype in ctypes)))
        for holder in (base for one in holders for base in symbols.lineage(one)):
            fields = filter(None, (symbols.field(holder, n) for n in symbols.field_names(holder)))
            ctypes += [symbols.ctype(field.type, owner.path, owner) for owner, field in fields]
        return any(ctype.space == "gm" for ctype in ctypes)


def _names_memory(_: Context, function: ir.Function) -> bool:
    return prefilter.names_memory(function.source)


def _may_loop(context: Context, function: ir.Function) -> bool:
    return prefilter.may_loop(function.source, context.loop_macros(function))


def _methods_named(context: Context, method: ir.Function) -> list[ir.Function]:
    cls = context.symbols.class_of(method)
    return context.symbols.methods_among(cls, method.words) if cls else []
