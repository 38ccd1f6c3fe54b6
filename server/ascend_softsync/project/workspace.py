"""What the editor and the command line both use: buffers and disk events in, findings out."""

import gc
import os
import sys
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from ascend_softsync import rules
from ascend_softsync.diagnostics.model import Findings, Fix, Skipped
from ascend_softsync.fixes.recipes import manual
from ascend_softsync.ir import Change
from ascend_softsync.messages import UserError
from ascend_softsync.project import accepting, compile_commands, configuration, fixing
from ascend_softsync.project.configuration import Overrides
from ascend_softsync.project.identity import is_source, is_uri, within
from ascend_softsync.project.index import Index
from ascend_softsync.project.program import Project
from ascend_softsync.project.projects import Projects
from ascend_softsync.project.selection import select
from ascend_softsync.project.store import Store
from ascend_softsync.source.text import SourceText
from ascend_softsync.sync.api import Analysis
from ascend_softsync.sync.overview import Overview

# The analysis recurses along nested statements and calls, within limits of its own.
_RECURSION_LIMIT = 20_000

# Bytes of source whose parses are kept, beyond what the open files need. A byte costs about 40.
_PARSE_BUDGET = 3 << 20


class Workspace:
    """Paths are identities, as `project.identity` defines them. Not safe for threads.

    With `wait_for_index=False` nothing reads a whole project but `index_steps`, `fix_all` and
    `matter_steps`. Until `indexed` holds, findings then miss what only an includer shows.
    """

    def __init__(
        self,
        folders: Sequence[str] = (),
        overrides: Overrides | None = None,
        *,
        wait_for_index: bool = True,
        parse_budget: int = _PARSE_BUDGET,
    ) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        self._overrides = overrides or Overrides()
        self._wait_for_index = wait_for_index
        self._parse_budget = parse_budget
        self._parsed_for_open: Counter[str] = Counter()  # the bytes parsed for each open file
        self._most_for_closed = 0  # the most that one closed file has had parsed
        self._worked_on, self._parsed_before = "", 0
        self._store = Store()
        self._admitted: set[str] = set()
        self.set_folders(folders)

    def set_folders(self, folders: Sequence[str]) -> None:
        self.projects = Projects(
            folders, self._overrides, self._store, wait_for_index=self._wait_for_index
        )
        self._update_unlisted()

    def open(self, path: str, data: bytes) -> None:
        """`data` is UTF-8 without a BOM."""
        self.change(path, data)

    def change(self, path: str, data: bytes) -> None:
        opening = path not in self._store.buffers
        self._propagate({path: self._store.edit(path, data)}, created_or_deleted=opening)
        # `--fix` opens every file that it edits, and must not go over all the others each time.
        if opening and not self._is_listed(path):
            self._update_unlisted()

    def close(self, path: str) -> None:
        del self._parsed_for_open[path]
        self._propagate({path: self._store.reload(path)}, created_or_deleted=True)
        if not self._is_listed(path):
            self._update_unlisted()

    def disk_changed(self, paths: Iterable[str]) -> None:
        """After files or folders were created, changed or deleted."""
        changed = [path for path in set(paths) if path not in self._store.buffers]
        for path in changed:
            self.projects.forget_baseline(path)
        stale = set(changed)
        # An editor reports a folder that was moved or deleted, and not the files in it.
        folders = {path for path in changed if not is_source(path) and not os.path.isfile(path)}
        if folders:
            known = self._store.cached().union(*(p.index.known for p in self.projects))
            prefixes = tuple(folder + os.sep for folder in folders)
            stale.update(path for path in known if path.startswith(prefixes))
            stale.difference_update(self._store.buffers)
        changes = {path: self._store.reload(path) for path in stale}
        if any(map(self._changes_projects, changed)):
            self.set_folders(self.projects.folders)
        for index in self.projects.indexes:
            if any(_changes_listing(index, path, path in folders) for path in changed):
                index.list_again()
        self._propagate(changes, created_or_deleted=True)
        self._update_unlisted()

    @property
    def indexed(self) -> bool:
        """Whether `index_steps` has nothing to do. Any event can make this false again."""
        return all(project.index.complete for project in self.projects.of_workspace())

    def index_steps(self) -> Iterator[tuple[int, int]]:
        """Yields (done, total). It may be dropped at any step; a later call goes on from there."""
        base = 0
        while project := next(
            (p for p in self.projects.of_workspace() if not p.index.complete), None
        ):
            projects, total = self.projects, 0
            for done, total in project.index_steps():
                yield base + done, base + total
                if self.projects is not projects:
                    break
            base += total

    def text(self, path: str) -> SourceText:
        return self._store.text(path)

    def analysis(self, path: str) -> Analysis:
        """Good until the next call of any other method but `text`."""
        return self._enter(path).analysis

    def admit(self, paths: Iterable[str]) -> None:
        """Treats files as part of their projects even if they are ignored or excluded."""
        self._admitted.update(paths)
        self._update_unlisted()

    def check(self, path: str, *, fixes: bool = False, checked: Container[str] = ()) -> Findings:
        """What the baseline does not accept. Raises UserError for a bad configuration or baseline.

        `checked` holds the files of the run, whose syncs are not repeated at this file's calls.
        """
        findings = self.all_findings(path, fixes=fixes, checked=checked)
        return accepting.without_accepted(self.projects, path, findings)

    def all_findings(self, path: str, *, fixes: bool, checked: Container[str]) -> Findings:
        project = self._enter(path)
        if not (self._is_checked(project, path) and project.can_have_findings(path)):
            return Findings()
        if fault := project.index.facts(path).fault or self._store.refusal(path):
            return Findings(skipped=(Skipped(path, fault),))
        return rules.check_file(project.analysis, path, fixes=fixes, checked=checked)

    def overviews(self, path: str) -> list[Overview]:
        project = self._enter(path)
        if self._is_checked(project, path) and project.can_have_findings(path):
            return project.analysis.overviews(path)
        return []

    def manual_fixes(self, path: str, offset: int) -> list[Fix]:
        project = self._enter(path)
        if self._is_checked(project, path) and project.index.facts(path).device:
            return manual.report_here(project.analysis, path, offset)
        return []

    def holders(self, seed: str, project: Project) -> list[str]:
        """The files that hold a side of a protocol that waits in `seed`, as `project` sees it."""
        self._evict_parses(seed)
        return project.analysis.touched(seed) if project.has_waits(seed) else []

    def matter_steps(self, checked: Container[str] | None = None) -> Iterator[str | None]:
        """The files of the folders, and the open ones, that can have a finding or a protocol;
        and a None wherever a caller that must stay responsive can pause.

        It analyses as it goes. A file is checked fastest just after it was yielded. With `checked`,
        the callers of sync helpers in other files are among them.
        """
        by_project: dict[Project, list[str]] = {}
        selection = select(self.projects, list(filter(os.path.isdir, self.projects.folders)))
        for count, path in enumerate(sorted({*selection.files, *self._store.buffers})):
            if self._is_checked(project := self.projects.of_file(path), path):
                by_project.setdefault(project, []).append(path)
            if count % 256 == 0:
                yield None
        for project, wanted in by_project.items():
            yield from (None for _ in project.index_steps())
            own = set(filter(project.may_matter, wanted))
            seeds = set(project.seeds_among(project.relatives_of_all(wanted)))
            undecided = set(wanted) - own
            for path in sorted(own | seeds):
                yield path if path in own else None
                holders = self.holders(path, project) if path in seeds else []
                for other in holders if checked is None else project.with_callers(holders, checked):
                    if other in undecided:
                        undecided.remove(other)
                        yield other

    def fix_all(self, paths: Iterable[str], *, unsafe: bool) -> dict[str, SourceText]:
        """The new texts once every fix of these files' findings is applied. Changes nothing."""
        wanted = dict.fromkeys(paths)
        for path in wanted:
            self.projects.of_file(path).finish_index()
        buffers = dict(self._store.buffers)

        def check(some: Sequence[str] | None) -> dict[str, Findings]:
            chosen = wanted if some is None else [path for path in wanted if path in some]
            return {path: self.check(path, fixes=True, checked=wanted) for path in chosen}

        try:
            return fixing.fix_to_fixed_point(self, check, unsafe=unsafe).texts
        finally:
            for path in list(self._store.buffers):
                self.change(path, buffers[path].data) if path in buffers else self.close(path)

    def _enter(self, path: str) -> Project:
        self._evict_parses(path)
        return self.projects.of_file(path)

    @staticmethod
    def _is_checked(project: Project, path: str) -> bool:
        return path in project.index.unlisted or project.configuration.selects(path)

    def _evict_parses(self, path: str) -> None:
        """Drops all parses of closed files if they exceed the budget, before work on `path`.

        The headers of open files do not count, or each keystroke could parse them again. The
        budget grows if one closed file alone needs more, since its neighbours need the same parses.
        """
        parsed = self._store.parsed_bytes
        need = max(parsed - self._parsed_before, 0)
        if (previous := self._worked_on) in self._store.buffers:
            self._parsed_for_open[previous] += need
        else:
            self._most_for_closed = max(self._most_for_closed, need)
        if (
            parsed
            > max(self._parse_budget, self._most_for_closed * 5 // 4)
            + self._parsed_for_open.total()
        ):
            self._store.drop_parses()
            self._parsed_for_open.clear()
            self._most_for_closed = 0
            for project in self.projects:
                project.forget_parses()
            gc.collect()  # Flows are full of cycles, and would lie beside the new ones for long.
        self._worked_on, self._parsed_before = path, self._store.parsed_bytes

    def _propagate(self, changes: Mapping[str, Change | None], *, created_or_deleted: bool) -> None:
        for index in self.projects.indexes:
            if created_or_deleted:
                index.created_or_deleted(changes)
            for path in changes:
                index.refresh(path)
        for project in self.projects:
            for path, change in changes.items():
                project.forget_text(path, change)

    def _is_listed(self, path: str) -> bool:
        """Whether the file is a member of its project, open or not."""
        with suppress(UserError):
            return self.projects.of_file(path).index.selects(path)
        return False

    def _update_unlisted(self) -> None:
        """An open file is a member of its project even if git ignores it, unless excluded."""
        unlisted: dict[Index, list[str]] = {index: [] for index in self.projects.indexes}
        for path in {*self._store.buffers, *self._admitted}:
            with suppress(UserError):
                project = self.projects.of_file(path)
                if path in self._admitted or is_uri(path) or project.configuration.selects(path):
                    unlisted.setdefault(project.index, []).append(path)
        for index, paths in unlisted.items():
            index.set_unlisted(paths)

    def _changes_projects(self, path: str) -> bool:
        folder, name = os.path.split(path)
        if name == ".git":
            return self.projects.root_moved(folder)
        return name == compile_commands.NAME or bool(configuration.is_settings_name(name))


def _changes_listing(index: Index, path: str, folder: bool) -> bool:
    if index.root is None or not within(path, index.root):
        return os.path.basename(path) == ".gitignore"
    if index.discovery.ignored(path, folder=folder):
        return False
    if folder:
        return os.path.isdir(path) or index.lists_below(path)
    return os.path.basename(path) == ".gitignore" or index.is_link(path)
