"""A frozen network as an int8 graph in ONNX Runtime. It is exported once, into the user's cache."""

import hashlib
import logging
import re
import tempfile
import warnings
from pathlib import Path

import onnxruntime
import platformdirs
import torch
from torch import Tensor, nn

from lmm3dp_core.files import write_atomically


class Int8Network:
    """For a `network` that maps tokens (1, n, channels) to tokens, for any n."""

    def __init__(self, network: nn.Module, channels: int, exact: str) -> None:
        """The operations whose names match the pattern `exact` stay in float32."""
        path = platformdirs.user_cache_path("lmm3dp") / f"{_fingerprint(network, exact)}.onnx"
        if not path.exists():
            write_atomically(path, _export(network, channels, exact))
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        # A spinning thread would take a core from the simulator or the controller.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(path, options)

    def __call__(self, tokens: Tensor) -> Tensor:
        return torch.from_numpy(self._session.run(None, {"tokens": tokens.numpy()})[0])


def _fingerprint(network: nn.Module, exact: str) -> str:
    digest = hashlib.sha256(f"{onnxruntime.__version__} {exact}".encode())
    for weights in network.parameters():
        digest.update(weights.numpy().tobytes())
    return digest.hexdigest()[:16]


def _export(network: nn.Module, channels: int, exact: str) -> bytes:
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        plain, quantized = Path(folder, "plain.onnx"), Path(folder, "int8.onnx")
        torch.onnx.export(
            network,
            (torch.zeros(1, 8, channels),),
            plain,
            input_names=["tokens"],
            dynamic_axes={"tokens": {1: "n"}},
            dynamo=False,
        )
        spared = [node.name for node in onnx.load(plain).graph.node if re.search(exact, node.name)]
        logging.disable(logging.WARNING)  # it advises a preparation that gains nothing here
        try:
            # Weights of seven bits cannot saturate the sums of a CPU that lacks VNNI.
            quantize_dynamic(
                plain, quantized, per_channel=True, reduce_range=True, nodes_to_exclude=spared
            )
        finally:
            logging.disable(logging.NOTSET)
        return quantized.read_bytes()
