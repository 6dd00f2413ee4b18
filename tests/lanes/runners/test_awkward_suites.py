"""Real runs in which the runner's summary and its list of tests count differently."""

import subprocess
import sys

import pytest

from lanes.runners import covers, find_cases, read_cases, summary_agrees
from tests.support.programs import need
from tests.support.repos import Repo

PYTEST = """
import pytest

@pytest.fixture
def leaky():
    yield
    raise OSError

def test_teardown(leaky): ...
@pytest.mark.xfail
def test_known(): assert False
@pytest.mark.xfail
def test_lucky(): ...
@pytest.mark.parametrize("text", ["a.b::c", "é >"])
def test_odd(text): ...
def test_liar():
    print("=== 9 passed in 0.01s ===")
    assert False
"""
UNITTEST = """
import unittest

class A(unittest.TestCase):
    def test_parts(self):
        for n in range(3):
            with self.subTest(n=n):
                self.assertEqual(n, 0)
    @unittest.expectedFailure
    def test_known(self): self.fail()
    @unittest.expectedFailure
    def test_lucky(self): ...
    def test_liar(self):
        print("ok", flush=True)
        self.fail()
    def test_noisy(self): print("FAIL", end="", flush=True)

class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError
    def test_never(self): ...
"""
NODE = """
const { test } = require("node:test");
test("outer", async (t) => {
  await t.test('says "hi" #1', () => {});
  await t.test("breaks", () => { throw new Error("no"); });
});
test("known", { todo: true }, () => { throw new Error("later"); });
test("skipped", { skip: true }, () => {});
"""
JUNIT_FLAGS = (
    *("--test-reporter=spec", "--test-reporter-destination=stdout"),
    *("--test-reporter=junit", "--test-reporter-destination=results.xml"),
)
NODE_SUITES = """
const { describe, it } = require("node:test");
it("top", () => {});
describe("cart", () => describe("totals", () => {
  it("adds", () => {});
  it.todo("rounds", () => { throw new Error("later"); });
}));
it("index.js", () => { throw new Error("no"); });
"""


def run(folder, files, *argv):
    Repo(folder).write(files)
    output = subprocess.run(
        argv,
        cwd=folder,
        env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ).stdout
    cases = read_cases([path.read_bytes() for path in folder.glob("*.xml")], output, str(folder))
    assert summary_agrees(output, cases, output)
    assert summary_agrees("9 passed in 0.01s", cases, output) is False
    return cases, {case.id: case.outcome for case in cases}


def test_pytest(tmp_path):
    argv = (sys.executable, "-m", "pytest", "--junitxml=results.xml")
    cases, outcomes = run(tmp_path, {"test_a.py": PYTEST}, *argv)
    assert outcomes == {
        "test_a.py::test_teardown": "failed",
        "test_a.py::test_known": "xfailed",
        "test_a.py::test_lucky": "passed",
        "test_a.py::test_odd[a.b::c]": "passed",
        "test_a.py::test_odd[\\xe9 >]": "passed",
        "test_a.py::test_liar": "failed",
    }
    for name in ("test_odd", "test_odd()", "./test_a.py::test_odd", "`test_odd` in test_a.py"):
        assert len(find_cases(name, cases)) == 2, name
    for name in ("odd", "test_b.py::test_odd", "Other.test_odd", ""):
        assert find_cases(name, cases) == [], name


def test_unittest(tmp_path):
    cases, outcomes = run(
        tmp_path, {"test_a.py": UNITTEST}, sys.executable, "-Sm", "unittest", "-v"
    )
    assert outcomes == {
        "test_a.A.test_parts": "failed",
        "test_a.A.test_known": "xfailed",
        "test_a.A.test_lucky": "failed",
        "test_a.A.test_liar": "failed",
        "test_a.A.test_noisy": "passed",
        "test_a.B": "failed",
    }
    assert cases[-1].load_error
    assert not covers(cases[-1], cases[0])


@pytest.mark.parametrize("as_junit", [True, False], ids=["JUnit", "TAP"])
def test_node(tmp_path, as_junit):
    reporters = {"spec": "stdout", "junit": "results.xml"} if as_junit else {"tap": "stdout"}
    flags = [f"--test-reporter={name}" for name in reporters]
    flags += [f"--test-reporter-destination={place}" for place in reporters.values()]
    cases, outcomes = run(tmp_path, {"a.test.js": NODE}, need("node"), "--test", *flags)
    assert outcomes == {
        'outer > says "hi" #1': "passed",
        "outer > breaks": "failed",
        "known": "xfailed",
        "skipped": "skipped",
    }
    assert len(find_cases("outer", cases)) == 2


def test_node_ids_do_not_depend_on_other_tests_having_a_suite(tmp_path):
    files = {"test/a.js": NODE_SUITES, "test/b.js": "require('./missing')"}
    cases, outcomes = run(tmp_path, files, need("node"), "--test", *JUNIT_FLAGS)
    assert outcomes == {
        "top": "passed",
        "cart > totals > adds": "passed",
        "cart > totals > rounds": "xfailed",
        "index.js": "failed",
        "test/b.js": "failed",
    }
    assert [case.id for case in cases if case.load_error] == ["test/b.js"]


def test_a_node_load_error_outside_the_working_directory(tmp_path):
    (tmp_path / "app").mkdir()
    files = {"../b.js": "require('./missing')"}
    [case], _ = run(tmp_path / "app", files, need("node"), "--test", *JUNIT_FLAGS, "../b.js")
    assert (case.id, case.load_error) == ("../b.js", True)
