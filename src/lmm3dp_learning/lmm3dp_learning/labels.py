"""What the policy should answer at each step. It all follows from the recorded keyframes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import Settings
from lmm3dp_learning.demonstration import Demonstration


class Labels(NamedTuple):
    hand_position: Tensor  # (3,) when the observation was made
    hand_rotation: Tensor  # (3, 3)
    gripper_width: Tensor
    hand_open: Tensor
    holding: Tensor
    step: Tensor
    in_contact: Tensor  # whether the hand got here by a contact move
    position: Tensor  # (3,) of the keyframe
    rotation: Tensor  # (3, 3)
    flags: Tensor  # (3,) gripper open, avoid collisions, last keyframe
    anchor: Tensor  # (3,) where the keyframe acts: for an approach, the contact that follows it
    twist: Tensor  # how far the hand turns about its approach axis from this keyframe to the last


def label_steps(demonstration: Demonstration, settings: Settings) -> Iterator[Labels]:
    workspace, robot = settings.workspace, RobotModel(settings.robot)
    keyframes = [step.keyframe for step in demonstration.steps]
    for number, step in enumerate(demonstration.steps):
        keyframe, state = step.keyframe, replace(step.observation.robot, grip=settings.robot.grip)
        if not workspace.contains(keyframe.pose.position):
            raise Lmm3dpError(
                ErrorCode.OUTSIDE_WORKSPACE,
                f"keyframe {number} is outside the workspace; widen that, or record it again.",
            )
        hand = robot.tcp_pose(state.joints)
        contact = next(
            (later for later in keyframes[number:] if not later.avoid_collisions), keyframe
        )
        values = (
            hand.position,
            hand.rotation.as_matrix(),
            state.gripper_width,
            state.gripper_open,
            state.holding,
            number,
            number > 0 and not keyframes[number - 1].avoid_collisions,
            keyframe.pose.position,
            keyframe.pose.rotation.as_matrix(),
            (keyframe.gripper_open, keyframe.avoid_collisions, keyframe is keyframes[-1]),
            contact.pose.position,
            keyframe.pose.twist_to(keyframes[-1].pose),
        )
        yield Labels(*(torch.tensor(value, dtype=torch.float32) for value in values))
