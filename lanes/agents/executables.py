"""Finding the file that a command on PATH runs, through the shims of version managers."""

import shutil
import subprocess
from pathlib import Path

from lanes.workspace.errors import WorkspaceError

# A shim is a link to one of these files, which picks the program by the name of the link.
# The value is the manager's command, in the same directory.
SHIM_MANAGERS = {"mise": "mise", "volta-shim": "volta"}
TIMEOUT_SECONDS = 20
NODE_SHEBANG = b"#!/usr/bin/env node\n"


def resolve_command(program: str) -> list[str]:
    """Return the argv that starts `program` without going through any shim.

    In a lane, a shim for `node` would obey the repository: it would pick the repository's version
    of Node, or refuse to run beside a configuration file that the user has not trusted.
    """
    path = resolve_executable(program)
    with path.open("rb") as file:
        is_node_script = file.read(len(NODE_SHEBANG)) == NODE_SHEBANG
    if is_node_script and shutil.which("node"):
        return [str(resolve_executable("node")), str(path)]
    return [str(path)]


def resolve_executable(program: str) -> Path:
    """Return the real path of `program`. Raise WorkspaceError if its shim has no target."""
    path = Path(shutil.which(program) or program).resolve()
    if path.name not in SHIM_MANAGERS:
        return path
    manager = path.with_name(SHIM_MANAGERS[path.name])
    try:
        # In the home directory, so that no repository's settings choose the program.
        result = subprocess.run(
            [manager, "which", program],
            cwd=Path.home(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = str(error)
    else:
        if result.returncode == 0 and (target := shutil.which(result.stdout.strip())):
            return Path(target).resolve()
        cause = result.stderr.strip().partition("\n")[0]
    raise WorkspaceError(
        f"{program} is a {manager.name} shim, and `{manager.name} which {program}` finds no "
        f"program in your home directory. Install it globally. {cause}".strip()
    )
