"""The simulator node: a world in wall time, behind the drivers' topics and actions."""

import time
from pathlib import Path
from threading import Lock

from rclpy.node import Node

from lmm3dp_core.errors import ErrorCode, Lmm3dpError, unknown_name
from lmm3dp_core.ros import read_parameter, read_settings, run_node, serve, wait_until
from lmm3dp_interfaces.srv import ReadTrueScene
from lmm3dp_sim.cameras import Cameras
from lmm3dp_sim.catalogue import FIRST_KITCHEN
from lmm3dp_sim.franka import CONTROL_PERIOD
from lmm3dp_sim.judge import SETTLING_TIME, true_scene
from lmm3dp_sim.ros.arm import ArmController
from lmm3dp_sim.ros.cameras import CameraDriver, publish_calibration
from lmm3dp_sim.ros.gripper import GripperDriver
from lmm3dp_sim.ros.state import StateBroadcaster
from lmm3dp_sim.scenario import default_scenario, load_scenarios
from lmm3dp_sim.world import World

MAX_LAG = 0.2  # seconds; what a busy machine loses beyond this is not made up


def main() -> int:
    return run_node("simulator", _simulate)


def _simulate(node: Node) -> None:
    settings = read_settings(node)
    for name in settings.cameras.keys() - set(Cameras.names):
        problem = unknown_name("simulated camera", name, Cameras.names)
        raise Lmm3dpError(ErrorCode.BAD_CONFIGURATION, problem)
    seed, path = int(read_parameter(node, "seed") or 0), read_parameter(node, "scenario")
    kitchen = read_parameter(node, "kitchen") or FIRST_KITCHEN
    scenarios = load_scenarios(Path(path)) if path else [default_scenario(seed, kitchen)]
    world, lock = World(settings, scenarios[seed % len(scenarios)], seed), Lock()
    world.observe()  # a renderer that cannot start says so now

    state = StateBroadcaster(node, world, settings.robot)
    publish_calibration(node, world.cameras, settings)
    cameras = [CameraDriver(node, world.cameras, *camera) for camera in settings.cameras.items()]
    ArmController(node, world.arm, lock, settings.robot)
    GripperDriver(node, world.gripper, lock, settings.robot.gripper_namespace)
    serve(node, ReadTrueScene, "~/true_scene", lambda _, reply: _describe(world, lock, reply))

    due = time.monotonic()
    try:
        while True:
            with lock:
                world.step()
            state.publish()
            for camera in cameras:
                camera.publish_if_due()
            now = time.monotonic()
            due = max(due + CONTROL_PERIOD, now - MAX_LAG)
            # Never in a burst: the executor must get the time to answer a rising force.
            time.sleep(max(due - now, CONTROL_PERIOD / 2))
    finally:
        world.close()


def _describe(world: World, lock: Lock, reply: ReadTrueScene.Response) -> None:
    settled = world.time + SETTLING_TIME
    wait_until(lambda: world.time >= settled, 10 * SETTLING_TIME)
    with lock:
        scene = true_scene(world.true_state)
    reply.objects, reply.places = list(scene.objects), list(scene.objects.values())
    reply.fixtures, reply.states = list(scene.fixtures), list(scene.fixtures.values())
    reply.reflex = world.arm.reflex
