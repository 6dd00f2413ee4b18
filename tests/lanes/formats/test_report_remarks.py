"""Reports as models write them, with remarks among the claims."""

import pytest

from lanes.formats.report import CountClaim, parse_report
from lanes.formats.report_files import paths_meant
from lanes.runners import Case, Counts, Outcome, find_cases, read_summary

CASES = [
    Case(name, Outcome.PASSED)
    for name in ("t.py::test_a", "t.py::TestB::test_b[1]", "cart > stops at zero", "shop.TestC")
]
TEST_FORMS = [
    "- `{}`\n\nVerified by stashing the fix: it fails with `assert -7 == 0`.",
    "`{}`\n\nIt fails on main and passes here",
    "- `{}`\n  - Fails before: `assert -7 == 0`\n  - Passes after",
    "- `{}` checks that a large discount\n  gives zero, as `max` does.",
    "- `other.py` has the fixture:\n- ✅ `{}`",
    "| Test | Before |\n|---|---|\n| `{}` | FAIL |",
    "- **`{}`**: clamps",
    "- **{}** - clamps",
    "- {} — fails on main",
    "- {} (fails without the fix)",
    "```\n{}\n```\nWithout the fix:\n```\nE   assert -7 == 0\nFAILED\n1 failed in 0.1s\n```",
]


def named_tests(text):
    names = parse_report(f"## Regression tests\n{text}").regression_tests
    return [[case.id for case in find_cases(name, CASES)] for name in names]


@pytest.mark.parametrize("form", TEST_FORMS)
@pytest.mark.parametrize("test", ["t.py::test_a", "cart > stops at zero"])
def test_a_remark_is_no_test_and_hides_no_false_one(form, test):
    assert named_tests(form.format(test)) == [[test]]
    assert named_tests(form.format(f"{test}x")) == [[]]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Added `test_a` in `t.py`, which fails without the change.", 0),
        ("- `t.py`: `test_a`", 0),
        ("- `t.py`\n  - `test_a`", 0),
        ("t.py::TestB", 1),
        ("`test_b[*]`", 1),
        ("- `test/a.js` › cart › stops at zero", 2),
        ("- test/a.js\n  - stops at zero", 2),
        ("✔ stops at zero (1.2ms)", 2),
        ("--- FAIL: TestC (0.00s)", 3),
    ],
)
def test_ways_to_name_a_test(text, number):
    assert named_tests(text) == [[CASES[number].id]]


@pytest.mark.parametrize("text", ["test_a, test_z", "- `test_a`\n  - `test_z`", "test_a\nis kind"])
def test_a_second_name_is_still_a_claim(text):
    assert named_tests(text) == [["t.py::test_a"], []]


@pytest.mark.parametrize(
    "text",
    ["No new tests were needed", "Not applicable, as nothing changes.", "(none, docs only)"],
)
def test_none_with_a_reason_is_shown_as_prose(text):
    claims = parse_report(f"## Regression tests\n{text}\n## Counts\n{text}")
    assert (claims.regression_tests, claims.counts, claims.problems) == ((), (), {})
    assert text in claims.prose


@pytest.mark.parametrize("second", ["b/c.py", "b/unchanged.py"])
@pytest.mark.parametrize(
    "form",
    [
        "- `a.py`: clamps, so that a price\n  is never negative\n- `{}`",
        "- `a.py`\n  - uses `os.path` now\n- {}\n  - new test",
        "**Modified**\n- a.py\n\n**Added**\n- {}",
        "Output of `git diff --name-only`\n\na.py\n{}\n(both within TOUCH)",
        "- Updated `a.py` to clamp\n- Added `{}` with a test",
        "1\t1\ta.py\n5\t0\t{}",
        "- ✅ `a.py:2`\n- ✅ {}",
        "| Change | File |\n|--|--|\n| M | a.py |\n| A | {} |",
        "- `a.py` → `{}`",
    ],
)
def test_a_remark_is_no_file_and_hides_no_false_one(form, second):
    listed = parse_report(f"## Files\n{form.format(second)}").files
    meant = [path for entry in listed for path in paths_meant(entry, {"a.py", "b/c.py"})]
    assert meant == ["a.py", second]


@pytest.mark.parametrize(
    "text",
    [
        "7 passed (was 6 passed)",
        "7 tests, 0 failures",
        "```\n7 passed in 0.1s\n```\nWithout the fix:\n```\nF..\n\n1 failed, 6 passed in 0.1s\n```",
        "Before:\n```\n6 passed in 0.1s\n```\nAfter:\n```\n7 passed in 0.1s\n```",
        "Before committing: 7 passed",
    ],
)
def test_an_earlier_run_is_not_the_suites_claim(text):
    assert read_summary(parse_report(f"## Suite\n{text}").suite) == Counts(7)


@pytest.mark.parametrize(
    "text", ["HEAD: c1f9a2e\nBase: 7d01b33", "Committed as c1f9a2e on top of main (7d01b33)."]
)
def test_the_base_is_not_the_reported_commit(text):
    assert parse_report(f"## Commit\n{text}").commit == "c1f9a2e"


@pytest.mark.parametrize(
    "text",
    ["1 `max(` (in `a.py`)", "| N | Text |\n|--|--|\n| 1 | `max(` |", "1 `max(`\n\nI checked."],
)
def test_a_count_with_a_remark(text):
    assert parse_report(f"## Counts\n{text}").counts == (CountClaim(1, "max("),)
