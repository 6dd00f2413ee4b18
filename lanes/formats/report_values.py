"""Reads the status, commit, suite and counts out of their sections."""

import re
from dataclasses import dataclass
from enum import StrEnum

from lanes.formats.report_lists import entries, is_command
from lanes.formats.report_sections import Section
from lanes.formats.text import CODE_SPAN, says_nothing, span_text, without_marker


class Status(StrEnum):
    COMPLETE = "complete"
    BLOCKED = "blocked"
    NEEDS_DECISION = "needs_decision"


@dataclass(frozen=True)
class CountClaim:
    number: int
    text: str


class UnreadableError(ValueError):
    """A section does not hold one clear claim. The message gives the cause and the fix."""


_STATUS = re.compile(
    r"[\W_]*+(?:(?:status|task|work)[\W_]++)?"
    r"(?:(?P<complete>completed?|done|success(?:ful)?)|(?P<blocked>blocked)"
    r"|(?P<needs_decision>needs?[ _-](?:a )?decision))(?![^\W_])[*_`\]]*",
    re.I,
)
_HASH = r"[0-9a-f]{7,64}"
_ANY_HASH = re.compile(rf"(?<![\w@-]){_HASH}(?![\w-])", re.I)
_LOG_HEADER = re.compile(rf"commit ({_HASH})(?: \(.*)?", re.I)
_ONE_LINE_LOG = re.compile(rf"(?:\[[^\]]{{1,200}} )?({_HASH})\]?(?: (?!(?:or|and) )(.*))?", re.I)
_BASE_HASH = re.compile(
    r"\b(?:based on|on top of|(?:branched|forked) (?:from|off)|(?:merge[ -])?base|parent)"
    rf"(?: commit)?[ :*`(]+(?:(?:origin/)?(?:main|master)[ `(@]+(?:at `?)?)?{_HASH}",
    re.I,
)
_EARLIER_RUN = re.compile(
    r"[\W_]*(?:without (?:the|this|my) \w+|before|baseline|on (?:main|master|the base))\b", re.I
)
_EARLIER_COUNT = re.compile(r"(?:\(|, )(?:was|up from|previously) \d[^()\n]{0,80}\)?")
_NUMBER = r"(\d{1,3}(?:,\d{3}){1,3}|\d{1,12})"
_NUMBER_FIRST = re.compile(rf"{_NUMBER}(?![\d.,])\D*")
_NUMBER_LAST = re.compile(rf"\D*{_NUMBER}\D*")
_UNQUOTED_COUNT = re.compile(rf"{_NUMBER}\s+(?:[x×] )?(?:\"(.+)\"|“(.+)”|(\S+))")


def read_status(section: Section) -> tuple[Status, str]:
    text = section.text.strip()
    if not text:
        return Status.COMPLETE, ""
    word = _STATUS.match(text)
    if not word or not word.lastgroup:
        raise UnreadableError(
            f"Status begins with {text[:60]!r}. Begin it with COMPLETE, BLOCKED or NEEDS DECISION."
        )
    return Status(word.lastgroup), text[word.end() :].lstrip(" \t\n:.,;-–—")


def read_commit(section: Section) -> str:
    lines = [line.text.strip() for line in section.lines]
    lines = [line if _ONE_LINE_LOG.match(line) else _BASE_HASH.sub("", line) for line in lines]
    hashes = (
        [header[1] for line in lines if (header := _LOG_HEADER.fullmatch(line))]
        or [each for line in lines if not is_command(line) for each in _hashes_in(line)]
        or [each for line in lines for each in _hashes_in(line)]
    )
    if not hashes:
        raise UnreadableError(
            "Commit holds no hash of 7 to 64 digits. Paste the output of `git rev-parse HEAD`."
        )
    return one_commit([each.lower() for each in hashes])


def one_commit(hashes: list[str]) -> str:
    """The fullest spelling of the one commit that all the hashes name."""
    longest = max(hashes, key=len)
    for other in hashes:
        if not longest.startswith(other):
            raise UnreadableError(
                f"The report names different commits, {longest} and {other}. "
                "Give only the one that it describes."
            )
    return longest


def _hashes_in(line: str) -> list[str]:
    line = without_marker(line).replace("`", "").strip("*_ ")
    logged = _ONE_LINE_LOG.fullmatch(line)
    # A subject may mention other commits, as a revert's does.
    if logged and not _ANY_HASH.fullmatch((logged[2] or "").strip()):
        return [logged[1]]
    # "defaced" and "20240131" are valid hashes, but in a sentence they are seldom meant as one.
    found = _ANY_HASH.findall(line)
    return [each for each in found if not (each.isalpha() or each.isdigit())] or [
        each for each in found if not each.isalpha()
    ]


def read_suite(section: Section, asides: list[str]) -> str:
    """A run of the code as it was before, given for comparison, is no claim about the commit."""
    kept, earlier = [], []
    introduced = quoting = False
    for line in section.lines:
        if not line.fenced and _EARLIER_RUN.match(line.text):
            introduced, quoting = line.text.rstrip("*_").endswith(":"), False
            earlier.append(line.text)
        elif (introduced and line.text) or (quoting and line.fenced):
            introduced, quoting = False, line.fenced
            earlier.append(line.text)
        else:
            quoting = False
            kept.append(line)
    if any(re.search(r"\d", line.text) for line in kept):
        asides += earlier
        section = Section(section.name, lines=kept)
    text = _EARLIER_COUNT.sub("", section.text)
    if not text or says_nothing(text):
        raise UnreadableError("Suite is empty. Paste the test runner's summary there.")
    return text.strip("`") if "\n" not in text and text[0] == text[-1] == "`" else text


def read_counts(section: Section, asides: list[str]) -> tuple[CountClaim, ...]:
    counts = []
    for line in entries(section, asides):
        is_sentence = line.text.endswith(".") and not re.search(r"[\d`]", line.text)
        if is_sentence and not line.listed:
            asides.append(line.text)
        else:
            counts.append(_read_count(re.sub(r"^\| ?| ?\|$", "", line.text)))
    return tuple(dict.fromkeys(counts))


def _read_count(line: str) -> CountClaim:
    spans = list(CODE_SPAN.finditer(re.sub(r"(?<=`) \(in `[^`]+`\)$", "", line)))
    if len(spans) == 1:
        span = spans[0]
        if span[0] == line and span[1]:
            return _read_count(span_text(span))
        before, after = line[: span.start()].strip("* "), line[span.end() :]
        if number := _NUMBER_FIRST.fullmatch(before) or _NUMBER_LAST.fullmatch(f"{before} {after}"):
            return CountClaim(int(number[1].replace(",", "")), span_text(span))
    elif not spans and (count := _UNQUOTED_COUNT.fullmatch(line)):
        return CountClaim(int(count[1].replace(",", "")), count[2] or count[3] or count[4])
    raise UnreadableError(
        f"Counts has the line {line[:80]!r}. "
        "Write one number and one text in backticks on each line, such as 8 `rerank(`."
    )
