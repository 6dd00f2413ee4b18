"""Files that run or give orders outside the sandbox once they are merged."""

import re
from collections.abc import Iterator

from lanes.audit.paths import Paths
from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict, listing
from lanes.workspace.changes import touched_paths

KINDS = {
    "CI": Paths("""
        /.github/workflows/ /.github/actions/ /.forgejo/ /.gitea/workflows/ .gitlab-ci.y*ml
        /.gitlab/ci/ /.circleci/ /.buildkite/ /.ci/ /.woodpecker* /.travis.yml /.drone.yml
        /.cirrus.yml /appveyor.yml /.appveyor.yml azure-pipelines*.yml bitbucket-pipelines.yml
        Jenkinsfile CODEOWNERS
    """),
    "git hooks": Paths("""
        .husky/ .githooks/ .git-hooks/ /githooks/ /git-hooks/ /.hooks/ .pre-commit-config.yaml
        lefthook*.y*ml .lefthook* .lintstagedrc* .simple-git-hooks*
    """),
    "runs when the folder is opened": Paths("""
        .envrc mise.toml .mise.toml .devcontainer/ **/.vscode/tasks.json **/.vscode/settings.json
        .exrc .nvim.lua .dir-locals.el
    """),
    "agent settings": Paths("""
        .claude/ .codex/ .cursor/ .gemini/ .opencode/ .agents/ .windsurf/ .mcp.json opencode.json*
        .aider* .cursorrules .windsurfrules .clinerules CLAUDE.md CLAUDE.local.md AGENTS.md
        AGENTS.override.md GEMINI.md /.github/copilot-instructions.md /.github/instructions/
    """),
}
RUNS_A_PROGRAM = re.compile(r"\s(?:filter|merge)=|\sworking-tree-encoding")


def check(subject: Subject) -> Iterator[Check]:
    touched = touched_paths(subject.changes)
    found = {path: kind for path in touched for kind, paths in KINDS.items() if path in paths}
    if hooks := subject.repository.setting("core.hooksPath"):
        root = subject.repository.path
        folder = (root / hooks).resolve()
        found |= {path: "git hooks" for path in touched if (root / path).parent == folder}
    for change in subject.changes:
        is_attributes = change.path.rpartition("/")[2] == ".gitattributes"
        if is_attributes and any(map(RUNS_A_PROGRAM.search, subject.diff.edit(change).added)):
            found[change.path] = "changes how files are checked out or merged"
    items = [f"{path} ({kind})" for path, kind in found.items()]
    nothing = "CI, git hooks and agent settings unchanged"
    yield listing("Automation", Verdict.FLAGGED, items, nothing, subject.diff.command(found))
