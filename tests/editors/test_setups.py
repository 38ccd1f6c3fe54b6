"""The manual's set-ups for Neovim and Helix, in the real editors. `client-vscode/ci` has them."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

HERE = Path(__file__).parent
MANUAL = HERE.parents[1] / "docs" / "editors.md"
PATIENCE = 120
SOURCES = ("ring_pass.cpp", "ring_signal.h")


def needs(variable):
    return pytest.mark.skipif(variable not in os.environ, reason=f"{variable} names no editor")


def setup_for(editor):
    section = MANUAL.read_text(encoding="utf-8").partition(f"\n### {editor}\n")[2]
    return re.search(r"```\w+\n(.*?)```", section, re.DOTALL)[1]


@pytest.fixture(autouse=True)
def ring(tmp_path, monkeypatch):
    """Works in a copy of the kernel, with this Python's server and none of the user's set-up."""
    shutil.copytree(HERE / "ring", tmp_path / "ring")
    (tmp_path / "ring" / "softsync.toml").touch()
    monkeypatch.chdir(tmp_path / "ring")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for kind in ("CONFIG", "CACHE", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind.lower()))


def is_reported():
    return all("MSTX_SOFT_SYNC_" in Path(name).read_text(encoding="utf-8") for name in SOURCES)


def assert_fixed():
    assert is_reported()
    check = subprocess.run(["ascend-softsync", "check", "."], capture_output=True, text=True)
    assert check.returncode == 0, check.stdout + check.stderr


@needs("SOFTSYNC_NVIM")
def test_neovim(tmp_path):
    init = tmp_path / "init.lua"
    init.write_text(setup_for("Neovim"), encoding="utf-8")
    command = [os.environ["SOFTSYNC_NVIM"], "--headless", "-u", init, "-l", HERE / "neovim.lua"]
    subprocess.run(command, stdin=subprocess.DEVNULL, check=True, timeout=5 * PATIENCE)
    assert_fixed()


@needs("SOFTSYNC_HELIX")
def test_helix(tmp_path):
    languages = tmp_path / "config" / "helix" / "languages.toml"
    languages.parent.mkdir(parents=True)
    languages.write_text(setup_for("Helix"), encoding="utf-8")

    def tmux(*arguments):
        command = ["tmux", "-u", "-f", os.devnull, "-S", tmp_path / "tmux", *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def press(*keys, until):
        tmux("send-keys", *keys)
        deadline = time.monotonic() + PATIENCE
        while not re.search(until, screen := tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, f"no {until} in\n{screen}"
            time.sleep(0.1)

    tmux("new-session", "-d", "-x160", "-y50", os.environ["SOFTSYNC_HELIX"], "ring_pass.cpp:12:5")
    try:
        press(until="unreported-wait")
        press("Space", "k", until=r"ring_signal\.h:\d+")
        press("Space", "a", until="softsync-unreported-wait|NOLINT|[Ss]uppress")
        press("Enter", until="MSTX_SOFT_SYNC_")
        press(":write-all", "Enter", until="written")
        assert_fixed()
    finally:
        tmux("kill-server")
