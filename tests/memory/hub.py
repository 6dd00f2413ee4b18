"""A stand-in for Hugging Face on loopback. Its models are tiny, with random weights."""

import hashlib
import json
import string
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import numpy as np
from safetensors.numpy import save

from memory.shelf import EMBEDDER, RERANKER, SWITCH
from memory.vectors import DIMENSIONS

CONFIG = {"num_hidden_layers": 2, "num_attention_heads": 12, "layer_norm_eps": 1e-12}
LETTERS = string.ascii_lowercase + string.digits
VOCABULARY = ["[UNK]", "[CLS]", "[SEP]", *LETTERS, *(f"##{letter}" for letter in LETTERS)]
TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "normalizer": {"type": "Lowercase"},
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
    "model": {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
        "vocab": {token: number for number, token in enumerate(VOCABULARY)},
    },
}


def tiny_weights(is_classifier):
    wide = DIMENSIONS
    tables = {"word": len(VOCABULARY), "position": 512, "token_type": 2}
    dense = {"pooler.dense": (wide, wide), "classifier": (1, wide)} if is_classifier else {}
    norms = ["embeddings"]
    for layer in (f"encoder.layer.{n}" for n in range(CONFIG["num_hidden_layers"])):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            dense[f"{layer}.attention.{part}"] = (wide, wide)
        dense |= {f"{layer}.intermediate.dense": (32, wide), f"{layer}.output.dense": (wide, 32)}
        norms += [f"{layer}.attention.output", f"{layer}.output"]
    shapes = {f"embeddings.{name}_embeddings.weight": (n, wide) for name, n in tables.items()}
    for name, shape in (dense | {f"{name}.LayerNorm": (wide,) for name in norms}).items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    chance = np.random.default_rng(0)
    return {
        name: chance.normal(name.endswith("Norm.weight"), 0.05, shape).astype(np.float32)
        for name, shape in shapes.items()
    }


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.is_refusing = False
        # Cleared, it holds back the reranker.
        self.flowing = Event()
        self.flowing.set()
        self.files = {
            f"/{model.repository}/resolve/main/{name}": content
            for model in (EMBEDDER, RERANKER)
            for name, content in {
                "config.json": json.dumps(CONFIG).encode(),
                "tokenizer.json": json.dumps(TOKENIZER).encode(),
                "model.safetensors": save(tiny_weights(model is RERANKER)),
            }.items()
        }


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        if RERANKER.repository in self.path:
            self.server.flowing.wait()
        content = b"" if self.server.is_refusing else self.server.files.get(self.path, b"")
        self.send_response(200 if content else 403)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("X-Repo-Commit", "c" * 40)
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *details):
        pass


@contextmanager
def hub_for(server):
    """Points a test's `sentinel` processes at a stand-in."""
    with Hub() as hub:
        Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        server.variables |= {"HF_ENDPOINT": hub.address, "HF_HUB_OFFLINE": "0", SWITCH: "on"}
        try:
            yield hub
        finally:
            hub.flowing.set()
            hub.shutdown()
