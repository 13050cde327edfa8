"""Instructions as tokens of a frozen text encoder: SigLIP's, or the paper's CLIP by name."""

import re
from functools import cached_property, lru_cache
from typing import Any

import torch
from torch import Tensor

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_perception.encoder_cache import EncoderCache
from lmm3dp_perception.encoders import load_frozen, load_tokenizer, locate

# SigLIP's words also read the padding, so a short sentence's must stay as long as checkpoints have
# learnt it. The longer length is the one that SigLIP was trained at.
SHORT_TOKENS, MAX_TOKENS = 16, 64

_MAX_CHARACTERS = 500


class TextEncoder:
    """The model is loaded only for a sentence that this user has never had encoded."""

    def __init__(self, name: str) -> None:
        self._name, self._cache = name, EncoderCache(name)
        self.encode = lru_cache(1024)(self._recall)

    @cached_property
    def _model(self) -> torch.nn.Module:
        from transformers import AutoConfig

        is_clip = AutoConfig.from_pretrained(locate(self._name)).model_type == "clip"
        return load_frozen(self._name, "CLIPTextModel" if is_clip else "SiglipTextModel")

    @cached_property
    def _tokenizer(self) -> Any:
        return load_tokenizer(self._name)

    def _recall(self, instruction: str) -> Tensor:
        key = "tokens", instruction
        return self._cache.get(key, lambda: {"tokens": self._encode(instruction)})["tokens"]

    @torch.no_grad()
    def _encode(self, instruction: str) -> Tensor:
        """Tokens (n, channels). Zeros fill a short instruction up to SHORT_TOKENS."""
        words = " ".join(re.findall(r"[^\W_]+", instruction[:_MAX_CHARACTERS].lower()))
        if not words:
            raise Lmm3dpError(ErrorCode.EMPTY_INSTRUCTION, "Name a skill, as in 'grasp the duck'.")
        length = len(self._tokenizer(words).input_ids)
        if length > MAX_TOKENS or len(instruction) > _MAX_CHARACTERS:
            raise too_long(MAX_TOKENS)
        size = SHORT_TOKENS if length <= SHORT_TOKENS else MAX_TOKENS
        padded = self._tokenizer(words, padding="max_length", max_length=size, return_tensors="pt")
        tokens: Tensor = self._model(padded.input_ids).last_hidden_state[0]
        tokens[length:] = 0
        return tokens[: max(length, SHORT_TOKENS)]


def too_long(limit: int) -> Lmm3dpError:
    return Lmm3dpError(
        ErrorCode.INSTRUCTION_TOO_LONG,
        f"A skill's instruction has {limit} tokens at most; send tasks to /run_task.",
    )


shared_text_encoder = lru_cache(1)(TextEncoder)
