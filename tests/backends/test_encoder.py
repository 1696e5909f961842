import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

from dialcli.backends import device, health, onnx_model
from dialcli.backends.encoder import DEFAULT_ENCODER, Encoder
from dialcli.data.features.embeddings import Embedder
from dialcli.errors import DialError
from dialcli.methods.load import load_model
from dialcli.methods.request import TrainingRequest
from dialcli.methods.train import train_run
from dialcli.workspace.origins import of_corpora

TEXTS = ["Why is a boat unlike a car?", "The statute says nothing about vessels that are moored for years on end."]


def encode(encoder, texts):
    return Embedder(encoder).embed(texts).of(texts)


def test_the_export_agrees_with_sentence_transformers(embedder):
    expected = SentenceTransformer(DEFAULT_ENCODER, device="cpu").encode(TEXTS)
    assert ((encode(embedder.encoder, TEXTS) * expected).sum(axis=1) > 0.97).all()


def test_a_long_turn_keeps_its_end(embedder):
    filler = "The record in this matter is long and rather dull. " * 100
    plain, start, end = encode(
        embedder.encoder, [filler, "Penguins eat herring. " * 30 + filler, filler + "Penguins eat herring. " * 30]
    )
    assert plain @ start > 0.99 and plain @ end < 0.9


def test_a_plain_bert_in_a_folder_is_mean_pooled_and_known_by_its_weights(tmp_path, trained):
    import torch
    from transformers import AutoTokenizer, BertConfig, BertModel

    torch.manual_seed(0)
    bert = BertModel(
        BertConfig(hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32)
    ).eval()
    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_ENCODER)
    bert.save_pretrained(tmp_path / "bert")
    tokenizer.save_pretrained(tmp_path / "bert")
    mean = bert(**tokenizer(TEXTS[0], return_tensors="pt")).last_hidden_state[0].mean(0).detach().numpy()
    assert encode(Encoder(str(tmp_path / "bert")), TEXTS)[0] @ mean / np.linalg.norm(mean) > 0.99
    run = train_run(
        trained, TrainingRequest("bc", domains=["criminal"], overrides={"steps": 1, "encoder": str(tmp_path / "bert")})
    )
    (tmp_path / "bert" / "config.json").touch()
    assert load_model(None, run, None)
    BertModel(bert.config).save_pretrained(tmp_path / "bert")
    with pytest.raises(DialError, match="trained with other weights than the encoder"):
        load_model(None, run, None)


def test_a_text_gets_the_same_vector_whatever_its_batch(embedder, monkeypatch):
    texts = [f"Was boat {at} moored{' for years' * (at * 7 % 40)}?" for at in range(200)]
    alone = np.array([encode(embedder.encoder, [text])[0] for text in texts[:40]])
    assert (encode(embedder.encoder, texts)[:40] == alone).all()
    monkeypatch.setattr(device, "cores", lambda: 2)
    monkeypatch.setattr(onnx_model, "_BATCHES_A_CORE", 1)
    assert (encode(Encoder(), texts[::-1])[::-1][:40] == alone).all()


def test_on_a_card_a_texts_shape_depends_on_its_own_length_alone(monkeypatch):
    encoder, shapes = Encoder(device_flag="cpu"), []
    monkeypatch.setitem(onnx_model._TOKENS_A_BATCH, "cuda", 128)
    encoder.device, session = "cuda", encoder._session
    encoder._session = SimpleNamespace(
        run=lambda _, fed: shapes.append(fed["input_ids"].shape) or session.run(None, fed)
    )
    alone, among = encode(encoder, TEXTS[:1]), encode(encoder, [*TEXTS, TEXTS[1] * 3])
    assert shapes == [(4, 32), (2, 64), (4, 32)] and alone[0] @ among[0] > 0.98


def test_a_folder_that_holds_no_model_is_a_clear_error(tmp_path):
    with pytest.raises(DialError, match="Any sentence-transformers model or BERT"):
        Encoder(str(tmp_path))


def test_a_text_is_encoded_only_once(embedder, workspace, monkeypatch):
    cached = Embedder(embedder.encoder, workspace.embeddings(of_corpora("a")))
    cold = cached.embed([*TEXTS, ""]).of([*TEXTS, ""])
    monkeypatch.setattr(embedder.encoder, "_run", lambda tokens: pytest.fail("encoded again"))
    assert (cached.embed([*TEXTS, ""]).of([*TEXTS, ""]) == cold).all() and not cold[2].any()


def test_cuda_that_is_asked_for_and_absent_is_an_error():
    assert [device.choose(flag, gpu=lambda: "cuda", backend="x") for flag in (None, "cpu")] == ["cuda", "cpu"]
    with pytest.raises(DialError, match="--device cpu"):
        device.choose("cuda", gpu=lambda: None, backend="x")


def test_the_fp16_model_of_a_gpu_agrees_with_the_exported_one():
    encoder, folder, found = Encoder(device_flag="cpu"), onnx_model.exported("encoder", DEFAULT_ENCODER), []
    for path in (folder / "fp32.onnx", onnx_model.halved(folder)):
        encoder._session = onnx_model.open_session(path, "cpu")
        found.append(next(encoder.batches(["Is it a home?", "Why was no warrant sought before they went aboard?"]))[1])
    assert (found[0] * found[1]).sum(axis=1).min() > 0.999


def test_a_backend_that_misses_the_card_gets_the_command_that_mends_it(monkeypatch):
    monkeypatch.setattr(health.shutil, "which", lambda name: name)
    monkeypatch.setattr(health, "_apart", lambda name, _: health.Health("1", "cuda" if name == "torch" else "cpu"))
    found = health.check_backends("auto")
    assert found["torch"].remedy is None and "-DGGML_CUDA=on" in found["llama.cpp"].remedy
    assert not any(each.remedy for each in health.check_backends("cpu").values())


def test_missing_cuda_libraries_are_not_named_on_stdout(monkeypatch, capfd):
    monkeypatch.setattr(shutil, "which", lambda name: name)
    onnx_model._runs_on_cuda.__wrapped__()
    assert capfd.readouterr().out == ""
