"""Rust's tests, which sit inside source files."""

import re

# As rustfmt lays it out: from the attribute to the closing brace in the first column.
MODULE = re.compile(
    r"""^\#\[cfg\((?:test|all\(test,[^\n]*\))\)\]\s*+(?:\#\[[^\n]*+\s*+){0,20}
    (?:pub(?:\(\w+\))?\ )?mod\ \w+
    (?: ; | \ \{\r?\n(?:(?!\#\[cfg\(test\)\])[^\n]*+\n)*?\}
        (?=\s*+\Z|\s*\n(?:\#\[|//|(?:pub|fn|mod|use|impl|struct|enum|const)\b)) )\s*""",
    re.X | re.M | re.S,
)
ELSEWHERE = re.compile(r"#\[(?:\w+::)?test\b|^[ \t]*//[/!] ```", re.M)
DOCTEST = re.compile(r"^[ \t]*>>> (.*)\n((?:(?![ \t]*(?:>>>|\"{3}|\'{3}|$)).*\n)*)", re.M)


def has_test_module(path: str, text: str) -> bool:
    return path.endswith(".rs") and bool(MODULE.search(text))


def with_tests_of(code: str, tests: str) -> str:
    """One version of a file, with the test modules of another."""
    own, wanted = ([module.strip() for module in MODULE.findall(text)] for text in (code, tests))
    return code if own == wanted else "\n".join([MODULE.sub("", code), *wanted, ""])


def has_inseparable_tests(path: str, text: str) -> bool:
    """Doc tests, and test functions outside any test module."""
    if path.endswith(".py"):
        return bool(re.search(r"^[ \t]*>>> ", text, re.M))
    return path.endswith(".rs") and bool(ELSEWHERE.search(MODULE.sub("", text)))


def changes_inseparable_tests(path: str, before: str, after: str) -> bool:
    """Whether the file no longer holds some expectation that such a test had."""
    return bool(expectations(path, before) - expectations(path, after))


def expectations(path: str, text: str) -> set[str]:
    if path.endswith(".py"):
        found = [code + shown for code, shown in DOCTEST.findall(text) if shown]
    else:
        text = MODULE.sub("", text)
        comments = "".join(re.findall(r"^[ \t]*//[/!](.*)", text, re.M))
        first_test = re.search(r"#\[(?:\w+::)?test\b", text)
        functions = text[first_test.start() :] if first_test else ""
        found = re.findall(r"\bassert\w*!\([^;]*", f"{comments};{functions}")
    return {"".join(each.split()) for each in found}
