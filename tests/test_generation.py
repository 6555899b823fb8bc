"""Whole decoders, through stock ONNX Runtime GenAI and through IO binding, against the CPU."""

import functools
import re
import sys
from dataclasses import replace

import numpy as np
import onnxruntime as ort
import pytest

from bench import provider
from bench.accuracy import TOLERANCES, relative_error
from bench.language import measure
from bench.language.decoder import Decoder
from bench.language.routes import GENAI_NAME, BoundChat, GenAiChat, open_genai, start_generator
from tests.harness import assert_close, session_settings
from tests.models import small_classifier
from tests.validation import run_child

USUAL = Decoder(context=2400)
PRUNED = replace(USUAL, pruned=True)
EVICTING = replace(USUAL, window=6, evicts=True)


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    @functools.cache
    def save(decoder, dtype=np.float32):
        return decoder.save(tmp_path_factory.mktemp("decoder"), dtype)

    return save


def tokens(count, seed=0):
    return np.random.default_rng(seed).integers(1, USUAL.vocabulary, count).astype(np.int32)


def assert_logits(actual, expected, dtype=np.float32):
    for step, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
        assert ours.shape == theirs.shape
        assert relative_error(ours, theirs) <= TOLERANCES[np.dtype(dtype).name], f"step {step}"


def converse(chat, pieces=(9, 1, 1, 5, 1, 1)):
    logits = []
    for seed, count in enumerate(pieces):
        chat.append(tokens(count, seed))
        logits.append(chat.logits())
    return logits


def check_routes(saved, decoder, dtype=np.float32, **how):
    capacity = decoder.context
    expected = converse(GenAiChat(open_genai(saved(decoder), name=None), capacity), **how)
    for start in measure.open_routes(decoder, saved(decoder, dtype)).values():
        assert_logits(converse(start(capacity), **how), expected, dtype)


@pytest.mark.parametrize(
    ("decoder", "dtype"),
    [
        (USUAL, np.float32),
        (replace(PRUNED, tied=False, joined_gate=False), np.float32),
        (replace(USUAL, head_norms=True), np.float32),
        (EVICTING, np.float32),
        (replace(USUAL, short_context=10), np.float32),
        (replace(USUAL, gate="Gelu", softcap=2.0, window=4, biased=False), np.float16),
        (replace(PRUNED, quantized=False), np.float16),
    ],
    ids=["usual", "older", "head_norms", "evicting", "two_tables", "capped_fp16", "unquantized"],
)
def test_forms_of_decoder(saved, decoder, dtype):
    check_routes(saved, decoder, dtype)
    if not decoder.short_context:  # whose choice of table is read from the length
        token = measure.profile(decoder, saved(decoder, dtype), 9, {})[-1]
        assert token["runs"] == measure.PROFILED_STEPS - 1


@pytest.mark.parametrize("decoder", [PRUNED, EVICTING], ids=["pruned", "evicting"])
def test_a_long_prompt(saved, decoder):
    check_routes(saved, decoder, pieces=(2100, 1, 3))


def test_a_long_prompt_runs_in_slices_and_has_every_logit(saved):
    decoder = replace(USUAL, vocabulary=140_000, layers=1, width=32, hidden=32)
    plans = measure.profile(decoder, saved(decoder), 130, {})
    assert sorted(plan["input_shapes"][-3][1] for plan in plans) == [1, 2, 128]
    outputs = []
    for name in (GENAI_NAME, None):
        chat = GenAiChat(open_genai(saved(decoder), name=name), 140)
        chat.append(tokens(130))
        outputs.append(chat.generator.get_output("logits")[0])
    assert_logits(*outputs)


def test_a_token_is_five_dispatches_a_layer_in_one_plan(saved):
    def token_kernels(layers):
        decoder = replace(PRUNED, layers=layers)
        prompt, token = measure.profile(decoder, saved(decoder), 9, {})
        assert (prompt["runs"], token["runs"]) == (1, measure.PROFILED_STEPS - 1)
        return [each["kernel"] for each in token["dispatches"]]

    assert len(token_kernels(3)) - len(token_kernels(2)) == 5


@pytest.mark.parametrize("quantized", [True, False])
def test_tied_embeddings_are_stored_once(saved, quantized):
    decoder = replace(PRUNED, vocabulary=20_000, quantized=quantized, context=64)
    table_bytes = decoder.vocabulary * decoder.width * (9 / 16 if quantized else 2)
    plan = measure.profile(decoder, saved(decoder, np.float16), 9, {})[0]
    assert table_bytes < plan["weights_bytes"] < 1.3 * table_bytes


def step(generator, count=1):
    logits = []
    for _ in range(count):
        generator.generate_next_token()
        logits.append(np.array(generator.get_logits()))
    return logits


def prompted(model, prompt, **search):
    generator = start_generator(model, **{"max_length": 48, "min_length": 48, **search})
    generator.append_tokens(prompt)
    return generator


def rewinding(model):
    generator = prompted(model, tokens(9))
    yield from step(generator, 3)
    # The second ends where the last run did, with other tokens before it.
    for length, count in [(5, 2), (4, 5), (0, 9), (10, 1)]:
        generator.rewind_to(length)
        generator.append_tokens(tokens(count, seed=length + 1))
        yield from step(generator, 2)


def interleaving(model):
    generators = [prompted(model, tokens(9, seed)) for seed in range(2)]
    for _ in range(3):
        for generator in generators:
            yield from step(generator)


def outnumbering_the_mirrors(model):
    generators = [prompted(model, tokens(9, seed)) for seed in range(18)]
    for generator in generators:
        yield from step(generator)


def reusing_addresses(model):
    for seed in range(4):
        generator = prompted(model, tokens(9, seed))
        yield from step(generator, 2)
        del generator


