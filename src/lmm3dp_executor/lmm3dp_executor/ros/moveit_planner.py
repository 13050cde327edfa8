"""MoveIt as the motion planner, through moveit_py: OMPL for free moves, Pilz LIN for straight ones.

It only plans. The trajectory runs through `RosArm`, under the same guards as any other.
"""

import signal
import time
from copy import copy
from functools import cache
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from moveit.planning import MoveItPy, PlanRequestParameters
from moveit_msgs.msg import (
    AttachedCollisionObject,
    CollisionObject,
    Constraints,
    JointConstraint,
    MoveItErrorCodes,
)
from shape_msgs.msg import SolidPrimitive

from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.motion import Trajectory
from lmm3dp_core.observation import RobotState
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.ros.messages import seconds, to_pose
from lmm3dp_core.settings import Settings
from lmm3dp_core.signals import STOP_SIGNALS
from lmm3dp_core.urdf import GROUP, TCP, link_name
from lmm3dp_executor.boxes import bounding_boxes, clear_of
from lmm3dp_executor.inverse_kinematics import InverseKinematics
from lmm3dp_executor.motion_planner import DETOUR, no_plan, unreachable
from lmm3dp_executor.moveit_parameters import FREE, STRAIGHT, moveit_parameters
from lmm3dp_executor.obstacles import Obstacles
from lmm3dp_executor.timing import time_path

_THERE = 1e-3  # metres or radians; MoveIt makes no trajectory of a move of no length
_HELD_PADDING = 0.001
# Pilz does not slow down for the joints' limits: it fails, and is asked again.
_SLOWDOWNS = (1.0, 0.5, 0.2)
_GRIPPING = ("link7", "hand", "leftfinger", "rightfinger")


