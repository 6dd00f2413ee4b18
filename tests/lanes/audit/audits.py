"""A small shop with a lane, and its audit."""

import sys
import textwrap
from dataclasses import dataclass, replace

from lanes.audit import checks
from lanes.audit.job import Checker
from lanes.audit.subject import Standard, Subject
from lanes.audit.verdict import worst
from lanes.formats.brief import Brief
from lanes.formats.report import Claims
from lanes.workspace.recipe import Recipe
from lanes.workspace.repository import Repository
from tests.support.repos import QUICK_TEST, Repo

PYTEST = (
    f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest -q -p no:cacheprovider"
    " --junitxml={junit}"
)


def case_file(*methods, imports="from shop.prices import discount, tax", name="Prices"):
    body = textwrap.indent("\n".join(methods), "    ")
    return f"import unittest\n{imports}\n\n\nclass {name}(unittest.TestCase):\n{body}"


DISCOUNT = "def test_discount(self):\n    self.assertEqual(discount(10, 3), 7)\n"
TAX = "def test_tax(self):\n    self.assertEqual(tax(100), 10)\n"
FLOOR = "def test_floor(self):\n    self.assertEqual(discount(3, 10), 0)\n"
PRICES = (
    "def discount(price, off):\n    return price - off\n\n\n"
    "def tax(price):\n    return price // 10\n"
)
FIXED = PRICES.replace("price - off", "max(price - off, 0)")
BROKEN = PRICES.replace("// 10", "// 5")
SHOP = {
    "README.md": "# Shop\n",
    "shop/__init__.py": "",
    "shop/prices.py": PRICES,
    "tests/__init__.py": "",
    "tests/test_prices.py": case_file(DISCOUNT, TAX),
}
FIX = {"shop/prices.py": FIXED, "tests/test_floor.py": case_file(FLOOR, name="Floor")}


@dataclass
class Audit:
    subject: Subject
    rows: list

    def __getitem__(self, name):
        (row,) = [row for row in self.rows if row.name == name]
        return row

    @property
    def verdict(self):
        return worst(row.verdict for row in self.rows)

    @property
    def objections(self):
        fine = ("passed", "not_applicable")
        return {row.name: row.verdict for row in self.rows if row.verdict not in fine}

    def says(self, name):
        return "\n".join([self[name].measured, *self[name].details])


class Project:
    def __init__(self, folder, home, files=SHOP, test=QUICK_TEST):
        self.repo, self.home, self.test = Repo.create(folder, files), home, test
        self.start = self.repo.tip()

    def lane(self, files, message="Change"):
        """A new commit on top of main, on no branch."""
        self.repo.git("switch", "--quiet", "--detach", "main")
        commit = self.repo.commit(files, message)
        self.repo.git("switch", "--quiet", "main")
        return commit

    def checker(self, time_limit=120, cancel=None, **recipe):
        repository = Repository(self.repo.path, self.repo.path / ".git")
        return Checker(Recipe(self.home, repository, **recipe), 1, time_limit, cancel)

    def subject(self, lane, *, checker=None, touch="", rails="", claims=None, **standard):
        """`claims` overrule those of a report with the true commit and files."""
        head = lane if isinstance(lane, str) else self.lane(lane)
        standard = Standard(**{"test_command": self.test} | standard)
        brief = Brief("Work", touch, rails)
        subject = Subject(checker or self.checker(), standard, "main", self.repo.tip(), head, brief)
        if claims is not None:
            files = tuple(change.path for change in subject.changes)
            return replace(subject, claims=Claims(**{"commit": head, "files": files} | claims))
        return subject

    def audit(self, lane, only=None, **options):
        subject = self.subject(lane, **options)
        rows = [row for each in only for row in each.check(subject)] if only else None
        return Audit(subject, list(checks.run_checks(subject)) if rows is None else rows)

    def glance(self, lane, **options):
        """Only the checks that run nothing."""
        subject = self.subject(lane, **options)
        cheap = checks.CHECKS[: checks.CHECKS.index(checks.suite.check)]
        return Audit(subject, [row for check in cheap for row in check(subject)])

    def runs(self):
        return len(list((self.home.state / "results").iterdir()))
