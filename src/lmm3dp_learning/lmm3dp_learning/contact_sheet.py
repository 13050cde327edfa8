"""A picture of demonstrations: a row each, with every keyframe drawn on the images before it."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from lmm3dp_core.drawing import draw_gripper
from lmm3dp_core.files import write_atomically
from lmm3dp_learning.demonstration import Step, load_demonstration, load_outline

ROWS_A_SHEET = 10

_CELL, _CAPTION, _INSET = (400, 300), 24, 0.38


def write_contact_sheets(
    folders: Sequence[Path], flags: Mapping[Path, str], out: Path
) -> list[Path]:
    paths = []
    for page, first in enumerate(range(0, len(folders), ROWS_A_SHEET), start=1):
        buffer = io.BytesIO()
        _sheet(folders[first : first + ROWS_A_SHEET], flags).save(buffer, "JPEG", quality=88)
        paths.append(out / f"sheet-{page}.jpg")
        write_atomically(paths[-1], buffer.getvalue())
    for stale in set(out.glob("sheet-*.jpg")) - set(paths):
        stale.unlink()
    return paths


def _sheet(folders: Sequence[Path], flags: Mapping[Path, str]) -> Image.Image:
    (width, height), font = _CELL, ImageFont.load_default(15)
    columns = max(3, *(len(load_outline(folder).keyframes) for folder in folders))
    sheet = Image.new("RGB", (columns * width, len(folders) * (height + _CAPTION)), "white")
    draw = ImageDraw.Draw(sheet)
    for row, folder in enumerate(folders):
        top, shown = row * (height + _CAPTION), load_demonstration(folder)
        caption = f"{folder.name}: {flags.get(folder, shown.instruction)}"
        draw.text((4, top + 3), caption, "red" if folder in flags else "black", font)
        for number, step in enumerate(shown.steps):
            sheet.paste(_cell(step), (number * width, top + _CAPTION))
            move = "planned" if step.keyframe.avoid_collisions else "straight"
            label = f"{number}: {move}, then {'open' if step.keyframe.gripper_open else 'shut'}"
            corner = (number * width + 4, top + _CAPTION + 2)
            draw.text(corner, label, "white", font, stroke_width=2, stroke_fill="black")
    return sheet


def _cell(step: Step) -> Image.Image:
    main, *others = step.observation.frames.values()
    cell = draw_gripper(main, step.keyframe, _CELL)
    width, height = (np.array(_CELL) * _INSET).astype(int).tolist()
    for place, frame in enumerate(others, start=1):
        inset = draw_gripper(frame, step.keyframe, (width, height))
        cell.paste(inset, (_CELL[0] - place * width, _CELL[1] - height))
    return cell
