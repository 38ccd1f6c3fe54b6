"""Seeded random editing: the server's state never drifts from a fresh start's."""

import random

import pytest
from lsprotocol import types

from ascend_softsync.lsp.documents import Document
from ascend_softsync.source.differences import changes, moved
from ascend_softsync.source.text import SourceText
from tests.lsp.editor import SHARED_LOOP, Buffer, using, write
from tests.lsp.kernels import SPLIT, TWO_FLAGS

ODD = ["", "a", " ", "\t", "\n", "\r", "\r\n", "\f", "\u2028", "é", "等待", "😀", "\ufeff"]
CODE = ["{", "}", "(", ")", ";", "/*", "*/", "//", '"', "\n", "#if 0\n", "while (", "flag", "等😀"]

# Each keeps the text well formed, and can be made in either direction.
REWRITES = [
    ("while (*", "if (*"),
    ("!= 1", "< 2"),
    ("*remote = 1;", "*remote = 2;"),
    ("(__gm__ int32_t *)aclshmem_ptr(flag, peer)", "flag + 0"),
    ("Send(ready, 1);", "Send(ready + 16, 1);"),
    ("void Receive(", "void Received("),
    ("    while", "    // NOLINTNEXTLINE(softsync-unreported-wait)\n    while "),
    ('#include "send.h"', '#include "gone.h"'),
]


def random_edit(rng, text, pieces):
    def place(index):
        """No position lies between a CR and its LF."""
        return index - (text[index - 1 : index + 1] == "\r\n")

    start = rng.randint(0, len(text))
    end = min(start + rng.choice([0, 0, 1, 5, 40]), len(text))
    return place(start), place(end), "".join(rng.choices(pieces, k=rng.randint(0, 3)))


class Mirror:
    """Hands a buffer's changes straight to the server's document."""

    def __init__(self, unit):
        self.client, self.unit = self, unit
        self.document = Document(types.TextDocumentItem("untitled:a", "cpp", 1, ""))

    def text_document_did_change(self, params):
        self.document.apply(params.content_changes, self.unit)


@pytest.mark.parametrize("unit", ["utf-8", "utf-16", "utf-32"])
def test_the_servers_text_equals_the_clients(unit):
    for seed in range(40):
        rng, mirror = random.Random(seed), Mirror(unit)
        buffer = Buffer(mirror, "untitled:a", "")
        for _ in range(50):
            if rng.random() < 0.05:
                buffer.replace_all("".join(rng.choices(ODD, k=60)))
            buffer.edit(random_edit(rng, buffer.text, ODD))
            assert mirror.document.text.data == buffer.text.removeprefix("\ufeff").encode(), seed
            end = mirror.document.position(len(mirror.document.text.data), unit)
            assert types.Position(*end) == buffer.position(len(buffer.text)), seed


def test_half_a_surrogate_pair_keeps_its_column():
    mirror = Mirror("utf-16")
    buffer = Buffer(mirror, "untitled:a", "")
    buffer.replace_all("\ud83dab")
    buffer.replace("a", "c")
    assert mirror.document.text.data.decode() == "\ufffdcb"


def test_changes_lead_from_the_old_text_to_the_new():
    for seed in range(200):
        rng = random.Random(seed)
        old, new = ("".join(rng.choices(ODD, k=rng.randint(0, 30))).encode() for _ in range(2))
        made = changes(old, new)
        assert SourceText(old).replaced(made).data == new
        assert all(0 <= moved(offset, made) <= len(new) for offset in range(len(old) + 1))


async def mangle_and_restore(rng, buffer):
    undo = []
    for _ in range(rng.randint(1, 4)):
        start, end, new = random_edit(rng, buffer.text, CODE)
        undo.append((start, start + len(new), buffer.text[start:end]))
        buffer.edit((start, end, new))
        if rng.random() < 0.7:
            at = rng.randint(0, len(buffer.text))
            await rng.choice([buffer.hover, buffer.actions])(at)
    buffer.edit(*reversed(undo))


def portable(diagnostics, folder):
    return repr(diagnostics).replace(folder.as_uri(), "")


@SHARED_LOOP
@using("utf-8", "vscode", "utf-32")
@pytest.mark.parametrize("files", [SPLIT, {"k.cpp": TWO_FLAGS}], ids=["split", "whole"])
async def test_diagnostics_after_any_edits_equal_those_of_a_fresh_open(
    editor, tmp_path, tmp_path_factory, files
):
    rng = random.Random(f"{editor.unit} {len(files)}")
    editor.write(tmp_path, files)
    buffers = {name: editor.open(tmp_path / name) for name in files}
    history = []
    for _ in range(8):
        for _ in range(3):
            buffer = rng.choice(list(buffers.values()))
            await mangle_and_restore(rng, buffer)
            ways = [way for pair in REWRITES for way in (pair, pair[::-1]) if way[0] in buffer.text]
            buffer.replace(*rng.choice(ways))
        found = {name: await buffer.diagnostics() for name, buffer in buffers.items()}
        history.append(({name: b.text for name, b in buffers.items()}, portable(found, tmp_path)))
    # Afterwards, since opening other files could drop the very caches that are on trial.
    for texts, found in history:
        folder = tmp_path_factory.mktemp("fresh")
        write(folder, texts)
        fresh = {}
        for name in texts:
            buffer = editor.open(folder / name)
            fresh[name] = await buffer.diagnostics()
            buffer.close()
        assert found == portable(fresh, folder), texts
    assert len({found for _, found in history}) > 2
