"""Finds and opens the bags of ROS 2 and ROS 1, and hands out their messages."""

import re
import shlex
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import yaml
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

INDEX, SUFFIXES = "metadata.yaml", (".mcap", ".db3", ".bag")

_STORAGES = {".mcap": "mcap", ".db3": "sqlite3"}
_SECTION = "rosbag2_bagfile_information"
_MAX_INDEX_BYTES = 10_000_000


class Unusable(ValueError):
    """A bag that reads well, and holds no demonstration."""


class Bag:
    def __init__(self, reader: AnyReader) -> None:
        self._reader = reader
        self._connections = [each for each in reader.connections if each.msgcount]
        # The type of each topic, without its package.
        self.kinds = {_topic(each): each.msgtype.rpartition("/")[2] for each in self._connections}

    def read(self, topics: Iterable[str], at: int | None = None) -> Iterator[tuple[str, int, Any]]:
        """Each message with its topic, and the nanosecond of its recording, which `at` selects."""
        names = set(topics)
        connections = [each for each in self._connections if _topic(each) in names]
        span = (None, None) if at is None else (at, at + 1)
        for each, recorded, data in (
            self._reader.messages(connections, *span) if connections else ()
        ):
            yield _topic(each), recorded, self._reader.deserialize(data, each.msgtype)

    def require(self, topics: Iterable[str], kinds: tuple[str, ...], what: str) -> str:
        """The first of these topics that it has."""
        topics = list(topics)
        if not (topic := next((each for each in topics if each in self.kinds), None)):
            raise Unusable(
                f"it has no {what} on {topics[0]}. Its topics are {', '.join(sorted(self.kinds))}; "
                "name others with --topics"
            )
        if self.kinds[topic] not in kinds:
            raise Unusable(f"{topic} holds {self.kinds[topic]}, and must hold {' or '.join(kinds)}")
        return topic


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    with ExitStack() as stack:
        paths = _readable(path, stack) if path.is_dir() else [path]
        types = get_typestore(Stores.ROS2_JAZZY)
        yield Bag(stack.enter_context(AnyReader(paths, default_typestore=types)))


def bags_in(folder: Path) -> list[Path]:
    """The folder itself if it is one bag, and otherwise its files that are."""
    files = sorted(file for file in folder.iterdir() if file.suffix in SUFFIXES)
    # The parts of one bag are named after its folder, even if its index was never written.
    parts = any(
        file.suffix in _STORAGES and re.fullmatch(rf"{re.escape(folder.name)}(_\d+)?", file.stem)
        for file in files
    )
    return [folder] if parts or (folder / INDEX).exists() else files


def stamp_of(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec / 1e9)


def _topic(connection: Any) -> str:
    return "/" + str(connection.topic).lstrip("/")


def _readable(folder: Path, stack: ExitStack) -> list[Path]:
    """The files describe themselves, so little rests on the index, which reindexing spoils."""
    index = _index(folder / INDEX)
    files = sorted(file for file in folder.iterdir() if _STORAGES.keys() & set(file.suffixes))
    files = [file for file in files if file.suffix in (*_STORAGES, ".zstd")]
    listed = [folder / Path(str(name)).name for name in index.get("relative_file_paths") or ()]
    if listed and all(file.exists() for file in listed):
        files = listed
    elif len(files) < max(len(listed), 1):
        raise Unusable(f"of the files that its {INDEX} lists, some are missing. Copy it again")
    # Unlike an MCAP file, a database does not show whether its recorder lived to close it.
    if not index and any(file.suffix != ".mcap" for file in files):
        reindex = f"ros2 bag reindex {shlex.quote(str(folder))}"
        raise Unusable(f"it has no whole {INDEX}, so it was cut off; try `{reindex}`")
    if str(index.get("compression_mode") or "none").lower() == "none":
        return files
    # Only through an index does rosbags undo the recorder's own compression.
    mended = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    for file in files:
        (mended / file.name).symlink_to(file.resolve())
    storage = next(_STORAGES[suffix] for suffix in files[0].suffixes[::-1] if suffix in _STORAGES)
    index |= {"storage_identifier": storage, "relative_file_paths": [file.name for file in files]}
    (mended / INDEX).write_text(yaml.safe_dump({_SECTION: index}))
    return [mended]


def _index(path: Path) -> dict[str, Any]:
    """Empty if there is none to read."""
    try:
        with path.open("rb") as file:
            return dict(yaml.safe_load(file.read(_MAX_INDEX_BYTES))[_SECTION])
    except (FileNotFoundError, yaml.YAMLError, TypeError, KeyError, ValueError):
        return {}
