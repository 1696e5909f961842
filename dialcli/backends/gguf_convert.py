"""Converts a Llama or SmolLM3 checkpoint with a byte-level BPE tokenizer to GGUF, and its adapters."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
from safetensors import safe_open
from transformers import AutoConfig, AutoTokenizer

from dialcli import progress
from dialcli.backends.device import cores
from dialcli.errors import DialError

ARCHITECTURES = {"llama": "llama", "mistral": "llama", "smollm3": "smollm3"}
"""llama.cpp's name for each that transformers has."""
_REMEDY = "Convert it with llama.cpp's convert_hf_to_gguf.py, and give --llm the file."
_Q8 = gguf.GGMLQuantizationType.Q8_0


def convert(checkpoint: Path, destination: Path, *, four_bits: bool = False) -> None:
    """Write a checkpoint as a GGUF file, quantised to Q8_0, or to Q4_K_M with `four_bits`."""
    shards = sorted(checkpoint.glob("model*.safetensors"))
    if not shards or not all((checkpoint / name).exists() for name in ("config.json", "tokenizer.json")):
        raise DialError(f"{checkpoint} lacks config.json, tokenizer.json or model*.safetensors. {_REMEDY}")
    config = AutoConfig.from_pretrained(checkpoint)
    if config.model_type not in ("llama", "smollm3"):
        raise DialError(f"Only Llama and SmolLM3 checkpoints convert, and this is '{config.model_type}'. {_REMEDY}")
    # llama.cpp takes for granted which of SmolLM3's layers have no rotary embedding.
    if any(
        bool(rotates) != bool((layer + 1) % 4) for layer, rotates in enumerate(getattr(config, "no_rope_layers", ()))
    ):
        raise DialError("Only a SmolLM3 whose every fourth layer has no rotary embedding runs in llama.cpp.")
    eight_bits = destination.with_suffix(".q8") if four_bits else destination
    writer = gguf.GGUFWriter(eight_bits, ARCHITECTURES[config.model_type], use_temp_file=True)
    _add_shape(writer, config)
    _add_tokenizer(writer, checkpoint, config.vocab_size)
    _add_tensors(writer, shards, config)
    _finish(writer)
    if four_bits:
        _quantise(eight_bits, destination)
        eight_bits.unlink()


def _quantise(source: Path, destination: Path) -> None:
    import llama_cpp

    from dialcli.backends import llama_loading  # noqa: F401 (it starts llama.cpp, and silences its log)

    settings = llama_cpp.llama_model_quantize_default_params()
    settings.ftype, settings.allow_requantize, settings.nthread = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_K_M, True, cores()
    progress.note("Quantising to 4 bits, which takes a few minutes.")
    if llama_cpp.llama_model_quantize(bytes(source), bytes(destination), settings):
        raise DialError(f"llama.cpp could not quantise the model. Check the free space in {destination.parent}.")


def _head_width(config: Any) -> int:
    return int(getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads)


def convert_adapter(weights: Mapping[str, torch.Tensor], alpha: float, config: Any, destination: Path) -> None:
    """Write a LoRA adapter as a GGUF file, in 16 bits.

    `weights` are named as peft names them, and `config` is that of the model that they adapt.
    """
    writer = gguf.GGUFWriter(destination, ARCHITECTURES[config.model_type])
    writer.add_type(gguf.GGUFType.ADAPTER)
    writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
    writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, alpha)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for key, tensor in weights.items():
        module, factor, _ = key.removeprefix("base_model.model.").rsplit(".", 2)
        name = names.get_name(module)
        if factor == "lora_B" and module.endswith(("q_proj", "k_proj")):
            tensor = _interleave_rotary_halves(tensor, _head_width(config))
        writer.add_tensor(f"{name}.weight.{factor.lower()}", tensor.half().numpy())
    _finish(writer)


