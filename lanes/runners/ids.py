"""A test id taken apart, whichever runner's spelling it is in."""

import re
from dataclasses import dataclass

SOURCE_FILE = r"[^\s:>›#()]{1,300}\.(?:py|[cm]?[jt]sx?|go|rs|java|kt)\b"

_LEADING_FILE = re.compile(r"([^:>]{1,300}\.(?:py|[cm]?[jt]sx?))(::| > )")
_GO_ID = re.compile(r"(\S{1,300}?)\.((?:Test|Example|Fuzz|Benchmark)\w*(?:/\S*)?)")
_CODE_NAME = re.compile(r"[\w$.:#-]+(?=$|[\[({])")
_PARAMETERS = re.compile(r"(?:\([^()]*\)|\{[^{}]*\})?(?:\[.*\])?")
_SEPARATORS = re.compile(r"[\s:./\\#>›$()]+")


@dataclass(frozen=True)
class TestId:
    # Empty where the runner does not say.
    file: str
    # Modules, classes or `describe` titles, outermost first.
    groups: tuple[str, ...]
    title: str
    # What tells the cases of a parametrised test apart: `[1]`, `(int)[2]` or Go's `/sub`.
    parameters: str = ""

    @classmethod
    def parse(cls, case_id: str) -> TestId:
        file, separator, rest = "", "", case_id
        if leading := _LEADING_FILE.match(case_id):
            file, separator, rest = leading[1], leading[2], case_id[leading.end() :]
        elif go := _GO_ID.fullmatch(case_id):
            title, slash, subtest = go[2].partition("/")
            return cls("", (go[1],), title, slash + subtest)
        code = _CODE_NAME.match(rest)
        if code and (separator == "::" or (not separator and _is_code(code))):
            *groups, title = re.split(r"::|[.#]", code[0])
            return cls(file, tuple(groups), title, rest[code.end() :])
        *groups, title = rest.split(" > ") if " > " in case_id else rest.split("::", 1)
        return cls(file, tuple(groups), title)

    def could_be_in(self, path: str) -> bool:
        if self.file:
            return f"/{self.file}".endswith(f"/{path}") or path.endswith(f"/{self.file}")
        *folders, name = path.split("/")
        stem, _, suffix = name.rpartition(".")
        scope = words(*self.groups)
        if suffix in ("py", "java", "kt"):
            return stem in scope and _folders_agree(folders, scope[: scope.index(stem)])
        if suffix == "go":
            # At the module's root, the package's name is not among the folders.
            return _folders_agree(folders, scope)
        if suffix == "rs":
            return stem in scope or stem in ("lib", "main", "mod")
        # An id from Node's runner does not name its file.
        return True


def _is_code(name: re.Match[str]) -> bool:
    """A JavaScript title may start like a name in code, as `Option.choices() > throws` does."""
    is_java_method = "#" in name[0][1:] and "." in name[0].partition("#")[0]
    return is_java_method or bool(_PARAMETERS.fullmatch(name.string, name.end()))


def words(*parts: str) -> list[str]:
    return [word for part in parts for word in _SEPARATORS.split(part) if word]


def _folders_agree(folders: list[str], packages: list[str]) -> bool:
    pairs = zip(reversed(words(*folders)), reversed(packages), strict=False)
    return all(folder == package for folder, package in pairs)
