"""`vulkite generate`, and so the C API's chats, on a tiny decoder whose tokens are letters."""

import json
import signal
import subprocess

import numpy as np
import onnxruntime_genai as og
import pytest

from bench import provider
from bench.language.routes import open_genai, start_generator
from tests.command import COMMAND, NO_DRIVER, ON_CPU, refusal, report, vulkite
from tests.models import save_chat_model
from tests.validation import run_child

BRIEF = ("--max-tokens", "6")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_chat_model(tmp_path_factory.mktemp("chat") / "mödel")


def continuation(folder, text, count=6):
    """What GenAI writes on the CPU provider, from a new generator."""
    model = open_genai(folder, name=None)
    tokenizer = og.Tokenizer(model)
    prompt = tokenizer.encode(text)
    generator = start_generator(model, max_length=len(prompt) + count)
    generator.append_tokens(prompt)
    while not generator.is_done():
        generator.generate_next_token()
    stream = tokenizer.create_stream()
    return "".join(map(stream.decode, np.array(generator.get_sequence(0))[len(prompt) :]))


def turn_of(*arguments, **options):
    (turn,) = report("generate", *arguments, **options)["turns"]
    return turn


def test_a_prompt(folder):
    process = vulkite("generate", folder, "--prompt", "hello there", "--strict", *BRIEF)
    assert process.stdout == continuation(folder, "user:hello there|assistant:") + "\n"
    assert f"Device: {provider.device_name()}" in process.stderr
    assert "prompt: 27 tokens at" in process.stderr


def test_a_conversation_reads_each_turn_once(folder):
    command = [COMMAND, "generate", folder, "--system", "be brief", "--json", "--strict", *BRIEF]
    turns = json.loads(run_child(command, input="one\n\ntwo\n/clear\none\n").stdout)["turns"]
    first = "system:be brief|user:one|assistant:"
    second = f"{first}{turns[0]['text']}|user:two|assistant:"
    assert [turn["text"] for turn in turns] == [
        continuation(folder, text) for text in (first, second, first)
    ]
    assert turns[1]["prompt_tokens"] <= len("|user:two|assistant:") + 1
    assert turns[1]["reply_tokens_per_second"] > 0


def test_a_reply_that_ends_by_itself(folder, tmp_path):
    whole = continuation(folder, "user:one|assistant:")
    first = whole[: whole.index(whole[-1])]
    command = [COMMAND, "generate", save_chat_model(tmp_path, end=whole[-1]), "--json", *BRIEF]
    turns = json.loads(run_child(command, input="one\ntwo\n").stdout)["turns"]
    assert (turns[0]["end"], turns[0]["text"]) == ("complete", first)
    second = continuation(folder, f"user:one|assistant:{first}|user:two|assistant:")
    assert turns[1]["text"] == second.partition(whole[-1])[0]


def test_the_end_of_the_context(folder):
    turn = turn_of(folder, "--prompt", "a" * 2398, "--raw", *ON_CPU)
    assert (turn["end"], turn["reply_tokens"]) == ("too long", 2)
    message = refusal("generate", folder, "--prompt", "a" * 2400, "--raw", "--json", *ON_CPU)
    assert "2400 tokens, which leave no room in the model's context of 2400" in message


def test_sampling_follows_its_seed(folder):
    def text(*options):
        return turn_of(folder, "--prompt", "hi", "--max-tokens", "20", *ON_CPU, *options)["text"]

    warm = ("--temperature", "1.5", "--top-p", "0.95")
    assert text(*warm, "--seed", "1") == text(*warm, "--seed", "1") != text(*warm, "--seed", "2")
    assert text(*warm, "--top-k", "1") == text() != text("--repetition-penalty", "50")


def test_an_interrupt_cancels_only_the_reply(tmp_path):
    folder = save_chat_model(tmp_path, end=None)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [COMMAND, "generate", folder, "--max-tokens", "2000"]
    with subprocess.Popen(command, text=True, **pipes) as process:
        process.stdin.write("one\n")
        process.stdin.flush()
        assert process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        _, notes = process.communicate("/clear\n", timeout=120)
    assert process.returncode == 0
    assert "[cancelled;" in notes


def test_fallback_is_not_silent(folder):
    arguments = ("generate", folder, "--prompt", "hi", *BRIEF)
    notes = vulkite(*arguments, **NO_DRIVER).stderr
    assert notes.startswith("vulkite: ")
    assert "Device: CPU" in notes
    assert "no Vulkan GPU opens" in refusal(*arguments, "--strict", **NO_DRIVER)


def test_what_is_missing_is_named(folder, tmp_path):
    assert "has no genai_config.json" in refusal("generate", tmp_path, "--prompt", "hi")
    message = refusal("generate", folder, "--prompt", "hi", VULKITE_GENAI=tmp_path)
    assert "install the package onnxruntime-genai" in message
    assert f"tried {tmp_path}" in message
    assert "top_p is 2" in refusal("generate", folder, "--prompt", "hi", "--top-p", "2")
    assert "not UTF-8" in refusal("generate", folder, "--prompt", b"\xff", "--json", *ON_CPU)
