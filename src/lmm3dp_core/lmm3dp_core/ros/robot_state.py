"""The arm's and the gripper's state, as the driver reports it."""

import math

import numpy as np
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.observation import RobotState
from lmm3dp_core.ros.threads import subscribed, wait_until
from lmm3dp_core.settings import RobotProfile

JOINT_STATES = "/joint_states"
TIMEOUT = 3.0


def read_robot_state(node: Node, robot: RobotProfile) -> RobotState:
    """From messages that arrive after this call, which may split and order the joints at will."""
    positions = dict.fromkeys(robot.joints + robot.finger_joints, math.nan)

    def note(message: JointState) -> None:
        for name, position in zip(message.name, message.position, strict=False):
            if name in positions:
                positions[name] = position

    def missing() -> list[str]:
        return [name for name, position in positions.items() if not math.isfinite(position)]

    with subscribed(node, JointState, JOINT_STATES, note, qos_profile_sensor_data):
        wait_until(lambda: not missing(), TIMEOUT)
    if missing():
        raise Lmm3dpError(
            ErrorCode.ROBOT_STATE_STALE,
            f"{JOINT_STATES} gave no position for {', '.join(missing())} in {TIMEOUT:.0f} s. "
            "Check the robot's driver, and the joint names in the settings.",
        )
    values = np.array(list(positions.values()))
    return RobotState(values[:-2], float(values[-2:].sum()))
