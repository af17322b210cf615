"""Turn Whisper's published weights into CTranslate2's 8-bit form. Its own converter would need torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors import safe_open
from tokenizers import Tokenizer


def convert(source: Path, target: Path) -> None:
    shape = json.loads((source / "config.json").read_bytes())
    generation = json.loads((source / "generation_config.json").read_bytes())
    spec = WhisperSpec(
        *(
            shape[f"{part}_{size}"]
            for part in ("encoder", "decoder")
            for size in ("layers", "attention_heads")
        )
    )
    weights = _Weights(source / "model.safetensors")
    _fill_encoder(spec.encoder, weights)
    _fill_decoder(spec.decoder, weights)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    vocabulary = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    spec.register_vocabulary(sorted(vocabulary, key=vocabulary.__getitem__))
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))


class _Weights:
    def __init__(self, file: Path) -> None:
        self.file = file

    def get(self, name: str) -> np.ndarray:
        # Opened for each tensor, so that the whole file is never in memory. Whisper was trained in 16 bits.
        with safe_open(self.file, "numpy") as tensors:
            return tensors.get_tensor(f"model.{name}").astype(np.float16)

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self.get(f"{name}.weight"), self.get(f"{name}.bias")

    def linear(self, spec: Any, *names: str) -> None:
        """Several projections are stacked as one. That of the keys has no bias."""
        weights = [self.get(f"{name}.weight") for name in names]
        biases = [
            np.zeros(len(weight), weight.dtype) if name.endswith("k_proj") else self.get(f"{name}.bias")
            for name, weight in zip(names, weights, strict=True)
        ]
        spec.weight, spec.bias = np.concatenate(weights), np.concatenate(biases)

    def attention(self, spec: Any, name: str, *stacks: str) -> None:
        for linear, stack in zip(spec.linear[:-1], stacks, strict=True):
            self.linear(linear, *(f"{name}.{letter}_proj" for letter in stack))
        self.linear(spec.linear[-1], f"{name}.out_proj")
        self.norm(spec.layer_norm, f"{name}_layer_norm")


def _fill_encoder(spec: Any, weights: _Weights) -> None:
    weights.linear(spec.conv1, "encoder.conv1")
    weights.linear(spec.conv2, "encoder.conv2")
    _fill_stack(spec, weights, "encoder")


def _fill_decoder(spec: Any, weights: _Weights) -> None:
    spec.embeddings.weight = spec.projection.weight = weights.get("decoder.embed_tokens.weight")
    _fill_stack(spec, weights, "decoder")
    for n, layer in enumerate(spec.layer):
        weights.attention(layer.attention, f"decoder.layers.{n}.encoder_attn", "q", "kv")


def _fill_stack(spec: Any, weights: _Weights, part: str) -> None:
    spec.position_encodings.encodings = weights.get(f"{part}.embed_positions.weight")
    weights.norm(spec.layer_norm, f"{part}.layer_norm")
    for n, layer in enumerate(spec.layer):
        name = f"{part}.layers.{n}"
        weights.attention(layer.self_attention, f"{name}.self_attn", "qkv")
        weights.norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
        weights.linear(layer.ffn.linear_0, f"{name}.fc1")
        weights.linear(layer.ffn.linear_1, f"{name}.fc2")
