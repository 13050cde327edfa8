"""What `train` and `teach` both start from: a kitchen's recipe, and checked demonstrations."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lmm3dp.paths import DEFAULT_RECIPE, SETTINGS
from lmm3dp_core.files import read_yaml, user_home, validated
from lmm3dp_core.kitchen_folder import RECIPE_FILE
from lmm3dp_core.kitchen_settings import simulated_settings
from lmm3dp_core.settings import Settings
from lmm3dp_evaluation.environments import open_environment
from lmm3dp_learning.feature_cache import cache_features
from lmm3dp_learning.intake import check_demonstrations
from lmm3dp_learning.recipe import Recipe


@dataclass(frozen=True)
class Shown:
    """Demonstrations, and the settings of the cell that they were made in."""

    folders: list[Path]
    settings: Settings


def kitchen_recipe(folder: Path | None) -> dict[str, Any]:
    """The default recipe's keys, as the folder's recipe.yaml changes them."""
    recipe = read_yaml(DEFAULT_RECIPE)
    if folder and (own := folder / RECIPE_FILE).exists():
        recipe = _merged(recipe, read_yaml(own))
        validated(recipe, Recipe, own)
    return recipe


def scripted_in(environments: Iterable[str], count: int, config: Path | None = None) -> list[Shown]:
    """Records those that are not there yet."""
    from lmm3dp_evaluation.scripted import record_scripted

    root, shown = user_home() / "demonstrations" / "scripted", []
    for environment in list(map(open_environment, environments)):
        settings = simulated_settings(SETTINGS, None, environment.folder, config)
        shown.append(Shown(record_scripted(environment, settings, count, root), settings))
    return shown


def encode(groups: list[Shown], recipe: Recipe) -> list[Path]:
    """The features of each demonstration, in order. All are checked before any is encoded."""
    for group in groups:
        check_demonstrations(group.folders, group.settings)
    cache = user_home() / "cache"
    return [
        path
        for group in groups
        for path in cache_features(group.folders, recipe, group.settings, cache)
    ]


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """An empty mapping empties its key."""
    return base | {
        key: _merged(base[key], value)
        if value and isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in changes.items()
    }
