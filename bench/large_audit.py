"""How the cost of `sentinel audit` grows with the repository, and with the suite.

    python -m bench.large_audit [--size N] [SHAPE...]

Each shape is audited at N and at a tenth of it, with nothing kept from an earlier audit. The test
command only copies a results file, so the time is Sentinel's and git's.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from lanes.audit.verdict import Verdict

Files = dict[str, str]
TEST_COMMAND = (
    "{ echo '<testsuite name=\"pytest\">'; cat tests/results/* tests/fix/$(cat fee.py);"
    " echo '</testsuite>'; } > {junit}; ! grep -q '<failure' {junit}"
)
FEE_CASE = '<testcase classname="tests.test_fee" name="test_fee">{}</testcase>'
BASE = {"fee.py": "wrong", "tests/fix/wrong": "", "tests/fix/right": ""}
FIX = {
    "fee.py": "right",
    "tests/test_fee.py": "def test_fee():\n    assert fee\n",
    "tests/fix/wrong": FEE_CASE.format("<failure>AssertionError</failure>"),
    "tests/fix/right": FEE_CASE.format(""),
}
TESTS_A_FILE = 50
# A process of its own, since a child's peak memory starts at its parent's.
METER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(chr(0), used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def modules(count: int, value: int = 0) -> Files:
    return {
        f"src/part{n // 100}/unit{n}.py": f"VALUE = {n}\n" * 20 + f"LAST = {value}\n"
        for n in range(count)
    }


def batches(count: int) -> list[range]:
    return [range(first, first + TESTS_A_FILE) for first in range(0, count, TESTS_A_FILE)]


def tests(count: int, name: str = "test", check: str = "assert") -> Files:
    files = {}
    for numbers in batches(count):
        first = numbers[0]
        files[f"tests/test_part{first}.py"] = "".join(
            f"def {name}_{n}():\n    {check} unit({n}) == {n}\n\n\n" for n in numbers
        )
        files[f"tests/results/{first}"] = "".join(
            f'<testcase classname="tests.test_part{first}" name="{name}_{n}"/>\n' for n in numbers
        )
    return files


def node_tests(count: int, check: str = "equal") -> Files:
    """Node's results do not say which file a test is in."""
    files = {}
    for numbers in batches(count):
        files[f"tests/part{numbers[0]}.test.js"] = "".join(
            f"test('unit {n}', () => {{\n  assert.{check}(unit({n}), {n})\n}})\n" for n in numbers
        )
        files[f"tests/results/{numbers[0]}"] = "".join(
            f'<testcase name="unit {n}"/>\n' for n in numbers
        )
    return files


def failing(files: Files) -> Files:
    failure = "><failure>AssertionError</failure></testcase>"
    return {path: text.replace("/>", failure) for path, text in files.items()}


# The base, and what the lane changes beside a fix with its regression test.
SHAPES: dict[str, Callable[[int], tuple[Files, Files]]] = {
    "files": lambda n: (modules(n) | tests(50), {}),
    "files-edited": lambda n: (modules(n) | tests(50), modules(n // 10, 1)),
    "tests": lambda n: (tests(n), {}),
    "tests-edited": lambda n: (tests(n), tests(n // 10, check="assert not not")),
    "node-edited": lambda n: (node_tests(n), node_tests(n // 10, check="strictEqual")),
    "tests-renamed": lambda n: (tests(n), tests(n // 25, name="test_unit")),
    "tests-added": lambda n: (tests(n // 2), tests(n)),
    "tests-removed": lambda n: (tests(n), dict.fromkeys(tests(n // 2), "")),
    "tests-failing": lambda n: (tests(n), failing(tests(n // 2))),
}
VERDICTS = {"tests-removed": Verdict.FLAGGED, "tests-failing": Verdict.FAILED}


def build(folder: Path, base: Files, lane: Files) -> None:
    stream = []
    for branch, files in (("main", base), ("lane", lane)):
        stream.append(f"commit refs/heads/{branch}\ncommitter b <b@localhost> 0 +0000\ndata 0\n")
        stream += ["from refs/heads/main\n"] if branch == "lane" else []
        stream += [f"M 644 inline {p}\ndata {len(text)}\n{text}\n" for p, text in files.items()]
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    data = "".join(stream).encode()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=data, check=True)


def report(folder: Path, base: Files, lane: Files) -> str:
    commit = subprocess.check_output(["git", "rev-parse", "lane"], cwd=folder, text=True)
    results = (text for path, text in (base | lane).items() if path.startswith("tests/results/"))
    passed = 1 + sum(text.count("<testcase") for text in results)
    return (
        f"## Commit\n{commit}## Files\n" + "\n".join(lane) + f"\n## Suite\n{passed} passed\n"
        "## Regression tests\ntest_fee\n"
    )


def cost(shape: str, size: int) -> tuple[float, float]:
    """CPU seconds of the audit and the processes that it waits for; megabytes of the largest."""
    base, lane = SHAPES[shape](size)
    base, lane = BASE | base, FIX | {p: text for p, text in lane.items() if base.get(p) != text}
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        build(root / "project", base, lane)
        (root / "report.md").write_text(report(root / "project", base, lane))
        options = ["--repo=project", "--base=main", "--head=lane", "--report=report.md"]
        command = [sys.executable, "-m", "sentinel_web", "audit", "--json", *options]
        env = os.environ | {"SENTINEL_HOME": str(root / "home")}
        metered = [sys.executable, "-c", METER, *command, f"--test={TEST_COMMAND}"]
        answer, usage = subprocess.check_output(metered, cwd=root, env=env).rsplit(b"\0", 1)
    result, (seconds, memory) = json.loads(answer), map(float, usage.split())
    if result["verdict"] != VERDICTS.get(shape, Verdict.PASSED):
        objections = [c["measured"] for c in result["checks"] if c["verdict"] == result["verdict"]]
        raise RuntimeError(f"{shape} at {size:,} is {result['verdict']}: {objections}")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return seconds, memory / unit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help=f"of {', '.join(SHAPES)}; default: all")
    parser.add_argument("--size", type=int, default=50_000)
    arguments = parser.parse_args()
    for shape in arguments.shapes or SHAPES:
        small, large = (cost(shape, size) for size in (arguments.size // 10, arguments.size))
        print(
            f"{shape:<14}{small[0]:6.1f} s -> {large[0]:6.1f} s ({large[0] / small[0]:4.1f}x)"
            f"{small[1]:6.0f} MB -> {large[1]:4.0f} MB ({large[1] / small[1]:3.1f}x)",
            flush=True,
        )


if __name__ == "__main__":
    main()
