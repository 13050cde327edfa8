"""SigLIP's two halves, which put pictures and words in one space."""

import hashlib
import io
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
import platformdirs
import torch
from PIL import Image

from lmm3dp_core.files import write_atomically
from lmm3dp_core.geometry import Array
from lmm3dp_perception.encoders import (
    TEXT_ENCODER,
    default_device,
    fast_dtype,
    load_frozen,
    load_tokenizer,
    locate,
)
from lmm3dp_perception.finding.siglip_vision import load_siglip_vision

_TOKENS = 64  # it was trained on texts padded to this length
_BATCH = 32


class JointEncoder(Protocol):
    """Unit vectors, whose dot product is the greater the better a text fits a picture."""

    def picture(self, color: Array) -> Array: ...

    def texts(self, texts: Sequence[str]) -> Array: ...


class Siglip:
    def __init__(self, name: str) -> None:
        self._name, self._folder, self._device = name, locate(name), default_device()
        self._dtype = fast_dtype(self._device)
        self._vision = load_siglip_vision(name).to(self._device, self._dtype)
        self._texts: dict[str, Array] = {}

    @torch.no_grad()
    def picture(self, color: Array) -> Array:
        side = self._vision.side
        resized = Image.fromarray(color).resize((side, side), Image.Resampling.BICUBIC)
        pixels = torch.from_numpy(np.array(resized)).permute(2, 0, 1)[None] / 127.5 - 1
        return _unit(self._vision(pixels.to(self._device, self._dtype)))[0]

    def texts(self, texts: Sequence[str]) -> Array:
        """Each is encoded once, into the user's cache, so the text half is seldom loaded."""
        unread = [text for text in dict.fromkeys(texts) if text not in self._texts]
        if new := [text for text in unread if not self._file(text).exists()]:
            for text, vector in zip(new, self._encode(new), strict=True):
                buffer = io.BytesIO()
                np.save(buffer, vector)
                write_atomically(self._file(text), buffer.getvalue())
        self._texts |= {text: np.load(self._file(text)) for text in unread}
        return np.array([self._texts[text] for text in texts])

    @torch.no_grad()
    def _encode(self, texts: list[str]) -> Array:
        tokens = load_tokenizer(self._name)(
            texts, padding="max_length", max_length=_TOKENS, truncation=True, return_tensors="pt"
        )
        model = load_frozen(self._name, "SiglipTextModel").to(self._device, self._dtype)
        batches = tokens.input_ids.to(self._device).split(_BATCH)
        return _unit(torch.cat([model(batch).pooler_output for batch in batches]))

    def _file(self, text: str) -> Path:
        key = hashlib.sha256(f"{self._folder} {text}".encode()).hexdigest()[:24]
        return platformdirs.user_cache_path("lmm3dp") / "texts" / f"{key}.npy"


@cache
def shared_siglip(name: str = TEXT_ENCODER) -> Siglip:
    return Siglip(name)


def _unit(vectors: torch.Tensor) -> Array:
    return torch.nn.functional.normalize(vectors.float(), dim=-1).cpu().numpy()
