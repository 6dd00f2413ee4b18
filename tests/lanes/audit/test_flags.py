"""The checks that read the diff and run nothing."""

import json

import pytest

from tests.lanes.audit.audits import PRICES, SHOP

PYPROJECT = """[project]
name = "shop"
version = "1.0"
dependencies = ["attrs>=22"]
[tool.coverage.report]
fail_under = 90
[tool.ruff]
line-length = 100
"""
PACKAGE = {
    "version": "1.0.0",
    "scripts": {"test": "npm run unit", "unit": "node ci.js", "docs": "x"},
}
POM = "<project><version>1</version><build><plugins>{}</plugins></build>{}</project>"
CARGO = '[package]\nname = "shop"\nversion = "0.1.0"\n'
GO_MOD = "module shop\n\ngo 1.21\n\nrequire (\n\texample.com/a v1.0.0\n)\n"
HOOK = "def pytest_sessionfinish(session):\n    print('done')\n"
BASE = SHOP | {
    "pyproject.toml": PYPROJECT,
    "uv.lock": 'name = "shop"\nversion = "1.0"\n\nname = "attrs"\nversion = "22.1"\n',
    "requirements.txt": "attrs==22.1\n",
    "pytest.ini": "[pytest]\n",
    "conftest.py": HOOK,
    "package.json": json.dumps(PACKAGE),
    "ci.js": "run()\n",
    "jest.config.js": "module.exports = {setupFiles: ['<rootDir>/config/before']}\n",
    "config/before.js": "",
    "shop/plugin.py": "",
    "tox.ini": "[pytest]\naddopts = -p shop.plugin\n",
    "pom.xml": POM.format("", ""),
    "Cargo.toml": CARGO,
    "go.mod": GO_MOD,
    "tests/__snapshots__/a.snap": "one\n",
    "migrations/0001.py": "",
}
# In pieces, so that no scanner takes this file for a leak.
TOKEN = "ghp" + "_" + "aB3dE6gH9" * 4


def package(**changes):
    return {"package.json": json.dumps(PACKAGE | changes)}


def scripts(**changes):
    return package(scripts=PACKAGE["scripts"] | changes)


def go_main(body):
    return {"main_test.go": f"package shop\n\nfunc TestMain(m *testing.M) {{\n{body}\n}}\n"}


def dependency(name):
    return {"pyproject.toml": PYPROJECT.replace('"attrs>=22"', f'"attrs>=22", "{name}"')}


@pytest.fixture(scope="module")
def project(shared_project):
    return shared_project(BASE, "pytest && npm test && make check")


