"""Kinds of file that can be told by their path, as gitignore-style patterns."""

import re
from collections.abc import Iterable
from functools import cached_property

from pathspec import GitIgnoreSpec

from lanes.runners import DEFAULT_TEST_PATHS, RUNNER_CONFIG_PATHS


class Paths:
    def __init__(self, patterns: str | Iterable[str]) -> None:
        self.patterns = patterns.split() if isinstance(patterns, str) else list(patterns)

    @cached_property
    def expression(self) -> re.Pattern[str]:
        """One expression for all, as a large diff asks about thousands of paths."""
        parts = (
            each.regex.pattern
            for each in GitIgnoreSpec.from_lines(self.patterns).patterns
            if each.regex
        )
        return re.compile("|".join(re.sub(r"\?P<\w+>", "?:", part) for part in parts), re.S)

    def __contains__(self, path: str) -> bool:
        return self.expression.search(path) is not None


SNAPSHOTS = Paths("*.snap *.ambr *.golden *.snapshot *.approved.* __snapshots__/")
# What tests lean on, outside their own folders.
TEST_SUPPORT = Paths("""
    /testing/ /fixtures/ /golden/ /e2e/ test[-_]data/ test[-_]fixtures/ testFixtures/ testutil/
    testutils/ test[-_]utils/ testhelper/ testhelpers/ test[-_]helpers/ test[-_]support/
    testutil.* testutils.* testUtils.* test[-_]helper.* test[-_]helpers.* testhelpers.*
""")
TESTS = Paths(
    [
        *DEFAULT_TEST_PATHS,
        *("*_spec.rb", "*_test.rb", "spec_helper.rb", "*.test-d.ts", "*.tst.ts"),
        *SNAPSHOTS.patterns,
        *TEST_SUPPORT.patterns,
    ]
)
RUNNER_CONFIG = Paths(
    [
        *RUNNER_CONFIG_PATHS,
        *(".rspec", "phpunit.xml*", "karma.conf.*", "playwright.config.*", "ava.config.*"),
        *(".taprc", "bunfig.toml", ".swcrc", ".yarnrc*", ".pnpmfile.cjs", "uv.toml", "pip.conf"),
        *("build.gradle", "build.gradle.kts", "gradlew"),
    ]
)
LOCKFILES = Paths("""
    uv.lock poetry.lock pdm.lock Pipfile.lock pylock*.toml package-lock.json npm-shrinkwrap.json
    yarn.lock pnpm-lock.yaml bun.lock bun.lockb go.sum go.work.sum Cargo.lock Gemfile.lock
    composer.lock gradle.lockfile packages.lock.json mix.lock flake.lock .gitmodules
""")
REQUIREMENTS = Paths("""
    *requirements*.txt *requirements*.in **/requirements/*.txt **/requirements/*.in
""")
MANIFESTS = Paths("""
    pyproject.toml setup.cfg setup.py Pipfile package.json composer.json go.mod Cargo.toml pom.xml
    Gemfile build.gradle build.gradle.kts
""")
DEPENDENCY_FILES = Paths(LOCKFILES.patterns + REQUIREMENTS.patterns + MANIFESTS.patterns)
PROSE = Paths("*.md *.markdown *.rst *.adoc *.txt LICENSE* NOTICE* AUTHORS* CHANGES* CHANGELOG*")
CODE = Paths("""
    *.py *.pyx *.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.cts *.vue *.svelte *.go *.rs *.java *.kt
    *.scala *.groovy *.rb *.php *.cs *.c *.h *.cc *.cpp *.swift *.sh
""")
