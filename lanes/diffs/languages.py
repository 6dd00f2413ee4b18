"""A file's lexer, and where in the file that lexer can safely start and stop."""

import re
from collections import defaultdict
from functools import cache
from pathlib import PurePosixPath

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class, get_all_lexers

# Where Pygments knows several languages by one suffix, or none.
CHOSEN = {
    "*.h": "C++",
    "*.html": "HTML",
    "*.sql": "SQL",
    "*.xml": "XML",
    "*.svg": "XML",
    "*.svelte": "HTML",
    "*.cjs": "JavaScript",
    "*.mts": "TypeScript",
    "*.cts": "TypeScript",
    "*.jsonc": "JSON",
    "*.pl": "Perl",
    "uv.lock": "TOML",
    "Cargo.lock": "TOML",
}


def quoted(mark: str) -> str:
    """A string that ends on the line where it starts."""
    return rf"{mark}(?:[^{mark}\\\n]++|\\.)*+{mark}?"


def tripled(mark: str) -> str:
    return rf"{mark * 3}(?:[^{mark}\\]++|\\.|{mark}(?!{mark * 2}))*+(?:{mark * 3})?"


def enclosed(opening: str, closing: str) -> str:
    return rf"{opening}.*?(?:{closing}|\Z)"


STRINGS = (quoted('"'), quoted("'"))
SLASHES = (r"//[^\n]*", enclosed(r"/\*", r"\*/"))
CHARACTER = r"'(?:[^'\\\n]|\\.)'"
# Everything that can run over several lines, and everything in which its opening means nothing.
CONSTRUCTS = {
    "Python|Cython|TOML|Elixir|GraphQL": (r"#[^\n]*", tripled('"'), tripled("'"), *STRINGS),
    "JavaScript|TypeScript|JSX|TSX": (*SLASHES, r"`(?:[^`\\]++|\\.)*+`?", *STRINGS, r"\\."),
    "Go": (*SLASHES, "`[^`]*`?", *STRINGS),
    "Rust": (*SLASHES, enclosed('r#+"', '"#+'), r'"(?:[^"\\]++|\\.)*+"?', CHARACTER),
    "C|C++|C#|Java|Kotlin|Scala|Swift|Dart|Groovy|Objective-C|Protocol Buffer": (
        *SLASHES,
        tripled('"'),
        *STRINGS,
    ),
    "CSS": (enclosed(r"/\*", r"\*/"), r"\{[^{}]*+\}"),
    "HTML|XML|Vue": (
        enclosed("<!--", "-->"),
        enclosed(r"<script\b", "</script>"),
        enclosed(r"<style\b", "</style>"),
        r"<\w[^<>]*+>",
    ),
    "Markdown": (enclosed(r"(?m:^) *```", r"\n *```"),),
}
SCANNERS = {
    name: re.compile("|".join(patterns), re.DOTALL)
    for names, patterns in CONSTRUCTS.items()
    for name in names.split("|")
}


@cache
def languages_by_pattern() -> dict[str, list[str]]:
    """Pygments' own look-up tries every pattern and reads every installed package's metadata."""
    table = defaultdict(list)
    for name, _, patterns, _ in get_all_lexers(plugins=False):
        for pattern in patterns:
            table[pattern].append(name)
    return table | {pattern: [name] for pattern, name in CHOSEN.items()}


@cache
def lexer_among(*names: str) -> Lexer | None:
    classes = [found for name in names if (found := find_lexer_class(name))]
    best = max(classes, key=lambda each: each.priority, default=None)
    # PHP's option: a part of a file has no opening tag.
    return best(startinline=True) if best and best.name != "Text only" else None


def lexer_for(path: str) -> Lexer | None:
    file, table = PurePosixPath(path), languages_by_pattern()
    patterns = (file.name, f"*{file.suffix.lower()}")
    return next((lexer_among(*table[each]) for each in patterns if each in table), None)


def long_constructs(lexer: Lexer, text: str, stop: int) -> list[range] | None:
    """The lines of each string or comment that has several, at least up to the line `stop`.

    None if the language is not known.
    """
    if not (scanner := SCANNERS.get(lexer.name)):
        return None
    found, line, position = [], 0, 0
    for match in scanner.finditer(text):
        if "\n" in match[0]:
            line += text.count("\n", position, match.start())
            position = match.start()
            if line >= stop:
                break
            found.append(range(line, line + match[0].count("\n") + 1))
            stop = max(stop, found[-1].stop)
    return found
