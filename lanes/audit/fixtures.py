"""A top-level `fixtures/` folder may hold the tests' data or the product's."""

import re
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, splitext

from lanes.audit.comments import without_comments
from lanes.audit.diff import Diff, read_blobs
from lanes.audit.paths import CODE, RUNNER_CONFIG, TESTS, Paths

FOLDER = "fixtures/"
NAMES_FOLDER = re.compile(r"""["'`/]fixtures["'`/\\]|\b(?:from|import) fixtures\b""")
WHOLE_PATH = re.compile(r"""fixtures/[\w/-]{1,200}\.\w+["'`]|\btests?/fixtures""")
LOADER = re.compile(r"""(?i)(?:load|read|get)_?fixture\w{0,20}\(|\bfixtures = [\[(]""")
# These name the folder to fill it or to leave it out.
TOOLING = Paths("""
    /fixtures/ /scripts/ /script/ /tools/ /docs/ /examples/ /bench*/ /.*/ .* *.config.* *.sh
    setup.py noxfile.py gulpfile.* Gruntfile.* build.rs
""")


def product_fixtures(diff: Diff) -> set[str]:
    """The changed files there that product code reads.

    The base decides for its own files, and whether a folder that it has is the tests' alone, so
    that a lane cannot move an expectation out of the tests.
    """
    old = {c.old_path for c in diff.changes if c.kind != "added" and is_in_doubt(c.old_path)}
    new = {c.path for c in diff.changes if is_in_doubt(c.path)} - old
    if not old and not new:
        return set()
    base = Readers.at(diff, diff.base)
    found = set(filter(base.is_products, old))
    if new and (base.product or not any(path.startswith(FOLDER) for path in diff.base_files)):
        found.update(filter(Readers.at(diff, diff.commit).is_products, new))
    return found


def is_in_doubt(path: str) -> bool:
    return path.startswith(FOLDER) and path.removeprefix(FOLDER) not in TESTS


@dataclass(frozen=True)
class Readers:
    """The code that names the folder."""

    product: str
    tests: str

    @classmethod
    def at(cls, diff: Diff, commit: str) -> Readers:
        product, tests = [], []
        for path, text in code_about_fixtures(diff, commit).items():
            if (path in TESTS or path in RUNNER_CONFIG) and not is_in_doubt(path):
                tests.append(text)
            elif path not in TOOLING and NAMES_FOLDER.search(text):
                product.append(text)
        return cls("\n".join(product), "\n".join(tests))

    def is_products(self, path: str) -> bool:
        """In doubt it is the tests', as a changed expectation must not pass for a fix."""
        if names(self.product, path):
            return True
        return bool(self.product) and not self.tests_read_any and not names(self.tests, path)

    @cached_property
    def tests_read_any(self) -> bool:
        """Whether the tests list the folder or make up paths in it."""
        rest = WHOLE_PATH.sub("", self.tests)
        return bool(NAMES_FOLDER.search(rest) or LOADER.search(rest))


def names(code: str, path: str) -> bool:
    """By its whole name, or as a module to import."""
    name, module = basename(path), splitext(path)[0]
    if splitext(name)[0] not in code:
        return False
    imported = re.escape(module).replace("/", "[/.]")
    return bool(re.search(rf"""["'`/]{re.escape(name)}["'`]|\b{imported}["'`\s]""", code))


def code_about_fixtures(diff: Diff, commit: str) -> dict[str, str]:
    search = ("grep", "-lziIF", "--no-color", "-e", "fixture", commit, "--")
    found = diff.repository.git(*search, check=False).text.split("\0")
    paths = {name: name.partition(":")[2] for name in found if name.isprintable()}
    texts = read_blobs(diff.repository, [name for name, path in paths.items() if path in CODE])
    return {paths[name]: without_comments(paths[name], text) for name, text in texts.items()}
