"""Text to tokens and back, through a GGUF's own tokenizer and chat template."""

import ctypes
import datetime
import re
from collections.abc import Sequence
from typing import Any

import jinja2
import llama_cpp
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from dialcli.backends.llm import Message, folded
from dialcli.errors import DialError

_SLOT = re.compile("\ue000(\\d+)\ue001")
_TODAY = datetime.date(2024, 7, 26)
"""Llama 3.1's own. Other templates write the real date, and a prompt would change overnight."""
_DATED = {"date_string": _TODAY.strftime("%d %b %Y")}
_MARKUP = llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED


class _Template(Jinja2ChatFormatter):
    strftime_now = staticmethod(_TODAY.strftime)


class Vocabulary:
    """A vocabulary tokenises text and chat prompts as its GGUF file says."""

    def __init__(self, model: Any, name: str, owner: object = None) -> None:
        """Read the tokenizer and chat template, and keep hold of `owner`, which frees the model when it is dropped."""
        self._owner = owner
        self._vocab = llama_cpp.llama_model_get_vocab(model)
        if not (template := llama_cpp.llama_model_chat_template(model, None)):
            raise DialError(f"{name} has no chat template. Choose the model's Instruct version.")
        self._name = name
        self.size: int = llama_cpp.llama_vocab_n_tokens(self._vocab)
        self._bos = llama_cpp.llama_vocab_bos(self._vocab)
        self.end: int = llama_cpp.llama_vocab_eos(self._vocab)
        bos, eos = (self.piece(token).decode() if token >= 0 else "" for token in (self._bos, self.end))
        self._format = _Template(template.decode(), eos_token=eos, bos_token=bos)

    def prompt(self, messages: Sequence[Message]) -> list[int]:
        """Return the tokens of the messages in the chat template, ready for a reply.

        The template is filled with markers, so that only its own text is read for control tokens.
        """
        rest, tokens = self._render(messages), list[int]()

        def filled(text: str) -> list[int]:
            return self.plain(_SLOT.sub(lambda slot: messages[int(slot[1])].content, text))

        for control in filter(self._is_markup, self._tokenize(rest, special=True)):
            text, found, after = rest.partition(self.piece(control).decode())
            if found:
                tokens, rest = [*tokens, *filled(text), control], after
        tokens += filled(rest)
        lacks_bos = llama_cpp.llama_vocab_get_add_bos(self._vocab) and tokens[0] != self._bos
        return [self._bos, *tokens] if lacks_bos else tokens

    def plain(self, text: str) -> list[int]:
        """Return tokens that spell the text, none of them a control token."""
        tokens = []
        for token in self._tokenize(text, special=False):
            # llama.cpp matches user-defined tokens, such as <tool_call>, even when told not to.
            if self._is_markup(token):
                tokens += [part for char in self.piece(token).decode() for part in self._tokenize(char, special=False)]
            else:
                tokens.append(token)
        return tokens

    def piece(self, token: int) -> bytes:
        """Return the bytes that a token spells, which may be only part of a character."""
        buffer = ctypes.create_string_buffer(512)
        length = llama_cpp.llama_token_to_piece(self._vocab, token, buffer, len(buffer), 0, True)
        return buffer.raw[: max(length, 0)]

    def ends_reply(self, token: int) -> bool:
        """Tell whether the token ends generation, or is any other control token."""
        control = llama_cpp.llama_vocab_get_attr(self._vocab, token) & llama_cpp.LLAMA_TOKEN_ATTR_CONTROL
        return bool(control or llama_cpp.llama_vocab_is_eog(self._vocab, token))

    def _is_markup(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_get_attr(self._vocab, token) & _MARKUP)

    def _render(self, messages: Sequence[Message]) -> str:
        slots = [Message(each.role, f"\ue000{number}\ue001") for number, each in enumerate(messages)]
        problem = "it leaves a message out"
        for attempt in (slots, folded(slots, keeps_first=True), folded(slots, keeps_first=False)):
            try:
                rendered: str = self._format(messages=list(map(vars, attempt)), enable_thinking=False, **_DATED).prompt
            except (ValueError, jinja2.TemplateError) as error:
                problem = str(error)
                continue
            if len(set(_SLOT.findall(rendered))) == len(messages):
                return rendered
        raise DialError(f"The chat template of {self._name} cannot be used: {problem}. Choose another --llm.")

    def _tokenize(self, text: str, *, special: bool) -> list[int]:
        data = text.encode(errors="replace")
        tokens = (llama_cpp.llama_token * (len(data) + 2))()
        return list(
            tokens[: llama_cpp.llama_tokenize(self._vocab, data, len(data), tokens, len(tokens), False, special)]
        )
