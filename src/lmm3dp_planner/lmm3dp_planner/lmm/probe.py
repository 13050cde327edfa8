"""Tries a server with a whole planning request, so that it fails where a task would."""

import time
from collections.abc import Collection

import numpy as np

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Pose
from lmm3dp_core.observation import CameraFrame, Observation, RobotState
from lmm3dp_planner.library import SkillLibrary
from lmm3dp_planner.lmm.model import Model
from lmm3dp_planner.lmm.planner import LmmPlanner
from lmm3dp_planner.lmm.server import ChatServer
from lmm3dp_planner.task import Task

_HEIGHT, _WIDTH = 480, 640
_SOUND_ANSWERS = (ErrorCode.OBJECT_MISSING, ErrorCode.NOT_UNDERSTOOD, ErrorCode.SKILL_MISSING)


def probe(model: str, library: SkillLibrary, cameras: Collection[str]) -> str:
    """The images are blank, so that it needs no camera. Any reply that fits the schema will do."""
    server = ChatServer(model.strip())
    grey = np.full((_HEIGHT, _WIDTH, 3), 128, np.uint8)
    frame = CameraFrame(grey, np.zeros((_HEIGHT, _WIDTH)), np.eye(3), Pose.from_xyzw([0, 0, 0]))
    observation = Observation(dict.fromkeys(cameras, frame), RobotState(np.zeros(7), 0.08))
    began = time.monotonic()
    try:
        LmmPlanner(Model(server)).plan(Task("Put everything away.", library), observation, ())
    except Lmm3dpError as error:
        if error.code not in _SOUND_ANSWERS:
            raise
    seconds = time.monotonic() - began
    return (
        f"{server.where} answered a planning request for {server.model!r} in {seconds:.1f} s"
        + "; it takes one image, so the views are joined" * server.dialect.one_image
        + "; it takes no schema, so only the prompt asks for JSON" * (not server.dialect.schema)
    )
