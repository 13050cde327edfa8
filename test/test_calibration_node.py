"""The calibration node, with easy_handeye2's files."""

import yaml

from graph_tools import PATIENCE, running_only
from lmm3dp_cameras.ros.sensors import TF_STATIC_QOS
from lmm3dp_core.ros import subscribed, wait_until
from lmm3dp_core.ros.messages import LATCHED, from_transform, to_transform_stamped
from table_take import COLOR_IN_LINK, LINKS
from tf2_msgs.msg import TFMessage


def test_a_calibration_of_the_optical_frames_moves_the_drivers_links(node, settings, tmp_path):
    now, own, heard = node.get_clock().now().to_msg(), [], {}
    for name, kind in (("front", "eye_on_base"), ("wrist", "eye_in_hand")):
        optical, pose = f"{name}_color_optical_frame", LINKS[name] @ COLOR_IN_LINK
        parameters = {"calibration_type": kind, "tracking_base_frame": optical}
        for key in ("robot_base_frame", "robot_effector_frame"):
            parameters[key] = settings.mount(name)
        parts = {"translation": pose.position.tolist(), "rotation": pose.xyzw.tolist()}
        numbers = {part: dict(zip("xyzw", each, strict=False)) for part, each in parts.items()}
        text = yaml.safe_dump({"parameters": parameters, "transform": numbers})
        (tmp_path / f"{name}.calib").write_text(text)
        own.append(to_transform_stamped(COLOR_IN_LINK, f"{name}_link", optical, now))
    node.create_publisher(TFMessage, "/tf_static", LATCHED).publish(TFMessage(transforms=own))

    def note(message):
        heard.update({each.child_frame_id: each for each in message.transforms})

    with (
        subscribed(node, TFMessage, "/tf_static", note, TF_STATIC_QOS),
        running_only({"calibration"}, calibration=str(tmp_path)),
    ):
        assert wait_until(lambda: "wrist_link" in heard, PATIENCE)
    for name, pose in LINKS.items():
        link = heard[f"{name}_link"]
        assert link.header.frame_id == settings.mount(name)
        assert from_transform(link.transform).distance_to(pose) < 1e-6
