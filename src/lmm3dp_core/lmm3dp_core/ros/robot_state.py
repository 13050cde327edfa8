"""The arm's and the gripper's state, as the driver reports it."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

from lmm3dp_core.advice import command
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.observation import RobotState
from lmm3dp_core.ros.clock import robot_clock
from lmm3dp_core.ros.messages import seconds
from lmm3dp_core.ros.threads import subscribed
from lmm3dp_core.settings import RobotProfile

TIMEOUT = 3.0
MAX_AGE = 1.0


def read_robot_state(node: Node, robot: RobotProfile) -> RobotState:
    """From messages that arrive after this call, which may split and order the joints at will."""
    positions: dict[str, float] = {}
    joints, clock = robot.joints + robot.finger_joints, robot_clock(node)
    with fresh_joints(node, robot, positions.update):
        clock.wait_until(lambda: all(name in positions for name in joints), TIMEOUT)
    if missing := [name for name in joints if name not in positions]:
        advice = clock.advice(
            "Check the robot's driver, its machine's clock, and the joint names in the settings. "
            f"After a reflex, run {command('recover')}."
        )
        raise Lmm3dpError(
            ErrorCode.ROBOT_STATE_STALE,
            f"{' and '.join(robot.joint_state_topics)} gave no fresh position for "
            f"{', '.join(missing)} in {TIMEOUT:.0f} s. {advice}",
        )
    values = np.array([positions[name] for name in joints])
    return robot.state(values[:-2], float(values[-2:].sum()))


@contextmanager
def fresh_joints(
    node: Node, robot: RobotProfile, note: Callable[[dict[str, float]], None]
) -> Iterator[None]:
    """Within the block, `note` gets the finite positions of each message that is not old."""

    def on_message(message: JointState) -> None:
        stamp = seconds(message.header.stamp)
        if not stamp or seconds(node.get_clock().now().to_msg()) - stamp < MAX_AGE:
            positions = zip(message.name, message.position, strict=False)
            note({name: position for name, position in positions if math.isfinite(position)})

    with ExitStack() as stack:
        for topic in robot.joint_state_topics:
            stack.enter_context(
                subscribed(node, JointState, topic, on_message, qos_profile_sensor_data)
            )
        yield
