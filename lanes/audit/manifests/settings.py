"""The settings in a file that decide how tests and gate commands run."""

import ast
import re
from collections.abc import Callable
from typing import Any

from lanes.audit.manifests.documents import UNREADABLE, document, flattened, xml

WHOLE_FILE = ""
# Ordinary new tests need these, and they cannot change a result.
DECLARATION = re.compile(r"(?:.*\.)?markers|test|bench|example")

LINTERS = r"ruff|mypy|pyright|basedpyright|ty|black|isort|pylint|flake8|pycodestyle|importlinter"
FOR_GATES = re.compile(rf"(?:tool\.)?(?:{LINTERS})\b|eslintConfig|prettier|(?:workspace\.)?lints\.")
FOR_TESTS = {
    "pyproject.toml": r"""tool\.(?:pytest|coverage|tox|nox|poe|taskipy|pdm\.scripts|hatch\.envs)
        | .*\bpytest11\b | build-system\.(?:build-backend|backend-path) | .*\.(?:hooks|cmdclass)\.
        | .*force-include""",
    "setup.cfg": r"tool:pytest|coverage:|tox:|testenv|options\.entry_points\.pytest11",
    "package.json": r"(?:jest|vitest|mocha|ava|tap|c8|nyc|babel|config|wireit)\b",
    "Cargo.toml": r"""lib\.(?:test|doctest|harness) | package\.(?:autotests|build$) | profile\.
        | workspace\.(?:exclude|default-members) | (?:test|bench|example|harness)$""",
    "pytest.ini": r".",
    "tox.ini": rf"(?!{LINTERS})",
}
RUN_BY_INSTALL = r"(?:pre|post)?(?:install|prepare|test)"
HARMLESS_HOOKS = ("addoption", "generate_tests", "report_header", "make_parametrize_id")
PLUGIN_NAME = re.compile(rf"pytest_(?!{'|'.join(HARMLESS_HOOKS)})\w+|collect_ignore(?:_glob)?")


def changed_settings(path: str, before: str, after: str, commands: str) -> list[str]:
    """The keys that differ, or WHOLE_FILE. `commands` are all that the project runs."""
    name = path.rpartition("/")[2]
    try:
        if name in FOR_TESTS:
            old, new = (keyed(name, text, commands) for text in (before, after))
        elif name in READERS:
            old, new = READERS[name](before), READERS[name](after)
        else:
            return [WHOLE_FILE]
    except UNREADABLE:
        return [WHOLE_FILE]
    return sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key))


def keyed(name: str, text: str, commands: str) -> dict[str, Any]:
    values = flattened(document(name, text))
    if name == "Cargo.toml":
        targets = [values.get(kind) for kind in ("test", "bin")]
        switches = {"harness", "test", "required-features"}
        listed = [each for kind in targets if isinstance(kind, list) for each in kind]
        values["harness"] = [
            t for t in listed if isinstance(t, dict) and switches & t.keys()
        ] or None
    wanted = re.compile(FOR_TESTS[name], re.X)
    found = {
        key: value for key, value in values.items() if wanted.match(key) or FOR_GATES.match(key)
    }
    return found | (scripts_run(values, commands) if name == "package.json" else {})


def scripts_of(package: str, commands: str) -> list[str]:
    try:
        values = flattened(document("package.json", package))
    except UNREADABLE:
        return []
    return [str(script) for script in scripts_run(values, commands).values()]


def scripts_run(values: dict[str, Any], commands: str) -> dict[str, Any]:
    """The package's scripts that an install or one of the commands leads to."""
    scripts = {k.removeprefix("scripts."): v for k, v in values.items() if k.startswith("scripts.")}
    waiting = [name for name in scripts if re.fullmatch(RUN_BY_INSTALL, name)]
    reached = {f"scripts.{name}": scripts.pop(name) for name in waiting}
    texts, seen = [commands, *map(str, reached.values())], set[str]()
    while texts:
        words = set(re.findall(r"[\w:.*-]+", texts.pop())) - seen
        seen |= words
        for word in words:
            names = [word, f"pre{word}", f"post{word}"]
            if word.endswith(":*"):
                names += [name for name in scripts if name.startswith(word.rstrip("*"))]
            for name in scripts.keys() & names:
                reached[f"scripts.{name}"] = script = scripts.pop(name)
                texts.append(str(script))
    return reached


def plugin_parts(text: str) -> dict[str, Any]:
    """What makes a conftest.py a plugin, rather than a home for fixtures."""
    parts: dict[str, list[str]] = {}
    for node in ast.walk(ast.parse(text)):
        names = []
        if isinstance(node, ast.FunctionDef) and not only_declares_markers(node):
            names = [node.name, *re.findall(r"specname='(\w+)", ast.unparse(node))]
        elif isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr):
            names = re.findall(r"^\w+|(?<=\[')\w+", ast.unparse(node))
        elif isinstance(node, ast.ImportFrom):
            names = [alias.asname or alias.name for alias in node.names]
        for name in filter(PLUGIN_NAME.fullmatch, names):
            parts.setdefault(name, []).append(ast.dump(node))
    return parts


def only_declares_markers(function: ast.FunctionDef) -> bool:
    body = function.body[1:] if ast.get_docstring(function) else function.body
    declares = re.compile(r"config\.addinivalue_line\('markers', (?:'[^']*'|\"[^\"]*\")\)")
    return all(declares.fullmatch(ast.unparse(statement)) for statement in body)


def maven_parts(text: str) -> dict[str, Any]:
    project = xml(text)
    return {
        section: [
            (each.tag, (each.text or "").strip())
            for each in project.iterfind(f"{section}//*")
            if not re.search(r"(?i)version$|outputTimestamp", each.tag)
        ]
        for section in ("build", "profiles", "properties")
    }


def lines_with(words: str) -> Callable[[str], dict[str, Any]]:
    return lambda text: {WHOLE_FILE: re.findall(rf"^.*?(?:{words}).*", text, re.MULTILINE)}


READERS: dict[str, Callable[[str], dict[str, Any]]] = {
    "conftest.py": plugin_parts,
    "pom.xml": maven_parts,
    "setup.py": lines_with(r"pytest11|cmdclass|sitecustomize|\.pth\b"),
    "go.mod": lines_with(r"godebug|^ignore\b"),
}
