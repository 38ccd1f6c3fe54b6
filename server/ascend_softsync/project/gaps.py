"""A file whose header could not be read was not analysed in full, and must not pass for clean."""

import os

from ascend_softsync.diagnostics.model import Skipped
from ascend_softsync.messages import message
from ascend_softsync.project.program import Project
from ascend_softsync.source.location import Span


def unread_headers(project: Project, path: str) -> list[Skipped]:
    """One for each such header that is not excluded, at the `#include` that leads to it."""
    index = project.index
    if not index.facts(path).may_wait:
        return []
    return [
        Skipped(
            path,
            message("files.header_unread", header=os.path.basename(header), reason=fault),
            _include_of(project, path, header),
        )
        for header in project.closure(path)
        if (fault := index.unreadable.get(header)) and not project.configuration.excludes(header)
    ]


def _include_of(project: Project, path: str, header: str) -> Span:
    data = project.text(path).data
    for target in project.index.facts(path).includes:
        included = project.index.includes.resolve(path, target)
        if included and header in project.closure(included):
            name = target.encode()
            start = max(data.find(b'"%s"' % name), data.find(b"<%s>" % name))
            if start >= 0:
                return Span(path, start, start + len(name) + 2)
    return Span(path, 0, 0)
