"""Finds and loads `softsync.toml`."""

import os
import re
from dataclasses import dataclass, replace
from functools import cached_property

from ascend_softsync.project.identity import ancestors, identify
from ascend_softsync.project.patterns import Patterns
from ascend_softsync.settings import Settings

NAME = "softsync.toml"
BASELINE_NAME = "softsync-baseline.json"


@dataclass(frozen=True, slots=True)
class Overrides:
    """What a command line says in place of the configuration."""

    config: str | None = None  # serves every file, in place of its nearest `softsync.toml`
    select: tuple[str, ...] | None = None  # replaces both `select` and `ignore`
    ignore: tuple[str, ...] = ()  # adds to `ignore`
    baseline: str | None = None
    use_baseline: bool = True


@dataclass(frozen=True)
class Configuration:
    settings: Settings
    folder: str | None  # what its paths and patterns are relative to

    @cached_property
    def user_waits(self) -> tuple[bytes, ...]:
        """For each configured function that waits, text that every call of it holds."""
        names = (api.name.rpartition("::")[2] for api in self.settings.api if api.waits is not None)
        return tuple(max(re.split(r"\*", name), key=len).encode() for name in names)

    @property
    def baseline(self) -> str | None:
        """Where the baseline is, or would be written."""
        return self.settings.baseline or (self.folder and os.path.join(self.folder, BASELINE_NAME))

    def selects(self, path: str) -> bool:
        wanted = not self.settings.include or self._include.covers(path)
        return wanted and not self.excludes(path)

    def excludes(self, path: str) -> bool:
        return self._exclude.covers(path)

    @cached_property
    def _include(self) -> Patterns:
        return Patterns(self.folder or os.sep, self.settings.include)

    @cached_property
    def _exclude(self) -> Patterns:
        return Patterns(self.folder or os.sep, self.settings.exclude)


def is_root(folder: str) -> bool:
    return any(os.path.lexists(os.path.join(folder, marker)) for marker in (NAME, ".git"))


def load(root: str | None, overrides: Overrides) -> Configuration:
    """The configuration of the project at `root`. Raises UserError."""
    nearby = (os.path.join(folder, NAME) for folder in ancestors(root)) if root else ()
    path = overrides.config or next(filter(os.path.lexists, nearby), None)
    settings, folder = Settings(), root
    if path:
        # Imported here because cattrs is slow to load.
        from ascend_softsync.project.settings_file import read_settings

        folder = os.path.dirname(path)
        settings = _with_absolute_paths(read_settings(path), folder)
    if overrides.select is not None:
        settings = replace(settings, select=overrides.select, ignore=())
    settings = replace(
        settings,
        ignore=(*settings.ignore, *overrides.ignore),
        baseline=overrides.baseline or settings.baseline,
    )
    return Configuration(settings, folder)


def _with_absolute_paths(settings: Settings, folder: str) -> Settings:
    def absolute(path: str) -> str:
        return identify(os.path.join(folder, path.replace("\\", "/")))

    return replace(
        settings,
        # A toolkit lies somewhere else on each machine.
        include_paths=tuple(
            absolute(os.path.expanduser(os.path.expandvars(path)))
            for path in settings.include_paths
        ),
        macro_header=settings.macro_header and absolute(settings.macro_header),
        baseline=settings.baseline and absolute(settings.baseline),
    )
