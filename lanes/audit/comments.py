"""Source code without its comments and docstrings. In any doubt, text is kept."""

import re

# A string that is never closed ends with its line, as after a Rust lifetime.
_STRING = r""" "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'?"""
_LONG_STRING = r"""(?:\"\"\"(?s:.*?)(?:\"\"\"|\Z) | '''(?s:.*?)(?:'''|\Z))"""
HASHES = re.compile(
    rf"(?P<prose>^[ \t]*+r?{_LONG_STRING}) | {_LONG_STRING} | {_STRING}"
    r"| (?P<comment>(?<!\S)\#.*)",
    re.X | re.M,
)
SLASHES = re.compile(
    rf"{_LONG_STRING} | {_STRING} | `(?:[^`\\]|\\(?s:.))*+`?"
    r"| (?P<comment>(?<!\S)//.* | ^[ \t]*+/\*(?s:.*?)(?:\*/|\Z) | (?<![^\s({])/\*.{0,200}?\*/)",
    re.X | re.M,
)


def without_comments(path: str, text: str) -> str:
    def kept(found: re.Match[str]) -> str:
        if found.lastgroup == "prose":
            before = text[max(0, found.start() - 200) : found.start()].rstrip()
            return found[0] if before.endswith((*"([{,=+\\",)) else ""
        return "" if found.lastgroup else found[0]

    return (HASHES if path.endswith((".py", ".pyx", ".rb", ".sh")) else SLASHES).sub(kept, text)
