"""The teaching page in a real browser, over the real graph, with the shipped limits."""

import subprocess

import numpy as np
import pytest
from playwright.sync_api import expect

from browser import browser_page, free_port, needs_browser
from graph_tools import LMM3DP, PATIENCE, Background, assert_comes_to_rest, running_only
from lmm3dp.ros import read_true_scene
from lmm3dp.teaching.collection import Collection
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.ros import read_robot_state, wait_until
from lmm3dp_core.ros.clock import robot_clock
from lmm3dp_core.scene import GRIPPER
from lmm3dp_learning.demonstration import load_outline
from lmm3dp_learning.review import pattern
from teacher import Teacher, duck_yellow

pytestmark = needs_browser


@pytest.fixture(scope="module")
def session(isolation, tmp_path_factory):
    """One `record`, with nobody at its terminal."""
    folder, port = tmp_path_factory.mktemp("record"), free_port()
    (folder / "scene.yaml").write_text("objects: {duck: counter}")
    nodes = {"simulator", "executor", "safety"}
    command = [*LMM3DP, "record", "lift", "--say", "lift the duck", "--attach", f"--port={port}"]
    with (
        running_only(nodes, seed="1", scenario=str(folder / "scene.yaml")),
        Background(command, folder / "log", subprocess.DEVNULL) as record,
    ):
        record.wait_for(lambda: "Open http" in record.output)
        with browser_page(f"http://127.0.0.1:{port}", 1280, 800) as page:
            yield Teacher(page), record


@pytest.fixture
def teacher(session):
    """Each test begins before a take, and throws its own away."""
    teacher, record = session
    yield teacher
    print(record.output)
    if teacher.awaits("recording", "saved", "lost", "home", "ready") == "recording":
        teacher.page.keyboard.press("Escape")
    if teacher.awaits("saved", "lost", "home", "ready") in ("saved", "lost"):
        teacher.button("Redo").click()


@pytest.fixture
def hand(node, settings):
    robot = RobotModel(settings.robot)
    return lambda: robot.tcp_pose(read_robot_state(node, settings.robot).joints).position


def test_the_page_opens_on_the_scene_the_sentence_and_how_to_begin(teacher):
    for text in ("Take 1 of 10", "lift the duck", "A click or tap on a picture will", "Forward"):
        teacher.sees(text)
    assert teacher.page.title() == "lmm3dp"
    for camera in ("front", "wrist"):
        assert teacher.picture(camera).evaluate("image => image.naturalWidth") > 300
    cloud = teacher.page.locator("canvas.view")
    teacher.page.wait_for_selector("canvas[data-points]:not([data-points='0'])")
    assert teacher.find(cloud, duck_yellow)
    teacher.button("Send the arm home").click()
    expect(teacher.button("Start")).to_be_enabled(timeout=1000 * PATIENCE)


def test_keys_and_a_drag_move_the_hand_a_pause_is_kept_and_air_gets_a_warning(teacher, node, hand):
    teacher.start()
    page, start = teacher.page, hand()

    def jog_down_to(height):
        """Gives the height at which the hand then rests for a while."""
        assert wait_until(lambda: page.keyboard.press("f") or hand()[2] < height, PATIENCE)
        heights = [np.inf, hand()[2]]
        while heights[-2] - heights[-1] > 0.001:
            robot_clock(node).sleep(0.6)
            heights.append(hand()[2])
        return heights[-1]

    assert wait_until(lambda: page.keyboard.press("a") or hand()[1] > start[1] + 0.03, PATIENCE)
    page.locator("#cloud").get_by_role("button", name="Enlarge").click()
    handle = teacher.button("Drag along z")
    handle.hover()
    box = handle.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 + 25, steps=3)
    page.mouse.up()
    assert wait_until(lambda: hand()[2] < start[2] - 0.03, PATIENCE)
    pause = jog_down_to(0.17)
    jog_down_to(pause - 0.07)
    page.keyboard.press("g")
    teacher.sees("The fingers are shut, and nothing is held.")
    assert teacher.end() == "saved"
    teacher.sees("with a warning")
    teacher.sees("the fingers close on air")
    approach, _ = load_outline(*Collection("lift").folders()).keyframes
    assert approach.pose.position[2] == pytest.approx(pause, abs=0.01)


def test_a_double_click_on_end_ends_one_take_and_stop_loses_one(teacher, node, hand):
    teacher.start()
    teacher.button("End the take").dblclick()
    teacher.sees("The take is lost.")
    teacher.sees("the hand does not move")
    teacher.button("Redo").dblclick()
    teacher.start()
    start, cloud = hand(), teacher.page.locator("canvas.view")
    teacher.page.get_by_label("Go near").check()
    cloud.click(position=teacher.find(cloud, duck_yellow))
    assert wait_until(lambda: np.linalg.norm(hand() - start) > 0.02, PATIENCE)
    assert teacher.awaits("recording", "lost", "saved") == "recording"
    teacher.page.keyboard.press("Escape")
    teacher.sees("The take is lost.")
    teacher.sees("CANCELLED")
    assert_comes_to_rest(node)


def test_a_pick_takes_three_clicks(teacher, node):
    teacher.page.locator("figure", has_text="Front").locator("button").dispatch_event("click")
    teacher.start()
    picture = teacher.picture()
    teacher.point("Grasp", picture, teacher.find(picture, duck_yellow))
    assert teacher.end() == "saved"
    assert read_true_scene(node).objects["duck"] == GRIPPER
    outline = load_outline(*Collection("lift").folders())
    assert pattern(outline) == "planned open, straight shut, straight shut"
    approach, grip, _ = outline.keyframes
    assert approach.pose.distance_to(grip.pose) == pytest.approx(0.11, abs=0.015)
    teacher.sees("1: straight, then shut")
    expect(teacher.page.locator(".take img")).to_have_count(3)
    expect(teacher.page.locator(".take .warning")).to_have_count(0)
    expect(teacher.button("Drop")).to_be_visible()
