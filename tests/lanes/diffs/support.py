import html
import re
from typing import NamedTuple

from lanes.diffs import Comparison
from lanes.diffs.bodies import Options
from lanes.workspace.repository import Repository

ROW = re.compile(r'<div class="line ?(\w*)"([^>]*)><code>(.*?)</code></div>')
NUMBERED = "".join(f"line {number}\n" for number in range(1, 101))


class Row(NamedTuple):
    kind: str
    old: int | None
    new: int | None
    markup: str

    @property
    def text(self):
        return html.unescape(re.sub("<[^>]+>", "", self.markup))

    @property
    def marks(self):
        marked = re.findall("<mark>(.*?)</mark>", self.markup)
        return [self._replace(markup=each).text for each in marked]


def rows(markup):
    def number(side, attributes):
        found = re.search(rf'data-{side}="(\d+)"', attributes)
        return found and int(found[1])

    return [
        Row(kind, number("old", attributes), number("new", attributes), code)
        for kind, attributes, code in ROW.findall(markup)
    ]


def changed(markup):
    return [{"added": "+", "removed": "-"}[row.kind] + row.text for row in rows(markup) if row.kind]


def compare(repo, base, commit="HEAD"):
    repository = Repository.containing(repo.path)
    return Comparison(repository, repo.tip(base), repo.tip(commit), repo.path.parent / "cache")


def change(repo, before, after):
    base = repo.commit(before)
    return compare(repo, base, repo.commit(after))


def bodies(comparison, **options):
    rendered = comparison.bodies(comparison.files, Options(**options))
    return {file.path: body for file, body in zip(comparison.files, rendered, strict=True)}


def body(repo, before, after, path="file.txt", **options):
    return bodies(change(repo, {path: before}, {path: after}), **options)[path]
