"""What GenAI's model builder writes runs wholly on vulkite, and agrees with the CPU provider."""

import json
from itertools import product

import numpy as np
import onnxruntime_genai as og
import pytest

from bench import provider
from bench.language.routes import GENAI_NAME, GenAiChat, open_genai, start_generator
from examples.demo import downloads
from tests import model_builder
from tests.test_generation import assert_logits, converse

pytestmark = pytest.mark.large

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMOLLM_FILES = ["config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json"]
PAGE_TOKENS = 400


@pytest.mark.parametrize(
    ("family", "target"), [*product(model_builder.FAMILIES, ["cpu", "webgpu"]), ("Qwen2", "dml")]
)
def test_each_family(family, target, tmp_path):
    dtype = np.float32 if target == "cpu" else np.float16
    source = model_builder.save_random(family, tmp_path / "source")
    folder = model_builder.build(source, tmp_path / target, target, "prune_lm_head=true")
    # The CPU provider lacks some of the forms that are written for a GPU.
    reference = model_builder.build(source, tmp_path / "reference", "cpu")
    expected = converse(GenAiChat(open_genai(reference, name=None), 64))

    path = tmp_path / "profile.jsonl"
    model = open_genai(folder, {"profile_file": path})
    assert_logits(converse(GenAiChat(model, 64)), expected, dtype)
    del model
    assert max(plan["runs"] for plan in provider.read_profile(path)) > 1, "tokens share a plan"


@pytest.fixture(scope="module")
def smollm(tmp_path_factory):
    for name in [*SMOLLM_FILES, "model.safetensors"]:
        source = downloads.download(SMOLLM, "main", name).parent
    return model_builder.build(source, tmp_path_factory.mktemp("smollm"), "webgpu")


def perplexity(model, text):
    tokens = og.Tokenizer(model).encode(text)[:PAGE_TOKENS]
    generator = start_generator(model, max_length=PAGE_TOKENS + 1)
    generator.append_tokens(tokens)
    logits = generator.get_output("logits")[0, :-1].astype(np.float64)
    logs = logits[np.arange(len(logits)), tokens[1:]] - np.logaddexp.reduce(logits, axis=1)
    return np.exp(-logs.mean())


def test_perplexity(smollm):
    page = (provider.ROOT / "docs/architecture.md").read_text()
    ours, theirs = (perplexity(open_genai(smollm, name=name), page) for name in (GENAI_NAME, None))
    print(f"perplexity {ours:.3f}, and on the CPU provider {theirs:.3f}")
    assert ours == pytest.approx(theirs, rel=0.01)


def test_an_answer(smollm):
    model = open_genai(smollm)
    tokenizer = og.Tokenizer(model)
    messages = json.dumps([{"role": "user", "content": "What is the capital of France?"}])
    prompt = tokenizer.encode(tokenizer.apply_chat_template(messages, add_generation_prompt=True))
    generator = start_generator(model, max_length=len(prompt) + 12)
    generator.append_tokens(prompt)
    while not generator.is_done():
        generator.generate_next_token()
    assert "Paris" in tokenizer.decode(generator.get_sequence(0)[len(prompt) :])
