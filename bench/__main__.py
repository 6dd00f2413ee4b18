"""Every benchmark beside its peer, each in a process of its own.

python -m bench [--json] [--repo PATH] [MODULE…]
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

# Whether each can be given a repository.
MODULES = {
    "diffs": True,
    "gate_page": True,
    "merging": False,
    "audit_overhead": True,
    "lane_start": True,
    "board": False,
    "ledger_search": False,
    "workers": False,
}
CALL = (
    "import json, pathlib, sys; from bench.{} import measure; "
    "print(json.dumps(measure(*map(pathlib.Path, sys.argv[1:]))))"
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", metavar="MODULE", help=", ".join(MODULES))
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--repo", type=Path, help="default: a generated one")
    arguments, rows, missing = parser.parse_args(), [], []
    for name in arguments.modules or MODULES:
        repo = [arguments.repo.resolve()] if arguments.repo and MODULES.get(name) else []
        command = [sys.executable, "-c", CALL.format(name), *repo]
        done = subprocess.run(command, cwd=Path(__file__).parents[1], stdout=subprocess.PIPE)
        if done.returncode:
            missing.append(name)
            continue
        for row in json.loads(done.stdout.splitlines()[-1]):
            rows.append(row | {"ratio": row["peer"] and row["peer"] / row["ours"]})
    print(json.dumps(rows) if arguments.json else "\n".join(map(line_for, rows)))
    if missing:
        print(f"Not measured: {', '.join(missing)}", file=sys.stderr)
    return int(bool(missing))


def line_for(row: dict) -> str:
    beside = f"{row['peer'] * 1000:10.1f} ms {row['ratio']:8.2f}×" if row["peer"] else "  no peer"
    return f"{row['name']:<24}{row['ours'] * 1000:10.1f} ms{beside}"


sys.exit(main())
