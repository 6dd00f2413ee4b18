"""One small shop for each runner: a discount that can go below zero, and the test that shows it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sample:
    # On main: one test passes and one is skipped.
    files: dict[str, str]
    source: str
    # The text in the source to replace, and its replacement.
    repair: tuple[str, str]
    # The path and the text of a test that fails until then.
    regression: tuple[str, str]
    # How the runner's results name the passing, the skipped and the new test.
    ids: tuple[str, str, str]
    # What an agent would type to get a summary, and how it would name the new test.
    typed: str
    named: str
    # A line that keeps the new test's file from loading.
    damage: str = "this is ( not code\n"

    def state(self, name):
        """The files to lay over main."""
        path, text = self.regression
        repaired = self.files[self.source].replace(*self.repair)
        return {
            "green": {path: text, self.source: repaired},
            "red": {path: text},
            "broken": {path: text + self.damage},
        }[name]


def python(old, new, **rest):
    files = {
        ".gitignore": ".venv\n__pycache__\n",
        "shop/__init__.py": "",
        "shop/prices.py": "def discount(price, off):\n    return price - off\n",
        "tests/__init__.py": "",
        "tests/test_prices.py": old,
    }
    repair = ("price - off", "max(price - off, 0)")
    return Sample(files, "shop/prices.py", repair, ("tests/test_floor.py", new), **rest)


def javascript(script, header, ids, *, is_module=True):
    package = f'"name": "shop", "scripts": {{"test": "{script}"}}'
    source = "function discount(price, off) {\n  return price - off;\n}\n"
    if is_module:
        package, source = f'{package}, "type": "module"', f"export {source}"
        header += 'import assert from "node:assert";\nimport { discount } from "../prices.js";\n'
    else:
        source += "module.exports = { discount };\n"
        header += 'const assert = require("assert");\nconst { discount } = require("../prices");\n'
    old = """
describe("prices", () => {
  it("takes it off", () => assert.equal(discount(10, 3), 7));
  it.skip("rounds", () => {});
});
"""
    new = "\nit(\"is never <0 & says 'so'\", () => {\n  assert.equal(discount(3, 10), 0);\n});\n"
    files = {
        ".gitignore": "node_modules\n",
        "package.json": f"{{{package}}}\n",
        "prices.js": source,
        "test/prices.test.js": header + old,
    }
    repair = ("price - off", "Math.max(price - off, 0)")
    title = "is never <0 & says 'so'"
    old_file, new_file = ids
    names = (f"{old_file}prices > takes it off", f"{old_file}prices > rounds", new_file + title)
    regression = ("test/floor.test.js", header + new)
    return Sample(files, "prices.js", repair, regression, names, "npm test", title)


PYTEST = python(
    """import pytest
from shop.prices import discount

class TestPrices:
    def test_discount(self):
        assert discount(10, 3) == 7

@pytest.mark.skip
def test_rounding(): ...
""",
    """import pytest
from shop.prices import discount

@pytest.mark.parametrize("off", [10.5])
def test_floor(off):
    assert discount(3, off) == 0
""",
    ids=(
        "tests/test_prices.py::TestPrices::test_discount",
        "tests/test_prices.py::test_rounding",
        "tests/test_floor.py::test_floor[10.5]",
    ),
    typed=".venv/bin/python -m pytest -q",
    named="test_floor",
)
UNITTEST = python(
    '''import unittest
from shop.prices import discount

class Prices(unittest.TestCase):
    def test_discount(self):
        """It is taken off."""
        print("some noise")
        self.assertEqual(discount(10, 3), 7)

    @unittest.skip("later")
    def test_rounding(self): ...
''',
    """import unittest
from shop.prices import discount

class Floor(unittest.TestCase):
    def test_floor(self):
        self.assertEqual(discount(3, 10), 0)
