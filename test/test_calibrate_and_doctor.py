"""The two commands that set a cell up."""

import re

import pytest

from chat_server import ChatServer, Raw, plan
from graph_tools import LMM3DP, run_to_end, running_only
from lmm3dp import graph
from lmm3dp.commands import doctor
from lmm3dp.launch_arguments import settings_of
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.files import user_home
from lmm3dp_core.ros import connect_action
from lmm3dp_core.ros.services import inject_fault
from lmm3dp_interfaces.action import MoveToKeyframe


def findings(*arguments):
    ended = run_to_end(*LMM3DP, "doctor", *arguments)
    assert "Traceback" not in ended.stderr, ended.stderr
    lines = re.findall(r"^(ok|FAIL) +([\w ]+): (.*)", ended.stdout, re.MULTILINE)
    assert ended.returncode == any(verdict == "FAIL" for verdict, _, _ in lines)
    return {name: f"{verdict} {text}" for verdict, name, text in lines}


def test_calibrate_recovers_the_poses_and_doctor_finds_what_is_still_wrong(node):
    ended = run_to_end(*LMM3DP, "calibrate", "seed:=3")
    assert ended.returncode == 0, ended.stderr
    errors = re.findall(r"([\d.]+) mm and ([\d.]+) degrees", ended.stdout)
    assert [float(mm) < 3 and float(degrees) < 0.3 for mm, degrees in errors] == [True, True]

    path = str(user_home() / "calibration" / "sim.yaml")
    names = {"simulator", "executor", "calibration"}
    with running_only(names, seed="3", board="true", calibration=path):
        connect_action(node, MoveToKeyframe, "/move_to_keyframe")
        found = findings(f"calibration:={path}")
        assert re.match("FAIL .* Nobody serves /run_task, /run_skill, /compute", found.pop("graph"))
        assert all(text.startswith("ok") for text in found.values()), found
        assert "640x480 rgb8 and 16UC1" in found["front camera"]
        assert {"ROS", "calibration", "arm", "clouds", "checkpoint", "model"} <= found.keys()

        inject_fault(node, "frozen_camera", "wrist")
        inject_fault(node, "stale_joint_states")
        found = findings("checkpoint:=nowhere")
        assert found["wrist camera"].startswith("FAIL CAMERA_FROZEN")
        assert found["arm"].startswith("FAIL ROBOT_STATE_STALE")
        assert found["checkpoint"].startswith("FAIL BAD_CHECKPOINT")


def test_a_real_arm_does_not_move_unasked():
    ended = run_to_end(*LMM3DP, "calibrate", "robot:=franka")
    assert ended.returncode == 1
    assert "CANCELLED: Nothing has moved." in ended.stderr


def test_the_printed_board_has_its_true_size(tmp_path):
    assert (
        run_to_end(*LMM3DP, "calibrate", "--print-board", str(tmp_path / "b.pdf")).returncode == 0
    )
    points = re.search(rb"MediaBox \[ ?0 0 ([\d.]+) ([\d.]+)", (tmp_path / "b.pdf").read_bytes())
    assert [float(each) * 25.4 / 72 for each in points.groups()] == pytest.approx(
        [375, 275], abs=0.1
    )


def test_the_model_is_probed_with_a_planning_request(monkeypatch):
    arguments = graph.resolve({"model": "eyes"})
    with ChatServer(lambda _: plan()) as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        assert "for 'eyes'" in doctor._check_model(arguments, settings_of(arguments))
        assert [(each.role, len(each.images)) for each in model.requests] == [("planner", 2)]
        model.answer = lambda _: Raw(401)
        with pytest.raises(Lmm3dpError, match="Check OPENAI_API_KEY"):
            doctor._check_model(arguments, settings_of(arguments))
