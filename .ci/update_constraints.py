"""Pin every dependency in pyproject.toml at the newest version that its bounds allow.

    .tools/bin/uv run --no-project .ci/update_constraints.py

uv.lock is not committed, because it records the download addresses of one machine.
"""

import os
import subprocess
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
PYPROJECT = ROOT / "pyproject.toml"
LIST_START = "constraint-dependencies = [\n"
EXPORT = "export --upgrade --all-extras --no-emit-project --no-hashes --no-annotate --no-header"


def resolve_requirements() -> list[str]:
    """Return `name==version` lines. Only a package with several versions keeps its markers."""
    command = [os.environ["UV"], *EXPORT.split()]
    lines = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    version_counts = Counter(line.partition("==")[0] for line in lines)
    return [
        line if version_counts[line.partition("==")[0]] > 1 else line.partition(" ;")[0]
        for line in lines
    ]


def main() -> None:
    text = PYPROJECT.read_text()
    prefix = text[: text.index(LIST_START)] + LIST_START
    try:
        PYPROJECT.write_text(f"{prefix}]\n")
        items = "".join(f'    "{line}",\n' for line in resolve_requirements())
        text = f"{prefix}{items}]\n"
    finally:
        PYPROJECT.write_text(text)


if __name__ == "__main__":
    main()
