"""What a test's code says, read without a parser for its language."""

import re

ASSERTION = re.compile(
    r"(?i)assert(?! True\b| 1\b|True\(True\)|[.\w]{0,60}+!?\(true\))|expect|raises|warns|should"
    r"|verify|check|must|require\.|panic|unwrap|\bt\.\w+\(|\bfail|\braise\b|\bthrow\b|\(t[,)]"
)
_STRING = r"""'[^'\n]*'|"[^"\n]*\""""
_DOCSTRING = re.compile(r"""(?<=:)[ \t\r]*+\n\s*+(\"""|''')[\s\S]*?\1""")
_TOKEN = re.compile(rf"(?:#|//) .*|{_STRING}|\d[\w.]*|\w+\(?|[=!<>]=+|\S")
# Go has no assertions, only calls that word a failure.
_MESSAGE = re.compile(r"\bt\.(?:Error|Fatal)f?\(.*")
_HEAD = re.compile(r"\b(?:def|fn|func|void) \w+\([^)]*\)")
_TITLE = re.compile(rf"\b(?:test|it|specify)\(\s*(?:{_STRING}|`[^`]*`)")
_TAUTOLOGY = re.compile(
    r"\bassert (.{1,200}) == \1$|\bassert[.\w]{0,60}+!?\((.{1,200}), \2\)"
    r"|\bexpect(\(.{1,200}\))\.\w+\3",
    re.M,
)


def tokens(code: str) -> list[str]:
    """A test's code less its name, its comments and whatever a formatter would change."""
    code = _HEAD.sub("", _TITLE.sub("", _DOCSTRING.sub("", code), 1), 1)
    code = _MESSAGE.sub("fail()", code)
    found = (token for token in _TOKEN.findall(code) if not token.startswith(("# ", "// ")))
    return [token.replace("'", '"') for token in found if token not in (";", ",")]


def values(code: str) -> set[str]:
    """The numbers and strings in the code."""
    return {token.strip('"') for token in tokens(code) if token[0] == '"' or token[0].isdigit()}


def operations(code: str) -> set[str]:
    """What the code calls, and how it compares."""
    return {each for each in tokens(code) if re.fullmatch(r"\w+\(|[=!<>]=+|not|in|is|assert", each)}


def inside(body: str) -> str:
    """The code that runs, less its name, strings and comments, any of which may say "check"."""
    lines = body.split("\n")
    outermost = min(map(len, re.findall(r"^[ \t]+(?=\S)", body, re.M)), default=0)
    returns = (at for at, line in enumerate(lines) if line[outermost:] in ("return", "return;"))
    body = "\n".join(lines[: next(returns, None)])
    body = re.sub(rf'"""[\s\S]*?"""|{_STRING}|(?:#|//) .*', "", _TAUTOLOGY.sub("", body))
    return _HEAD.sub("", body)


def asserts(body: str) -> bool:
    return bool(ASSERTION.search(inside(body)))


def calls_something_new(old: str, new: str) -> bool:
    """The assertions may have moved into a helper."""
    before, after = (set(re.findall(r"(\w+)\(", inside(body))) for body in (old, new))
    return bool(after - before - {"assertTrue", "ok", "print"})
