import shutil
import weakref

import gguf
import llama_cpp
import msgspec
import numpy as np
import pytest
import torch
from scipy.special import rel_entr, softmax

from dialcli.backends import catalog, footprint, llama_loading
from dialcli.backends.llama import Llama
from dialcli.backends.llama_context import Token
from dialcli.backends.llama_vocabulary import Vocabulary
from dialcli.backends.llm import Message, Request, Sample, Sampling
from dialcli.backends.lora import LoraModel
from dialcli.errors import DialError

ASKED = [Message("user", "Ask counsel whether a moored houseboat is a home.")]


def next_token(llm):
    sequence, prompt = llm._evaluate_prompt(ASKED)
    llm._loaded.context.feed([Token(prompt[-1], len(prompt) - 1, sequence, True)])
    return softmax(llm._loaded.context.logits(-1).astype(float))


def disturbed(lora, size):
    torch.manual_seed(0)
    with torch.no_grad():
        for weights in lora.weights:
            weights.normal_(0, size)
    return lora


def tuned(model, folder):
    return msgspec.structs.replace(model, tuning=catalog.Tuning("tuned", folder))


def test_llama_cpp_runs_the_very_model_that_torch_tuned(llm, tmp_path):
    base = catalog.find("smollm2-135m")
    lora = disturbed(LoraModel(base.source, 4, "cpu", frugal=False), 0.05)
    lora.adapter().save(tmp_path)
    with torch.no_grad():
        wanted = lora.model(torch.tensor([llm.vocabulary.prompt(ASKED)])).logits[0, -1].double().softmax(0).numpy()
    loaded = Llama(tuned(base, tmp_path))
    apart, from_base = (rel_entr(wanted, next_token(each)).sum() for each in (loaded, llm))
    assert apart < 0.05 and from_base > max(0.1, 4 * apart)
    assert loaded.key != llm.key == loaded.untuned.key and loaded._loaded.weights is llm._loaded.weights
    assert rel_entr(next_token(loaded.untuned), next_token(llm)).sum() < from_base / 4


def test_conversations_stepped_together_get_the_adapter_too(tiny, tmp_path):
    disturbed(LoraModel(tiny.source, 4, "cpu", frugal=False), 0.3).adapter().save(tmp_path)
    llm, greedy = Llama(tuned(tiny, tmp_path)), Sampling(max_tokens=1, top_k=1)
    together, alone, plain = (
        model.complete_each([Request(ASKED, Sample(0))] * count, greedy, bool)[0]
        for model, count in ((llm, 2), (llm, 1), (llm.untuned, 2))
    )
    assert together == alone != plain


def test_the_frugal_way_of_a_gpu_gives_the_same_gradients(tiny):
    gradients = []
    for frugal in (False, True):
        lora = disturbed(LoraModel(tiny.source, 4, "cpu", frugal=frugal), 0.05)
        lora.nll(range(100, 120), [5, 6, 7]).sum().backward()
        gradients.append(torch.cat([each.grad.flatten() for each in lora.weights]))
    assert lora.model.is_activation_checkpointing and lora.model.dtype == torch.bfloat16
    assert torch.cosine_similarity(*gradients, dim=0) > 0.98


def test_tuning_fetches_no_code_from_the_hub(tiny):
    assert not LoraModel(tiny.source, 4, "cpu", frugal=False).model.use_kernels


def test_on_a_full_card_models_take_turns_and_come_back_unchanged(tiny, tmp_path, monkeypatch):
    free = [1e12]
    monkeypatch.setattr(llama_loading, "_gpu", lambda: "cuda")
    monkeypatch.setattr(llama_loading, "free_on_card", lambda: free[0])
    first, second = (Llama(catalog.find(str(shutil.copy(tiny.path, tmp_path / name))), "cuda") for name in "ab")
    before, weights = first.nll(ASKED, ["Is it?"]), weakref.ref(first._loaded.weights)
    assert first in llama_loading._LOADED and second in llama_loading._LOADED
    free[0] = 0
    third = Llama(tiny, "cuda")
    assert weights() is None and second not in llama_loading._LOADED
    assert first.nll(ASKED, ["Is it?"]) == before and third not in llama_loading._LOADED


def test_a_damaged_adapter_is_named(tiny, tmp_path):
    (tmp_path / catalog.ADAPTER).write_bytes(b"GGUF")
    with pytest.raises(DialError, match="adapter of tuned is damaged"):
        Llama(tuned(tiny, tmp_path))


@pytest.mark.parametrize(
    ("device", "free", "remedy"),
    [("cuda", 11, "Give --llm llama-3.2-3b"), ("cpu", 14, "Give --llm smollm2-360m"), ("cpu", 1, "No smaller model")],
)
def test_what_cannot_fit_is_refused_with_a_smaller_choice(monkeypatch, device, free, remedy):
    monkeypatch.setattr(footprint, "free_gigabytes", lambda _: free)
    with pytest.raises(DialError, match=remedy):
        footprint.require_room("llama-3.1-8b", 8.03, 2048, 16, device)


@pytest.fixture
def sentencepiece(tmp_path):
    """A vocabulary of SaulLM's kind, with a template that knows no system role."""
    words = ["▁", "▁a", "▁b", "a", "b", "1", "[", "]", "▁["]
    writer = gguf.GGUFWriter(tmp_path / "words.gguf", "llama")
    writer.add_tokenizer_model("llama")
    writer.add_token_list(["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), *words])
    kind = gguf.TokenType
    writer.add_token_types([kind.UNKNOWN, *[kind.CONTROL] * 2, *[kind.BYTE] * 256, *[kind.NORMAL] * len(words)])
    writer.add_chat_template(
        "{{ bos_token }}{% for each in messages %}{% if each.role == 'user' %}[] {{ each.content }} []"
        "{% elif each.role == 'assistant' %}{{ each.content + eos_token }}{% endif %}{% endfor %}"
    )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    loading = llama_cpp.llama_model_default_params()
    loading.vocab_only = True
    model = llama_cpp.llama_model_load_from_file(bytes(tmp_path / "words.gguf"), loading)
    yield Vocabulary(model, "words")
    llama_cpp.llama_model_free(model)


def test_sentencepiece_gets_no_stray_space_around_a_message(sentencepiece):
    said = [Message("system", "a"), Message("user", "b"), Message("assistant", "a"), Message("user", "b")]
    assert sentencepiece.prompt(said) == sentencepiece._tokenize("<s>[] a\n\nb []a</s>[] b []", special=True)
    assert sentencepiece.end not in sentencepiece.prompt([Message("user", "a</s>")])
    assert np.array_equal([sentencepiece.piece(each) for each in sentencepiece.plain("1")], [b" ", b"1"])
