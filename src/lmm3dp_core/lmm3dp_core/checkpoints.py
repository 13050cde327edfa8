"""Which checkpoint is current, and which were before it."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from lmm3dp_core.files import StrictModel, Versioned, user_home

Network = TypeVar("Network")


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
