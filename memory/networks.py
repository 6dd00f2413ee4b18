"""Running the two models."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from memory import shelf

Floats = NDArray[np.float32]
Tokens = tuple[int, ...]

MOST_TOKENS = 200
MOST_QUERY_TOKENS = 48
# What one query may have the reranker read. This, not the number of notes, sets its time.
RERANK_TOKENS = 1500
FEWEST_RERANKED = 8
THREADS = min(os.cpu_count() or 1, 4)


class Network:
    def __init__(self, graph: Path, tokenizer: Path) -> None:
        options = onnxruntime.SessionOptions()
        # Texts run side by side instead, which wastes nothing when the machine is busy.
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self.tokenizer = Tokenizer.from_file(tokenizer).compile()
        self.start, self.end = self.tokenizer.encode("", padding=None).ids

    def tokens(self, text: str, most: int = MOST_TOKENS) -> Tokens:
        encoded = self.tokenizer.encode(
            text,
            add_special_tokens=False,
            encode_special_tokens=True,
            padding=None,
            truncation=None,
        )
        return tuple(encoded.ids[:most])

    def run(self, first: Tokens, second: Tokens = ()) -> Floats:
        tokens = [self.start, *first, self.end, *second, *[self.end] * bool(second)]
        positions = np.arange(len(tokens))[None]
        inputs = {
            "tokens": np.array([tokens]),
            "positions": positions,
            "segments": (positions >= len(first) + 2).astype(np.int64),
        }
        result: Floats = self.session.run(None, inputs)[0][0]
        return result


opened = cache(Network)
opening = Lock()


def network(model: shelf.Model) -> Network:
    with opening:
        return opened(model.graph, model.tokenizer)


def embed(text: str) -> Floats:
    embedder = network(shelf.EMBEDDER)
    vector: Floats = embedder.run(embedder.tokens(text)).mean(axis=0)
    return vector / np.linalg.norm(vector)


def rerank(query: str, texts: Iterable[str]) -> list[float]:
    """How well each of the first texts answers the query, from about -11 to 11."""
    reranker = network(shelf.RERANKER)
    asked = reranker.tokens(query, MOST_QUERY_TOKENS)
    read: list[Tokens] = []
    room = RERANK_TOKENS
    for tokens in map(reranker.tokens, texts):
        room -= len(asked) + len(tokens)
        if room < 0 and len(read) >= FEWEST_RERANKED:
            break
        read.append(tokens)
    return side_by_side(lambda tokens: judged(reranker, asked, tokens), read)


# A live page asks the same again after every change in the fleet.
@lru_cache(maxsize=512)
def judged(reranker: Network, query: Tokens, text: Tokens) -> float:
    return float(reranker.run(query, text).item())


def side_by_side[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> list[Result]:
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, items))
