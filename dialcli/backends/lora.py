"""A checkpoint in torch with a low-rank adapter, and the adapter's files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import peft
import safetensors.torch
import torch
import transformers
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from dialcli.backends import catalog, pulling
from dialcli.backends.gguf_convert import ARCHITECTURES, convert_adapter
from dialcli.errors import DialError

_WEIGHTS = "adapter_model.safetensors"
_PROJECTIONS = r".*\.(q|k|v|o|gate|up|down)_proj"
"""As a pattern: peft would write a list in an order that changes."""


@dataclass(frozen=True)
class Adapter:
    """An adapter holds a copy of LoRA weights, with the settings that are needed to save them."""

    weights: dict[str, Tensor]
    settings: peft.LoraConfig
    shape: Any
    """The checkpoint's config."""

    def save(self, folder: Path) -> None:
        """Write the adapter into a folder, both for peft and as GGUF for llama.cpp."""
        (folder / _WEIGHTS).write_bytes(safetensors.torch.save(self.weights))
        self.settings.save_pretrained(str(folder))
        convert_adapter(self.weights, self.settings.lora_alpha, self.shape, folder / catalog.ADAPTER)


class LoraModel:
    """This is a frozen language model in torch, with a LoRA adapter whose `weights` are trained."""

    def __init__(self, source: str, rank: int, device: str, begun: Path | None = None, *, frugal: bool) -> None:
        """Load the checkpoint with a new adapter, or go on from the one in `begun`, at that adapter's rank.

        A `frugal` model saves memory by keeping 16-bit weights and computing activations again.
        """
        transformers.logging.disable_progress_bar()
        folder = pulling.fetch_checkpoint(source)
        try:
            kind = transformers.AutoConfig.from_pretrained(folder).model_type
            if kind not in ARCHITECTURES:
                raise DialError(f"Only Llama, Mistral and SmolLM3 models can be tuned, and {source} is '{kind}'.")
            frozen = transformers.AutoModelForCausalLM.from_pretrained(
                folder,
                dtype=torch.bfloat16 if frugal else torch.float32,
                device_map=device,
                use_safetensors=True,
                # Or, on a GPU, transformers fetches code from the hub and runs it.
                use_kernels=False,
            )
        except (OSError, ValueError) as error:
            raise DialError(f"{source} is no checkpoint with safetensors weights: {error}") from error
        if frugal:
            frozen.activation_checkpointing_enable()
        if begun:
            self.model = peft.PeftModel.from_pretrained(frozen, begun, is_trainable=True)
        else:
            settings = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=_PROJECTIONS, task_type="CAUSAL_LM")
            self.model = peft.get_peft_model(frozen, settings)
        self.model.train()
        self.model.active_peft_config.base_model_name_or_path = source
        self.vocabulary_size: int = frozen.config.vocab_size
        self.weights = nn.ParameterList(each for each in self.model.parameters() if each.requires_grad)

    def nll(self, prompt: Sequence[int], reply: Sequence[int]) -> Tensor:
        """Return the negative log-likelihood of each token of the reply. The prompt's own logits are never computed."""
        tokens = torch.tensor([*prompt, *reply], device=self.model.device)
        logits = self.model(input_ids=tokens[None, :-1], logits_to_keep=len(reply), use_cache=False).logits[0]
        return cross_entropy(logits.float(), tokens[len(prompt) :], reduction="none")

    def adapter(self) -> Adapter:
        """Return a 32-bit copy of the adapter on the CPU, which further training does not change."""
        weights = peft.get_peft_model_state_dict(self.model, save_embedding_layers=False)
        kept = {name: each.detach().to("cpu", torch.float32, copy=True) for name, each in weights.items()}
        return Adapter(kept, self.model.active_peft_config, self.model.config)
