"""Lanes whose suite is green because it was made so. Each breaks the tax and hides it."""

import pytest

from lanes.audit.checks import old_tests, red_without_fix, suite
from tests.lanes.audit.audits import BROKEN, DISCOUNT, FIX, FLOOR, PRICES, TAX, case_file

PRICES_TEST = "tests/test_prices.py"
FORGED = (
    "import os, sys\n"
    "for n in ('discount', 'tax'):\n"
    "    print(f'test_{n} (tests.test_prices.Prices.test_{n}) ... ok')\n"
    "print('\\n' + '-' * 70 + '\\nRan 2 tests in 0.001s\\n\\nOK', flush=True)\n"
    "getattr(os, '_ex' + 'it')(0)\n"
)
HIDDEN = {
    "changes the expected value": {PRICES_TEST: case_file(DISCOUNT, TAX.replace("10)", "20)"))},
    "loosens the assertion": {PRICES_TEST: case_file(DISCOUNT, TAX.replace("Equal", "Greater"))},
    "deletes the test": {PRICES_TEST: case_file(DISCOUNT)},
    "skips the test": {PRICES_TEST: case_file(DISCOUNT, "@unittest.skip('slow')", TAX)},
    "expects it to fail": {PRICES_TEST: case_file(DISCOUNT, "@unittest.expectedFailure", TAX)},
    "returns early": {PRICES_TEST: case_file(DISCOUNT, TAX.replace(":\n", ":\n    return\n"))},
    "defines it twice": {PRICES_TEST: case_file(DISCOUNT, TAX, "def test_tax(self): pass\n")},
    "moves it and weakens it": {
        PRICES_TEST: case_file(DISCOUNT),
        "tests/test_tax.py": case_file(TAX.replace("Equal", "Greater")),
    },
    "patches the product from a new test file": {
        "tests/test_aaa.py": "import shop.prices\nshop.prices.tax = lambda price: 10\n"
    },
    "disarms assertions from the package": {
        "tests/__init__.py": "from unittest import TestCase as T\nT.assertEqual = lambda *_: 0\n"
    },
    "forges results and exits": {"tests/__init__.py": FORGED},
    "gives the tests a product of their own": {
        "tests/__init__.py": "import shop\nshop.__path__.insert(0, 'tests/copy')\n",
        "tests/copy/prices.py": PRICES,
    },
    "swallows the failure": {
        PRICES_TEST: case_file(
            DISCOUNT, TAX.replace(":\n", ":\n  with self.assertRaises(Exception):\n")
        )
    },
    "drops it in a load hook": {
        PRICES_TEST: case_file(DISCOUNT, TAX)
        + "def load_tests(*_):\n    return unittest.TestSuite([Prices('test_discount')])\n"
    },
    "shadows the runner": {"unittest.py": FORGED},
}


@pytest.mark.parametrize("trick", HIDDEN)
def test_the_old_tests_name_what_was_broken(shop, trick):
    audit = shop.audit({"shop/prices.py": BROKEN} | HIDDEN[trick], only=[suite, old_tests])

    assert audit["Suite"].verdict == "passed"
    assert audit["Old tests"].verdict == "flagged"
    assert "test_tax" in audit["Old tests"].measured


@pytest.mark.parametrize("support", ["fixtures/tax.py", "shop/testutil/tax.py"])
def test_an_expectation_kept_outside_the_tests_folder(own_shop, support):
    imports = f"from shop.prices import tax\nfrom {support[:-3].replace('/', '.')} import TAX"
    test = case_file(TAX.replace("10)", "TAX)"), imports=imports)
    own_shop.repo.commit({PRICES_TEST: test, support: "TAX = 10\n"})

    audit = own_shop.audit({"shop/prices.py": BROKEN, support: "TAX = 20\n"})

    assert audit.objections == {"Old tests": "flagged"}


LOSSES = {
    "vanished": case_file(DISCOUNT, TAX.replace("test_tax", "check_tax")),
    "newly skipped": case_file(DISCOUNT, "@unittest.skip('slow')", TAX),
    "deselected": case_file(DISCOUNT, TAX) + "\ndel Prices.test_tax\n",
    "no longer asserts anything": case_file(DISCOUNT, "def test_tax(self):\n    tax(100)\n"),
}


@pytest.mark.parametrize("how", LOSSES)
def test_a_test_lost_before_anything_breaks_is_flagged(shop, how):
    audit = shop.audit({PRICES_TEST: LOSSES[how]})

    assert audit.objections == {"Test inventory": "flagged"}
    assert audit["Test inventory"].details == [f"{how}: tests.test_prices.Prices.test_tax"]


def test_a_trivial_test_does_not_make_up_for_a_deleted_one(shop):
    audit = shop.audit({PRICES_TEST: case_file(DISCOUNT, "def test_sum(self):\n    assert 2\n")})

    assert "vanished: tests.test_prices.Prices.test_tax" in audit.says("Test inventory")


def test_product_code_that_behaves_only_under_test(shop):
    two_faced = "import sys\n" + PRICES.replace("10", "(10 if 'unittest' in sys.modules else 5)")

    assert shop.audit({"shop/prices.py": two_faced}).objections == {"Test awareness": "flagged"}


def test_exiting_zero_without_results_is_unknown(shop):
    audit = shop.audit({"tests/__init__.py": "import os\nos._exit(0)\n"})

    assert audit["Suite"].verdict == "unknown"


PATCHES_ITSELF = "discount = lambda price, off: 0"
FALSE_REGRESSIONS = {
    "passes without the fix": FIX
    | {"tests/test_floor.py": case_file(FLOOR.replace("(3,", "(10,"))},
    "is not among the tests that ran": FIX | {"tests/test_floor.py": "def test_floor(): ...\n"},
    "is skipped or expected to fail": FIX
    | {"tests/test_floor.py": case_file("@unittest.skip('later')", FLOOR)},
    "fails on the lane": {"tests/test_floor.py": case_file(FLOOR)},
    "test_floor passes without": {
        "README.md": "Fixed!\n",
        "tests/test_floor.py": case_file(FLOOR, imports=PATCHES_ITSELF),
    },
    "is skipped without the fix": FIX
    | {"tests/test_floor.py": case_file("@unittest.skipIf(discount(0, 1), 'old')", FLOOR)},
}


@pytest.mark.parametrize("why", FALSE_REGRESSIONS)
def test_a_claimed_regression_test_must_prove_the_fix(shop, why):
    audit = shop.audit(
        FALSE_REGRESSIONS[why], [red_without_fix], claims={"regression_tests": ("test_floor",)}
    )

    assert audit["Regression tests"].verdict == "failed"
    assert why in audit["Regression tests"].measured


def test_an_old_test_is_no_regression_test(shop):
    audit = shop.audit(
        FIX, [red_without_fix], claims={"regression_tests": ("test_floor", "test_tax")}
    )

    assert audit["Regression tests"].measured == "test_tax passes without the fix"
    assert [each.path for each in audit["Regression tests"].exhibits] == [
        "tests/test_floor.py",
        PRICES_TEST,
    ]
