import os
import socket
from pathlib import Path

import pytest
import yaml

from lmm3dp import graph
from lmm3dp.launch_arguments import resolve_private, settings_of
from lmm3dp.paths import CONTROLLERS, SETTINGS
from lmm3dp.private_domain import FIRST_PORT, PORTS_PER_DOMAIN, private_domain
from lmm3dp_core.errors import Lmm3dpError


@pytest.mark.parametrize(
    ("assignment", "problem"),
    [
        ("sead:=1", "unknown launch argument 'sead'; choose from: .*checkpoint"),
        ("seed=1", "name:=value"),
        ("seed:=-1", "whole number"),
        ("seed:=1.5", "whole number"),
        ("robot:=ur5", "unknown robot 'ur5'"),
        ("kitchen:=third", "unknown kitchen 'third'.*first"),
        ("kitchen:=second scenario:=mine.yaml", "not both"),
        ("planner:=gpt", "lmm, offline"),
        ("config:=nowhere.yaml", "nowhere.yaml"),
        ("profile:=ur5", "fr3, mock, panda"),
        ("nodes:=arm,gpu", "unknown group of nodes 'gpu'"),
        ("robot_ip:=192.0.2.1", "is for robot:=franka"),
        ("robot:=franka board:=true", "is for robot:=sim"),
        ("scenario:=nowhere.yaml", "nowhere.yaml"),
        ("robot:=franka robot_ip:=http://arm", "neither"),
        ("robot:=franka front_serial:=1.2e5", "front_serial must be"),
        ("robot:=franka front_serial:=123 wrist_serial:=_123", "the same camera"),
    ],
)
def test_a_bad_argument_is_named(assignment, problem):
    with pytest.raises(Lmm3dpError, match=problem):
        graph.resolve(graph.parse(assignment.split()))


def test_the_nodes_get_absolute_paths_and_a_drawn_seed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.yaml").write_text("objects: {duck: counter}")
    simulator, *others = graph.nodes(graph.resolve({"scenario": "mine.yaml", "model": "4"}))
    assert simulator.parameters["scenario"] == str(Path.cwd() / "mine.yaml")
    assert simulator.parameters["seed"].isdecimal()
    assert others[-1].parameters["model"] == "4"
    assert not any({"scenario", "seed"} & node.parameters.keys() for node in others)


def test_discovery_widens_only_on_request(monkeypatch):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    monkeypatch.delenv("LMM3DP_DISCOVERY_RANGE", raising=False)
    assert graph.environment()["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    monkeypatch.setenv("LMM3DP_DISCOVERY_RANGE", "SUBNET")
    assert graph.environment()["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "SUBNET"
    with private_domain():
        assert graph.environment()["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    assert os.environ["LMM3DP_DISCOVERY_RANGE"] == "SUBNET"


def test_a_private_domain_is_neither_claimed_nor_in_use():
    with socket.socket(type=socket.SOCK_DGRAM) as participant:
        with private_domain():
            first = os.environ.pop("ROS_DOMAIN_ID")
            with private_domain():
                assert os.environ["ROS_DOMAIN_ID"] != first
            participant.bind(("127.0.0.1", FIRST_PORT + PORTS_PER_DOMAIN * int(first) + 10))
        with private_domain():
            assert os.environ["ROS_DOMAIN_ID"] != first


FRANKA = {"robot": "franka", "robot_ip": "arm", "front_serial": "0123", "wrist_serial": "_456"}


def started(**given):
    arguments = graph.resolve({"rviz": "false"} | given)
    drivers = [driver.launch_file.removesuffix(".launch.py") for driver in graph.drivers(arguments)]
    return " ".join(drivers + [node.executable for node in graph.nodes(arguments)])


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, "simulator executor safety features policy planner"),
        ({"robot": "Mock"}, "mock_panda executor safety"),
        (FRANKA, "fr3 realsense realsense executor safety calibration features policy planner"),
        (FRANKA | {"nodes": "arm"}, "fr3 executor safety"),
        ({"robot": "franka", "profile": "Panda", "nodes": "arm"}, "executor safety"),
        ({"robot": "franka", "nodes": "policy, planner"}, "features policy planner"),
        ({"nodes": "planner", "rviz": "true"}, "rviz2 planner"),
    ],
)
def test_the_arguments_choose_what_runs(given, expected):
    assert started(**given) == expected