""",
    ids=(
        "tests.test_prices.Prices.test_discount",
        "tests.test_prices.Prices.test_rounding",
        "tests.test_floor.Floor.test_floor",
    ),
    typed="python3 -m unittest",
    named="test_floor (tests.test_floor.Floor.test_floor)",
)
WITH_FILES = ("test/prices.test.js > ", "test/floor.test.js > ")
NODE = javascript("node --test", 'import { describe, it } from "node:test";\n', ("", ""))
JEST = javascript("jest", "", WITH_FILES, is_module=False)
VITEST = javascript("vitest", 'import { describe, it } from "vitest";\n', WITH_FILES)
GO = Sample(
    {
        "go.mod": "module example.com/shop\n\ngo 1.19\n",
        "prices.go": "package shop\n\nfunc Discount(price, off int) int {\n"
        "\treturn price - off\n}\n",
        "prices_test.go": """package shop

import "testing"

func TestDiscount(t *testing.T) {
\tt.Parallel()
\tif Discount(10, 3) != 7 {
\t\tt.Fail()
\t}
}

func TestRounding(t *testing.T) { t.Skip("later") }
""",
    },
    "prices.go",
    ("\treturn", "\tif off > price {\n\t\treturn 0\n\t}\n\treturn"),
    (
        "floor_test.go",
        """package shop

import "testing"

func TestFloor(t *testing.T) {
\tif got := Discount(3, 10); got != 0 {
\t\tt.Errorf("got %d", got)
\t}
}
""",
    ),
    tuple(f"example.com/shop.Test{name}" for name in ("Discount", "Rounding", "Floor")),
    "go test ./...",
    "TestFloor",
)
CARGO = Sample(
    {
        ".gitignore": "target\nCargo.lock\n",
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": """pub fn discount(price: i32, off: i32) -> i32 {
    price - off
}

#[cfg(test)]
mod tests {
    #[test]
    fn discount() {
        assert_eq!(super::discount(10, 3), 7);
    }

    #[test]
    #[ignore = "later"]
    fn rounding() {}
}
""",
    },
    "src/lib.rs",
    ("price - off", "(price - off).max(0)"),
    ("tests/floor.rs", "#[test]\nfn floor() {\n    assert_eq!(shop::discount(3, 10), 0);\n}\n"),
    ("shop::tests::discount", "shop::tests::rounding", "floor::floor"),
    "cargo test",
    "tests/floor.rs::floor",
)
JAVA_TEST = """package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import org.junit.jupiter.api.*;

class {}Test {{
    @Test
    void {}() {{
        assertEquals({});
    }}
{}}}
""".format
MAVEN = Sample(
    {
        ".gitignore": "target\n",
        "pom.xml": """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>shop</artifactId><version>1</version>
  <properties><maven.compiler.release>17</maven.compiler.release></properties>
  <dependencies><dependency>
    <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId>
    <version>5.11.4</version><scope>test</scope>
  </dependency></dependencies>
  <build><plugins>
    <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.2</version></plugin>
  </plugins></build>
</project>
""",
        "src/main/java/shop/Prices.java": """package shop;

class Prices {
    static int discount(int price, int off) {
        return price - off;
    }
}
""",
        "src/test/java/shop/PricesTest.java": JAVA_TEST(
            "Prices",
            "discount",
            "7, Prices.discount(10, 3)",
            "\n    @Test @Disabled void rounding() {}\n"
            "\n    @org.junit.jupiter.api.io.TempDir java.nio.file.Path folder;\n",
        ),
    },
    "src/main/java/shop/Prices.java",
    ("price - off", "Math.max(price - off, 0)"),
    (
        "src/test/java/shop/FloorTest.java",
        JAVA_TEST("Floor", "floor", "0, Prices.discount(3, 10)", ""),
    ),
    ("shop.PricesTest#discount", "shop.PricesTest#rounding", "shop.FloorTest#floor"),
    "mvn -B test",
    "FloorTest.floor",
)
SAMPLES = {
    "pytest": PYTEST,
    "unittest": UNITTEST,
    "node": NODE,
    "jest": JEST,
    "vitest": VITEST,
    "go": GO,
    "cargo": CARGO,
    "maven": MAVEN,
}
