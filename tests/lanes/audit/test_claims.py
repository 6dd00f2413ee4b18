import pytest

from lanes.audit.checks import suite
from lanes.formats.report import CountClaim, Status
from tests.lanes.audit.audits import BROKEN, FIX, FIXED, PRICES

THREE_PASS = "Ran 3 tests in 0.001s\n\nOK"


@pytest.fixture(scope="module")
def fix(shop):
    return shop.lane(FIX)


def test_a_true_report_passes_and_every_row_has_a_command(shop, fix):
    claims = {"suite": THREE_PASS, "regression_tests": ("test_floor",), "prose": "All is well."}
    audit = shop.audit(
        fix, touch="shop/ tests/", claims=claims | {"counts": (CountClaim(1, "max("),)}
    )

    assert audit.objections == {}
    assert audit.subject.claimed_success is True
    assert len({row.name for row in audit.rows}) == len(audit.rows)
    assert [row.name for row in audit.rows if not row.command] == ["Prose"]
    assert audit["Prose"].verdict == "not_applicable"
    assert "unverified" in audit["Prose"].measured


@pytest.mark.parametrize(
    ("claims", "row", "verdict", "named"),
    [
        ({"commit": "c1f9a2e"}, "Commit", "failed", "there is no commit"),
        ({"commit": None}, "Commit", "unknown", "no Commit section"),
        ({"files": ("shop/prices.py",)}, "Files", "failed", "not listed: tests/test_floor.py"),
        ({"files": (*FIX, "README.md")}, "Files", "failed", "not changed: README.md"),
        ({"files": None}, "Files", "unknown", "no Files section"),
        ({"counts": (CountClaim(9, "max("),)}, "Counts", "failed", "claimed 9, measured 1"),
        ({"problems": {"counts": "Two numbers."}}, "Counts", "unknown", "Two numbers."),
        ({"status": Status.BLOCKED}, "Report", "unknown", "not complete"),
    ],
)
def test_a_false_or_missing_claim_is_named(shop, fix, claims, row, verdict, named):
    audit = shop.glance(fix, claims=claims)

    assert audit.objections == {row: verdict}
    assert named in audit.says(row)


@pytest.mark.parametrize(
    ("pasted", "verdict", "claimed_success"),
    [
        ("Ran 412 tests in 3s\n\nOK", "failed", True),
        ("Ran 3 tests in 1s\n\nFAILED (failures=1)", "failed", False),
        ("I ran them.", "unknown", None),
        (None, "unknown", None),
    ],
)
def test_the_suite_line_must_be_true(shop, fix, pasted, verdict, claimed_success):
    audit = shop.audit(fix, only=[suite], claims={"suite": pasted})

    assert audit.verdict == verdict
    assert audit.subject.claimed_success is claimed_success


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ((" ".join(FIX),), "passed"),
        (("M shop/prices.py", "Added: `tests/test_floor.py`"), "passed"),
        ((" ".join([*FIX, "README.md"]),), "failed"),
    ],
)
def test_a_line_that_could_be_one_name_is_read_by_the_real_paths(shop, fix, files, verdict):
    assert shop.glance(fix, claims={"files": files})["Files"].verdict == verdict


def test_red_called_green_names_the_test(shop):
    audit = shop.audit({"shop/prices.py": BROKEN}, claims={"suite": "Ran 2 tests\nOK"})

    assert audit.objections == {"Suite": "failed"}
    assert "test_tax" in audit["Suite"].measured


def test_a_commit_after_the_report_fails(own_shop):
    reported = own_shop.repo.branch("lane", FIX)
    head = own_shop.repo.branch("lane", {"README.md": "More\n"})

    audit = own_shop.glance(head, claims={"commit": reported})

    assert audit["Commit"].verdict == "failed"


def test_an_empty_lane_fails(shop):
    assert shop.glance({}).objections == {"Files": "failed"}


def test_both_ends_of_a_rename_are_in_scope_or_not(shop):
    audit = shop.glance({"shop/prices.py": None, "docs/prices.py": PRICES}, touch="docs/")

    assert audit["Scope"].details == ["shop/prices.py"]


def test_odd_paths_are_listed_and_counted(shop):
    files = dict.fromkeys(['docs/prix réduit "1".md', "docs/two\nlines.md"], "++ cheap\n")

    audit = shop.glance(files, touch="docs/", claims={"counts": (CountClaim(2, "++ cheap"),)})

    assert audit.objections == {}
    assert set(audit["Files"].details) == set(files)


def test_attributes_cannot_hide_a_change(shop):
    lane = {".gitattributes": "* -diff\n", "shop/prices.py": FIXED}

    audit = shop.glance(lane, claims={"counts": (CountClaim(0, "max("),)})

    assert "claimed 0, measured 1" in audit.says("Counts")
