"""Node's built-in runner, `node --test`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from posixpath import basename

from lanes.runners import node_packages
from lanes.runners.blocks import blocks_at
from lanes.runners.cases import Case, Counts, Outcome
from lanes.runners.ids import TestId
from lanes.runners.junit import Entry, Report
from lanes.runners.project import Project
from lanes.runners.runner import Commands, Runner
from lanes.runners.text import short_lines
from lanes.runners.titles import fills_template, is_template

_TO_TERMINAL = "--test-reporter=spec --test-reporter-destination=stdout"
_TO_FILE = "--test-reporter=junit --test-reporter-destination="
_STARTS_RUNNER = re.compile(r"\b(?:node|tsx)\b.* --test(?:\s|$)")
_TOTAL = r"(tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) ([\d.]{1,15})"
_TOTALS_LINE = re.compile(rf"(?:[#ℹi]\ufe0f? )?{_TOTAL}(?:[ ,;|]+(?:[#ℹ] )?{_TOTAL})*")
_SCRIPT_FILE = re.compile(r"(?:/.*|\S+)\.[cm]?[jt]sx?")
# The title opens the call of `test`, `it` or one of their variants, or follows an `each` table.
_TITLE = re.compile(
    r"""(?:\b(?:test|it|specify)(?:\.\w+){0,3}|[)`])\(\s{0,80}(["'`])((?:\\.|(?!\1)[^\\\n]){1,500})\1"""
)
_CALL = re.compile(r"\b(?:test|it|specify)\b[.(]")


def detect(project: Project) -> Commands | None:
    steps = node_packages.all_test_steps(project)
    setup = node_packages.install(project)
    if steps == [""]:
        scripts = project.named("*.js", "*.mjs", "*.cjs")
        tests = [path for path in scripts if "test" in path][:50]
        uses_runner = any("node:test" in project.text(path) for path in tests)
        command = f"node --test {_TO_TERMINAL} {_TO_FILE}{{junit}}"
        return Commands(setup, command) if uses_runner else None
    own_steps = [step for step in steps if _STARTS_RUNNER.search(step)]
    if not own_steps:
        return None
    step = own_steps[0]
    if len(own_steps) > 1:
        # Each run would overwrite the result file of the one before, so read their TAP.
        test = node_packages.run_script(project, "test")
        own_reporter = any("--test-reporter" in each for each in own_steps)
        return Commands(setup, test if own_reporter else f"NODE_OPTIONS=--test-reporter=tap {test}")
    is_bare = node_packages.last_test_step(project).endswith(" --test")
    if is_bare and "NODE_OPTIONS" in " ".join(steps) and "--test-reporter" not in step:
        flags = f"{_TO_TERMINAL} {_TO_FILE}{{junit}}"
        return Commands(setup, node_packages.run_script(project, "test", flags))
    # Node takes flags after a file name for more files, and a lane may add one to the script. So
    # they go in by the environment, unless the script sets that itself.
    options = f"""{_TO_FILE}"'{{junit}}'\""""
    if "--test-reporter" not in step:
        options = f"{_TO_TERMINAL} {options}"
    elif "--test-reporter-destination" not in step:
        options += " --test-reporter-destination=stdout"
    test = node_packages.run_script(project, "test")
    return Commands(setup, f"""NODE_OPTIONS="$NODE_OPTIONS"' {options}' {test}""")


def wrote(report: Report) -> bool:
    """Return whether `report` has the summary comments that every Node release appends.

    `classname` cannot tell: it is "test" on Node 20, and the enclosing suites' names on Node 26.
    """
    has_summary = any(comment.startswith(" duration_ms ") for comment in report.comments)
    return has_summary and not report.root_attributes


def read_entry(entry: Entry) -> Case:
    # Node 20 escapes the quotes in a title twice.
    case_id = " > ".join(filter(None, (entry.suite, entry.name))).replace("&quot;", '"')
    if entry.skip_type == "todo" and entry.failed:
        return Case(case_id, Outcome.XFAILED)
    # Node 26 records `file`, which tells a load error from a test with a title like "index.js".
    is_other_file = basename(entry.file or case_id) != basename(case_id)
    return entry.as_case(case_id, load_error=is_script_file(case_id) and not is_other_file)


def is_script_file(title: str) -> bool:
    """Node reports a file that does not load as a test named after it."""
    return _SCRIPT_FILE.fullmatch(title) is not None


def read_tallies(text: str) -> list[Counts]:
    runs: list[dict[str, int]] = []
    for line in short_lines(text):
        if _TOTALS_LINE.fullmatch(line):
            for word, number in re.findall(_TOTAL, line):
                if not runs or word in runs[-1]:
                    runs.append({})
                runs[-1][word] = int(number) if number.isdigit() else 0
    return [
        Counts(
            run["pass"],
            run.get("fail", 0) + run.get("cancelled", 0),
            run.get("skipped", 0) + run.get("todo", 0),
        )
        for run in runs
        if "pass" in run
    ]


def explains(printed: Counts, cases: Sequence[Case]) -> bool:
    """The summary counts tests with subtests, and leaves out empty and skipped `describe`s."""
    measured = Counts.of(cases)
    # Two files may each have a parent of the same title, so count each stretch of children.
    parents, previous = 0, ["", ""]
    for case in cases:
        groups = case.id.split(" > ")[:-1]
        parents += len(groups) if groups != previous else 0
        previous = groups
    return printed.passed <= measured.passed + parents


def covers(scope: str, case_id: str) -> bool:
    """A Node id does not name its file, so any file that fails to load may hold the test."""
    return is_script_file(scope) and not TestId.parse(case_id).file and not is_script_file(case_id)


def find_definitions(title: str, text: str) -> list[tuple[int, str]]:
    """Serves every JavaScript runner, as they all write `test("title", …)`."""
    titles, templates = titles_in(text)
    starts = titles.get(title) or [
        start for each in templates if fills_template(each, title) for start in titles[each]
    ]
    calls = (list(_CALL.finditer(text, max(0, start - 5000), start)) for start in starts[:50])
    return blocks_at(found[-1] for found in calls if found)


@lru_cache(maxsize=1024)
def titles_in(text: str) -> tuple[dict[str, list[int]], list[str]]:
    """Where each title stands, and which are templates."""
    titles: dict[str, list[int]] = {}
    for found in _TITLE.finditer(text):
        titles.setdefault(re.sub(r"\\(.)", r"\1", found[2]), []).append(found.start(1))
    return titles, list(filter(is_template, titles))


RUNNER = Runner(
    name="Node",
    test_paths=(
        *(
            f"*.{kind}{suffix}"
            for kind in ("test", "spec")
            for suffix in node_packages.SOURCE_SUFFIXES
        ),
        *(
            f"{stem}.{suffix}"
            for stem in ("test", "test-*", "*[-_]test")
            for suffix in ("js", "mjs", "cjs")
        ),
    ),
    config_paths=("package.json", ".npmrc", "node.config.json", ".mocharc.*", ".c8rc*", ".nycrc*"),
    source_suffixes=node_packages.SOURCE_SUFFIXES,
    detect=detect,
    wrote=wrote,
    read_entry=read_entry,
    read_tallies=read_tallies,
    explains=explains,
    covers=covers,
    find_definitions=find_definitions,
)
