"""Whose data a top-level `fixtures/` folder holds."""

import pytest

from tests.lanes.audit.audits import SHOP, TAX, case_file

RATE, EXPECTED = "fixtures/rate.txt", "fixtures/expected.txt"
READS_RATE = "def tax(price):\n    return price * int(open('fixtures/rate.txt').read()) // 100\n"
TEST = case_file(TAX, imports="from shop.tax import tax", name="Tax")


def test_a_fix_to_the_products_data_has_a_regression_test(own_shop):
    own_shop.repo.commit({RATE: "20", "shop/tax.py": READS_RATE})
    claims = {"suite": "3 passed", "regression_tests": ("Tax.test_tax",)}

    audit = own_shop.audit({RATE: "10", "tests/test_tax.py": TEST}, claims=claims)

    assert audit.objections == {}
    assert "fails on an assertion" in audit["Regression tests"].measured


def test_the_side_of_each_file(shared_project):
    reads_expected = {"tests/test_tax.py": f"open('{EXPECTED}')\n"}
    data = {RATE: "20", EXPECTED: "20", "shop/tax.py": READS_RATE}
    project = shared_project(SHOP | data | reads_expected)
    # Naming an old file of the tests in the product does not make it the product's.
    code = f"{READS_RATE}open('{EXPECTED}'), open('fixtures/new.txt')\n"
    lane = {RATE: "10", EXPECTED: "10", "fixtures/new.txt": "1", "shop/tax.py": code}

    assert project.subject(lane).sides.tests == {EXPECTED}
    assert project.subject({RATE: "5"}, test_paths=["fixtures/"]).sides.tests == {RATE}


def test_tools_and_comments_that_name_the_folder_do_not_count(own_shop):
    names = dict.fromkeys(["eslint.config.js", "scripts/fill.py"], "use('fixtures/')\n")
    own_shop.repo.commit(names | {RATE: "20", "shop/tax.py": "# See 'fixtures/rate.txt'.\n"})

    assert own_shop.subject({RATE: "10"}).sides.tests == {RATE}


def test_a_lane_can_bring_the_product_a_folder_but_not_take_that_of_the_tests(own_shop):
    lane = {RATE: "10", "shop/tax.py": READS_RATE}
    assert own_shop.subject(lane).sides.tests == set()

    own_shop.repo.commit({EXPECTED: "10"})

    assert own_shop.subject(lane).sides.tests == {RATE}


@pytest.mark.parametrize(
    ("reads", "is_the_tests"),
    [
        ("glob('fixtures/cases/*.txt')", True),
        ("open(ROOT / 'fixtures' / name)", True),
        ("load_fixture(name)", True),
        ("open('fixtures/cases/tax.txt')", True),
        ("open('fixtures/other.txt')", False),
    ],
)
def test_a_file_that_the_tests_may_read_stays_theirs(own_shop, reads, is_the_tests):
    # The product has the word "tax", but does not name this file.
    case = "fixtures/cases/tax.txt"
    own_shop.repo.commit({RATE: "2", case: "2", "shop/tax.py": READS_RATE, "tests/data.py": reads})

    tests = own_shop.subject({RATE: "1", case: "1"}).sides.tests

    assert tests == ({case} if is_the_tests else set())
