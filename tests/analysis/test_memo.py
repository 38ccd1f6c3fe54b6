from collections import Counter

import pytest

from ascend_softsync.semantic.queries import Memo, memoised


class Sheet:
    """`label` is computed from `parity`, a result with early cutoff, and that from `number`."""

    def __init__(self):
        self.memo, self.number, self.runs = Memo(), 2, Counter()

    def parity(self):
        def compute():
            self.memo.depend_on("number")
            return self.number % 2

        return self.memo.get_with_early_cutoff("parity", compute)

    def label(self):
        def compute():
            self.runs["label"] += 1
            return "odd" if self.parity() else "even"

        return self.memo.get("label", compute)

    def edit(self, number):
        self.number = number
        self.memo.forget(["number"])


@pytest.mark.parametrize(
    ("edits", "label", "runs"), [([4], "even", 1), ([3], "odd", 2), ([4, 5], "odd", 2)]
)
def test_users_of_a_result_with_early_cutoff_stay_while_it_is_equal(edits, label, runs):
    sheet = Sheet()
    sheet.label()
    for number in edits:
        sheet.edit(number)
    assert (sheet.label(), sheet.runs["label"]) == (label, runs)


def test_users_stay_though_the_result_is_outdated_twice():
    sheet = Sheet()
    sheet.label()
    sheet.memo.forget(["number", "parity"])
    assert (sheet.label(), sheet.runs["label"]) == ("even", 1)


def test_a_result_with_early_cutoff_that_fails_does_so_only_for_its_users():
    sheet = Sheet()
    sheet.label()
    sheet.edit(None)
    assert sheet.memo.get("other", lambda: 1) == 1
    with pytest.raises(TypeError):
        sheet.label()
    sheet.edit(3)
    assert sheet.label() == "odd"


class Box:
    """`size` is computed from `content`, a large result, and that from the sheet's `parity`."""

    def __init__(self):
        self.sheet = Sheet()
        self.memo, self.runs = self.sheet.memo, 0

    @memoised
    def content(self):
        self.runs += 1
        return {self.sheet.parity()}

    @memoised
    def size(self):
        return sum(self.content())


def test_a_weakened_result_stays_the_same_object_while_it_is_held_and_then_goes():
    box = Box()
    held = box.content()
    box.memo.weaken(Box.content)
    assert box.content() is held
    box.memo.weaken(Box.content)
    del held
    assert (box.content(), box.runs) == ({0}, 2)


def test_an_edit_reaches_the_users_of_a_weakened_result_that_is_gone():
    box = Box()
    assert box.size() == 0
    box.memo.weaken(Box.content)
    box.sheet.edit(3)
    assert box.size() == 1
