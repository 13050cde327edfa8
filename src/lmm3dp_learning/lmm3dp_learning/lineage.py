"""What a checkpoint was trained on, so that `teach` can replay it."""

from lmm3dp_core.files import Versioned

LINEAGE_FILE = "trained_on.json"


class Lineage(Versioned):
    scripted: int = 0  # demonstrations a task, which their seeds make again
    kitchen: str | None = None  # of those; by default all
    folders: tuple[str, ...] = ()  # the others, each a demonstration
