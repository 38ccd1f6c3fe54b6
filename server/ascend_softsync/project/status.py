"""Says of each kernel entry point whether racecheck can be trusted on it, and if not, what to do.

No baseline applies: a finding that was accepted still misleads the sanitizer.
"""

import os
import re
import shlex
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from ascend_softsync import ir, rules
from ascend_softsync.diagnostics.model import Diagnostic, Findings
from ascend_softsync.messages import Message, message
from ascend_softsync.project.batch import Batch
from ascend_softsync.project.program import Project
from ascend_softsync.project.reachability import Definitions
from ascend_softsync.project.selection import select
from ascend_softsync.project.workspace import Workspace
from ascend_softsync.source.location import Span

StepKind = Literal["fix", "repair", "review", "inspect", "instrument", "racecheck"]

_COMMANDS: dict[StepKind, str] = {  # in the order in which to take them
    "repair": "ascend-softsync check",
    "inspect": "ascend-softsync check",
    "fix": "ascend-softsync check --fix",
    "review": "ascend-softsync check --fix --unsafe-fixes",
    "instrument": "ascend-softsync instrument -o ../traced",
    "racecheck": "mssanitizer --tool=racecheck --check-cross-npu-races=yes --check-dcci=yes APP",
}
_UNREPORTED = ("unreported-wait", "unreported-set")
_KERNEL_QUALIFIERS = (b"__global__", b"GLOBAL", b"_KERNEL")
# Which classes such a kernel runs is said by the host code that launches it.
_GENERIC_KERNEL = re.compile(
    rb"template\s*<[^;{}]{0,400}?\b(?:class|typename)\b[^;{}]{0,800}?(?:%s)"
    % b"|".join(_KERNEL_QUALIFIERS)
)


@dataclass(frozen=True, slots=True)
class Blocker:
    span: Span
    rule: str | None  # None for a file that was skipped
    message: Message
    remedy: StepKind


@dataclass(frozen=True, slots=True)
class Step:
    kind: StepKind
    paths: tuple[str, ...] = ()
    options: tuple[str, ...] = ()

    @property
    def message(self) -> Message:
        return message(f"status.step-{self.kind}")

    def command(self, name: Callable[[str], str] = str) -> str:
        """For a shell. `name` spells a path as seen from where the command is run."""
        words = (*_COMMANDS[self.kind].split(), *self.options, *map(name, self.paths))
        return shlex.join(words)


@dataclass(frozen=True, slots=True)
class KernelStatus:
    name: str
    span: Span
    blockers: tuple[Blocker, ...]
    steps: tuple[Step, ...]  # the next one first; never empty

    @property
    def ready(self) -> bool:
        return not self.blockers


def of_batch(batch: Batch) -> tuple[list[KernelStatus], list[Blocker]]:
    """The kernels in the batch's files, and what in those files no kernel among them reaches."""
    workspace, own = batch.workspace, set(batch.files)
    holders = [path for path in batch.files if _may_hold_kernel(workspace, path)]
    batch.extend(_checked_with(workspace, holders))
    findings = batch.check(fixes=True)
    assessment = _Assessment(workspace, findings)
    by_file = batch.each(assessment.kernels_in, holders)
    kernels = [kernel for path in sorted(by_file) for kernel in by_file[path]]
    reached = {blocker for kernel in kernels for blocker in kernel.blockers}
    # A folder that could not be read is not among the files.
    rest = (path for path in findings if path in own or os.path.isdir(path))
    return kernels, [
        one for path in rest for one in assessment.blockers[path] if one not in reached
    ]


def steps(workspace: Workspace) -> Iterator[KernelStatus | None]:
    """The kernels of the workspace's folders, and a None wherever a caller can pause.

    Start again after an edit. Raises UserError for a bad configuration.
    """
    folders = list(filter(os.path.isdir, workspace.projects.folders))
    files = select(workspace.projects, folders).files
    checked = frozenset(files)
    findings: dict[str, Findings] = {}
    for path in workspace.matter_steps(checked=checked):
        if path:
            findings[path] = workspace.all_findings(path, fixes=True, checked=checked)
        yield None
    assessment = _Assessment(workspace, findings)
    for path in files:
        yield None
        if _may_hold_kernel(workspace, path):
            yield from assessment.parse(path)
            yield from assessment.kernels_in(path)