def _finish(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: Any) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_vocab_size(config.vocab_size)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_key_length(_head_width(config))
    writer.add_value_length(_head_width(config))
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_dimension_count(_head_width(config))
    rope = config.rope_parameters
    writer.add_rope_freq_base(rope["rope_theta"])
    if rope["rope_type"] == "llama3":
        writer.add_tensor("rope_freqs.weight", _llama3_divisors(rope, _head_width(config)))
    elif rope["rope_type"] != "default":
        raise DialError(f"Rotary scaling of type '{rope['rope_type']}' does not convert. {_REMEDY}")


def _llama3_divisors(rope: dict[str, Any], width: int) -> np.ndarray:
    """Llama 3 slows its long rotary waves by `factor`, keeps the short ones, and blends between."""
    wavelengths = 2 * np.pi * rope["rope_theta"] ** (np.arange(0, width, 2) / width)
    turns = rope["original_max_position_embeddings"] / wavelengths
    kept = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [0, 1])
    return (1 / (kept + (1 - kept) / rope["factor"])).astype(np.float32)


def _add_tokenizer(writer: gguf.GGUFWriter, checkpoint: Path, size: int) -> None:
    spec = json.loads((checkpoint / "tokenizer.json").read_bytes())
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_pre_tokenizer(spec))
    texts = {id: text for text, id in spec["model"]["vocab"].items()}
    kinds = dict.fromkeys(texts, gguf.TokenType.NORMAL)
    for added in spec["added_tokens"]:
        texts[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    writer.add_token_list([texts.get(id, f"[PAD{id}]") for id in range(size)])
    writer.add_token_types([kinds.get(id, gguf.TokenType.UNUSED) for id in range(size)])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in spec["model"]["merges"]])

    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    if not isinstance(tokenizer.chat_template, str):
        raise DialError("The checkpoint has no chat template. Choose the model's Instruct version.")
    writer.add_chat_template(tokenizer.chat_template)
    writer.add_eos_token_id(tokenizer.eos_token_id)
    if tokenizer.bos_token_id is not None:
        writer.add_bos_token_id(tokenizer.bos_token_id)
    writer.add_add_bos_token(tokenizer.encode("a")[0] == tokenizer.bos_token_id)


def _pre_tokenizer(spec: dict[str, Any]) -> str:
    """llama.cpp's name for the way text is cut before BPE."""
    cutting = spec["pre_tokenizer"] or {}
    steps = cutting.get("pretokenizers", [cutting])
    match [step.get("type") for step in steps]:
        case ["Digits", "ByteLevel"]:
            return "smollm"
        case ["ByteLevel"]:
            return "gpt-2"
        case ["Split", "ByteLevel"] if r"\p{N}{1,3}" in steps[0]["pattern"].get("Regex", ""):
            return "llama-bpe"
    raise DialError(f"Only the tokenizers of Llama 3, SmolLM and GPT-2 convert. {_REMEDY}")


def _add_tensors(writer: gguf.GGUFWriter, shards: list[Path], config: Any) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    with progress.track("Converting to GGUF", sum(shard.stat().st_size for shard in shards)) as advance:
        for shard in shards:
            with safe_open(shard, "pt") as tensors:
                for key in tensors.keys():  # noqa: SIM118
                    tensor = tensors.get_tensor(key)
                    advance(tensor.nbytes)
                    name = names.get_name(key, try_suffixes=(".weight", ".bias"))
                    if name is None or key.endswith("inv_freq"):
                        continue
                    if ".attn_q." in name or ".attn_k." in name:
                        tensor = _interleave_rotary_halves(tensor, _head_width(config))
                    values = tensor.float().numpy()
                    if values.ndim == 2 and values.shape[1] % gguf.GGML_QUANT_SIZES[_Q8][0] == 0:
                        writer.add_tensor(name, gguf.quantize(values, _Q8), raw_dtype=_Q8)
                    else:
                        writer.add_tensor(name, values)


def _interleave_rotary_halves(projection: torch.Tensor, width: int) -> torch.Tensor:
    """transformers rotates row i with row i + width/2 of a head; llama.cpp rotates neighbours."""
    return projection.unflatten(0, (-1, 2, width // 2)).transpose(1, 2).flatten(0, 2)
