"""Keeps the layouts of training and evaluation apart, whatever seeds they are given."""

import zlib
from typing import Literal

Purpose = Literal["demonstration", "evaluation", "scene reader"]


def seed_for(purpose: Purpose, *parts: int | str) -> tuple[int, ...]:
    return tuple(zlib.crc32(str(part).encode()) for part in (purpose, *parts))
