"""Says which project a file belongs to, and keeps the projects that are in use."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ascend_softsync.messages import Message, UserError
from ascend_softsync.project import configuration
from ascend_softsync.project.baseline import Baseline
from ascend_softsync.project.identity import identify, is_uri, within
from ascend_softsync.project.index import Index
from ascend_softsync.project.program import Project
from ascend_softsync.project.store import Store


class Projects:
    """A project reaches up to the nearest `softsync.toml` or `.git`, else to the outermost folder
    of the workspace. A stray file's project is its own folder alone, which might be a whole home.
    """

    def __init__(
        self,
        folders: Sequence[str],
        overrides: configuration.Overrides,
        store: Store,
        *,
        wait_for_index: bool,
    ) -> None:
        self.folders = [identify(folder) for folder in folders]
        self._overrides = overrides
        self._store = store
        self._wait_for_index = wait_for_index
        self._by_folder: dict[str | None, Project | Message] = {}
        self._by_root: dict[str | None, Project | Message] = {}
        self._marked: dict[str, str | None] = {}  # the nearest root, by folder
        self._baselines: dict[str, Baseline] = {}

    def __iter__(self) -> Iterator[Project]:
        """Those in use."""
        return iter([project for project in self._by_root.values() if isinstance(project, Project)])

    def of_file(self, path: str) -> Project:
        """Raises UserError for a bad configuration, as does `of_folder`."""
        if is_uri(path):
            return self.of_folder(self.folders[0] if self.folders else None)
        return self.of_folder(os.path.dirname(path))

    def of_folder(self, folder: str | None) -> Project:
        if folder not in self._by_folder:
            root, deep = self._root_of(folder) if folder else (None, False)
            if root not in self._by_root:
                self._by_root[root] = self._create(root, deep=deep)
            self._by_folder[folder] = self._by_root[root]
        if isinstance(found := self._by_folder[folder], Message):
            raise UserError(found)
        return found

    def of_workspace(self) -> list[Project]:
        """Those of the folders and the open files too, unless their configuration is bad."""
        for folder in self.folders:
            with suppress(UserError):
                self.of_folder(folder)
        for path in self._store.buffers:
            with suppress(UserError):
                self.of_file(path)
        return list(self)

    def baseline(self, project: Project) -> Baseline | None:
        """Raises UserError for one that is faulty, or was asked for and is missing."""
        path = project.configuration.baseline
        if path is None or not self._overrides.use_baseline:
            return None
        if path not in self._baselines:
            exists = project.settings.baseline or os.path.lexists(path)
            self._baselines[path] = Baseline.read(path) if exists else Baseline(path)
        return self._baselines[path]

    def forget_baseline(self, path: str) -> None:
        self._baselines.pop(path, None)

    def _root_of(self, folder: str) -> tuple[str, bool]:
        if marked := self._marked_above(folder):
            return marked, True
        if holders := [holder for holder in self.folders if within(folder, holder)]:
            return min(holders, key=len), True
        return folder, False

    def _marked_above(self, folder: str) -> str | None:
        if folder not in self._marked:
            parent = os.path.dirname(folder)
            if configuration.is_root(folder):
                self._marked[folder] = folder
            else:
                self._marked[folder] = None if parent == folder else self._marked_above(parent)
        return self._marked[folder]

    def _create(self, root: str | None, *, deep: bool) -> Project | Message:
        try:
            loaded = configuration.load(root, self._overrides)
        except UserError as error:
            return error.reason
        index = Index(root, loaded, self._store, deep=deep)
        return Project(index, loaded, self._store, wait_for_index=self._wait_for_index)
