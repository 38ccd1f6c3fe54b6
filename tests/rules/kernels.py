"""A few lines of source as a project of their own."""

from ascend_softsync.project import Workspace
from tests.fixes.memory import apply

# A header outside the project, which is taken to define the macros.
INCLUDES = '#include "kernel_operator.h"\n#include "soft_sync.h"\n'


class Kernel:
    def __init__(self, folder, text, *, includes=INCLUDES, others=None):
        root = folder.resolve()
        for name, content in {
            "softsync.toml": "",
            "k.cpp": includes + text,
            **(others or {}),
        }.items():
            (root / name).write_bytes(content.encode())
        self.root, self.path = root, str(root / "k.cpp")
        self.workspace = Workspace([str(root)])

    @property
    def text(self):
        return self.workspace.text(self.path).data.decode()

    def diagnostics(self, name="k.cpp"):
        findings = self.workspace.check(str(self.root / name), fixes=True)
        assert not findings.skipped
        return findings.diagnostics

    def rules(self, name="k.cpp"):
        return [diagnostic.rule for diagnostic in self.diagnostics(name)]

    def fix(self, rule):
        """Applies the first fix of the rule's first finding, and gives it."""
        fix = next(d for d in self.diagnostics() if d.rule == rule).fixes[0]
        for path, data in apply(fix.edits, self.workspace.text).items():
            self.workspace.change(path, data)
        return fix

    def type(self, old, new, name="k.cpp"):
        path = str(self.root / name)
        data = self.workspace.text(path).data
        assert old.encode() in data
        self.workspace.change(path, data.replace(old.encode(), new.encode(), 1))
