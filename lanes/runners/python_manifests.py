"""What a Python project declares that it needs for its tests."""

import re
from typing import Any

from lanes.runners.project import Project, table

_TEST_NAMES = ("test", "tests", "testing")
_DEVELOPMENT_NAMES = ("dev", "develop", "development")
_REQUIREMENTS = re.compile(r"(?:requirements/([\w-]+)|([\w-]*requirements[\w-]*))\.txt")
_BASE_NAMES = ("", "base", "common", "main")
_PLAIN_BACKENDS = ("setuptools", "hatchling", "flit_core", "poetry", "pdm", "uv_build")
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")


def is_installable(project: Project) -> bool:
    """Whether the project is a package. Many a pyproject.toml only holds settings."""
    pyproject = project.manifest("pyproject.toml")
    if table(pyproject, "tool", "poetry").get("package-mode") is False:
        return False
    return "build-system" in pyproject or "setup(" in project.text("setup.py")


def is_plain_package(project: Project) -> bool:
    """Whether it runs from its source, with nothing compiled, generated or put on PATH."""
    pyproject = project.manifest("pyproject.toml")
    metadata = table(pyproject, "project")
    backend = str(table(pyproject, "build-system").get("build-backend", "setuptools"))
    return (
        is_installable(project)
        and "name" in metadata
        and metadata.keys().isdisjoint(("dynamic", "scripts", "gui-scripts", "entry-points"))
        and backend.startswith(_PLAIN_BACKENDS)
        and not project.named("setup.py", "hatch_build.py", "*.pyx", "*.c", "*.cpp", "*.rs")
    )


def required_names(project: Project) -> set[str]:
    """The packages that pyproject.toml asks for on every platform, tests included."""
    metadata = table(project.manifest("pyproject.toml"), "project")
    required = _strings(metadata.get("dependencies")) + loose_requirements(project)
    for extra in extras(project):
        required += _strings(table(metadata, "optional-dependencies").get(extra))
    return {package_name(each) for each in required if ";" not in each}


def package_name(requirement: str) -> str:
    return re.sub(r"[-.]", "_", re.split(r"[^\w.-]", requirement.strip())[0]).lower()


def declares(project: Project, package: str) -> bool:
    """Whether installing the project's test requirements brings in that package or a plugin."""
    pyproject = project.manifest("pyproject.toml")
    optional = table(pyproject, "project", "optional-dependencies")
    texts = [project.text(path) for path in requirement_files(project)]
    texts += loose_requirements(project) + [str(optional.get(name)) for name in extras(project)]
    texts.append(str(table(pyproject, "project").get("dependencies")))
    pattern = re.compile(rf"(?:^|['\"]){re.escape(package)}\b", re.MULTILINE)
    return any(pattern.search(text) for text in texts)


def mentions(project: Project, word: str) -> bool:
    paths = (*_MANIFESTS, "tox.ini", "uv.lock", "poetry.lock", *requirement_files(project))
    return any(word in project.text(path) for path in paths)


def has_scripts(project: Project) -> bool:
    marks = ("[project.scripts]", "[tool.poetry.scripts]", "console_scripts")
    return any(mark in project.text(path) for path in _MANIFESTS for mark in marks)


def requirement_files(project: Project) -> list[str]:
    purposes = {
        path: (match[1] or match[2]).replace("requirements", "").strip("-_")
        for path in sorted(project.tracked)
        if (match := _REQUIREMENTS.fullmatch(path))
    }
    for folder in _TEST_NAMES:
        if project.has(f"{folder}/requirements.txt"):
            purposes[f"{folder}/requirements.txt"] = folder
    wanted = (*_BASE_NAMES, *_for_tests(set(purposes.values())))
    return [path for path, purpose in purposes.items() if purpose in wanted]


def extras(project: Project) -> list[str]:
    pyproject = project.manifest("pyproject.toml")
    names = {*table(pyproject, "project", "optional-dependencies")}
    names |= {*table(pyproject, "tool", "poetry", "extras")}
    after_setup_py = project.text("setup.py").partition("extras_require")[2]
    names |= {*re.findall(r"\b(\w+)['\"]? ?[:=] ?[\[\w]", after_setup_py)}
    after_setup_cfg = project.text("setup.cfg").partition("[options.extras_require]")[2]
    names |= {*re.findall(r"^(\w+) *=", after_setup_cfg.partition("\n[")[0], re.MULTILINE)}
    return _for_tests(names)


def groups(project: Project) -> list[str]:
    return _for_tests({*table(project.manifest("pyproject.toml"), "dependency-groups")})


def poetry_groups(project: Project) -> list[str]:
    return _for_tests({*table(project.manifest("pyproject.toml"), "tool", "poetry", "group")})


def loose_requirements(project: Project) -> list[str]:
    """What `pip install -e .` leaves out, spelled out since older pips cannot read groups."""
    pyproject = project.manifest("pyproject.toml")
    found = _group_members(table(pyproject, "dependency-groups"), groups(project))
    found += _strings(table(pyproject, "tool", "uv").get("dev-dependencies"))
    poetry = table(pyproject, "tool", "poetry")
    found += table(poetry, "dev-dependencies")
    for group in poetry_groups(project):
        found += table(poetry, "group", group, "dependencies")
    if not is_installable(project):
        found += _strings(table(pyproject, "project").get("dependencies"))
        found += (name for name in table(poetry, "dependencies") if name != "python")
        for extra in extras(project):
            found += _strings(table(pyproject, "project", "optional-dependencies").get(extra))
    return list(dict.fromkeys(found))


def _for_tests(names: set[str]) -> list[str]:
    """The sets meant for tests, or failing that the larger ones meant for development."""
    return sorted(names.intersection(_TEST_NAMES) or names.intersection(_DEVELOPMENT_NAMES))


def _group_members(all_groups: dict[str, Any], names: list[str]) -> list[str]:
    members: list[str] = []
    pending = list(names)
    for name in pending:
        entries = all_groups.get(name)
        members += _strings(entries)
        for entry in entries if isinstance(entries, list) else []:
            included = table(entry).get("include-group")
            if isinstance(included, str) and included not in pending:
                pending.append(included)
    return members


def _strings(entries: Any) -> list[str]:
    return [each for each in entries if isinstance(each, str)] if isinstance(entries, list) else []