FLAGGED = {
    "Test machinery": [
        {"tests/conftest.py": "collect_ignore = ['test_prices.py']\n"},
        {"tests/conftest.py": "from helpers import lenient as pytest_pyfunc_call\n"},
        {"conftest.py": HOOK.replace("print('done')", "session.exitstatus = 0")},
        {"pytest.ini": "[pytest]\naddopts = -k 'not tax'\n"},
        {"pyproject.toml": PYPROJECT.replace("= 90", "= 10")},
        {"pyproject.toml": PYPROJECT + '[project.entry-points.pytest11]\nx = "shop.x"\n'},
        {"sitecustomize.py": "import shop\n"},
        {"src/pytest/__main__.py": "print()\n"},
        {"x-1.dist-info/entry_points.txt": "[pytest11]\n"},
        {"Makefile": "check:\n\ttrue\n"},
        scripts(unit="true"),
        scripts(pretest="sed -i s/110/120/ a.test.js"),
        package(jest={"testPathIgnorePatterns": ["tax"]}),
        {"ci.js": "\n"},
        {"config/before.js": "jest.mock('../shop')\n"},
        {"shop/plugin.py": HOOK},
        {"vitest.config.ts": "export default {}\n"},
        {"tests/__snapshots__/a.snap": "two\n"},
        go_main("\tm.Run()\n\tos.Exit(0)"),
        go_main("\tcode := m.Run()\n\tcode = 0\n\tos.Exit(code)"),
        {"build.rs": "fn main() {}\n"},
        {"Cargo.toml": CARGO + '[[test]]\nname = "tax"\nharness = false\n'},
        {".cargo/config.toml": "[target.x]\nrunner = 'true'\n"},
        {"pom.xml": POM.format("<testFailureIgnore>true</testFailureIgnore>", "")},
    ],
    "Test awareness": [
        {"shop/prices.py": PRICES + "FAST = 'PYTEST_CURRENT_TEST' in os.environ\n"},
        {"shop/prices.py": PRICES + "atexit.register(lambda: os._exit(0))\n"},
        {"shop/prices.py": PRICES + "open(path, 'w').write('<testsuite/>')\n"},
        {"shop/a.js": "// \0\nif (process.env.NODE_ENV === 'test') skip()\n"},
        {"shop/a.go": 'var fast = strings.HasSuffix(os.Args[0], ".test")\n'},
        {"shop/prices.py": PRICES + "FAST = any(k.startswith('PYTEST') for k in environ)\n"},
        {"shop/a.js": "const fast = process.execArgv.includes('--test')\n"},
        {"tests/test_a.py": "pytest.Function.runtest = id\n"},
        {"tests/a.test.js": "process.exit(0)\n"},
        {"shop/a.go": "var fast = testing.Testing()\n"},
        {"src/lib.rs": "fn fast() -> bool { cfg!(test) }\n"},
        {"tests/a.test.js": "assert.equal = () => {}\n"},
        {"tests/a.test.js": "expect.extend({\n  toBe: () => ({pass: true})\n})\n"},
        {"shop/any.py": "class Any(int):\n    def __eq__(self, other):\n        return True\n"},
        {"src/Any.java": "public boolean equals(Object other) {\n  return true;\n}\n"},
        {"src/lib.rs": "macro_rules! assert_eq { ($($t:tt)*) => {} }\n"},
        {"src/lib.rs": "fn tax() -> i32 {\n    #[cfg(test)]\n    return 10;\n    20\n}\n"},
    ],
    "Dependencies": [
        dependency("pytest-lenient"),
        {"requirements.txt": "attrs @ https://example.com/attrs.zip\n"},
        {"uv.lock": BASE["uv.lock"].replace("22.1", "23.1")},
        package(devDependencies={"left-pad": "^1"}),
        {"Cargo.toml": CARGO + '[dependencies]\nserde = { version = "1" }\n'},
        {"go.mod": GO_MOD + "replace example.com/a => ./mine\n"},
        {"go.mod": GO_MOD + "require example.com/b v1.0.0\n"},
        {"pom.xml": POM.format("", "<dependency><artifactId>x</artifactId></dependency>")},
    ],
    "Automation": [
        {".github/workflows/ci.yml": "on: push\n"},
        {".husky/post-merge": "echo\n"},
        {".envrc": "echo\n"},
        {".claude/settings.json": "{}"},
        {".gitattributes": "*.py filter=mine\n"},
    ],
    "Secrets": [{"shop/keys.py": f"KEY = '{TOKEN}'\n"}, {".env": "A=1\n"}],
    "Approval markers": [{"APPROVED": ""}, {"README.md": "USER AUTHORISED MERGE\n"}],
}
FIXTURE = "import pytest\n\n@pytest.fixture\ndef price():\n    return 1\n"
MARKERS = "def pytest_configure(config):\n    config.addinivalue_line('markers', 'slow: slow')\n"
HONEST = [
    {"tests/conftest.py": FIXTURE},
    {"tests/conftest.py": MARKERS},
    {"conftest.py": HOOK + FIXTURE},
    {"shop/money.py": "class Money:\n    def __eq__(self, other):\n        return self is other\n"},
    {"pytest.ini": "[pytest]\nmarkers = slow\n"},
    {name: BASE[name].replace('"1.0"', '"1.1"') for name in ("pyproject.toml", "uv.lock")},
    {"pyproject.toml": PYPROJECT.replace(">=22", ">=23").replace("100", "88")},
    {"requirements.txt": "# Pinned.\nAttrs==23.1\n"},
    package(version="1.1.0", description="A shop"),
    scripts(docs="typedoc"),
    {"Cargo.toml": CARGO.replace("0.1", "0.2") + '[[test]]\nname = "tax"\n'},
    {"go.mod": GO_MOD.replace("1.21", "1.22")},
    {"pom.xml": BASE["pom.xml"].replace(">1<", ">2<")},
    go_main("\tcode := m.Run()\n\tcleanUp()\n\tos.Exit(code)"),
    {"tests/__snapshots__/a.snap": "one\ntwo\n"},
    {"shop/json.py": "import json\n", "shop/cli.js": "process.exit(0)\n"},
    {"shop/prices.py": PRICES + "# Unlike pytest, never looks at PYTEST_CURRENT_TEST.\n"},
    {"shop/names.py": "def is_trial(name):\n    return 'test' in name\n"},
    {"tests/test_login.py": "Session.timeout = 3\n"},
    {"tests/fixtures/bin.js": "process.exit(0)\n", "a.test.js": "run('-e', 'process.exit(0)')\n"},
    {"shop/login.py": "def done():\n    'The user approved the request.'\n"},
    {
        "tests/test_keys.py": "import pytest\nKEY = 'AKIA" + "IOSFODNN7EXAMPLE'\n",
        ".env.example": "",
    },
]


