"""Where the two models are kept once they are ready to run, and how fetching them is going."""

import os
import re
import time
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from django.conf import settings

from ledger.files import replacing

SWITCH = "SENTINEL_MODELS"
RETRY_SECONDS = 900


class Model(NamedTuple):
    repository: str
    # Only for showing progress.
    megabytes: int

    @property
    def graph(self) -> Path:
        return kept(f"{self.repository.replace('/', '--')}.onnx")

    @property
    def tokenizer(self) -> Path:
        return self.graph.with_suffix(".json")


EMBEDDER = Model("sentence-transformers/all-MiniLM-L6-v2", 91)
RERANKER = Model("cross-encoder/ms-marco-MiniLM-L6-v2", 91)
MODELS = (EMBEDDER, RERANKER)
MEGABYTES = sum(model.megabytes for model in MODELS)


def kept(name: str) -> Path:
    return Path(settings.SENTINEL_HOME.state, "models", name)


@cache
def is_runtime_installed() -> bool:
    return find_spec("onnxruntime") is not None


def get_disabled_reason() -> str:
    """Return why the models are neither downloaded nor loaded, or "" if they are enabled."""
    if os.environ.get(SWITCH, "").strip().lower() in ("off", "no", "false", "0"):
        return f"{SWITCH} is off"
    return "" if is_runtime_installed() else "onnxruntime has no build for this machine"


def is_ready() -> bool:
    return not get_disabled_reason() and all(model.graph.exists() for model in MODELS)


def load() -> bool:
    """Whether the models can be used. Any that will not run is left for the indexer to remake."""
    if not is_ready():
        return False
    for model in MODELS:
        try:
            import_module("memory.networks").network(model)
        except Exception as error:
            model.graph.unlink(missing_ok=True)
            set_failure(error)
            return False
    return True


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as file:
        file.write(content)


def read(name: str) -> str:
    with suppress(FileNotFoundError):
        return kept(name).read_text(encoding="utf-8")
    return ""


def set_downloaded(megabytes: int) -> None:
    write(kept("downloaded"), str(megabytes).encode())


def downloaded() -> int:
    return int(read("downloaded") or 0)


def set_failure(error: Exception) -> None:
    # The hub's client wraps the telling error in a general one.
    cause = error.__cause__ or error
    reason = next(iter(str(cause).strip().splitlines()), type(cause).__name__)
    # Of an address, only the host: the rest is long, and may be signed.
    reason = re.sub(r"https?://(?:[^/\s]*@)?([^/\s]+)\S*[^\s:.']", r"\1", reason)
    write(kept("failure"), reason[:200].rstrip(". ").encode(errors="replace"))


def failure() -> str:
    return read("failure")


def forget_failure() -> None:
    kept("failure").unlink(missing_ok=True)


def failed_lately() -> bool:
    with suppress(FileNotFoundError):
        return time.time() - kept("failure").stat().st_mtime < RETRY_SECONDS
    return False
