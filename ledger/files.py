"""Writing a file that others see whole or not at all. The supervisor imports it: keep it small."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedWriter


@contextmanager
def replacing(path: str | os.PathLike[str], mode: int = 0o666) -> Iterator[BufferedWriter]:
    """What is written takes the place of `path` at the end, unless something is raised."""
    draft = os.path.join(os.path.dirname(path), f".{os.urandom(8).hex()}.part")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
