"""Takes each guard out of a copy of the tree, and expects its test to pass only with it.

python -m bench.guards [WORDS…]    # only the guards whose names hold one of the words
"""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]
TESTS_FAILED = 1


def copy_tree(copy: Path) -> None:
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    for name in names.split("\0")[:-1]:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)


def run_test(copy: Path, test: str) -> int:
    file, _, name = test.partition(" ")
    command = [sys.executable, "-B", "-m", "pytest", "-x", f"tests/{file}", "-k", name]
    return subprocess.run(command, cwd=copy, capture_output=True).returncode


run_with_every_guard = cache(run_test)


def trouble_with(guard: dict, copy: Path) -> str:
    if status := run_with_every_guard(copy, guard["test"]):
        return f"even with it, pytest exits {status}"
    file = copy / guard["file"]
    whole = weakened = file.read_text()
    for code, instead in guard["edits"]:
        if whole.count(code) != 1:
            return f"{code} stands {whole.count(code)} times in {guard['file']}"
        weakened = weakened.replace(code, instead)
    file.write_text(weakened)
    status = run_test(copy, guard["test"])
    file.write_text(whole)
    return "" if status == TESTS_FAILED else f"without it, pytest exits {status}"


def main(words: list[str]) -> int:
    guards = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    chosen = [name for name in guards if not words or any(word in name for word in words)]
    troubles = []
    with tempfile.TemporaryDirectory() as copy:
        copy_tree(Path(copy))
        for name in chosen:
            troubles.append(trouble_with(guards[name], Path(copy)))
            print(f"✕ {name}: {troubles[-1]}" if troubles[-1] else f"✓ {name}", flush=True)
    print(f"{troubles.count('')} of {len(chosen)} removals were caught.")
    return int(any(troubles))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