class MoveItPlanner:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._robot = settings, RobotModel(settings.robot)
        self._ik, self._tcp = InverseKinematics(settings.robot), link_name(TCP, settings.robot)
        moveit = _start_moveit(settings.model_dump_json())
        self._arm = moveit.get_planning_component(GROUP)
        self._arm.set_workspace(*settings.workspace.low, *settings.workspace.high)
        self._free, self._straight = (PlanRequestParameters(moveit, ns) for ns in (FREE, STRAIGHT))
        # A copy, which nothing that others publish on /planning_scene can change.
        with moveit.get_planning_scene_monitor().read_only() as scene:
            self._cell = copy(scene)
        self._add(self._cell, "fixed", np.array([(b.low, b.high) for b in settings.fixed_geometry]))

    def plan_free(self, start: RobotState, goal: Pose | Array, obstacles: Obstacles) -> Trajectory:
        joints = self._ik.reach(goal, start.joints) if isinstance(goal, Pose) else goal
        if np.abs(joints - start.joints).max() < _THERE:
            return self._standstill(start)
        scene = self._scene_around(start, obstacles)
        end = self._state(scene, RobotState(joints, start.gripper_width))
        if scene.is_state_colliding(robot_state=end, joint_model_group_name=GROUP):
            raise no_plan("The arm would touch something at the goal")
        self._arm.set_start_state(robot_state=self._state(scene, start))
        self._arm.set_goal_state(robot_state=end)
        self._arm.set_path_constraints(self._near(np.array([start.joints, joints])))
        deadline = time.monotonic() + self._settings.motion.planning_time
        # Neither one short search nor a path that fails its validation proves that there is none.
        while time.monotonic() < deadline:
            if plan := self._arm.plan(single_plan_parameters=self._free, planning_scene=scene):
                return self._to_trajectory(plan)
        raise no_plan("No path leads around the obstacles")

    def plan_straight(self, start: RobotState, goal: Pose) -> Trajectory:
        origin = self._robot.tcp_pose(start.joints)
        if max(origin.distance_to(goal), origin.angle_to(goal)) < _THERE:
            return self._standstill(start)
        scene, target = copy(self._cell), PoseStamped(pose=to_pose(goal))
        target.header.frame_id = self._settings.robot.base_frame
        self._arm.set_start_state(robot_state=self._state(scene, start))
        self._arm.set_goal_state(pose_stamped_msg=target, pose_link=self._tcp)
        self._arm.set_path_constraints(Constraints())
        for share in _SLOWDOWNS:
            self._straight.max_velocity_scaling_factor = share
            self._straight.max_acceleration_scaling_factor = share
            if plan := self._arm.plan(single_plan_parameters=self._straight, planning_scene=scene):
                return self._to_trajectory(plan)
            if plan.error_code.val in (
                MoveItErrorCodes.INVALID_MOTION_PLAN,
                MoveItErrorCodes.START_STATE_IN_COLLISION,
            ):
                raise no_plan("The straight move would hit fixed geometry or the arm itself")
        raise unreachable(goal.position)

    def _scene_around(self, start: RobotState, obstacles: Obstacles) -> Any:
        scene, robot = copy(self._cell), self._settings.robot
        held = self._robot.tcp_pose(start.joints).apply(obstacles.held)
        # The corners of a box so padded are the clearance away from its points.
        boxes = bounding_boxes(obstacles.fixed, self._settings.motion.clearance / np.sqrt(3))
        # MoveIt plans from no state that touches anything, and the arm has often just done so.
        self._add(scene, "cloud", clear_of(boxes, np.r_[self._robot.surface_points(start), held]))
        if len(held):
            load = _to_object("held", bounding_boxes(obstacles.held, _HELD_PADDING), self._tcp)
            touch_links = [link_name(body, robot) for body in _GRIPPING]
            scene.process_attached_collision_object(
                AttachedCollisionObject(link_name=self._tcp, object=load, touch_links=touch_links)
            )
        return scene

    def _add(self, scene: Any, name: str, boxes: Array) -> None:
        robot = self._settings.robot
        if len(boxes):
            scene.apply_collision_object(_to_object(name, boxes, robot.base_frame))
            for body in ("link0", "link1"):  # they stand on the table, and cannot leave it
                scene.allowed_collision_matrix.set_entry(name, link_name(body, robot), True)

    def _state(self, scene: Any, state: RobotState) -> Any:
        """Of the scene's own state, so that it keeps what is attached."""
        robot, posed = self._settings.robot, copy(scene.current_state)
        positions = [*state.joints.tolist(), *[state.gripper_width / 2] * 2]
        posed.joint_positions = dict(
            zip(robot.joints + robot.finger_joints, positions, strict=True)
        )
        posed.update(force=True)
        return posed

    def _near(self, ends: Array) -> Constraints:
        reaches = np.ptp(ends, axis=0) / 2 + DETOUR
        return Constraints(
            joint_constraints=[
                JointConstraint(
                    joint_name=joint,
                    position=middle,
                    tolerance_above=reach,
                    tolerance_below=reach,
                    weight=1.0,
                )
                for joint, middle, reach in zip(
                    self._settings.robot.joints,
                    ends.mean(axis=0).tolist(),
                    reaches.tolist(),
                    strict=True,
                )
            ]
        )

    def _standstill(self, start: RobotState) -> Trajectory:
        return time_path(np.array([start.joints, start.joints]), self._settings)

    def _to_trajectory(self, plan: Any) -> Trajectory:
        message = plan.trajectory.get_robot_trajectory_msg().joint_trajectory
        order = [message.joint_names.index(joint) for joint in self._settings.robot.joints]
        times = np.array([seconds(point.time_from_start) for point in message.points])
        positions = np.array([point.positions for point in message.points])[:, order]
        velocities = np.array([point.velocities for point in message.points])[:, order]
        velocities[[0, -1]] = 0
        return Trajectory(times, positions, velocities)


@cache  # kept to the end, as its destructor can crash (moveit2 #3721)
def _start_moveit(settings_json: str) -> Any:
    handlers = {number: signal.getsignal(number) for number in STOP_SIGNALS}
    parameters = moveit_parameters(Settings.model_validate_json(settings_json))
    moveit = MoveItPy("moveit", config_dict=parameters, provide_planning_service=False)
    # rclcpp has taken the signals, and would end its node before the arm was stopped.
    for number, handler in handlers.items():
        signal.signal(number, handler)
    return moveit


def _to_object(name: str, boxes: Array, frame: str) -> CollisionObject:
    message = CollisionObject(id=name, operation=CollisionObject.ADD)
    message.header.frame_id = frame
    message.primitives = [
        SolidPrimitive(type=SolidPrimitive.BOX, dimensions=size)
        for size in np.ptp(boxes, axis=1).tolist()
    ]
    message.primitive_poses = [to_pose(Pose.from_xyzw(centre)) for centre in boxes.mean(axis=1)]
    return message
