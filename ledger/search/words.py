"""What counts as a word, for the index, the query and the highlights alike."""

import re
import unicodedata
from typing import NamedTuple

# Thai, kana and Han are written without spaces, so each character stands for itself.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
LETTER = rf"[^\W_{UNSPACED}]"
# T-42 is one word, so that it finds neither T-420 nor every 42. So are rules, skills and notes.
NAME = re.compile(rf"[trsn]-\d+(?!{LETTER})")
WORD = re.compile(rf"{NAME.pattern}|{LETTER}+|[{UNSPACED}]")
WORD_EDGE = rf"(?:(?<!{LETTER})|(?!{LETTER}))"
TERM = re.compile(r'["“”„]([^"“”„]+)["“”„]|(\S+)')
COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


class Folding(dict[int, str]):
    """Drops case and accents. One character gives one, so a match is at the same place in both."""

    def __missing__(self, code: int) -> str:
        base, *marks = list(unicodedata.normalize("NFKD", chr(code)))
        plain = base if all("\u0300" <= mark <= "\u036f" for mark in marks) else chr(code)
        self[code] = next((c for c in (plain.casefold(), plain.lower()) if len(c) == 1), plain)
        return self[code]


FOLDING = Folding()


def readable(text: str) -> str:
    return unicodedata.normalize("NFC", COLOUR_CODE.sub("", text))


def words(text: str) -> list[str]:
    return WORD.findall(readable(text).translate(FOLDING))


class Term(NamedTuple):
    """Words that must stand together. Unless it is exact, the last may be unfinished."""

    typed: str
    words: list[str]
    is_exact: bool

    @property
    def pattern(self) -> str:
        if not self.words:
            return re.escape(self.typed.translate(FOLDING))
        phrase = r"[\W_]*".join(map(re.escape, self.words))
        return WORD_EDGE + phrase + (WORD_EDGE if self.is_exact else "")


def read_terms(text: str) -> list[Term]:
    """Signs alone, such as `=>`, count only where no word was typed."""
    terms = []
    for quoted, bare in dict.fromkeys(TERM.findall(text)):
        found = words(quoted or bare)
        is_exact = bool(quoted or (found and NAME.fullmatch(found[-1])))
        terms.append(Term(quoted or bare, found, is_exact))
    return [term for term in terms if term.words] or terms
