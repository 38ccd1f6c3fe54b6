"""Every message has both languages, with the same arguments, and every key in the code exists."""

import re
import tomllib
from string import Formatter

import pytest

from ascend_softsync.messages import TEXTS

AREAS = {path.stem: tomllib.loads(path.read_text("utf-8")) for path in TEXTS.glob("*.toml")}
SOURCE = "\n".join(path.read_text("utf-8") for path in TEXTS.parents[1].rglob("*.py"))


def arguments(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


@pytest.mark.parametrize("area", sorted(AREAS))
def test_each_text_is_translated(area):
    for name, text in AREAS[area].items():
        assert set(text) == {"en", "zh"}, name
        assert arguments(text["en"]) == arguments(text["zh"]), name
        words = re.sub(r"\{\w+\}|`[^`]*`", "", text["en"]).split()
        assert len(words) < 3 or re.search("[\u4e00-\u9fff]", text["zh"]), name


@pytest.mark.parametrize(
    ("call", "prefix"),
    [
        (r'\bmessage\(\s*"([\w.-]+)"', ""),
        (r'\bplan\.assume\(\s*"([\w-]+)"', "fix.assume-"),
        (r'\bplan\.(?:todo|field)\(\s*"([\w-]+)"', "placeholder."),
    ],
)
def test_each_key_has_a_text(call, prefix):
    keys = {prefix + key for key in re.findall(call, SOURCE)}
    assert keys
    assert keys - {f"{area}.{name}" for area, texts in AREAS.items() for name in texts} == set()
