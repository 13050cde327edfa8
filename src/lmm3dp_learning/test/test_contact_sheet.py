from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from lmm3dp_learning.contact_sheet import write_contact_sheets


def test_a_legend_above_the_rows_draws_the_hand_and_explains_each_mark(tmp_path, monkeypatch):
    written, write = {}, ImageDraw.ImageDraw.text

    def note(draw, corner, text, *style, **more):
        written[text] = draw.textbbox(corner, text)
        write(draw, corner, text, *style, **more)

    monkeypatch.setattr(ImageDraw.ImageDraw, "text", note)
    (path,) = write_contact_sheets([Path(__file__).parent / "demonstration_v1"], {}, tmp_path)
    sheet, first_row = np.array(Image.open(path), int), written["demonstration_v1: grasp the duck"]
    legend = {text: box for text, box in written.items() if box[3] < first_row[1]}
    for word in ("Green", "red", "inset", "planned", "straight", "open", "shut"):
        assert word in " ".join(legend)
    assert max(box[2] for box in legend.values()) < sheet.shape[1]
    red, green, _ = sheet[: first_row[1]].T
    assert (green - red > 100).sum() > 100
