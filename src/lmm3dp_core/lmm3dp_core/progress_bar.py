"""Shows how far a long job has come: by a bar on a terminal, or by lines in a log."""

from collections.abc import Iterable, Iterator
from time import monotonic
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")

LINE_PERIOD = 60.0  # seconds


def tracked(items: Iterable[Item], title: str, total: int) -> Iterator[Item]:
    console, told = Console(stderr=True), monotonic()
    for done, item in enumerate(track(items, title, total=total, console=console), start=1):
        yield item
        if not console.is_interactive and monotonic() - told > LINE_PERIOD:
            console.out(f"{title}: {done} of {total}", highlight=False)
            told = monotonic()
