"""The arm's model as URDF and SRDF, so that MoveIt and RViz see the shape that the rest sees."""

from itertools import combinations
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from lmm3dp_core.robot_model import RobotModel, model_file, robot_spec
from lmm3dp_core.settings import RobotProfile

GROUP = "arm"
TCP = "hand_tcp"

_FINGER_SPEED, _EFFORT = 0.1, 87


def link_name(body: str, robot: RobotProfile) -> str:
    """The frame of a body of the model, as the robot's driver names it."""
    own = {"link0": robot.base_frame, "hand": robot.hand_frame}
    return own.get(body, robot.hand_frame.removesuffix("hand") + body)


def to_urdf(robot: RobotProfile) -> str:
    model, root = RobotModel(robot).model, Element("robot", name="franka")
    meshes = _mesh_files(robot)
    for body in map(model.body, range(1, model.nbody)):
        link = SubElement(root, "link", name=link_name(body.name, robot))
        for geom in np.flatnonzero(model.geom_bodyid == body.id):
            _add_shape(link, model, model.geom(geom), meshes)
        if body.parentid[0]:
            joint = _add_joint(root, robot, model.body(body.parentid[0]).name, body.name, body)
            if body.jntnum[0]:
                _make_movable(joint, robot, model.joint(body.jntadr[0]))
    SubElement(root, "link", name=link_name(TCP, robot))
    _add_joint(root, robot, "hand", TCP, model.site("tcp"))
    return tostring(root, "unicode")


def to_srdf(robot: RobotProfile) -> str:
    model, root = RobotModel(robot).model, Element("robot", name="franka")
    group = SubElement(root, "group", name=GROUP)
    SubElement(group, "chain", base_link=robot.base_frame, tip_link=link_name(TCP, robot))
    for pair in combinations(range(1, model.nbody), 2):
        if _always_touch(model, *pair):
            one, other = (link_name(model.body(body).name, robot) for body in pair)
            SubElement(root, "disable_collisions", link1=one, link2=other, reason="Adjacent")
    return tostring(root, "unicode")


def _always_touch(model: mujoco.MjModel, one: int, other: int) -> bool:
    """By MuJoCo's rule: bodies with one joint or none between them, and the excluded pairs."""
    first, second = model.body_weldid[[one, other]]
    parent = model.body_weldid[model.body_parentid[second]]
    return first in (second, parent) or (one << 16) + other in model.exclude_signature


def _mesh_files(robot: RobotProfile) -> list[Path]:
    """In the model's order."""
    spec = robot_spec(robot)
    return [(model_file(robot).parent / spec.meshdir / mesh.file).resolve() for mesh in spec.meshes]


def _add_shape(link: Element, model: mujoco.MjModel, geom: Any, meshes: list[Path]) -> None:
    solid, visible = geom.contype[0], geom.matid[0] >= 0
    for role in ["collision"] * bool(solid) + ["visual"] * bool(visible):
        shape = SubElement(link, role)
        geometry = SubElement(shape, "geometry")
        if geom.dataid[0] < 0:
            _add_origin(shape, geom)
            SubElement(geometry, "box", size=_text(2 * geom.size))
        else:
            SubElement(geometry, "mesh", filename=meshes[geom.dataid[0]].as_uri())
        if role == "visual":
            material = model.material(geom.matid[0])
            SubElement(
                SubElement(shape, "material", name=material.name),
                "color",
                rgba=_text(material.rgba),
            )


def _add_joint(root: Element, robot: RobotProfile, parent: str, child: str, placed: Any) -> Element:
    joint = SubElement(root, "joint", name=f"{link_name(child, robot)}_joint", type="fixed")
    SubElement(joint, "parent", link=link_name(parent, robot))
    SubElement(joint, "child", link=link_name(child, robot))
    _add_origin(joint, placed)
    return joint


def _make_movable(joint: Element, robot: RobotProfile, source: Any) -> None:
    index = source.id
    if index < len(robot.joints):
        kind, limits = (
            "revolute",
            (robot.lower[index], robot.upper[index], robot.max_velocity[index]),
        )
    else:
        kind, limits = "prismatic", (source.range[0], source.range[1], _FINGER_SPEED)
    joint.attrib.update(name=(robot.joints + robot.finger_joints)[index], type=kind)
    SubElement(joint, "axis", xyz=_text(source.axis))
    lower, upper, velocity = map(str, limits)
    SubElement(joint, "limit", lower=lower, upper=upper, velocity=velocity, effort=str(_EFFORT))


def _add_origin(element: Element, placed: Any) -> None:
    angles = Rotation.from_quat(placed.quat, scalar_first=True).as_euler("xyz")
    SubElement(element, "origin", xyz=_text(placed.pos), rpy=_text(angles))


def _text(values: Any) -> str:
    return " ".join(f"{value:.9g}" for value in values)
