"""The simple commands in a line of shell, as far as can be told without running it."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise

_DOUBLE_QUOTED = r'"(?:\$\((?:[^()]|\([^()]*\))*\)|\\.|[^"\\])*+"'
_TOKEN = re.compile(
    rf"""(?P<space>(?:[ \t]|\\\n)+|\#[^\n]*)
       | (?P<test>\[\[\s.*?\s\]\]|\(\(.*?\)\))
       | (?P<redirect>(?:\d*|&)(?:>>|>\||>&|>|<<<|<&|<)(?!\())
       | (?P<end>[;&|\n()]|[<>](?=\())
       | (?P<word>(?:{_DOUBLE_QUOTED}|'[^']*'|`[^`]*`|\$\((?:[^()]|\([^()]*\))*\)|\\.
                  |[^\s;&|()<>])+)""",
    re.X | re.S,
)
_HERE_DOCUMENT = re.compile(
    r"""(?<!<)<<-?[ \t]*["'\\]?([A-Za-z_][\w-]*)["']?([^\n]*)\n.*?^\t*\1$""", re.S | re.M
)
_QUOTING = re.compile(r"""'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)""", re.S)
_SUBSTITUTION = re.compile(r"\$\((?!\()((?:[^()]|\([^()]*\))*)\)|(?<!\\)`([^`]*)`")
_SINGLE_QUOTED = re.compile(rf"({_DOUBLE_QUOTED})|'[^']*'", re.S)
KEYWORDS = {"!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done"}
WRAPPERS = {"env", "time", "nice", "nohup", "sudo", "exec", "timeout", "xargs", "stdbuf", "setsid"}
WRAPPER_OPTIONS_WITH_A_VALUE = {"-u", "-s", "--unset", "--signal"}
SHELLS = {"sh", "bash", "zsh", "dash"}


class Simple:
    def __init__(self, words: list[str], redirected: list[str], folder: str | None) -> None:
        self.words = words
        self.program = os.path.basename(words[0]) if words else ""
        self.redirected = redirected
        # None after a `cd` to somewhere that only the shell could work out.
        self.folder = folder

    def written(self) -> list[str]:
        paths = (locate(self.folder, word) for word in (*self.redirected, *self._operands()))
        return [path for path in paths if path]

    def _operands(self) -> list[str]:
        words = self.words[1:]
        if self.program == "tee":
            return [word for word in words if not word.startswith("-")]
        if self.program != "sed" or not any(re.match(r"-[Ernsz]*i|--in-place", w) for w in words):
            return []
        # sed edits only files that exist, which tells them from its script.
        return [word for word in words if os.path.isfile(locate(self.folder, word) or "")]


def locate(folder: str | None, word: str) -> str | None:
    if not word or re.search(r"^~|[$`*?{]", word):
        return None
    return word if os.path.isabs(word) else folder and os.path.join(folder, word)


def simple_commands(line: str, folder: str | None) -> Iterator[Simple]:
    words: list[str] = []
    redirected: list[str] = []
    outer_folders, redirect = [], ""
    for token in _TOKEN.finditer(_HERE_DOCUMENT.sub(r"\2", line) + "\n;"):
        if token["redirect"]:
            redirect = token[0]
        elif token["word"]:
            for inner in _SUBSTITUTION.finditer(_SINGLE_QUOTED.sub(r"\1", token[0])):
                yield from simple_commands(inner[1] or inner[2] or "", folder)
            word = _QUOTING.sub(r"\1\2\3", token[0])
            if not redirect:
                words.append(word)
            elif ">" in redirect and not redirect.endswith("&"):
                redirected.append(word)
            redirect = ""
        elif token["end"]:
            words = unwrapped(words)
            yield from expanded(Simple(words, redirected, folder))
            if words[:1] in (["cd"], ["pushd"], ["popd"]):
                folder = locate(folder, words[-1]) if words[1:] not in ([], ["-"]) else None
            if token[0] == "(":
                outer_folders.append(folder)
            elif token[0] == ")" and outer_folders:
                folder = outer_folders.pop()
            words, redirected, redirect = [], [], ""


def expanded(command: Simple) -> Iterator[Simple]:
    if script := script_of(command):
        yield from simple_commands(script, command.folder)
        command = Simple([], command.redirected, command.folder)
    if command.words or command.redirected:
        yield command


def script_of(command: Simple) -> str:
    if command.program == "eval":
        return " ".join(command.words[1:])
    pairs = pairwise(command.words if command.program in SHELLS else ())
    return next((script for option, script in pairs if re.fullmatch(r"-\w*c", option)), "")


def unwrapped(words: list[str]) -> list[str]:
    """The command that will really run, without keywords, variables and the likes of `nice`."""
    at, wrapped = 0, False
    while at < len(words):
        word = words[at]
        if words[at : at + 3] == ["sentinel", "lane", "exclusive"]:
            at, wrapped = at + 3, True
        elif os.path.basename(word) in WRAPPERS:
            wrapped = True
        elif wrapped and word in WRAPPER_OPTIONS_WITH_A_VALUE:
            at += 1
        elif word == "command":
            if words[at + 1 : at + 2] in (["-v"], ["-V"]):
                return []
        elif not (word in KEYWORDS or re.match(r"\w+=|[-\d{]" if wrapped else r"\w+=", word)):
            break
        at += 1
    return words[at:]
