"""RAILS: the ones that a program can enforce, told apart from those that need judgement."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lanes.formats.brief import BriefError
from lanes.formats.text import clean_lines, says_nothing, without_marker
from lanes.formats.touch import Touch

_DO_NOT = r"(?:(?:you |please )?(?:do not|don['’]?t|never|must not|may not))"
_CHANGE = r"(?:touch|change|modify|edit|alter)"
_NEW = r"(?:(?:new|extra|additional|more|third-party|external) )"
_NO_DEPENDENCIES = re.compile(
    rf"(?:(?:add |introduce )?no |without |{_DO_NOT} (?:add|introduce|install) (?:any |a )?)"
    rf"(?:{_NEW}+(?:packages|libraries)|{_NEW}*(?:dependenc(?:y|ies)|deps))(?: allowed| at all)?",
    re.I,
)
_FORBIDS = re.compile(
    rf"(?:{_DO_NOT} {_CHANGE}(?: or \w+)?|no (?:changes?|edits?|modifications?) (?:to|in|under)"
    r"|(?:stay|keep) out of|hands off|forbidden(?: paths?)?:?|off[ -]limits:)"
    r" (?:(?:anything|any files?|files) (?:in|under) )?(?P<after>.+)"
    r"|(?:leave|keep) (?P<between>.+) (?:alone|untouched|unchanged|as it is)"
    r"|(?P<before>.+) (?:(?:is|are) (?:off[ -]limits|forbidden|read-only)"
    r"|must not (?:change|be changed))",
    re.I,
)
_CLAUSE_END = re.compile(
    rf";|(?<=\S)\.(?:\s+|$)|(?:,|,? and)\s+(?=no |{_DO_NOT} |leave |keep |stay )", re.I
)
_REMARK = re.compile(r" \([^()]*\)$| [-–—] .*")
_EXCEPTION = re.compile(
    r"\b(?:except|unless|other than|apart from|but|beyond|without asking)\b", re.I
)
_SCOPE = re.compile(r"(?:no changes|nothing) outside (?:of )?TOUCH|stay (?:with)?in TOUCH", re.I)
_LIST_WORDS = ("the", "or", "nor", "folder", "directory", "file")
_MAX_CLAUSE = 2000


@dataclass(frozen=True)
class Rails:
    no_new_dependencies: bool
    forbidden: Touch
    for_reviewers: tuple[str, ...]


def parse_rails(text: str, files: Sequence[str]) -> Rails:
    """`files` are the repository's. They tell a path from a word such as `prices.total`."""
    no_new_dependencies, forbidden, others = False, [], []
    for line in clean_lines(text):
        for clause in _CLAUSE_END.split(" ".join(without_marker(line).split())):
            clause = clause.strip()
            bold = re.fullmatch(r"\*\*([^*]+)\*\*", clause)
            rule = _REMARK.sub("", bold[1] if bold else clause[:_MAX_CLAUSE]).rstrip("!")
            if _EXCEPTION.search(clause.replace(rule, "")):
                others.append(clause)
            elif _NO_DEPENDENCIES.fullmatch(rule):
                no_new_dependencies = True
            elif len(clause) <= _MAX_CLAUSE and (paths := _forbidden_by(rule, files)):
                forbidden += paths
            elif clause and not says_nothing(clause) and not _SCOPE.fullmatch(rule):
                others.append(clause)
    return Rails(no_new_dependencies, Touch(" ".join(f'"{p}"' for p in forbidden)), tuple(others))


def _forbidden_by(rule: str, files: Sequence[str]) -> list[str]:
    """Nothing unless the rule is about paths alone: "the API of shop/prices.py" is not."""
    found = _FORBIDS.fullmatch(rule)
    if not found:
        return []
    try:
        written = Touch(found["after"] or found["between"] or found["before"]).patterns
        paths = [_placed(word, files) for word in written if word.lower() not in _LIST_WORDS]
    except BriefError:
        return []
    # "The tests" or "the api" may mean more, or less, than a folder of that name.
    is_vague = any(path.isalpha() and path.islower() and f"the {path}" in rule for path in paths)
    return paths if all(paths) and not (is_vague and "folder" not in rule) else []


def _placed(word: str, files: Sequence[str]) -> str:
    """A bare name means that name at any depth, unless the root has it. Empty for a mere word."""
    if '"' in word:
        return ""
    if not re.search(r"[/*.]|[A-Z]\w*file$|^LICENSE$", word):
        return word if any(path.startswith(f"{word}/") for path in files) else ""
    choices = [word] if "/" in word.rstrip("/") else [word, f"**/{word}"]
    for pattern in choices[-1:] if word.startswith("*") else choices:
        if any(map(Touch(f'"{pattern}"').allows, files)):
            return pattern
    return choices[-1] if re.search(r"[/*]|^\.\w", word) else ""
