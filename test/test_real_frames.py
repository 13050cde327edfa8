"""Real RGB-D frames, published as a camera driver would, through the feature node."""

import json
from contextlib import contextmanager

import numpy as np
import open3d as o3d
import pytest
import yaml
from PIL import Image as Picture
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Header

from graph_tools import running_only
from lmm3dp_cameras.ros import COLOR, DEPTH, INFO
from lmm3dp_core.geometry import Pose
from lmm3dp_core.ros import spinning_node
from lmm3dp_core.ros.messages import to_bytes, to_transform_stamped
from lmm3dp_perception.ros import RosPerception
from outside_data import SAMPLES
from tf2_msgs.msg import TFMessage

pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason=f"no real frames in {SAMPLES}")

# Far from the arm, which is cut out of every cloud.
TABLE_CENTRE = np.array([5.0, 0, 0])


class View:
    def __init__(self, color, depth, intrinsics, pose=None):
        self.color = np.array(Picture.open(SAMPLES / color).convert("RGB"))
        self.depth = np.array(Picture.open(SAMPLES / depth)).astype("<u2")
        self.intrinsics, self.pose = intrinsics, pose

    def points(self):
        """A reference, in the optical frame."""
        rows, columns = np.nonzero((self.depth > 0) & (self.depth < 65535))
        rays = np.c_[columns, rows, np.ones(len(rows))] @ np.linalg.inv(self.intrinsics).T
        return (rays * self.depth[rows, columns, None] / 1000)[::7]

    def table(self):
        """The largest plane, as a frame with z towards the camera, in the optical frame."""
        points = self.points()
        o3d.utility.random.seed(0)
        cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points))
        plane, inliers = cloud.segment_plane(0.01, 3, 1000)
        up, _ = Rotation.align_vectors([plane[:3] * np.sign(plane[3])], [[0, 0, 1]])
        return Pose(points[inliers].mean(axis=0), up)


@contextmanager
def publishing(settings, front, wrist):
    """The front camera as rgb8 and 16UC1, the wrist camera as bgr8 and 32FC1."""
    robot = settings.robot
    metres = np.where(wrist.depth == 65535, np.nan, wrist.depth / 1000).astype("<f4")
    streams = {
        "front": (front, (front.color, "rgb8"), (front.depth, "16UC1")),
        "wrist": (wrist, (wrist.color[..., ::-1], "bgr8"), (metres, "32FC1")),
    }
    with spinning_node("real_drivers") as node:
        messages, transforms = {}, []
        for name, (view, *images) in streams.items():
            namespace, size = settings.cameras[name].namespace, {"height": 480, "width": 640}
            header = {"header": Header(frame_id=name)}
            messages[f"{namespace}/{INFO}"] = CameraInfo(k=view.intrinsics.ravel(), **size)
            for topic, (pixels, encoding) in zip((COLOR, DEPTH), images, strict=True):
                layout = {"encoding": encoding, "step": pixels.nbytes // 480, **size}
                messages[f"{namespace}/{topic}"] = Image(data=to_bytes(pixels), **header, **layout)
            now = node.get_clock().now().to_msg()
            transforms.append(to_transform_stamped(view.pose, robot.base_frame, name, now))
        messages["/joint_states"] = JointState(
            name=(robot.joints + robot.finger_joints)[::-1],
            position=[0.04, 0.04, *robot.home[::-1]],
        )
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        static = node.create_publisher(TFMessage, "/tf_static", latched)
        static.publish(TFMessage(transforms=transforms))
        publishers = {name: node.create_publisher(type(m), name, 2) for name, m in messages.items()}

        def publish():
            now = node.get_clock().now().to_msg()
            for topic, message in messages.items():
                message.header.stamp = now
                publishers[topic].publish(message)

        node.create_timer(0.2, publish)
        yield


@pytest.fixture(scope="module")
def field_of(node, settings, tmp_path_factory):
    config = tmp_path_factory.mktemp("config") / "settings.yaml"
    low, high = (TABLE_CENTRE + corner for corner in ([-0.5, -0.5, -0.1], [0.5, 0.5, 0.4]))
    workspace = {"low": low.tolist(), "high": high.tolist()}
    config.write_text(yaml.safe_dump(settings.model_dump(mode="json") | {"workspace": workspace}))

    def compute(front, wrist):
        # A node of its own, which serves only once it has discovered these drivers.
        with publishing(settings, front, wrist), running_only({"features"}, config=str(config)):
            return RosPerception(node, settings.robot).observe(with_features=True)

    return compute


def test_a_realsense_frame_gives_a_flat_table_from_which_the_objects_stand_out(field_of, settings):
    lens = json.loads((SAMPLES / "realsense/camera_params.json").read_text())
    intrinsics = [[lens["fx"], 0, lens["x_offset"]], [0, lens["fy"], lens["y_offset"]], [0, 0, 1]]
    view = View("realsense/000000-color.png", "realsense/000000-depth.png", np.array(intrinsics))
    view.pose = view.table().inverse().translated(TABLE_CENTRE)
    field = field_of(view, view)

    assert field.robot.joints == pytest.approx(settings.robot.home)
    heights = field.cloud[:, 2]
    on_table = np.abs(heights) < 0.015
    assert on_table.mean() > 0.4
    assert heights[on_table].std() < 0.005

    table, objects = np.abs(field.points[:, 2]) < 0.008, field.points[:, 2] > 0.03
    distances = np.linalg.norm(field.features - field.features[table].mean(axis=0), axis=1)
    assert np.median(distances[objects]) > np.percentile(distances[table], 75)


def test_two_views_of_a_kitchen_line_up(field_of):
    intrinsics = np.loadtxt(SAMPLES / "kitchen/camera-intrinsics.txt")
    front, wrist = (
        View(
            f"kitchen/frame-{index}.color.jpg",
            f"kitchen/frame-{index}.depth.png",
            intrinsics,
            Pose.from_matrix(np.loadtxt(SAMPLES / f"kitchen/frame-{index}.pose.txt")),
        )
        for index in ("000000", "000050")
    )
    world = (front.pose @ front.table()).inverse().translated(TABLE_CENTRE)
    front.pose, wrist.pose = world @ front.pose, world @ wrist.pose
    field = field_of(front, wrist)

    assert np.isfinite(field.features).all()
    for view in (front, wrist):
        gaps, _ = KDTree(view.pose.apply(view.points())).query(field.cloud)
        assert np.median(gaps) < 0.015
    heights = field.cloud[:, 2]
    assert heights[np.abs(heights) < 0.04].std() < 0.015
