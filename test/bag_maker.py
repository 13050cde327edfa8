"""Writes a demonstration as the bag that its drivers would have given."""

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from lmm3dp_core.robot_model import RobotModel
from lmm3dp_executor.inverse_kinematics import InverseKinematics

STORE = get_typestore(Stores.ROS2_JAZZY)
START, STEP = 100.0, 4.0  # each step is a second at rest, two of moving, and one for the fingers


def make(kind, *values):
    return STORE.types[kind.replace("/", "/msg/")](*values)


def header(at, frame=""):
    return make(
        "std_msgs/Header", make("builtin_interfaces/Time", int(at), int(at % 1 * 1e9)), frame
    )


def write_bag(
    path, shown, cell, storage=StoragePlugin.SQLITE3, without="?", rename=None, still=False
):
    messages = [*_joints(shown, cell, still), *_cameras(shown, cell)]
    with Writer(path, version=9, storage_plugin=storage) as writer:
        connections = {}
        for at, topic, message in sorted(messages, key=lambda each: each[0]):
            topic, kind = (rename or {}).get(topic, topic), message.__msgtype__
            if without not in topic:
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=STORE)
                writer.write(connections[topic], int(at * 1e9), STORE.serialize_cdr(message, kind))
    return path


def _joints(shown, cell, still):
    states = [step.observation.robot for step in shown.steps]
    end = InverseKinematics(cell.robot).solve(shown.steps[-1].keyframe.pose, states[-1].joints)
    joints = np.array([*(state.joints for state in states), end])
    widths = [*(state.gripper_width for state in states), states[-1].gripper_width]
    steps = np.arange(len(joints))
    for time in np.arange(0, STEP * len(states), 0.03):
        step, into = divmod(0 if still else time, STEP)
        arm = [np.interp(step + np.clip((into - 1) / 2, 0, 1), steps, each) for each in joints.T]
        finger = np.interp(step + np.clip((into - 3.4) * 2, 0, 1), steps, widths) / 2
        names, none = list(cell.robot.joints + cell.robot.finger_joints), np.zeros(0)
        values = np.array([*arm, finger, finger])
        message = make("sensor_msgs/JointState", header(START + time), names, values, none, none)
        yield START + time, "/joint_states", message


def _cameras(shown, cell):
    for number, step in enumerate(shown.steps):
        at = START + STEP * number + 0.5
        hand = (
            RobotModel(cell.robot).tcp_pose(step.observation.robot.joints) @ cell.robot.hand_in_tcp
        )
        for name, frame in step.observation.frames.items():
            topic, head, size = cell.cameras[name].namespace, header(at, name), frame.depth.shape
            for stream, encoding, pixels in (
                ("color", "rgb8", frame.color),
                ("aligned_depth_to_color", "32FC1", frame.depth),
            ):
                data = np.frombuffer(pixels.tobytes(), np.uint8)
                image = make(
                    "sensor_msgs/Image", head, *size, encoding, 0, len(data) // size[0], data
                )
                yield at, f"{topic}/{stream}/image_raw", image
            lens = ("", np.zeros(0), frame.intrinsics.ravel(), np.zeros(9), np.zeros(12), 0, 0)
            region = make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
            yield (
                at,
                f"{topic}/color/camera_info",
                make("sensor_msgs/CameraInfo", head, *size, *lens, region),
            )
            pose = hand.inverse() @ frame.pose if name == "wrist" else frame.pose
            shift, turn = (
                make("geometry_msgs/Vector3", *pose.position),
                make("geometry_msgs/Quaternion", *pose.xyzw),
            )
            mounted = (
                header(at, cell.mount(name)),
                name,
                make("geometry_msgs/Transform", shift, turn),
            )
            yield (
                at,
                "/tf_static",
                make("tf2_msgs/TFMessage", [make("geometry_msgs/TransformStamped", *mounted)]),
            )
