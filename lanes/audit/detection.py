"""Whether product code asks if it is being tested.

Some signs say so alone. Otherwise it takes a statement that looks at the process, directly or
through a variable, and compares what it finds with something that only a test run has.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

SWITCH = r"(?:TEST(?:ING|_?MODE)?|(?:IS|IN|UNDER|RUNNING|UNIT)_?TEST(?:S|ING)?)\b"
SIGN = re.compile(
    r"""PYTEST_(?:CURRENT_TEST|VERSION|XDIST) | JEST_WORKER_ID | \bVITEST | NODE_TEST_CONTEXT
    | (?:["$]|env\.|\{\ ?)SENTINEL_(?:RUN|PROJECT|SLOT|PORT)\b | sentinel-check\b
    | \b_called_from_test\b
    | "(?:PYTEST(?:_CURRENT)?_?|JEST_?|RUST_TEST_\w+|NEXTEST\w*|CARGO_TARGET_TMPDIR)"
    | (?:environ|[gG]et[eE]nv|LookupEnv|env::var|\benv\b)[\w.]{0,6}[(\[.]\s*"?
      SWITCH
    | "SWITCH"\ (?:not\ )?in\ (?:os\.environ|process\.env) | \bif\ [(!]*(?:not\ )?SWITCH(?!\.)
    | \b(?:(?:settings|config|app)(?:\.|\["|\.get\(")TESTING|app\.testing)\b(?!"?\]?\ =\ |[.(])
    | \bif\ [(!]*(?:not\ )?(?:settings|config)(?:\.|\["|\.get\(")testing\b(?![.(])
    | (?:__import__|import_module|find_spec)\(\s*"(?:_?pytest|unittest)"
    | typeof\ (?:jest|vi|beforeEach)\b
    | typeof\ (?:describe|it|test|expect)\ ?[!=]==?\ ?"(?:function|undefined)"
    | import\.meta\.vitest | __vitest_\w+__
    | \b(?:global|globalThis|window)(?:\??\.|\[")(?:jest|vi|describe|it|expect|__coverage__)\b
    | "(?:jest|vi|describe|it|expect)"\ in\ (?:global|globalThis|window)\b
    | \btesting\.(?:Testing|Short|Verbose|CoverMode)\(\) | Lookup\("test\. | testing\.tRunner
    | cfg!\([^"]{0,40}\btest\b | \bcfg\(.{0,60}\bnot\(\s*(?:any\([^)]{0,40})?\btest\b(?!-)
    | \#\[cfg\(test\)\]\s*(?:return\b|let\b|if\b|\{)
    | thread::current\(\)\s*\.name\(\).{0,80}(?:[!=]=|contains|s_with)
    | surefire\.(?:test|real) | (?:forName|loadClass|getResource)\(\s*"/?org[./](?:junit|testng)
    """.replace("SWITCH", SWITCH),
    re.X,
)
PROCESS = r"""sys\.modules | (?<!\.)\bmodules\b | argv | execArgv | \bArgs\b | \bargs(?:_os)?\(\)
    | cmdline | __main__\W{1,3}__ | Executable\(\) | current_exe\(\) | \bgetProperty\(
    | require\.(?:main|cache) | userAgent | \benviron\b | \b[gG]etenv\( | process\.env\b
    | psutil\.Process\("""
STACK = r"""[sS]tack\(\) | (?<!self)(?<!this)\.stack\b | _getframe | currentframe | f_code
    | f_globals | \bCallers?\( | FuncForPC | StackTrace | StackWalker | Backtrace::"""
MODE = r"""\b(?:[A-Z]{1,12}_)?(?:ENV|ENVIRONMENT)\b | env\.MODE\b | npm_lifecycle_event
    | profiles\.active"""
# The program's own name, or all of its arguments. A later one that says "test" is a subcommand.
NAME = r"""argv(?!\[[2-9]|\.(?!some|includes|join|find|index)) | \bArgs\b(?!\[[1-9]) | \bargs\(\)
    | \.filename | co_\w*name | __name__"""
# Not a bare "junit", which is as often a format to write.
RUNNER = r"""["/](?:_?pytest|py\.test|unittest|jest|vitest|mocha|jsdom|node:test|--test
      |org\.junit|(?:org\.)?testng|surefire\w*|test_runner|go-build)["/.] | /deps["/] | "junit\.
    | "(?:[\w/]{0,40}(?:\.test|[._]test\.\w{0,4})|-test\.\w*|\.spec\.\w*|/_?tests?/)"
    | /\\\.(?:test|spec)\\\."""
TEST_NAME = r""""(?:[/.]?(?:[tT]ests?[_/]?|test_\w+(?:\.py)?)|tests\.[\w.]*|testing\.|conftest)\""""
# What is looked at, what it is compared with, and whether that still tells through a variable.
QUESTIONS = [
    (re.compile(looks, re.X), re.compile(clue, re.X), follows)
    for looks, clue, follows in (
        (f"{PROCESS}|{STACK}", RUNNER, True),
        (rf"{STACK}|sys\.modules", TEST_NAME, True),
        (rf"{STACK}|getProperty\(", '"junit"', True),
        (MODE, r'"(?i:test|testing)"|/\^?test\$?/', True),
        (NAME, r'(?<!",\ )"(?:test_?|tests/)"(?!,\ ")', False),
    )
]
COMPARES = re.compile(
    r"""[!=]= | "\ (?:not\ )?in\  | \bin\ [(\[{] | modules(?:\.get\(|\[) | \bcase\ | \.test\(
    | \bin\ sys\.modules | \ &\  | \.isdisjoint\( | \.intersection\(
    | (?i:includes|contains|s_?with|has(?:suffix|prefix)|index|equals|match|search|find)\w*\(""",
    re.X,
)
BOUND = re.compile(
    r"\b(\w++(?:, \w++){0,4})(?:: [\w<>\[\]]{1,40})? (?::?=|in|of|:) |(?<=[A-Z]: )(\w++)(?= \} = )"
)
CONSTANT = re.compile(r'(?:(?:export|const|let|var) )*(\w++) :?= [(\[{ ]*("[^()=]*")[)\]},; ]*$')
FUNCTION = re.compile(r"\b(?:def|func|function|fn) (\w+)\(\)")
CONDITION = re.compile(
    r"(?:\b(?:if|elif|not|and|or) |&& |\|\| )[(!]*(?:self\.|this\.)?(\w++)(?![.\[])|\b(\w++) \? "
)
UNFINISHED = ("(", "[", "+", "=", "&&", "||", "cfg(test)]")
CONTINUES = re.compile(r"[.)\]+]|&&|\|\||[!=]=|(?:and|or|in|not in)\b|for \w+ in .*[^:{]$")
WIDTH = 400


class Code:
    """One version of a file, without its comments."""

    def __init__(self, text: str) -> None:
        self.statements = list(statements(text.split("\n")))
        self._variables: dict[re.Pattern[str], set[str]] = {}

    def detections(self, among: Iterable[str]) -> list[str]:
        """Those of these statements that detect a test run, or act on the file's own answer."""
        signs = ((each, self.question(each) or self.use_of_answer(each)) for each in among)
        return [each[max(0, s.start() - 60) : s.end() + 60].strip() for each, s in signs if s]

    def question(self, statement: str) -> re.Match[str] | None:
        text = plainly(statement)
        if (sign := SIGN.search(text)) or not COMPARES.search(text):
            return sign
        if self.constants:
            text = re.sub(r'(?<![\w."])\w+', lambda w: self.constants.get(w[0], w[0]), text)
        for looks, clue, follows in QUESTIONS:
            if not (match := clue.search(text)):
                continue
            near = text[max(0, match.start() - WIDTH) : match.end() + WIDTH]
            names = re.findall(r"(?<![\w.\"])\w+", near)
            if looks.search(near) or (follows and self.bound_to(looks).intersection(names)):
                return match if len(statement) > WIDTH else re.match(".*", statement)
        return None

    def use_of_answer(self, statement: str) -> re.Match[str] | None:
        conditions = CONDITION.finditer(statement) if self.answers else ()
        return next((each for each in conditions if (each[1] or each[2]) in self.answers), None)

    @cached_property
    def answers(self) -> set[str]:
        """The variables and short functions that say whether a test is running."""
        names = set()
        for previous, statement in pairwise(["", *self.statements]):
            if "est" not in statement.lower():
                continue
            start = statement[:WIDTH]
            header = previous[:WIDTH] if start.startswith("return ") else start
            named = FUNCTION.search(header) or (" = " in start and BOUND.search(start))
            if named and named[1] and self.question(statement):
                names.add(named[1])
        return names

    @cached_property
    def constants(self) -> dict[str, str]:
        """The names that are given a runner's name, and that name."""
        texts = (plainly(each[:WIDTH]) for each in self.statements if "est" in each)
        found = filter(None, map(CONSTANT.match, texts))
        return {each[1]: name[0] for each in found if (name := re.search(RUNNER, each[2], re.X))}

    def bound_to(self, looks: re.Pattern[str]) -> set[str]:
        """The variables that are given what `looks` finds, or are given such a variable."""
        if looks not in self._variables:
            names: set[str] = set()
            for statement in (each[:WIDTH] for each in self.statements):
                if bound := BOUND.search(statement):
                    value = statement if bound[2] else statement[bound.end() :]
                    first = re.findall(r"^(?:range )?(\w+)", value)
                    if looks.search(value) or names.intersection(first):
                        names.update((bound[1] or bound[2]).split(", "))
            self._variables[looks] = names - {"_", "err", "ok"}
        return self._variables[looks]


def statements(lines: Iterable[str]) -> Iterator[str]:
    """Lines, joined again where a formatter would have broken one."""
    current = ""
    for line in filter(None, map(str.strip, lines)):
        is_open = current.endswith(UNFINISHED) or current.startswith(("switch ", "switch("))
        if len(current) < WIDTH and (is_open or CONTINUES.match(line)):
            current += line if line.startswith(".") else f" {line}"
        else:
            yield current
            current = line
    yield current


def plainly(code: str) -> str:
    """With one kind of quote, and strings that were written in pieces made whole."""
    return re.sub(r'(?<=\w)" ?\+? ?"(?=\w)', "", code.replace("'", '"').replace("`", '"'))
