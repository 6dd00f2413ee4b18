"""How a fresh checkout of a Python project gets an interpreter with its dependencies."""

import hashlib
import os
import shlex
import shutil
from pathlib import Path

from lanes.runners import python_manifests as manifests
from lanes.runners.project import Project, table
from lanes.runners.python_venv import UserVenv, has_src_layout
from lanes.runners.runner import Commands

_PYTHON = ".venv/bin/python"
_PIP = f"{_PYTHON} -m pip"


def python_commands(project: Project, arguments: str, *, needs: str = "") -> Commands:
    """Commands that run `python ARGUMENTS`, with the package `needs` installed."""
    steps = _with_uv(project, needs) or _with_poetry(project, needs) or _with_pip(project, needs)
    test = f"{_PYTHON if steps else _python_on_path()} {arguments}"
    if has_src_layout(project) and not manifests.is_installable(project):
        test = f'PYTHONPATH="$PWD/src" {test}'
    if steps and manifests.has_scripts(project):
        # Otherwise a test that calls the project's own command could find an installed copy.
        test = f'PATH="$PWD/.venv/bin:$PATH" {test}'
    return Commands(" && ".join(steps), test)


def _with_uv(project: Project, needs: str) -> list[str]:
    uv = _find_uv()
    if not uv or not project.has("uv.lock"):
        return []
    sync = [uv, "sync --frozen"]
    if venv := UserVenv.find(project):
        # The sandbox has a home of its own, where uv would download Python again.
        sync.append(f"--python {venv.python}")
    if table(project.manifest("pyproject.toml"), "tool", "uv", "workspace"):
        sync.append("--all-packages")
    sync += (f"--extra {extra}" for extra in manifests.extras(project))
    sync += (f"--group {group}" for group in manifests.groups(project) if group != "dev")
    if needs and f'name = "{needs}"' not in project.text("uv.lock"):
        return [" ".join(sync), f"{uv} pip install -q {needs}"]
    return [" ".join(sync)]


def _with_poetry(project: Project, needs: str) -> list[str]:
    if not project.has("poetry.lock") or not shutil.which("poetry"):
        return []
    install = ["POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction"]
    if not manifests.is_installable(project):
        install.append("--no-root")
    install += (f"--extras {extra}" for extra in manifests.extras(project))
    install += (f"--with {group}" for group in manifests.poetry_groups(project))
    if needs and f'name = "{needs}"' not in project.text("poetry.lock"):
        return [" ".join(install), f"{_PIP} install -q {needs}"]
    return [" ".join(install)]


def _with_pip(project: Project, needs: str) -> list[str]:
    venv = UserVenv.find(project)
    wanted = [word for path in manifests.requirement_files(project) for word in ("-r", path)]
    itself = _own_requirements(project)
    if needs and not manifests.declares(project, needs):
        at_hand = venv.has(needs) if venv else not wanted + itself and _is_beside_python(needs)
        wanted += [] if at_hand else [needs]
    if venv is None:
        install = f"{_PIP} install -q {shlex.join(wanted + itself)}"
        return [f"{_python_on_path()} -m venv .venv", install] if wanted + itself else []
    # uv does not see borrowed packages, and would fetch them all again.
    uv = "" if venv.has("pip") or venv.can_add_pip else _find_uv()
    install = f"{f'{uv} pip' if uv else _PIP} install -q"
    steps = venv.create_borrower(with_pip=bool(wanted + itself) and not (uv or venv.has("pip")))
    if manifests.is_plain_package(project) and manifests.required_names(project) <= venv.packages:
        # Installing the project fetches its build tools, so that waits until its manifest changes.
        unchanged = f"git hash-object pyproject.toml | grep -q ^{_blob_id(project)}"
        steps += [f"{install} {shlex.join(wanted)}"] if wanted else []
        return [*steps, f"({unchanged} || {install} {shlex.join(itself)})"]
    return [*steps, f"{install} {shlex.join(wanted + itself)}"] if wanted + itself else steps


def _own_requirements(project: Project) -> list[str]:
    extras = ",".join(manifests.extras(project))
    editable = ["-e", f".[{extras}]" if extras else "."]
    loose = manifests.loose_requirements(project)
    return editable + loose if manifests.is_installable(project) else loose


def _blob_id(project: Project) -> str:
    content = project.text("pyproject.toml").encode()
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()[:12]


def _find_uv() -> str:
    if shutil.which("uv"):
        return "uv"
    # `uv run` and `uvx` say where uv is, even when it is not on PATH.
    return shlex.quote(shutil.which(os.environ.get("UV", "")) or "").removeprefix("''")


def _python_on_path() -> str:
    return "python" if shutil.which("python") and not shutil.which("python3") else "python3"


def _is_beside_python(program: str) -> bool:
    python = shutil.which(_python_on_path())
    return python is not None and Path(python).with_name(program).exists()
