"""One take: a source moves the arm while a bag is written."""

import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from lmm3dp.teaching.attendant import Attendant
from lmm3dp.teaching.terminal import ENTER
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_learning.ros.cell import Cell
from lmm3dp_learning.ros.recorder import recording
from lmm3dp_learning.teleop.desk import Stage
from lmm3dp_learning.teleop.pointing import Pointing
from lmm3dp_learning.teleop.source import TICK, Source
from lmm3dp_learning.topic_map import TopicMap

MAX_SECONDS = 600
KEYS = "Enter: end the take. g: gripper. m: mark a keyframe (all of them, or none)."


def record_take(
    cell: Cell, source: Source, topics: TopicMap, bag: Path, attendant: Attendant | None
) -> None:
    def let_go() -> None:
        if attendant:
            what = "Let go of the arm only once it is stiff. To stiffen it, press"
            attendant.ask(Stage.LET_GO, f"{what} Done.", {ENTER: "Done"}, f"{what} Enter.")

    with (
        cell.under_control(source.drives, let_go) as obey,
        recording(cell.node, topics, bag) as recorder,
        closing(source.perform(cell)) as wishes,
    ):
        print(f"Recording. {source.help}", *[KEYS] * bool(attendant), sep="\n", flush=True)
        began = cell.time
        for number, wish in enumerate(wishes):
            if attendant and not number:  # only now does the source listen
                attendant.begin_take("" if isinstance(source, Pointing) else source.help)
            if wish.mark:
                recorder.mark()
            obey(replace(wish, toggle_gripper=wish.toggle_gripper or "g" in cell.keys))
            recorder.check()
            time.sleep(TICK)
            cell.tick(attendant.keys() if attendant else "")
            if "m" in cell.keys:
                recorder.mark()
            if ENTER in cell.keys:
                break
            if cell.time - began > MAX_SECONDS:
                raise Lmm3dpError(ErrorCode.TIMEOUT, f"A take may last {MAX_SECONDS} s at most.")