class _Assessment:
    def __init__(self, workspace: Workspace, findings: Mapping[str, Findings]) -> None:
        self._workspace = workspace
        self._definitions = Definitions()
        self.blockers = {path: list(_blockers(found)) for path, found in findings.items()}

    def parse(self, path: str) -> Iterator[None]:
        """Parses the files that are built with `path`, one at each step, if any has a blocker."""
        project = self._workspace.projects.of_file(path)
        files = _built_with(project, path)
        if any(map(self.blockers.get, files)):
            for file in files:
                if file not in self._definitions:
                    self._definitions.add(project.outline(file))
                    yield None

    def kernels_in(self, path: str) -> list[KernelStatus]:
        project = self._workspace.projects.of_file(path)
        kernels = [function for function in project.outline(path).functions if function.kernel]
        for _ in self.parse(path) if kernels else ():
            pass
        files = dict.fromkeys(_built_with(project, path))
        return [self._status(project, kernel, files) for kernel in kernels]

    def _status(
        self, project: Project, kernel: ir.Function, files: Collection[str]
    ) -> KernelStatus:
        blockers = [blocker for file in files for blocker in self.blockers.get(file, ())]
        if blockers:
            names = kernel.words.union(*(one.words for one in _launchers(project, kernel)))
            reached = {
                (f.path, f.start) for f in (kernel, *self._definitions.reachable(names, files))
            }
            blockers = [one for one in blockers if _is_reached(project, one.span, reached)]
        blockers.sort(key=lambda blocker: blocker.span)
        named = re.search(rb"\b%s\s*\(" % re.escape(kernel.name.encode()), kernel.source)
        start = kernel.start + (named.start() if named else 0)
        span = Span(kernel.path, start, start + (len(kernel.name.encode()) if named else 0))
        return KernelStatus(kernel.name, span, tuple(blockers), _steps(project, kernel, blockers))


def _may_hold_kernel(workspace: Workspace, path: str) -> bool:
    data = workspace.text(path).data
    if not any(word in data for word in _KERNEL_QUALIFIERS):
        return False
    return workspace.projects.of_file(path).index.facts(path).device


def _built_with(project: Project, path: str) -> list[str]:
    """The file, its headers, and the `x.cpp` that may implement each `x.h` among them.

    For a kernel with type parameters, the files that include it count too, with their headers.
    """

    def stem(file: str) -> str:
        return os.path.basename(file).partition(".")[0]

    project.require_index()
    generic = _GENERIC_KERNEL.search(project.text(path).data)
    closure = project.relatives(path) if generic else project.closure(path)
    sources = [
        source
        for header in closure[1:]
        for source in sorted(project.index.includers([header]))
        if stem(source) == stem(header) and not project.index.includers([source])
    ]
    return list(dict.fromkeys((*closure, *sources)))


def _launchers(project: Project, kernel: ir.Function) -> Iterator[ir.Function]:
    """The host functions that may choose the kernel's template arguments."""
    if kernel.template and _GENERIC_KERNEL.search(project.text(kernel.path).data):
        for path in project.index.above([kernel.path]):
            for function in project.outline(path).functions:
                if function.origin == "code" and not (function.kernel or function.device):
                    yield function


def _checked_with(workspace: Workspace, paths: Iterable[str]) -> set[str]:
    """Those of the files that are built with `paths` which the settings have checked."""
    projects = {path: workspace.projects.of_file(path) for path in paths}
    return {
        file
        for path, project in projects.items()
        for file in _built_with(project, path)
        if project.index.is_member(file)
    }


def _blockers(findings: Findings) -> Iterator[Blocker]:
    for one in findings.diagnostics:
        # A sync with fuse scopes alone is a hint, and racecheck still does not know of it.
        if {one.severity, rules.default_severity(one.rule)} & {"error", "warning"}:
            yield Blocker(one.span, one.rule, one.message, _remedy(one))
    for skipped in findings.skipped:
        yield Blocker(skipped.span or Span(skipped.path, 0, 0), None, skipped.reason, "inspect")


def _remedy(diagnostic: Diagnostic) -> StepKind:
    match diagnostic.fixes[0].safety if diagnostic.fixes else None:
        case "safe":
            return "fix"
        case "review":
            return "review"
    if rules.default_severity(diagnostic.rule) == "error":
        return "repair"
    return "instrument" if diagnostic.rule in _UNREPORTED else "inspect"


def _is_reached(project: Project, span: Span, reached: Collection[tuple[str, int]]) -> bool:
    """What lies outside all functions concerns every kernel that is built with the file."""
    functions = project.outline(span.path).functions
    holders = [f for f in functions if f.start <= span.start < f.end] if span.end else []
    return not holders or any((f.path, f.start) in reached for f in holders)


def _steps(project: Project, kernel: ir.Function, blockers: Sequence[Blocker]) -> tuple[Step, ...]:
    baseline = project.configuration.baseline
    options = ("--no-baseline",) if baseline and os.path.exists(baseline) else ()
    # An error must be mended before a fix for its sync can be offered.
    broken = any(blocker.remedy == "repair" for blocker in blockers)
    found = []
    for kind in _COMMANDS:
        paths = sorted({blocker.span.path for blocker in blockers if blocker.remedy == kind})
        if kind == "instrument" and broken:
            continue
        if paths and kind == "instrument":
            # Every wait that the kernel runs must be traced, in whichever header it lies.
            files = {kernel.path, *(blocker.span.path for blocker in blockers)}
            found.append(Step(kind, tuple(sorted(files))))
        elif paths:
            found.append(Step(kind, tuple(paths), options))
    return tuple(found) or (Step("racecheck"),)
