"""Fetching the models from Hugging Face, through its usual cache."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.errors import LocalEntryNotFoundError
from huggingface_hub.utils.tqdm import tqdm
from safetensors import SafetensorError

from memory import shelf

FILES = ("config.json", "tokenizer.json", "model.safetensors")
MAX_TIMEOUT_SECONDS = 24 * 3600

# The hub's client reads both from the environment. Connecting overflows above about 24 days.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, MAX_TIMEOUT_SECONDS)
constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, MAX_TIMEOUT_SECONDS)


def fetch_models(report: Callable[[int], None], after_each: Callable[[], None]) -> None:
    """Reports the megabytes that it has so far."""
    before = 0
    for model in shelf.MODELS:
        if not model.graph.exists():
            fetch(model, reporter(report, before))
        before += model.megabytes
        report(before)
        after_each()


def fetch(model: shelf.Model, progress: type[tqdm]) -> None:
    def files(**options: Any) -> list[Path]:
        return [Path(hf_hub_download(model.repository, name, **options)) for name in FILES]

    try:
        prepare(model, *files(local_files_only=True))
    except LocalEntryNotFoundError:
        # With no network this fails at once, where a download would retry for half a minute.
        url = hf_hub_url(model.repository, FILES[0])
        get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT)
        prepare(model, *files(tqdm_class=progress))
    except SafetensorError, ValueError:
        # What the cache holds is damaged.
        prepare(model, *files(tqdm_class=progress, force_download=True))


def prepare(model: shelf.Model, config: Path, tokenizer: Path, weights: Path) -> None:
    # Imported late, so that a server with no network stays small.
    from tokenizers import Tokenizer

    from memory.bert import converted

    # Nothing is put on the shelf that cannot be read back.
    Tokenizer.from_file(tokenizer)
    shelf.write(model.tokenizer, tokenizer.read_bytes())
    shelf.write(model.graph, converted(config, weights))


def reporter(report: Callable[[int], None], before: int) -> type[tqdm]:
    class Reporter(tqdm):
        """A progress bar that draws nothing."""

        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            report(before + int(self.n / 1e6))

    return Reporter
