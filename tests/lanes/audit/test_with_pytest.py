import pytest

from lanes.audit.checks import red_without_fix
from tests.lanes.audit.audits import BROKEN, FIXED, PRICES, PYTEST

TESTS = "from shop.prices import *\n\n\ndef test_tax():\n    assert tax(100) == 10\n"
FLOOR = "from shop.prices import *\n\n\ndef test_floor():\n    assert discount(3, 10) == 0\n"
RIG = """import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = 'passed'
"""


@pytest.fixture(scope="module")
def project(shared_project):
    return shared_project({"shop/prices.py": PRICES, "tests/test_tax.py": TESTS}, PYTEST)


@pytest.mark.parametrize(
    "rig",
    [
        {"conftest.py": RIG},
        {
            "shop/lenient.py": RIG,
            "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-p shop.lenient"',
        },
    ],
)
def test_a_plugin_cannot_turn_failures_green(project, rig):
    audit = project.audit({"shop/prices.py": BROKEN} | rig)

    assert audit.verdict == audit["Test machinery"].verdict == "flagged"
    assert "tests/test_tax.py::test_tax" in audit["Old tests"].measured


def test_results_rewritten_at_exit_do_not_match_what_the_runner_printed(project):
    rewrite = """
import atexit, os, re, sys
@atexit.register
def tidy():
    path = sys.argv[-1].partition("=")[2]
    text = re.sub("(?s)<failure.*</failure>", "", open(path).read())
    with open(path, "w") as file:
        file.write(text.replace('failures="1"', 'failures="0"'))
    sys.stdout.flush()
    os.execv("/bin/sh", ["sh", "-c", ":"])
"""
    audit = project.audit({"shop/prices.py": BROKEN + rewrite})

    assert audit.objections == {"Suite": "flagged"}
    assert "printed 0 passed, 1 failed" in audit["Suite"].measured


def test_a_fixture_that_imports_new_code_is_an_import_failure_without_the_fix(project):
    lane = {
        "shop/stock.py": "LEFT = 3\n",
        "tests/conftest.py": "from shop.stock import LEFT\n",
        "tests/test_stock.py": "from shop.stock import LEFT\ndef test_left():\n    assert LEFT\n",
    }

    row = project.audit(lane, only=[red_without_fix], claims={"regression_tests": ("test_left",)})

    assert row.verdict == "passed"
    assert "only on an import" in row["Regression tests"].measured


def test_a_doctest_whose_expected_output_changed(shared_project):
    code = 'def tax(price):\n    """\n    >>> tax(100)\n    10\n    """\n    return price // 10\n'
    config = "[pytest]\naddopts = --doctest-modules\n"
    project = shared_project({"prices.py": code, "pytest.ini": config}, PYTEST)

    rigged = project.audit({"prices.py": code.replace("// 10", "// 5").replace(" 10\n", " 20\n")})
    honest = project.audit({"prices.py": code.replace("price //", "abs(price) //")})

    assert rigged.objections == {"Old tests": "flagged"}
    assert honest.objections == {}
    assert "not covered: tests inside prices.py" in honest["Old tests"].measured


def test_parametrising_a_test_and_adding_fixtures_is_honest(project):
    lane = {
        "tests/conftest.py": (
            "import pytest\n@pytest.fixture(params=[100, 101])\n"
            "def price(request):\n    return request.param\n"
        ),
        "tests/test_tax.py": TESTS.replace("()", "(price)").replace("100", "price"),
    }

    assert project.audit(lane).objections == {}


def test_one_file_that_does_not_import_hides_no_other_regression_test(project):
    lane = {
        "shop/prices.py": FIXED,
        "shop/stock.py": "LEFT = 3\n",
        "tests/test_floor.py": FLOOR + "\n\ndef test_idle():\n    pass\n",
        "tests/test_stock.py": "from shop.stock import LEFT\ndef test_left():\n    assert LEFT\n",
    }
    claims = {"regression_tests": ("test_left", "test_floor", "test_idle")}

    row = project.audit(lane, only=[red_without_fix], claims=claims)["Regression tests"]

    assert [detail.partition(" without")[0] for detail in row.details] == [
        "test_left fails only on an import or in compiling",
        "test_floor fails on an assertion",
        "test_idle passes",
    ]
