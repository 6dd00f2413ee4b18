"""Early feedback on what an agent is about to do. Each answer is a refusal, or empty."""

import json
import os

from lanes.agents.inside.run import Run

MAX_STOP_REFUSALS = 3
LINT_SECONDS, MAX_LINT_TEXT = 60, 4000
# No lane can commit or report without these, and alone they run nothing else.
ALWAYS_ALLOWED = (
    *("git", "sentinel lane", "cd", "pwd", "echo", "printf", "cat", "true", "false", "test", "["),
    *(":", "export", "set", "exit", "for", "read"),
)
READ_ONLY = "This run may read and run the code, but not change it. Put scratch files in $TMPDIR."


class Checks:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.guard = run.settings["guard"]
        self.work = os.path.realpath(run.settings["work"])

    def before_command(self, line: str, folder: str) -> str:
        from lanes.agents.inside.shell import simple_commands

        written = []
        for command in simple_commands(line, folder):
            if command.program == "git" and (refusal := self.before_git(command.words)):
                return refusal
            if command.words and (refusal := self.off_the_list(command.program, command.words)):
                return refusal
            written += command.written()
        return self.before_write(written)

    def before_git(self, words: list[str]) -> str:
        from lanes.agents.inside import git_rules

        name, given = git_rules.split(words)
        if reason := git_rules.why_not(name, given):
            return f"`{' '.join(words)}` is refused, because {reason}."
        return READ_ONLY if self.guard["read_only"] and name in git_rules.CHANGING else ""

    def off_the_list(self, program: str, words: list[str]) -> str:
        if not (allowed := self.guard["allowed_commands"]):
            return ""
        from fnmatch import fnmatchcase

        spellings = [" ".join([first, *words[1:], ""]) for first in (words[0], program)]
        patterns = [" ".join([*entry.split(), "*"]) for entry in (*allowed, *ALWAYS_ALLOWED)]
        patterns = [pattern.replace(" * *", " *") for pattern in patterns if pattern != "*"]
        if any(fnmatchcase(line, pattern) for line in spellings for pattern in patterns):
            return ""
        return (
            f"`{' '.join(words[:3])}` is not among this project's commands: {', '.join(allowed)}."
        )

    def before_write(self, paths: list[str]) -> str:
        """Paths outside the work tree are the sandbox's business."""
        guard, names = self.guard, self.in_the_tree(paths)
        if names and not guard["read_only"]:
            granted = self.recall("granted")
            names = [name for name in names if name not in granted]
            names = names if guard["locks"] else self.outside_touch(names)
        if not names:
            return ""
        ignored = self.ignored(names)
        if not (asked := [name for name in names if name not in ignored]):
            return ""
        if guard["read_only"]:
            return READ_ONLY
        ok, text = self.run.ask("may_write", {"paths": "\n".join(asked)})
        if ok is None:
            outside = ", ".join(self.outside_touch(asked))
            return outside and f"{outside} is outside TOUCH, which is: {guard['touch']}"
        if ok:
            self.remember("granted", asked)
        return "" if ok else text or "Sentinel refused that write."

    def after_write(self, paths: list[str]) -> str:
        import shlex
        import subprocess

        if not (template := self.guard["lint_command"]):
            return ""
        for quoted in ('"{file}"', "'{file}'"):
            template = template.replace(quoted, "{file}")
        names = [n for n in self.in_the_tree(paths) if os.path.isfile(os.path.join(self.work, n))]
        files = [shlex.quote(f"./{name}" if name.startswith("-") else name) for name in names]
        complaints = []
        for command in dict.fromkeys(template.replace("{file}", file) for file in files):
            try:
                done = subprocess.run(
                    command,
                    shell=True,
                    cwd=self.work,
                    input=b"",
                    capture_output=True,
                    timeout=LINT_SECONDS,
                )
            except subprocess.TimeoutExpired:
                return f"`{command}` did not finish in {LINT_SECONDS} seconds."
            if done.returncode:
                output = (done.stdout + done.stderr).decode(errors="replace")[:MAX_LINT_TEXT]
                complaints.append(f"After that write, `{command}` fails:\n{output}")
        return "\n".join(complaints)

    def before_stop(self) -> str:
        if not self.guard["must_report"] or len(self.recall("stops")) >= MAX_STOP_REFUSALS:
            return ""
        ok, text = self.run.ask("may_stop", {})
        if ok is not False:
            return ""
        self.remember("stops", [text])
        return text or "Report before you stop."

    def in_the_tree(self, paths: list[str]) -> list[str]:
        real = dict.fromkeys(os.path.realpath(os.path.join(self.work, path)) for path in paths)
        real.pop(os.path.realpath(self.run.settings["report"]), None)
        root = self.work + os.sep
        return [path.removeprefix(root) for path in real if path.startswith(root)]

    def outside_touch(self, names: list[str]) -> list[str]:
        if not names or not self.guard["touch"].strip():
            return []
        from lanes.formats.touch import Touch

        touch = Touch(self.guard["touch"])
        return [name for name in names if not touch.allows(name)]

    def ignored(self, names: list[str]) -> list[str]:
        """What git ignores never reaches a commit."""
        import subprocess

        listed = os.fsencode("".join(f"./{name}\0" for name in names))
        command = ["git", "check-ignore", "-z", "--stdin"]
        found = subprocess.run(command, cwd=self.work, input=listed, capture_output=True).stdout
        return [name.removeprefix("./") for name in os.fsdecode(found).split("\0")]

    def recall(self, topic: str) -> list[str]:
        try:
            with open(os.path.join(self.run.settings["memory"], topic)) as file:
                return [json.loads(line) for line in file]
        except OSError, ValueError:
            return []

    def remember(self, topic: str, texts: list[str]) -> None:
        os.makedirs(self.run.settings["memory"], exist_ok=True)
        with open(os.path.join(self.run.settings["memory"], topic), "a") as file:
            file.write("".join(f"{json.dumps(text)}\n" for text in texts))
