"""Opens a data set, and hands out an episode's numbers and images. It raises ValueError."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pyarrow.parquet as pq
from PIL import Image
from pydantic import AfterValidator, BaseModel, Field

from lmm3dp_core.errors import unknown_name
from lmm3dp_core.files import cause_of
from lmm3dp_core.geometry import Array
from lmm3dp_core.video import read_video
from lmm3dp_learning.bag_joints import MAX_SECONDS
from lmm3dp_learning.lerobot import names

_PATH = re.compile(r"([\w./-]|\{(video_key|chunk_index|file_index)(:0\dd)?\})+")
_TOP_CODE = 4095  # of depth in a video
_DEPTH_CODING = {"depth_min": 0.01, "depth_max": 10.0, "shift": 3.5, "use_log": True}


def _is_a_pattern(path: str) -> str:
    if not _PATH.fullmatch(path):
        raise ValueError("it is no pattern of paths")
    return path


class Feature(BaseModel):
    dtype: str
    shape: tuple[int, ...]
    info: dict[str, Any] | None = None


class _Version(BaseModel):
    codebase_version: Annotated[str, Field(pattern=r"^v?\d{1,4}\.\d{1,4}$")]


class _Features(BaseModel):
    features: dict[str, Feature]


class _Layout(BaseModel):
    fps: Annotated[float, Field(ge=1, le=1000)]
    total_episodes: Annotated[int, Field(ge=1)]
    data_path: Annotated[str, AfterValidator(_is_a_pattern)] = names.DATA_PATH
    video_path: Annotated[str, AfterValidator(_is_a_pattern)] | None = names.VIDEO_PATH


class DataSet:
    """An older one tells its features, so that what it lacks is known before it is converted."""

    def __init__(self, root: Path) -> None:
        self.root, self._info = root, (root / names.INFO_FILE).read_text("utf-8-sig")
        try:
            self._version = _Version.model_validate_json(self._info).codebase_version
        except ValueError as error:
            problem = f"{names.INFO_FILE} is damaged ({cause_of(error)}). Copy it again"
            raise ValueError(problem) from error
        self._release = tuple(map(int, self._version.lstrip("v").split(".")))
        if self._release > names.VERSION:
            raise ValueError(f"its format {self._version} needs a newer lmm3dp")
        self.features = _Features.model_validate_json(self._info).features

    def episodes(self) -> list["Episode"]:
        if self._release < names.VERSION:
            raise ValueError(
                f"its format {self._version} is an old one. Convert it with LeRobot's "
                "`python -m lerobot.scripts.convert_dataset_v21_to_v30`"
            )
        layout, rows = _Layout.model_validate_json(self._info), []
        for file in sorted(self.root.glob("meta/episodes/*/*.parquet")):
            rows += _table(self.root, file).to_pylist()
        if len(rows) != layout.total_episodes:
            raise ValueError(
                f"meta/episodes lists {len(rows)} of its {layout.total_episodes} episodes, so it "
                "is cut off or was never finalized. Copy it again"
            )
        return [Episode(self, layout, row) for row in rows]


class Episode:
    def __init__(self, data: DataSet, layout: _Layout, row: dict[str, Any]) -> None:
        self.features, self.rate = data.features, layout.fps
        self._root, self._layout, self._row = data.root, layout, row
        self.number, self.length = int(row["episode_index"]), int(row["length"])
        self.task = str(next(iter(row.get("tasks") or ()), ""))

    def numbers(self, key: str, *widths: int) -> Array:
        """(length, n), where n is one of the `widths` if any are given."""
        values = np.array(self._column(key).to_pylist(), float).reshape(self.length, -1)
        if not (np.abs(values) < 1e6).all():
            raise ValueError(f"{key} is not all measurements")
        if values.shape[1] not in (widths or range(1, 1000)):
            raise ValueError(f"{key} has {values.shape[1]} numbers a frame, which does not fit")
        return values

    def colors(self, key: str) -> Iterator[Array]:
        if self.features[key].dtype == "video":
            yield from self._video(key, grey=False)
        else:
            yield from (np.array(_image(cell).convert("RGB")) for cell in self._column(key))

    def depths(self, key: str, rows: list[int]) -> list[Array]:
        """Of these frames, in metres; 0 where there is none."""
        info = self.features[key].info or {}
        if self.features[key].dtype == "video":
            codes = {n: each for n, each in enumerate(self._video(key, grey=True)) if n in rows}
            return [_decoded(codes[row], info) for row in rows]
        cells = self._column(key)
        images = [np.array(_image(cells[row])) for row in rows]
        unit = info.get("depth_unit") or ("m" if images[0].dtype.kind == "f" else "mm")
        if unit not in ("m", "mm"):
            raise ValueError(f"{key} has an {unknown_name('unit', unit, ('m', 'mm'))}")
        metres = (each / (1000 if unit == "mm" else 1) for each in images)
        return [np.where((each > 0) & (each < 65), each, 0).astype(np.float32) for each in metres]

    def _column(self, key: str) -> Any:
        if not 0 < self.length <= MAX_SECONDS * self.rate:
            raise ValueError(f"it must last from one frame to {MAX_SECONDS} s")
        file = self._file(self._layout.data_path, "data")
        column = _table(self._root, file, [key], [("episode_index", "=", self.number)])[key]
        if len(column) != self.length:
            raise ValueError(f"{file.name} has {len(column)} of its {self.length} frames")
        return column

    def _video(self, key: str, *, grey: bool) -> Iterator[Array]:
        file = self._file(self._layout.video_path or names.VIDEO_PATH, f"videos/{key}", key)
        start = float(self._row[f"videos/{key}/from_timestamp"]) - 0.5 / self.rate
        try:
            yield from read_video(file, self.length, max(start, 0), grey=grey)
        except ValueError as error:
            raise ValueError(f"{file.relative_to(self._root)}: {error}") from error

    def _file(self, pattern: str, part: str, key: str = "") -> Path:
        place = {name: self._row[f"{part}/{name}"] for name in ("chunk_index", "file_index")}
        path = Path(pattern.format(video_key=key, **place))
        if path.is_absolute() or ".." in path.parts or not (self._root / path).is_file():
            raise ValueError(f"{path} is not in it. Copy it again")
        return self._root / path


def _table(
    root: Path, file: Path, columns: list[str] | None = None, filters: list[Any] | None = None
) -> Any:
    try:
        return pq.read_table(file, columns=columns, filters=filters, use_threads=False)
    except (OSError, ValueError) as error:
        cause = cause_of(error).splitlines()[0].rpartition("': ")[2]
        raise ValueError(f"{file.relative_to(root)} is cut off or damaged ({cause})") from error


def _image(cell: Any) -> Image.Image:
    return Image.open(io.BytesIO(cell["bytes"].as_py()), formats=("PNG", "TIFF", "JPEG"))


def _decoded(codes: Array, info: dict[str, Any]) -> Array:
    """What was missing, or out of range, has been clipped to either end."""
    low, high, shift, is_log = (
        usual if (given := info.get(f"video.{name}")) is None else float(given)
        for name, usual in _DEPTH_CODING.items()
    )
    if not (0 <= low < high < 1000 and (0 < low + shift < 1000 or not is_log)):
        raise ValueError("the range of its depth makes no sense")
    share = codes / _TOP_CODE
    if is_log:
        metres = (low + shift) * ((high + shift) / (low + shift)) ** share - shift
    else:
        metres = low + (high - low) * share
    return np.where((codes > 0) & (codes < _TOP_CODE), metres, 0).astype(np.float32)
