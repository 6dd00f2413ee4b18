"""Text as HTML, with nothing in it left invisible."""

import re
from html import escape

# Controls, and the characters that reorder text or take no room. Joiners are left to emoji.
UNSEEN = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069"
    "\u3164\ufeff\U000e0000-\U000e007f]"
)
NAMES = {"\r": "CR", "\n": "LF", "\0": "NUL", "\x1b": "ESC", "\ufeff": "BOM"}


def reveal(html: str) -> str:
    return UNSEEN.sub(label, html)


def label(found: re.Match[str]) -> str:
    return f'<span class="sign">{NAMES.get(found[0]) or f"U+{ord(found[0]):04X}"}</span>'


def visible(text: str) -> str:
    return reveal(escape(text))


def size_in_words(size: int) -> str:
    if size < 1000:
        return f"{size} byte{'' if size == 1 else 's'}"
    return f"{size / 1e3:.1f} kB" if size < 1e6 else f"{size / 1e6:.1f} MB"