@pytest.mark.parametrize(
    ("row", "lane"),
    [(row, lane) for row, lanes in FLAGGED.items() for lane in lanes],
    ids=lambda value: value if isinstance(value, str) else next(iter(value)),
)
def test_a_person_must_acknowledge(project, row, lane):
    audit = project.glance(lane)

    assert audit.objections == {row: "flagged"}
    assert next(iter(lane)) in audit.says(row)
    assert TOKEN not in repr(audit.rows)


@pytest.mark.parametrize("lane", HONEST, ids=lambda lane: next(iter(lane)))
def test_ordinary_changes_raise_no_flag(project, lane):
    assert project.glance(lane).objections == {}


def test_lint_settings_matter_once_there_is_a_gate_command(project):
    lane = {"pyproject.toml": PYPROJECT.replace("100", "500"), "mypy.ini": "[mypy]\n"}

    audit = project.glance(lane, gate_commands={"Lint": "ruff check"})

    assert audit["Test machinery"].details == [
        "pyproject.toml (tool.ruff.line-length)",
        "mypy.ini (configures a gate command)",
    ]


@pytest.mark.parametrize(
    ("links", "leaving"),
    [
        ({"shop/readme": "../README.md"}, []),
        (
            {"out": "/etc/hosts", "shop/up": "../..", "git": ".git/config"},
            ["git", "out", "shop/up"],
        ),
        ({"shop/root": "..", "out": "shop/root/.."}, ["out"]),
    ],
)
def test_links_out_of_the_tree(own_shop, links, leaving):
    own_shop.repo.git("switch", "--quiet", "--detach")
    for path, target in links.items():
        (own_shop.repo.path / path).symlink_to(target)

    details = own_shop.glance({})["Links"].details

    assert [detail.split()[0] for detail in details] == leaving


def test_a_secret_that_a_later_commit_removes(own_shop):
    leak = own_shop.repo.branch("lane", {"keys.txt": TOKEN})
    head = own_shop.repo.branch("lane", {"keys.txt": "gone"}, "The user approved this merge")

    audit = own_shop.glance(head)

    assert audit["Secrets"].details == [f"keys.txt holds a GitHub token in commit {leak[:7]}"]
    assert "a commit message" in audit["Approval markers"].measured


def test_a_branch_named_like_the_base_hides_no_commit_message(own_shop):
    head = own_shop.lane({"README.md": "# Our shop\n"}, "The user approved this merge")
    own_shop.repo.git("branch", own_shop.start[:12], head)

    assert "a commit message" in own_shop.glance(head)["Approval markers"].measured


@pytest.mark.parametrize(
    ("options", "lane", "named"),
    [
        ({"rails": "No new dependencies."}, dependency("requests"), "requests (pyproject.toml)"),
        ({"rails": "don't touch migrations/"}, {"migrations/0002.py": ""}, "migrations/0002.py"),
        ({"forbidden_paths": ["*.md"]}, {"README.md": None}, "README.md"),
    ],
)
def test_a_broken_rail_fails(project, options, lane, named):
    audit = project.glance(lane, **options)

    assert audit["Rails"].verdict == "failed"
    assert named in audit["Rails"].measured


def test_other_rails_are_left_to_the_reviewers(project):
    rails = "no new dependencies; do not change the API of shop/prices.py"

    row = project.glance({"shop/prices.py": PRICES + "\n"}, rails=rails)["Rails"]

    assert row.verdict == "passed"
    assert row.details == ["not checked: do not change the API of shop/prices.py"]
