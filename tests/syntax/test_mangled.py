"""Inputs on which the fuzzers in fuzz/ once made the parser fail, and seeded ones like them."""

import random

import pytest

from ascend_softsync import ir
from ascend_softsync.syntax import Document
from tests.syntax.test_outline import SOURCE

FOUND = [
    b"void f()() { {\nx =v\xff\x04oid f()() { {\nx = (*th (*th}",
    b"void f() {x = f(\x07a', '\\0', 0x1 7\\ 000', 0110,; 1.5f);\n}",
]


def assert_spans_are_sound(data):
    for function in Document("/k.h", data).outline.functions:
        assert 0 <= function.start <= function.end <= len(data)
        for node in (*ir.walk(function.body.block), *function.body.damage):
            assert 0 <= node.start <= node.end <= len(function.source)


@pytest.mark.parametrize("data", FOUND)
def test_found_by_fuzzing(data):
    assert_spans_are_sound(data)


def test_truncated_and_random_text():
    rng, data = random.Random(0), SOURCE.encode()
    for end in range(0, len(data), 23):
        assert_spans_are_sound(data[:end])
        assert_spans_are_sound(data[:end] + rng.randbytes(40) + data[end:])
