"""Downloads SmolLM2-135M-Instruct and writes it as GGUF: `to_gguf.py FILE`.

llama.cpp's own converter needs PyTorch and is not in conda-forge's package.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def read(name):
    return json.loads(Path(hf_hub_download(MODEL, name)).read_bytes())


def tensors():
    """NumPy has no bfloat16, which is the upper half of a float32."""
    data = Path(hf_hub_download(MODEL, "model.safetensors")).read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(data[8:start]).items():
        if name != "__metadata__":
            assert entry["dtype"] == "BF16"
            first, last = entry["data_offsets"]
            halves = np.frombuffer(data[start + first : start + last], "<u2")
            yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def interleave(weights, heads):
    """llama.cpp rotates neighbouring dimensions, where the source rotates the two halves of a head."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


config, tokenizer = read("config.json"), read("tokenizer.json")
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
partial = Path(sys.argv[1]).with_suffix(".partial")

out = gguf.GGUFWriter(partial, "llama")
out.add_context_length(config["max_position_embeddings"])
out.add_embedding_length(config["hidden_size"])
out.add_feed_forward_length(config["intermediate_size"])
out.add_block_count(config["num_hidden_layers"])
out.add_head_count(heads["q_proj"])
out.add_head_count_kv(heads["k_proj"])
out.add_layer_norm_rms_eps(config["rms_norm_eps"])
out.add_rope_freq_base(config["rope_theta"])

vocabulary = tokenizer["model"]["vocab"]
tokens = sorted(vocabulary, key=vocabulary.get)
special = {token["content"] for token in tokenizer["added_tokens"]}
out.add_tokenizer_model("gpt2")
out.add_tokenizer_pre("smollm")
out.add_token_list(tokens)
out.add_token_types([gguf.TokenType.CONTROL if it in special else gguf.TokenType.NORMAL for it in tokens])
out.add_token_merges(tokenizer["model"]["merges"])
out.add_bos_token_id(config["bos_token_id"])
out.add_eos_token_id(config["eos_token_id"])
out.add_add_bos_token(False)
out.add_chat_template(read("tokenizer_config.json")["chat_template"])

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, weights in tensors():
    if count := heads.get(name.split(".")[-2]):
        weights = interleave(weights, count)
    out.add_tensor(names.get_name(name, [".weight"]), weights.astype(np.float16) if weights.ndim > 1 else weights)

out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()
partial.rename(sys.argv[1])
