"""Text as words, for full-text search and for telling that two notes say the same."""

import hashlib
import re
import unicodedata
from itertools import pairwise
from textwrap import wrap

WORD = re.compile(r"[^\W_]+")
CAMEL_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
HUMP = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")
# Such as shop/prices.py, apply_discount, --no-verify and Cart::total.
JOINED = re.compile(r"[^\W_]+(?:(?:[-_./\\]+|::)[^\W_]+)*")
# Chinese and Japanese put no spaces between words, so each character counts as one.
UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
STOP_WORDS = frozenset(
    WORD.findall("""
    a about after again all also am an and any are as at be because been before being both but by
    can could d did do does doing during each for from had has have having he her here hers him
    his how i if in into is it its just ll m me might more most my of on once or other our over re
    s she should so some such t than that the their them then there these they this those through
    to too until us ve very was we were what when where which while who whom whose why will with
    would you your
    """)
)
FILLER = frozenset({"a", "an", "the", "that", "please", "just", "really", "also", "note", "fyi"})
# Terminal colours, control characters, and halves of characters, which SQLite cannot store.
UNPRINTABLE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
PASSAGE_CHARACTERS = 500


def printable(text: str) -> str:
    return UNPRINTABLE.sub("", text)


def searchable(text: str) -> str:
    """The text, and after it the parts of its camelCase names."""
    text = UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFKC", text))
    parts = [part for word in WORD.findall(text) for part in camel_parts(word)]
    return " ".join([text, *parts])


def camel_parts(word: str) -> list[str]:
    return CAMEL_PART.findall(word) if HUMP.search(word) else []


def words_of(text: str) -> list[str]:
    return WORD.findall(searchable(text).lower())


def search_terms(query: str) -> list[str]:
    words = list(dict.fromkeys(words_of(query)))
    return [word for word in words if word not in STOP_WORDS] or words


def names_in(query: str) -> list[str]:
    """Its identifiers and paths, each as its parts: both get_user and getUser give "get user"."""
    query = unicodedata.normalize("NFKC", query)
    found = []
    for joined in JOINED.findall(query):
        steps = re.split(r"[/\\]+", joined)
        # A traceback has a file's whole path, and a note often only the end of it.
        for name in (joined, "/".join(steps[-2:]), *re.split(r"[.:]+", steps[-1]), steps[-1]):
            found.append(WORD.findall(name))
    found += map(camel_parts, WORD.findall(query))
    found += [list(pair) for pair in pairwise(query) if all(map(UNSPACED.match, pair))]
    return list(dict.fromkeys(" ".join(parts).lower() for parts in found if len(parts) > 1))


def passages(text: str) -> list[str]:
    """Pieces that are short enough for the models to read whole."""
    return wrap(text, PASSAGE_CHARACTERS) if len(text) > PASSAGE_CHARACTERS else [text]


def fingerprint(text: str) -> str:
    """Ignores quoting, spacing and filler. A number, a "not" or an operator changes it."""
    text = unicodedata.normalize("NFC", text)
    words = (word.strip("`*\"'“”‘’(),:;").rstrip(".!`") for word in text.split())
    plain = (word.lower() if word.istitle() and word.isalpha() else word for word in words)
    kept = [word for word in plain if word and word not in FILLER]
    return hashlib.sha256(" ".join(kept or [text]).encode()).hexdigest()[:32]
