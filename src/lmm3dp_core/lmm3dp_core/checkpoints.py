"""Which checkpoint is current, which were before it, and what each was trained on."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from lmm3dp_core.files import StrictModel, Versioned, user_home

LINEAGE_FILE = "trained_on.json"

Network = TypeVar("Network")


class Lineage(Versioned):
    scripted: int = 0  # demonstrations a task, which their seeds make again
    kitchen: str | None = None  # of those; by default all
    folders: tuple[str, ...] = ()  # the others, each a demonstration


class Entry(StrictModel):
    folder: str
    skill: str = ""  # that joined the library with it

    @property
    def path(self) -> Path:
        return user_home() / self.folder


class _History(Versioned):
    entries: tuple[Entry, ...]


def load_history() -> tuple[Entry, ...]:
    """Oldest first. With none, the shipped checkpoint is current."""
    return _History.load(_file()).entries if _file().exists() else ()


def save_history(*entries: Entry) -> None:
    _History(entries=entries).save(_file())


def current_checkpoint(shipped: Path) -> Path:
    history = load_history()
    return history[-1].path if history else shipped


def skills_lacked_by(checkpoint: Path) -> set[str]:
    """Those taught to other checkpoints, whose demonstrations this one says it has not seen."""
    taught = {entry.skill for entry in load_history() if entry.skill}
    if not (taught and (checkpoint / LINEAGE_FILE).exists()):
        return set()
    folders = Lineage.load(checkpoint / LINEAGE_FILE).folders
    return taught - {name for folder in folders for name in Path(folder).parts}


class Reloading(Generic[Network]):
    """A network, loaded anew when asked to and another checkpoint has been chosen."""

    def __init__(self, choose: Callable[[], Path], load: Callable[[Path], Network]) -> None:
        self._choose, self._load, self._folder = choose, load, choose()
        self.network = load(self._folder)

    def refresh(self) -> None:
        if (folder := self._choose()) != self._folder:
            self.network, self._folder = self._load(folder), folder


def _file() -> Path:
    return user_home() / "checkpoints" / "history.json"
