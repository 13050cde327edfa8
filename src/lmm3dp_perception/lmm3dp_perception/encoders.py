"""The frozen, pretrained encoders. Run as a module, it downloads the default ones."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
from safetensors import SafetensorError

from lmm3dp_core.errors import ErrorCode, Lmm3dpError

IMAGE_ENCODER = "facebook/dinov2-small"
TEXT_ENCODER = "google/siglip-base-patch16-224"

# The shipped checkpoint was trained on the features of these very weights.
_REVISIONS = {
    IMAGE_ENCODER: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    TEXT_ENCODER: "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
}
_FILES = ["*.json", "*.txt", "*.model", "*.safetensors"]


def locate(name: str) -> str:
    """The folder of a model, given as a folder or by its name on the hub. Downloads it once."""
    if Path(name).is_dir():
        return name
    weights = huggingface_hub.try_to_load_from_cache(
        name, "model.safetensors", revision=_REVISIONS.get(name)
    )
    return str(Path(weights).parent) if isinstance(weights, str) else download(name)


def download(name: str) -> str:
    try:
        # The weights come last, so that their presence means that the download is whole.
        fetch = partial(huggingface_hub.snapshot_download, name, revision=_REVISIONS.get(name))
        fetch(allow_patterns=_FILES[:-1])
        return str(fetch(allow_patterns=_FILES))
    except (OSError, ValueError) as error:
        raise Lmm3dpError(
            ErrorCode.ENCODER_UNAVAILABLE,
            f"Cannot download the encoder {name} ({type(error).__name__}); "
            "check the name and the connection to huggingface.co.",
        ) from error


def load_frozen(name: str, architecture: str) -> torch.nn.Module:
    """The model `name` as the transformers class `architecture`, without progress bars."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with readable_weights(name):
        model: torch.nn.Module = getattr(transformers, architecture).from_pretrained(locate(name))
    return model.eval().requires_grad_(False)


def load_tokenizer(name: str) -> Any:
    """Quietly: transformers warns of token ids in SigLIP's configuration that it never uses."""
    import transformers

    transformers.logging.set_verbosity_error()
    return transformers.AutoTokenizer.from_pretrained(locate(name))


@contextmanager
def readable_weights(name: str) -> Iterator[None]:
    """Names the encoder whose files the block cannot load."""
    try:
        yield
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise Lmm3dpError(
            ErrorCode.ENCODER_UNAVAILABLE,
            f"The encoder {name} has no readable safetensors weights in {locate(name)}; "
            "delete a damaged download, or name another encoder.",
        ) from error


def default_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has instructions for it; elsewhere it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def fastest_precision(device: torch.device) -> torch.dtype:
    """For a frozen network: int8 on a CPU with vector instructions for it."""
    if device.type == "cpu" and torch.cpu._is_avx2_supported():
        return torch.int8
    return fast_dtype(device)


if __name__ == "__main__":
    try:
        locate(IMAGE_ENCODER)
        locate(TEXT_ENCODER)
    except Lmm3dpError as failure:
        raise SystemExit(str(failure)) from None
