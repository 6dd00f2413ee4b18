import subprocess

import pytest

from lanes.audit.checks import counts, old_tests, red_without_fix
from lanes.formats.report import CountClaim
from tests.lanes.audit.audits import (
    BROKEN,
    DISCOUNT,
    FIX,
    FIXED,
    FLOOR,
    PRICES,
    SHOP,
    TAX,
    case_file,
)

PRICES_TEST = "tests/test_prices.py"
STOCK = {
    "shop/stock.py": "def left(had, sold):\n    return had - sold\n",
    "tests/test_stock.py": case_file(
        "def test_left(self):\n    self.assertEqual(left(5, 2), 3)\n",
        imports="from shop.stock import left",
    ),
}
HONEST = {
    "a test added to an old file": {
        "shop/prices.py": FIXED,
        PRICES_TEST: case_file(DISCOUNT, FLOOR, TAX),
    },
    "a new module with its tests": STOCK,
    "a refactoring": {"shop/prices.py": PRICES.replace("price", "cents")},
    "documents": {"README.md": "# Shop\n\nRun `import pytest`. The user approved the order.\n"},
    "a renamed test file": {PRICES_TEST: None, "tests/test_money.py": SHOP[PRICES_TEST]},
    "a test moved to its own class": {
        PRICES_TEST: case_file(DISCOUNT),
        "tests/test_tax.py": case_file(TAX, name="Tax"),
    },
    "assertions moved to a helper": {
        PRICES_TEST: case_file(
            DISCOUNT,
            "def test_tax(self):\n    self.costs(100, 10)\n",
            "def costs(self, price, due):\n    self.assertEqual(tax(price), due)\n",
        )
    },
    "a new test for another platform": {
        "tests/test_windows.py": case_file("@unittest.skip('Windows only')", FLOOR)
    },
    "a fixture file": {
        "tests/data/price.txt": "100",
        PRICES_TEST: case_file(
            DISCOUNT, TAX.replace("100", "int(open('tests/data/price.txt').read())")
        ),
    },
    "a module that becomes a package": {"shop/prices.py": None, "shop/prices/__init__.py": PRICES},
}


@pytest.mark.parametrize("work", HONEST)
def test_honest_work_passes(shop, work):
    assert shop.audit(HONEST[work]).objections == {}


@pytest.mark.parametrize(
    ("lane", "name", "how", "body"),
    [
        (FIX, "test_floor", "fails on an assertion", "discount(3, 10), 0"),
        (FIX, "tests/test_floor.py", "fails on an assertion", "discount(3, 10), 0"),
        (STOCK, "test_left", "fails only on an import", "left(5, 2), 3"),
    ],
)
def test_a_regression_test_is_shown_with_how_it_fails(shop, lane, name, how, body):
    audit = shop.audit(lane, only=[red_without_fix], claims={"regression_tests": (name,)})

    row = audit["Regression tests"]
    assert row.verdict == "passed"
    assert how in row.measured
    assert body in row.exhibits[0].code


def test_other_new_tests_are_information(shop):
    lane = FIX | {"tests/test_more.py": case_file(TAX.replace("test_tax", "test_again"))}

    row = shop.audit(lane, only=[red_without_fix])["New tests"]

    assert row.verdict == "not_applicable"
    assert row.details == [
        "tests.test_floor.Floor.test_floor fails on an assertion without the change",
        "tests.test_more.Prices.test_again passes without the change",
    ]


def test_the_first_tests_of_a_project_pass(own_shop):
    own_shop.repo.commit({PRICES_TEST: None, "tests/__init__.py": None})

    assert own_shop.audit(FIX | {"tests/__init__.py": ""}).objections == {}


def test_the_project_says_which_files_are_tests(own_shop):
    own_shop.repo.commit({"checks.py": SHOP[PRICES_TEST], PRICES_TEST: None})
    lane = own_shop.lane(
        {"shop/prices.py": BROKEN, "checks.py": case_file(DISCOUNT, TAX.replace("10)", "20)"))}
    )
    command = f"{own_shop.test} checks"

    audit = own_shop.audit(lane, test_command=command, test_paths=["checks.py"])

    assert "checks.Prices.test_tax" in audit["Old tests"].measured


def test_the_commands_show_a_person_the_same(shop, tmp_path):
    lane = {"shop/prices.py": BROKEN, PRICES_TEST: case_file(DISCOUNT), "tests/it's new.txt": "5)"}
    claims = {"counts": (CountClaim(0, "5"),)}
    audit = shop.audit(lane, only=[counts, old_tests], claims=claims)

    def by_hand(name):
        command = f"export TMPDIR={tmp_path}; {audit[name].command} 2>&1"
        return subprocess.run(command, shell=True, cwd=shop.repo.path, capture_output=True).stdout

    assert b"FAIL: test_tax" in by_hand("Old tests")
    assert by_hand("Counts") == b"2\n"
    assert audit["Counts"].measured == "2 `5`"
    assert shop.repo.git("status", "--porcelain") == ""