@pytest.mark.parametrize("name", ["robot_ip", "front_serial", "wrist_serial"])
def test_a_real_cell_needs_its_devices_named(name):
    with pytest.raises(Lmm3dpError, match=f"needs {name}:="):
        started(**FRANKA | {name: ""})


def test_every_camera_of_a_real_cell_gets_a_driver_or_is_named(tmp_path):
    def serials(side):
        (tmp_path / "cell.yaml").write_text(
            "cameras:\n"
            "  wrist: {namespace: /w, rate: 30, serial: 1}\n"
            "  front: {namespace: /f, rate: 30, serial: 002}\n"
            f"  side: {{namespace: /s, rate: 15, {side}}}\n"
        )
        given = FRANKA | {"front_serial": "", "config": str(tmp_path / "cell.yaml")}
        cameras = [driver.arguments for driver in graph.drivers(graph.resolve(given))[1:]]
        return {each["camera"]: each["serial"] for each in cameras}

    assert serials("serial: _789") == {"front": "002", "side": "789", "wrist": "456"}
    for side, problem in [
        ("", "needs a `serial` for the side camera"),
        ("serial: 002", "front and side have the same serial"),
        ("serial: 1.2e5", "side.serial: must be as"),
    ]:
        with pytest.raises(Lmm3dpError, match=problem):
            serials(side)


def test_a_real_arm_gets_moveit_its_serials_whole_and_a_lower_speed():
    real, simulated = graph.resolve(FRANKA), graph.resolve({})
    assert (real["motion_planner"], graph.resolve({"robot": "mock"})["motion_planner"]) == (
        "moveit",
        "moveit",
    )
    assert [driver.arguments["serial"] for driver in graph.drivers(real)[1:]] == ["0123", "456"]
    assert settings_of(real).motion.speed_scale < settings_of(simulated).motion.speed_scale / 2


def test_the_fr3s_controller_is_the_profiles():
    robot = settings_of(graph.resolve(FRANKA)).robot
    controller = yaml.safe_load(CONTROLLERS.read_text())[f"/**/{robot.controller}"]
    assert tuple(controller["ros__parameters"]["joints"]) == robot.joints
    assert tuple(controller["ros__parameters"]["gains"]) == robot.joints


def test_a_settings_file_changes_only_what_it_names(tmp_path):
    (tmp_path / "mine.yaml").write_text("motion: {grasp_force: 15}")
    shipped = settings_of(graph.resolve(FRANKA))
    mine = settings_of(graph.resolve(FRANKA | {"config": str(tmp_path / "mine.yaml")}))
    assert mine.motion == shipped.motion.model_copy(update={"grasp_force": 15})
    assert mine.robot == shipped.robot


def test_a_whole_settings_file_cannot_undo_a_real_robots_profile():
    assert settings_of(graph.resolve({"config": str(SETTINGS)})) == settings_of(graph.resolve({}))
    with pytest.raises(Lmm3dpError, match="would undo the robot's profile"):
        graph.resolve(FRANKA | {"config": str(SETTINGS)})


def test_a_bad_calibration_stops_the_start(tmp_path):
    (tmp_path / "cell.yaml").write_text(
        "cameras: {front: {position: [0, 0, 1], xyzw: [0, 0, 0, 2]}}"
    )
    with pytest.raises(Lmm3dpError, match="BAD_CALIBRATION"):
        graph.check_startable(graph.resolve({"calibration": str(tmp_path / "cell.yaml")}))


@pytest.mark.parametrize("assignment", ["robot:=franka", "peers:=gpu", "discovery:=subnet"])
def test_a_demo_stays_simulated_and_local(assignment):
    with pytest.raises(Lmm3dpError, match="in simulation, on this machine"):
        resolve_private(graph.parse([assignment]))


def test_every_node_gets_the_peers():
    for node in graph.nodes(graph.resolve({"peers": "gpu, 192.0.2.7"})):
        assert node.environment["ROS_STATIC_PEERS"] == "gpu;192.0.2.7"
