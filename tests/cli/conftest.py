import io
import json
import sys
from typing import NamedTuple

import pytest

from ascend_softsync.cli import main
from tests.project.trees import write


class Outcome(NamedTuple):
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()

    @property
    def json(self):
        return json.loads(self.raw)

    @property
    def found(self):
        return [(one["path"], one["line"], one["rule"]) for one in self.json["diagnostics"]]


@pytest.fixture
def cli(tmp_path, monkeypatch, capsysbinary):
    """Runs a command line in a folder of its own, after writing `files` there."""
    monkeypatch.chdir(tmp_path)
    for name in ("LC_ALL", "LC_MESSAGES", "LANG", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)

    def run(line, files=None, stdin=b""):
        write(tmp_path, files or {})
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = main(line.replace("--json", "--output-format json").split())
        except SystemExit as stop:
            status = stop.code
        out, err = capsysbinary.readouterr()
        return Outcome(status, out, err.decode())

    return run
