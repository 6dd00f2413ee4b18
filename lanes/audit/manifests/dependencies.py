"""The dependencies that a manifest declares."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from lanes.audit.diff import Diff
from lanes.audit.manifests.documents import UNREADABLE, document, flattened, xml
from lanes.audit.paths import MANIFESTS, REQUIREMENTS

PYTHON_LISTS = re.compile(
    r"project\.(?:optional-)?dependencies|dependency-groups\.|build-system\.requires"
    r"|tool\.(?:uv\.\w+-dependencies|pdm\.dev-dependencies|hatch\.envs\.\w+\.[\w-]*dependencies)"
    r"|options\.(?:\w+_requires?)"
)
TABLE_ENTRY = re.compile(
    r"(?:.*\.)?(?:(?:dev-|build-|dev|peer|optional)?[dD]ependencies|(?:dev-)?packages"
    r"|require(?:-dev)?|overrides|resolutions|patch\.[^.]+|uv\.sources)\.(.+)"
)
ELSEWHERE = re.compile(r"[/:]")
SOURCE_KEYS = ("git", "path", "url", "package", "registry", "index", "file")
DETAIL_KEYS = (
    r"version|features|optional|default-features|workspace|extras|python|markers|rev|tag|branch"
)


def new_dependencies(diff: Diff) -> list[str]:
    """As `name (path)`. One that moves between files or groups is not new."""
    manifests = [c for c in diff.changes if c.path in MANIFESTS or c.path in REQUIREMENTS]
    old = {name for c in manifests for name in declared(c.old_path, diff.before(c))}
    return [
        f"{name} ({change.path})"
        for change in manifests
        for name in sorted(declared(change.path, diff.after(change)) - old)
    ]


def declared(path: str, text: str) -> set[str]:
    """Each name, with where it comes from unless that is the usual registry."""
    name = path.rpartition("/")[2]
    try:
        if path in REQUIREMENTS:
            return set(requirements(text.splitlines()))
        if name == "setup.py":
            return set(requirements(setup_arguments(text)))
        if name == "pom.xml":
            entries = xml(text).iter("dependency")
            return {f"{e.findtext('groupId')}:{e.findtext('artifactId')}" for e in entries}
        if name in LINES:
            return {" ".join(found.split()) for found in re.findall(LINES[name], text, re.M)}
        return set(in_tables(flattened(document(name, text))))
    except UNREADABLE:
        return {"whatever this unreadable file declares"}


LINES = {
    "go.mod": r"^(?:require|replace)?[ \t]++(\S++(?=.* v\d)(?!.*(?:=>|// indirect))|\S.*=> *\S+)",
    "Gemfile": r"""^[ \t]*gem\s+["']([^"']+)""",
    **dict.fromkeys(
        ("build.gradle", "build.gradle.kts"),
        r"""(?:mplementation|api|Only)\s*+\(?["']([^"':]++:[^"':]+)""",
    ),
}


def in_tables(values: dict[str, Any]) -> Iterator[str]:
    for key, value in values.items():
        if PYTHON_LISTS.match(key):
            listed = value.splitlines() if isinstance(value, str) else value
            yield from requirements(listed if isinstance(listed, list) else [])
        elif entry := TABLE_ENTRY.fullmatch(key):
            name, _, detail = entry[1].rpartition(".")
            if name and detail in SOURCE_KEYS:
                yield f"{name} from {value}"
            elif name and re.fullmatch(DETAIL_KEYS, detail):
                yield name
            elif key.startswith("tool.setuptools."):
                continue
            else:
                is_elsewhere = isinstance(value, str) and ELSEWHERE.search(value)
                yield f"{entry[1]} from {value}" if is_elsewhere else entry[1]


def requirements(lines: list[Any]) -> Iterator[str]:
    for line in (re.sub(r"(^|\s)#.*", "", str(each)).strip() for each in lines):
        if re.match(r"-[rc] |--hash|-e \.(?:\[|$)|\{", line):
            continue
        if ELSEWHERE.search(line.partition(";")[0].partition("--hash")[0]):
            yield line
        elif name := re.match(r"\w[\w.-]*", line):
            yield re.sub(r"[-_.]+", "-", name[0]).lower()


def setup_arguments(text: str) -> list[str]:
    """The strings in `install_requires=[…]` and its kin, and in variables named like them."""
    nodes = list(ast.walk(ast.parse(text)))
    named = [(node.arg or "", node.value) for node in nodes if isinstance(node, ast.keyword)]
    named += [(ast.unparse(n.targets[0]), n.value) for n in nodes if isinstance(n, ast.Assign)]
    values = [value for name, value in named if re.search(r"(?i)requir|deps", name)]
    lists = (each for value in values for each in ast.walk(value) if isinstance(each, ast.List))
    return [
        str(item.value) for each in lists for item in each.elts if isinstance(item, ast.Constant)
    ]
