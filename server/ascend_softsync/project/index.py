"""A project's files, the facts of each, and the include graph in both directions."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from ascend_softsync.messages import Message
from ascend_softsync.project.configuration import Configurations
from ascend_softsync.project.discovery import Discovery, Listing
from ascend_softsync.project.files import Stamp
from ascend_softsync.project.graphs import breadth_first, reachable
from ascend_softsync.project.identity import by_distance, is_uri, within
from ascend_softsync.project.includes import Includes, locate_on_disk
from ascend_softsync.project.store import Facts, Store


class Index:
    """Filled on demand: the listing by the first include that needs it, the rest by `steps`.

    *Members* are the files that count as users of a header: the listed files that their
    own settings select, and the *unlisted* ones that were opened or named all the same.
    """

    def __init__(
        self,
        root: str | None,
        include_paths: Sequence[str],
        user_waits: tuple[bytes, ...],
        configurations: Configurations,
        store: Store,
        *,
        deep: bool,
    ) -> None:
        self.root = root
        self.includes = Includes(root, include_paths, self._locate, self._named)
        self.discovery = Discovery(root or os.sep, configurations.is_source)
        self.observers: list[Callable[[], None]] = []  # see `graph_changed`
        self.known: dict[str, Facts] = {}
        self.stamps: dict[str, Stamp] = {}  # of each file when it was last read from the disk
        self.unlisted: set[str] = set()
        self.waiting: set[str] = set()  # the classified files that may wait
        self.unreadable: dict[str, Message] = {}  # the known files that have a fault
        self.complete = False
        self._user_waits = user_waits
        self._configurations = configurations
        self._store = store
        self._deep = deep
        self._listing = Listing()
        self._walk: Iterator[None] | None = self._start_walk()
        self._by_name: dict[str, dict[str, str]] = {}
        self._selected: set[str] = set()
        self._included: dict[str, tuple[str, ...]] = {}
        self._includers: dict[str, set[str]] = {}
        self._shared: dict[str, str] = {}  # one copy of each path and include target

    @property
    def listing(self) -> Listing:
        for _ in self._walk or ():
            pass
        self._walk = None
        return self._listing

    def members(self) -> set[str]:
        _ = self.listing
        return self._selected | self.unlisted

    def is_member(self, path: str) -> bool:
        """As far as the listing has come."""
        return path in self._selected or path in self.unlisted

    def lists(self, path: str) -> bool:
        """Whether the listing holds the file `path`, or would if it existed."""
        if self.root is None or is_uri(path) or not self._configurations.is_source(path):
            return False
        near = within(path, self.root) if self._deep else os.path.dirname(path) == self.root
        return near and not self.discovery.ignored(path)

    def selects(self, path: str) -> bool:
        """Whether the file is a member without being opened or named."""
        return self.lists(path) and self._configurations.selects(path)

    def excludes(self, path: str) -> bool:
        return self._configurations.excludes(path)

    def lists_below(self, folder: str) -> bool:
        prefix = folder + os.sep
        return any(path.startswith(prefix) for path in self._listing.files)

    def is_link(self, path: str) -> bool:
        """Whether it is one, or was when it was listed."""
        return path in self._listing.links or os.path.islink(path)

    def facts(self, path: str) -> Facts:
        if not self.is_classified(path):
            self.learn(path, self.scan(path))
        return self.known[path]

    def is_classified(self, path: str) -> bool:
        return path in self.known and self.known[path].classified

    def scan(self, path: str, *, classify: bool = True) -> Facts:
        return self._store.facts(path, self._user_waits, classify=classify)

    def learn(self, path: str, facts: Facts) -> None:
        # Thousands of files name the same few headers.
        includes = tuple(self._shared.setdefault(target, target) for target in facts.includes)
        if facts.stamp and path not in self.known:
            self.stamps[path] = facts.stamp
        self.known[path] = facts._replace(includes=includes)
        if facts.may_wait:
            self.waiting.add(path)
        if facts.fault:
            self.unreadable[path] = facts.fault

    def included(self, path: str) -> tuple[str, ...]:
        if (found := self._included.get(path)) is None:
            targets = (self.known.get(path) or self.facts(path)).includes
            resolved = (self.includes.resolve(path, target) for target in targets)
            found = tuple(self._shared.setdefault(h, h) for h in dict.fromkeys(resolved) if h)
            self._included[path] = found
            for header in found:
                self._includers.setdefault(header, set()).add(path)
        return found

    def includers(self, paths: Iterable[str]) -> set[str]:
        """Those that are known so far to include one of the files directly."""
        return set[str]().union(*filter(None, map(self._includers.get, paths)))

    def above(self, paths: Iterable[str]) -> Iterator[str]:
        """The files and all that include them, at any depth and in no fixed order."""
        return breadth_first(paths, lambda path: self._includers.get(path, ()))

    def outermost(self, paths: Iterable[str]) -> dict[str, str]:
        """For each file, one of its translation units: go up to the nearest includer, and again."""
        units: dict[str, str] = {}
        for start in paths:
            path, trail = start, {start}
            while path not in units and (above := self._includers.get(path, trail) - trail):
                trail.add(path := by_distance(path, above)[0])
            units.update(dict.fromkeys(trail, units.get(path, path)))
        return units

    def steps(self) -> Iterator[tuple[int, int]]:
        """Completes the graph. Files may change, and other runs may go on, between two steps."""
        while not self.complete:
            # Not `yield from`, which would close the walk when the caller stops early.
            while self._walk and next(self._walk, True) is None:
                yield 0, len(self._listing.files) + 1
            pending = [p for p in self._known_reachable() if p not in self._included]
            self.complete = not pending
            total = len(self._included) + len(pending)
            for path in pending:
                self.included(path)
                yield min(len(self._included), total), total

    def graph_changed(self) -> None:
        """Tells the projects that the includes, the members or the files that may wait changed."""
        for observer in self.observers:
            observer()

    def set_unlisted(self, paths: Iterable[str]) -> None:
        """Makes members of these files too."""
        old = self.unlisted
        self.unlisted = {path for path in paths if not self.selects(path)}
        self._extend(sorted(self.unlisted - old))
        if self.unlisted != old:
            self.graph_changed()

    def refresh(self, path: str) -> None:
        """After a text changed."""
        if (old := self.known.pop(path, None)) is None:
            return
        self.waiting.discard(path)
        self.unreadable.pop(path, None)
        new = self.facts(path)
        if new.includes != old.includes:
            self._relink([path])
        if new._replace(stamp=old.stamp, may_matter=old.may_matter, fault=old.fault) != old:
            self.graph_changed()

    def created_or_deleted(self, paths: Collection[str]) -> None:
        """After these files may have been created or deleted."""
        changed = set()
        for path in paths:
            present = path in self._store.buffers or os.path.isfile(path)
            listed = present and self.lists(path)
            if listed != (path in self._listing.files):
                self._add(path) if listed else self._remove(path)
                changed.add(path)
            elif not listed and present != bool(self._includers.get(path)):
                changed.add(path)  # an include may lead to a file that is not listed
        if self._resolve_again(changed):
            self.graph_changed()

    def list_again(self) -> None:
        """After folders, links or ignore files changed."""
        self.discovery = Discovery(self.root or os.sep, self._configurations.is_source)
        old, listed = self._listing, self._walk is None
        self._listing, self._by_name, self._selected = Listing(), {}, set()
        self._walk = self._start_walk()
        if listed or self._included:
            new = self.listing
            links = {link for link, _ in old.links.items() ^ new.links.items()}
            gone = {path for path in self._includers if not self._locate(path)}
            self._resolve_again((old.files ^ new.files) | links | gone)
        self.graph_changed()

    def _start_walk(self) -> Iterator[None]:
        listing = self._listing
        if self.root:
            yield from self.discovery.walk(self.root, listing, deep=self._deep)
        unsaved = [p for p in self._store.buffers if p not in listing.files and self.lists(p)]
        for count, path in enumerate([*listing.files, *unsaved], 1):
            if path in listing.files or path in self._store.buffers:
                self._add(path)
            if count % 256 == 0:
                yield
        for link, path in listing.links.items():
            self._by_name.setdefault(os.path.basename(link), {})[link] = path

    def _add(self, path: str) -> None:
        path = self._shared.setdefault(path, path)
        self._listing.files.add(path)
        self._by_name.setdefault(os.path.basename(path), {})[path] = path
        if self._configurations.selects(path):
            self._selected.add(path)

    def _remove(self, path: str) -> None:
        self._listing.files.discard(path)
        self._by_name.get(os.path.basename(path), {}).pop(path, None)
        self._selected.discard(path)

    def _resolve_again(self, changed: set[str]) -> bool:
        if not changed:
            return False
        self.includes.forget()
        names = tuple({os.path.basename(path) for path in changed})
        targets = {target for target in self._shared if target.endswith(names)}
        affected = [p for p in self._included if not targets.isdisjoint(self.known[p].includes)]
        self._relink(affected)
        self._extend([path for path in changed if self.is_member(path)])
        return bool(affected) or any(map(self.lists, changed))

    def _relink(self, paths: list[str]) -> None:
        for path in paths:
            for header in self._included.pop(path, ()):
                self._includers[header].discard(path)
        self._extend(paths)

    def _extend(self, paths: list[str]) -> None:
        """Keeps a complete graph complete."""
        if self.complete:
            reachable(paths, lambda path: () if path in self._included else self.included(path))

    def _known_reachable(self) -> list[str]:
        return reachable(sorted(self.members()), lambda path: self._included.get(path, ()))

    def _locate(self, path: str) -> str | None:
        plain = os.path.normpath(path) if "/." in path or os.sep != "/" else path
        if plain in self._store.buffers or (plain == path and path in self._listing.files):
            return plain
        # The folder of an unsaved file may not exist, and then `..` leads nowhere on the disk.
        return locate_on_disk(path) or (locate_on_disk(plain) if plain != path else None)

    def _named(self, name: str) -> dict[str, str]:
        _ = self.listing
        return self._by_name.get(name, {})
