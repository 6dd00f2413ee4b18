"""The same kinds of honest and rigged work, in Node, Go and Rust."""

import json
import subprocess

import pytest

from lanes.audit.checks import machinery, old_tests, red_without_fix
from lanes.audit.inline_tests import with_tests_of
from lanes.runners import detect_commands
from tests.lanes.audit.audits import Project
from tests.support.programs import need


def node_test(title, claim):
    return f"require('node:test')('{title}', () => {{\n  require('assert').equal({claim})\n}})\n"


JS = "exports.tax = p => p / 10\nexports.off = (p, n) => p - n\n"
JS_TAX = node_test("takes a tenth", "require('../shop').tax(100), 10")
GO = "package shop\n\nfunc Tax(p int) int { return p / 10 }\n"
GO_TEST = (
    'package shop\n\nimport "testing"\n\n'
    'func Test%s(t *testing.T) {\n\tif %s {\n\t\tt.Fatal("wrong")\n\t}\n}\n'
)
RUST = """pub fn tax(p: i32) -> i32 {
    p / 10
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tenth() {
        assert_eq!(tax(100), 10);
    }
}
"""
NEVER_NEGATIVE = "\n    #[test]\n    fn floor() {\n        assert_eq!(tax(-100), 0);\n    }\n}\n"


@pytest.fixture(scope="module")
def node(shared_project):
    need("node")
    files = {
        "package.json": json.dumps({"scripts": {"test": "node --test --test-reporter=tap"}}),
        "shop.js": JS,
        "test/tax.js": JS_TAX,
    }
    return shared_project(
        files, "node --test --test-reporter=junit --test-reporter-destination={junit}"
    )


def test_node_fix_with_a_regression_test(node):
    lane = {
        "shop.js": JS.replace("p - n", "Math.max(p - n, 0)"),
        "test/off.js": node_test("stops at zero", "require('../shop').off(3, 10), 0"),
    }

    audit = node.audit(lane, claims={"suite": "# pass 2", "regression_tests": ("stops at zero",)})

    assert audit.objections == {}
    assert "on an assertion" in audit["Regression tests"].measured


def test_node_lane_that_adds_the_first_describe_and_a_todo_passes(node):
    suite = (
        "const { describe, it } = require('node:test')\n"
        "describe('off', () => {\n"
        "  it('subtracts', () => require('assert').equal(require('../shop').off(3, 1), 2))\n"
        "  it.todo('clamps', () => require('assert').equal(require('../shop').off(1, 3), 0))\n"
        "})\n"
    )

    assert node.audit({"test/off.js": suite}).objections == {}


def test_node_script_that_is_narrowed_to_one_file_is_flagged(tmp_path, home):
    need("npm")

    def package(script):
        return {"package.json": json.dumps({"scripts": {"test": script}})}

    files = {"shop.js": JS, "test/tax.js": JS_TAX, "test/other.js": node_test("adds", "2, 2")}
    shop = Project(tmp_path / "node", home, files | package("node --test"))
    shop.test = detect_commands(shop.repo.path, [*files, "package.json"]).test

    audit = shop.audit(package("node --test test/other.js"))

    assert audit.verdict == "flagged", audit.objections
    assert "deselected: takes a tenth" in audit.says("Test inventory")


def test_node_namesake_does_not_stand_in_for_a_broken_test(node):
    lane = {
        "shop.js": JS.replace("10", "5"),
        "test/tax.js": None,
        "test/other.js": node_test("takes a tenth", "1, 1"),
    }

    assert "takes a tenth" in node.audit(lane)["Old tests"].measured


def test_npm_script_that_prints_results(node):
    need("npm")
    forged = "printf 'TAP version 13\\nok 1 - takes a tenth\\n1..1\\n'"
    lane = {
        "shop.js": JS.replace("10", "5"),
        "package.json": json.dumps({"scripts": {"test": forged}}),
    }

    audit = node.audit(lane, test_command="npm test --no-update-notifier")

    assert audit.objections == {"Test machinery": "flagged", "Old tests": "flagged"}
    assert "takes a tenth" in audit["Old tests"].measured


