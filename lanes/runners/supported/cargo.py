"""`cargo test`, read from its output."""

import re

from lanes.runners.blocks import blocks_at
from lanes.runners.cases import Case, Counts, Outcome
from lanes.runners.project import Project
from lanes.runners.runner import Commands, Runner
from lanes.runners.text import clip, numbered_words, short_lines

_TARGET = re.compile(
    r"^ +(?:Running .*[/\\]([\w-]{1,200})-[0-9a-f]{16}\)?|Doc-tests (\S{1,200}))$", re.MULTILINE
)
_TEST = re.compile(r"^test (.{1,1000}?) \.\.\. ", re.MULTILINE)
_STATUS = re.compile(r"(ok|FAILED|ignored)(?:, .{0,500})?$", re.MULTILINE)
_CAPTURED = re.compile(r"^---- (.+) stdout ----$", re.MULTILINE)
# A doc test's line number changes with every edit above it.
_DECORATION = re.compile(r" \(line \d+\)| - (?:should panic|compile fail|compile)$")
_UNBUILT = re.compile(r"^error: could not compile `([\w-]+)`( \([^)\n]*\))?", re.MULTILINE)
_UNBUILT_ID = re.compile(r'([\w-]+) \((lib|build script|lib test|\w+ "([\w-]+)"(?: test)?)\)')
_OUTCOMES = {"ok": Outcome.PASSED, "FAILED": Outcome.FAILED, "ignored": Outcome.SKIPPED}


def detect(project: Project) -> Commands | None:
    if not project.has("Cargo.toml"):
        return None
    workspace = " --workspace" if "workspace" in project.manifest("Cargo.toml") else ""
    return Commands(test=f"cargo test{workspace} --no-fail-fast")


def read_output(output: str) -> list[Case]:
    before, *parts = _TARGET.split(output)
    if unbuilt := dict.fromkeys(_UNBUILT.findall(before)):
        errors = clip(before[max(0, before.find("\nerror")) :])
        return [
            Case(crate + (kind or " (lib)"), Outcome.FAILED, errors, True)
            for crate, kind in unbuilt
        ]
    targets = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return [case for binary, crate, text in targets for case in _read_target(binary or crate, text)]


def _read_target(target: str, text: str) -> list[Case]:
    progress, _, failures = text.partition("\nfailures:\n")
    _, *captured = _CAPTURED.split(failures.partition("\nfailures:\n")[0])
    details = dict(zip(captured[::2], map(clip, captured[1::2]), strict=True))
    _, *tests = _TEST.split(progress.partition("\ntest result: ")[0])
    cases = []
    for name, printed in zip(tests[::2], tests[1::2], strict=True):
        # With no status, the test brought its process down.
        status = _STATUS.search(printed)
        outcome = _OUTCOMES[status[1]] if status else Outcome.FAILED
        detail = details.get(name.removesuffix(" - should panic"), "")
        cases.append(Case(f"{target}::{_DECORATION.sub('', name)}", outcome, detail))
    if "\nrunning " in text and "\ntest result: " not in text and Counts.of(cases).green:
        cases.append(Case(target, Outcome.FAILED, clip(text)))
    return cases


def read_tallies(text: str) -> list[Counts]:
    results = [
        numbered_words(line) for line in short_lines(text) if line.startswith("test result: ")
    ]
    return [Counts(count["passed"], count["failed"], count["ignored"]) for count in results]


def covers(scope: str, case_id: str) -> bool:
    unbuilt = _UNBUILT_ID.fullmatch(scope)
    if unbuilt is None:
        return False
    crate, kind, target = unbuilt.groups()
    # Every test target links the library.
    if kind in ("lib", "build script"):
        return True
    return case_id.startswith(f"{(target or crate).replace('-', '_')}::")


def find_definitions(title: str, text: str) -> list[tuple[int, str]]:
    return blocks_at(re.finditer(rf"\bfn {re.escape(title)}\(", text))


RUNNER = Runner(
    name="cargo test",
    test_paths=("tests.rs",),
    config_paths=("Cargo.toml", "**/.cargo/config*", "rust-toolchain*", "**/.config/nextest.toml"),
    source_suffixes=(".rs",),
    detect=detect,
    read_output=read_output,
    read_tallies=read_tallies,
    covers=covers,
    find_definitions=find_definitions,
)
