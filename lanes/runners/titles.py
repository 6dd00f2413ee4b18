"""Titles of parametrised JavaScript tests, such as `adds %i to $total`."""

import re

_PLACEHOLDER = re.compile(r"%[sdifjoOp#$]|\$\{[^{}]*\}|\$\w[\w.]*")


def is_template(title: str) -> bool:
    return _PLACEHOLDER.search(title) is not None


def fills_template(template: str, title: str) -> bool:
    first, *others = _PLACEHOLDER.split(template)
    if not others:
        return template == title
    *middle, last = others
    if not title.startswith(first):
        return False
    position = len(first)
    for literal in middle:
        found = title.find(literal, position)
        if found < 0:
            return False
        position = found + len(literal)
    return title[position:].endswith(last)
