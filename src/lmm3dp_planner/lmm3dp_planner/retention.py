"""Keeps the run records under their cap."""

import logging
import shutil
from pathlib import Path

from lmm3dp_core.files import user_home
from lmm3dp_planner.journal import is_renamed, recorded_runs

_log = logging.getLogger(__name__)


class Retention:
    def __init__(self, max_megabytes: float) -> None:
        self._cap = max_megabytes * 1e6
        self._sizes: dict[Path, int] = {}  # so that a task does not wait for every record's files

    def prune(self) -> None:
        """Oldest first. The newest always stays, as does any folder that a person has named."""
        try:
            runs = [run for run in recorded_runs() if not is_renamed(run)]
            self._sizes = {run: self._sizes.get(run) or _size(run) for run in runs}
            excess = sum(self._sizes.values()) - self._cap
            for run in runs[:-1]:
                if excess <= 0:
                    break
                shutil.rmtree(run)
                (user_home() / "exchanges" / run.name).unlink(missing_ok=True)
                excess -= self._sizes[run]
        except OSError as error:
            _log.warning("Cannot remove old run records: %s", error)


def _size(run: Path) -> int:
    return sum(file.stat().st_size for file in run.iterdir())
