"""What a benchmark ran on."""

import re
import resource
from pathlib import Path
from typing import Any

import torch

from lmm3dp_perception.encoders import default_device

_FLAGS_THAT_MATTER = (
    r"\b(?:avx2|avx512f|avx512_vnni|avx_vnni|avx512_bf16|amx_bf16|amx_int8|asimd)\b"
)


def describe_machine() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    return {
        "cpu": "".join(re.findall(r"model name\s*: (.*)", cpuinfo)[:1]),
        "cpu_flags": sorted(set(re.findall(_FLAGS_THAT_MATTER, cpuinfo))),
        "threads": torch.get_num_threads(),
        "device": default_device().type,
        "peak_memory_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }
