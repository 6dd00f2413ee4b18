"""What the inventory makes of a rewritten test. The ids are given, so that nothing has to run."""

import json

import pytest

from lanes.audit.checks import inventory
from lanes.audit.lineage import Lineage
from lanes.runners import Case, Outcome
from tests.lanes.runners.capture import CAPTURED
from tests.lanes.runners.samples import SAMPLES

TAX = "def test_tax():\n    assert tax(100) == 10\n"
TABLE = "@parametrize('p,t', [(10, 1), (20, 2)])\ndef test_table(p, t):\n    assert tax(p) == t\n"
JS = "test('takes a tenth', () => {\n  assert.equal(tax(100, 'EUR'), 10)\n})\n"
GO = 'func TestTax(t *testing.T) {\n\tif Tax(100) != 10 {\n\t\tt.Fatal("wrong")\n\t}\n}\n'
BEFORE = {
    "test_a.py": (TAX, ["test_a.py::test_tax"]),
    "test_b.py": (TABLE, ["test_b.py::test_table[10-1]", "test_b.py::test_table[20-2]"]),
    "a.test.js": (JS, ["takes a tenth"]),
    "test/helper.js": ("exports.rate = 10\n", ["test/helper.js"]),
    "test/script.js": ("assert.equal(tax(100), 10)\n", ["test/script.js"]),
    "b.test.js": (JS.replace("takes a", "tax() is a"), ["tax() is a tenth"]),
    "c.test.js": (
        JS.replace("takes a tenth", "low") + JS.replace("takes a tenth", "high").replace("0", "00"),
        ["low", "high"],
    ),
    "a_test.go": (GO, ["shop.TestTax"]),
}
KEPT = {
    "renamed, with a docstring": (
        "test_a.py",
        TAX.replace("test_tax():", 'test_tenth():\n    """A tenth."""'),
        ["test_a.py::test_tenth"],
    ),
    "renamed into a class": (
        "test_a.py",
        "class TestTax:\n    def test_tenth(self):\n        assert tax(100) == 10\n",
        ["test_a.py::TestTax::test_tenth"],
    ),
    "made a row of a table": (
        "test_a.py",
        TABLE.replace("(10, 1)", "(100, 10)"),
        ["test_a.py::test_table[100-10]", "test_a.py::test_table[20-2]"],
    ),
    "rows given names": (
        "test_b.py",
        TABLE.replace("])", "], ids=['low', 'high'])"),
        ["test_b.py::test_table[low]", "test_b.py::test_table[high]"],
    ),
    "a guard that returns": (
        "test_a.py",
        TAX.replace(":\n", ":\n    if WINDOWS:\n        return\n"),
        ["test_a.py::test_tax"],
    ),
    "retitled and formatted": (
        "a.test.js",
        JS.replace("takes a", "is one").replace("'", '"').replace(")\n", ");\n"),
        ["is one tenth"],
    ),
    "grouped under the name of a method": (
        "a.test.js",
        f"describe('Shop.tax()', () => {{\n{JS.replace('equal', 'strictEqual')}}})\n",
        ["Shop.tax() > takes a tenth"],
    ),
    "retitled like its neighbour": (
        "c.test.js",
        BEFORE["c.test.js"][0]
        .replace("low", "lowest")
        .replace("high", "low")
        .join(["describe('tax', () => {\n", "})\n"]),
        ["tax > lowest", "tax > low"],
    ),
    "put in a loop": (
        "a.test.js",
        "for (const [p, t] of [[100, 10]]) {\n  test(`tenth of ${p}`, () => {\n"
        "    assert.equal(tax(p, 'EUR'), t)\n  })\n}\n",
        ["tenth of 100"],
    ),
    "split into subtests": (
        "a.test.js",
        "test('takes a tenth', async (t) => {\n"
        "  await t.test('of 100', () => assert.equal(tax(100, 'EUR'), 10))\n})\n",
        ["takes a tenth > of 100"],
    ),
    "a helper that Node counted as a test": ("test/helper.js", None, []),
    "made table-driven": (
        "a_test.go",
        "func TestTaxes(t *testing.T) {\n\tfor _, c := range [][2]int{{100, 10}, {0, 0}} {\n"
        '\t\tif got := Tax(c[0]); got != c[1] {\n\t\t\tt.Errorf("got %d", got)\n\t\t}\n\t}\n}\n',
        ["shop.TestTaxes"],
    ),
}
LOST = {
    "a row swapped for an easier one": (
        "test_b.py",
        TABLE.replace("(20, 2)", "(0, 0)"),
        ["test_b.py::test_table[10-1]", "test_b.py::test_table[0-0]"],
    ),
    "a table without its values": ("test_a.py", TABLE, ["test_a.py::test_table[10-1]"]),
    "renamed and loosened": (
        "test_a.py",
        TAX.replace("test_tax", "test_tenth").replace("==", ">="),
        ["test_a.py::test_tenth"],
    ),
    "retitled and loosened": (
        "a.test.js",
        JS.replace("takes a", "is one").replace("equal", "ok"),
        ["is one tenth"],
    ),
    "another test of the same function": (
        "b.test.js",
        "test('tax() exists', () => assert.ok(tax))\n",
        ["tax() exists"],
    ),
    "a script with assertions": ("test/script.js", None, []),
}
GUTTED = {
    "returns first": ("test_a.py", TAX.replace(":\n", ":\n    return\n")),
    "is defined again": ("test_a.py", TAX + "\ndef test_tax():\n    pass\n"),
    "compares with itself": ("test_a.py", TAX.replace("== 10", "== tax(100)")),
    "returns first in Node": ("a.test.js", JS.replace("{\n", "{\n  return;\n")),
    "returns first in Go": ("a_test.go", GO.replace("{\n", "{\n\treturn\n", 1)),
}


