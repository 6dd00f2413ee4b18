"""The files that a runner's configuration tells it to load: set-up files, reporters, plugins."""

import re
from collections.abc import Collection, Iterator
from posixpath import dirname, join, normpath, splitext

from lanes.audit.diff import Diff, read_blobs
from lanes.audit.paths import RUNNER_CONFIG

SETTING = re.compile(
    r"""\b(?:setupFiles\w*|global(?:Setup|Teardown)|test(?:Environment|Runner|ResultsProcessor)
        |testSequencer|reporters?|runner|pytest_plugins)
    ["']?\s*[:=]\s*(\[[^\]]*\]|\([^)]*\)|["'][^"'\n]*["'])
    | (?<![\w-])-p["',\s]+([\w.]+)""",
    re.X,
)
MOCHA = re.compile(r"""\b(?:require|file)["']?\s*:\s*(\[[^\]]*\]|\S+)""")


def loaded_by_runner(diff: Diff, changed: Collection[str]) -> set[str]:
    """Those of `changed` that the base's configuration names."""
    if not changed:
        return set()
    folders = {"", "tests", "test"} | {folder for path in changed for folder in parents(path)}
    configs = [
        path
        for path in diff.base_files
        if dirname(path) in folders and path in RUNNER_CONFIG and path.isascii()
        if path.isprintable()
    ]
    texts = read_blobs(diff.repository, (f"{diff.base}:{path}" for path in configs))
    named = {name for path in configs for name in names_in(path, texts[f"{diff.base}:{path}"])}
    return {path for path in changed if {path, splitext(path)[0]} & named}


def parents(path: str) -> Iterator[str]:
    while path := dirname(path):
        yield path


def names_in(config: str, text: str) -> Iterator[str]:
    values = [listed or module for listed, module in SETTING.findall(text)]
    values += MOCHA.findall(text) if ".mocharc" in config else []
    for word in re.findall(r"[\w./-]+", " ".join(values).replace("<rootDir>/", "")):
        module = word.replace(".", "/")
        yield from (normpath(join(dirname(config), word)), module, f"src/{module}")
