"""Decoders that ONNX Runtime GenAI's own model builder makes. It needs PyTorch."""

import runpy
import sys
from unittest import mock

SIZES = {
    "vocab_size": 320,
    "hidden_size": 128,
    "intermediate_size": 160,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 128,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
GEMMA = {"head_dim": 32, "sliding_window": 8, "query_pre_attn_scalar": 32}
LONG_ROPE = {"type": "longrope", "short_factor": [1.0] * 16, "long_factor": [2.0] * 16}
FAMILIES = {
    "Llama": {},
    "Mistral": {"sliding_window": 8},
    "Qwen2": {"tie_word_embeddings": True},
    "Qwen3": {"head_dim": 32},
    "Phi": {"num_key_value_heads": 4},
    "Phi3": {"original_max_position_embeddings": 12, "rope_scaling": LONG_ROPE},
    "Gemma": {"head_dim": 32},
    "Gemma2": GEMMA,
    "Gemma3Text": {**GEMMA, "layer_types": ["sliding_attention", "full_attention"]},
}


def save_random(family, folder):
    import tokenizers
    import torch
    import transformers

    torch.manual_seed(0)
    config = getattr(transformers, f"{family}Config")(**SIZES | FAMILIES[family])
    model = transformers.AutoModelForCausalLM.from_config(config)
    for parameter in model.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    model.half().float().save_pretrained(folder)  # so that both types get the same codes
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    bytes_only = tokenizers.models.BPE({letter: id_ for id_, letter in enumerate(alphabet)}, [])
    tokenizer = tokenizers.Tokenizer(bytes_only)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    return folder


def build(source, folder, target, *options):
    """In int4. The target `cpu` gives fp32, and the others give fp16.

    The CPU provider is told not to round its activations to 8 bits, so that it can be a reference.
    """
    arguments = ["-i", source, "-o", folder, "-c", folder / "cache", "-p", "int4", "-e", target]
    arguments += ["--extra_options", "hf_token=false", "accuracy_level=1", *options]
    with mock.patch.object(sys, "argv", ["builder", *map(str, arguments)]):
        runpy.run_module("onnxruntime_genai.models.builder", run_name="__main__")
    return folder