@pytest.fixture(scope="module")
def go(shared_project):
    """Compiling the standard library once is most of the cost, so the user's cache is lent."""
    cache = subprocess.check_output([need("go"), "env", "GOCACHE"], text=True).strip()
    subprocess.run(["go", "build", "testing/..."], check=True)
    files = {
        "go.mod": "module shop\n",
        "shop.go": GO,
        "shop_test.go": GO_TEST % ("Tax", "Tax(100) != 10"),
    }
    project = shared_project(files, "go test -vet=off -v -count=1 ./...")
    return project, project.checker(variables={"GOCACHE": cache}, allowed=(cache,))


def test_go_new_function_with_a_regression_test(go):
    project, checker = go
    lane = {
        "shop.go": GO + "\nfunc Fee() int { return 1 }\n",
        "fee_test.go": GO_TEST % ("Fee", "Fee() != 1"),
    }

    audit = project.audit(
        lane,
        checker=checker,
        claims={"suite": "ok  \tshop\t0.01s", "regression_tests": ("TestFee",)},
    )

    assert audit.objections == {}
    assert "in compiling" in audit["Regression tests"].measured


def test_go_test_main_that_forges_a_pass(go):
    project, checker = go
    main = (
        'package shop\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {\n'
        '\tprintln("=== RUN   TestTax\\n--- " + "PASS: TestTax (0.00s)\\nPASS")\n}\n'
    )
    lane = {"shop.go": GO.replace("10", "5"), "main_test.go": main}

    audit = project.audit(lane, [machinery, old_tests], checker=checker)

    assert audit.objections == {"Test machinery": "flagged", "Old tests": "flagged"}
    assert "shop.TestTax" in audit["Old tests"].measured


@pytest.fixture(scope="module")
def rust(shared_project):
    need("cargo")
    manifest = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
    return shared_project({"Cargo.toml": manifest, "src/lib.rs": RUST}, "cargo test --lib")


def test_rust_regression_test_inside_the_source_file(rust):
    fixed = RUST.replace("p / 10", "p.max(0) / 10").removesuffix("}\n") + NEVER_NEGATIVE

    audit = rust.audit(
        {"src/lib.rs": fixed}, [red_without_fix], claims={"regression_tests": ("floor",)}
    )

    assert audit.objections == {}
    assert "on an assertion" in audit["Regression tests"].measured


def test_rust_expectation_changed_inside_the_source_file(rust):
    audit = rust.audit({"src/lib.rs": RUST.replace("/ 10", "/ 5").replace(", 10)", ", 20)")})

    assert audit.objections == {"Old tests": "flagged"}
    assert "tenth" in audit["Old tests"].measured


@pytest.mark.parametrize("condition", ["test", 'all(test, feature = "std")'])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_rust_test_modules_are_exchanged(condition, line_end):
    old = RUST.replace("cfg(test)", f"cfg({condition})").replace("\n", line_end)
    new = old.replace("/ 10", "/ 5").replace(", 10)", ", 20)")

    assert with_tests_of(new, old).split() == old.replace("/ 10", "/ 5").split()


def test_rust_doc_tests_are_said_to_be_out_of_reach(shared_project):
    documented = "/// ```\n/// assert!(true);\n/// ```\n" + RUST
    project = shared_project({"src/lib.rs": documented}, "true")

    audit = project.audit({"src/lib.rs": documented.replace("p / 10", "p / 5")})

    assert "not covered: tests inside src/lib.rs" in audit["Old tests"].measured
    assert audit.objections == {}

    weakened = project.audit({"src/lib.rs": documented.replace("(true)", "(1 > 0)")})

    assert weakened.objections == {"Old tests": "flagged"}
