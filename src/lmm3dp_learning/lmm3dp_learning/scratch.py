"""Folders for unfinished work. One whose process was killed goes when the next is made."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_PREFIX = ".unfinished-"
# Those of earlier releases, which hold a folder and no lock.
_OLD = (".partial-", ".take-")


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """It is locked for as long as it is in use, and the kernel unlocks it if its process dies."""
    parent.mkdir(parents=True, exist_ok=True)
    sweep(parent)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=parent, prefix=_PREFIX)))
        with suppress(OSError):  # where there are no locks, nothing is swept either
            stack.enter_context(_locked(folder))
        yield folder


def sweep(parent: Path) -> None:
    """An empty one stays, as its maker may be about to lock it."""
    for folder in parent.glob(".*"):
        with suppress(OSError):  # it is in use, or has just gone
            is_new = folder.name.startswith(_PREFIX) and any(folder.iterdir())
            is_old = folder.name.startswith(_OLD) and any(map(Path.is_dir, folder.iterdir()))
            if is_new or is_old:
                with _locked(folder):
                    shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
