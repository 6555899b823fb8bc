"""Times Transformers' `generate`, compiled with a static cache in fp16, in a process of its own.

It prints a line when it has compiled, waits for one, and prints its timings as JSON.
"""

import json
import sys
from functools import partial

import torch
import transformers

from bench.language.decoder import Decoder
from bench.timing import median_ms


def build(decoder: Decoder, device: str) -> transformers.PreTrainedModel:
    config = transformers.Qwen2Config(
        vocab_size=decoder.vocabulary,
        hidden_size=decoder.width,
        intermediate_size=decoder.hidden,
        num_hidden_layers=decoder.layers,
        num_attention_heads=decoder.heads,
        num_key_value_heads=decoder.kv_heads,
        max_position_embeddings=decoder.context,
        tie_word_embeddings=decoder.tied,
    )
    with torch.device(device):
        return transformers.AutoModelForCausalLM.from_config(config, dtype=torch.float16).eval()


def main() -> None:
    job = json.loads(sys.argv[1])
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model = build(Decoder(**job["decoder"]), device)

    def generate(prompt_tokens: int, new_tokens: int) -> None:
        prompt = torch.ones((1, prompt_tokens), dtype=torch.int64, device=device)
        settings = {"do_sample": False, "cache_implementation": "static", "pad_token_id": 0}
        mask = torch.ones_like(prompt)
        model.generate(prompt, attention_mask=mask, max_new_tokens=new_tokens, **settings).cpu()

    decode = partial(generate, job["context"], job["steps"] + 1)
    decode()
    decode()
    print("ready", flush=True)
    sys.stdin.readline()
    decode_ms = median_ms(decode) - median_ms(partial(generate, job["context"], 1))
    prompt_ms = median_ms(partial(generate, job["prompt"], 1))
    name = torch.cuda.get_device_name() if device == "cuda" else "the CPU"
    timings = {"token_ms": decode_ms / job["steps"], "prompt_ms": prompt_ms, "device": name}
    print(json.dumps(timings), flush=True)


if __name__ == "__main__":
    main()
