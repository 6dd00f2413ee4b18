"""The user's own virtual environment, which a fresh checkout can borrow packages from."""

from dataclasses import dataclass
from pathlib import Path

from lanes.runners.project import Project
from lanes.runners.python_manifests import package_name

_FOLDERS = (".venv", "venv", "env")
_NOT_SOURCE = {"test", "tests", "docs", "examples", "vendor"}


@dataclass(frozen=True)
class UserVenv:
    project: Project
    folder: str
    # From the environment's root, such as lib/python3.11/site-packages.
    site_packages: Path

    @classmethod
    def find(cls, project: Project) -> UserVenv | None:
        for folder in _FOLDERS:
            root = project.root / folder
            if (root / "pyvenv.cfg").is_file() and (root / "bin/python").exists():
                for site_packages in sorted(root.glob("lib/*/site-packages"), reverse=True):
                    return cls(project, folder, site_packages.relative_to(root))
        return None

    @property
    def python(self) -> str:
        return f'"$SENTINEL_PROJECT/{self.folder}/bin/python"'

    @property
    def packages(self) -> set[str]:
        records = (self.project.root / self.folder / self.site_packages).glob("*.dist-info")
        return {package_name(record.name.partition("-")[0]) for record in records}

    @property
    def can_add_pip(self) -> bool:
        """Debian's Python comes without `ensurepip`."""
        prefix = (self.project.root / self.folder / "bin/python").resolve().parent.parent
        return (prefix / self.site_packages.parent / "ensurepip/__init__.py").exists()

    def has(self, module: str) -> bool:
        folder = self.project.root / self.folder / self.site_packages
        return (folder / module).is_dir() or (folder / f"{module}.py").is_file()

    def create_borrower(self, *, with_pip: bool) -> list[str]:
        """Steps that make `.venv` with the user's packages as its last resort.

        A path line does not run the .pth files in that folder, so an editable install of the
        user's checkout is left behind. The new checkout comes first, ahead of any stale copy.
        """
        config = (self.project.root / self.folder / "pyvenv.cfg").read_text(errors="replace")
        flags = "" if with_pip else " --without-pip"
        if "include-system-site-packages = true" in config:
            flags += " --system-site-packages"
        own = " ".join(f'"$PWD/{root}"' if root else '"$PWD"' for root in self._source_roots())
        borrowed = f'"$SENTINEL_PROJECT/{self.folder}/{self.site_packages}"'
        return [
            f"{self.python} -m venv{flags} .venv",
            f"printf '%s\\n' {own} {borrowed} > .venv/{self.site_packages}/yours.pth",
        ]

    def _source_roots(self) -> list[str]:
        roots = {"src"} if has_src_layout(self.project) else set()
        for path in self.project.named("__init__.py"):
            *parents, package = path.split("/")[:-1] or [""]
            root = "/".join(parents)
            is_top_level = not self.project.has(f"{root}/__init__.py")
            is_source = _NOT_SOURCE.isdisjoint(parents) and _is_plain_path(root)
            if root and is_top_level and is_source and self._installs(package, root):
                roots.add(root)
        return [*sorted(roots), ""]

    def _installs(self, package: str, root: str) -> bool:
        """Whether the user has that package installed, as a copy or as a path to its root."""
        folder = self.project.root / self.folder / self.site_packages
        line = str(self.project.root / root)
        return self.has(package) or any(
            line in pth.read_text(errors="replace").splitlines() for pth in folder.glob("*.pth")
        )


def has_src_layout(project: Project) -> bool:
    in_src = any(path.startswith("src/") and path.endswith(".py") for path in project.tracked)
    return in_src and not project.has("src/__init__.py")


def _is_plain_path(path: str) -> bool:
    """Whether it can stand between double quotes in a shell command."""
    return not any(character in path for character in '"$`\\\n')
