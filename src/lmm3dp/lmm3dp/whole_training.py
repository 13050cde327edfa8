"""The specialists that `train --whole` adds to a checkpoint."""

import shutil
from pathlib import Path

from lmm3dp.paths import SETTINGS, SHIPPED_CHECKPOINT, SPECIALIST_RECIPE
from lmm3dp.teaching.fine_tuning import teaching_recipe
from lmm3dp.teaching.specialising import SPECIALIST_FILES, specialise
from lmm3dp.training_inputs import Shown
from lmm3dp_core.files import user_home, write_atomically
from lmm3dp_core.kitchen_folder import FIRST_KITCHEN
from lmm3dp_core.kitchen_settings import simulated_settings
from lmm3dp_core.specialists import (
    SKILL_FILE,
    SPECIALISTS_FOLDER,
    SPECIALTY_FILE,
    Specialty,
    specialists_of,
)

_TAKES, _SPECIALIST_STEPS = 10, 600


def add_shipped_specialists(checkpoint: Path, config: Path | None) -> None:
    """Teaches each anew, from scripted takes. Only its skill file and sentences are taken over."""
    from lmm3dp_evaluation.scripted import record_task
    from lmm3dp_evaluation.simulator import SimulatedKitchen

    kitchen = SimulatedKitchen(FIRST_KITCHEN)
    settings = simulated_settings(SETTINGS, None, kitchen.folder, config)
    recipe = teaching_recipe(checkpoint, SPECIALIST_RECIPE, _SPECIALIST_STEPS)
    for shipped in specialists_of(SHIPPED_CHECKPOINT):
        name = shipped.name
        root = user_home() / "demonstrations" / "scripted" / SPECIALISTS_FOLDER / name
        takes = [
            take
            for sentence in Specialty.of(shipped).sentences
            for take in record_task(kitchen, settings, sentence, _TAKES, root)
        ]
        shown = Shown(takes, settings)
        copy = specialise(name, shown, checkpoint, recipe, shipped / SKILL_FILE, keep_reader=False)
        taught, own = (each / SPECIALISTS_FOLDER / name for each in (copy, checkpoint))
        # Whoever gets the checkpoint does not have those takes.
        Specialty.of(taught).model_copy(update={"folders": ()}).save(taught / SPECIALTY_FILE)
        for file in SPECIALIST_FILES:
            write_atomically(own / file, (taught / file).read_bytes())
        shutil.rmtree(copy)
