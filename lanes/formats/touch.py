"""TOUCH: the paths that a lane may change, as patterns from the repository's root."""

import fnmatch
import re
from collections.abc import Callable, Iterable, Iterator

from lanes.formats.brief import BriefError
from lanes.formats.text import (
    clean_lines,
    git_unquoted,
    is_fence,
    says_nothing,
    without_escapes,
    without_marker,
)

MAX_ALTERNATIVES = 256
MAX_PATTERN_CHARS = 1000

_TOKEN = re.compile(
    r"""(?P<remark>\((?:[^()]|\([^()]*\))*\)[.:]?(?=[\s,;]|$)|(?<=\s)(?:--?|[–—])\s.*|[\#:]\s.*)
      | (?P<quoted>"[^"]*"|'[^']*'|`[^`]*`|“[^”]*”|‘[^’]*’)(?::\s.*|[.:](?=\s|$))?
      | (?P<unclosed>["'`“‘].*)
      | (?P<bare>(?:\{(?:[^{}]|\{[^{}]*\})*\}|(?!:\s)[^\s,;])+)""",
    re.X,
)
_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")
_ABSOLUTE = re.compile(r"/|~/|[A-Za-z]:/")
_FILLER = ("and", "&", "+", "-", "...", "…")
# Read as patterns, these words would allow the very path that follows them.
_EXCLUDING = ("except", "excluding", "not", "never")


class Touch:
    def __init__(self, text: str) -> None:
        written = [] if says_nothing(text) else _written_patterns(text)
        self.patterns: tuple[str, ...] = tuple(dict.fromkeys(map(_normalised, written)))
        self._globs = {
            pattern: [_Glob(_checked(choice)) for choice in _alternatives(pattern)]
            for pattern in self.patterns
        }

    def allows(self, path: str) -> bool:
        return any(glob.covers(path) for globs in self._globs.values() for glob in globs)

    def matches(self, paths: Iterable[str]) -> dict[str, list[str]]:
        """Every pattern, with the paths that it covers in the order given."""
        paths = list(paths)
        covered = {}
        for pattern, globs in self._globs.items():
            prefixes = tuple(glob.prefix for glob in globs)
            covered[pattern] = [
                path
                for path in paths
                if path.startswith(prefixes) and any(glob.covers(path) for glob in globs)
            ]
        return covered


class _Glob:
    """Matches name by name. Gitignore matchers misread `[id]` and names that hold a newline."""

    def __init__(self, pattern: str) -> None:
        names = [name for name in pattern.split("/") if name not in ("", ".")]
        self.prefix = re.split(r"[*?\[]", "/".join(names))[0].rstrip("/")
        self._tests = [None if name == "**" else _name_test(name) for name in names]
        # `*.py` means files, even where a folder is called `vendor.py`.
        self._files_only = bool(re.search(r"\*\.[^/]*$", pattern))

    def covers(self, path: str) -> bool:
        if not path.startswith(self.prefix):
            return False
        names = path.split("/")
        reached: range | list[int] = [0]
        for test in self._tests:
            if test is None:
                reached = range(reached[0], len(names) + 1)
            else:
                reached = [at + 1 for at in reached if at < len(names) and test(names[at])]
            if not reached:
                return False
        return not self._files_only or reached[-1] == len(names)


def _name_test(pattern: str) -> Callable[[str], bool]:
    literal_brackets = re.compile(fnmatch.translate(pattern.replace("[", "[[]"))).match
    if "[" not in pattern or (pattern.startswith("[") and pattern.endswith("]")):
        return lambda name: bool(literal_brackets(name))
    character_sets = re.compile(fnmatch.translate(pattern)).match
    return lambda name: bool(literal_brackets(name) or character_sets(name))


def _written_patterns(text: str) -> Iterator[str]:
    for line in clean_lines(text):
        if is_fence(line):
            continue
        for token in _TOKEN.finditer(without_marker(line)):
            if token["unclosed"]:
                raise BriefError(
                    f"TOUCH has a quote that is never closed: {token['unclosed'][:80]}. "
                    "Close it on the same line."
                )
            if re.search(r"\\[23][0-7]{2}", token[0]) and (path := git_unquoted(token[0])):
                yield path
            elif token["quoted"] and token["quoted"][1:-1].strip():
                yield token["quoted"][1:-1]
            elif token["bare"] and token["bare"] not in _FILLER:
                yield _without_punctuation(without_escapes(token["bare"]))


def _without_punctuation(word: str) -> str:
    if word.lower() in _EXCLUDING:
        raise _cannot_exclude(word)
    word = re.sub(r"(?<=[\w*/}\]])[.:]$", "", re.sub(r",\s+", ",", word))
    bold = re.fullmatch(r"\*\*([^*/][^*]*)\*\*", word)
    return bold[1] if bold else word


def _cannot_exclude(word: str) -> BriefError:
    return BriefError(
        f"TOUCH cannot exclude paths, as '{word}' tries to. "
        "List only what may change, and put forbidden paths in RAILS."
    )


def _normalised(pattern: str) -> str:
    if len(pattern) > MAX_PATTERN_CHARS:
        raise BriefError(
            f"TOUCH has a pattern longer than {MAX_PATTERN_CHARS:,} characters: {pattern[:60]}… "
            "Split it, or name a folder."
        )
    pattern = re.sub(r"(?<=/)\.\.\.$", "", pattern.replace("\\", "/"))
    return re.sub(r"^(?:\./+)+", "", pattern) or "."


def _checked(pattern: str) -> str:
    if _ABSOLUTE.match(pattern):
        raise BriefError(
            f"TOUCH has the absolute path {pattern}. "
            "Write it from the repository's root, such as shop/prices.py."
        )
    if ".." in pattern.split("/"):
        raise BriefError(
            f"TOUCH has '..' in {pattern}. "
            "Write it from the repository's root; a lane cannot change files outside it."
        )
    if pattern.startswith("!"):
        raise _cannot_exclude(pattern)
    return pattern


def _alternatives(pattern: str) -> list[str]:
    """The pattern as written, since braces occur in file names too, and each expansion."""
    choices, pending = [pattern], [pattern]
    while pending:
        choice = pending.pop()
        if braces := _BRACES.search(choice):
            before, after = choice[: braces.start()], choice[braces.end() :]
            pending += [before + option + after for option in braces[1].split(",")]
        elif choice:
            choices.append(choice)
        if len(choices) + len(pending) > MAX_ALTERNATIVES + 1:
            raise BriefError(
                f"The braces in {pattern[:80]} give more than {MAX_ALTERNATIVES} patterns. "
                "Use * or name a folder in TOUCH instead."
            )
    return list(dict.fromkeys(choices))
