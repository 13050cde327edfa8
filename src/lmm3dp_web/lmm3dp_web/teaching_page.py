"""A gripper that is dragged in a browser's 3D view, or jogged by the keyboard."""

from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import numpy as np

from lmm3dp_core.geometry import Pose
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import Settings
from lmm3dp_learning.teleop.keyboard import Keyboard, jogged
from lmm3dp_learning.teleop.source import Feed, Wish, Wishes
from lmm3dp_perception.cloud import build_cloud
from lmm3dp_web.browser_view import BrowserView, place

GRIPPER, MARK, END = BUTTONS = "Open or close the gripper", "Mark a keyframe", "End the take"

_LOOK_EVERY = 1.0


class Browser:
    drives = True

    def __init__(self, view: BrowserView, settings: Settings) -> None:
        self._view, self._workspace = view, settings.workspace
        self._robot = RobotModel(settings.robot)
        self.help = f"Drag the green gripper at {view.url}. Or, here: {Keyboard.help}"
        self._clicks: SimpleQueue[str] = SimpleQueue()
        self._buttons = [view.gui.add_button(label, disabled=True) for label in BUTTONS]
        for button in self._buttons:
            button.on_click(lambda event: self._clicks.put(event.target.label))
        self._handle = view.scene.add_transform_controls(
            "/target", 0.15, depth_test=False, visible=False
        )
        view.add_gripper("/target/hand")

    def perform(self, feed: Feed) -> Wishes:
        place(self._handle, feed.hand)
        self._enable(True)
        try:
            with ThreadPoolExecutor(1) as pool:
                looking, looked = pool.submit(self._look, feed), feed.time
                while END not in (
                    clicks := [self._clicks.get() for _ in range(self._clicks.qsize())]
                ):
                    if looking.done() and feed.time > looked + _LOOK_EVERY:
                        looking.result()
                        looking, looked = pool.submit(self._look, feed), feed.time
                    self._view.show_robot(feed.state)
                    yield Wish(self._target(feed), GRIPPER in clicks, MARK in clicks)
        finally:
            self._enable(False)

    def _target(self, feed: Feed) -> Pose | None:
        if not self._view.get_clients():
            place(self._handle, feed.hand)
            return None
        target = Pose.from_xyzw(self._handle.position, np.roll(self._handle.wxyz, -1))
        if feed.keys:
            place(self._handle, target := jogged(target, feed.hand, feed.keys))
        return target

    def _look(self, feed: Feed) -> None:
        cloud = build_cloud(feed.observe(), self._workspace, self._robot)
        self._view.show_cloud(cloud.points, cloud.colors)

    def _enable(self, enabled: bool) -> None:
        self._handle.visible = enabled
        for button in self._buttons:
            button.disabled = not enabled
