import pytest

from ascend_softsync.project.lookup import Lookup
from ascend_softsync.source.text import SourceText

TEXT = """
#define MAKE(T) void wait_##T##_until() {}
struct Bell { ~Bell() {} void operator()() { Ring(bells); } };
int größe = 1;
""".encode()


@pytest.mark.parametrize(
    ("name", "defines", "uses"),
    [
        ("Bell", True, True),
        ("Ring", False, True),
        ("bell", False, False),
        ("wait_int32_until", True, False),
        ("operator()", True, True),
        ("~Bell", True, True),
        ("größe", True, True),
    ],
)
def test_the_answers_stay_the_same_once_the_words_are_listed(name, defines, uses):
    lookup = Lookup(lambda: SourceText(TEXT))
    assert {(lookup.may_define(name), lookup.uses(name)) for _ in range(40)} == {(defines, uses)}
