"""Properties of the readers of manifests."""

import json
import random

import pytest

from lanes.audit.manifests.dependencies import declared
from lanes.audit.manifests.settings import changed_settings

# A manifest, and one dependency in it.
MANIFESTS = {
    "requirements.txt": ("# Pinned.\n{}", "{name}=={version}  # why\n"),
    "pyproject.toml": ("[project]\ndependencies = [\n{}]\n", '  "{name}[fast]>={version}",\n'),
    "setup.cfg": ("[options]\ninstall_requires =\n{}", "    {name}>={version}\n"),
    "setup.py": ("setup(name='shop', install_requires=[{}])\n", "'{name}~={version}', "),
    "package.json": ('{{"dependencies": {{{}"last": "1"}}}}', '"{name}": "^{version}", '),
    "Cargo.toml": ("[dependencies]\n{}", '{name} = {{ version = "{version}" }}\n'),
    "go.mod": ("module shop\n\nrequire (\n{})\n", "\texample.com/{name} v{version}\n"),
    "pom.xml": (
        "<project><dependencies>{}</dependencies></project>",
        "<dependency><artifactId>{name}</artifactId><version>{version}</version></dependency>",
    ),
    "Gemfile": ("source 'here'\n{}", "  gem '{name}', '{version}'\n"),
    "build.gradle": ("dependencies {{\n{}}}\n", "  implementation 'org:{name}:{version}'\n"),
}
PIECES = [*"\n\t \"'[]{}=:.,#<>/\\\0é", "null", "[[", "&a;", "9" * 5000, "(" * 300]


def manifest(chance, path, names):
    whole, entry = MANIFESTS[path]
    entries = [entry.format(name=name, version=f"1.{chance.randrange(9)}") for name in names]
    chance.shuffle(entries)
    return whole.format("".join(entries)).replace("\n", chance.choice(["\n", "\r\n"]))


@pytest.mark.parametrize("path", MANIFESTS)
def test_only_a_new_name_is_a_new_dependency(path):
    chance = random.Random(path)
    for _ in range(30):
        new, *names = [f"part-{n}" for n in chance.sample(range(10, 99), chance.randint(1, 6))]
        before, after = manifest(chance, path, names), manifest(chance, path, [*names, new])

        (added,) = declared(path, after) - declared(path, before)

        assert added.endswith(new)
        assert declared(path, before) < declared(path, after)


@pytest.mark.filterwarnings("ignore:.*invalid escape sequence")
@pytest.mark.parametrize("path", MANIFESTS)
def test_a_damaged_manifest_is_read_or_objected_to(path):
    chance = random.Random(path)
    for _ in range(100):
        text = manifest(chance, path, ["a", "b"])
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(PIECES) + text[at + chance.randrange(4) :]

        assert all(isinstance(name, str) for name in declared(path, text))
        assert changed_settings(path, text, text, "npm test") in ([], [""])


def test_a_script_matters_only_if_the_tests_lead_to_it():
    chance = random.Random(1)
    for _ in range(100):
        names = ["test", *(f"step{n}" for n in chance.sample(range(20), 5))]
        reached = chance.randrange(1, len(names))
        calls = {name: f"npm run {names[at + 1]}" for at, name in enumerate(names[: reached - 1])}
        scripts = dict.fromkeys(names, "true") | calls
        edited = chance.choice(names)
        texts = [json.dumps({"scripts": each}) for each in (scripts, scripts | {edited: "exit 0"})]

        changed = changed_settings("package.json", *texts, "npm test")

        assert (f"scripts.{edited}" in changed) == (edited in names[:reached])


@pytest.mark.parametrize(
    ("path", "text"),
    [("pyproject.toml", "a" + ' . "b"' * 101 + " = 1"), ("setup.cfg", "[a]\n" + "b = 1\n" * 5000)],
    ids=["deep", "long"],
)
def test_a_manifest_past_the_limits_counts_as_changed_throughout(path, text):
    assert changed_settings(path, "", text, "") == [""]
