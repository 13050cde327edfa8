"""Finds a kitchen: one folder, which the simulator, the planners and training all read."""

import os
from pathlib import Path

from lmm3dp_core.errors import ErrorCode, Lmm3dpError, unknown_name
from lmm3dp_core.files import expanded, is_file, user_home

SHIPPED_KITCHENS = Path(__file__).resolve().parent / "kitchens"
FIRST_KITCHEN = "first"
# What the shipped checkpoint was trained in, and what stands for a kitchen where none is named.
DEFAULT_KITCHENS = (FIRST_KITCHEN, "second")

THINGS_FILE = "things.yaml"  # the planners' words
SCENE_FILE = "scene.yaml"  # the simulator's layout; a real bench needs none
MODEL_FILE = "scene.xml"  # the simulator's geometry
SETTINGS_FILE = "settings.yaml"  # what differs from the shipped settings
RECIPE_FILE = "recipe.yaml"  # what differs from the default recipe
CHECKPOINT_FOLDER = "checkpoint"
SCENARIOS_FOLDER = "scenarios"


def named_kitchens() -> dict[str, Path]:
    """Those under `$LMM3DP_HOME/kitchens`, and the shipped ones, whose names they cannot take."""
    return {
        folder.name.lower(): folder.resolve()
        for root in (user_home() / "kitchens", SHIPPED_KITCHENS)
        for folder in sorted(root.glob("[!.]*"))
        if is_kitchen(folder)
    }


def is_kitchen(folder: Path) -> bool:
    return is_file(folder / THINGS_FILE) or is_file(folder / SCENE_FILE)


def kitchen_folder(kitchen: str, relative_to: Path = Path()) -> Path:
    """The absolute path of a kitchen, given by its name or by its folder."""
    named = named_kitchens()
    if kitchen.strip().lower() in named:
        return named[kitchen.strip().lower()]
    folder = relative_to / expanded(kitchen)
    if is_kitchen(folder):
        return folder.resolve()
    if os.path.isdir(folder):  # noqa: PTH112 (Path raises for a name that is too long)
        problem = f"{folder} is no kitchen: it holds neither {THINGS_FILE} nor {SCENE_FILE}"
    else:
        problem = f"{unknown_name('kitchen', kitchen, named)}; or give a folder's path"
    raise Lmm3dpError(ErrorCode.BAD_CONFIGURATION, problem)


def kitchen_reference(kitchen: str, relative_to: Path = Path()) -> str:
    """One spelling for a kitchen, good from any folder: its name if it has one, else its path."""
    folder = kitchen_folder(kitchen, relative_to)
    names = (name for name, named in named_kitchens().items() if named == folder)
    return next(names, str(folder))
