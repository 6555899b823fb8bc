"""Pretrained models from Hugging Face, each with a real input. Some need PyTorch to export them."""

import json

import numpy as np
import onnx
import onnxruntime as ort
from PIL import Image

from examples.demo import downloads

MINILM = "Xenova/all-MiniLM-L6-v2"
PIPER = "rhasspy/piper-voices", "main", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
PIPER_HERTZ = 22_050
KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
SENTENCES = ["a cup of coffee stands on the table", "the train is late"]
PHONEMES = "ðə tɹˈeɪn ɪz lˈeɪt."  # noqa: RUF001


def vocabulary(repository):
    path = downloads.download(repository, "main", "tokenizer.json")
    return json.loads(path.read_text())["model"]["vocab"]


def cut(model, inputs, op_type, observed):
    """Feeds what follows each node of a type with the CPU provider's results for it.

    That keeps a step that magnifies rounding from hiding all others. `observed` become outputs.
    """
    graph = model.graph
    nodes = [node for node in graph.node if node.op_type == op_type]
    names = [name for node in nodes for name in node.output]
    graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, [*observed, *names]))
    results = ort.InferenceSession(model.SerializeToString()).run(names, inputs)
    del graph.output[-len(names) :]
    for node in nodes:
        node.output[:] = [f"unread {name}" for name in node.output]
    for name, array in zip(names, results, strict=True):
        element = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
        graph.input.append(onnx.helper.make_tensor_value_info(name, element, array.shape))
    return model, inputs | dict(zip(names, results, strict=True))


def minilm(file="model.onnx"):
    known = vocabulary(MINILM)
    rows = [[known[word] for word in f"[CLS] {text} [SEP]".split()] for text in SENTENCES]
    ids = np.array([row + [0] * (len(rows[0]) - len(row)) for row in rows])
    inputs = {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": 0 * ids}
    return onnx.load(downloads.download(MINILM, "main", f"onnx/{file}")), inputs


def minilm_fp16():
    from onnxruntime.transformers.float16 import convert_float_to_float16

    model, inputs = minilm()
    return convert_float_to_float16(model), inputs


def minilm_quantized():
    """Cut at each quantiser. Left whole, the CPU provider's own optimisers change it by 4%."""
    model, inputs = minilm("model_quantized.onnx")
    kind = "DynamicQuantizeLinear"
    return cut(model, inputs, kind, [n.input[0] for n in model.graph.node if n.op_type == kind])


def piper():
    """Its two scales of noise are zero."""
    repository, revision, name = PIPER
    settings = json.loads(downloads.download(repository, revision, f"{name}.json").read_text())
    ids = [settings["phoneme_id_map"][symbol][0] for symbol in "_".join(f"^{PHONEMES}$")]
    inputs = {
        "input": np.array([ids]),
        "input_lengths": np.array([len(ids)]),
        "scales": np.array([0, 1, 0], np.float32),
    }
    return onnx.load(downloads.download(*PIPER)), inputs


def kokoro():
    """Cut at the spectrum of its sound source, where the angles of bins near zero are noise.

    Left whole, the CPU provider's own waveform changes by 80% when the style changes by 1e-6. So
    the source's phase is an output, and the rest starts from the CPU provider's spectrum.
    """
    known = vocabulary(KOKORO)
    inputs = {
        "input_ids": np.array([[0, *(known[symbol] for symbol in PHONEMES), 0]]),
        "style": np.random.default_rng(0).normal(0, 0.1, [1, 256]).astype(np.float32),
        "speed": np.ones(1, np.float32),
    }
    model = onnx.load(downloads.download(KOKORO, "main", "onnx/model.onnx"))
    (sine,) = (node for node in model.graph.node if node.name.endswith("l_sin_gen/Sin"))
    return cut(model, inputs, "STFT", [sine.input[0]])


def load(kind, repository):
    import transformers

    return getattr(transformers, kind).from_pretrained(
        repository, cache_dir=downloads.CACHE / "huggingface"
    )


def export(network, call, *arrays):
    """`call` takes the network and a tensor for each array."""
    import torch

    class Wrapper(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.network = network

        def forward(self, *tensors):
            return call(self.network, *tensors)

    inputs = {f"x{index}": array for index, array in enumerate(arrays)}
    tensors = tuple(map(torch.from_numpy, arrays))
    with torch.no_grad():
        program = torch.onnx.export(
            Wrapper().eval(), tensors, input_names=list(inputs), opset_version=20, verbose=False
        )
    return program.model_proto, inputs


def photo(size):
    pixels = np.asarray(Image.open(downloads.photo()).convert("RGB").resize((size, size)))
    return (pixels.transpose(2, 0, 1)[None] / 127.5 - 1).astype(np.float32, order="C")


def classifier(repository):
    network = load("AutoModelForImageClassification", repository)
    return export(network, lambda network, image: network(image).logits, photo(224))


def resnet50():
    return classifier("microsoft/resnet-50")


def vit():
    return classifier("google/vit-base-patch16-224")


def detr():
    network = load("DetrForObjectDetection", "facebook/detr-resnet-50")
    return export(network, lambda network, image: network(image)[:2], photo(320))


def gpt2():
    repository = "openai-community/gpt2"
    ids = load("AutoTokenizer", repository)(SENTENCES[0], return_tensors="np").input_ids
    network = load("AutoModelForCausalLM", repository)
    return export(network, lambda network, ids: network(ids, use_cache=False).logits, ids)


def whisper_and_speech():
    """The speech is Piper's."""
    model, inputs = piper()
    sound = ort.InferenceSession(model.SerializeToString()).run(None, inputs)[0].ravel()
    extractor = load("WhisperFeatureExtractor", "openai/whisper-tiny")
    places = np.arange(0, len(sound), PIPER_HERTZ / extractor.sampling_rate)
    sound = np.interp(places, np.arange(len(sound)), sound)
    features = extractor(sound, sampling_rate=extractor.sampling_rate, return_tensors="np")
    return load("WhisperForConditionalGeneration", "openai/whisper-tiny"), features.input_features


def whisper_encoder():
    network, features = whisper_and_speech()
    return export(network.model.encoder, lambda encoder, x: encoder(x)[0], features)


def whisper_decoder():
    """One step, after three tokens that are in its cache."""
    import torch
    from transformers import DynamicCache, EncoderDecoderCache

    def tensors_of(cache):
        return [tensor for layer in cache.layers for tensor in (layer.keys, layer.values)]

    def step(network, token, sound, *past):
        pairs = list(zip(past[::2], past[1::2], strict=True))
        own, cross = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
        cache = EncoderDecoderCache(DynamicCache(own), DynamicCache(cross))
        states = network.model.decoder(token, encoder_hidden_states=sound, past_key_values=cache)
        return network.proj_out(states[0]), *tensors_of(cache.self_attention_cache)

    network, features = whisper_and_speech()
    tokens = load("AutoTokenizer", "openai/whisper-tiny").convert_tokens_to_ids(
        ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
    )
    with torch.no_grad():
        start = network(torch.from_numpy(features), decoder_input_ids=torch.tensor([tokens[:3]]))
    cache = start.past_key_values
    past = [*tensors_of(cache.self_attention_cache), *tensors_of(cache.cross_attention_cache)]
    arrays = [tensor.contiguous().numpy() for tensor in (start.encoder_last_hidden_state, *past)]
    return export(network, step, np.array([tokens[3:]]), *arrays)
