"""One project as the analysis sees it: the answers that `semantic.program.Program` asks for."""

import os
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import filterfalse, tee

from ascend_softsync import limits
from ascend_softsync.ir import Change, Macro, Outline
from ascend_softsync.messages import Message, message
from ascend_softsync.project.configuration import Configuration
from ascend_softsync.project.graphs import reachable
from ascend_softsync.project.identity import by_distance, within
from ascend_softsync.project.index import Index
from ascend_softsync.project.lookup import FileSet, Lookup
from ascend_softsync.project.store import NO_CHANGE, Store
from ascend_softsync.semantic import prefilter
from ascend_softsync.settings import Settings
from ascend_softsync.source.text import SourceText
from ascend_softsync.sync.api import Analysis

# After a keystroke, this many of the nearest files that may wait are analysed again; after a save,
# all of them.
_NEAREST = 12


class Project:
    def __init__(
        self, index: Index, configuration: Configuration, store: Store, *, wait_for_index: bool
    ) -> None:
        self.index = index
        self.configuration = configuration
        self._store = store
        self._wait_for_index = wait_for_index
        self._analysis: Analysis | None = None
        # Whether each file has a wait. It is kept when parses are dropped, as it is slow to find.
        self.waiting: dict[str, bool] = {}
        self._left_out: Collection[str] = ()  # see `without_seeds`
        self._consulted: set[str] | None = None
        # These depend on the include graph alone.
        self._rings_of: dict[str, Iterator[FileSet]] = {}
        self._closures: dict[str, Sequence[str]] = {}
        self._resolved: dict[str, dict[str, str | None]] = {}  # each file's includes
        self._below: dict[tuple[str, ...], Sequence[str]] = {}  # the closure of some headers
        self._relatives: dict[str, FileSet] = {}
        self._seeds: dict[str, Sequence[str]] = {}
        self._macros: dict[str, Sequence[Macro]] = {}
        self._may_wait: dict[str, bool] = {}  # of files whose own text does not say so
        # These depend on texts too. They are keyed by name first, which is how edits drop them.
        self._definers: dict[str, dict[str, Sequence[str]]] = {}
        self._users: dict[str, dict[str, Sequence[str]]] = {}
        self._lookup = Lookup(store.text)
        self._read: set[str] = set()  # the files whose text something derived may depend on
        index.observers.append(self._forget_graph)

    @property
    def settings(self) -> Settings:
        return self.configuration.settings

    @property
    def analysis(self) -> Analysis:
        if self._analysis is None:
            self._analysis = Analysis(self)
        return self._analysis

    def text(self, path: str) -> SourceText:
        self._read.add(path)
        return self._store.text(path)

    def outline(self, path: str) -> Outline:
        self._read.add(path)
        return self._store.outline(path)

    def closure(self, path: str) -> Sequence[str]:
        if path not in self._closures:
            # Thousands of files may include the same few headers.
            if (headers := self.index.included(path)) not in self._below:
                self._below[headers] = reachable(headers, self.index.included)
            below = self._below[headers]
            in_cycle = path in below
            self._closures[path] = (
                reachable([path], self.index.included) if in_cycle else [path, *below]
            )
        return self._closures[path]

    def definers(self, path: str, name: str) -> Sequence[str]:
        answers = self._definers.setdefault(name, {})
        if path not in answers:
            answers[path] = self._find_definers(path, name)
        return answers[path]

    def users(self, path: str, name: str) -> Sequence[str]:
        answers = self._users.setdefault(name, {})
        if path not in answers:
            answers[path] = self._lookup.users(self._related(path), name)
        return answers[path]

    def seeds(self, path: str) -> Sequence[str]:
        if self._consulted is not None:
            self._consulted.add(path)
        possible = filterfalse(self._left_out.__contains__, self.possible_seeds(path))
        return list(filter(self.has_waits, possible))

    def has_waits(self, path: str) -> bool:
        # An open file is analysed in full on each keystroke, so a first look would be wasted.
        if path in self._store.buffers:
            return True
        if path not in self.waiting:
            self.waiting[path] = self.analysis.has_waits(path)
        return self.waiting[path]

    @contextmanager
    def without_seeds(self, seeds: Collection[str]) -> Iterator[set[str]]:
        """Answers as if these files had no wait. Collects the files that `seeds` is asked about,
        since the answers are right only if none of those waits leads to one of them.
        """
        self._left_out, self._consulted = seeds, set()
        try:
            yield self._consulted
        finally:
            self._left_out, self._consulted = (), None

    def with_callers(self, holders: Sequence[str], checked: Container[str]) -> list[str]:
        """A sync in a file that is not checked shows at its calls, so its includers count too."""
        helpers = [path for path in holders if path not in checked]
        return [*holders, *sorted(self.index.above(helpers))]

    def possible_seeds(self, path: str) -> Sequence[str]:
        """The relatives that may wait, judged by their text."""
        if path not in self._seeds:
            self._seeds[path] = self.seeds_among(self.relatives(path))
        return self._seeds[path]

    def editable(self, path: str) -> bool:
        index = self.index
        return (
            path in index.unlisted
            or path == self.settings.macro_header
            or (
                index.root is not None
                and within(path, index.root)
                and not self.configuration.excludes(path)
                and not index.excludes(path)
                and not index.discovery.ignored(path)
            )
        )

    def unread_includes(self, path: str) -> Sequence[tuple[str, Message | None]]:
        """The file's includes, as written, that lead to a header which cannot be read and is not
        excluded, each with the reason; and those that were not found, with None.
        """
        index = self.index
        found: list[tuple[str, Message | None]] = []
        if path not in self._resolved:
            targets = index.facts(path).includes
            self._resolved[path] = {one: index.includes.resolve(path, one) for one in targets}
        for target, included in self._resolved[path].items():
            if included is None:
                found.append((target, None))
                continue
            for header in self.closure(included):
                if (fault := index.unreadable.get(header)) and not index.excludes(header):
                    name = os.path.basename(header)
                    found.append(
                        (target, message("files.header_unread", header=name, reason=fault))
                    )
        return found

    def include_spelling(self, path: str, header: str) -> str:
        return self.index.includes.spelling(path, header)

    def relatives(self, path: str) -> Sequence[str]:
        """Nearest first, starting with `path`."""
        return self._related(path).paths

    def neighbours(self, path: str) -> Sequence[str]:
        index = self.index
        return sorted(f for f in index.above(self.relatives(path)) if not index.includers([f]))

    def relatives_of_all(self, paths: Sequence[str]) -> list[str]:
        """The union of their relatives, in time that is linear in the project."""
        self.require_index()
        units = [*paths, *filter(self.index.is_member, self.index.above(paths))]
        return reachable(sorted(units), self.index.included)

    def seeds_among(self, paths: Iterable[str]) -> list[str]:
        return list(filter(self._may_hold_a_wait, paths))

    def learn_seeds(self, paths: Iterable[str], seeds: Container[str]) -> None:
        """Takes over what `seeds_among` answered in another process."""
        self._may_wait.update((p, p in seeds) for p in paths if not self.index.facts(p).may_wait)

    def loop_macros(self, path: str) -> Sequence[Macro]:
        if path not in self._macros:
            closure, known = self.closure(path), self.index.known
            self._macros[path] = [macro for file in closure for macro in known[file].macros]
        return self._macros[path]

    def _may_hold_a_wait(self, path: str) -> bool:
        """A loop may lie in another file's macro, and only an includer may name Ascend C."""
        index, facts = self.index, self.index.facts(path)
        if facts.may_wait:
            return True
        if path not in self._may_wait:
            if facts.device:
                macros = self.loop_macros(path)
                data = self._store.text(path).data if macros else b""
                counts = any(macro.name.encode() in data for macro in macros)
            else:
                counts = any(index.facts(user).device for user in index.above([path]))
            if not counts and not index.complete:
                return False
            self._may_wait[path] = counts and prefilter.may_wait(
                self._store.text(path).data, self.loop_macros(path)
            )
        return self._may_wait[path]

    def may_matter(self, path: str) -> bool:
        """Whether the file's own text calls for a check: for a finding, or to say it is skipped."""
        facts = self.index.facts(path)
        return facts.may_matter or facts.fault is not None or self._may_hold_a_wait(path)

    def can_have_findings(self, path: str) -> bool:
        """False only where that is certain. Parses nothing."""
        if self.may_matter(path):
            return True
        # In an editor that has met no wait, even the includes are left unresolved.
        return bool((self._wait_for_index or self.index.waiting) and self.possible_seeds(path))

    def require_index(self) -> None:
        if self._wait_for_index:
            self.finish_index()

    def finish_index(self) -> None:
        for _ in self.index_steps():
            pass

    def index_steps(self) -> Iterator[tuple[int, int]]:
        if not self.index.complete:
            yield from self.index.steps()
            # Where answers wait for the index, none so far has depended on it.
            if not self._wait_for_index:
                self.index.graph_changed()

    def forget_text(self, path: str, change: Change | None) -> None:
        """Drops as little as the new text of a file allows."""
        if change is not NO_CHANGE:
            self._lookup.forget_file(path)
            self._invalidate_waits(path)
            if path in self._may_wait and self._may_wait.pop(path) != self._may_hold_a_wait(path):
                self.index.graph_changed()
        if change is NO_CHANGE or not (path in self._read or self._lookup.was_consulted(path)):
            return
        if change is None:
            self._forget_texts()
        else:
            self._lookup.forget_names(words := change.words | change.names)
            for answers in (self._users, self._definers):
                for word in words:
                    answers.pop(word, None)
            if self._analysis is not None and not self._analysis.forget(change):
                self._forget_texts()

    def _invalidate_waits(self, path: str) -> None:
        self.waiting.pop(path, None)
        if self.waiting:
            seeds = self.possible_seeds(path)
            for seed in seeds[:_NEAREST] if path in self._store.buffers else seeds:
                self.waiting.pop(seed, None)

    def _forget_graph(self) -> None:
        self.waiting, self._macros, self._may_wait = {}, {}, {}
        self.forget_parses()

    def forget_parses(self) -> None:
        self._closures, self._rings_of, self._relatives, self._seeds = {}, {}, {}, {}
        self._below, self._resolved = {}, {}
        self._forget_texts()

    def _forget_texts(self) -> None:
        self._analysis = None
        self._definers, self._users = {}, {}
        self._lookup.forget_answers()
        self._read = set()

    def _related(self, path: str) -> FileSet:
        if path not in self._relatives:
            rings = list(self._rings(path))
            files = [path, *(file for ring in rings for file in ring.paths)]
            mask = sum(ring.mask for ring in (self._lookup.file_set([path]), *rings))
            self._relatives[path] = FileSet(files, mask)
        return self._relatives[path]

    def _rings(self, path: str) -> Iterator[FileSet]:
        """The other relatives by nearness: the file's headers; then what its includers add; then
        what theirs add, and so on. Each ring is found once, and only when it is asked for.
        """
        self._rings_of[path], rings = tee(
            self._rings_of.get(path) or map(self._lookup.file_set, self._find_rings(path))
        )
        return rings

    def _find_rings(self, path: str) -> Iterator[Sequence[str]]:
        yield self.closure(path)[1:]
        self.require_index()
        index = self.index
        seen, climbed, level = set(self.closure(path)), {path}, {path}
        while level := index.includers(level) - climbed:
            climbed |= level
            units = filter(index.is_member, level - seen)
            ring = reachable(by_distance(path, units), index.included, avoiding=seen)
            seen.update(ring)
            yield ring

    def _find_definers(self, path: str, name: str) -> Sequence[str]:
        """Takes the nearest ring in which a parsed file really defines the name. The text search
        alone could stop at a use that looks like a definition, and miss the real one further out.
        """
        misses = 0
        for number, ring in enumerate(self._rings(path)):
            found = self._lookup.possible_definers(ring, name)
            if number == 0:  # the file itself is parsed already, so its text is not searched
                found.insert(0, path)
            for position, file in enumerate(found):
                if self.outline(file).names.defines(name):
                    return found[position:]
                if (misses := misses + (number > 0)) > limits.INCLUDERS_PARSED_IN_VAIN:
                    return ()
        return ()
