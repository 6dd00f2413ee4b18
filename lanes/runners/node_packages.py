"""Installing a Node project's packages, and calling its `test` script."""

import re
import shutil

from lanes.runners.project import Project, table
from lanes.runners.runner import Commands

SOURCE_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")

_LOCKFILES = {
    "pnpm": ("pnpm-lock.yaml",),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
}
_DEPENDENCY_TABLES = ("dependencies", "devDependencies", "optionalDependencies")
# Links stay links, so that a relative one leads into the new checkout.
_COPY_PACKAGES = 'cp -RP "$SENTINEL_PROJECT/node_modules/." node_modules'
_SCRIPT_CALL = re.compile(r"(?:npm|pnpm|yarn|bun) (?:run(?:-script)? )?([\w:.-]+)")


def last_test_step(project: Project) -> str:
    """The command of the `test` script that added flags reach."""
    return _steps(_script(project, "test"))[-1]


def all_test_steps(project: Project) -> list[str]:
    """The commands of the `test` script, with calls of other scripts spelled out."""
    steps = _steps(_script(project, "test"))
    for _ in range(3):
        steps = [inner for step in steps for inner in _steps(_called_script(project, step) or step)]
    return steps


def commands_for(project: Project, program: str, flags: str) -> Commands | None:
    """Runs `program` with reporter flags, if that is how the package runs its tests."""
    calls_program = re.compile(rf"(?:^|[\s/])(?:{program})(?:\.m?js)?(?:\s|$)")
    steps = all_test_steps(project)
    if calls_program.search(last_test_step(project)):
        return Commands(install(project), run_script(project, "test", flags))
    if calls_program.search(steps[-1]):
        # npm hands flags on to an inner `npm run` only after a second `--`.
        inner_npm = last_test_step(project).startswith("npm ")
        flags = f"-- {flags}" if inner_npm else flags
        return Commands(install(project), run_script(project, "test", flags))
    own_steps = [step for step in steps if calls_program.search(step)]
    if len(own_steps) == 1:
        # Flags cannot reach the middle of a script, so that step is run by itself.
        command = f'PATH="$PWD/node_modules/.bin:$PATH" {own_steps[0]} {flags}'
        return Commands(install(project), command)
    name = program.partition("|")[0]
    if steps == [""] and name in _dependencies(project):
        return Commands(install(project), f"node_modules/.bin/{name} {flags}")
    return None


def plain_test_script(project: Project) -> Commands | None:
    """The `test` script as it stands, for a runner that Sentinel has no flags for."""
    if not _script(project, "test"):
        return None
    return Commands(install(project), run_script(project, "test"))


def run_script(project: Project, script: str, flags: str = "") -> str:
    manager = _manager(project)
    # `bun test` is Bun's own runner, not the script.
    verb = f"run {script}" if manager == "bun" else script
    separator = "--" if flags and manager == "npm" else ""
    return " ".join(filter(None, (_program(project, manager), verb, separator, flags)))


def install(project: Project) -> str:
    """Starts from the user's own packages where it can, so that it needs no network."""
    manager = _manager(project)
    program = _program(project, manager)
    is_installed = (project.root / "node_modules").is_dir()
    is_tracked = any(path.startswith("node_modules/") for path in project.tracked)
    if project.has(*_LOCKFILES[manager]):
        if manager != "npm":
            frozen = "--immutable" if _is_modern_yarn(project) else "--frozen-lockfile"
            return f"{program} install {frozen}"
        # `npm ci` would throw the copy away. This changes only what differs from the lockfile.
        update = f"{_COPY_PACKAGES} && npm install --no-save --no-audit"
        return update if is_installed and not is_tracked else "npm ci"
    if is_tracked:
        return ""
    fetch = "npm install --no-package-lock" if manager == "npm" else f"{program} install"
    if is_installed:
        # With nothing missing, an install would only remove the packages that are not declared.
        return f"{_COPY_PACKAGES} && (npm ls >/dev/null || {fetch})"
    has_workspaces = "workspaces" in project.manifest("package.json")
    return fetch if _dependencies(project) or has_workspaces else ""


def _manager(project: Project) -> str:
    declared = str(project.manifest("package.json").get("packageManager")).partition("@")[0]
    if declared in _LOCKFILES:
        return declared
    return next((name for name, files in _LOCKFILES.items() if project.has(*files)), "npm")


def _program(project: Project, manager: str) -> str:
    if manager == "npm" or shutil.which(manager):
        return manager
    pinned = "packageManager" in project.manifest("package.json") and manager != "bun"
    return f"corepack {manager}" if pinned and shutil.which("corepack") else f"npx -y {manager}"


def _is_modern_yarn(project: Project) -> bool:
    return _manager(project) == "yarn" and "__metadata:" in project.text("yarn.lock")


def _dependencies(project: Project) -> set[str]:
    package = project.manifest("package.json")
    return {name for key in _DEPENDENCY_TABLES for name in table(package, key)}


def _script(project: Project, name: str) -> str:
    script = table(project.manifest("package.json"), "scripts").get(name)
    # `npm init` writes a test script that only says there is none.
    return script if isinstance(script, str) and "no test specified" not in script else ""


def _called_script(project: Project, step: str) -> str:
    call = _SCRIPT_CALL.fullmatch(step)
    return _script(project, call[1]) if call else ""


def _steps(script: str) -> list[str]:
    return [step.strip() for step in re.split(r"&&|;", script.strip().rstrip(";"))]
