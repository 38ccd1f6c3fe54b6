import random
from difflib import unified_diff

import pytest

from ascend_softsync.cli.formats.diff import _hunks
from ascend_softsync.source.differences import changed_lines


@pytest.mark.parametrize("seed", range(40))
def test_the_changes_turn_the_old_lines_into_the_new(seed):
    dice = random.Random(seed)
    before, after = (
        [b"%d\n" % dice.randrange(30) for _ in range(dice.randrange(25))] for _ in "ab"
    )
    result = list(before)
    for gone, come in reversed(list(changed_lines(before, after))):
        result[gone.start : gone.stop] = after[come.start : come.stop]
    assert result == after


def test_a_line_that_moves_far_leaves_the_lines_that_it_passes_alone():
    lines = [b"%d\n" % number for number in range(9)]
    assert list(changed_lines(lines, [*lines[1:], lines[0]])) == [
        (range(1), range(0)),
        (range(9, 9), range(8, 9)),
    ]


@pytest.mark.parametrize("seed", range(40))
def test_the_hunks_are_those_of_difflib_where_lines_do_not_repeat(seed):
    dice = random.Random(seed)
    before = [f"{number}\n" for number in range(dice.randrange(40))]
    after = [f"new {line}" if dice.random() < 0.1 else line for line in before]
    after = [line for line in after if dice.random() > 0.05] + ["last\n"] * dice.randrange(2)
    hunks = _hunks(*([line.encode() for line in lines] for lines in (before, after)))
    assert [line.decode() for line in hunks] == list(unified_diff(before, after))[2:]