def taking_turns(model):
    generator = prompted(model, tokens(9))
    for turn in (1, 2):
        yield from step(generator, 2)
        generator.append_tokens(tokens(6, turn))
    yield from step(generator, 2)
    yield np.array(generator.get_output("present.1.key"))


def batching(model):
    prompts = tokens((3, 9))
    prompts[1, 4:] = 0
    yield from step(prompted(model, prompts, batch_size=3), 4)


def searching_beams(model):
    generator = prompted(model, tokens(9), num_beams=3, past_present_share_buffer=False)
    yield from step(generator, 5)


def not_sharing(model):
    generator = prompted(model, tokens(9), past_present_share_buffer=False)
    yield from step(generator, 3)
    generator.rewind_to(6)
    generator.append_tokens(tokens(2, seed=1))
    yield from step(generator, 2)


def chunking(model):
    yield from step(prompted(model, tokens(20), chunk_size=8), 2)


@pytest.mark.parametrize(
    "program",
    [
        rewinding,
        interleaving,
        outnumbering_the_mirrors,
        reusing_addresses,
        taking_turns,
        batching,
        searching_beams,
        not_sharing,
        chunking,
    ],
)
def test_no_program_gets_a_stale_result(saved, program):
    ours, theirs = (open_genai(saved(USUAL), name=name) for name in (GENAI_NAME, None))
    assert_logits(list(program(ours)), list(program(theirs)))


def test_a_padded_batch_with_pruned_logits(saved):
    ours, theirs = (open_genai(saved(PRUNED), name=name) for name in (GENAI_NAME, None))
    assert_logits(list(batching(ours)), list(batching(theirs)))


@pytest.mark.parametrize("program", [taking_turns, searching_beams])
def test_genai_with_the_usual_provider_is_right_too(saved, program):
    ours, theirs = (open_genai(saved(USUAL), name=name) for name in (provider.NAME, None))
    assert_logits(list(program(ours)), list(program(theirs)))


def test_bytes_copied_for_a_token_do_not_grow(saved, capfd):
    """On the way, the mirror outgrows its first size."""
    model = open_genai(saved(PRUNED), settings={"log_severity_level": 0})
    pieces = (9, 1, 850, 1, 162, 1, 1, 1)
    capfd.readouterr()
    actual = converse(GenAiChat(model, 2000), pieces)
    copies = re.findall(
        r"copied (\d+) bytes of tensors, and (\d+) of the past", capfd.readouterr().err
    )
    row_bytes = 4 * len(PRUNED.cache_names()) * PRUNED.kv_heads * PRUNED.depth
    logit_bytes = 4 * PRUNED.vocabulary
    assert copies == [(str(logit_bytes + count * (8 + row_bytes)), "0") for count in pieces]
    assert_logits(actual, converse(GenAiChat(open_genai(saved(PRUNED), name=None), 2000), pieces))


@functools.cache
def genai_devices():
    ort.register_execution_provider_library(GENAI_NAME, str(provider.LIBRARY))
    return [device for device in ort.get_ep_devices() if device.ep_name == GENAI_NAME]


def host_session(model):
    settings = session_settings(optimize=True)
    settings.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    settings.add_provider_for_devices(genai_devices(), {})
    return ort.InferenceSession(model, settings, enable_fallback=False)


class HostChat(BoundChat):
    """Its caches are NumPy arrays."""

    def __init__(self, session, capacity=32):
        super().__init__(session, replace(USUAL, layers=0), capacity)
        self.arrays = []
        for past, present in USUAL.cache_names():
            self.arrays.append(np.zeros(USUAL.cache_shape(1, capacity), np.float32))
            value = ort.OrtValue.ortvalue_from_numpy(self.arrays[-1])
            self.binding.bind_ortvalue_input(past, value)
            self.binding.bind_ortvalue_output(present, value)


def restoring_and_failing(session):
    chats = [HostChat(session), HostChat(session)]
    for seed, chat in enumerate(chats):
        chat.append([*tokens(8, seed), 7])
    for ours, other in zip(*(chat.arrays for chat in chats), strict=True):
        ours[:] = other
    chat = chats[0]
    yield from converse(chat, (1, 1))
    chat.mask = np.ones((1, 40), np.int64)
    with pytest.raises(Exception, match=r"33 tokens|total_sequence_length"):
        chat.append(tokens(22))
    chat.length -= 22
    yield from converse(chat, (1, 1))


def test_a_cache_that_is_overwritten_at_the_same_length(saved):
    path = saved(USUAL) / "model.onnx"
    cpu = ort.InferenceSession(path, providers=["CPUExecutionProvider"])
    assert_logits(list(restoring_and_failing(host_session(path))), list(restoring_and_failing(cpu)))


def test_other_models_run_under_the_genai_name():
    model = small_classifier().SerializeToString()
    session = host_session(model)
    cpu = ort.InferenceSession(model, providers=["CPUExecutionProvider"])
    for batch in (1, 2):
        inputs = {"x0": np.random.default_rng(0).random([batch, 3, 16, 16], np.float32)}
        assert_close(session.run(None, inputs), cpu.run(None, inputs))


def test_a_prompt_past_the_context_is_refused(saved):
    chat = BoundChat(provider.open_session(saved(USUAL) / "model.onnx"), USUAL, 2500)
    with pytest.raises(Exception, match="2401 tokens do not fit the model's context of 2400"):
        chat.append(tokens(2401))


def test_the_benchmark_runs():
    command = [sys.executable, "-m", "bench.language", "--shape", "tiny", "--no-peer"]
    output = run_child(command, cwd=provider.ROOT).stdout
    assert re.search(r"\| tiny +\| GenAI +\| \d+", output)
    assert "project_token" in output
