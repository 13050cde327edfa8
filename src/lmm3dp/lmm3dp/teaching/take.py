"""One take: a source moves the arm while a bag is written."""

import time
from contextlib import closing
from pathlib import Path

from lmm3dp.teaching.terminal import ENTER, choose, typed
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_learning.ros.cell import Cell
from lmm3dp_learning.ros.recorder import recording
from lmm3dp_learning.teleop.source import TICK, Source
from lmm3dp_learning.topic_map import TopicMap

MAX_SECONDS = 600
KEYS = "Enter: end the take. g: gripper. m: mark a keyframe (all of them, or none)."


def record_take(cell: Cell, source: Source, topics: TopicMap, bag: Path, attended: bool) -> None:
    def let_go() -> None:
        choose("Let go of the arm, choose Execution in Desk, and press Enter.", ENTER)

    with (
        cell.under_control(source.drives, let_go) as command,
        recording(cell.node, topics, bag) as recorder,
        closing(source.perform(cell)) as wishes,
    ):
        print(f"Recording. {source.help}", *[KEYS] * attended, sep="\n", flush=True)
        began, is_open, resting = cell.time, cell.state.gripper_open, None
        for wish in wishes:
            is_open ^= wish.toggle_gripper or "g" in cell.keys
            if wish.mark:
                recorder.mark()
            resting = None if wish.pose else resting or cell.hand
            command(wish.pose or resting or cell.hand, is_open)
            recorder.check()
            time.sleep(TICK)
            cell.tick(typed() if attended else "")
            if "m" in cell.keys:
                recorder.mark()
            if ENTER in cell.keys:
                break
            if cell.time - began > MAX_SECONDS:
                raise Lmm3dpError(ErrorCode.TIMEOUT, f"A take may last {MAX_SECONDS} s at most.")
