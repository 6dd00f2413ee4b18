"""Reads the names out of a report's Regression tests section."""

import re

from lanes.formats.report_lists import Entry, entries, first_cell
from lanes.formats.report_sections import Section
from lanes.formats.text import CODE_SPAN, quoted_items, span_text, without_escapes

_NAME = r"\S+::[^\s\[,]+(?:\[.*\])?|[Tt]est(?!s\b|ed\b|ing\b)\w+"
_TEST_ID = re.compile(
    rf"(?:FAILED |PASSED |--- (?:FAIL|PASS): )?({_NAME}|Test\w+/\S+)"
    r"(?::? [-–—(].*|: .*| +(?:PASSED|FAILED|\.\.\. ok)\b.*| [✅✓✔])?"
)
_NAME_IN_TEXT = re.compile(r"[\w/.]+::[\w:]+|\btest_\w+\b(?![./]\w)|\bTest[A-Z]\w+")
_FILE = r"[\w./-]+\.(?:py|[cm]?[jt]sx?|go|rs|java|kt)"
_ONLY_A_FILE = re.compile(rf"[`*]*{_FILE}[`*]*(?: \(.*\))?")
_FILE_FIRST = re.compile(rf"`({_FILE})`(?:(?::| [-–—]) (?=[`\"])| [›>] )(.+)")
_EMPHASISED = re.compile(r'\*\*([^*]+)\*\*(?::? [-–—(].*|: .*)?|"([^"]+)"')
_PRINTED = re.compile(r"E {3}|[=_]{3}|\d+ (?:passed|failed)\b")
_EVIDENCE = re.compile(
    r"(?i)\b(?:without|before|with|after) (?:the|this|my) (?:fix|change|patch)\b"
    r"|\bon (?:main|master|the base)\b|^\W*(?:(?:fail|pass)\w* )?(?:before|after|output)\W*(?::|$)"
)
_MAX_LINE = 1000


def read_regression_tests(section: Section, asides: list[str]) -> tuple[str, ...]:
    lines = [each for each in entries(section, asides) if not _PRINTED.match(each.text)]
    parents = {each.parent for each in lines if _ONLY_A_FILE.fullmatch(each.parent)}
    names: list[str] = []
    sentences, first_lead = [], lines[0].lead if lines else ""
    for line in lines:
        shows_a_run = line.fenced and line.lead != first_lead and _EVIDENCE.search(line.lead)
        if shows_a_run or line.text in parents:
            asides.append(line.text)
        elif _is_remark(line, follows_a_name=bool(names)):
            sentences.append(line.text)
        else:
            names += _names_in(first_cell(line.text))
    asides += sentences
    if not names:
        # With nothing else to go by, a sentence names tests or is itself a title.
        names = _NAME_IN_TEXT.findall(" ".join(sentences)[:_MAX_LINE]) or sentences
    return tuple(dict.fromkeys(names))


def _is_remark(line: Entry, follows_a_name: bool) -> bool:
    text = line.text
    if line.fenced or " " not in text or text.startswith("|") or _is_marked(text):
        return False
    if line.parent and not _ONLY_A_FILE.fullmatch(line.parent):
        return _is_marked(line.parent) or bool(_EVIDENCE.search(text))
    if line.listed:
        return False
    is_sentence = text[0].isupper() and (text.endswith(".") or "`" in text)
    return is_sentence or (follows_a_name and text[0].isupper() and bool(_EVIDENCE.search(text)))


def _is_marked(text: str) -> bool:
    """Whether the line plainly begins with a name, rather than with words that may be a title."""
    return text.startswith(("`", '"', "**")) or bool(re.match(_NAME, text[:_MAX_LINE]))


def _names_in(text: str) -> list[str]:
    text = without_escapes(text)
    if len(text) > _MAX_LINE:
        return [text]
    if emphasised := _EMPHASISED.fullmatch(text):
        return quoted_items(emphasised[1] or "") or [emphasised[1] or emphasised[2]]
    if located := _FILE_FIRST.fullmatch(text):
        return [f"{located[1]} > {name}" for name in _names_in(located[2])]
    if items := quoted_items(text):
        return items
    if all(re.fullmatch(_NAME, part) for part in text.split(", ")):
        return text.split(", ") if "[" not in text else [text]
    if test := _TEST_ID.fullmatch(text):
        return [test[1]]
    spans = (span_text(span) for span in CODE_SPAN.finditer(text))
    return [span for span in spans if _NAME_IN_TEXT.fullmatch(span)][:1] or [text]
