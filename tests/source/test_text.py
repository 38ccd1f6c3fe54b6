from itertools import combinations_with_replacement, product

import pytest

from ascend_softsync.source.text import SourceText


@pytest.mark.parametrize(
    ("data", "starts"),
    [
        (b"", [0]),
        (b"a", [0]),
        (b"a\n", [0, 2]),
        (b"a\r\nb\rc\n\nd", [0, 3, 5, 7, 8]),
        ("a\f\v\x1c\x85\u2028b".encode(), [0]),
    ],
)
def test_lines_end_as_in_the_protocol(data, starts):
    assert SourceText(data).line_starts == starts


@pytest.mark.parametrize(("unit", "column"), [("utf-8", 7), ("utf-16", 3), ("utf-32", 2)])
def test_columns(unit, column):
    text = SourceText("\n等😀x\r\n".encode())
    assert text.position(8, unit) == (1, column)
    assert text.offset(1, column, unit) == 8
    assert text.offset(1, 99, unit) == 9


@pytest.mark.parametrize("new", [b"", b"xy", b"\n", b"x\r"])
def test_an_edited_text_has_the_lines_of_a_fresh_one(new):
    for data in map(bytes, product(b"a\r\n", repeat=5)):
        for start, end in combinations_with_replacement(range(6), 2):
            edited = SourceText(data).edited(start, end, new)
            assert edited.data == data[:start] + new + data[end:]
            assert edited.line_starts == SourceText(edited.data).line_starts
