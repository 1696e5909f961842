"""Models of random weights in the catalog's shapes. Time and memory depend on the shape alone, so none is fetched."""

from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from dialcli.demo import FICTIONAL_ARGUMENTS

_FIELDS = [
    "hidden_size",
    "intermediate_size",
    "num_hidden_layers",
    "num_attention_heads",
    "num_key_value_heads",
    "vocab_size",
]
SHAPES = {
    "smollm2-135m": (576, 1536, 30, 9, 3, 49_152),
    "smollm2-360m": (960, 2560, 32, 15, 5, 49_152),
    "llama-3.2-3b": (3072, 8192, 28, 24, 8, 128_256),
    "llama-3.1-8b": (4096, 14_336, 32, 32, 8, 128_256),
}
_TEMPLATE = "{% for each in messages %}<s>{{ each.role }}\n{{ each.content }}</s>{% endfor %}<s>assistant\n"


def write_checkpoint(name: str, folder: Path) -> Path:
    shape = dict(zip(_FIELDS, SHAPES[name], strict=True))
    config = transformers.LlamaConfig(**shape, max_position_embeddings=8192, tie_word_embeddings="8b" not in name)
    transformers.logging.disable_progress_bar()
    torch.manual_seed(0)
    with torch.device("cuda"):
        transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    torch.cuda.empty_cache()
    words = Tokenizer(models.BPE())
    words.pre_tokenizer, words.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    training = trainers.BpeTrainer(special_tokens=["<s>", "</s>"], initial_alphabet=alphabet, show_progress=False)
    words.train([str(FICTIONAL_ARGUMENTS)], training)
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="</s>", chat_template=_TEMPLATE)
    wrapped.save_pretrained(folder)
    return folder
