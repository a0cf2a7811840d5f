"""Turns a SmolLM2 checkpoint into an 8-bit GGUF file for llama.cpp.

llama.cpp's own converter needs PyTorch, which is several times the size of the model.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors

ARCHITECTURE = gguf.MODEL_ARCH.LLAMA
PRECISION = gguf.GGMLQuantizationType.Q8_0

Config = dict[str, Any]


def convert(checkpoint: Path, output: Path) -> None:
    config: Config = json.loads((checkpoint / "config.json").read_bytes())
    writer = gguf.GGUFWriter(output, gguf.MODEL_ARCH_NAMES[ARCHITECTURE])
    add_dimensions(writer, config)
    add_tokenizer(writer, checkpoint)
    add_weights(writer, checkpoint, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_dimensions(writer: gguf.GGUFWriter, config: Config) -> None:
    for key, add in {
        "hidden_size": writer.add_embedding_length,
        "intermediate_size": writer.add_feed_forward_length,
        "max_position_embeddings": writer.add_context_length,
        "num_attention_heads": writer.add_head_count,
        "num_hidden_layers": writer.add_block_count,
        "num_key_value_heads": writer.add_head_count_kv,
        "rms_norm_eps": writer.add_layer_norm_rms_eps,
        "rope_theta": writer.add_rope_freq_base,
    }.items():
        add(config[key])


def add_tokenizer(writer: gguf.GGUFWriter, checkpoint: Path) -> None:
    tokenizer = json.loads((checkpoint / "tokenizer.json").read_bytes())
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    tokens = [by_id[number] for number in range(len(by_id))]
    kinds = [gguf.TokenType.NORMAL] * len(tokens)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    # The merges, the special tokens and the chat template.
    gguf.SpecialVocab(checkpoint, load_merges=True).add_to_gguf(writer, quiet=True)


def add_weights(writer: gguf.GGUFWriter, checkpoint: Path, config: Config) -> None:
    names = gguf.TensorNameMap(ARCHITECTURE, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    content = (checkpoint / "model.safetensors").read_bytes()
    for source, tensor in safetensors.deserialize(content):  # type: ignore[no-untyped-call]
        name = names.get_name(source, try_suffixes=[".weight"])
        if name is None or tensor["dtype"] != "BF16":
            raise SystemExit(f"{source} is not a tensor that SmolLM2 has")
        stored = np.frombuffer(tensor["data"], np.uint8)
        weights = gguf.dequantize(stored, gguf.GGMLQuantizationType.BF16).reshape(tensor["shape"])
        if name.endswith(("attn_q.weight", "attn_k.weight")):
            weights = weights[rotary_order(len(weights), head_size)]
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, PRECISION), raw_dtype=PRECISION)


def rotary_order(rows: int, head_size: int) -> list[int]:
    """The checkpoint pairs a row with the one half a head on, and llama.cpp with the next."""
    half = head_size // 2
    firsts = (row for row in range(rows) if row % head_size < half)
    return [row for first in firsts for row in (first, first + half)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="the folder with model.safetensors")
    parser.add_argument("output", type=Path, help="the GGUF file to write")
    arguments = parser.parse_args()
    convert(arguments.checkpoint, arguments.output)
