"""The settings in a kitchen: the shipped ones, the robot's profile, the kitchen's, the user's."""

from pathlib import Path

from lmm3dp_core.files import read_yaml
from lmm3dp_core.kitchen_folder import SCENE_FILE, SETTINGS_FILE
from lmm3dp_core.settings import Settings, load_settings


def layered_settings(
    defaults: Path | None, profile: Path | None, folder: Path | None, config: Path | None
) -> Settings:
    """`folder` is a kitchen's, or that of any other `Environment`."""
    own = folder / SETTINGS_FILE if folder and (folder / SETTINGS_FILE).exists() else None
    return load_settings(*(layer for layer in (defaults, profile, own, config) if layer))


def simulated_settings(
    defaults: Path, profile: Path | None, folder: Path | None, config: Path | None
) -> Settings:
    """The cameras are those of the kitchen's scene, unless `config` chooses among them."""
    settings = layered_settings(defaults, profile, folder, config)
    if not (folder and (folder / SCENE_FILE).exists()):
        return settings
    cameras = read_yaml(folder / SCENE_FILE).get("cameras")
    chosen = config and "cameras" in read_yaml(config)
    if chosen or not isinstance(cameras, dict):
        return settings
    # Spelt as the simulator spells every name.
    return settings.with_cameras("_".join(name.replace("-", " ").split()) for name in cameras)
