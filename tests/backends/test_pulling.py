import shutil
from pathlib import Path
from types import SimpleNamespace

import gguf
import huggingface_hub
import msgspec
import pytest
import torch
import transformers

from dialcli.backends import catalog, llama_loading, pulling
from dialcli.backends.choosing import LlmChoice
from dialcli.backends.gguf_convert import convert
from dialcli.backends.llama import Llama
from dialcli.backends.llm import Message
from dialcli.backends.lora import LoraModel
from dialcli.errors import DialError

ASKED = [Message("user", "Ask why the 12 boats were searched.")]


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DIALCLI_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def smollm3(tmp_path_factory, tiny_checkpoint):
    """Of random weights, with a layer that has no rotary embedding, and wide enough for 4 bits."""
    folder = tmp_path_factory.mktemp("smollm3")
    words = transformers.AutoTokenizer.from_pretrained(tiny_checkpoint)
    shape = {"hidden_size": 256, "intermediate_size": 256, "num_attention_heads": 4, "num_key_value_heads": 2}
    tokens = {"vocab_size": len(words), "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    torch.manual_seed(0)
    config = transformers.SmolLM3Config(num_hidden_layers=4, initializer_range=0.08, **shape, **tokens)
    transformers.SmolLM3ForCausalLM(config).save_pretrained(folder)
    words.save_pretrained(folder)
    return folder


def answering(monkeypatch, status):
    def refuse(*arguments, **options):
        error = OSError(f"status {status}")
        error.response = SimpleNamespace(status_code=status)
        raise error

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)


def on_gpu(monkeypatch, kind, free, available=64):
    monkeypatch.setattr(llama_loading, "_gpu", lambda: kind)
    monkeypatch.setattr(llama_loading, "free_on_card", lambda: free * 1e9)
    monkeypatch.setattr(llama_loading.psutil, "virtual_memory", lambda: SimpleNamespace(available=available * 1e9))


@pytest.mark.parametrize(
    ("kind", "free", "available", "name"),
    [
        (None, 0, 64, "smollm3-3b"),
        ("cuda", 11, 4, "llama-3.1-8b"),
        ("cuda", 5.5, 64, "smollm3-3b"),
        ("metal", 5.7, 5, "smollm3-3b"),
        ("metal", 11, 3, "smollm3-3b"),
        ("metal", 22, 20, "llama-3.1-8b"),
    ],
)
def test_the_default_model_is_the_one_that_fits(workspace, monkeypatch, kind, free, available, name):
    on_gpu(monkeypatch, kind, free, available)
    assert LlmChoice(workspace, None, None, yes=True).model.name == name
    assert LlmChoice(workspace, None, "cpu", yes=True).model.name == "smollm3-3b"


def test_a_mac_is_not_called_cuda_and_a_model_that_does_not_fit_runs_on_the_cpu(tiny, monkeypatch):
    on_gpu(monkeypatch, "metal", 0.1)
    assert (llama_loading.choose_device(None), Llama(tiny).device) == ("metal", "cpu")
    with pytest.raises(DialError, match="cannot use CUDA"):
        llama_loading.choose_device("cuda")


def test_a_gguf_is_fetched_or_the_alternatives_are_named(own_cache, tmp_path, monkeypatch):
    model = catalog.find("llama-3.2-3b")
    answering(monkeypatch, 403)
    with pytest.raises(DialError, match=r"status 403\n.*smollm2-360m"):
        pulling.pull(model)
    (tmp_path / "fetched").write_bytes(b"GGUF")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *arguments, **options: tmp_path / "fetched")
    assert pulling.pull(model).read_bytes() == b"GGUF"
    with pytest.raises(DialError, match="no whole GGUF file"):
        Llama(model)


def test_the_checkpoint_is_converted_to_4_bits_only_where_the_hub_lacks_the_file(own_cache, smollm3, monkeypatch):
    model = msgspec.structs.replace(catalog.find("smollm3-3b"), checkpoint=str(smollm3))
    assert "1.92 GB (6.2 GB where" in model.download
    answering(monkeypatch, 503)
    with pytest.raises(DialError, match="status 503"):
        pulling.pull(model)
    answering(monkeypatch, 404)
    kinds = {tensor.tensor_type.name for tensor in gguf.GGUFReader(pulling.pull(model)).tensors}
    assert "Q4_K" in kinds and [path.name for path in model.path.parent.glob("[!.]*")] == ["smollm3-3b.gguf"]


def test_smollm3_and_its_adapter_convert(smollm3, tmp_path):
    convert(smollm3, tmp_path / "three.gguf")
    lora, base = LoraModel(str(smollm3), 4, "cpu", frugal=False), catalog.find(str(tmp_path / "three.gguf"))
    losses, reply = [], "Were the boats moored there for many years?"
    for model in (base, msgspec.structs.replace(base, tuning=catalog.Tuning("tuned", tmp_path))):
        lora.adapter().save(tmp_path)
        llm = Llama(model)
        expected = lora.nll(llm.vocabulary.prompt(ASKED), llm.vocabulary.plain(reply)).mean()
        losses.append(expected.item())
        assert llm.nll(ASKED, [reply]) == pytest.approx([expected.item()], abs=0.05)
        expected.backward()
        torch.optim.Adam(lora.weights, 0.01).step()
    assert losses[1] < losses[0] - 0.5


def test_a_split_gguf_is_pulled_whole_from_any_part_and_removed_whole(
    cli, own_cache, tiny_checkpoint, tmp_path, monkeypatch
):
    whole = gguf.GGUFReader(tiny_checkpoint / "tiny.gguf")
    writer = gguf.GGUFWriter(tmp_path / "Big.gguf", "llama", split_max_tensors=8)
    for name, field in whole.fields.items():
        if not name.startswith(("GGUF.", "general.architecture")):
            writer.add_key_value(name, field.contents(), *field.types)
    for tensor in whole.tensors:
        writer.add_tensor(tensor.name, tensor.data, raw_dtype=tensor.tensor_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()

    def fetch(repo, file, local_dir):
        local_dir.mkdir(exist_ok=True)
        return shutil.copy(tmp_path / Path(file).name, local_dir)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fetch)
    pulled = cli("models", "pull", "someone/big/q8/Big-00002-of-00003.gguf", "--json").json
    names = "big", str(tmp_path / "Big-00003-of-00003.gguf"), str(tiny_checkpoint / "tiny.gguf")
    assert len({Llama(catalog.find(name)).nll(ASKED, ["Is it?"])[0] for name in names}) == 1
    assert cli("models", "remove", pulled["name"]).code == 0 and not list(Path(pulled["path"]).parent.glob("*.gguf"))


def test_a_checkpoint_is_here_only_when_it_is_whole(llm, tmp_path, monkeypatch):
    source = catalog.find("smollm2-135m").source
    monkeypatch.setattr(huggingface_hub, "snapshot_download", None)
    assert (pulling.fetch_checkpoint(source) / "model.safetensors").exists()
    (tmp_path / "config.json").touch()
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: str(tmp_path / "config.json"))
    assert pulling.local_checkpoint(source) is None
