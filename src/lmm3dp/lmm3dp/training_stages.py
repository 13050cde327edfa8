"""Lets `train` resume between the parts of a checkpoint."""

import hashlib
from pathlib import Path

from lmm3dp_core.files import write_atomically


class Stages:
    """Those that a training with these inputs has finished, kept until all of it has."""

    def __init__(self, checkpoint: Path, inputs: object) -> None:
        self._file = checkpoint / "training" / "finished.txt"
        self._key = hashlib.sha256(repr(inputs).encode()).hexdigest()
        key, *finished = self._file.read_text().split() if self._file.exists() else [""]
        self._finished = finished if key == self._key else []

    def has_finished(self, stage: str) -> bool:
        return stage in self._finished

    def finish(self, stage: str) -> None:
        self._finished.append(stage)
        write_atomically(self._file, "\n".join([self._key, *self._finished]).encode())

    def forget(self) -> None:
        self._file.unlink(missing_ok=True)
