"""Where the shipped files are, in a checkout and in every kind of install."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# In a checkout, `config` is a link to the top-level folder; an install holds a copy.
CONFIG = (_PACKAGE / "config").resolve()
SETTINGS = CONFIG / "lmm3dp.yaml"
DEFAULT_RECIPE = CONFIG / "train" / "default.yaml"
PROFILES = CONFIG / "robots"
CONTROLLERS = CONFIG / "fr3_controllers.yaml"
DDS_PROFILES = CONFIG / "dds"
RVIZ_LAYOUT = CONFIG / "kitchen.rviz"
SCENARIOS = CONFIG / "scenarios"
SHIPPED_CHECKPOINT = _PACKAGE / "checkpoint"
