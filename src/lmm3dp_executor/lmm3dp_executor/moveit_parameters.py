"""MoveIt's configuration, made from the settings. Checked against MoveIt 2.12.4."""

from typing import Any

from lmm3dp_core.settings import Settings
from lmm3dp_core.urdf import GROUP, to_srdf, to_urdf
from lmm3dp_executor.motion_planner import METRES_PER_RADIAN

FREE, STRAIGHT = "free", "straight"

_SLICE = 0.3  # seconds of one search: it holds the GIL, and so deafens the node
_RAMP = 0.5  # seconds from rest to the speed of a straight move
_VALIDATE = "default_planning_response_adapters/ValidateSolution"
_TIME = "default_planning_response_adapters/AddTimeOptimalParameterization"
_CHECK_START = "default_planning_request_adapters/CheckStartStateCollision"


def moveit_parameters(settings: Settings) -> dict[str, Any]:
    robot, motion = settings.robot, settings.motion
    joint_limits = {
        joint: {
            "has_velocity_limits": True,
            "max_velocity": motion.speed_scale * velocity,
            "has_acceleration_limits": True,
            "max_acceleration": motion.speed_scale * acceleration,
        }
        for joint, velocity, acceleration in zip(
            robot.joints, robot.max_velocity, robot.max_acceleration, strict=True
        )
    }
    return {
        "robot_description": to_urdf(robot),
        "robot_description_semantic": to_srdf(robot),
        "robot_description_kinematics": {
            GROUP: {
                "kinematics_solver": "kdl_kinematics_plugin/KDLKinematicsPlugin",
                "kinematics_solver_timeout": 0.05,
            }
        },
        "robot_description_planning": {
            "joint_limits": joint_limits,
            "cartesian_limits": {
                "max_trans_vel": motion.contact_speed,
                "max_trans_acc": motion.contact_speed / _RAMP,
                "max_trans_dec": -motion.contact_speed / _RAMP,
                "max_rot_vel": motion.contact_speed / METRES_PER_RADIAN,
            },
        },
        # Each request brings its own start state.
        "planning_scene_monitor_options": {"wait_for_initial_state_timeout": 0.0},
        "planning_pipelines": {"pipeline_names": ["ompl", "pilz_industrial_motion_planner"]},
        "ompl": {
            "planning_plugins": ["ompl_interface/OMPLPlanner"],
            "request_adapters": [_CHECK_START],
            "response_adapters": [_TIME, _VALIDATE],
            # Timing rounds the corners, by default far enough to hit what the path went around.
            "totg": {"path_tolerance": 0.005, "resample_dt": 0.05},
            "planner_configs": {"RRTConnect": {"type": "geometric::RRTConnect"}},
            GROUP: {"planner_configs": ["RRTConnect"], "longest_valid_segment_fraction": 0.001},
        },
        "pilz_industrial_motion_planner": {
            "planning_plugins": ["pilz_industrial_motion_planner/CommandPlanner"],
            "request_adapters": [_CHECK_START],
            "response_adapters": [_VALIDATE],  # Pilz itself checks self-collision only
        },
        FREE: _request("ompl", "RRTConnect", _SLICE),
        STRAIGHT: _request("pilz_industrial_motion_planner", "LIN", motion.planning_time),
    }


def _request(pipeline: str, planner: str, time: float) -> dict[str, Any]:
    return {
        "plan_request_params": {
            "planning_pipeline": pipeline,
            "planner_id": planner,
            "planning_time": time,
            "planning_attempts": 1,
            "max_velocity_scaling_factor": 1.0,
            "max_acceleration_scaling_factor": 1.0,
        }
    }
