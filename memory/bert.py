"""A BERT model's published weights as an 8-bit ONNX graph, which needs no torch to make or run.

The graph takes one text at a time. So it has no padding to pay for, and a text's result does not
depend on what else was in its batch.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

# Seven bits, since full bytes overflow in the products of processors that lack VNNI.
LARGEST_WEIGHT = 63
FUSED = "com.microsoft"


def converted(config_file: Path, weights_file: Path) -> bytes:
    """The model's score for a pair if it has a classifier, or else each token's vector."""
    weights = load_file(weights_file)
    graph = Graph(
        {name.removeprefix("bert."): values for name, values in weights.items()},
        json.loads(config_file.read_bytes()),
    )
    is_classifier = "classifier.weight" in weights
    layers = graph.config["num_hidden_layers"]
    states = graph.embeddings()
    for number in range(layers):
        # A classifier reads the first token alone, so the last layer can skip the others.
        wanted = graph.first_token(states) if is_classifier and number == layers - 1 else states
        states = graph.layer(f"encoder.layer.{number}", wanted, states)
    if is_classifier:
        pooled = graph.add("Tanh", graph.dense("pooler.dense", states))
        states = graph.dense("classifier", pooled)
    return graph.serialized(states)


class Graph:
    """Each method adds some operations, and returns the name of their result."""

    def __init__(self, weights: dict[str, NDArray[Any]], config: dict[str, Any]) -> None:
        self.weights = weights
        self.config = config
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def embeddings(self) -> str:
        words = self.weights["embeddings.word_embeddings.weight"].astype(np.float16)
        found = self.add("Gather", self.constant(words), "tokens")
        total = self.add("Cast", found, to=TensorProto.FLOAT)
        places, kinds = (
            self.add("Gather", self.weight(f"embeddings.{table}_embeddings.weight"), index)
            for table, index in (("position", "positions"), ("token_type", "segments"))
        )
        return self.normalised_sum("embeddings", total, self.add("Add", places, kinds))

    def layer(self, name: str, wanted: str, states: str) -> str:
        attended = self.add(
            "MultiHeadAttention",
            self.dense(f"{name}.attention.self.query", wanted),
            self.dense(f"{name}.attention.self.key", states),
            self.dense(f"{name}.attention.self.value", states),
            domain=FUSED,
            num_heads=self.config["num_attention_heads"],
        )
        mixed = self.dense(f"{name}.attention.output.dense", attended)
        states = self.normalised_sum(f"{name}.attention.output", mixed, wanted)
        wide = self.add("Gelu", self.dense(f"{name}.intermediate.dense", states), domain=FUSED)
        narrow = self.dense(f"{name}.output.dense", wide)
        return self.normalised_sum(f"{name}.output", narrow, states)

    def dense(self, name: str, states: str) -> str:
        matrix = self.weights[f"{name}.weight"].T
        scales = np.abs(matrix).max(axis=0).clip(min=1e-12) / LARGEST_WEIGHT
        return self.add(
            "DynamicQuantizeMatMul",
            states,
            self.constant(np.rint(matrix / scales).astype(np.int8)),
            self.constant(scales),
            "",
            self.weight(f"{name}.bias"),
            domain=FUSED,
        )

    def normalised_sum(self, name: str, first: str, second: str) -> str:
        return self.add(
            "LayerNormalization",
            self.add("Add", first, second),
            self.weight(f"{name}.LayerNorm.weight"),
            self.weight(f"{name}.LayerNorm.bias"),
            epsilon=self.config["layer_norm_eps"],
        )

    def first_token(self, states: str) -> str:
        return self.add("Gather", states, self.constant(np.array([0])), axis=1)

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name])

    def constant(self, values: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(values, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def add(self, operation: str, *inputs: str, **attributes: Any) -> str:
        result = f"result{len(self.nodes)}"
        self.nodes.append(helper.make_node(operation, inputs, [result], **attributes))
        return result

    def serialized(self, result: str) -> bytes:
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, [1, "length"])
            for name in ("tokens", "positions", "segments")
        ]
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, [1, None, None])
        graph = helper.make_graph(self.nodes, "bert", inputs, [output], self.constants)
        sets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        return bytes(helper.make_model(graph, opset_imports=sets, ir_version=8).SerializeToString())
