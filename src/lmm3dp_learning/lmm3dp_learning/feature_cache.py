"""Runs the frozen part of perception once for each demonstration, and keeps the result on disk."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import safetensors.torch
import torch

from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.files import write_atomically
from lmm3dp_core.parallel import parallel_map
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import Box
from lmm3dp_learning.demonstration import load_demonstration
from lmm3dp_learning.labels import label_steps
from lmm3dp_learning.recipe import Recipe
from lmm3dp_perception.cloud import build_cloud
from lmm3dp_perception.dino import Dino
from lmm3dp_perception.inputs import Geometry, build_geometry, encode_images

# Raise this when the cached tensors would come out differently.
_VERSION = 1

_dino = cache(Dino)


@dataclass(frozen=True)
class _Job:
    folder: Path
    recipe: Recipe
    workspace: Box
    path: Path


def cache_features(folders: list[Path], recipe: Recipe, workspace: Box, root: Path) -> list[Path]:
    """One file a demonstration, named by all that it was made from."""
    field = recipe.field.model_dump_json(include={"image_encoder", "grids", "points"})
    jobs = []
    for folder in folders:
        files = [
            (path.name, path.stat().st_size, path.stat().st_mtime_ns)
            for path in sorted(folder.iterdir())
        ]
        key = hashlib.sha256(repr((_VERSION, field, recipe.samplings, workspace, files)).encode())
        jobs.append(_Job(folder, recipe, workspace, root / f"{key.hexdigest()[:24]}.safetensors"))
    parallel_map(_compute, [job for job in jobs if not job.path.exists()], "Encoding")
    return [job.path for job in jobs]


def _compute(job: _Job) -> None:
    demonstration, config, robot = load_demonstration(job.folder), job.recipe.field, RobotModel()
    rng, steps = np.random.default_rng(0), []
    try:
        for step, labels in zip(
            demonstration.steps, label_steps(demonstration, job.workspace, robot), strict=True
        ):
            cloud = build_cloud(step.observation, job.workspace, robot)
            patches = encode_images(step.observation, config, _dino(config.image_encoder))
            samplings = [
                build_geometry(step.observation, cloud, config, rng)
                for _ in range(job.recipe.samplings)
            ]
            geometry = Geometry(*map(torch.stack, zip(*samplings, strict=True)))
            steps.append({"patches": patches, **geometry._asdict(), **labels._asdict()})
    except Lmm3dpError as error:
        raise Lmm3dpError(error.code, f"{job.folder}: {error.message}") from error
    tensors = {key: torch.stack([step[key] for step in steps]) for key in steps[0]}
    write_atomically(
        job.path, safetensors.torch.save(tensors, {"instruction": demonstration.instruction})
    )