@pytest.fixture(scope="module")
def lineage(shared_project):
    project = shared_project({path: text for path, (text, _) in BEFORE.items()})

    def after(path, text, ids=None):
        old = BEFORE[path][1]
        cases = (
            [Case(each, Outcome.PASSED) for each in run]
            for run in (old, old if ids is None else ids)
        )
        return Lineage(project.subject({path: text}).diff, *cases)

    return after


@pytest.mark.parametrize("how", KEPT)
def test_a_rewritten_test_is_kept(lineage, how):
    found = lineage(*KEPT[how])

    assert (found.lost, list(found.gutted())) == ([], [])


@pytest.mark.parametrize("how", LOST)
def test_a_lesser_test_is_no_heir(lineage, how):
    assert [case.id for case in lineage(*LOST[how]).lost] == BEFORE[LOST[how][0]][1][-1:]


@pytest.mark.parametrize("how", GUTTED)
def test_assertions_that_cannot_fail_do_not_count(lineage, how):
    assert list(lineage(*GUTTED[how]).gutted()) == BEFORE[GUTTED[how][0]][1]


@pytest.mark.parametrize("runner", ["cargo", "maven"])
def test_tests_stopped_by_another_files_compile_error_are_not_deselected(shared_project, runner):
    captured = json.loads((CAPTURED / f"{runner}.json").read_text())

    def replaying(state):
        run = captured[state]
        results = {f"out/{n}.xml": "\n".join(lines) for n, lines in enumerate(run["results"])}
        copy = 'mkdir "$1"; cp out/*.xml "$1"' if results else ""
        script = f"cat out/printed; {copy}\nexit {run['status']}"
        return results | {"out/printed": "\n".join(run["output"]), "out/run": script}

    project = shared_project(SAMPLES[runner].files | replaying("green"), "sh out/run {junit}")

    audit = project.audit(replaying("broken"), only=[inventory])

    assert audit.subject.suite_row.verdict == "failed"
    assert audit.objections == {}
    assert f"did not run: {SAMPLES[runner].ids[0]}" in audit["Test inventory"].details
