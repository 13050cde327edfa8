"""The files that a simulated kitchen is built from, so that an edit of any is noticed."""

import re
from collections.abc import Iterator
from pathlib import Path

from lmm3dp_core.kitchen_folder import CHECKPOINT_FOLDER, SCENARIOS_FOLDER, SCENE_FILE
from lmm3dp_sim.catalogue import load_kitchen
from lmm3dp_sim.object_files import MESH_SUFFIXES, MJCF_SUFFIXES

_SUFFIXES = (*MJCF_SUFFIXES, *MESH_SUFFIXES, ".mtl", ".png", ".jpg", ".jpeg")
_MJCF_FILE = re.compile(r"""\bfile\w*\s*=\s*["']([^"']+)""")
_MJCF_FOLDER = re.compile(r"""\b(?:asset|mesh|texture)dir\s*=\s*["']([^"']+)""")
_WAVEFRONT_FILE = re.compile(r"^\s*(?:mtllib|map_Kd)\s+(.*\S)", re.MULTILINE)


def scene_files(folder: Path) -> list[Path]:
    """The models and textures in its folder, and those elsewhere that it leads to."""
    models = [kind.model for kind in load_kitchen(str(folder)).objects.values()]
    waiting = [folder / SCENE_FILE, *models] + [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in _SUFFIXES
        and path.relative_to(folder).parts[0] not in (CHECKPOINT_FOLDER, SCENARIOS_FOLDER)
    ]
    found: dict[Path, None] = {}
    while waiting:
        if (path := waiting.pop(0).resolve()) not in found and path.is_file():
            found[path] = None
            waiting += _named_by(path)
    return list(found)


def _named_by(path: Path) -> Iterator[Path]:
    """Wherever each might be."""
    if path.suffix.lower() in MJCF_SUFFIXES:
        text = path.read_text("utf-8", "replace")
        for folder in ("", *_MJCF_FOLDER.findall(text)):
            yield from (path.parent / folder / name for name in _MJCF_FILE.findall(text))
    elif path.suffix.lower() in (".obj", ".mtl"):
        names = _WAVEFRONT_FILE.findall(path.read_text("utf-8", "replace"))
        yield from (path.parent / name for name in names)
