"""How many fuse scopes are open at each step of a flow."""

from collections import defaultdict

from ascend_softsync import ir
from ascend_softsync.analysis.context import Context
from ascend_softsync.analysis.evaluation import flow_of
from ascend_softsync.analysis.flow import Branch, Cases, Event, Invoke, Jump, Loop, Step
from ascend_softsync.analysis.memo import memoised

Open = tuple[Event, ...]  # the starts of the open scopes, outermost first
Paths = frozenset[Open]
_DEEPEST = 8


class Fusing:
    def __init__(self, steps: list[Step]) -> None:
        self.before: dict[Step, Paths] = {}  # empty for a step that nothing reaches
        self.leaving: list[tuple[Jump | None, Paths]] = []  # the function, by a jump or at its end
        self.rounds: dict[Loop, Paths] = {}  # at the end of a round
        jumps: defaultdict[str, list[tuple[Jump, Paths]]] = defaultdict(list)
        end = self._run(steps, frozenset({()}), jumps)
        self.leaving += [*jumps["return"], (None, end)]

    def inside(self, step: Step) -> bool:
        """Whether a scope is open on every path to the step."""
        paths = self.before.get(step)
        return bool(paths and all(paths))

    def _run(
        self, steps: list[Step], paths: Paths, jumps: defaultdict[str, list[tuple[Jump, Paths]]]
    ) -> Paths:
        def caught(body: list[Step], entry: Paths, *keywords: str) -> Paths:
            outer = {keyword: jumps.pop(keyword, []) for keyword in keywords}
            end = self._run(body, entry, jumps)
            end = end.union(*(taken for keyword in keywords for _, taken in jumps[keyword]))
            jumps.update(outer)
            return end

        for step in steps:
            self.before[step] = self.before.get(step, frozenset()) | paths
            match step:
                case Event() if step.api.kind == "scope-start":
                    paths = frozenset((*path, step)[:_DEEPEST] for path in paths)
                case Event() if step.api.kind == "scope-end":
                    paths = frozenset(path[:-1] for path in paths)
                case Branch():
                    paths = self._run(step.then, paths, jumps) | self._run(
                        step.otherwise, paths, jumps
                    )
                case Loop():
                    outer, jumps["break"] = jumps["break"], []
                    again = self._run(step.tail, caught(step.body, paths, "continue"), jumps)
                    endless = step.test is None or bool(step.test.sum.constant)
                    ends = [taken for _, taken in jumps["break"]]
                    jumps["break"] = outer
                    paths = frozenset().union(
                        *ends, *(() if endless else (again, paths if step.entry else again))
                    )
                    self.rounds[step] = again
                case Cases():
                    paths = caught(step.body, paths, "break")
                case Invoke(body=list(body)):
                    paths = caught(body, paths, "return", "goto")
                case Jump():
                    jumps[step.keyword].append((step, paths))
                    paths = frozenset()
        return paths


@memoised
def fusing_of(context: Context, function: ir.Function) -> Fusing:
    return Fusing(flow_of(context, function).steps)
